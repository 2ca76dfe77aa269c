// The status bar item that shows and switches the root in which the active file is analysed.

import path from 'node:path';
import * as vscode from 'vscode';

import { rootsRequest, setRootRequest } from './protocol';
import { isSource } from './server';
import type { Server } from './server';

interface RootItem extends vscode.QuickPickItem {
  root: string | null;
}

function activeSource(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && isSource(document) ? document : undefined;
}

function fileName(uri: vscode.Uri): string {
  return path.posix.basename(uri.path);
}

function choiceKey(document: vscode.TextDocument): string {
  return `root of ${document.uri.toString()}`;
}

export class RootStatus {
  private readonly item = vscode.window.createStatusBarItem('root', vscode.StatusBarAlignment.Left);
  private readonly roots = new WeakMap<vscode.TextDocument, vscode.Uri>();
  /** The keys of the documents whose chosen root has been sent to the running server. */
  private readonly told = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    this.item.name = 'tdlens Root';
  }

  register(): vscode.Disposable {
    const render = (): void => {
      this.render();
    };
    return vscode.Disposable.from(
      this.item,
      vscode.commands.registerCommand('tdlens.selectRoot', () => this.select()),
      vscode.window.onDidChangeActiveTextEditor(render),
      // Sent when a document's language changes, too.
      vscode.workspace.onDidOpenTextDocument(render),
      this.server.onDidChangeState(() => {
        this.told.clear();
        render();
      }),
      this.server.onDidAnalyze(({ uri, root }) => {
        // The server may escape a URI differently.
        const wanted = vscode.Uri.parse(uri).toString();
        const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === wanted);
        if (document) {
          this.roots.set(document, vscode.Uri.parse(root));
          render();
          void this.repeatChoice(document);
        }
      }),
    );
  }

  private async repeatChoice(document: vscode.TextDocument): Promise<void> {
    const root = this.memory.get<string | null>(choiceKey(document));
    if (root && !this.told.has(choiceKey(document))) {
      await this.choose(document, root).catch((error: unknown) => {
        this.server.log.warn(`The root that was chosen for ${fileName(document.uri)} is not used.`, error);
      });
    }
  }

  private async choose(document: vscode.TextDocument, root: string | null): Promise<void> {
    this.told.add(choiceKey(document));
    const client = await this.server.client();
    const textDocument = client?.code2ProtocolConverter.asTextDocumentIdentifier(document);
    if (client && textDocument) {
      await client.sendRequest(setRootRequest, { textDocument, root });
      await this.memory.update(choiceKey(document), root ?? undefined);
    }
  }

  private render(): void {
    const { item, server } = this;
    const document = activeSource();
    if (!document) {
      item.hide();
      return;
    }
    const root = this.roots.get(document);
    item.backgroundColor = undefined;
    if (server.state === 'stopped' || server.state === 'unresponsive') {
      const fault = server.state === 'stopped' ? 'not running' : 'not responding';
      item.text = `$(error) tdlens: ${fault}`;
      item.tooltip = `The server is ${fault}. Click to restart it.`;
      item.command = 'tdlens.restartServer';
      item.backgroundColor = new vscode.ThemeColor('statusBarItem.errorBackground');
    } else if (server.state === 'starting' || !root) {
      item.text = '$(loading~spin) tdlens';
      item.tooltip = 'Analysing. Click to see the log.';
      item.command = 'tdlens.showLog';
    } else {
      item.text = `$(type-hierarchy) Root: ${fileName(root)}`;
      item.tooltip = `tdlens analyses this file within ${vscode.workspace.asRelativePath(root)}. Click to switch.`;
      item.command = 'tdlens.selectRoot';
    }
    item.show();
  }

  private async select(): Promise<void> {
    const document = activeSource();
    const client = await this.server.client();
    if (!document || !client) {
      void vscode.window.showInformationMessage('tdlens: Selecting a root needs a TableGen file and a running server.');
      return;
    }
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
    const items = client.sendRequest(rootsRequest, { textDocument }).then((answer): RootItem[] => [
      ...(answer?.roots ?? []).map((root) => rootItem(root, root === answer?.current)),
      { root: null, label: '$(sparkle) Automatic', description: 'Let tdlens choose' },
    ]);
    const choice = await vscode.window.showQuickPick(items, {
      placeHolder: `Select the root file in which to analyse ${fileName(document.uri)}`,
      matchOnDescription: true,
    });
    if (choice) {
      await this.choose(document, choice.root);
    }
  }
}

function rootItem(root: string, isCurrent: boolean): RootItem {
  const uri = vscode.Uri.parse(root);
  const folder = path.dirname(vscode.workspace.asRelativePath(uri));
  return {
    root,
    label: `$(${isCurrent ? 'check' : 'blank'}) ${fileName(uri)}`,
    description: folder === '.' ? undefined : folder,
  };
}
