//! Comments that silence rules.

use std::sync::atomic::AtomicBool;

use tdlens_analysis::lint::{self, Scope};
use tdlens_syntax::{FileId, Unit};

use crate::sandbox::{DXIL, NONE, OPENCL, Sandbox};

#[track_caller]
fn findings(source: &str) -> Vec<String> {
    Sandbox::new(&[("a.td", source)]).findings("").iter().map(|each| each.replace("a.td:", "")).collect()
}

#[test]
fn a_comment_covers_one_statement() {
    let comment = "// tdlens: ignore[td-type-mismatch] A reason.";
    let rest = "\ndef B { int b = \"\"; }\n";
    for first in [
        format!("{comment}\n// Prose.\ndef A {{\n int a = \"\";\n}}"),
        format!("\n\ndef A {{ {comment}\n int a = \"\";\n}}"),
        format!("\n\ndef A {{\n int a = \"\";\n}} {comment}"),
        format!("def A {{\n {comment}\n int a =\n \"\";\n}}"),
        format!("def A {{\n list<int> a = [1,\n \"\", {comment}\n 2];\n}}"),
        "\n\n\n/* tdlens: ignore[ td-unknown-name , td-type-mismatch ] */\ndef A { int a = \"\"; }".into(),
    ] {
        assert_eq!(findings(&(first.clone() + rest)), ["6 td-type-mismatch"], "{first}");
        assert_eq!(findings(&(first + rest).replace('\n', "\r\n")), ["6 td-type-mismatch"]);
    }
}

#[test]
fn a_comment_in_a_body_leaves_the_next_item_alone() {
    let source = "def A {\n int a = \"\"; // tdlens: ignore[td-type-mismatch]\n int b = \"\";\n}\n";
    assert_eq!(findings(source), ["3 td-type-mismatch"]);
}

#[test]
fn a_file_comment_covers_its_file_only() {
    let root = "#define A\n#define A\ninclude \"b.td\"\n// tdlens: ignore-file[td-duplicate-macro]\n";
    assert_eq!(Sandbox::new(&[("a.td", root), ("b.td", "#define A\n")]).findings(""), ["b.td:1 td-duplicate-macro"]);
}

#[test]
fn only_real_comments_count() {
    let comment = "// tdlens: ignore[nonsense]";
    let source =
        format!("def A {{ string s = \"{comment}\"; code c = [{{\n{comment}\n}}]; }}\n#ifdef X\n{comment}\n#endif\n");
    assert_eq!(findings(&(source + "// tdlens: a linter that we use\n")), NONE);
}

#[test]
fn malformed_comments_are_reported() {
    for comment in ["ignore", "ignore[]", "ignore[td", "ignore-next[td]", "allow[td]", "ignore[td-nonsense]"] {
        assert_eq!(findings(&format!("// tdlens: {comment}\ndef A;\n")), ["1 td-invalid-suppression"], "{comment}");
    }
}

#[test]
fn unused_comments_are_reported_and_removed() {
    let source = "\t// tdlens: ignore[td-syntax-error]\n#define A // tdlens: ignore[td-duplicate-macro] Why.\n\
                  // tdlens: ignore[td-syntax-error, td-duplicate-macro, td-type-mismatch]\n#define A\n\
                  def/* tdlens: ignore[dxil] */B;\n";
    let sandbox = Sandbox::new(&[("a.td", source)]);
    assert_eq!(sandbox.findings(""), [1, 2, 3, 3, 5].map(|line| format!("a.td:{line} td-unused-suppression")));
    sandbox.run("check --fix").exits(0).prints("Fixed 5 findings in 1 file");
    assert_eq!(sandbox.read("a.td"), "#define A\n// tdlens: ignore[td-duplicate-macro]\n#define A\ndef B;\n");
}

#[test]
fn a_rule_that_did_not_run_leaves_its_comments_alone() {
    let sandbox = Sandbox::new(&[("a.td", "// tdlens: ignore[td-duplicate-macro]\n#define A\n")]);
    assert_eq!(sandbox.findings("--ignore td-duplicate-macro"), NONE);
    assert_eq!(findings("// tdlens: ignore-file[td-duplicate-macro]\ndef A : B;\n"), ["2 td-unknown-name"]);
    let without_header = findings(&format!("{OPENCL}// tdlens: ignore-file[opencl-not-in-header]\n"));
    assert_eq!(without_header, findings(OPENCL));
}

#[test]
fn a_comment_that_one_root_needs_is_in_use() {
    let shared = "#ifndef SHARED\n#define SHARED\n// tdlens: ignore[td-duplicate-macro]\n#define A\n#endif\n";
    let include = "include \"shared.td\"\ninclude \"shared.td\"\n";
    let sandbox = Sandbox::new(&[("shared.td", shared), ("a.td", include), ("b.td", include)]);
    assert_eq!(sandbox.findings(""), ["shared.td:3 td-unused-suppression"]);
    sandbox.write("b.td", format!("#define A\n{include}"));
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn a_comment_above_an_operation_silences_its_rules() {
    assert_ne!(findings(DXIL), NONE);
    assert_eq!(findings(&DXIL.replace("def MakeDouble", "// tdlens: ignore[dxil]\ndef MakeDouble")), NONE);
}

#[test]
fn the_comments_that_an_editor_inserts_work() {
    let source = "//===- Title -===//\r\n\r\ndef A {\r\n\tint a =\r\n\t\t\"\";\r\n}\r\n";
    let unit = Unit::from_texts(&[("a.td", source)]);
    let errors = tdlens_records::evaluate(unit.clone(), Default::default(), &AtomicBool::new(false)).diagnostics();
    for (scope, expected) in [
        (Scope::Statement, "{\r\n\t// tdlens: ignore[td-type-mismatch]\r\n\tint"),
        (Scope::File, "-===//\r\n// tdlens: ignore-file[td-type-mismatch]\r\n\r\n"),
    ] {
        let fix = lint::suppress(&unit, &errors[0], scope).unwrap();
        let text = lint::apply_edits(source, &lint::ordered_edits(unit.source(FileId::ROOT), &fix.edits)).unwrap();
        assert!(text.contains(expected), "{text:?}");
        assert_eq!(findings(&text), NONE);
    }
}
