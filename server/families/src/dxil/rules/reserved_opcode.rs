use tdlens_syntax::rule;

use super::{Context, Operation};
use crate::dxil::model::OpcodeStatus;

rule! {
    /// An operation has an opcode that DXIL reserves.
    ///
    /// No operation has that opcode, so DXC's validator rejects every call.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<226, annotateHandle> {
    ///   let arguments = [HandleTy, ResPropsTy];
    ///   let result = HandleTy;
    ///   let stages = [Stages<DXIL1_6, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_6, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<216, annotateHandle> {
    ///   let arguments = [HandleTy, ResPropsTy];
    ///   let result = HandleTy;
    ///   let stages = [Stages<DXIL1_6, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_6, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-reserved-opcode", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if op.opcode_status == OpcodeStatus::Reserved {
        let message = format!("`{}` has opcode {}, which DXIL reserves", op.name, op.opcode);
        cx.report(op, cx.finding_at_opcode(&RULE, op, message));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn leaves_opcodes_past_the_table() {
        check(
            &RULE,
            r#"
            def A : Op<226>;
            //         ^^^ error: which DXIL reserves
            def B : Op<312>;
            "#,
        );
    }

    #[test]
    fn gives_the_opcode_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<230>;
            "#,
            &[("230", "13")],
        );
    }
}
