//! Tests that LLVM's older schemas give the same model as the current one.

use super::{PRELUDE, faults, mapping};
use crate::Filter;
use crate::testing::Fixture;

const IS_INF: &str = "
    def int_isinf : Intrinsic<[LLVMScalarOrSameVectorWidth<0, llvm_i1_ty>], [llvm_anyfloat_ty], [IntrNoMem]>;";

/// Today's types with the field names of mid 2024.
fn old_names() -> String {
    PRELUDE.replace("fn_attrs", "op_attrs").replace("list<IntrinSelect> intrinsics = []", "Intrinsic LLVMIntrinsic = ?")
}

fn llvm_types() -> String {
    old_names().replace("<DXILOpParamType>", "<LLVMType>").replace("DXILOpParamType result", "LLVMType result")
}

fn declarations(fixture: &Fixture) -> Vec<String> {
    let signatures = fixture.families.signatures(&fixture.records, &Filter::default()).unwrap();
    signatures.entries.into_iter().map(|entry| entry.declaration).collect()
}

fn is_inf(types: &str) -> Fixture {
    Fixture::new(&mapping(), &format!("{IS_INF} def IsInf : DXILOpMapping<9, isSpecialFloat, int_isinf, {types}>;"))
}

#[test]
fn a_mapping_without_an_overload_takes_the_suffix_of_its_first_argument() {
    let fixture = is_inf("[llvm_i1_ty, llvm_float_ty]");
    assert_eq!(declarations(&fixture), ["declare i1 @dx.op.isSpecialFloat.f32(i32, float)"]);
    assert_eq!(faults(&fixture), [""; 0]);
}

#[test]
fn a_mapping_may_be_overloaded_in_an_argument_alone() {
    let fixture = is_inf("[llvm_i1_ty, llvm_halforfloat_ty]");
    assert_eq!(
        declarations(&fixture),
        ["declare i1 @dx.op.isSpecialFloat.f16(i32, half)", "declare i1 @dx.op.isSpecialFloat.f32(i32, float)"]
    );
    assert_eq!(faults(&fixture), [""; 0]);
}

#[test]
fn a_mapping_is_held_against_dxil() {
    assert_eq!(faults(&is_inf("[llvm_anyint_ty, llvm_float_ty]")), ["dxil-confused-overload"]);
    assert_eq!(faults(&is_inf("[llvm_halforfloat_ty, LLVMMatchType<0>]")), ["dxil-wrong-result"]);
    let wide = is_inf("[llvm_i1_ty, llvm_anyfloat_ty]");
    assert_eq!(faults(&wide), ["dxil-extra-overload"]);
    let fix = wide.findings().into_iter().flat_map(|finding| finding.fixes).next().unwrap();
    assert!(wide.fixed(&fix).ends_with("[llvm_i1_ty, llvm_halforfloat_ty]>;"));
}

#[test]
fn a_match_in_a_mapping_repeats_the_entry_of_that_number() {
    let source =
        "def A : DXILOpMapping<400, future, ?, [llvm_i1_ty, llvm_halforfloat_ty, LLVMMatchType<0>, LLVMMatchType<1>]>;";
    assert_eq!(declarations(&Fixture::new(&mapping(), source))[0], "declare i1 @dx.op.future.f16(i32, half, i1, half)");
}

#[test]
fn llvm_types_in_todays_shape_are_read_and_are_info() {
    let source = "
        defvar overloadTy = llvm_any_ty;
        let stages = [Stages<DXIL1_0, [compute]>], attributes = [Attributes<DXIL1_0, [ReadNone]>] in {
          def Sin : DXILOp<13, unary> {
            let LLVMIntrinsic = int_sin;
            let arguments = [LLVMMatchType<0>];
            let result = overloadTy;
            let overloads = [Overloads<DXIL1_0, [llvm_float_ty]>];
          }
          def ThreadId : DXILOp<93, threadId> { let arguments = [llvm_i32_ty]; let result = llvm_i32_ty; }
          def New : DXILOp<400, future> { let arguments = [llvm_i32_ty]; let result = llvm_i32_ty; }
        }";
    let fixture = Fixture::new(&llvm_types(), source);
    assert_eq!(
        declarations(&fixture),
        [
            "declare float @dx.op.unary.f32(i32, float)",
            "declare i32 @dx.op.threadId.i32(i32, i32)",
            "declare i32 @dx.op.future(i32, i32)"
        ]
    );
    assert_eq!(faults(&fixture), [""; 0]);
    let findings: Vec<_> = fixture.findings().into_iter().filter(|it| it.rule.name == "dxil-llvm-type").collect();
    assert_eq!(findings.len(), 7);
    assert!(findings.iter().all(|finding| finding.fixes.is_empty()), "the fields would not take DXIL's types");
    let wider = source.replace("[llvm_float_ty]", "[llvm_float_ty, llvm_double_ty]");
    assert_eq!(faults(&Fixture::new(&llvm_types(), &wider)), ["dxil-extra-overload"]);
}

#[test]
fn todays_types_go_with_the_old_field_names() {
    let source = "
        def New : DXILOp<400, future> {
          let LLVMIntrinsic = int_sin;
          let arguments = [OverloadTy];
          let result = OverloadTy;
          let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
          let stages = [Stages<DXIL1_0, [all_stages]>];
          let attributes = [Attributes<DXIL1_0, [ReadNone, ReadOnly]>];
        }";
    let found = faults(&Fixture::new(&old_names(), source));
    assert_eq!(found, ["dxil-intrinsic-overloads", "dxil-contradictory-attributes"]);
}
