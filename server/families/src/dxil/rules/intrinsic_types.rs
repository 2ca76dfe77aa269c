use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::lowering::Misfit;
use crate::dxil::model::Position;

rule! {
    /// An intrinsic passes or returns another type than its operation.
    ///
    /// LLVM converts nothing when it lowers a call, not even `half` to `float`. If the types differ in only some
    /// of the overloads, the finding is a warning.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_new : Intrinsic<[llvm_float_ty], [llvm_half_ty]>;
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_new>];
    ///   let arguments = [FloatTy];
    ///   let result = FloatTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_new : Intrinsic<[llvm_float_ty], [llvm_half_ty]>;
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_new>];
    ///   let arguments = [HalfTy];
    ///   let result = FloatTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-types", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let mut misfits: Vec<Vec<Misfit>> =
        cx.valid_overloads(op).into_iter().map(|it| cx.misfits(op, lowering, it)).collect();
    // Skip the overloads that the intrinsic cannot be called with.
    misfits.retain(|misfits| !misfits.iter().any(|misfit| misfit.is_overloaded));
    let Some(misfit) = misfits.iter().flatten().next() else { return };
    let is_partial = misfits.iter().any(Vec::is_empty);
    let message = format!(
        "{}the intrinsic `{}` {}, where `{}` has `{}`",
        if is_partial { "in some overloads " } else { "" },
        lowering.intrinsic.name,
        misfit.clause(),
        op.name,
        misfit.expected
    );
    // If the operation's type agrees with DXIL, the intrinsic or its selection is what has to change.
    let matches_dxil =
        op.row.as_ref().and_then(|row| row.pattern(misfit.position)).is_some_and(|it| it.written() == misfit.expected);
    let part = match misfit.position {
        position if !matches_dxil => Part::Type(position),
        Position::Argument(index) if !lowering.selects.is_empty() => Part::Select(lowering.index, index),
        _ => Part::Intrinsic(lowering.index),
    };
    let finding = DraftFinding::new(&RULE, part, message).warning_if(is_partial);
    cx.report(op, finding.related(cx.records.record(lowering.intrinsic.record).location(), "the intrinsic"));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn reports_half_for_float() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], [llvm_half_ty]>;
            def A : Op<400> { let intrinsics = [IntrinSelect<int_a>]; let arguments = [FloatTy]; }
            //                                                                         ^^^^^^^ error: passes `half` as argument 1, where `A` has `float`
            def int_b : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>, LLVMMatchType<0>], [IntrNoMem]>;
            def B : Unary<401> { let intrinsics = [IntrinSelect<int_b>]; let arguments = [OverloadTy, FloatTy]; }
            //                                                                                        ^^^^^^^ warning: in some overloads
            "#,
        );
    }

    #[test]
    fn reports_the_result() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], []>;
            def A : Op<400> { let intrinsics = [IntrinSelect<int_a>]; let result = Int32Ty; }
            //                                                                     ^^^^^^^ error: returns nothing
            def int_b : Intrinsic<[llvm_i32_ty, llvm_i1_ty], []>;
            def B : Op<401, unary> { let intrinsics = [IntrinSelect<int_b>]; let result = SplitDoubleTy; }
            //                                                                            ^^^^^^^^^^^^^ error: `i1` as value 2
            "#,
        );
    }

    #[test]
    fn follows_the_selection_and_same_width_types() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[LLVMScalarOrSameVectorWidth<0, llvm_i1_ty>], [llvm_i8_ty, llvm_anyfloat_ty], [IntrNoMem]>;
            def A : Unary<400> {
              let intrinsics = [IntrinSelect<int_a, [IntrinArgIndex<1>, IntrinArgIndex<0>]>];
              let arguments = [OverloadTy, Int8Ty];
              let result = Int1Ty;
            }
            "#,
        );
    }

    #[test]
    fn reports_the_intrinsic_where_dxil_agrees_with_the_operation() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], [llvm_i32_ty]>;
            def Discard : DXILOp<82, discard> {
              let intrinsics = [IntrinSelect<int_a>];
            //                               ^^^^^ error: passes `i32`
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }
}
