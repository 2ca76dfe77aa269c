use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::early::EarlyItems;
use crate::dxil::model::ALL_STAGES;
use crate::prose::code_list;

rule! {
    /// An operation is allowed in a stage before DXIL allows it there.
    ///
    /// Some stages arrive later than their operation: compute, mesh and amplification shaders can take derivatives only
    /// from DXIL 1.6. LLVM would emit the call for earlier versions too, and DXC's validator rejects it.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def DerivFineX : DXILOp<85, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [amplification, compute, library, mesh, node, pixel]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def DerivFineX : DXILOp<85, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [library, node, pixel]>,
    ///                 Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-early-stage", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    if row.later_stages.is_empty() {
        return;
    }
    for (index, entry) in op.stage_entries().iter().enumerate() {
        let Some(early) = EarlyItems::find(cx, op, List::Stages, index) else { continue };
        let stages = early.items(|item| entry.items[item].as_str());
        let message = format!(
            "`{}` is allowed in {} from DXIL {}, but {row} {}",
            op.name,
            code_list(stages.iter().map(|it| it.item)),
            early.start,
            early.describe_versions(&stages)
        );
        let text = cx.text(op);
        let edits = if entry.has(ALL_STAGES) { text.use_items_of(op, row, List::Stages, index) } else { early.edits };
        let finding = DraftFinding::new(&RULE, early.part, message).listing(stages.iter().map(|it| it.item));
        cx.mark_reported(op, [Part::List(List::Stages)]);
        cx.report(op, finding.fix("Allow each stage from the version that has it", Safety::Unsafe, edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn is_one_finding_for_an_entry() {
        let source = r#"
            def DerivFineX : Unary<85> {
              let stages = [Stages<DXIL1_0, [pixel, library, node, compute, mesh, amplification]>];
            //                                                     ^^^^^^^ error: `compute`, `mesh` and `amplification` from DXIL 1.0, but DXIL's `DerivFineX` only from 1.6
            }
            "#;
        check(&RULE, source);
        let split = "[pixel, library, node]>,\n                            Stages<DXIL1_6, [pixel,";
        check_fix(&RULE, Safety::Unsafe, source, &[("[pixel,", split)]);
    }

    #[test]
    fn points_at_the_version_of_an_entry_that_adds_nothing_else() {
        let source = r#"
            def DerivFineX : Unary<85> {
              let stages = [Stages<DXIL1_0, [library, node, pixel]>,
                            Stages<DXIL1_5, [amplification, compute, library, mesh, node, pixel]>];
            //                     ^^^^^^^ error: from DXIL 1.5
            }
            "#;
        check(&RULE, source);
        check_fix(&RULE, Safety::Unsafe, source, &[("DXIL1_5", "DXIL1_6")]);
    }

    #[test]
    fn takes_a_stage_out_if_a_later_entry_has_it_in_time() {
        let source = "
            def DerivFineX : Unary<85> {
              let stages = [Stages<DXIL1_0, [compute, pixel]>,
                            Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>];
            }";
        check_fix(&RULE, Safety::Unsafe, source, &[("compute, ", "")]);
    }
}
