use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::{VersionEntry, entry_before};
use crate::dxil::overload::Overload;
use crate::prose::code_list;
use crate::{Version, edit};

rule! {
    /// An operation is offered later than DXIL has it.
    ///
    /// LLVM refuses it for shader models in which DXC accepts it. That may be deliberate. The same holds for an
    /// overload or a stage that DXIL adds in a later version than the operation.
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
    check_start(cx, op, row);
    check_later_entries(cx, op, row, List::Overloads, &op.overloads, |ty| {
        Some((op.function_name(Overload::of(ty)), row.since_of(Overload::of(ty))?))
    });
    check_later_entries(cx, op, row, List::Stages, op.stage_entries(), |stage| {
        Some((stage.to_string(), row.since_of_stage(stage.as_str())))
    });
}

/// Reports an entry that adds one of DXIL's later overloads or stages, and could do so earlier. `arrival` gives the
/// name of an item and its first version in DXIL.
fn check_later_entries<T: Copy + PartialEq>(
    cx: &mut Context<'_>,
    op: &Operation,
    row: &Row,
    list: List,
    entries: &[VersionEntry<T>],
    arrival: impl Fn(T) -> Option<(String, Version)>,
) {
    for (index, entry) in entries.iter().enumerate() {
        let Some(before) = entry_before(entries, entry.version).filter(|_| !cx.is_list_reported(op, list)) else {
            continue;
        };
        let added = entry.items.iter().filter(|it| !before.items.contains(it)).filter_map(|&it| arrival(it));
        let added: Vec<_> = added.filter(|&(_, since)| since > row.since).collect();
        let Some(since) = added.iter().map(|&(_, since)| since).max() else { continue };
        if (before.version..entry.version).contains(&since) {
            let names = code_list(added.iter().map(|(name, _)| name));
            let message = format!("`{}` adds {names} in DXIL {}, but {row} in {since}", op.name, entry.version);
            let text = cx.text(op);
            let new = text.words.version(since).filter(|_| since != before.version);
            let finding = DraftFinding::new(&RULE, Part::Version(list, index), message);
            cx.report(op, finding.change(text, new, Safety::Guess));
        }
    }
}

fn check_start(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let (Some(first), Some((entry, start))) = (op.first_version(), op.start(List::Stages)) else { return };
    if first > row.since && first == start && !cx.is_list_reported(op, List::Stages) {
        let message = format!("`{}` is offered from DXIL {first}, but {row} exists from {}", op.name, row.since);
        let text = cx.text(op);
        let lower = |list| {
            let (entry, _) = op.start(list).filter(|&(_, version)| version == first)?;
            Some(text.move_entry(op, list, entry, row.since))
        };
        let edits = edit::all(List::ALL.into_iter().filter_map(lower));
        let finding = DraftFinding::new(&RULE, Part::Version(List::Stages, entry), message);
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

    #[test]
    fn knows_when_dxil_adds_a_stage() {
        let source = r#"
            def DerivFineX : Unary<85> {
              let stages = [Stages<DXIL1_0, [library, pixel]>,
                            Stages<DXIL1_7, [amplification, compute, library, mesh, node, pixel]>];
            //                     ^^^^^^^ info: adds `amplification`, `compute` and `mesh` in DXIL 1.7, but DXIL's `DerivFineX` in 1.6
            }
            "#;
        check(&RULE, source);
        check_fix(&RULE, Safety::Guess, source, &[("DXIL1_7", "DXIL1_6")]);
    }
}
