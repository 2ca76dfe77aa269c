use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part};
use crate::dxil::model::UNKNOWN_CLASS;

rule! {
    /// An operation has the class `UnknownOpClass`.
    ///
    /// That record is a placeholder. The class is part of the function's name, and LLVM's build stops without one.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, UnknownOpClass> {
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
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-unknown-class", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if op.class == UNKNOWN_CLASS {
        let text = cx.text(op);
        let message = format!("`{}` has no class, so LLVM cannot name its `dx.op` function", op.name);
        let class = op.row.as_ref().and_then(|row| text.words.class(&row.class));
        cx.report(op, DraftFinding::new(&RULE, Part::Class, message).change(text, class, Safety::Safe));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_any_opcode() {
        check(
            &RULE,
            r#"
            def A : Op<400, UnknownOpClass>;
            //              ^^^^^^^^^^^^^^ error: has no class
            def Sin : Unary<13, UnknownOpClass>;
            //                  ^^^^^^^^^^^^^^ error: has no class
            def B : Op<401>;
            "#,
        );
    }

    #[test]
    fn gives_the_class_of_dxil() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def Sin : Unary<13, UnknownOpClass>;
            "#,
            &[("UnknownOpClass", "unary")],
        );
    }
}
