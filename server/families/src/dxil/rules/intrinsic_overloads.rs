use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::lowering::Misfit;
use crate::dxil::overload::Overload;
use crate::dxil::types::Type;

rule! {
    /// An intrinsic cannot take an operation's overloads.
    ///
    /// An intrinsic for floating-point values is never called with an integer, nor the reverse. It is an error if an
    /// intrinsic fits no overload, and a warning if an overload fits none of the intrinsics.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-overloads", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let is_reported = |index| cx.is_reported(op, Part::Lowering(index)) || cx.is_reported(op, Part::Intrinsic(index));
    let lowerings: Vec<_> = op.lowerings.iter().filter(|it| !is_reported(it.index)).collect();
    if lowerings.is_empty() {
        return;
    }
    let overloads = cx.valid_overload_items(op);
    let refusal = |lowering: &Lowering, &(_, ty): &(Part, Type)| {
        cx.misfits(op, lowering, Overload::of(ty)).into_iter().find(|misfit| misfit.is_overloaded)
    };
    let refusals: Vec<Vec<Option<Misfit>>> =
        lowerings.iter().map(|lowering| overloads.iter().map(|it| refusal(lowering, it)).collect()).collect();
    let mut is_whole = lowerings.len() == op.lowerings.len();
    for (lowering, refusals) in lowerings.iter().zip(&refusals).filter(|(_, all)| all.iter().all(Option::is_some)) {
        let Some(Some(misfit)) = refusals.first() else { continue };
        let intrinsic = &lowering.intrinsic.name;
        let message = format!("the intrinsic `{intrinsic}` fits no overload of `{}`: it {}", op.name, misfit.clause());
        cx.mark_reported(op, [Part::Lowering(lowering.index)]);
        cx.report(op, DraftFinding::new(&RULE, Part::Intrinsic(lowering.index), message));
        is_whole = false;
    }
    let is_refused = |index: usize| is_whole && refusals.iter().all(|refusals| refusals[index].is_some());
    let Some(index) = (0..overloads.len()).find(|&index| is_refused(index)) else { return };
    let Some(misfit) = &refusals[0][index] else { return };
    let (part, ty) = overloads[index];
    let message = format!(
        "no intrinsic of `{}` gives `{}`: `{}` {}",
        op.name,
        op.function_name(Overload::of(ty)),
        lowerings[0].intrinsic.name,
        misfit.clause()
    );
    cx.report(op, DraftFinding::new(&RULE, part, message).warning_if(true));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn reports_float_against_integer() {
        check(
            &RULE,
            r#"
            def A : Unary<400> {
              let intrinsics = [IntrinSelect<int_sin>];
            //                               ^^^^^^^ error: passes a floating-point value as argument 1
              let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty]>];
            }
            def B : Unary<401> {
              let intrinsics = [IntrinSelect<int_cos>];
              let overloads = [Overloads<DXIL1_0, [FloatTy, Int32Ty]>];
            //                                              ^^^^^^^ warning: gives `dx.op.unary.i32`
            }
            "#,
        );
    }

    #[test]
    fn lets_intrinsics_share_the_overloads() {
        check(
            &RULE,
            r#"
            def int_sum : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;
            def A : Unary<400> {
              let intrinsics = [IntrinSelect<int_sin>, IntrinSelect<int_sum>];
              let overloads = [Overloads<DXIL1_0, [FloatTy, Int32Ty]>];
            }
            "#,
        );
    }
}
