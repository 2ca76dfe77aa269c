use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};

rule! {
    /// Two entries of `overloads`, `stages` or `attributes` are for one version.
    ///
    /// LLVM takes overloads and stages from one entry only, so the other is lost. Two entries of attributes become
    /// two `case`s of one value in the generated code, which does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy]>, Overloads<DXIL1_0, [FloatTy]>];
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
    pub static RULE = "dxil-duplicate-version", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for list in List::ALL {
        let versions = op.versions(list);
        for (index, version) in versions.iter().enumerate() {
            let Some(first) = versions[..index].iter().position(|it| it == version) else { continue };
            let text = cx.text(op);
            let effect = match list {
                List::Attributes => ", and LLVM's generated code does not compile with both",
                _ => ", and LLVM uses only one",
            };
            let message = format!("`{}` has two entries of `{}` for DXIL {version}{effect}", op.name, list.field());
            let value = |entry| text.trace(Part::Items(list, entry)).map(|it| it.value());
            let edits = text.remove(Part::VersionEntry(list, index)).filter(|_| value(first) == value(index));
            let finding = DraftFinding::new(&RULE, Part::Version(list, index), message)
                .related(text.location(Part::Version(list, first)), "the first entry")
                .fix("Remove the repeated entry", Safety::Safe, edits);
            cx.mark_reported(op, [Part::List(list)]);
            cx.report(op, finding);
        }
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_each_list() {
        check(
            &RULE,
            r#"
            def A : Unary<400> {
              let overloads = [Overloads<DXIL1_0, [HalfTy]>, Overloads<DXIL1_0, [FloatTy]>];
            //                                                         ^^^^^^^ error: `overloads` for DXIL 1.0
              let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_0, [mesh]>];
            //                                               ^^^^^^^ error: `stages`
              let attributes = [Attributes<DXIL1_0, [ReadNone]>, Attributes<DXIL1_0, [NoDuplicate]>];
            //                                                              ^^^^^^^ error: `attributes`
            }
            def B : Op<401> { let stages = [Stages<DXIL1_2, [pixel, mesh]>, Stages<DXIL1_0, [pixel]>]; }
            "#,
        );
    }

    #[test]
    fn removes_an_equal_entry() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def A : Op<400> { let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_0, [pixel]>]; }
            "#,
            &[(", Stages<DXIL1_0, [pixel]>", "")],
        );
    }
}
