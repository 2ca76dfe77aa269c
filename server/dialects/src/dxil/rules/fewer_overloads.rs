use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{List, NEWEST, Operation, Schema, in_force};
use crate::dxil::table::Row;
use crate::dxil::types::Type;
use crate::prose::{code_list, commas};

rule! {
    /// An operation lacks an overload that DXIL has.
    ///
    /// LLVM refuses shaders that DXC accepts. That may be deliberate.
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
    if op.position().is_none() || cx.has_fault_in(op, List::Overloads) || entry.items.iter().any(|ty| ty.is_unknown()) {
        return;
    }
    let is_lacking = |ty: &Type| ty.element().is_some() && !entry.items.iter().any(|it| it.element() == ty.element());
    let lacking: Vec<Type> = row.allowed().iter().copied().filter(is_lacking).collect();
    if lacking.is_empty() || entry.items.is_empty() {
        return;
    }
    let (text, items) = (cx.text(op), Part::Items(List::Overloads, index));
    let names: Option<Vec<_>> = lacking.iter().map(|&ty| text.words.ty(row.listed(ty))).collect();
    let functions = Vec::from_iter(lacking.iter().map(|&ty| op.function_name(Some(ty))));
    let part = if op.origin.schema == Schema::Mapping { Part::Item(List::Overloads, 0, 0) } else { items };
    let message = format!("`{}` lacks {}, which {row} has", op.name, code_list(&functions));
    let finding = Finding::new(&RULE, part, message).listing(functions);
    cx.report(op, finding.fix("Add DXIL's other overloads", Safety::Guess, text.append(items, names.map(commas))));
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
}
