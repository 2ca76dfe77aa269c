use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::{NEWEST, Schema, in_force};
use crate::dxil::overload::{Arrival, Overload, describe_arrivals};
use crate::dxil::types::{Scalar, Type};
use crate::dxil::vocabulary::spell;

rule! {
    /// An operation lacks an overload that DXIL has.
    ///
    /// LLVM refuses shaders that DXC accepts. That may be deliberate. An `i8` overload is never asked for, because no
    /// type of HLSL gives it.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>];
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
    pub static RULE = "dxil-fewer-overloads", Info;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let Some((index, entry)) = in_force(&op.overloads, NEWEST) else { return };
    let has_unknown_type = entry.items.iter().any(|ty| ty.is_unknown());
    if op.position().is_none() || cx.is_list_reported(op, List::Overloads) || has_unknown_type {
        return;
    }
    let span = op.span_of(List::Overloads, index);
    // No type of HLSL is an `i8`, so no shader needs that overload.
    let is_lacking = |ty: Type| ty != Type::Scalar(Scalar::I8) && entry.items.iter().all(|it| it.bare() != ty);
    let lacking: Vec<_> = row.scalars().filter(|it| is_lacking(it.item) && it.since < span.end).collect();
    if lacking.is_empty() || entry.items.is_empty() {
        return;
    }
    let functions = Vec::from_iter(lacking.iter().map(|it| it.map(|ty| op.function_name(Overload::of(ty)))));
    let part = match op.origin.schema {
        Schema::Mapping => Part::Item(List::Overloads, 0, 0),
        _ => Part::Items(List::Overloads, index),
    };
    let message = format!("`{}` lacks {}, which {row} has", op.name, describe_arrivals(&functions, span.start));
    let text = cx.text(op);
    let added = spell(lacking, |ty| text.words.ty(row.listed(ty)));
    let edits = text.item_names(List::Overloads, index).zip(added).and_then(|(kept, added)| {
        let kept = kept.into_iter().map(|item| Arrival { item, since: entry.version });
        text.set_items(op, List::Overloads, index, &kept.chain(added).collect::<Vec<_>>())
    });
    let finding = DraftFinding::new(&RULE, part, message).listing(functions.iter().map(|it| &it.item));
    cx.report(op, finding.fix("Add DXIL's other overloads", Safety::Guess, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn looks_at_the_newest_entry() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [FloatTy]>]; }
            //                                                        ^^^^^^^^^ info: lacks `dx.op.unary.f16`
            def Cos : Unary<12> { let overloads = [Overloads<DXIL1_2, [HalfTy, FloatTy]>, Overloads<DXIL1_0, [FloatTy]>]; }
            "#,
        );
    }

    #[test]
    fn adds_them() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            def Sin : DXILOp<13, unary> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("[FloatTy]", "[FloatTy, HalfTy]")],
        );
    }

    #[test]
    fn does_not_ask_for_i8() {
        check(
            &RULE,
            r#"
            def WaveActiveBit : Op<120, waveActiveBit> {
              let arguments = [OverloadTy, Int8Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty, Int64Ty]>];
            }
            "#,
        );
    }

    #[test]
    fn a_later_overload_gets_an_entry_of_its_own() {
        let source = "
            def IsInf : Unary<9, isSpecialFloat> {
              let result = Int1Ty;
              let overloads = [Overloads<DXIL1_0, [FloatTy]>];
            }";
        let added = ">,\n                               Overloads<DXIL1_9, [FloatTy, HalfTy]>];";
        check_fix(&RULE, Safety::Guess, source, &[(">];", added)]);
    }
}
