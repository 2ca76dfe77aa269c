// Enter gives a new line wherever a line may end, however long the user has paused.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { after, before, describe } from 'node:test';

import { repeatUntil, Workbench, writeFile } from './workbench.ts';

const HEAD = 'class Reg<int n> { list<int> arguments = []; int Size = n; }\ndefvar result = 1;\n';
const LINES = [
  'include "Wide.td"',
  '/* a comment */',
  'let arguments = [',
  'def A :',
  'def B : Reg<',
  'foreach i = 0...',
  'let Size = 8 in',
  'if 1 then',
  'defvar v = result',
  ...'assert class def defm defset deftype defvar dump else foreach if include let multiclass'.split(' '),
  ...'bit bits code dag field int list string'.split(' ').map((keyword) => `def C { ${keyword}`),
  'defvar t = true',
  'defvar d = (A $',
];
/** Nothing shows that a list will not come, so the user waits for longer than one takes. */
const PAUSE = 600;

describe('typing', () => {
  const code = new Workbench();
  const file = path.join(code.workspace, 'typed.td');
  before(async () => {
    writeFile(file, HEAD);
    code.setMachineSettings({ 'editor.autoClosingBrackets': 'never', 'editor.autoClosingComments': 'never' });
    await code.start({ isTrusted: true });
  });
  after(() => code.stop());

  code.step('opens a list by itself where a word is unfinished', async () => {
    await code.open('typed.td');
    await code.see('.statusbar-item', 'Root: typed.td');
    await code.page.keyboard.press('Control+End');
    await code.page.keyboard.type('def Z : Re');
    await code.see('.suggest-widget .monaco-list-row', 'Reg');
    await code.page.keyboard.press('Enter');
    await code.see('.view-lines', 'Reg<n>');
    await code.revert();
  });

  code.step('expands a snippet at Tab', async () => {
    await code.page.keyboard.press('Control+End');
    await code.page.keyboard.type('foreach');
    await code.page.waitForTimeout(PAUSE);
    await code.page.keyboard.press('Tab');
    await code.see('.view-lines', /in\s\{/);
    await code.page.keyboard.press('Escape');
    await code.revert();
  });

  code.step('starts a new line at Enter', async () => {
    await code.page.keyboard.press('Control+End');
    for (const line of LINES) {
      await code.page.keyboard.type(line, { delay: 20 });
      await code.page.waitForTimeout(PAUSE);
      await code.page.keyboard.press('Enter');
      await code.page.keyboard.insertText(';\n');
    }
    await repeatUntil(code.find('.tab.active:not(.dirty)'), () => code.page.keyboard.press('Control+S'));
    const written = readFileSync(file, 'utf8').slice(HEAD.length).split('\n');
    const lines = written.map((line) => line.trim()).filter((line) => line !== '' && line !== ';');
    assert.deepEqual(lines, LINES);
  });

  code.step('indents each line as it is typed, and formats', async () => {
    const expected = readFileSync('tests/editors/typed.td', 'utf8').replace(/^#.*\n/gm, '');
    const save = async (): Promise<string> => {
      await repeatUntil(code.find('.tab.active:not(.dirty)'), () => code.page.keyboard.press('Control+S'));
      return readFileSync(file, 'utf8');
    };
    await code.page.keyboard.press('Control+A');
    await code.page.keyboard.press('Delete');
    for (const [index, line] of expected.trimEnd().split('\n').entries()) {
      const [start = '', bracket = ''] = /^ *(\}\]|[\]})>{])?/.exec(line) ?? [];
      await code.page.keyboard.type(bracket);
      // The editor drops the server's answer to a key if the next one comes first. An `else` moves only at Enter.
      if (line.trim() !== 'else') {
        await code.see('.statusbar-item', new RegExp(`Ln ${String(index + 1)}, Col ${String(start.length + 1)}\\b`));
      }
      // For `}]` and `else`, the cursor's column is the same before that answer and after it.
      if (bracket === '}]') {
        await code.see('.view-line', /^\s{2}\}\]$/);
      }
      await code.page.keyboard.type(line.slice(start.length));
      await code.page.keyboard.press('Enter');
      if (line.trim() === 'else') {
        await code.see('.view-line', /^\s{4}else$/);
      }
    }
    assert.equal(await save(), expected);
    await code.page.keyboard.insertText('def Last:Square ;');
    await code.command('Format Document');
    await code.see('.view-lines', /def\sLast\s:\sSquare;/);
  });

  code.step('allows for the brackets that the editor closes', async () => {
    const { keyboard } = code.page;
    const typeLine = async (text: string, column: number): Promise<void> => {
      await keyboard.type(text, { delay: 20 });
      await keyboard.press('Escape');
      await keyboard.press('Enter');
      await code.see('.statusbar-item', new RegExp(`Col ${String(column + 1)}\\b`));
    };
    code.setMachineSettings({});
    await repeatUntil(code.find('.view-line', /^\(\)$/), async () => {
      await keyboard.press('Control+A');
      await keyboard.press('Delete');
      await keyboard.type('(');
    });
    await keyboard.press('Backspace');
    await typeLine('let a = 1,', 4);
    await typeLine('b = 2 in {', 2);
    await typeLine('class A<int x,', 10);
    await typeLine('int y> {', 4);
    await typeLine('code C = [{', 6);
    await keyboard.type('f');
    await repeatUntil(code.find('.tab.active:not(.dirty)'), () => keyboard.press('Control+S'));
    const lines = ['let a = 1,', '    b = 2 in {', '  class A<int x,', '          int y> {', '    code C = [{'];
    assert.equal(readFileSync(file, 'utf8'), [...lines, '      f', '    }]', '  }', '}'].join('\n'));
  });
});
