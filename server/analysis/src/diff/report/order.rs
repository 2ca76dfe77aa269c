//! Builds the report's items for changes of order.

use tdlens_families::groups::group_by;

use super::lines::field_lines;
use super::{Item, Topic, some_of};
use crate::diff::DiffEntry;
use crate::diff::order::{AFTER, BEFORE, FIELDS};

/// Records that have moved together, or have the same new order of fields, are one item.
pub(super) fn items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    let alike = group_by(entries, |entry| Vec::from_iter(entry.fields.iter().map(|field| &field.whole)));
    alike.iter().map(|records| item(records, is_detailed)).collect()
}

fn item(records: &[&DiffEntry], is_detailed: bool) -> Item {
    let DiffEntry { fields, at, .. } = records[0];
    let (what, mut lines) = match fields.first().map(|it| (it.whole.name.as_str(), it.whole.new.as_ref())) {
        Some((name @ (BEFORE | AFTER), Some(passed))) => {
            ("moved".into(), vec![format!("  now {} `{passed}`", &name[1..])])
        }
        _ => {
            let names = fields.iter().map(|field| if field.whole.name == FIELDS { "fields" } else { "superclasses" });
            let lines = fields.iter().flat_map(|field| field_lines(field, is_detailed)).collect();
            (format!("with reordered {}", Vec::from_iter(names).join(" and ")), lines)
        }
    };
    let title = match records {
        [only] => format!("`{}` {what}", only.label()),
        _ => format!("{} records {what}: {}", records.len(), some_of(records)),
    };
    if is_detailed && records.len() > 1 {
        lines.extend(records.iter().map(|entry| format!("  {}", entry.label())));
    }
    Item { topic: Topic::Order, title, at: at.clone(), lines }
}
