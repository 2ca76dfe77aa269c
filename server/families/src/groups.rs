//! Groups and deduplicates items in the order of their first occurrence, so that output does not depend on hashes.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub fn group_by<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, mut key: impl FnMut(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: IndexMap<K, Vec<T>, FxBuildHasher> = IndexMap::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups.into_values().collect()
}

/// The items without duplicates.
pub fn distinct<T: Clone + Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// The index of the first of the largest groups.
pub fn largest<T>(groups: &[Vec<T>]) -> usize {
    (0..groups.len()).rev().max_by_key(|&index| groups[index].len()).unwrap_or(0)
}
