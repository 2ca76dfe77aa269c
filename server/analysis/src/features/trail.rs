//! The editor's version of `tdlens show --why`. It lists the steps by which one field of one record got its value.

use tdlens_records::{Record, TargetKind};
use tdlens_syntax::FileId;
use tdlens_syntax::ast::{Expr, ExprKind, Item, ItemKind};
use tdlens_syntax::visit::{Node, path_to, statements};

use super::describe::LINE_WIDTH;
use super::mentions::field_in_preview;
use super::resolve::{defs_of, references_at};
use super::show::{Printer, TrailStep};
use super::values::show;
use crate::Analysis;

/// A field at the cursor, and the records that have it. The user chooses among the records.
pub struct FieldChoice<'a> {
    pub field: &'a str,
    pub records: Vec<Record<'a>>,
}

impl<'a> FieldChoice<'a> {
    /// The field whose name is at the offset, or whose `let` or declaration contains the offset.
    pub fn in_source(analysis: &'a Analysis, file: FileId, offset: u32) -> Option<FieldChoice<'a>> {
        let (records, unit) = (&analysis.records, analysis.unit());
        let nodes = path_to(&unit.file(file).statements, offset);
        let field_at = |offset| {
            let target = references_at(records, file, offset).first()?.target;
            (target.kind == TargetKind::Field).then(|| unit.text(target.declaration))
        };
        let being_set = nodes.iter().rev().find_map(|node| match node {
            Node::Binding(binding) => Some(binding.name),
            Node::Item(Item { kind: ItemKind::Field(field), .. }) => Some(field.name),
            _ => None,
        });
        let field = field_at(offset).or_else(|| Some(being_set?.symbol.as_str()))?;
        let owner = match nodes.last() {
            Some(Node::Expr(Expr { kind: ExprKind::Member(member), .. })) => {
                references_at(records, file, member.0.span.start).first().and_then(|it| it.target.record)
            }
            _ => None,
        };
        let mut owners = match owner {
            Some(id) => vec![records.record(id)],
            None => defs_of(records, file, statements(&nodes).next()?),
        };
        owners.retain(|record| record.get(field).is_some());
        (!owners.is_empty()).then_some(FieldChoice { field, records: owners })
    }

    pub fn in_preview(analysis: &'a Analysis, text: &str, offset: u32) -> Option<FieldChoice<'a>> {
        let (record, field) = field_in_preview(&analysis.records, text, offset)?;
        Some(FieldChoice { field, records: vec![record] })
    }

    /// A title such as `ADD.Size = 4`, and the steps.
    pub fn trail(&self, analysis: &'a Analysis, record: Record<'a>) -> Option<(String, Vec<TrailStep>)> {
        let title = format!("{}.{} = {}", record.name(), self.field, show(record.get(self.field)?, LINE_WIDTH));
        Some((title, Printer::new(&analysis.records).why(record, self.field)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    const CLASSES: &str = "class S<int n> { int x = n; }\nmulticlass M<int m> { def rr : S<m>; }\ndefm A : M<7>;\n";

    #[test]
    fn follows_a_field_of_a_preview_through_each_argument() {
        let Fixture { analysis, .. } = Fixture::new(CLASSES);
        let text = "def Arr : S { // main.td:3\n  int x = 7; // main.td:3\n}\n";
        let choice = FieldChoice::in_preview(&analysis, text, text.find('7').unwrap() as u32).unwrap();
        let (title, steps) = choice.trail(&analysis, choice.records[0]).unwrap();
        assert_eq!(title, "Arr.x = 7");
        let texts = Vec::from_iter(steps.iter().map(|step| &step.text));
        assert_eq!(texts[1..3], ["`n` is `m`, given to `S`", "`m` is `7`, given to `M`"]);
    }

    #[test]
    fn a_field_in_the_source_stands_for_the_records_of_its_statement() {
        let records = |source: &str| {
            let Fixture { analysis, file, offset, .. } = Fixture::new(source);
            let records = FieldChoice::in_source(&analysis, file, offset).map(|it| it.records).unwrap_or_default();
            Vec::from_iter(records.iter().map(|record| record.name().into_owned()))
        };
        assert_eq!(records(&(CLASSES.replace("x = n", "x = $0n") + "def b : S<1>;")), ["Arr", "b"]);
        assert_eq!(records(&format!("{CLASSES}def b : S<1> {{ let $0x = 2; }}")), ["b"]);
        assert_eq!(records(&format!("{CLASSES}def b : S<Arr.$0x>;")), ["Arr"]);
        assert!(records(&format!("{CLASSES}def $0b : S<1>;")).is_empty());
    }
}
