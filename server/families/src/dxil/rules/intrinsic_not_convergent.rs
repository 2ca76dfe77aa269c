use tdlens_syntax::{Safety, rule};

use super::{Context, Lowering, Operation, Part};
use crate::dxil::edit;
use crate::dxil::operands::convergence;

rule! {
    /// The intrinsic of a wave, quad or barrier operation, or of one that takes derivatives, is not convergent.
    ///
    /// What such an operation does depends on which lanes reach it together. Without `IntrConvergent`, optimisations
    /// may move the call into or out of a branch.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_sync : Intrinsic<[], [llvm_i32_ty], []>;
    /// def Barrier : DXILOp<80, barrier> {
    ///   let intrinsics = [IntrinSelect<int_sync>];
    ///   let arguments = [Int32Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [NoDuplicate]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_sync : Intrinsic<[], [llvm_i32_ty], [IntrConvergent]>;
    /// def Barrier : DXILOp<80, barrier> {
    ///   let intrinsics = [IntrinSelect<int_sync>];
    ///   let arguments = [Int32Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [NoDuplicate]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-not-convergent", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let intrinsic = &lowering.intrinsic;
    let Some(reason) = convergence(&op.class, op.row.as_deref()) else { return };
    if intrinsic.has("IntrConvergent") || cx.is_reported(op, Part::Class) {
        return;
    }
    let record = cx.records.record(intrinsic.record);
    let message = format!("`{}` {reason}, but its intrinsic `{}` lacks `IntrConvergent`", op.name, intrinsic.name);
    let edits = edit::add_property(cx.records, record, "IntrConvergent");
    let finding = cx.finding_at_intrinsic(&RULE, lowering, message);
    cx.report(op, finding.fix("Add `IntrConvergent` to the intrinsic", Safety::Unsafe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn goes_by_the_class() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], []>;
            def int_b : Intrinsic<[], [], [IntrConvergent]>;
            def int_c : Intrinsic<[], []>;
            def A : Op<400, waveAnyTrue> { let intrinsics = [IntrinSelect<int_a>, IntrinSelect<int_b>]; }
            //                                                            ^^^^^ warning: a wave operation
            def C : Op<401> { let intrinsics = [IntrinSelect<int_c>]; }
            def DerivFineX : Unary<85> { let intrinsics = [IntrinSelect<int_sin>]; let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>]; }
            //                                                          ^^^^^^^ warning: takes derivatives
            "#,
        );
    }

    #[test]
    fn adds_the_property() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def int_sync : Intrinsic<[], [llvm_i32_ty], []>;
            def Barrier : DXILOp<80, barrier> {
              let intrinsics = [IntrinSelect<int_sync>];
              let arguments = [Int32Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [NoDuplicate]>];
            }
            "#,
            &[("[]>", "[IntrConvergent]>")],
        );
    }
}
