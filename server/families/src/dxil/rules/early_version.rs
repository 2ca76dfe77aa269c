use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::edit;

rule! {
    /// An operation is offered before DXIL has it.
    ///
    /// LLVM would emit it for a shader model whose validator and drivers do not know the opcode.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<216, annotateHandle> {
    ///   let arguments = [HandleTy, ResPropsTy];
    ///   let result = HandleTy;
    ///   let stages = [Stages<DXIL1_2, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_6, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<216, annotateHandle> {
    ///   let arguments = [HandleTy, ResPropsTy];
    ///   let result = HandleTy;
    ///   let stages = [Stages<DXIL1_6, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_6, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-early-version", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let Some(first) = op.first_version().filter(|&first| first < row.since) else { return };
    let Some((entry, _)) = op.start(List::Stages) else { return };
    let text = cx.text(op);
    let raise = |list: List| {
        let versions = op.versions(list);
        let mut early = (0..versions.len()).filter(|&index| versions[index] <= row.since);
        // Two entries would end up with one version.
        let index = early.next().filter(|_| early.next().is_none())?;
        text.replace(Part::Version(list, index), text.words.version(row.since)).filter(|_| versions[index] < row.since)
    };
    let overloads = op.start(List::Overloads).map(|_| raise(List::Overloads));
    let edits = edit::all([raise(List::Stages)].into_iter().chain(overloads).chain(raise(List::Attributes).map(Some)));
    let message = format!("`{}` is offered from DXIL {first}, but {row} exists only from {}", op.name, row.since);
    let finding = DraftFinding::new(&RULE, Part::Version(List::Stages, entry), message);
    cx.report(op, finding.fix(format!("Offer it from DXIL {}", row.since), Safety::Unsafe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn is_one_finding_for_all_lists() {
        check(
            &RULE,
            r#"
            def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
              let arguments = [Int32Ty, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
            //                     ^^^^^^^ error: only from 1.4
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_early_attributes() {
        check(
            &RULE,
            r#"
            def AnnotateHandle : DXILOp<216, annotateHandle> {
              let arguments = [HandleTy, ResPropsTy];
              let result = HandleTy;
              let stages = [Stages<DXIL1_6, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn raises_every_version() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
              let arguments = [Int32Ty, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [Int32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("1_0", "1_4"), ("1_0", "1_4"), ("1_0", "1_4")],
        );
    }
}
