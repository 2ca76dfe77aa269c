//! Random text. Each parse asserts that the grammar accepts what the check has passed.

use proptest::prelude::*;
use proptest::sample::select;
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, TokenKind, tokens};

use crate::{load, messages, seeded, statements};

const FRAGMENTS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    ",",
    ";",
    ":",
    "=",
    "#",
    ".",
    "...",
    "-",
    "?",
    "\"",
    "[{",
    "}]",
    "/*",
    "*/",
    "//",
    "\n",
    "\n  ",
    "\r",
    " ",
    "\\",
    "é",
    "\0",
    "x",
    "append ",
    "1",
    "-1",
    "0b1",
    "4x4",
    "$a",
    "!add",
    "\"s\"",
    " def ",
    " class ",
    " let ",
    " in ",
    " if ",
    " then ",
    " else ",
    " int ",
    " multiclass ",
    " foreach ",
    " defvar ",
    "\n#ifdef A\n",
    "\n#ifndef A\n",
    "\n#define A\n",
    "\n#else\n",
    "\n#endif\n",
    "\ninclude \"other.td\"\n",
];

/// Fills each `@` of a template.
fn fill(templates: &'static [&'static str], part: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (select(templates), prop::collection::vec(part, 3))
        .prop_map(|(template, parts)| parts.iter().fold(template.to_owned(), |text, part| text.replacen('@', part, 1)))
}

/// Values in every position, whether they are allowed there or not.
fn statement() -> impl Strategy<Value = String> {
    const LEAVES: &[&str] = &["x", "append", "1", "-1", "0b1", "true", "?", "\"s\"", "[{c}]", "[]", "{}", "C<>"];
    const VALUES: &[&str] = &[
        "@ # @",
        "@ #",
        "@ @",
        "@.f",
        "@{ @}",
        "@{ @ - @}",
        "@[ @,]",
        "@[ @ @]",
        "@[ @...@]",
        "[ @, @]",
        "[ @]<int>",
        "{ @, @}",
        "(@ @)",
        "(@:$a @:$b, $c)",
        "C<@, @ = @>",
        "!add(@, @)",
        "!cond(@: @)",
        "!new<T>(@, @: @)",
    ];
    const STATEMENTS: &[&str] = &[
        "dump @;",
        "def @;",
        "def @ { let f{ @} = @; }",
        "def @ : C<@> {}",
        "defm @ : M<@>;",
        "foreach i = @ in {}",
        "foreach i = @ @ in def;",
        "foreach i = { @, @-@} in {}",
        "if @ then {} else dump @;",
        "let f<@> = @ in {}",
        "let append f = @, append = @ in def;",
        "class C<int n = @> { append f = @; }",
        "assert @, @;",
    ];
    fill(STATEMENTS, select(LEAVES).prop_map(String::from).prop_recursive(3, 16, 3, |inner| fill(VALUES, inner)))
}

/// Statements inside statements, with holes and stray text at every depth.
fn broken_nest() -> impl Strategy<Value = String> {
    const LEAVES: &[&str] = &[
        "",
        "\n",
        "\n  ",
        "def;",
        "def a { int f; }",
        "def a { int",
        "class C;",
        "defvar v =",
        "x",
        ";",
        "{",
        "}",
        "else",
    ];
    const NESTS: &[&str] = &[
        "@ @",
        "@\n@",
        "@\n  @",
        "{ @ }",
        "{\n  @\n}",
        "if 1 then @",
        "if 1 then @ else @",
        "if then @ else @",
        "foreach i = [] in @",
        "foreach in @",
        "let f = 1 in @",
        "let f in @",
        "multiclass M { @ }",
        "defset list<C> s = { @ }",
        "def a { @ }",
    ];
    prop_oneof![Just("def;"), select(LEAVES)]
        .prop_map(String::from)
        .prop_recursive(5, 32, 3, |inner| fill(NESTS, inner))
}

fn has_spans_inside(text: &str) -> bool {
    let unit = load(text);
    let mut spans: Vec<_> = unit.diagnostics().iter().map(|each| each.location.span).collect();
    spans.extend(&unit.file(FileId::ROOT).inactive);
    walk(statements(&unit), &mut |node| {
        spans.push(node.span());
        true
    });
    spans.iter().all(|span| text.get(span.range()).is_some())
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn every_value_token_of_a_well_formed_statement_is_in_the_tree(text in statement()) {
        let unit = load(&text);
        let mut starts = Vec::new();
        walk(statements(&unit), &mut |node| {
            starts.extend(matches!(node, Node::Expr(_)).then(|| node.span().start));
            true
        });
        let is_value = |kind| matches!(kind, TokenKind::Integer | TokenKind::CodeLiteral | TokenKind::Operator);
        let is_whole = tokens(&text).filter(|token| is_value(token.kind)).all(|token| starts.contains(&token.span.start));
        prop_assert!(is_whole || !messages(&unit).is_empty());
    }

    #[test]
    fn any_text_gets_spans_inside_it(fragments in prop::collection::vec(select(FRAGMENTS), 0..40)) {
        prop_assert!(has_spans_inside(&fragments.concat()));
    }

    #[test]
    fn broken_nests_get_spans_inside_them(text in broken_nest()) {
        prop_assert!(has_spans_inside(&text));
    }
}
