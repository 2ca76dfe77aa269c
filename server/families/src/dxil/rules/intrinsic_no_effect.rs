use tdlens_syntax::rule;

use super::{Context, Lowering, Operation};
use crate::dxil::types::Type;

rule! {
    /// The intrinsic of an operation without a result claims to have no effect.
    ///
    /// A call that returns nothing and writes no memory counts as dead code, so it may be gone before it is lowered.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_kill : Intrinsic<[], [llvm_i1_ty], [IntrNoMem]>;
    /// def Discard : DXILOp<82, discard> {
    ///   let intrinsics = [IntrinSelect<int_kill>];
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_kill : Intrinsic<[], [llvm_i1_ty], []>;
    /// def Discard : DXILOp<82, discard> {
    ///   let intrinsics = [IntrinSelect<int_kill>];
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-no-effect", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let intrinsic = &lowering.intrinsic;
    let Some(property) = ["IntrNoMem", "IntrReadMem"].into_iter().find(|it| intrinsic.has(it)) else { return };
    let is_kept = intrinsic.has("IntrHasSideEffects") || intrinsic.has("IntrNoReturn");
    if op.result == Some(Type::Void) && intrinsic.results.is_empty() && !is_kept {
        let message = format!(
            "`{}` returns nothing, but its intrinsic `{}` is `{property}`, so calls may be dropped",
            op.name, intrinsic.name
        );
        cx.report(op, cx.finding_at_intrinsic(&RULE, lowering, message));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn leaves_an_intrinsic_with_side_effects() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], [], [IntrNoMem]>;
            def int_b : Intrinsic<[], [], [IntrNoMem, IntrHasSideEffects]>;
            def A : Op<400> { let intrinsics = [IntrinSelect<int_a>, IntrinSelect<int_b>]; }
            //                                               ^^^^^ warning: is `IntrNoMem`
            "#,
        );
    }
}
