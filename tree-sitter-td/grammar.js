/**
 * @file LLVM TableGen grammar for tree-sitter
 * @license Apache-2.0 WITH LLVM-exception
 */

/// <reference types="tree-sitter-cli/dsl" />
// @ts-check

/** The keywords that the scanner keeps from being read as names. The order is that of `enum Token` in scanner.c. */
const RESERVED = [
  'assert', 'class', 'def', 'defm', 'defset', 'deftype', 'defvar', 'dump', 'foreach', 'if', 'include', 'let',
  'multiclass', 'bit', 'bits', 'code', 'dag', 'field', 'int', 'list', 'string',
];

/**
 * A `{` that wins over the `{` of a value wherever both could stand, as in `def Name {` and `foreach i = {`.
 */
const BRACE = alias(token(prec(1, '{')), '{');

/**
 * @param {RuleOrLiteral} rule
 * @returns {SeqRule} One or more of the rule, with commas between them.
 */
const commaSeparated = (rule) => seq(rule, repeat(seq(',', rule)));

/**
 * A closing bracket, or the scanner's empty `_unclosed` token in its place. Error recovery looks back only 16 nodes,
 * which is too few to get out of a deeply nested value. So when a statement starts inside brackets, the scanner first
 * closes each open bracket with that token. The statement that holds the brackets is still an error.
 *
 * @param {GrammarSymbols<string>} $
 * @param {string} bracket
 * @returns {ChoiceRule}
 */
const closing = ($, bracket) => choice(bracket, $._unclosed);

