use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::Position;
use crate::dxil::overload::Overload;
use crate::dxil::pattern::Pattern;
use crate::dxil::types::Type;
use crate::edit;

rule! {
    /// The overload follows the result where DXIL takes it from an argument, or the reverse.
    ///
    /// The suffix then names the wrong type: `dx.op.isSpecialFloat.i1` for a test of a `float`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def IsInf : DXILOp<9, isSpecialFloat> {
    ///   let arguments = [FloatTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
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
    pub static RULE = "dxil-confused-overload", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let (Some(ours), Some(theirs)) = (op.position(), row.position()) else { return };
    let Some(fixed) = op.type_at(theirs).filter(|ty| ty.element().is_some()) else { return };
    let is_same_side = (ours == Position::Result) == (theirs == Position::Result);
    if is_same_side || !matches!(row.pattern(ours), Some(Pattern::Fixed(_))) {
        return;
    }
    let overloads = cx.valid_overload_items(op);
    let Some(&(_, stray)) = overloads.iter().find(|(_, ty)| ty.element() != fixed.element()) else { return };
    let Some(emitted) = op.declaration(Overload::of(stray)) else { return };
    let Some(first) = row.main_overloads().first().copied() else { return };
    let wanted = row.declaration(if row.allows(fixed) { Overload::of(fixed) } else { first.item });
    let message = format!(
        "`{}` takes its suffix from {ours}, and DXIL from {theirs}: LLVM would emit `{emitted}` where DXIL wants `{wanted}`",
        op.name
    );
    let text = cx.text(op);
    let dxil_type =
        |(position, ty): (Position, Type)| Some((position, row.pattern(position)?.written())).filter(|it| it.1 != ty);
    let changes: Vec<_> = op.types().filter_map(dxil_type).collect();
    let list = (!overloads.iter().all(|&(_, ty)| row.allows(ty))).then(|| text.set_list(op, row, List::Overloads));
    let edits = edit::all([text.retype(op, &changes)].into_iter().chain(list));
    cx.mark_reported(op, changes.iter().map(|&(position, _)| Part::Type(position)));
    cx.mark_overloads_reported(op);
    let finding = DraftFinding::new(&RULE, Part::Type(ours), message);
    cx.report(op, finding.fix("Overload it as DXIL does", Safety::Unsafe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_the_result_for_an_argument() {
        check(
            &RULE,
            r#"
            def IsInf : DXILOp<9, isSpecialFloat> {
              let arguments = [FloatTy];
              let result = OverloadTy;
            //             ^^^^^^^^^^ error: .i1(i32, float)` where DXIL wants `declare i1 @dx.op.isSpecialFloat.f32(
              let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn reports_an_argument_for_the_result() {
        check(
            &RULE,
            r#"
            def MakeDouble : DXILOp<101, makeDouble> {
              let arguments = [OverloadTy, OverloadTy];
            //                 ^^^^^^^^^^ error: @dx.op.makeDouble.f64
              let result = DoubleTy;
              let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_another_spelling_of_the_same_function() {
        check(
            &RULE,
            r#"
            def ThreadId : DXILOp<93, threadId> {
              let arguments = [OverloadTy];
              let result = Int32Ty;
              let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [compute, mesh, amplification, node]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn moves_the_overload() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def IsInf : DXILOp<9, isSpecialFloat> {
              let arguments = [FloatTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[
                ("[Int1Ty]", "[FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]"),
                ("= OverloadTy", "= Int1Ty"),
                ("= [FloatTy]", "= [OverloadTy]"),
            ],
        );
    }
}
