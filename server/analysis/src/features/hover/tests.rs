//! Tests of hover. `$0` marks the cursor.

use super::*;
use crate::features::testing::{DXIL, Fixture};

fn markdown(source: &str) -> Option<String> {
    let fixture = Fixture::new(source);
    let hover = hover(&fixture.analysis, fixture.file, fixture.offset)?;
    assert!(hover.span.touches(fixture.offset));
    Some(hover.markdown)
}

/// Asserts that the hover contains these parts, in this order.
#[track_caller]
fn check(source: &str, parts: &[&str]) {
    let markdown = markdown(source).expect("no hover");
    parts.iter().fold(markdown.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part:?} is not in its place in:\n{markdown}")).1
    });
}

#[test]
fn a_def_has_its_comment_and_final_fields() {
    let source = "class A<int n> {\n  int x = n;\n  int y = 0;\n}\n// Één.\ndef a : A<1> {\n  let y = !add(x, 1);\n}\ndefvar v = $0a;";
    let expected =
        "```tablegen\ndef a : A\n```\n\nÉén.\n\n```tablegen\nint x = 1; // main.td:6\nint y = 2; // main.td:7\n```";
    assert_eq!(markdown(source).unwrap(), expected);
}

#[test]
fn own_fields_come_first_and_defaults_are_folded() {
    let fields: String = (0..50).map(|index| format!("int f{index} = {};", index / 49)).collect();
    let classes = format!("class A {{ {fields} }} class B : A {{ let f3 = 7; }}");
    check(
        &format!("{classes} def $0a : B {{ let f45 = 0; }}"),
        &["f45", "classes:\nint f3 = 7", "\n// 48 fields left at"],
    );
}

#[test]
fn nothing_is_said_twice() {
    assert_eq!(markdown("defvar $0d = [1,2];").unwrap(), "```tablegen\ndefvar d = [1,2]\n```");
    let operation = format!("{DXIL}def $0Sin : DXILOp<13, unary> {{ let result = FloatTy; let stages = []; }}");
    assert!(!markdown(&operation).unwrap().contains("OpCode"));
}

#[test]
fn code_is_shown_as_text() {
    check("def $0a { code c = [{\n    if (x)\n      y;\n  }]; }", &["c = [{ // main.td:1\n  if (x)\n    y;\n}];"]);
}

#[test]
fn a_generated_def_names_its_makers() {
    let source = "multiclass M { def rr; }\n// Adds.\ndefm ADD : M;\ndefvar v = $0ADDrr;";
    check(source, &["def ADDrr", "Adds.", "Made by `defm ADD` (`main.td:3`) → `def rr` (`main.td:1`)"]);
}

#[test]
fn statements_list_what_they_yield() {
    check(
        "class A; multiclass M { def a : A; def b; } defm $0X : M;",
        &["defm X", "2 records", "def Xa : A\ndef Xb\n"],
    );
    check("$0foreach i = 1...25 in def R#i;", &["25 records", "def R1\n", "def R20\n// and 5 more records"]);
    check("foreach i = [1, 2] in def $0R#i;", &["def R#i", "def R1\ndef R2"]);
    check("multiclass M { def $0a; }", &["no records"]);
    check("class A<int n> { int x = n; } $0def : A<1>;", &["def : A<1>", "int x = 1;"]);
}

#[test]
fn templates_show_their_parameters() {
    check(
        "class B;\n/// Doc.\nclass A<int n, /* no */ string s = \"é\"> : B;\ndef : $0A<1>;",
        &["class A<int n, string s = \"é\"> : B", "Doc.", "`main.td:3` · 0 fields · 1 record"],
    );
    check("multiclass $0M<int n> { def a; }", &["multiclass M<int n>"]);
    check("class A<int n = 1, // How many.\n int m = $0n>;", &["int n = 1", "How many.", "Template argument of `A`"]);
}

