use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part};
use crate::dxil::model::OpcodeStatus;

rule! {
    /// An operation has another class than DXIL gives its opcode.
    ///
    /// The class is part of the function's name, and DXC's validator rejects a call whose name does not go with its
    /// opcode. Where the record's name, intrinsics and signature do not tell whether the class or the opcode is the
    /// mistake, the finding names both and has no fix.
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
    let is_wrong =
        matches!(op.opcode_status, OpcodeStatus::WrongClass | OpcodeStatus::Undecided(_)) && op.class != owner.class;
    if !is_wrong || cx.is_reported(op, Part::Class) {
        return;
    }
    let message = format!(
        "`{}` would be emitted as `dx.op.{}`, but opcode {} is {owner}, which is `dx.op.{}`",
        op.name, op.class, op.opcode, owner.class
    );
    if let Some(rival) = cx.model.rival_of(op) {
        let message = format!("{message}; or the opcode is wrong, as the record also fits {rival} ({})", rival.opcode);
        return cx.report(op, DraftFinding::new(&RULE, Part::Class, message));
    }
    let text = cx.text(op);
    let safety = if op.row.is_some() { Safety::Unsafe } else { Safety::Guess };
    cx.report(op, DraftFinding::new(&RULE, Part::Class, message).change(text, text.words.class(&owner.class), safety));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, fixture};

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

    #[test]
    fn a_class_that_brings_its_signature_along_does_not_outvote_the_opcode() {
        let source = r#"
            def int_top_signed_bit : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [IntrNoMem]>;
            def TopSignedBit : Op<34, unary> {
            //                        ^^^^^ error: which is `dx.op.unaryBits`
              let intrinsics = [IntrinSelect<int_top_signed_bit>];
              let arguments = [OverloadTy];
              let result = OverloadTy;
            //             ^^^^^^^^^^ error[dxil-wrong-result]: has `i32`
              let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#;
        check(&RULE, source);
        let fixes = fixture(source).findings().into_iter().flat_map(|it| it.fixes);
        assert_eq!(Vec::from_iter(fixes.map(|fix| fix.edits[0].text.clone())), ["unaryBits", "Int32Ty"]);
    }

    #[test]
    fn a_tie_has_no_fix() {
        let source = r#"
            def A : Unary<34, unary> { let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>]; }
            //                ^^^^^ error: or the opcode is wrong, as the record also fits DXIL's `Bfrev` (30)
            def B : Unary<94, threadId> {
            //                ^^^^^^^^ error: also fits DXIL's `ThreadId` (93)
              let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [compute]>];
            }
            // Nothing of the signature suits opcode 37, but no name speaks for the class either.
            def SMax : Op<37, waveAnyTrue> { let arguments = [Int1Ty]; let result = Int1Ty; }
            //                ^^^^^^^^^^^ error: also fits DXIL's `WaveAnyTrue` (113)
            // The name has words of both operations.
            def WaveCountbits : Unary<135, unaryBits> {
            //                             ^^^^^^^^^ error: also fits DXIL's `Countbits` (31)
              let result = Int32Ty;
              let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>];
            }
            "#;
        check(&RULE, source);
        assert!(fixture(source).findings().iter().all(|it| it.fixes.is_empty()));
    }
}
