// Files of IR and of C++, in a window where no TableGen file has been opened.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe } from 'node:test';

import { repeatUntil, Workbench, writeFile } from './workbench.ts';

const TARGET = 'llvm/lib/Target/DirectX';
const CPP = `${TARGET}/Lowering.cpp`;
const LOWERED = `${TARGET}/Lowered.td`;

describe('IR and C++', () => {
  const code = new Workbench();
  const hover = (text: string): Promise<void> =>
    repeatUntil(code.find('.monaco-hover', text), () => code.command('Show or Focus Hover'));
  const define = (): Promise<void> =>
    repeatUntil(code.find('.tab.active', 'DXIL.td'), () => code.page.keyboard.press('F12'));
  before(async () => {
    const write = (name: string, text: string): void => {
      writeFile(path.join(code.workspace, name), text);
    };
    write('llvm/include/llvm/IR/Intrinsics.td', '');
    write(`${TARGET}/DXIL.td`, readFileSync(path.join(code.workspace, 'dxil.td'), 'utf8'));
    const preludes = ['intrinsic', 'dxil'].map((family) => `server/families/src/${family}/prelude.td`);
    write(LOWERED, [...preludes, 'tests/editors/lowered.td'].map((file) => readFileSync(file, 'utf8')).join(''));
    write(CPP, 'auto Code = dxil::OpCode::Cos;\n');
    await code.start({ isTrusted: true });
  });
  after(() => code.stop());

  code.step('has includes follow a file that is renamed before any is opened', async () => {
    await code.command('Developer: Show Running Extensions');
    await code.see('.runtime-extensions-editor .monaco-list-row', 'tdlens');
    await code.find('.explorer-folders-view .monaco-list-row', 'Registers.td').click({ button: 'right' });
    await code.page.keyboard.press('Escape');
    await repeatUntil(code.find('.explorer-folders-view input'), () => code.page.keyboard.press('F2'));
    await code.find('.explorer-folders-view input').fill('Regs.td');
    await code.page.keyboard.press('Enter');
    await code.find('.monaco-dialog-box .monaco-button', 'OK').click();
    await code.open('Wide.td');
    await code.see('.view-line', 'Regs.td');
    await code.command('File: Save All');
    await code.command('View: Close All Editors');
    await Promise.all([code.page.waitForEvent('load'), code.command('Developer: Reload Window')]);
    await code.see('.explorer-folders-view', 'Regs.td');
  });

  code.step('leads from C++ to the record, and offers no formatter there', async () => {
    await code.open('Lowering.cpp');
    await code.goTo(CPP, 'os;');
    await hover('opcode 12');
    await code.page.keyboard.press('Escape');
    await code.page.keyboard.press('Control+Shift+I');
    await code.see('.notification-toast, .monaco-dialog-box', 'no formatter');
    await code.page.keyboard.press('Escape');
    await code.goTo(CPP, 'os;');
    await define();
    await code.see('.statusbar-item', 'Ln 61, Col 5');
  });

  code.step('marks a wrong call, names each opcode, and mends the call', async () => {
    await code.open('shader.ll');
    await code.see('.view-line', /i32\s13\s*Sin/);
    await code.see('.squiggly-error');
    await code.goTo('shader.ll', 'unary.f32');
    await hover('float %value');
    await code.screenshot('ir');
    await code.page.keyboard.press('Escape');
    await code.goTo('shader.ll', 'isSpecialFloat');
    const fix = code.find('.action-widget .monaco-list-row', 'Change to');
    await repeatUntil(fix, () => code.page.keyboard.press('Control+.'));
    await code.page.keyboard.press('Enter');
    await code.seeNo('.squiggly-error');
    await repeatUntil(code.find('.tab.active:not(.dirty)'), () => code.page.keyboard.press('Control+S'));
    assert.doesNotMatch(readFileSync(path.join(code.workspace, 'shader.ll'), 'utf8'), /\.i1/);
  });

  code.step('leads from a call to its record', async () => {
    await code.goTo('shader.ll', 'unary.f32');
    await define();
    await code.see('.statusbar-item', 'Ln 70, Col 5');
  });

  code.step('writes a lit test into its folder, and shows it', async () => {
    await code.open('Lowered.td');
    await code.goTo(LOWERED, 'Sin :');
    const action = code.find('.action-widget .monaco-list-row', 'Write the lit test');
    await repeatUntil(action, () => code.page.keyboard.press('Control+Shift+R'));
    await code.page.keyboard.press('Enter');
    await code.see('.monaco-editor[data-uri$="/llvm/test/CodeGen/DirectX/Sin.ll"]', 'RUN:');
  });
});
