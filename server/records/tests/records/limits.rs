//! Input past a limit gets one located error, on a thread with an ordinary stack.

use crate::{findings, records};

#[track_caller]
fn assert_refused(text: &str, place: &str, part: &str) {
    let found = findings(&records(text));
    assert!(
        matches!(&found[..], [only] if only.starts_with(place) && only.contains("td-limit-exceeded") && only.contains(part)),
        "{found:#?}"
    );
}

#[test]
fn endless_recursion() {
    assert_refused("class Up<int n> { int v = Up<!add(n, 1)>.v; }\ndef x {\n int v = Up<0>.v; }", "1 `", "deep");
    assert_refused("class Same<int n> { int v = Same<n>.v; }\ndefvar v = Same<0>.v;", "2 `", "deep");
}

#[test]
fn long_lists() {
    assert_refused("foreach i = 0...2000000000 in def x#i;", "1 `", "elements");
    assert_refused("defvar l = !range(0x7fffffffffffffff);", "1 `!range", "elements");
    assert_refused("defvar l = !listsplat(0, 4000000000);", "1 `!listsplat", "elements");
    assert_refused("defvar l = [0][0...4000000000];", "1 `", "elements");
    assert_refused("defvar l = !foldl([0], !range(64), all, i, !listconcat(all, all));", "1 `!foldl", "elements");
}

#[test]
fn values_that_double() {
    assert_refused("defvar s = !foldl(\"x\", !range(64), all, i, all # all);", "1 `!foldl", "string");
    assert_refused("def op;\ndefvar d = !foldl((op), !range(64), all, i, (op all, all));", "2 `!foldl", "in all");
}

#[test]
fn wide_bits() {
    assert_refused("def x { bits<2000000000> b; }", "1 `", "bits");
    assert_refused("def x { bits<4> b; let b{0...1000000} = 0; }", "1 `", "bits");
}

#[test]
fn diamonds_of_classes() {
    let level = |n| format!("class L{n} : J{n}; class R{n} : J{n}; class J{} : L{n}, R{n};\n", n + 1);
    assert_refused(&format!("class J0;\n{}", (0..64).map(level).collect::<String>()), "12 `", "superclasses");
}

#[test]
fn loops_that_make_nothing() {
    assert_refused("foreach a = 0...999999 in foreach b = 0...999999 in {}", "1 `", "steps");
}

#[test]
fn deep_recursion_within_the_limit_is_evaluated() {
    let records = records("class Sum<int n> { int v = !if(n, !add(n, Sum<!sub(n, 1)>.v), 0); } def x : Sum<5000>;");
    assert_eq!(records.def("x").unwrap().get("v").unwrap().as_int(), Some(12_502_500));
}

#[test]
fn a_long_chain_of_fields_is_evaluated() {
    let fields: String = (0..20_000).map(|n| format!("int f{n};")).collect();
    let lets: String = (1..20_000).map(|n| format!("let f{} = f{n};", n - 1)).collect();
    let records = records(&format!("def x {{ {fields} {lets} let f19999 = 7; }}"));
    assert_eq!(records.def("x").unwrap().get("f0").unwrap().as_int(), Some(7));
}

#[test]
fn a_field_that_is_set_in_thousands_of_parts_stays_within_the_limits() {
    let lets = String::from_iter(
        (0..16_000).map(|part| format!("let b{{{}-{}}} = 5; let n = {part};", 4 * part + 3, 4 * part)),
    );
    let records = crate::records(&format!("def a {{ bits<64000> b; int n; {lets} }}"));
    assert_eq!(crate::findings(&records), [""; 0]);
    let bits = records.def("a").unwrap().get("b").unwrap().as_bits().unwrap();
    assert!(bits.iter().enumerate().all(|(index, bit)| bit.as_bool() == Some(index % 2 == 0)));
}

#[test]
fn a_whole_value_or_a_new_declaration_replaces_the_parts_before_it() {
    let records = crate::records(
        "def a { bits<2> b; let b{0} = 1; let b = 2; bits<2> c; let c{0} = 1; bits<2> c; let c{1} = 0; }",
    );
    let shown = ["b", "c"].map(|field| records.def("a").unwrap().get(field).unwrap().to_string());
    assert_eq!(shown, ["{ 1, 0 }", "{ 0, ? }"]);
}
