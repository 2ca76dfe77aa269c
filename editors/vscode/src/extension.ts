// The extension's entry point. It registers the commands and views, and starts the server once a file needs it.

import * as vscode from 'vscode';
import { WillRenameFilesRequest } from 'vscode-languageclient/node';

import { PATH_SETTING } from './binary';
import { isGuest } from './guests';
import { PreviewNavigation } from './navigation';
import { PreviewPane } from './preview';
import { RootStatus } from './root';
import { isSource, Server } from './server';

let running: Server | undefined;

async function holdsTableGen(uri: vscode.Uri): Promise<boolean> {
  if ((await vscode.workspace.fs.stat(uri)).type !== vscode.FileType.Directory) {
    return uri.path.endsWith('.td');
  }
  return (await vscode.workspace.findFiles(new vscode.RelativePattern(uri, '**/*.td'), null, 1)).length > 0;
}

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath);
  running = server;
  // The extension is also activated for C++ and for plain text, which in most projects need no server.
  let isNeeded = false;
  const restart = (): Promise<void> => {
    isNeeded = true;
    return server.restart();
  };
  const startFor = (document: vscode.TextDocument): void => {
    if (!isNeeded && (isSource(document) || isGuest(document))) {
      void restart();
    }
  };
  // Starts the server when a TableGen file is renamed, and asks it for the edits. A client that is already running
  // sends this request itself.
  const followRename = async (event: vscode.FileWillRenameEvent): Promise<vscode.WorkspaceEdit | undefined> => {
    if (isNeeded || !(await Promise.all(event.files.map(({ oldUri }) => holdsTableGen(oldUri)))).includes(true)) {
      return undefined;
    }
    await restart();
    const client = await server.client();
    const edit = await client?.sendRequest(
      WillRenameFilesRequest.type,
      client.code2ProtocolConverter.asWillRenameFilesParams(event),
    );
    return client?.protocol2CodeConverter.asWorkspaceEdit(edit);
  };
  const pane = new PreviewPane(server, context.workspaceState);
  context.subscriptions.push(
    server.log,
    pane.register(),
    new PreviewNavigation(server, pane).register(),
    vscode.workspace.onWillRenameFiles((event) => {
      event.waitUntil(followRename(event));
    }),
    new RootStatus(server, context.workspaceState).register(),
    vscode.commands.registerCommand('tdlens.restartServer', restart),
    vscode.commands.registerCommand('tdlens.showLog', () => {
      server.log.show();
    }),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidSaveTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => (isNeeded ? restart() : undefined)),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (isNeeded && event.affectsConfiguration(PATH_SETTING)) {
        await restart();
      }
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
