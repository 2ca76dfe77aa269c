//! The formatter, and the indentation of a line that is being typed.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tdlens_syntax::format::{format, indentation_at};
use tdlens_syntax::{Source, tokens};

fn source(text: &str) -> Arc<Source> {
    Arc::new(Source::new("a.td".into(), text.to_owned()))
}

fn formatted_in(text: &str, is_wanted: &dyn Fn(u32) -> bool) -> String {
    let mut result = text.to_owned();
    format(&source(text), is_wanted)
        .unwrap()
        .edits
        .iter()
        .rev()
        .for_each(|(span, new)| result.replace_range(span.range(), new));
    result
}

fn formatted(text: &str) -> String {
    formatted_in(text, &|_| true)
}

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(formatted(before), after);
    assert_eq!(formatted(after), after);
}

#[track_caller]
fn keeps(text: &str) {
    check(text, text);
}

#[test]
fn mends_spaces() {
    check(
        "class  A <int n=1,list<int>l=[ 1,2 ]>:B<n , 2>{int x=n ;}\n",
        "class A<int n = 1, list<int> l = [1, 2]> : B<n, 2> { int x = n; }\n",
    );
    check("def:P<( add R : $x,!if (a,1,2) ),b=1>;// c\n", "def : P<(add R:$x, !if(a, 1, 2)), b=1>; // c\n");
    check("let a=[1]in{def X#i{}}\n", "let a = [1] in { def X#i {} }\n");
    keeps("defvar v = [ {1, 0} ] # x{3-0} # y[0...2] # !cond(a: 1, b : -1) # \"a,b\" # [{ a=b }];  /* a=b */ // a=b\n");
}

#[test]
fn a_padded_or_squeezed_comma_keeps_its_column() {
    keeps("def a : B<Xi8 , f>;\ndef b : B<Xi16, f>;\n");
    keeps("defvar l = [\n  D<a, [1,\n        2,\n        3]>,\n  D<bc,[4]>\n];\n");
}

#[test]
fn a_wrapped_line_that_is_in_place_stays_when_its_def_moves_left() {
    check("  def a :\n  B<1,\n    2>;\n", "def a :\n  B<1,\n    2>;\n");
}

#[test]
fn mends_the_indentation_of_statements_items_and_comments() {
    let after = "multiclass M {\n  // One.\n  foreach i = [1] in\n    if i then {\n      def a {\n        int x;\n        // Last.\n      }\n    } else\n      def b;\n}\n";
    check(&after.lines().map(|line| format!("{}\n", line.trim_start())).collect::<String>(), after);
    check(&after.replace("  ", "\t"), after);
    check(
        "def a\n    {\n int x;\n   }\nif 1 then def b;\n  else def c;\n",
        "def a\n{\n  int x;\n}\nif 1 then def b;\nelse def c;\n",
    );
}

#[test]
fn mends_the_ends_of_lines_and_of_the_text() {
    check("\u{feff}def a; \t\r\n  \r\n\r\n// b \r\ndef c;", "\u{feff}def a;\r\n\r\n\r\n// b\r\ndef c;\r\n");
    check("def a { code c = [{ x \n y }]; }\n\n\n", "def a { code c = [{ x \n y }]; }\n");
    check(" \n", "");
    keeps("#endif\n[{\n#endif\ndef  a;");
    keeps("#ifdef NEVER_CLOSED\ndef a;\n");
}

#[test]
fn keeps_columns() {
    keeps("def A   : R< 1, \"a\">;   // One.\ndef BBB : R<10, \"bbb\">; // Ten.\n");
    check("def A   : R<1,2>;\ndef BBB : R<3,4>;\n", "def A   : R<1, 2>;\ndef BBB : R<3, 4>;\n");
    check(
        "defvar a=1;       // One.\ndefvar b = 1000;  // More.\n",
        "defvar a = 1;     // One.\ndefvar b = 1000;  // More.\n",
    );
}

#[test]
fn a_continuation_line_moves_with_what_it_is_aligned_with() {
    check(" def: P<a,\n        b>,\n     Q;\n", "def : P<a,\n        b>,\n    Q;\n");
    keeps("def a : P<\na,\n         b\n>;\n");
}

