//! Helpers for the tests of the DXIL rules, and tests of the family as a whole.

mod checkout;
mod later_arrivals;
mod preview;
mod real_files;
mod schemas;
mod writing;

use std::sync::Arc;

use tdlens_syntax::{Rule, Safety, Severity};

use super::{DxilTable, PRELUDE, rules};
use crate::Settings;
pub(crate) use crate::testing::check as check_with;
use crate::testing::{self, Fixture};

/// Operations that are right as they stand, so that a test writes only its mistake.
const SHORTHANDS: &str = "
    class Op<int number, DXILOpClass family = future> : DXILOp<number, family> {
      let result = VoidTy;
      let stages = [Stages<DXIL1_0, [all_stages]>];
    }
    class Unary<int number, DXILOpClass family = unary> : Op<number, family> {
      let arguments = [OverloadTy];
      let result = OverloadTy;
      let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
      let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    }";

pub fn prelude() -> String {
    format!("{PRELUDE}{SHORTHANDS}")
}

/// The schema of LLVM 19.
pub fn mapping() -> String {
    let (shared, _) = PRELUDE.split_once("class DXILOp<").unwrap();
    format!(
        "{shared}
        def llvm_halforfloat_ty : LLVMType;
        class DXILOpMapping<int number, DXILOpClass family, Intrinsic source, list<LLVMType> types = []> {{
          int OpCode = number;
          DXILOpClass OpClass = family;
          Intrinsic LLVMIntrinsic = source;
          list<LLVMType> OpTypes = !if(!empty(types), !listconcat(source.RetTypes, source.ParamTypes), types);
        }}"
    )
}

pub fn fixture(source: &str) -> Fixture {
    Fixture::new(&prelude(), source)
}

#[track_caller]
pub fn check(rule: &Rule, source: &str) {
    testing::check(&prelude(), rule, source);
}

/// Each change is a pair: the first occurrence of some text, and the text that the fix replaces it with.
#[track_caller]
pub fn check_fix(rule: &Rule, safety: Safety, before: &str, changes: &[(&str, &str)]) {
    let after = changes.iter().fold(before.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    testing::check_fix(&prelude(), rule, safety, before, &after);
    let left = fixture(&after).findings();
    assert!(left.is_empty(), "the fix leaves {left:#?}");
}

fn rule_names(fixture: &Fixture) -> Vec<&'static str> {
    fixture.findings().iter().map(|finding| finding.rule.name).collect()
}

/// The rules of the errors and warnings.
pub fn faults(fixture: &Fixture) -> Vec<&'static str> {
    fixture.findings().iter().filter(|it| it.severity != Severity::Info).map(|it| it.rule.name).collect()
}

#[test]
fn each_bad_example_has_its_one_finding_and_each_good_one_none() {
    for rule in rules::all() {
        let doc = rule.doc.join("\n");
        let examples: Vec<_> = doc.split("```tablegen").skip(1).filter_map(|it| it.split("```").next()).collect();
        assert_eq!(rule_names(&Fixture::new(PRELUDE, examples[0])), [rule.name]);
        assert_eq!(rule_names(&Fixture::new(PRELUDE, examples[1])), [""; 0], "{}", rule.name);
    }
}

#[test]
fn a_tablegen_error_in_an_operation_is_the_only_finding() {
    for source in [
        "def Sin : Unary<13> { let result = Overload; }",
        "def Sin : Unary<13> { let arguments = [Overload]; }",
        "def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [HalfTy, Flo]>]; }",
        "def Sin : Unary<13> { let overloads = [Overloads<DXIL9, [HalfTy]>]; }",
        "def Sin : Unary<13> { let stages = [Stage<DXIL1_0, [pixel]>]; }",
        "def Sin : Unary<13> { let intrinsics = [IntrinSelect<int_si>]; }",
        "def Sin : Unary<13, unar>;",
        "def Sin : Unary<thirteen>;",
        "def Sin : DXILOp<13, unary> { let result = ; }",
        "def Sin : DXILOp<13, unary>, Missing;",
        "def Discard : Op<82, discard> { let argument = [Int1Ty]; }",
    ] {
        let names = rule_names(&fixture(source));
        assert!(matches!(names[..], [name] if name.starts_with("td-")), "{source}: {names:?}");
    }
}

#[test]
fn a_rule_that_is_off_hides_no_other() {
    let fixture =
        fixture("def IsInf : Unary<9, isSpecialFloat> { let arguments = [OverloadTy, VoidTy]; let result = Int1Ty; }");
    assert_eq!(faults(&fixture), ["dxil-void-argument"]);
    assert_eq!(fixture.findings_of(&|rule| rule.name == "dxil-wrong-arguments").len(), 1);
}

#[test]
fn an_attribute_is_what_it_calls_itself() {
    let prelude = prelude()
        .replace("class DXILAttribute;", "class DXILAttribute<string own> { string Name = own; }")
        .replace("def name : DXILAttribute;", "def DXIL # name : DXILAttribute<name>;")
        .replace("[ReadNone]", "[DXILReadNone]");
    let source = "def Cos : Unary<12>; def Sin : Unary<13> { let attributes = [Attributes<DXIL1_0, [DXILReadOnly]>]; }";
    let [finding] = &Fixture::new(&prelude, source).findings()[..] else { panic!() };
    assert_eq!(finding.message, "`Sin` is `ReadOnly`, but DXIL's `Sin` is `ReadNone`");
    assert_eq!(finding.fixes[0].edits[0].text, "DXILReadNone");
}

#[test]
fn a_setting_replaces_the_table() {
    let header = "opcode\tname\tclass\tsince\toverloads\tvector_overloads\tresult\targuments\tattribute\tstages";
    let table = DxilTable::parse(&format!("{header}\n400\tNew\tunary\t1.0\tf32\t\tT\tx:T\tReadNone\tall\n")).unwrap();
    let settings = Settings { dxil_table: Some(Arc::new(table)), ..Settings::default() };
    let fixture = Fixture::with_settings(&prelude(), "def New : Unary<400>; def Other : Op<13>;", &settings);
    assert_eq!(rule_names(&fixture), ["dxil-extra-overload"]);
}

#[test]
fn a_class_of_that_name_alone_is_no_dxil_table() {
    assert!(
        !Fixture::new("", "class DXILOp { int OpCode = 1; } def A : DXILOp;")
            .families
            .has_family_of((super::FAMILY.rules)()[0])
    );
}
