use tdlens_syntax::rule;

use super::{Context, DraftFinding, Operation, Part};
use crate::dxil::evidence::has_name;
use crate::dxil::model::OpcodeStatus;

rule! {
    /// An operation has the opcode of another of DXIL's operations.
    ///
    /// Its name, intrinsics, class and types show which operation it is meant to be. There is a fix only where they
    /// clearly agree. If both operations are of one class, the call is valid but computes something else. Only the
    /// names reveal that mistake, so it is a warning. A number that is neither a core opcode nor an experimental one is
    /// reported too. Experimental opcodes start at 0x80000000, and may be written as the negative numbers that IR
    /// prints.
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
    let owner = cx.model.table.row(op.opcode);
    if let Some((owner, rival)) = owner.filter(|owner| owner.class == op.class).zip(cx.model.rival_of(op)) {
        let witness = if has_name(op, rival) { "it" } else { "its intrinsic" };
        let message = format!(
            "`{}` has the opcode of {owner} ({}), but {witness} is named like {rival} ({})",
            op.name, owner.opcode, rival.opcode
        );
        return cx.report(op, DraftFinding::new(&RULE, Part::Opcode, message).warning_if(true));
    }
    if op.opcode_status != OpcodeStatus::WrongOpcode {
        return;
    }
    let meaning =
        owner.map_or("outside the range of opcodes".to_owned(), |owner| format!("{owner} of class `{}`", owner.class));
    let message = format!("`{}` has opcode {}, which is {meaning}", op.name, op.opcode);
    let has_same_class = owner.is_some_and(|owner| owner.class == op.class);
    cx.report(op, cx.finding_at_opcode(&RULE, op, message).warning_if(has_same_class));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, fixture};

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

    #[test]
    fn knows_an_operation_by_its_intrinsic() {
        let source = "def Sine : Unary<14> { let intrinsics = [IntrinSelect<int_sin>]; }";
        check_fix(&RULE, Safety::Unsafe, source, &[("14", "13")]);
    }

    #[test]
    fn has_no_fix_where_the_intrinsic_suits_the_opcode() {
        let source = r#"
            def Sin : Unary<12> { let intrinsics = [IntrinSelect<int_cos>]; }
            //              ^^ warning: the opcode of DXIL's `Cos` (12), but it is named like DXIL's `Sin` (13)
            "#;
        check(&RULE, source);
        assert!(fixture(source).findings()[0].fixes.is_empty());
    }

    #[test]
    fn knows_experimental_opcodes_with_and_without_a_sign() {
        check(
            &RULE,
            r#"
            def DXIL1_10 : Version<1, 10>;
            foreach name = ["debugBreak", "isDebuggingEnabled", "nop"] in def name : DXILOpClass;
            let stages = [Stages<DXIL1_10, [all_stages]>] in {
              def DebugBreak : Op<0x80000021, debugBreak> { let attributes = [Attributes<DXIL1_10, [NoDuplicate]>]; }
              def IsDebuggingEnabled : Op<-2147483614, isDebuggingEnabled> { let result = Int1Ty; }
              def Twin : Op<2147483682, future>;
            //              ^^^^^^^^^^ error[dxil-duplicate-opcode]: has opcode 0x80000022
              def Newer : Op<0x80000100, future>;
              def Gap : Op<0x80000020, future>;
            //             ^^^^^^^^^^ error[dxil-reserved-opcode]:
              def ExperimentalNop : Op<0x80000001, nop> { let attributes = [Attributes<DXIL1_10, [ReadNone]>]; }
            //                         ^^^^^^^^^^ error: DXIL's `ExperimentalNop` is 0x80000000
            }
            "#,
        );
    }
}
