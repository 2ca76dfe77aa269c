//! Tests of the hovers and signatures of intrinsics, and a helper for the tests of the rules.

use insta::assert_snapshot;
use tdlens_syntax::{Flags, Rule, TableGenVersion, Unit};

use super::FAMILY;
use crate::testing::{self, Fixture};
use crate::{Filter, HoverTarget};

#[track_caller]
pub fn check(rule: &Rule, source: &str) {
    testing::check(FAMILY.example_prelude, rule, source);
}

fn hover(definition: &str) -> String {
    let Fixture { records, families } = Fixture::new(FAMILY.example_prelude, &format!("def int_a_b : {definition};"));
    families.hover(&records, HoverTarget::Record(records.def("int_a_b").unwrap())).unwrap()
}

#[test]
fn hover_marks_the_overloaded_positions() {
    let definition = "Intrinsic<[LLVMScalarOrSameVectorWidth<0, llvm_i1_ty>], \
                      [llvm_anyfloat_ty, LLVMMatchType<0>, llvm_anyptr_ty], [IntrReadMem, IntrArgMemOnly]>";
    assert_snapshot!(hover(definition), @r"
    ```llvm
    ; llvm.a.b is overloaded, and this is one example.
    ;   the result: i1, or a vector of it as long as argument 1
    ;   argument 1 and argument 2: any floating-point type, or a vector of one
    ;   argument 3: any pointer
    ; Function Attrs: nounwind memory(argmem: read)
    declare i1 @llvm.a.b.f32.p0(float, float, ptr)
    ```
    ");
}

#[test]
fn a_declaration_has_its_name_results_and_attributes() {
    let definition =
        r#"Intrinsic<[llvm_i32_ty, llvm_i1_ty], [llvm_i8_ty, llvm_vararg_ty], [ImmArg<ArgIndex<0>>], "llvm.x">"#;
    assert!(hover(definition).contains("\ndeclare { i32, i1 } @llvm.x(i8 immarg, ...)\n"));
    let reduction = hover("Intrinsic<[LLVMVectorElementType<0>], [llvm_anyint_ty], [IntrNoMem, IntrHasSideEffects]>");
    assert!(reduction.contains("Attrs: nounwind\ndeclare i32 @llvm.a.b.v4i32(<4 x i32>)"), "{reduction}");
}

#[test]
fn only_a_part_of_a_root_is_listed() {
    let Fixture { records, families } = Fixture::new(FAMILY.example_prelude, "def int_a : Intrinsic<[]>;");
    assert!(families.signatures(&records, &Filter::default()).is_none());
    let filter = Filter { within: records.def("int_a").map(|it| it.statement()), ..Filter::default() };
    assert_eq!(families.signatures(&records, &filter).unwrap().entries[0].declaration, "declare void @llvm.a()");
}

#[test]
fn willreturn_is_lost_only_behind_noreturn() {
    let attributes = |properties| hover(&format!("Intrinsic<[], [], [{properties}]>"));
    assert!(attributes("IntrWillReturn, IntrNoReturn").contains("Attrs: noreturn nounwind willreturn\n"));
    assert!(attributes("IntrNoReturn, IntrWillReturn").contains("Attrs: noreturn nounwind\n"));
}

#[test]
fn webassemblys_references_are_target_types_since_llvm_23() {
    let text =
        format!("{}def llvm_funcref_ty : LLVMType; def int_f : Intrinsic<[llvm_funcref_ty]>;", FAMILY.example_prelude);
    for (version, ty) in [(22, "ptr addrspace(20)"), (23, "target(\"wasm.funcref\")")] {
        let flags = Flags { version: Some(TableGenVersion(version)), ..Flags::default() };
        let Fixture { records, families } =
            Fixture::of(Unit::from_texts_with(&[("a.td", &text)], &flags), &Default::default());
        let hover = families.hover(&records, HoverTarget::Record(records.def("int_f").unwrap())).unwrap();
        assert!(hover.contains(&format!("declare {ty} @llvm.f()")), "{hover}");
    }
}
