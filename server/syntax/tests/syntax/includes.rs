//! The preprocessor and `include`.

use tdlens_syntax::{FileId, Flags, Loader, Unit, scan_includes};

use crate::{intact, load, messages, source};

#[test]
fn conditions_choose_the_text() {
    let text = "#ifdef A\ndef a;\n#ifndef B\ndef not_b;\n#endif\n#else\nNot TableGen: @ \"\n#endif // A\ndef last;";
    let flags = |defines: &[String]| Flags { defines: defines.to_vec(), ..Flags::default() };
    let with = |defines: &[String]| Loader::new().load(source("main.td", text), &flags(defines), &Vec::new());
    let unit = with(&["A".into()]);
    assert_eq!((intact(&unit), messages(&unit)), (vec!["def a;", "def not_b;", "def last;"], vec![]));
    let inactive = &unit.file(FileId::ROOT).inactive;
    assert_eq!(Vec::from_iter(inactive.iter().map(|span| &text[span.range()])), ["Not TableGen: @ \"\n"]);
    assert_eq!(intact(&with(&["A".into(), "B".into()])), ["def a;", "def last;"]);
    assert!(messages(&with(&["A".into(), "B=1".into()]))[0].contains("invalid macro `B=1`"));
}

#[test]
fn a_directive_stands_first_on_its_line_and_outside_other_tokens() {
    for text in ["def a #ifdef ;", "def a\n#ifdefined;", "dump [{\n#endif\n}];", "/*\n#endif\n*/ def a;"] {
        assert_eq!(messages(&load(text)), [""; 0], "{text}");
    }
    assert_eq!(intact(&load("/* a */ #ifdef A\ndef a;\n/* b */ #endif\ndef b;")), ["def b;"]);
}

#[test]
fn an_include_defines_macros_for_what_follows() {
    let unit = Unit::from_texts(&[
        ("main.td", "include \"g.td\"\ninclude /* again */ \"g.td\"\n#ifdef G\ndef seen;\n#endif"),
        ("g.td", "#ifndef G\n#define G\nclass G;\n#endif"),
    ]);
    assert_eq!(intact(&unit).last(), Some(&"def seen;"));
    assert_eq!(Vec::from_iter(unit.files().map(|(_, file)| file.statements.len())), [3, 1, 0]);
    assert_eq!(unit.find("g.td".as_ref()), Some(FileId(1)));
}

#[test]
fn a_missing_include_is_one_error() {
    let unit = load("include \"gone.td\"\ndef a;");
    assert_eq!(messages(&unit), ["1:9: cannot find the include file `gone.td`"]);
    assert_eq!(unit.file(FileId::ROOT).includes[0].1, None);
}

#[test]
fn a_cycle_needs_a_guard() {
    let unit = Unit::from_texts(&[("a.td", "include \"b.td\""), ("b.td", "include \"a.td\"")]);
    assert_eq!(messages(&unit), ["1:9: `a.td` includes itself without end; guard it with `#ifndef` and `#define`"]);
    assert_eq!(messages(&load("#ifndef A\n#define A\ninclude \"main.td\"\n#endif")), [""; 0]);
}

#[test]
fn an_error_belongs_to_the_first_inclusion_of_its_file() {
    let unit = Unit::from_texts(&[("a.td", "include \"b.td\" include \"b.td\""), ("b.td", "def b\ndef c;")]);
    let [error] = unit.diagnostics() else { panic!() };
    assert_eq!([error.location.file, error.fixes[0].edits[0].location.file], [FileId(1); 2]);
}

#[test]
fn scanning_finds_includes_whatever_the_macros() {
    let text = "// include \"no\"\ninclude \"a\"\n#ifdef B\ninclude\n\"b\"\n#endif\ndump \"include\" \"no\";";
    assert_eq!(scan_includes(text), ["a", "b"]);
}
