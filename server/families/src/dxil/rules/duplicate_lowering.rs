use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::lowering::Select;
use crate::prose::commas;

rule! {
    /// Two intrinsics are lowered to the same call, with the same constants.
    ///
    /// The constants are what tells such intrinsics apart, so one of them does what the other should. Intrinsics
    /// without constants, and those that have no overload in common, may share a call.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_wave_and : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def int_wave_or : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrConvergent]>;
    /// def WaveActiveBit : DXILOp<120, waveActiveBit> {
    ///   let intrinsics = [IntrinSelect<int_wave_and, [IntrinArgIndex<0>, IntrinArgI8<0>]>,
    ///                     IntrinSelect<int_wave_or, [IntrinArgIndex<0>, IntrinArgI8<0>]>];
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
    pub static RULE = "dxil-duplicate-lowering", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let has_constant = |it: &&Lowering| it.selects.iter().any(|select| matches!(select, Select::Constant(..)));
    let sound = op.lowerings.iter().filter(has_constant).filter(|it| is_sound(cx, op, it));
    let lowerings: Vec<_> = sound.collect();
    for (count, later) in lowerings.iter().enumerate() {
        let is_same_call = |earlier: &&&Lowering| {
            let fits_both = |overload| [**earlier, *later].iter().all(|it| it.misfits(op, overload).is_empty());
            earlier.selects == later.selects && cx.valid_overloads(op).into_iter().any(fits_both)
        };
        let Some(earlier) = lowerings[..count].iter().find(is_same_call) else { continue };
        let constants = later.selects.iter().enumerate().filter_map(|(argument, select)| match *select {
            Select::Constant(_, value) => Some(op.constant_label(argument, value).unwrap_or(value.to_string())),
            _ => None,
        });
        let (first, second) = (&earlier.intrinsic.name, &later.intrinsic.name);
        let message =
            format!("`{first}` and `{second}` are lowered to the same call of `{}` ({})", op.name, commas(constants));
        let other = cx.text(op).location(Part::Selects(earlier.index));
        let finding = DraftFinding::new(&RULE, Part::Selects(later.index), message);
        cx.report(op, finding.related(other, "the same constants"));
    }
}

fn is_sound(cx: &Context<'_>, op: &Operation, lowering: &Lowering) -> bool {
    let index = lowering.index;
    let selects = (0..lowering.selects.len()).flat_map(|it| [Part::Select(index, it), Part::SelectValue(index, it)]);
    !selects.chain([Part::Lowering(index), Part::Selects(index)]).any(|part| cx.is_reported(op, part))
        && !lowering.selects.contains(&Select::Other)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn leaves_intrinsics_for_different_types() {
        check(
            &RULE,
            r#"
            def int_whole : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;
            def A : Unary<400> {
              let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI8<1>]>,
                                IntrinSelect<int_whole, [IntrinArgIndex<0>, IntrinArgI8<1>]>,
                                IntrinSelect<int_cos, [IntrinArgIndex<0>, IntrinArgI8<1>]>];
            //                                        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: `int_sin` and `int_cos`
              let arguments = [OverloadTy, Int8Ty];
              let overloads = [Overloads<DXIL1_0, [FloatTy, Int32Ty]>];
            }
            "#,
        );
    }
}
