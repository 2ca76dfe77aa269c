// Starts and stops the language server.

import * as vscode from 'vscode';
import { LanguageClient, RevealOutputChannelOn, State } from 'vscode-languageclient/node';

import { findBinary, PATH_SETTING } from './binary';
import { guestFeatures } from './guests';
import { didAnalyzeNotification, pingRequest, tdlensCapability } from './protocol';
import type { Analyzed } from './protocol';

const DOCUMENTS = [
  { language: 'tablegen', scheme: 'file' },
  { language: 'tablegen', scheme: 'untitled' },
];

/** Whether the server analyses this document. It skips previews and old revisions in a diff, even in TableGen. */
export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/**
 * The command that opens the settings which determine the server's path. In a remote window, the local user settings do
 * not apply.
 */
function settingsCommand(): string {
  if (vscode.workspace.getConfiguration().inspect(PATH_SETTING)?.workspaceValue && vscode.workspace.isTrusted) {
    return 'workbench.action.openWorkspaceSettings';
  }
  return vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openGlobalSettings';
}

export type ServerState = 'starting' | 'running' | 'unresponsive' | 'stopped';

const PING_INTERVAL = 2000;
/** Counting intervals instead of elapsed time avoids a false alarm when a laptop wakes from sleep. */
const MOST_SILENT_INTERVALS = 5;

export class Server {
  readonly log = vscode.window.createOutputChannel('tdlens', { log: true });
  state: ServerState = 'stopped';

  private readonly stateChanged = new vscode.EventEmitter<void>();
  private readonly analyzed = new vscode.EventEmitter<Analyzed>();
  readonly onDidChangeState = this.stateChanged.event;
  readonly onDidAnalyze = this.analyzed.event;

  private current: LanguageClient | undefined;
  private pinger: NodeJS.Timeout | undefined;
  /** A client cannot be stopped while it starts, so each restart waits for the previous one. */
  private lastRestart = Promise.resolve();

  constructor(private readonly extensionPath: string) {}

  /** Waits for any start in progress, and returns the client if the server is running. */
  async client(): Promise<LanguageClient | undefined> {
    await this.lastRestart;
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** Awaits `work`, but gives up when the server starts, stops or hangs. A request to a killed server never settles. */
  async unlessRestarted<T>(work: Promise<T>): Promise<T | undefined> {
    let listener: vscode.Disposable | undefined;
    const restarted = new Promise<undefined>((resolve) => (listener = this.onDidChangeState(resolve as () => void)));
    try {
      return await Promise.race([work, restarted]);
    } finally {
      listener?.dispose();
    }
  }

  restart(): Promise<void> {
    this.lastRestart = this.lastRestart.then(async () => {
      await this.stop();
      try {
        await this.start();
      } catch (error) {
        this.setState('stopped');
        void this.reportFailure(error);
      }
    });
    return this.lastRestart;
  }

  async stop(): Promise<void> {
    const client = this.current;
    this.current = undefined;
    clearInterval(this.pinger);
    // The client kills a server that does not answer, and then rejects.
    await client?.dispose().catch((error: unknown) => {
      this.log.warn('The server did not stop in order.', error);
    });
  }

  private async start(): Promise<void> {
    this.setState('starting');
    const binary = await findBinary(this.extensionPath);
    this.log.info(`Starting ${binary.version} from ${binary.path}`);
    const client = new LanguageClient(
      'tdlens',
      { command: binary.path, args: ['lsp'] },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: () => vscode.workspace.getConfiguration().get('tdlens'),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.registerFeature(tdlensCapability);
    client.registerFeature(guestFeatures(client));
    client.onNotification(didAnalyzeNotification, (analyzed) => {
      this.analyzed.fire(analyzed);
    });
    client.onDidChangeState(({ newState }) => {
      this.setState(newState === State.Running ? 'running' : newState === State.Starting ? 'starting' : 'stopped');
    });
    this.current = client;
    await client.start().catch((cause: unknown) => {
      throw new Error(`${binary.path} failed to start. See the log, or set ${PATH_SETTING}.`, { cause });
    });
    this.watch(client);
  }

  /** Pings the server to detect a hang. A healthy server answers at once, even during a long evaluation. */
  private watch(client: LanguageClient): void {
    let silentIntervals = 0;
    const answered = (): void => {
      silentIntervals = 0;
      if (this.state === 'unresponsive' && client === this.current) {
        this.setState('running');
      }
    };
    this.pinger = setInterval(() => {
      if (!client.isRunning()) {
        silentIntervals = 0;
      } else if (silentIntervals++ === 0) {
        client.sendRequest(pingRequest, {}).then(answered, answered);
      } else if (silentIntervals > MOST_SILENT_INTERVALS && this.state === 'running') {
        void this.reportHang();
      }
    }, PING_INTERVAL);
  }

  private async reportHang(): Promise<void> {
    this.setState('unresponsive');
    if (await vscode.window.showWarningMessage('tdlens: The server is not responding.', 'Restart Server')) {
      await this.restart();
    }
  }

  private setState(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire();
  }

  private async reportFailure(error: unknown): Promise<void> {
    const { message, cause } = error as Error;
    this.log.error(message, cause ?? '');
    const choice = await vscode.window.showErrorMessage(`tdlens: ${message}`, 'Open Settings', 'Show Log');
    if (choice === 'Open Settings') {
      await vscode.commands.executeCommand(settingsCommand(), { query: PATH_SETTING });
    } else if (choice === 'Show Log') {
      this.log.show();
    }
  }
}
