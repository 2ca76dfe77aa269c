use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::in_force;

rule! {
    /// An operation has `OverloadTy` and no overloads.
    ///
    /// LLVM checks a call's type only against a list that is not empty. So a type that DXIL does not have gets no
    /// error: LLVM emits a function for it, or crashes.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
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
    pub static RULE = "dxil-missing-overloads", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let Some(position) = op.position().filter(|_| !cx.is_list_reported(op, List::Overloads)) else { return };
    let (text, row) = (cx.text(op), op.row.as_deref());
    let title = "Add DXIL's overloads";
    let message = |when: &str| {
        let (name, class) = (&op.name, &op.class);
        format!(
            "`{name}` uses `OverloadTy` and has no overloads{when}, so nothing restricts the type of `dx.op.{class}`"
        )
    };
    if op.overloads.is_empty() {
        let edits = row.and_then(|row| text.set_list(op, row, List::Overloads));
        cx.report(op, DraftFinding::new(&RULE, Part::Type(position), message("")).fix(title, Safety::Unsafe, edits));
    }
    for (index, entry) in op.overloads.iter().enumerate().filter(|(_, entry)| entry.items.is_empty()) {
        // An empty entry does no harm while the operation has no stage.
        let is_offered = in_force(op.stage_entries(), entry.version).is_some_and(|(_, it)| it.has_a_stage());
        if is_offered || op.listed_overloads().next().is_none() {
            let part = Part::Items(List::Overloads, index);
            let edits = row.and_then(|row| text.use_items_of(op, row, List::Overloads, index));
            let message = message(&format!(" in DXIL {}", entry.version));
            cx.report(op, DraftFinding::new(&RULE, part, message).fix(title, Safety::Unsafe, edits));
        }
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_no_entry_and_an_empty_one() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let result = OverloadTy; }
            //                             ^^^^^^^^^^ warning: nothing restricts the type of `dx.op.future`
            def B : Unary<401> { let overloads = [Overloads<DXIL1_0, []>]; }
            //                                                       ^^ warning: in DXIL 1.0
            def C : Unary<402> {
              let overloads = [Overloads<DXIL1_0, [HalfTy]>, Overloads<DXIL1_6, []>];
              let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [removed]>];
            }
            "#,
        );
    }

    #[test]
    fn adds_the_overloads_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : DXILOp<13, unary> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[(
                "= OverloadTy;",
                "= OverloadTy;\n              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];",
            )],
        );
    }
}
