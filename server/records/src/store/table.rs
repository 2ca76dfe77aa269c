//! Hash tables made of arenas, so that they too can be shared with a snapshot and rolled back.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use rustc_hash::FxBuildHasher;

use super::arena::{Arena, Rewind};

const FREE: u32 = 0;

pub fn hash(key: impl Hash) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

/// Items in order of insertion, found by a hash that the caller computes.
///
/// Most lookups are for something new, and wait for memory. With linear probing they read one cache line.
#[derive(Clone)]
pub struct Table<T> {
    items: Arena<T>,
    hashes: Arena<u32>,
    /// Their number is a power of two. The bits below it hold an index plus one, and the others are those of the hash.
    buckets: Arena<u32>,
    /// Older items than this are not found.
    pub floor: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { items: Arena::default(), hashes: Arena::default(), buckets: Arena::from(&[FREE; 16][..]), floor: 0 }
    }
}

impl<T: Clone> Table<T> {
    /// The oldest that matches.
    #[inline]
    pub fn find(&self, hash: u32, mut matches: impl FnMut(&T) -> bool) -> Option<u32> {
        let mask = self.buckets.len() - 1;
        let mut position = hash & mask;
        loop {
            let bucket = self.buckets[position];
            if bucket == FREE {
                return None;
            }
            let index = (bucket & mask) - 1;
            if (bucket ^ hash) & !mask == 0 && index >= self.floor && matches(&self.items[index]) {
                return Some(index);
            }
            position = (position + 1) & mask;
        }
    }

    pub fn push(&mut self, hash: u32, item: T) -> u32 {
        let (index, mask) = (self.items.push(item), self.buckets.len() - 1);
        self.hashes.push(hash);
        if is_crowded(self.len(), self.buckets.len()) {
            self.rehash();
        } else {
            self.buckets.replace(probe(hash, mask, |at| self.buckets[at] == FREE), bucket(hash, mask, index));
        }
        index
    }

    pub fn len(&self) -> u32 {
        self.items.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.items.iter()
    }

    /// Oldest first, so that freeing the newest item's bucket cuts off no other.
    fn rehash(&mut self) {
        let mask = (self.len() * 2).next_power_of_two().max(16) - 1;
        let mut buckets = vec![FREE; mask as usize + 1];
        for (index, &hash) in (0..).zip(self.hashes.iter()) {
            let position = probe(hash, mask, |at| buckets[at as usize] == FREE);
            buckets[position as usize] = bucket(hash, mask, index);
        }
        self.buckets = Arena::from(&buckets[..]);
    }
}

fn is_crowded(items: u32, buckets: u32) -> bool {
    items > buckets / 8 * 5
}

fn bucket(hash: u32, mask: u32, index: u32) -> u32 {
    hash & !mask | (index + 1)
}

/// The first position from the hash's own on that is wanted. There must be one.
#[inline]
fn probe(hash: u32, mask: u32, is_wanted: impl Fn(u32) -> bool) -> u32 {
    let mut position = hash & mask;
    while !is_wanted(position) {
        position = (position + 1) & mask;
    }
    position
}

impl<K: Clone + Eq + Hash, V: Clone> Table<(K, V)> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(hash(key), |(known, _)| known == key).map(|index| &self.items[index].1)
    }

    /// Keeps an earlier entry, and says whether there was none.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        let hash = hash(&key);
        let is_new = self.find(hash, |(known, _)| *known == key).is_none();
        if is_new {
            self.push(hash, (key, value));
        }
        is_new
    }

    /// Replaces each entry that `change` has another for, in its place in the order.
    pub fn rewrite(&mut self, change: impl Fn(&(K, V)) -> Option<(K, V)>) {
        let Some(first) = self.iter().position(|entry| change(entry).is_some()) else { return };
        let changed = |entry: &(K, V)| change(entry).unwrap_or_else(|| entry.clone());
        let entries: Vec<_> = self.iter().skip(first).map(changed).collect();
        self.rewind(first as u32);
        entries.into_iter().for_each(|entry| _ = self.push(hash(&entry.0), entry));
    }
}

pub type Map<K, V> = Table<(K, V)>;

impl<T> Index<u32> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.items[index]
    }
}

impl<T: Clone> Rewind for Table<T> {
    fn mark(&self) -> u32 {
        self.items.len()
    }

    fn rewind(&mut self, mark: u32) {
        // Placing what stays is then less work than freeing what goes.
        let (loses_most, mask) = (mark < self.len() / 2, self.buckets.len() - 1);
        for index in (mark..self.len()).rev().take_while(|_| !loses_most) {
            self.buckets.replace(probe(self.hashes[index], mask, |at| self.buckets[at] & mask == index + 1), FREE);
        }
        self.items.rewind(mark);
        self.hashes.rewind(mark);
        if loses_most {
            self.rehash();
        }
    }

    fn bytes(&self) -> usize {
        // Buckets are estimated, because their real number depends on what has been rolled back.
        self.items.bytes() + 4 * self.hashes.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewind_forgets_newer_entries_also_after_growth() {
        let mut map = Map::default();
        assert!((0..10_000).all(|key| map.insert(key, key * 2)));
        let snapshot = map.clone();
        map.rewind(10);
        assert!(map.insert(500, 1) && !map.insert(9, 1));
        assert_eq!((map.get(&9), map.get(&10), map.get(&500)), (Some(&18), None, Some(&1)));
        assert_eq!(snapshot.get(&500), Some(&1000));
    }
}
