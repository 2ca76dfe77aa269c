use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{Operation, Verdict};

rule! {
    /// An operation has another class than DXIL gives its opcode.
    ///
    /// The class is part of the function's name, and DXC's validator rejects a call whose name does not go with its
    /// opcode.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def CountBits : DXILOp<31, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = Int32Ty;
    ///   let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def CountBits : DXILOp<31, unaryBits> {
    ///   let arguments = [OverloadTy];
    ///   let result = Int32Ty;
    ///   let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-wrong-class", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let Some(owner) = cx.model.table.row(op.opcode) else { return };
    if op.verdict != Verdict::WrongClass || cx.is_blamed(op, Part::Class) {
        return;
    }
    let message = format!(
        "`{}` would be emitted as `dx.op.{}`, but opcode {} is {owner}, which is `dx.op.{}`",
        op.name, op.class, op.opcode, owner.class
    );
    let text = cx.text(op);
    let safety = if op.row.is_some() { Safety::Unsafe } else { Safety::Guess };
    cx.report(op, Finding::new(&RULE, Part::Class, message).change(text, text.words.class(&owner.class), safety));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_only_the_class() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13, binary>;
            //                  ^^^^^^ error: which is `dx.op.unary`
            def Cosine : Unary<12, unaryBits>;
            //                     ^^^^^^^^^ error: as `dx.op.unaryBits`
            def Tan : Unary<14>;
            "#,
        );
    }

    #[test]
    fn is_one_finding_where_nothing_fits() {
        check(
            &RULE,
            r#"
            def A : Op<13, future>;
            //             ^^^^^^ error: DXIL's `Sin`
            "#,
        );
    }

    #[test]
    fn gives_the_class_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<13, binary>;
            "#,
            &[("binary", "unary")],
        );
    }
}
