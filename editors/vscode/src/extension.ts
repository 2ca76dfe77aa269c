import * as vscode from 'vscode';

import { PATH_SETTING } from './binary';
import { PreviewPane } from './preview';
import { RootStatus } from './root';
import { Server } from './server';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context.extensionPath);
  running = server;
  const restart = (): Promise<void> => server.restart();
  context.subscriptions.push(
    server.log,
    new PreviewPane(server, context.workspaceState).register(),
    new RootStatus(server, context.workspaceState).register(),
    vscode.commands.registerCommand('tdlens.restartServer', restart),
    vscode.commands.registerCommand('tdlens.showLog', () => {
      server.log.show();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration(PATH_SETTING)) {
        await restart();
      }
    }),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
