// The TextMate grammars, run by the tokenizer that VS Code uses.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve('vscode-oniguruma/release/onig.wasm'))).buffer);

const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: () => Promise.resolve(null),
});

/** Checks the innermost scope of the last token with each given text. An empty scope means plain text. */
function check(language: string, source: string, expected: Record<string, string>): void {
  it(JSON.stringify(source), async () => {
    const file = new URL(`../../../editors/vscode/syntaxes/${language}.json`, import.meta.url);
    const grammar = await registry.addGrammar(textmate.parseRawGrammar(readFileSync(file, 'utf8'), file.pathname));
    const found = new Map<string, string>();
    let state = textmate.INITIAL;
    for (const line of source.split('\n')) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      for (const { startIndex, endIndex, scopes } of tokens) {
        found.set(line.slice(startIndex, endIndex).trim(), scopes.slice(1).at(-1)?.replace(`.${language}`, '') ?? '');
      }
    }
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((text) => [text, found.get(text)])), expected);
  });
}

const DECLARATION = 'storage.type.declaration';
const TYPE = 'support.type.primitive';
const CLASS = 'entity.name.type.class';
const NUMBER = 'constant.numeric';
const OPERATOR = 'support.function.operator';
const PROPERTY = 'variable.other.property';

describe('the TableGen grammar', () => {
  const cases: [string, Record<string, string>][] = [
    ['class A<list<int> xs = ?>', { class: DECLARATION, A: CLASS, list: TYPE, int: TYPE, '?': 'constant.language' }],
    ['def 2nd : B<0x1F, 0b10, -7>;', { '2nd': 'variable.other.constant', B: CLASS, '0x1F': NUMBER, '-7': NUMBER }],
    ['defm NAME#_x : M;', { defm: DECLARATION, NAME: 'variable.language', '#': 'keyword.operator' }],
    ['let x{7-0} = a.b;', { x: 'variable.other.property', '0': NUMBER, '-': '', b: 'variable.other.property' }],
    ['let append a = [], prepend b = []', { append: 'storage.modifier', prepend: 'storage.modifier', b: PROPERTY }],
    ['let append = 1', { let: 'keyword.other.let', append: PROPERTY }],
    ['!sort(x, l, !switch(x, 1: 2, 3))', { '!sort': OPERATOR, '!switch': OPERATOR }],
    ['foreach i = 0...n in', { foreach: 'keyword.control', '...': 'keyword.operator', n: '', in: 'keyword.control' }],
    ['!if(c, (op $in))', { '!if': 'support.function.operator', $in: 'variable.parameter' }],
    ['classes define int32', { 'classes define int32': '' }],
    ['/* a /* b */ class */ def', { class: 'comment.block', def: DECLARATION }],
    ['"a\\"//b\\q" def', { '\\"': 'constant.character.escape', '\\q': 'invalid.illegal.escape', def: DECLARATION }],
    ['"open\ndef', { open: 'string.quoted.double', def: DECLARATION }],
    ['[{ " /*\nclass }] def', { class: 'string.quoted.other.code', def: DECLARATION }],
    ['#ifdef X // c', { '#ifdef': 'keyword.control.directive', '// c': 'comment.line.double-slash' }],
    ['a #else_b', { '#': 'keyword.operator', else_b: '' }],
  ];
  for (const [source, expected] of cases) {
    check('tablegen', source, expected);
  }
});

describe('the preview grammars', () => {
  check('llvm', 'declare %dx.types.Handle @dx.op.f.i32(i32 %opcode) ; note', {
    declare: DECLARATION,
    '%dx.types.Handle': 'entity.name.type',
    '@dx.op.f.i32': 'entity.name.function',
    i32: TYPE,
    '%opcode': 'variable.parameter',
    '; note': 'comment.line.semicolon',
  });
  check('opencl', 'float4 vload4(size_t, const __global half *);', {
    float4: TYPE,
    vload4: 'entity.name.function',
    size_t: TYPE,
    __global: 'storage.modifier',
    half: TYPE,
  });
});
