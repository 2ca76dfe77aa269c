use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{Operation, Verdict};

rule! {
    /// An operation has the opcode of another of DXIL's operations.
    ///
    /// Its name, class and types show which operation it is meant to be. Where both are of one class the call is
    /// valid and computes something else; only the name tells, so that is a warning. An opcode that is negative or
    /// does not fit an `i32` is reported too.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<218, annotateHandle> {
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
    pub static RULE = "dxil-wrong-opcode", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if op.verdict != Verdict::WrongOpcode {
        return;
    }
    let owner = cx.model.table.row(op.opcode);
    let meaning =
        owner.map_or("outside the range of opcodes".to_owned(), |owner| format!("{owner} of class `{}`", owner.class));
    let advice = op.row.as_ref().map_or(String::new(), |row| format!("; {row} is {}", row.opcode));
    let message = format!("`{}` has opcode {}, which is {meaning}{advice}", op.name, op.opcode);
    let finding = Finding::new(&RULE, Part::Opcode, message)
        .warning_if(owner.is_some_and(|owner| owner.class == op.class))
        .change(cx.text(op), op.row.as_ref().map(|row| row.opcode.to_string()), Safety::Unsafe);
    cx.report(op, finding);
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn knows_an_operation_by_its_name() {
        check(
            &RULE,
            r#"
            def Sin : Unary<14>;
            //              ^^ warning: DXIL's `Sin` is 13
            def Cos : Unary<35>;
            //              ^^ error: DXIL's `FMax` of class `binary`
            "#,
        );
    }

    #[test]
    fn knows_an_operation_by_its_types() {
        check(
            &RULE,
            r#"
            def Kill : Op<81, discard> {
            //            ^^ error: DXIL's `Discard` is 82
              let arguments = [Int1Ty];
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }

    #[test]
    fn reports_what_is_no_opcode() {
        check(
            &RULE,
            r#"
            def A : Op<-1>;
            //         ^^ error: outside
            def B : Op<4294967296>;
            //         ^^^^^^^^^^ error: outside
            "#,
        );
    }

    #[test]
    fn leaves_other_names_and_unknown_opcodes() {
        check(
            &RULE,
            r#"
            def Sine : Unary<13>;
            def Cos : Unary<400>;
            "#,
        );
    }

    #[test]
    fn gives_the_opcode_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<14>;
            "#,
            &[("14", "13")],
        );
    }
}
