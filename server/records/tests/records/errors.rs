//! Each mistake is reported once, where it can be mended, and what follows from it is not.

use tdlens_syntax::{Safety, Unit};

use crate::{evaluated, findings, place, records};

#[track_caller]
fn assert_findings(text: &str, expected: &[&str]) {
    let found = findings(&records(text));
    let agrees =
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(agrees, "{found:#?}");
}

#[test]
fn all_errors_come_in_one_pass() {
    assert_findings(
        "class C<int n> { int v = n; }\ndef a : C<\"x\"> { int w = nope; }\ndef b : D;\ndef c : C<1> { let u = 1; }",
        &["2 `\"x\"` td-type-mismatch", "2 `nope` td-unknown-name", "3 `D` td-unknown-name", "4 `u` td-unknown-name"],
    );
}

#[test]
fn a_default_that_a_broken_let_would_have_replaced_is_not_used() {
    for maker in ["def a : A;", "defm a : M;"] {
        let classes = "class A { int x = 0; } multiclass M { def NAME : A; }";
        assert_findings(
            &format!("{classes} let x 1 in {{ {maker} }} assert !eq(a.x, 1), \"m\";"),
            &["1 `1` td-syntax"],
        );
    }
}

#[test]
fn what_depends_on_a_mistake_reports_nothing() {
    let uses = "def user { Base b = x; int v = !add(x.size, 1); list<Base> l = [x]; }\nassert !eq(user.v, 0), \"m\";";
    for (mistake, expected) in [
        ("def x : Bsae { let size = 1; int twice = !mul(size, 2); }", "2 `Bsae`"),
        ("def x : Base { let size = \"big\"; }", "2 `\"big\"`"),
        ("def x : Base { let sise = 1; }", "2 `sise`"),
        ("def x : Base { let size = ; }", "2 `"),
        ("def x : Base<;", "2 `"),
        ("class Mid : Bsae; def x : Mid;", "2 `Bsae`"),
        ("class Mid<int> : Base; def x : Mid<1>;", "2 `"),
        ("defm x : Nowhere<1>;", "2 `Nowhere`"),
        ("foreach n = nowhere in def n : Base;", "2 `nowhere`"),
        ("if nowhere then def x : Base;", "2 `nowhere`"),
        ("let size = nowhere in def x : Base;", "2 `nowhere`"),
        ("include \"nowhere.td\"", "2 `\"nowhere.td\"`"),
    ] {
        assert_findings(&format!("class Base {{ int size; }}\n{mistake}\n{uses}"), &[expected]);
    }
}

#[test]
fn a_broken_multiclass_loses_only_the_names_that_it_would_make() {
    assert_findings(
        "multiclass M { def _a : ; def _b; }\ndefm add : M;\ndefvar fine = [add_a, add_b];\ndefvar wrong = sub_a;",
        &["1 `", "4 `sub_a` td-unknown-name"],
    );
}

#[test]
fn a_mistake_in_a_loop_or_class_is_one_finding() {
    assert_findings("foreach i = 0...9 in def x#i { bits<2> b = 7; }", &["1 `7` td-unresolved-value"]);
    assert_findings("class C { int a; int b = a; int c = b; }\ndef x : C;\ndef y : C;", &["2 `x` td-unresolved-value"]);
}

#[test]
fn an_unknown_name_suggests_the_nearest_that_fits() {
    let records = records("class Reg; class Imm; def Width1 : Imm; def Width2 : Reg;\ndef x { Reg r = Width; }");
    let [error] = &records.diagnostics()[..] else { panic!() };
    assert_eq!(error.message, "unknown name `Width`; did you mean `Width2`?");
    assert_eq!((&*error.fixes[0].edits[0].text, error.fixes[0].safety), ("Width2", Safety::Guess));
    assert_eq!(error.record.as_deref(), Some("x"));
}

