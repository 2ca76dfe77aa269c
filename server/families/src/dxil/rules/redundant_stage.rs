use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::{ALL_STAGES, items};

rule! {
    /// One entry of `stages` lists a stage twice, or beside `all_stages`.
    ///
    /// It has no effect. Often another stage was meant, or `all_stages` was meant to go.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel, pixel]>];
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
    pub static RULE = "dxil-redundant-stage", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if cx.is_list_reported(op, List::Stages) {
        return;
    }
    for (entry, item, stage) in items(op.stage_entries()) {
        let stages = &op.stage_entries()[entry];
        let how = if stages.items[..item].contains(&stage) {
            "twice"
        } else if stages.has(ALL_STAGES) && stage.as_str() != ALL_STAGES {
            "beside `all_stages`"
        } else {
            continue;
        };
        let part = Part::Item(List::Stages, entry, item);
        let finding = DraftFinding::new(&RULE, part, format!("`{}` lists `{stage}` {how}", op.name));
        cx.report(op, finding.fix(format!("Remove `{stage}`"), Safety::Safe, cx.text(op).remove(part)));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn looks_within_one_entry() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let stages = [Stages<DXIL1_0, [pixel, pixel]>]; }
            //                                                      ^^^^^ warning: twice
            def B : Op<401> { let stages = [Stages<DXIL1_0, [mesh, all_stages]>]; }
            //                                               ^^^^ warning: beside
            def C : Op<402> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_5, [all_stages]>]; }
            "#,
        );
    }

    #[test]
    fn removes_it() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel, pixel]>];
            }
            "#,
            &[(", pixel", "")],
        );
    }
}