export default grammar({
  name: 'td',

  externals: ($) => [
    $.block_comment, $._ifdef, $._ifndef, $._define, $._else, $._endif, '#', $._unclosed, '}', ...RESERVED,
  ],

  extras: ($) => [/\s/, $.line_comment, $.block_comment, $.directive],

  word: ($) => $.identifier,

  // A hidden rule that is not inlined costs one allocated node each time it matches.
  inline: ($) => [
    $._statement, $._body, $._parents, $._record_body, $._item, $._binding_name, $._type, $._value, $._operand,
    $._arguments, $._range,
  ],

  rules: {
    source_file: ($) => repeat($._statement),

    // Statements

    _statement: ($) => choice(
      $.include_statement,
      $.class_statement,
      $.def_statement,
      $.defm_statement,
      $.multiclass_statement,
      $.defvar_statement,
      $.deftype_statement,
      $.defset_statement,
      $.foreach_statement,
      $.if_statement,
      $.let_statement,
      $.assert_statement,
      $.dump_statement,
    ),

    block: ($) => seq(BRACE, repeat($._statement), '}'),

    _body: ($) => choice($.block, $._statement),

    include_statement: ($) => seq('include', field('path', $.string)),

    class_statement: ($) => seq(
      'class',
      field('name', $.identifier),
      optional(field('parameters', $.parameter_list)),
      optional($._parents),
      $._record_body,
    ),

    def_statement: ($) => seq('def', optional(field('name', $._value)), optional($._parents), $._record_body),

    defm_statement: ($) => seq('defm', optional(field('name', $._value)), $._parents, ';'),

    multiclass_statement: ($) => seq(
      'multiclass',
      field('name', $.identifier),
      optional(field('parameters', $.parameter_list)),
      choice(seq($._parents, ';'), seq(optional($._parents), field('body', $.block))),
    ),

    defvar_statement: ($) => seq('defvar', field('name', $.identifier), '=', field('value', $._value), ';'),

    deftype_statement: ($) => seq('deftype', field('name', $.identifier), '=', field('type', $._type), ';'),

    defset_statement: ($) => seq(
      'defset', field('type', $._type), field('name', $.identifier), '=', field('body', $.block),
    ),

    foreach_statement: ($) => seq(
      'foreach',
      field('variable', $.identifier),
      '=',
      field('values', choice($.range_list, $._range)),
      'in',
      field('body', $._body),
    ),

    if_statement: ($) => prec.right(seq(
      'if',
      field('condition', $._value),
      'then',
      field('consequence', $._body),
      optional(seq('else', field('alternative', $._body))),
    )),

    let_statement: ($) => seq('let', commaSeparated(field('binding', $.binding)), 'in', field('body', $._body)),

    binding: ($) => seq(
      $._binding_name,
      // LLVM 22 takes these bits in `<>`, and later versions in braces.
      optional(field('bits', choice($.range_list, alias($._angled_range_list, $.range_list)))),
      '=',
      field('value', $._value),
    ),

    // `append` and `prepend` are keywords only before another name.
    _binding_name: ($) => seq(
      optional(field('mode', choice('append', 'prepend'))),
      field('name', choice($.identifier, alias(choice('append', 'prepend'), $.identifier))),
    ),

    assert_statement: ($) => seq('assert', field('condition', $._value), ',', field('message', $._value), ';'),

    dump_statement: ($) => seq('dump', field('value', $._value), ';'),

    // Records

    parameter_list: ($) => seq('<', commaSeparated($.parameter), '>'),

    parameter: ($) => seq(
      optional('field'),
      field('type', $._type),
      field('name', $.identifier),
      optional(seq('=', field('default', $._value))),
    ),

    _parents: ($) => seq(':', commaSeparated(field('parent', $.class_reference))),

    class_reference: ($) => seq(field('name', $.identifier), optional($._arguments)),

    _arguments: ($) => seq(
      '<', optional(commaSeparated(field('argument', choice($._value, $.named_argument)))), closing($, '>'),
    ),

    named_argument: ($) => seq(
      field('name', choice($.identifier, $.string, $.concatenated_string)), '=', field('value', $._value),
    ),

    _record_body: ($) => choice(';', field('body', $.record_body)),

    record_body: ($) => seq(BRACE, repeat($._item), '}'),

    _item: ($) => choice($.field_declaration, $.field_assignment, $.defvar_statement, $.assert_statement, $.dump_statement),

    field_declaration: ($) => seq(
      optional('field'),
      field('type', $._type),
      field('name', $.identifier),
      optional(seq('=', field('value', $._value))),
      ';',
    ),

    field_assignment: ($) => seq(
      'let', $._binding_name, optional(field('bits', $.range_list)), '=', field('value', $._value), ';',
    ),

    // Types

    _type: ($) => choice($.primitive_type, $.bits_type, $.list_type, alias($.identifier, $.type_identifier)),

    primitive_type: (_) => choice('bit', 'code', 'dag', 'int', 'string'),

    bits_type: ($) => seq('bits', '<', field('width', $.integer), '>'),

    list_type: ($) => seq('list', '<', field('element', $._type), '>'),

    // Values

    _value: ($) => choice($._operand, $.paste),

    _operand: ($) => choice(
      $.identifier,
      $.integer,
      $.binary_integer,
      $.boolean,
      $.string,
      $.concatenated_string,
      $.code,
      $.unset,
      $.class_instance,
      $.bits,
      $.list,
      $.dag,
      $.operation,
      $.bit_slice,
      $.list_slice,
      $.field_access,
    ),

    paste: ($) => prec.right(1, seq(field('left', $._operand), '#', optional(field('right', $._value)))),

    bit_slice: ($) => prec(2, seq(field('value', $._operand), '{', commaSeparated(field('index', $._range)), '}')),

    list_slice: ($) => prec(2, seq(
      field('value', $._operand), '[', commaSeparated(field('index', $._range)), optional(','), ']',
    )),

    field_access: ($) => prec(2, seq(field('value', $._operand), '.', field('field', $.identifier))),

    class_instance: ($) => seq(field('name', $.identifier), $._arguments),

    bits: ($) => seq('{', optional(commaSeparated($._value)), '}'),

    list: ($) => seq(
      '[',
      optional(seq(commaSeparated($._value), optional(','))),
      closing($, ']'),
      optional(seq('<', field('type', $._type), '>')),
    ),

    dag: ($) => seq(
      '(',
      field('operator', $._dag_operator),
      optional(commaSeparated(field('argument', choice($._value, $.named_value, $.dag_name)))),
      closing($, ')'),
    ),

    // Not inlined, so that precedence can make `(op [0])` a slice, as it is in llvm-tblgen.
    _dag_operator: ($) => choice($._value, $.named_value),

    named_value: ($) => seq(field('value', $._value), ':', field('name', $.dag_name)),

    operation: ($) => seq(
      field('operator', $.operator),
      optional(seq('<', field('type', $._type), '>')),
      '(',
      optional(seq(commaSeparated(field('operand', choice($._value, $.case))), optional(','))),
      closing($, ')'),
    ),

    case: ($) => seq(field('condition', $._value), ':', field('value', $._value)),

    range_list: ($) => seq(BRACE, commaSeparated($._range), '}'),

    _angled_range_list: ($) => seq('<', commaSeparated($._range), '>'),

    _range: ($) => choice($._value, $.range),

    // In `3-0` the hyphen belongs to the second integer.
    range: ($) => seq(
      field('start', $._value),
      choice(seq(choice('...', '-'), field('end', $._value)), field('end', $.integer)),
    ),

    concatenated_string: ($) => prec.right(3, seq($.string, repeat1(prec.left(3, $.string)))),

    boolean: (_) => choice('true', 'false'),

    // Tokens

    directive: ($) => choice(
      seq(
        choice(alias($._ifdef, '#ifdef'), alias($._ifndef, '#ifndef'), alias($._define, '#define')),
        field('macro', $.identifier),
      ),
      alias($._else, '#else'),
      alias($._endif, '#endif'),
    ),

    line_comment: (_) => /\/\/[^\r\n]*/,

    integer: (_) => /[-+]?[0-9]+|0x[0-9a-fA-F]+/,

    binary_integer: (_) => /0b[01]+/,

    string: (_) => /"([^"\\\r\n]|\\[^\r\n])*"/,

    // As in llvm-tblgen, `}}]` does not end the block.
    code: (_) => /\[\{([^}]|\}[^\]])*\}\]/,

    unset: (_) => '?',

    operator: (_) => /![a-zA-Z]+/,

    dag_name: (_) => /\$[a-zA-Z_][a-zA-Z0-9_]*/,

    identifier: (_) => /[0-9]*[a-zA-Z_][a-zA-Z0-9_]*/,
  },
});
