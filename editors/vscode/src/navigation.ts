// Navigates from the preview back to the source: links, definitions, and the steps by which a field got its value.

import path from 'node:path';
import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';

import { PREVIEW_SCHEME } from './preview';
import type { PreviewPane } from './preview';
import { previewDefinitionRequest, previewLinksRequest, whyRequest } from './protocol';
import type { PlaceParams, Trail } from './protocol';
import type { Server } from './server';

export class PreviewNavigation implements vscode.DocumentLinkProvider, vscode.DefinitionProvider {
  constructor(
    private readonly server: Server,
    private readonly pane: PreviewPane,
  ) {}

  register(): vscode.Disposable {
    return vscode.Disposable.from(
      vscode.languages.registerDocumentLinkProvider({ scheme: PREVIEW_SCHEME }, this),
      vscode.languages.registerDefinitionProvider({ scheme: PREVIEW_SCHEME }, this),
      vscode.commands.registerCommand('tdlens.showWhy', () => this.showWhy()),
    );
  }

  async provideDocumentLinks(document: vscode.TextDocument): Promise<vscode.DocumentLink[] | undefined> {
    const place = await this.place(document);
    const links = await place?.client.sendRequest(previewLinksRequest, place.params);
    return place?.client.protocol2CodeConverter.asDocumentLinks(links);
  }

  async provideDefinition(document: vscode.TextDocument, at: vscode.Position): Promise<vscode.Location[] | undefined> {
    const place = await this.place(document, at);
    const locations = await place?.client.sendRequest(previewDefinitionRequest, place.params);
    return place?.client.protocol2CodeConverter.asReferences(locations);
  }

  /** The parameters of a request about a place in the preview or in a source file. */
  private async place(
    document: vscode.TextDocument,
    at?: vscode.Position,
  ): Promise<{ client: LanguageClient; params: PlaceParams } | undefined> {
    const isPreview = document.uri.scheme === PREVIEW_SCHEME;
    const [client, source] = [await this.server.client(), isPreview ? this.pane.sourceDocument() : document];
    if (!client || !source) {
      return undefined;
    }
    const convert = client.code2ProtocolConverter;
    const [text, position] = [isPreview ? document.getText() : undefined, at && convert.asPosition(at)];
    return { client, params: { textDocument: convert.asTextDocumentIdentifier(source), text, position } };
  }

  private async showWhy(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const { client, params } = (editor && (await this.place(editor.document, editor.selection.active))) ?? {};
    let trail = client && params && (await client.sendRequest(whyRequest, params));
    if (!client || !params || !trail) {
      void vscode.window.showInformationMessage('tdlens: Put the cursor on a field, in a file or in the preview.');
      return;
    }
    if (trail.records.length > 0) {
      const record = await vscode.window.showQuickPick(trail.records, { title: trail.title });
      trail = record === undefined ? null : await client.sendRequest(whyRequest, { ...params, record });
    }
    if (trail) {
      await this.pickStep(client, trail);
    }
  }

  private async pickStep(client: LanguageClient, { title, steps }: Trail): Promise<void> {
    const items = steps.map(({ location, text }) => {
      const { uri, range } = client.protocol2CodeConverter.asLocation(location);
      const description = `${path.posix.basename(uri.path)}:${String(range.start.line + 1)}`;
      // A label would show `$(name)` as an icon.
      return { label: text.replaceAll('$(', '\\$('), description, uri, range };
    });
    const step = await vscode.window.showQuickPick(items, { title, placeHolder: 'Go to a step' });
    if (step) {
      const beside = vscode.window.visibleTextEditors.find((each) => each.document === this.pane.sourceDocument());
      await vscode.window.showTextDocument(step.uri, { selection: step.range, viewColumn: beside?.viewColumn });
    }
  }
}
