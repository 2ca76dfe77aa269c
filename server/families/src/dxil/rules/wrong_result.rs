use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part, Row};
use crate::dxil::model::Position;
use crate::dxil::types::Type;
use crate::edit;

rule! {
    /// An operation's result is not that of DXIL's.
    ///
    /// DXC's validator rejects a `dx.op` function that is declared with another result. Where the result is a struct
    /// such as `ResRet`, the overloads must list those structs.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def IsInf : DXILOp<9, isSpecialFloat> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def IsInf : DXILOp<9, isSpecialFloat> {
    ///   let arguments = [OverloadTy];
    ///   let result = Int1Ty;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-wrong-result", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    // Skip a result whose overload comes from an argument that is already reported.
    let has_finding = |position| cx.is_reported(op, Part::Type(position)) || cx.is_reported(op, Part::Arguments);
    if op.result == Some(Type::Overload) && op.position().is_some_and(has_finding) {
        return;
    }
    let Some(difference) = cx.difference(op, row, Position::Result, &cx.valid_overloads(op)) else { return };
    let (text, message) = (cx.text(op), difference.message(op, row));
    if op.result != Some(difference.pattern.written()) {
        let edits = text.retype(op, &[(Position::Result, difference.pattern.written())]);
        let finding = DraftFinding::new(&RULE, Part::RESULT, message);
        return cx.report(op, finding.fix("Use DXIL's result type", Safety::Unsafe, edits));
    }
    let mut misshapen = cx.valid_overload_items(op);
    misshapen.retain(|&(_, ty)| row.listed(ty) != ty);
    let edits = edit::all(misshapen.iter().map(|&(part, ty)| text.replace(part, text.words.ty(row.listed(ty)))));
    let part = misshapen.first().map_or(Part::RESULT, |&(part, _)| part);
    cx.mark_reported(op, misshapen.iter().map(|&(part, _)| part));
    cx.report(op, DraftFinding::new(&RULE, part, message).fix("List DXIL's result types", Safety::Unsafe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_a_fixed_result() {
        check(
            &RULE,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = Int1Ty;
            //             ^^^^^^ error: is `i1`, but DXIL's `Discard` has `void`
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }

    #[test]
    fn points_at_an_overload_of_the_wrong_shape() {
        check(
            &RULE,
            r#"
            def BufferLoad : DXILOp<68, bufferLoad> {
              let arguments = [HandleTy, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, FloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
            //                                                   ^^^^^^^ error: `%dx.types.ResRet.f32`
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_the_right_structs() {
        check(
            &RULE,
            r#"
            def BufferLoad : DXILOp<68, bufferLoad> {
              let arguments = [HandleTy, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
            }
            "#,
        );
    }

    #[test]
    fn changes_the_result() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def IsInf : DXILOp<9, isSpecialFloat> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("= OverloadTy", "= Int1Ty")],
        );
    }

    #[test]
    fn changes_the_overloads() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def BufferLoad : DXILOp<68, bufferLoad> {
              let arguments = [HandleTy, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, CBufRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
            }
            "#,
            &[("HalfTy, CBufRetFloatTy", "ResRetHalfTy, ResRetFloatTy")],
        );
    }
}
