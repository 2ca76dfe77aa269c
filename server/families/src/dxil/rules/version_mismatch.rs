use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};

rule! {
    /// An operation's overloads and stages start in different versions.
    ///
    /// LLVM needs an entry in each list, so it cannot emit the operation in the versions between.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
    ///   let arguments = [Int32Ty, Int32Ty, Int32Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_4, [Int32Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_4, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
    ///   let arguments = [Int32Ty, Int32Ty, Int32Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_4, [Int32Ty]>];
    ///   let stages = [Stages<DXIL1_4, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_4, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-version-mismatch", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let (Some(overloads), Some(stages)) = (op.start(List::Overloads), op.start(List::Stages)) else { return };
    let has_finding = |list| {
        let mut parts =
            (0..op.versions(list).len()).flat_map(|entry| [Part::Version(list, entry), Part::Items(list, entry)]);
        parts.any(|part| cx.is_reported(op, part))
    };
    if overloads.1 == stages.1 || has_finding(List::Overloads) || has_finding(List::Stages) {
        return;
    }
    let since = op.row.as_ref().map(|row| row.since);
    let mut lists = [(List::Overloads, overloads), (List::Stages, stages)];
    if since == Some(overloads.1) {
        lists.reverse();
    }
    let [(wrong, (entry, _)), (correct, (correct_entry, version))] = lists;
    let text = cx.text(op);
    let message =
        format!("the overloads of `{}` start in DXIL {}, but its stages in {}", op.name, overloads.1, stages.1);
    let edits = text.move_entry(op, wrong, entry, version).filter(|_| !op.versions(wrong).contains(&version));
    let safety = if since == Some(version) { Safety::Unsafe } else { Safety::Guess };
    let finding = DraftFinding::new(&RULE, Part::Version(wrong, entry), message)
        .related(text.location(Part::Version(correct, correct_entry)), format!("where its {} start", correct.field()))
        .fix(format!("Start its {} in DXIL {version}", wrong.field()), safety, edits);
    cx.mark_reported(op, [Part::List(wrong)]);
    cx.report(op, finding);
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn compares_the_oldest_entries() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_2, [HalfTy]>]; }
            //                                              ^^^^^^^ warning: start in DXIL 1.2, but its stages in 1.0
            def B : Unary<401> { let overloads = [Overloads<DXIL1_2, [HalfTy, FloatTy]>, Overloads<DXIL1_0, [HalfTy]>]; }
            "#,
        );
    }

    #[test]
    fn changes_the_one_that_dxil_disagrees_with() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
              let arguments = [Int32Ty, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_4, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_4, [ReadNone]>];
            }
            "#,
            &[("1_0", "1_4")],
        );
    }
}
