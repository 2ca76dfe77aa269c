use tdlens_syntax::{Safety, rule};

use super::{Context, Lowering, Operation, Part};
use crate::dxil::edit;
use crate::dxil::llvm_type::LlvmType;
use crate::dxil::lowering::SCALARIZABLE;
use crate::intrinsic::{Intrinsic, IrType, Relation, Shape};

rule! {
    /// An intrinsic accepts vectors and is lowered straight to an operation on scalars, but is not scalarizable.
    ///
    /// LLVM splits a call on vectors only if the intrinsic has `IntrTriviallyScalarizable`. Without it, the vector
    /// reaches the operation and the shader does not compile. The rule is silent where `Intrinsics.td` lacks that
    /// property, as in LLVM 21, and for target-independent intrinsics, which C++ code lists. It also skips an intrinsic
    /// with an operand that stays scalar, for which the property may not be enough.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let TargetPrefix = "dx" in
    /// def int_dx_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
    /// def Frac : DXILOp<22, unary> {
    ///   let intrinsics = [IntrinSelect<int_dx_frac>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let TargetPrefix = "dx" in
    /// def int_dx_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem, IntrTriviallyScalarizable]>;
    /// def Frac : DXILOp<22, unary> {
    ///   let intrinsics = [IntrinSelect<int_dx_frac>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-not-scalarizable", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let intrinsic = &lowering.intrinsic;
    let is_overloaded = intrinsic.results.iter().chain(&intrinsic.parameters).any(|ty| matches!(ty, LlvmType::Any(_)));
    if !is_overloaded || intrinsic.has(SCALARIZABLE) || lowering.count() != op.arguments.len() {
        return;
    }
    // An intrinsic that was written for a wrong signature has to be written again anyway.
    if op.types().any(|(position, _)| cx.is_reported(op, Part::Type(position))) {
        return;
    }
    let record = cx.records.record(intrinsic.record);
    let has_target = record.get("TargetPrefix").and_then(|it| it.as_str()).is_some_and(|prefix| !prefix.is_empty());
    // A type that tdlens does not know may be a vector.
    if !has_target || op.has_unknown_type() || cx.records.def(SCALARIZABLE).is_none() {
        return;
    }
    if Intrinsic::read(record).is_some_and(|it| is_meant_for_vectors(cx, op, &it)) {
        let message = format!(
            "`{}` takes scalars, but its intrinsic `{}` accepts vectors and lacks `{SCALARIZABLE}`",
            op.name, intrinsic.name
        );
        let edits = edit::add_property(cx.records, record, SCALARIZABLE);
        let finding = cx.finding_at_intrinsic(&RULE, lowering, message);
        cx.report(op, finding.fix(format!("Add `{SCALARIZABLE}` to the intrinsic"), Safety::Unsafe, edits));
    }
}

/// Whether the intrinsic is meant to accept vectors. All its types must share one vector length, but that alone does
/// not show the intent: the intrinsic of `Dot2` is overloaded only to take both `half` and `float`. So in addition one
/// type must be declared with the length of another, or DXIL must have vector forms of the operation.
fn is_meant_for_vectors(cx: &Context<'_>, op: &Operation, intrinsic: &Intrinsic) -> bool {
    let keeps_length = |ty: &IrType| match ty {
        IrType::Any(_, shape) => *shape != Shape::Scalar,
        IrType::Derived { relation, .. } => matches!(relation, Relation::Same | Relation::SameLength(_)),
        _ => false,
    };
    let names_length = |ty: &IrType| matches!(ty, IrType::Derived { relation: Relation::SameLength(_), .. });
    let row = op.row.as_ref().or(cx.model.table.rows_of(&op.class).first());
    intrinsic.result_count > 0
        && !intrinsic.parameters().is_empty()
        && intrinsic.numbered().count() == 1
        && intrinsic.types.iter().all(keeps_length)
        && (intrinsic.types.iter().any(names_length) || row.is_some_and(|row| row.is_elementwise()))
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, fixture, prelude};
    use crate::testing::Fixture;

    const FRAC: &str = r#"
        let TargetPrefix = "dx" in def int_dx_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
        def Frac : Unary<22> { let intrinsics = [IntrinSelect<int_dx_frac>]; }"#;

    #[test]
    fn needs_a_sign_that_vectors_are_meant() {
        check(
            &RULE,
            r#"
            let TargetPrefix = "dx" in {
              def int_dx_a : Intrinsic<[LLVMScalarOrSameVectorWidth<0, llvm_i1_ty>], [llvm_anyfloat_ty], [IntrNoMem]>;
              def int_dx_dot2 : Intrinsic<[llvm_anyfloat_ty], !listsplat(LLVMMatchType<0>, 4), [IntrNoMem]>;
            }
            def A : Unary<400, future> { let intrinsics = [IntrinSelect<int_dx_a>]; let result = Int1Ty; }
            //                                                          ^^^^^^^^ warning: accepts vectors and lacks
            def Dot2 : Unary<54, dot2> { let intrinsics = [IntrinSelect<int_dx_dot2>]; let arguments = !listsplat(OverloadTy, 4); }
            def Sin : Unary<13> { let intrinsics = [IntrinSelect<int_sin>]; }
            "#,
        );
    }

    #[test]
    fn adds_the_property() {
        check_fix(&RULE, Safety::Unsafe, FRAC, &[("IntrNoMem", "IntrNoMem, IntrTriviallyScalarizable")]);
    }

    #[test]
    fn is_silent_where_llvm_lacks_the_property() {
        assert_eq!(fixture(FRAC).findings().len(), 1);
        assert!(Fixture::new(&prelude().replace("TriviallyScalarizable", "Cold"), FRAC).findings().is_empty());
    }
}
