//! Links changed signatures with the changed records behind them, so that a report shows each change once.
//!
//! Suppose that `Half` is removed from the type list `TLFloat`. The comparison then has one entry for the record `TLFloat`,
//! and 462 for the overloads that are gone. This file attaches the record to each of those signatures as its *cause*, and
//! marks the record's own entry as *folded*. A report skips folded entries, and prints one item instead: "`TLFloat` lost
//! `Half`: 462 overloads removed".

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::limits::deeper;
use tdlens_records::{Record, RecordId, Value};

use super::edits::Edits;
use super::{Change, ChangedField, Defs, DiffEntry, NEW, OLD};
use crate::Analysis;

/// Returns the entries of the signatures, each with its causes, and then the entries of the records. A record or field
/// whose change already shows in a signature is marked `is_folded`.
pub(super) fn fold(
    sides: [Option<&Analysis>; 2],
    edits: &Edits,
    mut signatures: Vec<(DiffEntry, Defs)>,
    mut records: Vec<(DiffEntry, Defs)>,
) -> Vec<DiffEntry> {
    if !signatures.is_empty() {
        let mut folding = Folding::new(sides, &records);
        folding.fold_declaring_records(&mut signatures, &mut records);
        folding.find_causes(edits, &mut signatures, &mut records);
    }
    signatures.into_iter().chain(records).map(|(entry, _)| entry).collect()
}

struct Folding<'a> {
    sides: [Option<&'a Analysis>; 2],
    /// For each side, maps a record that contributes to signatures to the index of its entry.
    entry_of: [FxHashMap<RecordId, usize>; 2],
    /// Maps the index of such an entry to the fields of the record that signatures are built from.
    signature_fields: FxHashMap<usize, &'static [&'static str]>,
}

