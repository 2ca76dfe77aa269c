use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::items;

rule! {
    /// An operation's attributes are not those of DXIL's.
    ///
    /// An extra attribute lets an optimiser move or drop calls that must stay. A missing one costs optimisations, or
    /// lets a barrier be duplicated.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def WaveGetLaneIndex : DXILOp<111, waveGetLaneIndex> {
    ///   let arguments = [];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def WaveGetLaneIndex : DXILOp<111, waveGetLaneIndex> {
    ///   let arguments = [];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
    /// }
    /// ```
    pub static RULE = "dxil-wrong-attributes", Warning;
}

/// The attributes that DXIL's table can give an operation.
pub const KNOWN: [&str; 4] = ["ReadNone", "ReadOnly", "NoDuplicate", "NoReturn"];

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let Some(entries) = &op.attributes else { return };
    let text = cx.text(op);
    let lacking = row.attribute.filter(|it| op.attribute(it.as_str()).is_none());
    let mut lacking = lacking.and_then(|it| text.words.attribute(it.as_str()));
    let surplus = items(entries).filter(|&(.., it)| Some(it) != row.attribute && KNOWN.contains(&it.as_str()));
    for (entry, item, name) in surplus {
        let part = Part::Item(List::Attributes, entry, item);
        if cx.is_reported(op, part) {
            continue;
        }
        let theirs = row.attribute.map_or("has no attribute".to_owned(), |it| format!("is `{it}`"));
        let finding = DraftFinding::new(&RULE, part, format!("`{}` is `{name}`, but {row} {theirs}", op.name));
        let finding = match lacking.take() {
            Some(lacking) => finding.change(text, Some(lacking), Safety::Unsafe),
            None => finding.fix(format!("Remove `{name}`"), Safety::Unsafe, text.remove(part)),
        };
        cx.report(op, finding);
    }
    let (Some(def), Some(name)) = (lacking, row.attribute) else { return check_version(cx, op, row) };
    let (part, edits) = match (0..entries.len()).min_by_key(|&index| entries[index].version) {
        Some(entry) => {
            let part = Part::Items(List::Attributes, entry);
            (part, text.append(part, Some(def)))
        }
        None => (Part::List(List::Attributes), text.set_list(op, row, List::Attributes)),
    };
    let finding = DraftFinding::new(&RULE, part, format!("`{}` lacks `{name}`, which {row} has", op.name));
    cx.report(op, finding.fix(format!("Add `{name}`"), Safety::Unsafe, edits));
}

fn check_version(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let (Some(name), Some(first)) = (row.attribute, op.first_version()) else { return };
    let first = first.max(row.since);
    let entries = op.attribute_entries().iter().enumerate().filter(|(_, entry)| entry.items.contains(&name));
    let oldest = entries.min_by_key(|(_, entry)| entry.version);
    let Some((index, entry)) = oldest.filter(|(_, it)| it.version > first) else { return };
    let text = cx.text(op);
    let message = format!("`{}` is `{name}` only from DXIL {}, but {row} from {first}", op.name, entry.version);
    let finding = DraftFinding::new(&RULE, Part::Version(List::Attributes, index), message);
    let new = text.words.version(first).filter(|_| !op.versions(List::Attributes).contains(&first));
    cx.report(op, finding.change(text, new, Safety::Unsafe));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_another_none_and_a_late_one() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let attributes = [Attributes<DXIL1_0, [ReadOnly]>]; }
            //                                                           ^^^^^^^^ warning: is `ReadNone`
            def Cos : Unary<12> { let attributes = []; }
            //                                     ^^ warning: lacks `ReadNone`
            def Tan : Unary<14> { let attributes = [Attributes<DXIL1_3, [ReadNone]>]; }
            //                                                 ^^^^^^^ warning: only from DXIL 1.3
            "#,
        );
    }

    #[test]
    fn leaves_an_attribute_that_it_does_not_know() {
        check(
            &RULE,
            r#"
            def Novel : DXILAttribute;
            def Sin : Unary<13> { let attributes = [Attributes<DXIL1_0, [ReadNone, Novel]>]; }
            "#,
        );
    }

    #[test]
    fn changes_it() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def WaveGetLaneIndex : DXILOp<111, waveGetLaneIndex> {
              let arguments = [];
              let result = Int32Ty;
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("ReadNone", "ReadOnly")],
        );
    }

    #[test]
    fn fills_an_empty_entry() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Barrier : DXILOp<80, barrier> {
              let arguments = [Int32Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, []>];
            }
            "#,
            &[("[]", "[NoDuplicate]")],
        );
    }

    #[test]
    fn gives_a_def_a_body() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            let attributes = []<Attributes> in def Sin : Unary<13>;
            "#,
            &[("<13>;", "<13> {\n  let attributes = [Attributes<DXIL1_0, [ReadNone]>];\n}")],
        );
    }
}
