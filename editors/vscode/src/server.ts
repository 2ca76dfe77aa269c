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

/** Whether the server analyses this document. Previews and old revisions in a diff are TableGen too. */
export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

/** Opens the settings that decide on the server's path. In a remote window, the user's own do not have it. */
function settingsCommand(): string {
  if (vscode.workspace.getConfiguration().inspect(PATH_SETTING)?.workspaceValue && vscode.workspace.isTrusted) {
    return 'workbench.action.openWorkspaceSettings';
  }
  return vscode.env.remoteName ? 'workbench.action.openRemoteSettings' : 'workbench.action.openGlobalSettings';
}

export type ServerState = 'starting' | 'running' | 'unresponsive' | 'stopped';

const PING_INTERVAL = 2000;
/** Intervals are counted, and not seconds, so that a laptop that wakes up reports no hang. */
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
  /** A client cannot be stopped while it starts, so restarts take turns. */
  private lastRestart = Promise.resolve();

  constructor(private readonly extensionPath: string) {}

  /** The client, once a start that is under way has ended, if the server runs. */
  async client(): Promise<LanguageClient | undefined> {
    await this.lastRestart;
    return this.current?.isRunning() ? this.current : undefined;
  }

  /** Gives up when the server starts, stops or hangs, because a request to one that was killed never ends. */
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

  /** The server answers a ping at once, also during a long evaluation. */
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
