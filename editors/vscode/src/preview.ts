// The preview: one read-only document that shows what the statement at the cursor expands to, or what has changed.

import * as vscode from 'vscode';
import type { Position } from 'vscode-languageclient/node';

import { diffRequest, previewRequest } from './protocol';
import type { Preview } from './protocol';
import { isSource } from './server';
import type { Server } from './server';

export const PREVIEW_SCHEME = 'tdlens-preview';
const URI = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: 'Preview' });
const WAS_OPEN = 'isPreviewOpen';
const SHOWED_CHANGES = 'isPreviewOfChanges';

/**
 * The extension defines its own language for each kind of preview, because line wrapping and scrolling can only be
 * configured per language.
 */
const LANGUAGES: Record<Preview['language'], { id: string; comment: string }> = {
  llvm: { id: 'tdlens-llvm', comment: ';' },
  opencl: { id: 'tdlens-opencl', comment: '//' },
  hlsl: { id: 'tdlens-hlsl', comment: '//' },
  tablegen: { id: 'tdlens-records', comment: '//' },
  diff: { id: 'tdlens-diff', comment: '#' },
};

function notice(title: string): Preview {
  return { title, language: 'tablegen', text: '' };
}
const NOTHING = notice('Move the cursor to a definition to see what it expands to.');
const NO_SERVER = notice('The server is not running. Run "tdlens: Restart Server".');
const NO_ANSWER = notice('The server is not responding. Run "tdlens: Restart Server".');

function isPreview(document: vscode.TextDocument): boolean {
  return document.uri.scheme === URI.scheme;
}

function previewEditor(): vscode.TextEditor | undefined {
  return vscode.window.visibleTextEditors.find((editor) => isPreview(editor.document));
}

/** The preview's tab, even if another tab hides it. */
function previewTab(): vscode.Tab | undefined {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.find(({ input }) => input instanceof vscode.TabInputText && input.uri.scheme === URI.scheme);
}

interface Source {
  document: vscode.TextDocument;
  cursor: vscode.Position;
  /**
   * The last offset that had a preview. That preview stays visible while the cursor is between statements. If there is
   * no anchor yet, the whole file is previewed.
   */
  anchor?: number;
}