impl<'a> Folding<'a> {
    fn new(sides: [Option<&'a Analysis>; 2], records: &[(DiffEntry, Defs)]) -> Folding<'a> {
        let mut folding = Folding { sides, entry_of: Default::default(), signature_fields: FxHashMap::default() };
        for (index, (_, defs)) in records.iter().enumerate() {
            for (side, analysis, record) in folding.records_of(defs) {
                if let Some(fields) = analysis.families.signature_fields(record) {
                    folding.entry_of[side].insert(record.id(), index);
                    folding.signature_fields.insert(index, fields);
                }
            }
        }
        folding
    }

    fn records_of(&self, defs: &Defs) -> Vec<(usize, &'a Analysis, Record<'a>)> {
        let sides = [OLD, NEW].into_iter().filter_map(|side| Some((side, self.sides[side]?)));
        sides.flat_map(|(side, it)| defs[side].iter().map(move |&id| (side, it, it.records.record(id)))).collect()
    }

    /// Folds each record that declares one of the changed signatures, such as a DXIL operation or a builtin.
    fn fold_declaring_records(&mut self, signatures: &mut [(DiffEntry, Defs)], records: &mut [(DiffEntry, Defs)]) {
        let mut signatures_of = FxHashMap::<usize, Vec<usize>>::default();
        for (signature, (_, defs)) in signatures.iter().enumerate() {
            let entries = [OLD, NEW]
                .map(|side| defs[side].iter().filter_map(|id| self.entry_of[side].get(id)).collect::<Vec<_>>());
            for &entry in BTreeSet::from_iter(entries.concat()) {
                signatures_of.entry(entry).or_default().push(signature);
            }
        }
        for (index, its_signatures) in signatures_of {
            let (record, names) = (&mut records[index].0, self.signature_fields[&index]);
            let builds_signature = |field: &ChangedField| names.contains(&field.whole.name.as_str());
            if record.change == Change::Changed {
                let changed =
                    its_signatures.iter().flat_map(|&it| &signatures[it].0.fields).map(|it| it.whole.name.as_str());
                let changed = FxHashSet::from_iter(changed);
                let is_explained = |field: &ChangedField| {
                    let property = field.whole.name.to_lowercase();
                    !PROPERTIES.contains(&property.as_str()) || changed.contains(property.as_str())
                };
                record
                    .fields
                    .iter_mut()
                    .for_each(|field| field.is_folded = builds_signature(field) && is_explained(field));
                record.is_folded = record.fields.iter().all(|field| field.is_folded);
                continue;
            }
            record.is_folded = true;
            // The record is added or removed. Its other fields, such as its intrinsics, move to its signatures.
            for signature in its_signatures {
                let signature = &mut signatures[signature].0;
                let is_missing = |field: &&ChangedField| {
                    !builds_signature(field)
                        && signature.fields.iter().all(|it| !it.whole.name.eq_ignore_ascii_case(&field.whole.name))
                };
                let others = Vec::from_iter(record.fields.iter().filter(is_missing).cloned());
                signature.fields.extend(others.into_iter().filter(|_| signature.change == record.change));
            }
        }
    }

    /// Finds the causes of each signature whose own statement is unedited: the changed records that it is built from.
    fn find_causes(&mut self, edits: &Edits, signatures: &mut [(DiffEntry, Defs)], records: &mut [(DiffEntry, Defs)]) {
        let is_candidate = |index: usize| {
            let entry = &records[index].0;
            entry.change == Change::Changed && entry.fields.iter().any(|it| self.is_signature_field(index, it))
        };
        let mut finders = [OLD, NEW].map(|side| {
            let candidates = self.entry_of[side].iter().filter(|&(_, &index)| is_candidate(index));
            let candidates = candidates.map(|(&id, &index)| (id, index)).collect();
            CauseFinder { candidates, known: FxHashMap::default() }
        });
        let (mut causes_of, mut causes) = (FxHashMap::default(), FxHashMap::<usize, Arc<DiffEntry>>::default());
        for (signature, defs) in signatures {
            let indices: &BTreeSet<usize> = causes_of.entry(defs.clone()).or_insert_with(|| {
                let declaring = self.records_of(defs);
                let is_touched =
                    declaring.iter().any(|&(side, it, def)| edits.touched_maker(side, it.unit(), def).is_some());
                let unedited = declaring.into_iter().filter(|_| !is_touched);
                unedited.flat_map(|(side, _, def)| finders[side].of_fields(def)).collect()
            });
            for &index in indices {
                let cause = causes.entry(index).or_insert_with(|| self.fold_cause(index, &mut records[index].0));
                signature.causes.push(cause.clone());
            }
        }
    }

    fn is_signature_field(&self, entry: usize, field: &ChangedField) -> bool {
        self.signature_fields[&entry].contains(&field.whole.name.as_str())
    }

    /// Folds the fields of the entry that signatures are built from, and returns a copy of the entry with only those
    /// fields.
    fn fold_cause(&self, index: usize, entry: &mut DiffEntry) -> Arc<DiffEntry> {
        let mut cause = entry.clone();
        cause.fields.retain(|field| self.is_signature_field(index, field));
        entry.fields.iter_mut().for_each(|field| field.is_folded = self.is_signature_field(index, field));
        entry.is_folded = entry.fields.iter().all(|field| field.is_folded);
        Arc::new(cause)
    }
}

/// The properties that a DXIL signature has besides its declaration. A record's field of such a name is folded only if
/// the signature's property has changed too. Otherwise an edit of `attributes` that changes no signature would vanish
/// from the report whenever the same record also gains an overload.
const PROPERTIES: [&str; 3] = ["opcode", "stages", "attributes"];

/// Finds the changed records that a value holds at any depth.
struct CauseFinder<'a> {
    /// Maps each record that can be a cause to the index of its entry.
    candidates: FxHashMap<RecordId, usize>,
    known: FxHashMap<Value<'a>, Rc<BTreeSet<usize>>>,
}

impl<'a> CauseFinder<'a> {
    fn of_fields(&mut self, record: Record<'a>) -> BTreeSet<usize> {
        // `VectorType<Half, 4>` copies the fields of `Half`, and holds the def only as an argument.
        self.of_all(record.values().map(|(_, value)| value).chain(record.arguments()))
    }

    fn of_all(&mut self, values: impl Iterator<Item = Value<'a>>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        values.for_each(|value| found.extend(self.of_value(value).iter()));
        found
    }

    fn of_value(&mut self, value: Value<'a>) -> Rc<BTreeSet<usize>> {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        // This placeholder ends the recursion if a record holds itself.
        self.known.insert(value, Rc::default());
        let found = Rc::new(deeper(|| match value.as_record() {
            Some(record) => {
                let mut found = self.of_fields(record);
                found.extend(self.candidates.get(&record.id()));
                found
            }
            None => self.of_all(value.elements().into_iter().flatten()),
        }));
        self.known.insert(value, found.clone());
        found
    }
}