#[test]
fn wrapped_lines_without_any_indentation_get_it() {
    check("def a : P<1,\n2>,\nQ<[\n3\n]>;\n", "def a : P<1,\n          2>,\n    Q<[\n      3\n    ]>;\n");
    check("defvar d = (ins\nA:$a\n);\n", "defvar d = (ins\n  A:$a\n);\n");
    check("  let a = 1,\n  b = 2 in\n  def c;\n", "let a = 1,\n    b = 2 in\ndef c;\n");
}

#[test]
fn a_closing_bracket_in_the_right_column_stays_there() {
    check("def A {\n    let o = [\n    1,\n  ];\n}\n", "def A {\n  let o = [\n    1,\n  ];\n}\n");
    check("def A {\n   let d = [{\n    Text.\n  }];\n}\n", "def A {\n  let d = [{\n    Text.\n  }];\n}\n");
}

#[test]
fn a_statement_stays_whole_if_a_code_block_cannot_follow() {
    let def = "def A:B {\n    let s=1;\n    let d = [{\n      Text.\n    }];\n}\n";
    check(&format!("{def}\ndef C:B;\n"), &format!("{def}\ndef C : B;\n"));
    keeps("let x = 1 in {\n    def A : B<[{\n      f();\n    }]>;\n\n    def C;\n}\n");
    keeps("def A: B<[{ f();\n            g(); }]>;\n");
}

#[test]
fn a_statement_stays_whole_if_only_some_of_its_lines_could_follow() {
    keeps("def Name: Pat<(a),\n              (b),\n                 (c)>,  Q<1,\n                               2>;\n");
    keeps("def A : W<[\n\tU]> {\n\tlet L = 5;\n}\n");
    keeps("def A : W { let L = 5;\n            let M = 2; }\n");
}

#[test]
fn both_brackets_keep_their_space_or_neither() {
    keeps("def A : L<\n  [ 1,  2,  3,\n    10, 20, 30 ]>;\n");
    check("def A : L<[ 1,\n            2 ]>;\n", "def A : L<[1,\n           2]>;\n");
}

#[test]
fn no_line_is_pushed_past_80_columns() {
    let def = |length: usize| format!("def {}:B<1,2>;\n", "a".repeat(length - 12));
    check(&def(77), &def(77).replace(":B<1,2", " : B<1, 2"));
    // The statement's neighbours stay too, or they would be formatted differently from it.
    keeps(&(def(20) + &def(78)));
}

#[test]
fn a_table_is_mended_in_all_its_rows_or_in_none() {
    keeps("def X9  : R<9, \"x9\",[1]>;\ndef X10 : R<10,\"x10\",[1]>;\n");
    keeps("def AB : R;\ndef ABC: R;\n");
    keeps("def A : I<(ins GR8 :$a)>;\ndef B : I<(ins GR16:$a)>;\n");
}

#[test]
fn indentation_that_draws_a_hierarchy_stays() {
    let tree = "def Decl : Node;\n  // Has a name.\n  def Named : Node<Decl>;\n    def Label : Node<Named>;\n";
    check(&tree.replace("Label :", "Label:"), tree);
    check("def A : N;\n  def B : N<A>;\n", "def A : N;\ndef B : N<A>;\n");
}

#[test]
fn a_flush_body_stays_if_it_is_long_labelled_or_the_style_of_its_file() {
    keeps(&format!("multiclass M {{\nlet x = 1 in {{\n{}}}\n}}\n", "def : A;\n".repeat(10)));
    keeps(&format!("class A {{\n  int x;\n}}\n{}", "let x = 1 in {\ndef : A;\n}\n".repeat(4)));
    let defs = "def : A;\n".repeat(10);
    keeps(&format!("let x = 1 in {{\n{defs}}}\ndefset list<A> s = {{\n{defs}}}\nlet x = 1 in\ndef a;\n"));
    keeps("let x = 1 in {\ndef a;\n} // x = 1\n");
    check("let x = 1 in {\ndef a;\n}\n", "let x = 1 in {\n  def a;\n}\n");
    assert!(formatted(&format!("class A {{\nint x;\n}}\nlet x = 1 in {{\n{defs}}}\n")).contains("\n  def : A;"));
}

