//! Where values were written. In each source, `/*$*/` stands before the expected token.

use tdlens_records::Traced;

use crate::{findings, records};

const PRELUDE: &str = "class Ty; def Half : Ty; def Float : Ty; def Int : Ty;
class Over<list<Ty> types> { list<Ty> Types = types; }
class Op<Ty result = Int> { Ty Result = result; list<Ty> Args = []; list<Over> Overs = []; }
";

#[track_caller]
fn assert_traced(
    source: &str,
    record: &str,
    select: impl Fn(&dyn Fn(&str) -> Traced<'static>) -> Traced<'static>,
    is_exact: bool,
) {
    let text = format!("{PRELUDE}{source}");
    let records = Box::leak(Box::new(records(&text)));
    assert!(!records.has_errors(), "{:#?}", findings(records));
    let record = records.def(record).unwrap();
    let traced = select(&|field| record.trace(field).unwrap());
    let (found, expected) = (traced.location().span.start as usize, text.find("/*$*/").unwrap() + "/*$*/".len());
    assert_eq!((&text[found..], traced.is_exact()), (&text[expected..], is_exact));
}

#[test]
fn through_parameters_lets_and_variables() {
    for source in [
        "def x : Op</*$*/Half>;",
        "def x : Op<result = /*$*/Half>;",
        "let Result = /*$*/Half in def x : Op;",
        "defvar h = /*$*/Half; def x : Op { defvar g = h; let Result = g; }",
        "class Mid<int n, Ty t> : Op<t> { int N = n; } def x : Mid<1, /*$*/Half>;",
        "def x : Op { Ty Other = /*$*/Half; let Result = Other; }",
        "multiclass M<Ty t> { def \"\" : Op<t>; } multiclass N<Ty u> : M<u>; defm x : N</*$*/Half>;",
        "foreach t = [Float, /*$*/Half] in def !if(!eq(t, Half), \"x\", \"y\") : Op<t>;",
        "foreach pair = [[Int, /*$*/Half]] in def x : Op<pair[1]>;",
        "def x : Op<!if(0, Float, /*$*/Half)>;",
        "def x : Op<!switch(2, 1: Float, 2: /*$*/Half, Int)>;",
        "def x : Op<!switch(Half, Float: Int, /*$*/Half)>;",
    ] {
        assert_traced(source, "x", |field| field("Result"), true);
    }
}

#[test]
fn through_list_operators() {
    for list in [
        "[Int, /*$*/Half]",
        "[Int] # [/*$*/Half, Float]",
        "!listconcat(!listsplat(Int, 1), [/*$*/Half])",
        "!listconcat([Int], !listsplat(/*$*/Half, !add(1, 1)), [Float])",
        "!sort(t, [/*$*/Half, Int], !eq(t, Half))",
        "!listremove([Float, Int, /*$*/Half], [Float])",
    ] {
        assert_traced(&format!("def x : Op {{ let Args = {list}; }}"), "x", |field| field("Args").elements()[1], true);
    }
    let computed = "def x : Op { let Args = !foreach(n, [\"Int\"], /*$*/!cast<Ty>(n)); }";
    assert_traced(computed, "x", |field| field("Args").elements()[0], false);
}

#[test]
fn through_append_and_prepend() {
    for source in [
        "def x : Op { let Args = [Int, /*$*/Half]; let append Args = [Half]; }",
        "let append Args = [Half] in def x : Op { let append Args = [/*$*/Half]; }",
        "let Args = [/*$*/Half] in def x : Op { let prepend Args = [Half]; }",
        "class Mid<Ty t> : Op { let append Args = [Int, t]; } defvar more = [Half]; def x : Mid</*$*/Half> { let append Args = more; }",
        "multiclass M { def \"\" : Op { let Args = [Int]; } } let append Args = [/*$*/Half] in { defm w : M; defm x : M; }",
    ] {
        assert_traced(source, "x", |field| field("Args").elements()[1], true);
    }
    // What is added is not the whole list, so no fix may take it for that.
    assert_traced("def x : Op { let Args = [Int]; let append Args = /*$*/[Half]; }", "x", |field| field("Args"), false);
}

#[test]
fn a_shared_class_value_is_traced_to_each_place_that_writes_it() {
    let source = "def w : Op { let Overs = [Over<[Int, Half]>]; } def x : Op { let Overs = [Over<[Int, /*$*/Half]>]; }";
    assert_traced(source, "x", |field| field("Overs").elements()[0].field("Types").unwrap().elements()[1], true);
}

#[test]
fn a_default_is_inherited() {
    let records = records(&format!("{PRELUDE}def x : Op; def y : Op<Half>;"));
    let is_inherited = |def, field| records.def(def).unwrap().trace(field).unwrap().is_inherited();
    assert_eq!(
        [is_inherited("x", "Result"), is_inherited("y", "Result"), is_inherited("y", "Args")],
        [true, false, true]
    );
}

#[test]
fn arguments_are_known_through_loops_and_multiclasses() {
    let records = records(&format!(
        "{PRELUDE}multiclass M<Ty t> {{ def _o : Op<t>; }} foreach t = [Half, Int] in defm x#t : M<t>;"
    ));
    let argument = |def| records.def(def).unwrap().argument(records.class("Op").unwrap(), 0).unwrap().to_string();
    assert_eq!([argument("xHalf_o"), argument("xInt_o")], ["Half", "Int"]);
}
