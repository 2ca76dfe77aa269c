use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{List, Operation};
use crate::dxil::table::Row;
use crate::edit;

rule! {
    /// An operation is offered later than DXIL has it.
    ///
    /// LLVM refuses it for shader models in which DXC accepts it. That may be deliberate.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def AnnotateHandle : DXILOp<216, annotateHandle> {
    ///   let arguments = [HandleTy, ResPropsTy];
    ///   let result = HandleTy;
    ///   let stages = [Stages<DXIL1_7, [all_stages]>];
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
    pub static RULE = "dxil-late-version", Info;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let (Some(first), Some((entry, start))) = (op.first_version(), op.start(List::Stages)) else { return };
    if first > row.since && first == start && !cx.has_fault_in(op, List::Stages) {
        let message = format!("`{}` is offered from DXIL {first}, but {row} exists from {}", op.name, row.since);
        let text = cx.text(op);
        let lower = |list| {
            Some(text.replace(
                Part::Version(list, op.start(list).filter(|it| it.1 == first)?.0),
                text.words.version(row.since),
            ))
        };
        let edits = edit::all(List::ALL.into_iter().filter_map(lower));
        let finding = Finding::new(&RULE, Part::Version(List::Stages, entry), message);
        cx.report(op, finding.fix(format!("Offer it from DXIL {}", row.since), Safety::Guess, edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn points_at_the_version() {
        check(
            &RULE,
            r#"
            def AnnotateHandle : DXILOp<216, annotateHandle> {
              let arguments = [HandleTy, ResPropsTy];
              let result = HandleTy;
              let stages = [Stages<DXIL1_7, [all_stages]>];
            //                     ^^^^^^^ info: exists from 1.6
              let attributes = [Attributes<DXIL1_6, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_the_first_version() {
        check(
            &RULE,
            r#"
            def AnnotateHandle : DXILOp<216, annotateHandle> {
              let arguments = [HandleTy, ResPropsTy];
              let result = HandleTy;
              let stages = [Stages<DXIL1_6, [all_stages]>];
              let attributes = [Attributes<DXIL1_6, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn lowers_every_version() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
              let arguments = [Int32Ty, Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_5, [Int32Ty]>];
              let stages = [Stages<DXIL1_5, [all_stages]>];
              let attributes = [Attributes<DXIL1_5, [ReadNone]>];
            }
            "#,
            &[("1_5", "1_4"), ("1_5", "1_4"), ("1_5", "1_4")],
        );
    }
}
