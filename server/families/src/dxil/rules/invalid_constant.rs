use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::lowering::Select;

rule! {
    /// A constant in `arg_selects` is no value of the enum or flags that DXIL has for that operand.
    ///
    /// LLVM passes any number on. A barrier also needs at least one fence, and cannot have both `UAVFenceGlobal` and
    /// `UAVFenceThreadGroup`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_wave_and : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def int_wave_or : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def WaveActiveBit : DXILOp<120, waveActiveBit> {
    ///   let intrinsics = [IntrinSelect<int_wave_and, [IntrinArgIndex<0>, IntrinArgI8<0>]>,
    ///                     IntrinSelect<int_wave_or, [IntrinArgIndex<0>, IntrinArgI8<3>]>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int8Ty, Int16Ty, Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_wave_and : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def int_wave_or : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def WaveActiveBit : DXILOp<120, waveActiveBit> {
    ///   let intrinsics = [IntrinSelect<int_wave_and, [IntrinArgIndex<0>, IntrinArgI8<0>]>,
    ///                     IntrinSelect<int_wave_or, [IntrinArgIndex<0>, IntrinArgI8<1>]>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int8Ty, Int16Ty, Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-invalid-constant", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    if lowering.count() != op.arguments.len() {
        return;
    }
    for (argument, &select) in lowering.selects.iter().enumerate() {
        let (Select::Constant(_, value), Some(constant)) = (select, op.constant(argument)) else { continue };
        let part = Part::SelectValue(lowering.index, argument);
        if let Some(objection) = constant.objection_to(value)
            && !cx.is_reported(op, part)
            && !cx.is_reported(op, Part::Select(lowering.index, argument))
        {
            let message = format!("`{}` of `{}` gets {value}, which {objection}", constant.operand, op.name);
            // If the value is valid for another operand, the constant is misplaced. Report the selection then, and not
            // the `defvar` that holds the value.
            let mut constants = (0..op.arguments.len()).filter_map(|it| op.constant(it));
            let is_misplaced = constants.any(|it| it.is_enum() && it.name(value).is_some());
            let part = if is_misplaced { Part::Select(lowering.index, argument) } else { part };
            cx.report(op, DraftFinding::new(&RULE, part, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn a_value_of_another_operand_is_reported_where_it_is_used() {
        check(
            &RULE,
            r#"
            def waveActiveOp : DXILOpClass;
            def int_max : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
            defvar Max = 3;
            def WaveActiveOp : Op<119, waveActiveOp> {
              let intrinsics = [IntrinSelect<int_max, [IntrinArgIndex<0>, IntrinArgI8<0>, IntrinArgI8<Max>]>];
            //                                                                            ^^^^^^^^^^^^^^^^ error: `sop`
              let arguments = [OverloadTy, Int8Ty, Int8Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, DoubleTy, Int1Ty, Int8Ty, Int16Ty, Int32Ty, Int64Ty]>];
            }
            "#,
        );
    }

    #[test]
    fn knows_the_flags_of_a_barrier() {
        check(
            &RULE,
            r#"
            foreach i = 0...3 in def int_b # i : Intrinsic<[], [], [IntrConvergent]>;
            def Barrier : Op<80, barrier> {
              let intrinsics = [IntrinSelect<int_b0, [IntrinArgI32<11>]>,
                                IntrinSelect<int_b1, [IntrinArgI32<17>]>,
            //                                                     ^^ error: no union of `SyncThreadGroup` = 1, 
                                IntrinSelect<int_b2, [IntrinArgI32<1>]>,
            //                                                     ^ error: has no fence
                                IntrinSelect<int_b3, [IntrinArgI32<6>]>];
            //                                                     ^ error: has both
              let arguments = [Int32Ty];
              let attributes = [Attributes<DXIL1_0, [NoDuplicate]>];
            }
            "#,
        );
    }
}
