use tdlens_syntax::rule;

use super::{Context, Operation, Part};
use crate::dxil::model::OpcodeStatus;

rule! {
    /// Two operations have the same opcode.
    ///
    /// A driver tells the operations of a class apart by the opcode alone, and LLVM's generator stops at such a pair.
    /// The finding is on the operation that is less like DXIL's for that opcode.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Cos : DXILOp<12, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Sin : DXILOp<12, unary> {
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
    /// def Cos : DXILOp<12, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-duplicate-opcode", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let OpcodeStatus::Taken(keeper) = op.opcode_status else { return };
    let keeper = &cx.model.operations[keeper];
    let message = format!("`{}` has opcode {}, the same as `{}`", op.name, op.opcode, keeper.name);
    let finding = cx.finding_at_opcode(&RULE, op, message);
    let other = cx.text(keeper).location(Part::Opcode);
    cx.report(op, finding.related(other, format!("the opcode of `{}`", keeper.name)));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_the_later_of_two_unknown_opcodes() {
        check(
            &RULE,
            r#"
            def A : Op<400>;
            def B : Op<400>;
            //         ^^^ error: the same as `A`
            def C : Op<401>;
            "#,
        );
    }

    #[test]
    fn reports_the_one_that_is_unlike_dxil() {
        check(
            &RULE,
            r#"
            def Cos : Unary<13>;
            //              ^^ error: DXIL's `Cos` is 12
            def Sin : Unary<13>;
            "#,
        );
    }

    #[test]
    fn reports_the_one_that_is_out_of_order() {
        check(
            &RULE,
            r#"
            def A : Unary<25>;
            def B : Unary<29>;
            //            ^^ error: as `E`
            def C : Unary<27>;
            def D : Unary<28>;
            def E : Unary<29>;
            "#,
        );
    }

    #[test]
    fn reports_a_loop_once() {
        check(
            &RULE,
            r#"
            foreach i = 0...3 in def A # i : Op<400>;
            //                                  ^^^ error: `A1`
            "#,
        );
    }

    #[test]
    fn gives_the_opcode_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Cos : Unary<12>;
            def Sin : Unary<12>;
            "#,
            &[("Sin : Unary<12", "Sin : Unary<13")],
        );
    }
}
