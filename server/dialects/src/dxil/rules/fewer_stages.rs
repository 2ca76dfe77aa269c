use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{ALL_STAGES, List, Operation, STAGES};
use crate::dxil::table::Row;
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
    if entry.has(ALL_STAGES) || cx.has_fault_in(op, List::Stages) {
        return;
    }
    let mut lacking = if row.stages.is_some() { row.stage_names() } else { STAGES.to_vec() };
    lacking.retain(|stage| !entry.has(stage));
    if lacking.is_empty() {
        return;
    }
    let (text, part) = (cx.text(op), Part::Items(List::Stages, index));
    let message = match row.stages {
        Some(_) => format!("`{}` is not allowed in {}, but {row} is", op.name, code_list(&lacking)),
        None => format!("`{}` is allowed only in {}, but {row} in all stages", op.name, code_list(&entry.items)),
    };
    cx.report(
        op,
        Finding::new(&RULE, part, message).listing(lacking).change(
            text,
            text.words.items_of(row, List::Stages),
            Safety::Guess,
        ),
    );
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
            def DerivFineX : Unary<85> { let stages = [Stages<DXIL1_0, [pixel, library, compute, mesh]>]; }
            //                                                         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ info: `amplification` and `node`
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
}
