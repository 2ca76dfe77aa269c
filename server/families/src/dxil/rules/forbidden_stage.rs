use tdlens_syntax::{Safety, Symbol, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::{ALL_STAGES, STAGES, items};
use crate::prose::code_list;

rule! {
    /// An operation is allowed in a stage where DXIL forbids it.
    ///
    /// LLVM would emit it there instead of refusing the shader, and DXC's validator rejects it.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel, compute]>];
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
    pub static RULE = "dxil-forbidden-stage", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let is_known = |stage: Symbol| stage.as_str() == ALL_STAGES || STAGES.contains(&stage.as_str());
    for (entry, item, stage) in items(op.stage_entries()).filter(|&(.., it)| !row.allows_stage(it) && is_known(it)) {
        let (text, part) = (cx.text(op), Part::Item(List::Stages, entry, item));
        let message =
            format!("`{}` is allowed in `{stage}`, but {row} only in {}", op.name, code_list(row.stage_names()));
        let finding = DraftFinding::new(&RULE, part, message);
        let finding = if op.stage_entries()[entry].items.iter().any(|&it| row.allows_stage(it)) {
            finding.fix(format!("Remove `{stage}`"), Safety::Unsafe, text.remove(part))
        } else {
            let edits = text.use_items_of(op, row, List::Stages, entry);
            finding.fix("Use DXIL's stages", Safety::Unsafe, edits)
        };
        cx.report(op, finding);
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn points_at_the_stage() {
        check(
            &RULE,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel, compute]>];
            //                                      ^^^^^^^ error: only in `pixel`
            }
            "#,
        );
    }

    #[test]
    fn leaves_removed_and_stages_that_it_does_not_know() {
        check(
            &RULE,
            r#"
            def novel : DXILShaderStage;
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel, novel]>, Stages<DXIL1_8, [removed]>];
            }
            "#,
        );
    }

    #[test]
    fn removes_the_stage() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel, compute]>];
            }
            "#,
            &[(", compute", "")],
        );
    }

    #[test]
    fn narrows_all_stages() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [all_stages]>];
            }
            "#,
            &[("all_stages", "pixel")],
        );
    }
}
