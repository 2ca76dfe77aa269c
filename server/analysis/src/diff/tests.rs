//! Tests that compare two small texts, and check the entries and the report.

use std::sync::atomic::AtomicBool;

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tdlens_families::Settings;
use tdlens_records::{Options, evaluate};

use super::*;
use crate::lint::findings;

fn changes(old: &str, new: &str) -> Changes {
    let never = AtomicBool::new(false);
    let evaluated = [old, new].map(|text| {
        let records = evaluate(Unit::from_texts(&[("a.td", text)]), Options::default(), &never);
        assert!(!records.has_errors(), "{text}\n{:?}", records.diagnostics());
        let analysis = Analysis::new(records, &Settings::default());
        (findings(&Project::new(Default::default()), &analysis, &never, None), analysis)
    });
    compare(
        "a.td".as_ref(),
        evaluated.each_ref().map(|(findings, analysis)| Some(Side { analysis, findings })),
        &mut Default::default(),
        |_| None,
    )
}

fn shown(old: &str, edits: &[(&str, &str)]) -> String {
    let new = edits.iter().fold(old.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no {from}");
        text.replace(from, to)
    });
    Report::new(&[changes(old, &new)], &name_of).text()
}

fn name_of(path: &Path) -> String {
    path.display().to_string()
}

/// `kind name` for each entry.
fn listed(old: &str, new: &str) -> Vec<String> {
    changes(old, new).listed().map(|entry| format!("{:?} {}", entry.kind(), entry.label())).collect()
}

const DXIL: &str = include_str!("../../../../examples/dxil.td");
const OPENCL: &str = include_str!("../../../../examples/opencl.td");

const PATTERNS: &str = "\
def add; def sub; def mul;
class Width<int n> { int Bits = n; }
class Pat<dag from, int cost = 1> { dag From = from; int Cost = cost; Width Size = Width<32>; }
def : Pat<(add 1)>;
def : Pat<(sub 2)>;
";

