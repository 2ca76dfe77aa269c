//! Corners that the cases in `tests/cases` leave out. Each expected value is llvm-tblgen 22's.

use crate::{findings, records};

#[track_caller]
fn assert_v(text: &str, expected: &str) {
    let records = records(text);
    assert!(!records.has_errors(), "{:#?}", findings(&records));
    assert_eq!(records.def("x").unwrap().get("v").unwrap().to_string(), expected);
}

#[test]
fn instances_are_ordered_run_by_run() {
    let defs = r#"class C; foreach n = ["a_", "a10", "a09", "a9", "a2b", "a1c1", "a1b", "a", "A", "10", "9", "1x"] in def n : C;"#;
    assert_v(
        &format!("{defs} def x {{ list<C> v = !instances<C>(); }}"),
        "[1x, 9, 10, A, a, a1b, a1c1, a2b, a9, a09, a10, a_]",
    );
}

#[test]
fn foreach_over_a_dag_keeps_its_names() {
    assert_v("def o; def p; def x { dag v = !foreach(a, (o:$n o:$m), !subst(o, p, a)); }", "(p:$n p:$m)");
}

#[test]
fn an_operator_without_a_name_has_an_unset_one() {
    assert_v("def o; def x { string v = !getdagopname((o 1)); }", "?");
}

#[test]
fn a_dump_decides_exists_but_an_assert_does_not() {
    assert_eq!(findings(&records("class C; dump !repr(!exists<C>(\"x\"));")).concat().rsplit(": ").next(), Some("0"));
    assert!(records("class C; assert !not(!exists<C>(\"x\")), \"m\";").has_errors());
}

#[test]
fn two_numbers_in_a_slice_are_no_range() {
    assert!(records("defvar v = [1, 2][1 1];").has_errors());
    assert_v("def x { list<int> v = [1, 2][1 -0]; }".replace("[1, 2]", "!range(1, 3)").as_str(), "[2, 1]");
}

#[test]
fn some_waiting_operators_are_no_default() {
    for (default, counts) in [
        ("!exists<A>(s)", false),
        ("!foldl(0, l, x, y, x)", false),
        ("!if(n, ?, 1)", false),
        ("!cond(!exists<A>(s) : 1, 1 : 2)", false),
        ("!add(n, !exists<A>(s))", true),
        ("!if(n, 2, 1)", true),
    ] {
        let text =
            format!("class A; class C<string s, list<int> l, int n, int d = {default}>; def : C<\"a\", [1], 0>;");
        assert_eq!(records(&text).has_errors(), !counts, "{default}");
    }
}

#[test]
fn a_written_list_needs_a_first_element_to_be_flattened() {
    assert!(records("defvar v = !listflatten([]<list<int>>);").has_errors());
    assert_v("class C<list<list<int>> l> { list<int> v = !listflatten(l); } def x : C<[]>;", "[]");
}

#[test]
fn a_cond_on_an_unset_argument_stays_in_the_record() {
    assert_v("class C<int n> { int v = !cond(n : 1, 1 : 2); } def x : C<?>;", "!cond(?: 1, 1: 2)");
}
