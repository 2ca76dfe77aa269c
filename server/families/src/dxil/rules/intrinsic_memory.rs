use tdlens_syntax::{Safety, rule};

use super::{Context, List, Lowering, Operation, Part};
use crate::dxil::edit;

rule! {
    /// An operation is `ReadNone`, and its intrinsic may touch memory.
    ///
    /// Most optimisations run before the intrinsic is lowered. Without `IntrNoMem` they cannot merge, move or drop
    /// its calls.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], []>;
    /// def Frac : DXILOp<22, unary> {
    ///   let intrinsics = [IntrinSelect<int_frac>];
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
    /// def int_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
    /// def Frac : DXILOp<22, unary> {
    ///   let intrinsics = [IntrinSelect<int_frac>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-memory", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let intrinsic = &lowering.intrinsic;
    let Some((entry, item)) = op.attribute("ReadNone").filter(|_| !intrinsic.has("IntrNoMem")) else { return };
    if cx.is_reported(op, Part::Item(List::Attributes, entry, item)) {
        return;
    }
    let record = cx.records.record(intrinsic.record);
    let says_otherwise = intrinsic.properties.iter().any(|it| it.as_str().contains("Mem"));
    let edits = edit::add_property(cx.records, record, "IntrNoMem").filter(|_| !says_otherwise);
    let message = format!("`{}` is `ReadNone`, but its intrinsic `{}` lacks `IntrNoMem`", op.name, intrinsic.name);
    let finding = cx.finding_at_intrinsic(&RULE, lowering, message);
    cx.report(op, finding.fix("Add `IntrNoMem` to the intrinsic", Safety::Unsafe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn points_at_the_intrinsic() {
        check(
            &RULE,
            r#"
            def int_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], []>;
            def Frac : DXILOp<22, unary> {
              let intrinsics = [IntrinSelect<int_frac>];
            //                               ^^^^^^^^ warning: lacks `IntrNoMem`
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_an_operation_that_may_read() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>]>;
            def A : Unary<400> { let intrinsics = [IntrinSelect<int_a>]; let attributes = []; }
            "#,
        );
    }

    #[test]
    fn adds_the_property() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def int_frac : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], []>;
            def Frac : DXILOp<22, unary> {
              let intrinsics = [IntrinSelect<int_frac>];
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("[]>", "[IntrNoMem]>")],
        );
    }
}
