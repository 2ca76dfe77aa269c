// Which server the extension starts, and what it says when it cannot.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe } from 'node:test';

import { environment, Workbench, writeFile } from './workbench.ts';

describe('the choice of the server', () => {
  const code = new Workbench();
  const inWorkspace = path.join(code.workspace, 'tools/tdlens');
  const onPath = path.join(code.bin, 'tdlens');
  const hasRun = (file: string): boolean => existsSync(`${file}.ran`);
  const seeError = (text: RegExp): Promise<void> => code.see('.notification-list-item-message', text);

  before(async () => {
    for (const file of [inWorkspace, onPath]) {
      writeFile(file, `#!/bin/sh\ntouch "$0.ran"\nexec "${environment('TDLENS')}" "$@"\n`, 0o755);
    }
    code.setWorkspaceSettings({ 'tdlens.server.path': inWorkspace });
    await code.start({ isTrusted: false });
  });
  after(() => code.stop());

  code.step('takes the one on PATH, not the one that an untrusted workspace names', async () => {
    await code.open('dxil.td');
    await code.see('.statusbar-item', 'Root: dxil.td');
    assert(hasRun(onPath));
    assert(!hasRun(inWorkspace));
  });

  code.step('says what to do about a binary that is missing or is something else', async () => {
    code.setMachineSettings({ 'tdlens.server.path': path.join(code.home, 'missing') });
    await seeError(/missing does not exist\. Correct or clear tdlens\.server\.path/);
    await code.see('.statusbar-item [aria-label*="The server is not running"]');
    await code.screenshot('no-server');
    await code.find('.notification-list-item .monaco-button', 'Open Settings').click();
    await code.see('.setting-item-contents.is-configured[data-key="tdlens.server.path"]');
    await code.page.getByRole('button', { name: /^Close Modal Editor/ }).click();
    code.setMachineSettings({ 'tdlens.server.path': 'true' });
    await seeError(/true does not run as tdlens/);
  });

  code.step('refuses a relative path in an untrusted workspace', async () => {
    code.setMachineSettings({ 'tdlens.server.path': 'tools/tdlens' });
    await seeError(/is a relative path/);
    assert(!hasRun(inWorkspace));
  });

  code.step("takes the workspace's once it is trusted", async () => {
    await code.command('Workspaces: Manage Workspace Trust');
    await code.find('.workspace-trust-editor .monaco-button', /^Trust$/).click();
    await code.see('.workspace-trust-editor', 'You trust this folder');
    await code.page.getByRole('button', { name: /^Close Modal Editor/ }).click();
    await code.see('.statusbar-item', 'Root: dxil.td');
    assert(hasRun(inWorkspace));
  });
});
