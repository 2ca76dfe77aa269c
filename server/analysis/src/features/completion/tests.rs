//! Tests of completion. `$0` marks the cursor.

use tdlens_syntax::{Flags, TableGenVersion, Unit};

use super::*;
use crate::features::testing::{DXIL, Fixture, analyse};

const PRELUDE: &str = "class Ty { int width = 0; } class Vec<Ty of> : Ty { Ty element = of; }
def i8 : Ty; def f32 : Ty { bit signed = 1; } def other;
class Op<Ty t, int n = 0> { Ty result = t; list<Ty> operands = []; string doc = \"\"; }
multiclass Ops<Ty t> { def a : Op<t>; }
";

fn complete(fixture: &Fixture, current: &Source, offset: u32) -> Completions {
    let list_folder = |folder: &str| match folder {
        "" => vec!["llvm/".to_owned(), "a.td".to_owned()],
        "llvm/" => vec!["Target.td".to_owned(), "IR/".to_owned()],
        _ => Vec::new(),
    };
    completions(&fixture.analysis, fixture.file, current, offset, &list_folder)
}

fn at_cursor(source: &str) -> Completions {
    let fixture = Fixture::new(source);
    complete(&fixture, fixture.source(), fixture.offset)
}

fn labels(found: &Completions) -> String {
    found.items.iter().map(|item| item.label.as_str()).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(source: &str, expected: &str) {
    assert_eq!(labels(&at_cursor(&format!("{PRELUDE}{source}"))), expected);
}

#[track_caller]
fn check_snippet(source: &str, expected: Option<&str>) {
    assert_eq!(at_cursor(&format!("{PRELUDE}{source}")).items[0].snippet.as_deref(), expected);
}

#[test]
fn values_have_the_expected_type() {
    let types = "i8, f32, Ty, Vec";
    check("def : Op<$0", &format!("{types}, t =, n ="));
    check("def : Op<i8> { let operands = [i8, $0", &format!("result, {types}"));
    check("def : Op<i8> { let operands = !listconcat([i8], !listsplat(!if(1, $0", &format!("result, {types}"));
    check("def : Op<n = 1, t = $0>;", types);
    check("defm : Ops<Vec<$0", &format!("{types}, of ="));
    check("class C<Ty t = $0", types);
    check("def { list<Ty> l = [$0]; }", types);
    check("let result = $0", types);
    check("def : Op<i8, $0", "true, false, n =");
}

#[test]
fn dxil_versions_and_types_are_offered() {
    let op = format!("{DXIL}def Sin : DXILOp<13, unary> {{\n");
    let versions = labels(&at_cursor(&format!("{op}let stages = [Stages<DX$0\n}}")));
    assert_eq!(versions, (0..9).map(|minor| format!("DXIL1_{minor}")).collect::<Vec<_>>().join(", "));
    assert!(labels(&at_cursor(&format!("{op}let result = $0\n}}"))).starts_with("OverloadTy, Int1Ty,"));
}

#[test]
fn an_experimental_operation_is_found_by_its_opcode_in_hexadecimal() {
    let found = |typed: &str| labels(&at_cursor(&format!("{DXIL}def {typed}$0")));
    assert_eq!(found("0x80000021"), "DebugBreak");
    assert_eq!([found("0x8000001E"), found("0x8000001e"), found("2147483678")], ["LinAlgConvert"; 3]);
}

#[test]
fn any_value_is_offered_when_none_of_the_type_matches() {
    check("def : Op<i8, f3$0", "f32");
    check("def : Op<oth$0", "other");
    check("defvar v = (other f$0", "false, f32");
}

#[test]
fn locals_follow_their_scope() {
    check("class C<int zn> { defvar zv = 1; int zf; int x = z$0", "zv, zn, zf");
    check("foreach zi = [1] in { defvar zv = 1; } foreach zj = [1] in let doc = \"\" in def : Op<i8, z$0", "zj");
    check("multiclass M<int zn> { foreach zi = [1] in def a # z$0", "zi, zn");
    check("defvar v = !foldl(0, [1], za, zx, !foreach(zy, [1], z$0", "zy, zx, za");
    check("defvar v = !sort(zt, [i8], z$0", "zt");
    check("defvar v = !sort(t, [i8], t.$0", "width");
    check("class C<int zn>; class D<int zm, int k = z$0", "zm");
}

#[test]
fn later_names_are_not_offered() {
    check("def z1; defvar v = z$0;\ndef z2; class z3; defvar z4 = 1;", "z1");
    let files = "def z1;\ninclude \"a.td\"\ndef z4;\n//- a.td\ninclude \"b.td\"\ndefvar v = z$0;\ninclude \"c.td\"\n";
    assert_eq!(labels(&at_cursor(&format!("{files}//- b.td\ndef z2;\n//- c.td\ndef z3;"))), "z1, z2");
}

#[test]
fn fields_follow_let() {
    check("def : Op<i8>, Ty { int own; let $0", "result, operands, doc, width, own, append, prepend");
    check("let doc = \"\", wid$0", "width");
    check_snippet("def : Op<i8> {\n let res$0\n}", Some("result = $0;"));
    check_snippet("def : Op<i8> {\n let res$0 = i8;\n}", None);
}

#[test]
fn append_takes_fields_that_can_be_joined_and_values_of_their_type() {
    check("def : Op<i8> { let append $0", "operands, doc");
    check("let doc = \"\", prepend op$0", "operands");
    check("def : Op<i8> { let append operands = [f$0", "f32");
    check("def : Op<i8> { int append; let append = t$0", "true");
    check("def : Op<!switch(1, 2: f$0", "f32");
}

#[test]
fn only_what_the_version_has_is_offered() {
    for (version, expected) in [(22, ["", "", "!substr"]), (23, ["append", "!switch", "!substr"])] {
        let flags = Flags { version: Some(TableGenVersion(version)), ..Flags::default() };
        let found = ["def { let app", "defvar v = !swi", "defvar v = !substr"].map(|text| {
            let analysis = analyse(Unit::from_texts_with(&[("a.td", text)], &flags));
            let source = analysis.unit().source(FileId::ROOT);
            labels(&completions(&analysis, FileId::ROOT, source, text.len() as u32, &|_| Vec::new()))
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn fields_follow_a_dot() {
    check("defvar v = f32.$0", "width, signed");
    check("class C<list<Vec> l> { int x = l[0].element.$0", "width");
    check("foreach t = [i8, f32] in { defvar u = Vec<t>; def : Op<u.$0", "width, element");
    check("def : Op<i8> { let doc = !foreach(o, operands, o.w$0", "width");
    check("defvar v = !cast<Vec>(\"v\").e$0", "element");
    check("defvar v = 1.$0", "");
}

#[test]
fn parents_and_types() {
    check("def a : $0", "Op, Ty, Vec");
    check("def v : Vec<i8>; def a : $0", "Vec, Op, Ty");
    check("class Op2 : Ty, O$0;", "Op");
    check("defm a : $0", "Ops");
    check("defm a : Ops<i8>, O$0", "Ops, Op");
    check("deftype Tz = int; class C<list<T$0", "Ty, Tz, bit, bits, int, string, list");
    check("defvar v = !cast<V$0", "Vec");
    check_snippet("def a : O$0", Some("Op<${1:t}>"));
    check_snippet("def a : O$0p<i8>;", None);
    check_snippet("def : Op<Ty$0", Some("Ty<>"));
}

#[test]
fn keywords_fit_their_place() {
    check("mu$0", "multiclass");
    check("multiclass M { def a; mu$0", "");
    check("def a { le$0", "let");
    check("foreach i = [1] $0", "in");
    check("if 1 t$0", "then");
}

#[test]
fn operators_paths_and_strings() {
    check("defvar v = !lists$0", "!listsplat");
    check_snippet("defvar v = !cas$0", Some("!cast<$1>($2)"));
    check("include \"$0", "a.td, llvm/");
    check("include \"llvm/T$0\"", "Target.td");
    check("defvar v = !cast<Ty>(\"$0\");", "i8, f32");
}

#[test]
fn nothing_is_offered_for_new_names_and_in_prose() {
    for source in
        ["class $0", "defvar i$0", "class C<int $0", "def a { int $0", "// i$0", "/* i$0 */", "defvar v = \"i$0\";"]
    {
        check(source, "");
    }
    check("#ifdef d$0", "");
    check("defvar v = (other i8:$0", "");
}

#[test]
fn mistakes_above_do_not_mislead() {
    check("def a : Op<[i8, {\n#ifdef é\n#endif\ndef b : Op<i8> {\n let doc = !if(\n let result = f$0", "f32");
}

#[test]
fn works_in_text_that_is_newer_than_the_analysis() {
    let fixture = Fixture::new(PRELUDE);
    let current = Source::new("main.td".into(), format!("/* é */{PRELUDE}class C<Vec v> {{ int x = v.el"));
    let found = complete(&fixture, &current, current.text().len() as u32);
    assert_eq!((labels(&found).as_str(), current.slice(found.replace)), ("element", "el"));
}

#[test]
fn a_long_list_is_cut_and_says_so() {
    let found = at_cursor("foreach i = 0...999 in def R#i; defvar v = R$0");
    assert!(found.incomplete && found.items.len() == 200);
}

#[test]
fn a_def_that_holds_constants_of_the_type_is_offered() {
    check("def Zs { list<Ty> all = []; } def Zn { int n = 0; } def : Op<i8> { let operands = Z$0", "Zs");
}

#[test]
fn a_whole_keyword_gets_nothing_and_the_start_of_one_is_asked_about_again() {
    for keyword in TokenKind::KEYWORDS {
        for place in ["", "def a { ", "let doc = \"\" ", "if 1 ", "defvar v = "] {
            check(&format!("{place}{keyword}$0"), "");
            assert!(at_cursor(&format!("{place}{}$0", &keyword[..keyword.len() - 1])).incomplete);
        }
    }
}

#[test]
fn only_an_unfinished_token_or_a_dot_awaits_a_list() {
    let may_open_unasked = |text: &str| at_cursor(&format!("{PRELUDE}{text}$0")).may_open_unasked;
    assert_eq!(["defvar v = !", "defvar v = i8.", "include \"", "include \"llvm/"].map(may_open_unasked), [true; 4]);
    assert_eq!(
        ["include \"a.td\"", "/* a */", "// a/", "foreach i = 0...", "def a :"].map(may_open_unasked),
        [false; 5]
    );
}

#[test]
fn a_dollar_in_a_string_offers_the_names_of_the_record() {
    let class = "def ops; class Instruction<string s> { dag OutOperandList = (ops $rd); string AsmString = s; }";
    check(&format!("{class} def : Instruction<\"mov $$0\">;"), "rd");
    check("def A : Unknown<(ins Ty:$lhs, Ty:$rhs), \"add ${l$0", "lhs");
    check("def A { let arguments = (ins Ty:$in); let assemblyFormat = [{ $$0 }]; }", "in");
    check("def A { let arguments = (ins Ty:$in); let builder = [{ $$0 }]; }", "");
}
