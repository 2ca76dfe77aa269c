use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part};

rule! {
    /// An operation has no result type.
    ///
    /// `result` has no default, and LLVM's build stops without it. An operation that returns nothing says `VoidTy`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    pub static RULE = "dxil-missing-result", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if op.result.is_none() {
        let text = cx.text(op);
        let ty = op.row.as_ref().and_then(|row| text.words.ty(row.result.written()));
        let message = format!("`{}` has no result type, so LLVM cannot declare `dx.op.{}`", op.name, op.class);
        let finding = DraftFinding::new(&RULE, Part::RESULT, message);
        cx.report(op, finding.fix("Add DXIL's result type", Safety::Safe, text.set("result", ty)));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_an_unset_result() {
        check(
            &RULE,
            r#"
            def A : DXILOp<400, future> { let stages = [Stages<DXIL1_0, [pixel]>]; }
            //  ^ error: no result type
            def B : Unary<401> { let result = ?; }
            //                                ^ error: no result type
            def C : Op<402, barrier>;
            "#,
        );
    }

    #[test]
    fn adds_the_result_after_the_arguments() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty]; // condition
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
            &[("// condition", "// condition\n              let result = VoidTy;")],
        );
    }
}