#[test]
fn an_anonymous_record_is_added_without_changing_those_after_it() {
    assert_snapshot!(shown(PATTERNS, &[("def : Pat<(add", "def : Pat<(mul Width<8>)>;\ndef : Pat<(add")]), @r"
    1 record added

    1 record added (a.td:4)
    + def : Pat<(mul Width<8>)>
    ");
}

#[test]
fn a_changed_anonymous_record_is_paired_by_its_place() {
    assert_snapshot!(shown(PATTERNS, &[("def add;", "// Moves all lines.\ndef add;"), ("(sub 2)>", "(sub 2), 5>")]), @r"
    1 record changed

    `Pat<(sub 2), 5>` changed (a.td:6)
    - Cost = 1
    + Cost = 5
    ");
}

#[test]
fn of_two_equal_records_the_new_line_is_the_added_one() {
    let entries =
        changes(PATTERNS, &PATTERNS.replace("def : Pat<(add", "def : Pat<(sub 2), 1>;\ndef : Pat<(add")).entries;
    assert_eq!(Vec::from_iter(entries.iter().map(|it| (it.change, it.at.number))), [(Change::Added, 4)]);
}

#[test]
fn a_class_value_is_compared_by_its_fields() {
    let text = shown(PATTERNS, &[("Bits = n", "Bits = !add(n, 1)")]);
    assert!(text.contains("- Size.Bits = 32\n+ Size.Bits = 33\n"), "{text}");
}

#[test]
fn a_renamed_class_is_one_entry() {
    assert_snapshot!(shown(PATTERNS, &[("Width", "Extent"), ("Pat", "Rule")]), @r"
    2 classes renamed

    class `Width` renamed to `Extent`, in 1 record (a.td:2)

    class `Pat` renamed to `Rule`, in 2 records (a.td:3)
    ");
}

#[test]
fn bits_go_by_range_lists_by_element_and_code_by_line() {
    let old = "def a {\n  bits<4> Rd;\n  field bits<16> Inst = {0xa5{7-0}, 0b0000, Rd};\n  list<int> L = [1, 2, 3];\n  code C = [{x\ny}];\n}";
    assert_snapshot!(shown(old, &[("0b0000, Rd", "Rd, 0b0001"), ("[1, 2, 3]", "[2, 3, 4]"), ("\ny}", "\nz}")]), @r"
    1 record changed

    `a` changed (a.td:3)
    - Inst{7-0} = 0000 Rd
    + Inst{7-0} = Rd 0001
    - L[0] = 1
    + L[2] = 4
    - C[line 2] = y
    + C[line 2] = z
    ");
}

#[test]
fn a_shared_change_is_shown_once_at_the_line_that_made_it() {
    let old = "class I<int n> {\n  list<int> Uses = !listsplat(n, n) # [];\n}\nforeach i = 1...4 in def r#i : I<i>;";
    assert_snapshot!(shown(old, &[("# []", "# [0]")]), @r"
    4 records changed

    4 records changed: `r1`, `r2`, `r3` and `r4` (a.td:2)
    + Uses[] = 0
    ");
}

#[test]
fn a_new_superclass_and_a_lost_field_are_changes() {
    let text = shown("class A; class B; def a : A { int x = 1; }", &[(": A { int x = 1; }", ": A, B;")]);
    assert!(text.contains("+ !superclasses[] = B\n- x = 1\n"), "{text}");
}

#[test]
fn names_and_strings_that_hold_an_anonymous_number_do_not_change_with_it() {
    let old = "class B; class A { string s = NAME; A me = !cast<A>(NAME); }\nmulticlass M { def x : A; }\ndefm : M;\ndef : A; def b { B b = B<>; }";
    assert_eq!(
        shown(old, &[("class A", "defvar moved = B<>;\r\nclass A"), ("B b = B<>", "B b = moved")]),
        "no change\n"
    );
    assert_eq!(listed("def a { string s = \"anonymous_1\"; }", "def a { string s = \"anonymous_2\"; }"), ["Record a"]);
}

#[test]
fn dxil_lists_signatures_and_findings() {
    let old = DXIL;
    let text = shown(
        old,
        &[("let result = DoubleTy;", "let result = OverloadTy; let overloads = [Overloads<DXIL1_0, [DoubleTy]>];")],
    );
    assert!(
        text.contains("`MakeDouble`: 1 overload removed; 1 overload added")
            && text.contains("mended: dxil-missing-suffix"),
        "{text}"
    );
    assert!(text.starts_with("1 signature added, 1 signature removed, 1 finding mended\n"), "{text}");
    let text =
        shown(old, &[("[all_stages]", "[pixel]"), ("def all_stages", "def pixel : DXILShaderStage; def all_stages")]);
    assert!(text.contains("- stages = all_stages from 1.0\n+ stages = pixel from 1.0\n"), "{text}");
}

#[test]
fn markdown_is_folded_fenced_and_bounded() {
    let page = Report::new(&[changes("", "def a { code c = [{``` </details> <b>}]; }")], &name_of).markdown();
    assert!(page.contains("<details><summary>Records (1)</summary>\n\n````diff\n"), "{page}");
    let many = String::from_iter((0..4000).map(|index| format!("def record{index};\n")));
    let page = Report::new(&[changes("", &many)], &name_of).markdown();
    assert!(page.len() < 65_536 && page.starts_with("**tdlens:** 4000 records added") && page.contains("did not fit"));
}

#[test]
fn the_fewest_records_have_moved() {
    let text = |names: &str| String::from_iter(names.chars().map(|name| format!("def {name};\n")));
    assert_eq!(listed(&text("abcde"), &text("bcdea")), ["Order a"]);
    assert_eq!(listed(&text("abcde"), &text("axcdye")), ["Record x", "Record y", "Record b"]);
    assert_snapshot!(shown(&text("abcdefg"), &[(&text("ef"), ""), ("def b", &(text("ef") + "def b"))]), @r"
    2 records reordered

    2 records moved: `e` and `f` (a.td:2)
      now before `b`
    ");
    let swap = [("(add 1)", "(mul 0)"), ("(sub 2)", "(add 1)"), ("(mul 0)", "(sub 2)")];
    assert_snapshot!(shown(PATTERNS, &swap), @r"
    1 record reordered

    `Pat<(sub 2)>` moved (a.td:4)
      now before `Pat<(add 1)>`
    ");
}

#[test]
fn a_record_that_moves_and_changes_with_its_class_is_still_one_record() {
    let edits = [("def : Pat<(add 1)>;\n", ""), ("2)>;", "2)>;\ndef : Pat<(add 1)>;"), ("cost = 1", "cost = 2")];
    assert!(shown(PATTERNS, &edits).starts_with("2 records changed, 1 record reordered\n"));
}

#[test]
fn fields_and_superclasses_have_an_order() {
    let old = "class A { int x = 1; } class B { int y = 2; } def a : A, B;";
    assert_snapshot!(shown(old, &[("A, B", "B, A")]), @r"
    1 record reordered

    `a` with reordered superclasses and fields (a.td:1)
    - !superclasses = A, B
    + !superclasses = B, A
    - !fields = x, y
    + !fields = y, x
    ");
    let held = "class A { int x = 1; int y = 2; } def a { A held = A<>; }";
    assert_eq!(listed(held, &held.replace("int x = 1; int y = 2;", "int y = 2; int x = 1;")), ["Order A<>"]);
}

#[test]
fn values_that_look_alike_are_told_apart() {
    let lines = |old: &str, new: &str| {
        let text = shown(&format!("def op; class A; class B : A; def b : B; def a {{ {old}; }}"), &[(old, new)]);
        Vec::from_iter(text.lines().skip(3)).join("\n")
    };
    assert_eq!(lines("string s = \"foo\"", "string s = [{foo}]"), "- s.!type = string\n+ s.!type = code");
    assert_eq!(lines("A held = b", "B held = b"), "- held.!type = A\n+ held.!type = B");
    assert_eq!(lines("list<int> l = []", "list<bit> l = []"), "- l.!type = list<int>\n+ l.!type = list<bit>");
    assert_eq!(lines("int n = 1", "field int n = 1"), "- n.!type = int\n+ n.!type = field int");
    assert_eq!(lines("dag d = (op 1)", "dag d = (op !eq(1, 1))"), "- d[0] = 1 /* int */\n+ d[0] = 1 /* bit */");
    assert_eq!(
        lines("string s = !substr(\"é\", 1)", "string s = !substr(\"è\", 1)"),
        "- s = \"\\xa9\"\n+ s = \"\\xa8\""
    );
    assert_eq!(lines("code c = [{x\ny}]", "code c = [{x \ny}]"), "- c[line 1] = \"x\"\n+ c[line 1] = \"x \"");
}

#[test]
fn the_same_superclasses_may_derive_from_each_other_in_another_way() {
    assert_snapshot!(shown("class A; class B : A; def a : B;", &[("B : A", "B"), ("a : B", "a : A, B")]), @r"
    1 record changed

    `a` changed (a.td:1)
    - !parents = [B]
    + !parents = [A, B]
    - B.!parents = [A]
    + B.!parents = []
    ");
}

#[test]
fn a_class_value_that_no_record_holds_counts() {
    let old = "class W<int n> { int N = n; }\ndefvar w = W<1>;";
    assert_eq!(listed(old, &old.replace("W<1>", "W<2>")), ["Record W<2>"]);
}

#[test]
fn a_class_is_not_renamed_without_records_in_common() {
    let text =
        shown("class Old; def a : Old; def : Old { int n = 1; }", &[("Old", "New"), ("def a", "def b"), ("1", "2")]);
    assert!(!text.contains("renamed"), "{text}");
}

#[test]
fn a_renamed_record_is_one_item() {
    assert_snapshot!(shown(PATTERNS, &[("def : Pat<(sub", "def Named : Pat<(sub")]), @r"
    1 record added, 1 record removed

    1 record renamed (a.td:5)
    - def : Pat<(sub 2)>
    + def Named : Pat
    ");
}

#[test]
fn what_the_signatures_do_not_show_is_listed_as_a_record() {
    let attributes = "let attributes = [";
    let with_empty = format!("{attributes}Attributes<DXIL1_0, []>, ");
    assert_eq!(listed(DXIL, &DXIL.replacen(attributes, &with_empty, 1)).len(), 1);
    let with_overload =
        DXIL.replacen(attributes, &with_empty, 1).replacen("HalfTy, FloatTy", "HalfTy, FloatTy, DoubleTy", 1);
    assert_snapshot!(shown(DXIL, &[(DXIL, &with_overload)]), @r"
    1 signature added, 1 record changed, 2 findings added

    error added: dxil-extra-overload (a.td:56)
    + `IsInf` would be emitted as `dx.op.isSpecialFloat.f64`, but DXIL's `IsInf` has only `f16` and `f32`

    error added: dxil-duplicate-version (a.td:58)
    + `IsInf` has two entries of `attributes` for DXIL 1.0, and LLVM's generated code does not compile with both

    `IsInf`: 1 overload added, for `double` (a.td:52)
    + declare i1 @dx.op.isSpecialFloat.f64(i32, double)

    `IsInf` changed (a.td:58)
    + attributes[0] = Attributes<DXIL1_0, []>
    ");
    assert_snapshot!(shown(OPENCL, &[("\"cl_khr_fp16\"", "\"cl_khr_fp16 cl_khr_fp16\"")]), @r#"
    1 record changed

    `Half` changed (a.td:109)
    - Extension = TypeExtension<"cl_khr_fp16">
    + Extension = TypeExtension<"cl_khr_fp16 cl_khr_fp16">
    "#);
}

#[test]
fn the_cause_leads_the_signatures() {
    assert_snapshot!(shown(OPENCL, &[("Double, Half]", "Double]")]), @r"
    53 signatures removed

    `Reals` lost `Half`: 53 overloads of `cos`, `sin`, `sqrt`, … removed (a.td:115)
    - half cos(half)
    - half2 cos(half2)
    - half3 cos(half3)
      … `--name Reals` lists them all
    ");
    assert_snapshot!(shown(OPENCL, &[("\"cl_khr_fp16\"", "\"cl_khr_half\"")]), @r#"
    53 signatures changed, 1 finding added

    error added: opencl-unguarded-float (a.td:109)
    + `half cos(half)` is offered without `cl_khr_fp16`

    `Half` changed: 53 overloads of `cos`, `sin`, `sqrt`, … changed (a.td:109)
    - Half.Extension = TypeExtension<"cl_khr_fp16">
    + Half.Extension = TypeExtension<"cl_khr_half">
    - extensions = cl_khr_fp16
    + extensions = cl_khr_half
      half cos(half)
      half2 cos(half2)
      half3 cos(half3)
      … `--name Half` lists them all
    "#);
}

#[test]
fn a_new_operation_shows_what_must_be_checked() {
    let start = DXIL.find("def IsInf").unwrap();
    let operation = &DXIL[start..=start + DXIL[start..].find("\n}").unwrap() + 1];
    assert_snapshot!(shown(&DXIL.replace(operation, "// Here."), &[("// Here.", operation)]), @r#"
    2 signatures added

    `IsInf`: 2 overloads added (a.td:52)
    + attributes = ReadNone from 1.0
    + opcode = 9
    + Doc = "Tells whether a number is infinite."
      with since = 1.0 and stages = all_stages from 1.0:
    + declare i1 @dx.op.isSpecialFloat.f32(i32, float)
      with since = 1.9 and stages = all_stages from 1.9:
    + declare i1 @dx.op.isSpecialFloat.f16(i32, half)
    "#);
}

#[test]
fn a_new_instruction_shows_its_assembly_and_encoding_and_a_pattern_its_result() {
    let target = "\
def ins; def outs; def GPR; class Node; def add : Node;
class Instruction { dag OutOperandList = (outs); dag InOperandList; string AsmString; int Size = 2; }
class Pattern<dag from, list<dag> to> { dag PatternToMatch = from; list<dag> ResultInstrs = to; }
class Inst<string name, bits<4> opcode> : Instruction {
  bits<4> rd;
  field bits<8> Inst = {opcode, rd};
  let InOperandList = (ins GPR:$rd);
  let AsmString = name # \" $rd\";
}
multiclass Unary<string name, bits<4> opcode> {
  def r : Inst<name, opcode>;
  def : Pattern<(add GPR:$a), [(!cast<Inst>(NAME # \"r\") GPR:$a)]>;
}
// Here.";
    assert_snapshot!(shown(target, &[("// Here.", "defm INC : Unary<\"inc\", 5>;")]), @r#"
    2 records added

    2 records added (a.td:14)
    + def INCr : Inst
    +   InOperandList = (ins GPR:$rd)
    +   AsmString = "inc $rd"
    +   Inst = 7-4 0101 | 3-0 rd
    + def : Pattern
    +   PatternToMatch = (add GPR:$a)
    +   ResultInstrs = [(INCr GPR:$a)]
    "#);
}

#[test]
fn constants_and_operands_keep_their_names() {
    let old = "\
def ins; def ThirtyTwoBitSignlessInteger; def Float; defvar Sum = 0; defvar Max = 3;
class Constant<int n> { int N = n; }
def a {
  list<Constant> picks = [Constant<Sum>];
  dag arguments = (ins ThirtyTwoBitSignlessInteger:$first, ThirtyTwoBitSignlessInteger:$second, ThirtyTwoBitSignlessInteger:$third);
}";
    assert_snapshot!(shown(old, &[("<Sum>", "<Max>"), ("ThirtyTwoBitSignlessInteger:$second", "Float:$extra, Float:$second")]), @r"
    1 record changed

    `a` changed (a.td:4)
    - picks[0] = Constant<0 /* Sum */>
    + picks[0] = Constant<3 /* Max */>
    + arguments[$extra] = Float
    - arguments[$second] = ThirtyTwoBitSignlessInteger
    + arguments[$second] = Float
    ");
}

const ENUM: &str = r#"class Case; def first : Case; def second : Case; def third : Case;
defvar padding = !interleave(!listsplat("and so on", 20), ", ");
class Enum<list<Case> all> {
  list<Case> cases = all;
  string parser = padding # "; expected " # !interleave(!foreach(it, all, !cast<string>(it)), " or ") # "; " # padding;
}
def Mode : Enum<[first, second]>;
class Wrapper<Enum inner> { string parser = "wrapped " # inner.parser; }
def Wrapped : Wrapper<Mode>;
"#;

#[test]
fn fields_that_follow_from_another_change_are_folded() {
    assert_snapshot!(shown(ENUM, &[("[first, second]", "[first, second, third]")]), @r#"
    2 records changed

    `Mode` changed (a.td:7)
    + cases[2] = third
      `parser` changed with `cases`

    1 record changed with `Mode`: `Wrapped` (a.td:9)
      in `parser`
    "#);
}

#[test]
fn a_computed_field_with_an_edit_of_its_own_shows_the_part_that_differs() {
    assert_snapshot!(shown(ENUM, &[("[first, second]", "[first, second, third]"), ("expected", "wanted"), ("wrapped", "in")]), @r#"
    2 records changed

    `Mode` changed (a.td:7)
    + cases[2] = third
    - parser = …on, and so on; expected first or second; padding"
    + parser = …on, and so on; wanted first or second or third; padding"

    `Wrapped` changed (a.td:8)
    - parser = "wrapped and so on, and …on, and so on; expected first or second; padding"
    + parser = "in and so on, and …on, and so on; wanted first or second or third; padding"
    "#);
}

#[test]
fn a_field_that_changes_differently_in_many_records_is_summarised() {
    let old = "class I<int n> {\n  int Size = !mul(n, 2);\n}\nforeach i = 1...20 in def r#i : I<i>;";
    assert_snapshot!(shown(old, &[("n, 2", "n, 4")]), @r"
    20 records changed

    20 records changed in `Size`: `r1`, `r2`, `r3`, … (a.td:2)
    - r1.Size = 2
    + r1.Size = 4
    - r2.Size = 4
    + r2.Size = 8
    - r3.Size = 6
    + r3.Size = 12
      … and 17 more records, which `--name` shows
    ");
}

/// Each value is the argument of one statement, and of a type that fits its class.
fn program(values: &[(u8, u8)], hoisted: Option<usize>, gaps: &[&str]) -> String {
    let mut statements = vec![
        "def op; class W<int n> { int N = n; }".to_owned(),
        "class C0<int v> { int V = v; } class C1<list<int> v> { list<int> V = v; } class C2<W v> { W V = v; }"
            .to_owned(),
        "class C3<dag v> { dag V = v; } class C4<bits<16> v> { bits<16> V = v; } class C5<string v> { string V = v; }"
            .to_owned(),
        "multiclass M<int v> { def a : C0<v>; def : C2<W<v>>; }".to_owned(),
    ];
    for (index, &(kind, n)) in values.iter().enumerate() {
        let forms = [
            format!("{n}"),
            format!("[1, {n}]"),
            format!("W<{n}>"),
            format!("(op W<{n}>:$x)"),
            format!("{n}"),
            format!("\"s{n}\""),
        ];
        let mut value = forms[kind as usize % 6].clone();
        if hoisted == Some(index) {
            statements.insert(4, format!("defvar hoisted = {value};"));
            value = "hoisted".to_owned();
        }
        statements.push(format!("def : C{}<{value}>; def named{index} : C{0}<{value}>; defm : M<{index}>;", kind % 6));
    }
    let text = statements.join("\n");
    text.split(' ').zip(gaps.iter().cycle()).flat_map(|(word, gap)| [word, gap]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::with_cases(128) })]

    #[test]
    fn only_a_changed_value_gives_an_entry(
        mut values in prop::collection::vec(any::<(u8, u8)>(), 1..12),
        chosen in any::<prop::sample::Index>(),
        gaps in prop::collection::vec(prop::sample::select(&[" ", "\n\t", "\r\n", " // note\n", " /* note */ "][..]), 1..7),
    ) {
        let (old, index) = (program(&values, None, &[" "]), chosen.index(values.len()));
        prop_assert!(changes(&old, &program(&values, Some(index), &gaps)).entries.is_empty());

        values[index].1 ^= 1;
        let entries = changes(&old, &program(&values, Some(index), &gaps)).entries;
        let named = Vec::from_iter(entries.iter().filter(|it| it.name.starts_with("named")));
        prop_assert_eq!(named.len(), 1);
        prop_assert_eq!((&named[0].name, &*named[0].fields[0].whole.name), (&format!("named{index}"), "V"));
    }
}
