use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::{ALL_STAGES, STAGES};
use crate::dxil::overload::{Arrival, describe_arrivals};
use crate::prose::code_list;

rule! {
    /// An operation is allowed in fewer stages than in DXIL.
    ///
    /// LLVM refuses shaders that DXC accepts. That may be deliberate.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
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
    pub static RULE = "dxil-fewer-stages", Info;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let live = op.stage_entries().iter().enumerate().filter(|(_, entry)| entry.has_a_stage());
    let Some((index, entry)) = live.max_by_key(|(_, entry)| entry.version) else { return };
    if entry.has(ALL_STAGES) || cx.is_list_reported(op, List::Stages) {
        return;
    }
    let span = op.span_of(List::Stages, index);
    let stages = if row.stages.is_some() { row.stage_names() } else { STAGES.to_vec() };
    let stages = stages.into_iter().map(|item| Arrival { item, since: row.since_of_stage(item) });
    let lacking: Vec<_> = stages.filter(|it| !entry.has(it.item) && it.since < span.end).collect();
    if lacking.is_empty() {
        return;
    }
    let message = match row.stages {
        Some(_) => format!("`{}` lacks stages that {row} has: {}", op.name, describe_arrivals(&lacking, span.start)),
        None => format!("`{}` is allowed only in {}, but {row} in all stages", op.name, code_list(&entry.items)),
    };
    let edits = cx.text(op).use_items_of(op, row, List::Stages, index);
    let finding = DraftFinding::new(&RULE, Part::Items(List::Stages, index), message);
    cx.report(op, finding.listing(lacking.iter().map(|it| it.item)).fix("Use DXIL's stages", Safety::Guess, edits));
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
            def Sin : Unary<13> { let stages = [Stages<DXIL1_0, [pixel]>]; }
            //                                                  ^^^^^^^ info: in all stages
            def DerivFineX : Unary<85> { let stages = [Stages<DXIL1_0, [pixel, library]>]; }
            //                                                         ^^^^^^^^^^^^^^^^ info: `node`, and `amplification`, `compute` and `mesh` from DXIL 1.6
            def Cos : Unary<12> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_2, [all_stages]>, Stages<DXIL1_6, [removed]>]; }
            "#,
        );
    }

    #[test]
    fn gives_the_stages_of_dxil() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            def Sin : DXILOp<13, unary> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [pixel]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("pixel", "all_stages")],
        );
    }

    #[test]
    fn gives_each_stage_from_its_own_version() {
        let source = "
            def DerivFineX : Unary<85> {
              let stages = [Stages<DXIL1_0, [library, pixel]>];
            }";
        let later = "Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>";
        let entries = format!("[library, node, pixel]>,\n                            {later}");
        check_fix(&RULE, Safety::Guess, source, &[("[library, pixel]>", &entries)]);
    }
}
