use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::{REMOVED, items};

rule! {
    /// One entry of `stages` has `removed` and a stage.
    ///
    /// `removed` is the empty set of stages. Alone it ends an operation, and beside other stages it means nothing.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Old : DXILOp<400, future> {
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>, Stages<DXIL1_6, [removed, pixel]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Old : DXILOp<400, future> {
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>, Stages<DXIL1_6, [removed]>];
    /// }
    /// ```
    pub static RULE = "dxil-contradictory-stages", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (entry, item, _) in items(op.stage_entries()).filter(|(.., stage)| stage.as_str() == REMOVED) {
        let stages = &op.stage_entries()[entry];
        let Some(other) = stages.items.iter().find(|stage| stage.as_str() != REMOVED) else { continue };
        let (name, part) = (&op.name, Part::Item(List::Stages, entry, item));
        let message = format!(
            "`removed` means nothing beside a stage: `{name}` is still allowed in `{other}` in DXIL {}",
            stages.version
        );
        let finding = DraftFinding::new(&RULE, part, message);
        cx.report(op, finding.fix("Drop `removed`", Safety::Guess, cx.text(op).remove(part)));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn leaves_removed_alone() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let stages = [Stages<DXIL1_0, [pixel, removed]>]; }
            //                                                      ^^^^^^^ warning: allowed in `pixel` in DXIL 1.0
            def B : Op<401> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [removed]>]; }
            "#,
        );
    }
}
