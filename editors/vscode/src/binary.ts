// Chooses the server binary.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';

export const PATH_SETTING = 'tdlens.server.path';
const SUFFIX = process.platform === 'win32' ? '.exe' : '';

export interface Binary {
  /** Absolute, so that starting it never searches the workspace. */
  path: string;
  version: string;
}

/** Finds the server and asks for its version. On failure, throws an error that tells the user what to do. */
export async function findBinary(extensionPath: string): Promise<Binary> {
  const configured = vscode.workspace.getConfiguration().get<string | null>(PATH_SETTING)?.trim();
  // PATH wins over the bundled server, so that the editor agrees with `tdlens check` in a terminal.
  const file = configured
    ? resolveSetting(configured)
    : findIn([...pathFolders(), path.join(extensionPath, 'server')], 'tdlens');
  if (!file) {
    throw new Error(`No server was found. Put tdlens on PATH, or set ${PATH_SETTING}.`);
  }
  const advice = configured ? `Correct or clear ${PATH_SETTING}.` : `Install tdlens again, or set ${PATH_SETTING}.`;
  try {
    return { path: file, version: await versionOf(file) };
  } catch (cause) {
    const reason = existsSync(file) ? 'does not run as tdlens' : 'does not exist';
    throw new Error(`${file} ${reason}. ${advice}`, { cause });
  }
}

/** Resolves the setting to an absolute path. VS Code already hides the value that an untrusted workspace sets. */
function resolveSetting(setting: string): string {
  const file = setting.replace(/^~(?=[/\\])/, homedir).replace(/^\$\{workspaceFolder\}/, '.');
  if (path.isAbsolute(file)) {
    return file;
  }
  if (path.basename(file) === file) {
    const found = findIn(pathFolders(), file);
    if (!found) {
      throw new Error(`${file} is not on PATH. Correct or clear ${PATH_SETTING}.`);
    }
    return found;
  }
  // Even in the user's own settings, a relative path names a file that the workspace supplies.
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder || !vscode.workspace.isTrusted) {
    throw new Error(`${setting} is a relative path. Open a folder and trust it, or make ${PATH_SETTING} absolute.`);
  }
  return path.resolve(folder.uri.fsPath, file);
}

function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

function findIn(folders: string[], name: string): string | undefined {
  const file = name.endsWith(SUFFIX) ? name : name + SUFFIX;
  return folders.map((folder) => path.join(folder, file)).find((candidate) => existsSync(candidate));
}

async function versionOf(file: string): Promise<string> {
  const { stdout } = await promisify(execFile)(file, ['--version'], { timeout: 30_000 });
  if (!stdout.startsWith('tdlens ')) {
    throw new Error(`--version printed: ${stdout}`);
  }
  return stdout.trim();
}