#[test]
fn obeys_comments() {
    check(
        "// tdlens: fmt off\n def a:B; \n// tdlens: fmt on\n def b:B;\n",
        "// tdlens: fmt off\n def a:B; \n// tdlens: fmt on\ndef b : B;\n",
    );
    keeps("// clang-format off: a table\n def a:B;\n");
    keeps("// Automatically generated file, do not edit!\n def a:B;");
    keeps("// Licence.\n\n// This file is\n// generated by a script.\n def a:B;");
    check(
        "// A header is generated from this file.\n def a:B;",
        "// A header is generated from this file.\ndef a : B;\n",
    );
}

#[test]
fn a_broken_statement_stays_and_is_reported() {
    let text = "def a:B;\n  def b:B<1 ,;\nmulticlass M {\ndef c {\nint x=;\nint y=1;\n}\n}\n";
    check(text, "def a : B;\n  def b:B<1 ,;\nmulticlass M {\n  def c {\nint x=;\n    int y = 1;\n  }\n}\n");
    assert_eq!(format(&source(text), &|_| true).unwrap().errors.len(), 2);
}

#[test]
fn a_disabled_region_is_formatted_if_it_parses() {
    let text = "#ifdef A\n def a:B;\n#endif\n#ifdef B\n no  TableGen, [{ \n#endif\n def b:B;\n";
    check(text, &text.replace(" def a:B", "def a : B").replace(" def b:B", "def b : B"));
    assert!(format(&source(text), &|_| true).unwrap().errors.is_empty());
}

#[test]
fn only_wanted_lines_change() {
    assert_eq!(
        formatted_in(" def a:B{ \nint x=1; \nint y=1; \n}", &|line| line == 1),
        " def a:B{ \n   int x = 1;\nint y=1; \n}"
    );
}

#[test]
fn a_new_line_is_indented_by_what_is_open_above_it() {
    let text = include_str!("../../../../tests/editors/typed.td");
    for (number, line) in (0..).zip(text.lines()).filter(|(_, line)| !line.is_empty()) {
        let above: String = text.split_inclusive('\n').take(number as usize).collect();
        let expected = (line.len() - line.trim_start().len()) as u32;
        let found = indentation_at(&source(&(above + line.trim_start())), number, false);
        assert_eq!(found, Some(expected).filter(|_| !line.contains("second")), "{line}");
    }
}

#[test]
fn blank_lines_at_the_end_go_only_if_they_are_wanted() {
    assert_eq!(formatted_in("def a ; \n \n\n", &|line| line == 0), "def a;\n \n\n");
    assert_eq!(formatted_in("def a ; \n \n\n ", &|line| line > 1), "def a ; \n \n");
}

const SCRAPS: &[&str] = &[
    "",
    " ",
    "   ",
    "\t",
    "\n",
    "\r\n",
    "\r",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "(",
    ")",
    ",",
    ";",
    ":",
    "=",
    "-",
    "#",
    "\"",
    "[{",
    "}]",
    "/*",
    "*/",
    "//",
    "é",
    "\n#ifdef A\n",
    "\n#else\n",
    "\n#endif\n",
    "let x=1 in ",
    "else",
    "// clang-format off\n",
    "1",
];

/// A `/*` in the middle of a line that the preprocessor skips opens no comment, so each region is read by itself.
fn words(text: &str) -> Vec<&str> {
    let regions = text.split_inclusive("\n#else\n").flat_map(|region| region.split_inclusive("\n#endif\n"));
    regions.flat_map(|region| tokens(region).map(move |token| region[token.span.range()].trim_end())).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::with_cases(1500) })]

    #[test]
    fn tokens_stay_and_a_second_run_changes_nothing(
        example in prop::sample::select(&[include_str!("../../../../tests/editors/typed.td"), include_str!("../../../../examples/dxil.td")][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, prop::sample::select(SCRAPS)), 0..12),
    ) {
        let mut text = example.to_owned();
        for (place, removed, scrap) in edits {
            let start = place.index(text.len());
            if text.get(start..start + removed).is_some() {
                text.replace_range(start..start + removed, scrap);
            }
        }
        let once = formatted(&text);
        prop_assert_eq!(words(&once), words(&text));
        prop_assert_eq!(formatted(&once), once);
    }
}