export class PreviewPane implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  private source: Source | undefined;
  private shown = NOTHING;
  private showsChanges = false;
  private isUpdating = false;
  private isStale = false;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {}

  register(): vscode.Disposable {
    const refresh = (): void => void this.refresh();
    const registrations = vscode.Disposable.from(
      vscode.window.tabGroups.onDidChangeTabs(() => this.memory.update(WAS_OPEN, previewTab() !== undefined)),
      vscode.workspace.registerTextDocumentContentProvider(URI.scheme, this),
      vscode.commands.registerCommand('tdlens.showPreview', (uri?: unknown, position?: Position) =>
        this.open(false, uri, position),
      ),
      vscode.commands.registerCommand('tdlens.showChanges', (uri?: unknown) => this.open(true, uri)),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.follow(editor);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        // An edit also moves the cursors of other editors on the same document.
        if (textEditor === vscode.window.activeTextEditor) {
          this.follow(textEditor);
        }
      }),
      vscode.workspace.onDidChangeTextDocument((event) => {
        this.followEdit(event);
      }),
      vscode.window.onDidChangeVisibleTextEditors(refresh),
      // These events cover the changes that are not edits of the document: another root, a changed include or a changed
      // setting.
      this.server.onDidAnalyze(refresh),
      this.server.onDidChangeState(refresh),
    );
    // VS Code restores its tabs before it starts extensions, and drops one that has no provider yet.
    if (this.memory.get(WAS_OPEN)) {
      void this.open(this.memory.get(SHOWED_CHANGES, false), undefined);
    }
    return registrations;
  }

  sourceDocument(): vscode.TextDocument | undefined {
    return this.source?.document;
  }

  provideTextDocumentContent(): string {
    const { title, language, text } = this.shown;
    return `${LANGUAGES[language].comment} ${title}\n\n${text}`;
  }

  /** A code lens passes a URI as text and a position, the title bar a `Uri`, and the palette nothing. */
  private async open(showsChanges: boolean, uri: unknown, position?: Position): Promise<void> {
    let editor = vscode.window.activeTextEditor;
    if (typeof uri === 'string' || uri instanceof vscode.Uri) {
      const wanted = vscode.Uri.parse(uri.toString()).toString();
      editor = [editor, ...vscode.window.visibleTextEditors].find((each) => each?.document.uri.toString() === wanted);
    }
    if (!editor || !isSource(editor.document)) {
      return;
    }
    if (position) {
      editor.selection = new vscode.Selection(position.line, position.character, position.line, position.character);
    }
    this.showsChanges = showsChanges;
    void this.memory.update(SHOWED_CHANGES, showsChanges);
    this.follow(editor);
    const tab = previewTab();
    // If the preview is in the same tab group as its source, showing it would hide the source.
    const isBehindSource = tab !== undefined && tab.group.viewColumn === editor.viewColumn;
    if (isBehindSource) {
      await vscode.window.tabGroups.close(tab, true);
    }
    const viewColumn = tab && !isBehindSource ? tab.group.viewColumn : vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(URI, { viewColumn, preserveFocus: true, preview: false });
    await this.refresh();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isSource(editor.document)) {
      return;
    }
    const { document, selection } = editor;
    if (this.source?.document === document) {
      this.source.cursor = selection.active;
      // The changes are the same wherever the cursor is.
      if (this.showsChanges) {
        return;
      }
    } else {
      this.source = { document, cursor: selection.active };
    }
    void this.refresh();
  }

  private followEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const source = this.source;
    if (source?.document !== document) {
      return;
    }
    for (const { rangeOffset, rangeLength, text } of contentChanges) {
      if (source.anchor !== undefined && rangeOffset < source.anchor) {
        source.anchor = Math.max(rangeOffset, source.anchor + text.length - rangeLength);
      }
    }
    void this.refresh();
  }

  /** Sends one request at a time, so that typing needs no debounce and responses cannot arrive out of order. */
  private async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isUpdating) {
      return;
    }
    this.isUpdating = true;
    while (this.isStale && previewEditor()) {
      this.isStale = false;
      try {
        await this.show((await this.server.unlessRestarted(this.fetch())) ?? this.shown);
      } catch (error) {
        this.server.log.warn('The preview was not updated.', error);
      }
    }
    this.isUpdating = false;
  }

  private async fetch(): Promise<Preview> {
    const client = await this.server.client();
    const source = this.source;
    if (!client || this.server.state === 'unresponsive') {
      return client ? NO_ANSWER : NO_SERVER;
    }
    if (!source || source.document.isClosed) {
      return NOTHING;
    }
    const { document, cursor } = source;
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    if (this.showsChanges) {
      return (await client.sendRequest(diffRequest, { textDocument })) ?? this.shown;
    }
    const previewAt = (position?: vscode.Position): Promise<Preview | null> =>
      client.sendRequest(previewRequest, {
        textDocument,
        position: position && client.code2ProtocolConverter.asPosition(position),
      });
    const atCursor = await previewAt(cursor);
    if (atCursor) {
      source.anchor = document.offsetAt(cursor);
      return atCursor;
    }
    return (await previewAt(source.anchor === undefined ? undefined : document.positionAt(source.anchor))) ?? NOTHING;
  }

  private async show(preview: Preview): Promise<void> {
    const previous = this.shown;
    this.shown = preview;
    if (preview.title !== previous.title || preview.text !== previous.text) {
      this.changed.fire(URI);
    }
    const editor = previewEditor();
    if (!editor) {
      return;
    }
    if (preview.title !== previous.title) {
      editor.revealRange(new vscode.Range(0, 0, 0, 0));
    }
    const { id } = LANGUAGES[preview.language];
    if (editor.document.languageId !== id) {
      await vscode.languages.setTextDocumentLanguage(editor.document, id);
    }
  }
}
