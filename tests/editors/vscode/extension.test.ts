// A first session with the extension: installed from the .vsix, with its own server and no settings.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, before, describe } from 'node:test';

import { repeatUntil, Workbench } from './workbench.ts';

const SOURCE = '.monaco-editor[data-uri$=".td"]';
const PREVIEW = '.monaco-editor[data-uri^="tdlens-preview:"] .view-lines';
const SQUIGGLE = `${SOURCE} :is(.squiggly-error, .squiggly-warning)`;

describe('the extension', () => {
  const code = new Workbench();
  before(() => {
    for (const step of ['init -q', 'add -A', '-c user.name=test -c user.email=test@example.com commit -qm start']) {
      execFileSync('git', step.split(' '), { cwd: code.workspace });
    }
    return code.start({ isTrusted: true });
  });
  after(() => code.stop());

  const hover = (text: string): Promise<void> =>
    repeatUntil(code.find('.monaco-hover', text), () => code.command('Show or Focus Hover'));

  code.step('shows the squiggle', async () => {
    await code.open('dxil.td');
    await code.command('View: Toggle Primary Side Bar Visibility');
    await code.goTo('dxil.td', 'MakeDouble');
    await code.see(SQUIGGLE);
    await code.see('.statusbar-item', 'Root: dxil.td');
  });

  code.step('shows the hover', async () => {
    await code.goTo('dxil.td', 'Sin :');
    await hover('@dx.op.unary.f16');
    await code.screenshot('hover');
    await code.page.keyboard.press('Escape');
  });

  code.step('opens a highlighted preview from a code lens', async () => {
    await repeatUntil(code.find(PREVIEW), () => code.find('.codelens-decoration a').last().click());
    await code.see(PREVIEW, '@dx.op.makeDouble(');
    await code.see(`${PREVIEW} span > span:not(.mtk1)`, /^@dx\.op\.makeDouble$/);
  });

  code.step('follows the cursor, and updates the preview while typing', async () => {
    await code.goTo('dxil.td', 'Int1Ty;');
    await code.see(PREVIEW, /i1\s@dx\.op\.isSpecialFloat\.f16/);
    await code.goTo('dxil.td', 'HalfTy, FloatTy');
    await code.page.keyboard.insertText('DoubleTy, ');
    await code.see(PREVIEW, '@dx.op.isSpecialFloat.f64');
    await code.revert();
    await code.seeNo(PREVIEW, '@dx.op.isSpecialFloat.f64');
  });

  code.step('shows the changes of the unsaved text', async () => {
    await code.command('tdlens: Show Changes');
    await code.see(PREVIEW, /no\schange/);
    await code.goTo('dxil.td', 'HalfTy, FloatTy');
    await code.page.keyboard.insertText('DoubleTy, ');
    await code.see(PREVIEW, /1\soverload\sadded,\sfor\s`double`/);
    await code.screenshot('changes');
    await code.revert();
    await code.see(PREVIEW, /no\schange/);
    await code.command('tdlens: Open Preview to the Side');
  });

  code.step('wraps the changes, and keeps them in view when they shrink', async () => {
    await code.command('tdlens: Show Changes');
    await code.page.keyboard.press('Control+End');
    const defs = Array.from({ length: 40 }, (_, index) => `def D${String(index)} { int F${String(index)} = 1; }\n`);
    await code.page.keyboard.insertText(`def A { list<int> L = [${'123456, '.repeat(11)}7654321]; }\n${defs.join('')}`);
    await code.see(`${PREVIEW} .view-line`, /^[^=]*7654321/);
    await code.find(PREVIEW).hover();
    await repeatUntil(code.find(PREVIEW, 'D39'), async () => {
      for (let turn = 0; turn < 60; turn++) {
        await code.page.mouse.wheel(0, 500);
      }
    });
    await code.revert();
    await code.see(PREVIEW, /no\schange/);
    await code.command('tdlens: Open Preview to the Side');
  });

  code.step('applies the quick fix: the problem goes and the preview changes', async () => {
    await code.goTo('dxil.td', 'MakeDouble');
    await code.see(PREVIEW, '@dx.op.makeDouble(');
    await code.goTo('dxil.td', 'DoubleTy;\n  let');
    await hover('dxil-missing-suffix');
    await code.screenshot('finding');
    await code.page.keyboard.press('Escape');
    const fix = code.find('.action-widget .monaco-list-row.action');
    await repeatUntil(fix, () => code.page.keyboard.press('Control+.'));
    await code.screenshot('quick-fix');
    await code.page.keyboard.press('Enter');
    await code.see(PREVIEW, '@dx.op.makeDouble.f64(');
    await code.seeNo(SQUIGGLE);
    await code.see('.statusbar-item [aria-label*="No Problems"]');
  });

  code.step('shows an OpenCL expansion', async () => {
    await code.open('opencl.td');
    await code.goTo('opencl.td', 'Builtin<"popcount"');
    await code.see(PREVIEW, /uint16\spopcount\(uint16\)/);
    await code.see(`${PREVIEW} span > span:not(.mtk1)`, /^popcount$/);
    await code.see('.codelens-decoration', /12\soverloads/);
    await code.screenshot('opencl');
  });

  code.step('opens the preview from the palette', async () => {
    await code.command('View: Close Editors in Other Groups');
    await code.seeNo(PREVIEW);
    await code.open('Registers.td');
    await code.goTo('Registers.td', 'foreach');
    await code.command('tdlens: Open Preview to the Side');
    await code.see(PREVIEW, /Size\s=\s16/);
  });

  code.step('switches the root from the status bar', async () => {
    await code.find('.statusbar-item', 'Root: Narrow.td').click();
    await code.pick('Wide.td');
    await code.see('.statusbar-item', 'Root: Wide.td');
    await code.see(PREVIEW, /Size\s=\s64/);
    await code.screenshot('records');
  });

  code.step('keeps the preview and the chosen root when the window is reloaded', async () => {
    await Promise.all([code.page.waitForEvent('load'), code.command('Developer: Reload Window')]);
    await code.see('.statusbar-item', 'Root: Wide.td');
    await code.see(PREVIEW, /Size\s=\s64/);
  });

  /** A jump from the preview opens a file in the preview's group, and so hides it. */
  const showBoth = async (): Promise<void> => {
    await code.find('.tab', 'Registers.td').first().click();
    await code.goTo('Registers.td', 'foreach');
    await code.command('tdlens: Open Preview to the Side');
    await code.see(PREVIEW, /Size\s=\s64/);
  };

  /** Puts the cursor near the 12th character of the first line that matches. */
  const clickInPreview = (line: RegExp): Promise<void> =>
    code.find(`${PREVIEW} .view-line`, line).first().click({ position: { x: 100, y: 8 } });

  code.step('follows a link in the preview, and shows the hidden preview again without a second one', async () => {
    await code.find(`${PREVIEW} .detected-link`, 'Wide.td:1').first().click({ modifiers: ['Control'] });
    await code.see('.monaco-editor.focused[data-uri$="/Wide.td"]');
    await code.seeNo(PREVIEW);
    await showBoth();
    assert.equal(await code.find('.tab', 'Preview').count(), 1);
  });

  code.step('leads from a name in the preview, and from a link in a hover', async () => {
    await clickInPreview(/def\sR0\s:\sRegister/);
    await code.page.keyboard.press('F12');
    await code.see('.statusbar-item', 'Ln 2, Col 7');
    await showBoth();
    await code.goTo('Registers.td', 'Register<index>');
    await hover('2 fields');
    await code.find('.monaco-hover a', 'Registers.td:2').click();
    await code.see('.statusbar-item', 'Ln 2, Col 1');
  });

  code.step('lists the trail of a field, and what derives from a class', async () => {
    await showBoth();
    await clickInPreview(/Size\s=\s64/);
    await code.command('tdlens: Show Why a Field Has Its Value');
    await code.see('.quick-input-title', 'R0.Size = 64');
    await code.screenshot('why');
    await code.pick('`Width` is `64`');
    await code.see('.monaco-editor.focused[data-uri$="/Wide.td"]');
    await showBoth();
    await code.goTo('Registers.td', 'Register<int');
    await code.command('Go to Implementations');
    await code.see('.statusbar-item', 'Ln 8, Col 7');
  });

  code.step('says that the server hangs, restarts it, and shows its log', async () => {
    await code.open('Registers.td');
    execFileSync('pkill', ['-STOP', '-f', `^${code.home}/extensions/.*/tdlens lsp`]);
    await code.goTo('Registers.td', 'def R');
    await code.see('.statusbar-item', 'not responding');
    await code.see(PREVIEW, /not\sresponding/);
    await code.find('.notification-toast .monaco-button', 'Restart Server').click();
    await code.goTo('Registers.td', 'def R');
    await code.page.keyboard.insertText('def Added : Register<7>; ');
    await code.goTo('Registers.td', 'foreach');
    await code.see(PREVIEW, 'Added');
    await code.see('.statusbar-item', 'Root: Wide.td');
    await code.revert();
    await code.command('tdlens: Show Log');
    await code.see('.panel .view-lines', /Starting\stdlens.*extensions/);
    await code.command('View: Toggle Panel Visibility');
  });

  code.step('passes on a changed setting', async () => {
    await code.see('.codelens-decoration a');
    await code.command('Preferences: Open Settings (UI)');
    await code.see('.settings-editor .monaco-editor.focused');
    await code.page.keyboard.insertText('@id:tdlens.codeLens');
    const checkbox = code.find('.setting-item-contents[data-key="tdlens.codeLens"] .setting-value-checkbox');
    assert.equal(await checkbox.getAttribute('aria-checked'), 'true');
    await checkbox.click();
    await code.see('.setting-item-contents.is-configured[data-key="tdlens.codeLens"]');
    await code.command('View: Close Editor');
    await code.see(SOURCE, 'foreach');
    await code.seeNo('.codelens-decoration a');
  });
});