#[test]
fn variables_show_their_values() {
    check("foreach i = 1...3 in def R#$0i;", &["foreach i = 1...3\n", "3 values", "i = 1\ni = 2\ni = 3"]);
    check("defvar $0d = !mul(3, 2);", &["defvar d = !mul(3, 2)", "d = 6"]);
    check("class A; defset list<A> $0s = { def a : A; def b : A; }", &["defset list<A> s\n", "s = [a, b]"]);
    check("defvar v = !foreach(x, [1], $0x);", &["int x"]);
}

#[test]
fn a_defvar_shows_its_value_in_each_round_and_use() {
    check("foreach i = [1, 2] in { defvar $0d = !mul(i, 2); foreach j = [7] in def R#d; }", &["d = 2\nd = 4"]);
    check("foreach i = [1, 2] in def R#i { defvar $0d = !mul(i, 2); }", &["d = 2\nd = 4"]);
    check(
        "multiclass M<int n = 5> { defvar $0d = !add(n, 1); def a; } defm X : M; foreach i = [1] in defm Y : M<i>;",
        &["d = 6\nd = 2"],
    );
    check("multiclass M<int n> { defvar $0d = !add(n, 1); def a; }", &["d = !add("]);
}

#[test]
fn fields_show_their_value_here() {
    check(
        "class A { int x = 0; // Size.\n} def : A { let $0x = !add(1, 2); }",
        &["int x = 0", "Size.", "Field of `A`", "x = 3"],
    );
    check("class A<int n> { int x = n; } def a : A<1>; def b : A<2>; defvar v = b.$0x;", &["int x = n", "x = 2"]);
    check("class A<int n> { int $0x = n; } def a : A<1>; def b : A<2>;", &["x = 1\nx = 2"]);
}

#[test]
fn operators_have_help_and_expanded_lists() {
    let class = "def F; class A<list<int> l = []> { list<int> x = l; }";
    check(
        &format!("{class} def : A {{ let x = $0!listsplat(7, 3); }}"),
        &["!listsplat(value, count)", "x = [7, 7, 7]"],
    );
    check(&format!("{class} def : A<!list$0concat([1], [2])>;"), &["l = [1, 2]"]);
    check("defvar v = $0!foreach(x, [1, 2], !add(x, 1));", &["!foreach(", "v = [2, 3]"]);
}

#[test]
fn newer_forms_have_help_and_say_since_when() {
    check("defvar v = $0!sort(x, [2, 1], x);", &["!sort(variable, list, key)", "Since LLVM 23.", "v = [1, 2]"]);
    check("defvar v = !sort(x, [2, 1], $0x);", &["int x"]);
    check("defvar v = $0!switch(2, 1: 3, 4);", &["!switch(key, case: value, ..., default)", "v = 4"]);
    let class = "class A { list<int> l = [1]; }\n";
    check(&format!("{class}let pre$0pend l = [0] in def : A;"), &["start of a list", "Since LLVM 23.", "l = [0, 1]"]);
}

#[test]
fn a_joined_field_names_each_place_that_set_it() {
    let source = "class A { list<int> l = [1]; }\nlet append l = [2] in\ndef $0a : A { let prepend l = [0]; }";
    check(source, &["l = [0, 1, 2]; // main.td:1 + main.td:2 + main.td:3"]);
}

#[test]
fn families_add_their_part() {
    check(
        &format!("{DXIL}def $0Sin : DXILOp<13, unary> {{ let result = FloatTy; let stages = []; }}"),
        &["@dx.op.unary"],
    );
}

#[test]
fn source_text_stays_text() {
    check(
        "// <b>[x](y)</b> *z*\ndef $0a { string s = \"```\"; }",
        &["\\<b\\>\\[x\\](y)\\</b\\> \\*z\\*", "````tablegen"],
    );
    check("// List:\n//  ```\n//  - <a>\nclass $0A;", &["````text\nList:\n ```\n - <a>\n````"]);
}

#[test]
fn other_places() {
    check("include \"$0a.td\"\n//- a.td\n", &["`a.td`"]);
    check("class A { string s = $0NAME; }", &["string NAME"]);
    check("class A; def a : A; defvar v = !cast<A>(\"$0a\");", &["def a : A"]);
    assert_eq!(markdown("def a { int x = 1$02; }"), None);
}
