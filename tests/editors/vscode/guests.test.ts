// Files of IR and of C++, in a window where no TableGen file has been opened.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe } from 'node:test';

import { repeatUntil, Workbench, writeFile } from './workbench.ts';

const TARGET = 'llvm/lib/Target/DirectX';
const CPP = `${TARGET}/Lowering.cpp`;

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
    write(CPP, 'auto Code = dxil::OpCode::Cos;\n');
    await code.start({ isTrusted: true });
  });
  after(() => code.stop());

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
});
