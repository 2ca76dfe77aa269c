//! Builds the report's items for changed records. A change that many records share is shown once, and the other changes
//! are listed by record.

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_families::groups::{distinct, group_by};
use tdlens_families::prose::{code_list, count};

use super::lines::{field_lines, shared_lines, with_owner};
use super::{Item, SHARED, Topic, some_of};
use crate::diff::{ChangedField, DiffEntry, Origin};

/// From this many records on, a reader wants a summary more than each record's own change.
const MANY: usize = 12;

/// One changed field of one record.
#[derive(Clone, Copy)]
struct FieldOf<'a> {
    /// The indices of the record and of the field. The report is sorted by them.
    position: (usize, usize),
    record: &'a DiffEntry,
    field: &'a ChangedField,
}

pub(super) fn items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    if is_detailed {
        return entries.iter().map(|entry| own_item(entry, entry.listed_fields().collect(), true)).collect();
    }
    let fields = entries.iter().enumerate().flat_map(|(index, &record)| {
        record.listed_fields().enumerate().map(move |(at, field)| FieldOf { position: (index, at), record, field })
    });
    let (derived, direct): (Vec<_>, Vec<_>) = fields.partition(|it| it.field.follows.is_some());
    let mut items = Vec::new();
    let unshared = take_varied(group_by(direct, |it| shared_lines(it.field)), &mut items);
    let mut own = take_shared(unshared, &mut items);

    let has_own_item = FxHashSet::from_iter(own.iter().map(|it| it.position.0));
    let (noted, derived): (Vec<_>, Vec<_>) = derived.into_iter().partition(|it| has_own_item.contains(&it.position.0));
    items.extend(derived_items(&entries, derived));
    own.extend(noted);
    own.sort_by_key(|it| it.position);
    let by_record = own.chunk_by(|left, right| left.position.0 == right.position.0);
    items.extend(by_record.map(|all| own_item(all[0].record, all.iter().map(|it| it.field).collect(), false)));
    items
}

fn records_of<'a>(fields: &[FieldOf<'a>]) -> Vec<&'a DiffEntry> {
    let mut fields = fields.to_vec();
    fields.sort_by_key(|it| it.position);
    fields.dedup_by_key(|it| it.position.0);
    fields.iter().map(|it| it.record).collect()
}

/// Finds the fields that an edit outside their records has changed in many different ways, and adds one item with
/// examples for each. Returns the other changes.
fn take_varied<'a>(changes: Vec<Vec<FieldOf<'a>>>, items: &mut Vec<Item>) -> Vec<Vec<FieldOf<'a>>> {
    let is_from_elsewhere =
        |it: &FieldOf<'_>| !it.record.is_edited || it.field.whole.old.is_none() || it.field.whole.new.is_none();
    let mut rest = Vec::new();
    for variants in group_by(changes, |alike| &alike[0].field.whole.name) {
        let (outer, own): (Vec<_>, Vec<_>) = variants.concat().into_iter().partition(is_from_elsewhere);
        let examples =
            Vec::from_iter(variants.iter().filter_map(|alike| alike.iter().find(|it| is_from_elsewhere(it))));
        if examples.len() < MANY {
            rest.extend(variants);
            continue;
        }
        let (records, first) = (records_of(&outer), examples[0].field);
        let lines = examples.iter().take(SHARED).flat_map(|it| {
            field_lines(it.field, false).into_iter().take(2 * SHARED).map(|line| with_owner(it.record.label(), &line))
        });
        let note = format!("  … and {} more records, which `--name` shows", records.len() - SHARED);
        let title = format!("{} records changed in `{}`: {}", records.len(), first.whole.name, some_of(&records));
        items.push(Item::of_records(&records, title, &first.at, lines.chain([note]).collect()));
        rest.extend(group_by(own, |it| shared_lines(it.field)));
    }
    rest
}

/// Adds one item for the changes that the same set of records shares. Returns the other fields.
fn take_shared<'a>(changes: Vec<Vec<FieldOf<'a>>>, items: &mut Vec<Item>) -> Vec<FieldOf<'a>> {
    let mut changes_in = FxHashMap::<usize, usize>::default();
    changes.iter().flatten().for_each(|it| *changes_in.entry(it.position.0).or_default() += 1);
    let mut rest = Vec::new();
    for mut together in group_by(changes, |alike| Vec::from_iter(alike.iter().map(|it| it.position.0))) {
        together.sort_by_key(|alike| alike[0].position);
        let first = &together[0];
        // A few records that were each edited are easier to review whole.
        let would_split_edits = first.len() < MANY
            && first.iter().all(|it| it.record.is_edited)
            && first.iter().any(|it| changes_in[&it.position.0] > together.len());
        if first.len() < SHARED || would_split_edits {
            rest.extend(together.concat());
            continue;
        }
        let records = records_of(first);
        let title = format!("{} records changed: {}", records.len(), some_of(&records));
        let lines = together.iter().flat_map(|alike| shared_lines(alike[0].field)).collect();
        items.push(Item::of_records(&records, title, &first[0].field.at, lines));
    }
    rest
}

/// Returns one item for each changed record or field that other fields are computed from. If that record was itself
/// computed from another, the item names the start of the chain.
fn derived_items<'a>(entries: &[&'a DiffEntry], derived: Vec<FieldOf<'a>>) -> Vec<Item> {
    let only_source = |entry: &'a DiffEntry| {
        let sources = entry.listed_fields().map(|field| field.follows.as_ref()).collect::<Option<Vec<_>>>()?;
        sources.into_iter().find(|source| matches!(source, Origin::Record(_))).map(|it| (entry.name.as_str(), it))
    };
    let source_of = FxHashMap::from_iter(entries.iter().copied().filter_map(only_source));
    let start = |it: &FieldOf<'a>| {
        let earlier = |source: &&Origin| match source {
            Origin::Record(name) => source_of.get(name.as_str()).copied(),
            Origin::Field(_) => None,
        };
        std::iter::successors(it.field.follows.as_ref(), earlier).take(MANY).last()
    };
    let item = |fields: Vec<FieldOf<'a>>| {
        let (records, source) = (records_of(&fields), start(&fields[0])?.name());
        let title = format!("{} changed with `{source}`: {}", count(records.len(), "record"), some_of(&records));
        let names = distinct(fields.iter().map(|it| &it.field.whole.name));
        let lines = vec![format!("  in {}", code_list(names))];
        Some(Item { topic: Topic::OtherRecords, title, at: records[0].at.clone(), lines })
    };
    group_by(derived, start).into_iter().filter_map(item).collect()
}

fn own_item(entry: &DiffEntry, fields: Vec<&ChangedField>, is_detailed: bool) -> Item {
    let at = fields.first().map_or(&entry.at, |field| &field.at);
    let (derived, direct): (Vec<_>, Vec<_>) = fields.into_iter().partition(|it| it.follows.is_some() && !is_detailed);
    let mut lines = Vec::from_iter(direct.iter().flat_map(|field| field_lines(field, is_detailed)));
    for together in group_by(derived, |field| &field.follows) {
        let source = together[0].follows.as_ref().map_or("", Origin::name);
        lines.push(format!("  {} changed with `{source}`", code_list(together.iter().map(|it| &it.whole.name))));
    }
    Item::of_records(&[entry], format!("`{}` changed", entry.label()), at, lines)
}
