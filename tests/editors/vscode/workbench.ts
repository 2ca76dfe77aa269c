// VS Code as a user meets it: code-server with the built .vsix, in a browser.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { it } from 'node:test';
import { chromium } from 'playwright-core';
import type { Browser, Locator, Page } from 'playwright-core';

const TIMEOUT = 120_000;
const REPOSITORY = path.join(import.meta.dirname, '../../..');
const PATH_FOLDERS = environment('PATH').split(path.delimiter);

// These only keep VS Code quiet, plain and offline. None is a setting of ours.
const USER_SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'editor.stickyScroll.enabled': false,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'files.autoSave': 'off',
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

export function environment(name: string): string {
  const value = process.env[name];
  assert(value, `${name} is not set. Start these tests with tests/editors/run.`);
  return value;
}

export function writeFile(file: string, text: string, mode?: number): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

/** Repeats steps that VS Code drops while it is busy, until `outcome` shows. */
export async function repeatUntil(outcome: Locator, steps: () => Promise<void>): Promise<void> {
  const deadline = Date.now() + TIMEOUT;
  for (let patience = 3000; ; patience *= 2) {
    await steps();
    try {
      await outcome.first().waitFor({ timeout: patience });
      return;
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
    }
  }
}

export class Workbench {
  readonly home = mkdtempSync(path.join(tmpdir(), 'vscode-'));
  readonly workspace = path.join(this.home, 'tdlens examples');
  /** The only folder on PATH that may hold a tdlens. It starts empty. */
  readonly bin = path.join(this.home, 'bin');
  page!: Page;
  private codeServer: ChildProcess | undefined;
  private browser: Browser | undefined;
  private hasFailed = false;

  constructor() {
    cpSync(path.join(REPOSITORY, 'examples'), this.workspace, { recursive: true });
    cpSync(path.join(REPOSITORY, 'tests/editors/workspace'), this.workspace, { recursive: true });
    writeFile(path.join(this.home, 'data/User/settings.json'), JSON.stringify(USER_SETTINGS));
    this.setMachineSettings({});
  }

  /** code-server is a remote host, so this is where a user's settings about its files go. */
  setMachineSettings(settings: object): void {
    writeFile(path.join(this.home, 'data/Machine/settings.json'), JSON.stringify(settings));
  }

  setWorkspaceSettings(settings: object): void {
    writeFile(path.join(this.workspace, '.vscode/settings.json'), JSON.stringify(settings));
  }

  async start({ isTrusted }: { isTrusted: boolean }): Promise<void> {
    const address = await this.startCodeServer(isTrusted);
    this.browser = await chromium.launch({
      executablePath: PATH_FOLDERS.map((folder) => path.join(folder, 'chromium')).find((file) => existsSync(file)),
      args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1600, height: 720 } });
    this.page.setDefaultTimeout(TIMEOUT);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.workspace)}`);
    await this.see('.explorer-folders-view', 'dxil.td');
  }

  private async startCodeServer(isTrusted: boolean): Promise<string> {
    const folders = [this.bin, ...PATH_FOLDERS.filter((folder) => !existsSync(path.join(folder, 'tdlens')))];
    const env = {
      PATH: folders.join(path.delimiter),
      HOME: this.home,
      TMPDIR: this.home,
      EXTENSIONS_GALLERY: '{}',
      // Keeps it from taking PATH from a login shell instead.
      VSCODE_CLI: '1',
    };
    const data = ['--user-data-dir', `${this.home}/data`, '--extensions-dir', `${this.home}/extensions`];
    execFileSync('code-server', [...data, '--install-extension', environment('VSIX')], { env, timeout: TIMEOUT });

    const flags = '--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check --disable-proxy';
    const args = [...data, ...flags.split(' '), ...(isTrusted ? ['--disable-workspace-trust'] : [])];
    // In a process group of its own, so that its extension host and our server end with it.
    const codeServer = spawn('code-server', args, { env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
    this.codeServer = codeServer;
    process.once('exit', () => {
      this.killCodeServer();
    });
    for await (const line of createInterface({ input: codeServer.stdout, signal: AbortSignal.timeout(TIMEOUT) })) {
      const address = /listening on (http:\S+)/.exec(line)?.[1];
      if (address) {
        codeServer.stdout.resume();
        return address;
      }
    }
    throw new Error('code-server did not start');
  }

  private killCodeServer(): void {
    if (this.codeServer?.pid && this.codeServer.exitCode === null) {
      process.kill(-this.codeServer.pid, 'SIGKILL');
    }
    this.codeServer = undefined;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.killCodeServer();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  /** Declares a test that goes on from the one before, and leaves a screenshot if it fails. */
  step(name: string, body: () => Promise<void>): void {
    it(name, async (test) => {
      if (this.hasFailed) {
        test.skip('an earlier step failed');
        return;
      }
      try {
        await body();
      } catch (error) {
        this.hasFailed = true;
        await this.screenshot(`failed-${name.replaceAll(/\W+/g, '-')}`);
        throw error;
      }
    });
  }

  async screenshot(name: string): Promise<void> {
    const file = path.join(environment('TDLENS_SCREENSHOTS'), `${name}.png`);
    await this.page.screenshot({ path: file, animations: 'disabled' });
  }

  find(selector: string, text?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true });
  }

  async see(selector: string, text?: string | RegExp): Promise<void> {
    await this.find(selector, text).first().waitFor();
  }

  async seeNo(selector: string, text?: string | RegExp): Promise<void> {
    await this.find(selector, text).first().waitFor({ state: 'hidden' });
  }

  /** Types into the quick input (a file, `>command` or `:line:column`) and picks the row that shows `row`. */
  private async quickOpen(query: string, row: string | RegExp): Promise<void> {
    await repeatUntil(this.find(QUICK_PICK_ROW, row), async () => {
      await this.page.keyboard.press('Escape');
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input').fill(query);
    });
    await this.pick(row);
  }

  async pick(row: string | RegExp): Promise<void> {
    await this.find(QUICK_PICK_ROW, row).first().click();
    // What appears under the pointer would show its tooltip.
    await this.page.mouse.move(0, 0);
  }

  async open(file: string): Promise<void> {
    await this.quickOpen(file, file);
    await this.see(`.monaco-editor.focused[data-uri$="/${file}"]`);
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  async revert(): Promise<void> {
    await this.command('File: Revert File');
    await this.seeNo('.tab.active.dirty');
  }

  /** Puts the cursor at the start of the first `needle` in `file`, which the active editor holds. */
  async goTo(file: string, needle: string): Promise<void> {
    const text = readFileSync(path.join(this.workspace, file), 'utf8');
    assert(text.includes(needle), `the file has no ${needle}`);
    const lines = text.slice(0, text.indexOf(needle)).split('\n');
    const [line, column] = [String(lines.length), String((lines.at(-1) ?? '').length + 1)];
    await this.quickOpen(`:${line}:${column}`, new RegExp(`line ${line}\\b`));
    await this.see('.statusbar-item', `Ln ${line}, Col ${column}`);
  }
}

const QUICK_PICK_ROW = '.quick-input-list .monaco-list-row';

// Node.js skips its exit handlers when a signal ends it.
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => process.exit(1));
}
