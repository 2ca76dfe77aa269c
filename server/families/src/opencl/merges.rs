//! Finds the names that Clang's generator merges, although their guards or attributes may differ.
//!
//! If two names have the same list of signatures, Clang compares their builtins position by position. One pair that
//! agrees is enough for the later name to share the builtins of the earlier name.

use rustc_hash::FxHashMap;
use tdlens_records::{RecordId, Records};

use super::c_type::Attributes;
use super::interner::Id;
use super::language::Versions;
use super::table::{Builtin, Indexes, OverloadSet, Table};
use crate::groups::group_by;

/// The builtins of a name, and those of an earlier name that Clang uses in their place. Both are in Clang's order.
pub struct Merge<'a> {
    pub own: Vec<&'a Builtin>,
    pub used: Vec<&'a Builtin>,
}

impl<'a> Merge<'a> {
    /// The builtins that Clang uses instead of one of the name's own builtins. Never empty.
    pub fn replacements(&self, own: &Builtin) -> Vec<&'a Builtin> {
        self.used.iter().copied().filter(|used| used.signature == own.signature).collect()
    }
}

pub fn find<'a>(table: &'a Table, records: &Records) -> Vec<Merge<'a>> {
    if !table.is_complete {
        return Vec::new();
    }
    let signatures = |set: &&OverloadSet| {
        let mut signatures: Indexes = table.builtins_at(&set.builtins).map(|builtin| builtin.signature).collect();
        signatures.sort_unstable();
        signatures
    };
    let groups = group_by(table.overload_sets.iter().filter(|set| set.builtins.len() > 1), signatures);
    let mixed = groups.into_iter().filter(|group| !is_uniform(table, group));
    mixed.flat_map(|group| merges_among(table, records, &group)).collect()
}

/// The properties that Clang compares. It treats two extensions as equal only if they are the same record.
fn traits(builtin: &Builtin) -> (Attributes, Versions, Option<RecordId>, Id) {
    (builtin.attributes, builtin.versions, builtin.extension, builtin.macros)
}

fn is_uniform(table: &Table, group: &[&OverloadSet]) -> bool {
    let rows = |index: usize| table.builtins_at(&group[index].builtins).map(|it| (it.signature, traits(it)));
    (1..group.len()).all(|index| rows(index - 1).eq(rows(index)))
}

/// Finds the merges among names that have the same signatures. Clang visits the builtins in the order of their records'
/// names, and compares two names position by position.
fn merges_among<'a>(table: &'a Table, records: &Records, group: &[&'a OverloadSet]) -> Vec<Merge<'a>> {
    let order = |builtin: &&Builtin| natural_key(&records.record(builtin.record).name());
    let mut lists: Vec<Vec<&Builtin>> = group.iter().map(|set| table.builtins_at(&set.builtins).collect()).collect();
    lists.iter_mut().for_each(|list| list.sort_by_cached_key(order));
    lists.sort_by_cached_key(|list| order(&list[0]));

    let mut leader_with: FxHashMap<_, usize> = FxHashMap::default();
    let mut merges = Vec::new();
    for (number, list) in lists.iter().enumerate() {
        let places = list.iter().map(|builtin| traits(builtin)).enumerate();
        match places.clone().filter_map(|place| leader_with.get(&place).copied()).min() {
            Some(leader) => merges.push(Merge { own: list.clone(), used: lists[leader].clone() }),
            None => leader_with.extend(places.map(|place| (place, number))),
        }
    }
    merges
}

/// A sort key that orders runs of digits by their value. It puts the length of each run before the run.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 8);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend([b'0', run.len().min(255) as u8]);
        }
        key.extend(run);
    }
    key
}