#[test]
fn an_error_shows_the_chain_that_led_to_it() {
    let text = "multiclass Inner<int n> {\n def _x { int v =\n !div(8, n); } }\nmulticlass Outer<int n> { defm _in : Inner<n>; }\n\
                foreach i = [1, 0] in\n defm top#i : Outer<i>;";
    let records = records(text);
    let [error] = &records.diagnostics()[..] else { panic!() };
    assert_eq!(place(records.unit(), error.location), "6 `Outer`");
    let related: Vec<_> = error
        .related
        .iter()
        .map(|each| format!("{}: {}", place(records.unit(), each.location), each.message))
        .collect();
    assert_eq!(
        related,
        [
            "3 `!div(8, n)`: while evaluating this",
            "2 `_x`: for `top0_in_x`",
            "4 `Inner`: instantiated from multiclass `Inner`",
            "5 `i`: with i = 0"
        ]
    );
}

#[test]
fn an_assertion_of_another_file_is_reported_at_the_record() {
    let unit = Unit::from_texts(&[
        ("a.td", "include \"b.td\"\ndef x : C<0>;\ndef y : C<0>;"),
        ("b.td", "class C<int n> { assert n, \"zero\"; }"),
    ]);
    let expected =
        ["2 `x` td-failed-assertion: assertion failed: zero", "3 `y` td-failed-assertion: assertion failed: zero"];
    assert_eq!(findings(&evaluated(unit)), expected);
}

#[test]
fn a_wrong_element_is_rejected_alone_and_remembered() {
    let records = records("class A; def a : A; def b;\ndef x { list<A> l = [a, b, a]; }");
    assert_eq!(findings(&records), ["2 `b` td-type-mismatch: expected `A`, found `b`, a record of no class"]);
    let elements = records.def("x").unwrap().get("l").unwrap().as_list().unwrap();
    assert_eq!(elements.iter().map(|each| each.is_poison()).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(elements[1].rejected().unwrap().to_string(), "b");
}

#[test]
fn removed_operators_have_a_fix_and_still_evaluate() {
    let flags = tdlens_syntax::Flags { version: Some(tdlens_syntax::TableGenVersion(22)), ..Default::default() };
    let unit = tdlens_syntax::Unit::from_texts_with(
        &[("a.td", "def op; def x { dag d = !setop((? 1), !getop((op))); }")],
        &flags,
    );
    let records = tdlens_records::evaluate(unit, Default::default(), &Default::default());
    let fixes: Vec<_> =
        records.diagnostics().iter().map(|each| (each.fixes[0].edits[0].text.clone(), each.fixes[0].safety)).collect();
    assert_eq!(fixes, [("!setdagop".into(), Safety::Safe), ("!getdagop".into(), Safety::Safe)]);
    assert_eq!(records.def("x").unwrap().get("d").unwrap().to_string(), "(op 1)");
}

#[test]
fn an_unknown_operator_is_reported_once_and_evaluation_goes_on() {
    assert_findings(
        "defvar a = !permute(x, [2], x);\ndefvar b = !permute(x, a, x);\ndef c : Nope;",
        &["1 `!permute` td-newer-syntax", "3 `Nope` td-unknown-name"],
    );
}

#[test]
fn what_crashes_llvm_tblgen_is_an_error() {
    assert_findings("class A : A; def x : A;", &["1 `A` td-invalid-inheritance"]);
    assert_findings("class A; class B : A; class A : B;", &["1 `B` td-invalid-inheritance"]);
    assert_findings("defvar s = !subst(\"\", \"a\", \"b\");", &["1 `!subst"]);
    assert_findings("defvar i = [1][?];", &["1 `?` td-type-mismatch"]);
    assert_findings("def x { bits<4> b; let b{4} = 1; }", &["1 `b` td-invalid-range"]);
}

#[test]
fn a_parameter_is_unused_only_in_a_template_without_errors() {
    assert_findings("class C<int used, int idle> { int v = used; }", &["1 `idle` td-unused-template-argument"]);
    assert_findings("class C<int size> { int v = sise; }", &["1 `sise` td-unknown-name"]);
}
