use tdlens_syntax::rule;

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{List, Operation, REMOVED, items};

rule! {
    /// One entry of `stages` has `removed` and a stage.
    ///
    /// `removed` ends the operation in every stage, so LLVM ignores the others.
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
    pub static RULE = "dxil-contradictory-stages", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (entry, item, _) in items(op.stage_entries()).filter(|(.., stage)| stage.as_str() == REMOVED) {
        let stages = &op.stage_entries()[entry];
        let Some(other) = stages.items.iter().find(|stage| stage.as_str() != REMOVED) else { continue };
        let message = format!("`{}` is both removed and allowed in `{other}` in DXIL {}", op.name, stages.version);
        cx.report(op, Finding::new(&RULE, Part::Item(List::Stages, entry, item), message));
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
            //                                                      ^^^^^^^ error: allowed in `pixel` in DXIL 1.0
            def B : Op<401> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [removed]>]; }
            "#,
        );
    }
}
