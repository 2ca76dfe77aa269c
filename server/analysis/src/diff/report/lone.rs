//! Builds the report's items for records that were added, removed or renamed.

use tdlens_families::groups::group_by;
use tdlens_families::prose::count;

use super::lines::{indented_lines, parts};
use super::{Item, MAX_LINES, marked, verb};
use crate::diff::{Change, ChangedField, DiffEntry, DiffSubject};

/// Statements that start at most this many lines apart are neighbours.
const NEAR: u32 = 8;

/// The records that one statement, or a few neighbouring statements, have added, removed or renamed.
struct Batch<'a> {
    verb: &'static str,
    records: Vec<&'a DiffEntry>,
    lines: Vec<String>,
}

/// Returns one item for each statement. Neighbours share an item if their lines together fit `MAX_LINES`.
pub(super) fn items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    let (mut batches, mut lone) = (Vec::new(), Vec::new());
    for alike in group_by(entries.into_iter().enumerate(), |&(index, entry)| entry.rename_key.ok_or(index)) {
        match alike[..] {
            [(_, new), (_, old)] if new.change == Change::Added && old.change == Change::Removed => {
                let lines = [old, new].map(|entry| marked(entry.change, header(entry))).into();
                batches.push(Batch { verb: "renamed", records: vec![new], lines });
            }
            _ => lone.extend(alike),
        }
    }
    lone.sort_by_key(|&(index, _)| index);
    for records in group_by(lone.into_iter().map(|(_, entry)| entry), |entry| (entry.change, &entry.at)) {
        let lines = records.iter().flat_map(|entry| lines(entry, is_detailed)).collect();
        batches.push(Batch { verb: verb(records[0].change), records, lines });
    }
    batches.sort_by_key(|batch| (batch.verb, &batch.records[0].at));
    batches.dedup_by(|next, batch| {
        let (last, first) = (&batch.records[batch.records.len() - 1].at, &next.records[0].at);
        let is_near = batch.verb == next.verb && last.file == first.file && first.number - last.number <= NEAR;
        let is_joined = is_near && batch.lines.len() + next.lines.len() <= MAX_LINES;
        if is_joined {
            batch.records.append(&mut next.records);
            batch.lines.append(&mut next.lines);
        }
        is_joined
    });
    let item = |Batch { verb, records, lines }| {
        let subject = match records[..] {
            [named] if named.label() == named.name && verb != "renamed" => format!("`{}`", named.name),
            _ => count(records.len(), "record"),
        };
        Item::of_records(&records, format!("{subject} {verb}"), &records[0].at, lines)
    };
    batches.into_iter().map(item).collect()
}

pub(super) fn renamed_class(entry: &DiffEntry) -> Option<Item> {
    let DiffSubject::Class { records } = entry.subject else { return None };
    let old = entry.fields.first()?.whole.old.as_ref()?;
    let title = format!("class `{old}` renamed to `{}`, in {}", entry.name, count(records, "record"));
    Some(Item::of_records(&[entry], title, &entry.at, Vec::new()))
}

fn header(entry: &DiffEntry) -> &str {
    if let DiffSubject::Record { header, .. } = &entry.subject { header } else { &entry.name }
}

/// The lines for one record. The header of an anonymous record shows its arguments, so a field that only repeats an
/// argument is left out.
fn lines(entry: &DiffEntry, is_detailed: bool) -> Vec<String> {
    let header = header(entry);
    let (class, arguments) = header.split_once('<').unwrap_or((header, ""));
    let is_cut = arguments.contains('…') && !entry.fields.is_empty();
    let is_argument = |field: &ChangedField| {
        let texts = parts(field).iter().flat_map(|part| part.old.iter().chain(&part.new));
        texts
            .map(|text| text.trim_matches(['[', ']']))
            .all(|text| text.starts_with(['(', '"']) && arguments.contains(text))
    };
    let fields = entry.fields.iter().filter(|field| is_cut || !is_argument(field));
    let header = marked(entry.change, if is_cut { class } else { header });
    [header].into_iter().chain(fields.flat_map(|field| indented_lines(field, is_detailed))).collect()
}
