import * as vscode from 'vscode';

import { PATH_SETTING } from './binary';
import { isGuest } from './guests';
import { PreviewPane } from './preview';
import { RootStatus } from './root';
import { isSource, Server } from './server';

let running: Server | undefined;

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
  context.subscriptions.push(
    server.log,
    new PreviewPane(server, context.workspaceState).register(),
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
