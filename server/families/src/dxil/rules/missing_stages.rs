use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::REMOVED;

rule! {
    /// An operation is allowed in no shader stage.
    ///
    /// LLVM's build stops when `stages` is unset or empty, or has an entry without a stage. An operation whose only
    /// stage is `removed` is never emitted.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    pub static RULE = "dxil-missing-stages", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let Some(stages) = &op.stages else { return };
    let (text, row) = (cx.text(op), op.row.as_deref());
    let title = "Add DXIL's stages";
    if stages.is_empty() {
        let message = format!("`{}` has no `stages`, so LLVM cannot emit it in any shader", op.name);
        let edits = row.and_then(|row| text.set_list(op, row, List::Stages));
        cx.report(op, DraftFinding::new(&RULE, Part::List(List::Stages), message).fix(title, Safety::Safe, edits));
    }
    for (index, entry) in stages.iter().enumerate().filter(|(_, entry)| entry.items.is_empty()) {
        let part = Part::Items(List::Stages, index);
        let message =
            format!("`{}` lists no stage for DXIL {}; to end an operation, list `{REMOVED}`", op.name, entry.version);
        let edits = row.and_then(|row| text.use_items_of(op, row, List::Stages, index));
        let safety = if stages.len() == 1 { Safety::Safe } else { Safety::Guess };
        cx.report(op, DraftFinding::new(&RULE, part, message).fix(title, safety, edits));
    }
    if !stages.is_empty() && stages.iter().all(|entry| entry.has(REMOVED) && entry.items.len() == 1) {
        let message = format!("`{}` is removed without ever having had a stage", op.name);
        cx.report(op, DraftFinding::new(&RULE, Part::Item(List::Stages, 0, 0), message));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_each_way_to_have_none() {
        check(
            &RULE,
            r#"
            def A : DXILOp<400, future> { let result = VoidTy; }
            //  ^ error: no `stages`
            def B : Op<401> { let stages = []; }
            //                             ^^ error: no `stages`
            def C : Op<402> { let stages = [Stages<DXIL1_0, []>]; }
            //                                              ^^ error: no stage for DXIL 1.0
            def D : Op<403> { let stages = [Stages<DXIL1_0, [removed]>]; }
            //                                               ^^^^^^^ error: without ever
            def E : Op<404> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [removed]>]; }
            "#,
        );
    }

    #[test]
    fn adds_the_stages_of_dxil() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def Discard : DXILOp<82, discard> { let arguments = [Int1Ty]; let result = VoidTy; }
            "#,
            &[("VoidTy;", "VoidTy; let stages = [Stages<DXIL1_0, [pixel]>];")],
        );
    }
}
