//! The message and the location of each kind of syntax error.

use tdlens_syntax::{FileId, Span};

use crate::{intact, load, messages};

/// `^` stands before the place of the only error. A statement on the next line must be unharmed.
#[track_caller]
fn check(marked: &str, message: &str) {
    let before = marked.split('^').next().unwrap();
    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    let unit = load(&format!("{}\ndef Next;\n", marked.replace('^', "")));
    assert_eq!(messages(&unit), [format!("{line}:{column}: {message}")]);
    assert_eq!(intact(&unit).last(), Some(&"def Next;"));
}

#[test]
fn tokens() {
    check("dump ^\"open;", "expected `\"` to end the string before the end of the line");
    check(r#"dump ^"\q";"#, r#"invalid escape in this string: expected `\\`, `\'`, `\"`, `\t` or `\n`"#);
    check("dump ^[{ a }}];", "expected `}]` to end this code block; `}}]` does not end it");
    check("^/* a /* b */", "expected `*/` to end this comment; comments nest");
    check("dump ^18446744073709551616;", "this number is out of range: expected one that fits 64 bits");
    check("dump (a ^$1);", "expected a name after `$`, starting with a letter or `_`");
    check("dump x[0^..1];", "expected `...` in a range, found `..`");
    check("dump ^'a';", "expected `\"` around a string, found `'`");
    check("dump ^\u{a0}1;", "expected a value, found the character U+00A0");
}

#[test]
fn values() {
    check("dump (a 1, ^);", "expected a value, found `)`");
    check("dump (a 1:^b);", "expected a `$name`, found `b`");
    check("dump {1, ^};", "expected a value, found `}`");
    check("dump [1 ^2];", "expected `,` or `]`, found `2`");
    check("dump !cond(1^, 2);", "expected `:`, found `,`");
    check("dump A<n = 1, ^2>;", "a positional argument cannot follow a named one");
    check("dump a # b^{0};", "`{` cannot follow `#`: it would take bits of the whole pasted value");
}

#[test]
fn statements() {
    check("if a then if b then def x; else def y; else ^1;", "expected `{` or a statement, found `1`");
    check("def a : ^B", "expected `;`, found the keyword `def`");
    check("class ^{ int x; }", "expected the name of the class, found `{`");
    check("^Def a { int x; }", "expected a statement such as `def`, `class` or `let`, found `Def`");
    check("def a {}^;", "expected a statement, found `;`, which must not follow a closing `}`");
    check("def a;\n^}", "expected a statement, found a `}` that closes nothing");
    check("def a;\n^{ def b; }", "expected a statement such as `def`, `class` or `let`, found `{`");
    check("^{ def b; }", "expected a statement such as `def`, `class` or `let`, found `{`");
    check("if 1 ^def a;", "expected `then`, found the keyword `def`");
    check("foreach i = [1] in { ^class A; }", "`class` is not allowed in `foreach` or `if`");
    check("multiclass M {^}", "expected a statement, because the body of a multiclass cannot be empty, found `}`");
}

#[test]
fn record_bodies() {
    check("def a { int x = 1 ^}", "expected `;`, found `}`");
    check("def a {\n  int x = ^1\n  int y;\n}", "expected `;`, found the keyword `int`");
    check("def a {\n  int x = ^} 1;\n  int y;\n}", "expected a value, found `}`");
    check("def a {\n  int x = 1 ^}\n  int y;\n}", "expected `;`, found `}`");
    check("def a {\n  ^include \"b.td\"\n}", "tdlens supports `include` only where a statement can stand");
    check("def a {\n  int x^;", "expected `}` to close the `def` on line 1, found the keyword `def`");
}

#[test]
fn directives() {
    check("^#endif", "`#endif` without `#ifdef` or `#ifndef`");
    check("^#else\n#endif", "`#else` without `#ifdef` or `#ifndef`");
    check("^#define", "expected the name of a macro after `#define`");
    check("#define A ^1", "expected only complete comments after `#define A`");
    check("#ifdef A\n#else\n^#else\n#endif", "expected `#endif`, found a second `#else`");
    check("^#if A", "expected a directive: `#ifdef`, `#ifndef`, `#else`, `#endif` or `#define`");
    assert_eq!(
        messages(&load("#ifndef A\ndef a;\n")),
        ["2:1: expected `#endif` for the `#ifndef` on line 1, found the end of the file"]
    );
}

#[test]
fn every_error_of_a_file_is_reported() {
    let unit = load("def a : ;\ndef b {\n  int = 1;\n  let x 2;\n}\nclass;\n");
    let places: Vec<_> = messages(&unit).iter().map(|each| each.split(": ").next().unwrap().to_owned()).collect();
    assert_eq!(places, ["1:9", "3:7", "4:9", "6:6"]);
}

#[test]
fn a_missing_semicolon_has_a_fix() {
    let unit = load("def a // comment\ndef b;");
    let edit = &unit.diagnostics()[0].fixes[0].edits[0];
    assert_eq!((edit.location.file, edit.location.span, &*edit.text), (FileId::ROOT, Span::new(5, 5), ";"));
}
