//! Hash tables made of arenas, so that they too can be shared with a snapshot and rolled back.

use std::hash::{Hash, Hasher};
use std::ops::Index;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHasher;

use super::arena::{Arena, Rewind};

const FREE: u32 = 0;

#[inline(always)]
pub fn hash(key: impl Hash) -> u32 {
    // `hash_one` is not inlined, so it would load the key from memory just after the caller has stored it.
    let mut hasher = FxHasher::default();
    key.hash(&mut hasher);
    hasher.finish() as u32
}

/// Hashes a name or string. Names often differ only in their last byte, as `anonymous_120` to `anonymous_129` do. Such
/// names get neighbouring buckets, so only the first causes a cache miss. The high bits of their hashes still differ.
#[inline]
pub fn hash_text(text: &[u8]) -> u32 {
    let (&last, stem) = text.split_last().unwrap_or((&0, text));
    hash(stem).wrapping_add(u32::from(last).wrapping_mul(1 << 26 | 1))
}

/// A hash table that keeps its items in order of insertion. The caller computes the hashes.
///
/// A lookup checks each bucket against the item that it points to, and ignores a stale bucket. So buckets are never
/// freed: a rollback leaves them alone, and a clone can share them while the original keeps adding items.
pub struct Table<T> {
    items: Arena<T>,
    hashes: Arena<u32>,
    /// The number of buckets is a power of two. The low bits of a bucket hold an item's index plus one, and the high
    /// bits are copied from its hash. Most lookups are for a new item and miss the CPU cache, so linear probing is used
    /// to keep them to one cache line.
    buckets: Arc<[AtomicU32]>,
    /// How many more buckets this table may fill before it rehashes. It is 0 in a clone, so shared buckets have one
    /// writer.
    room: u32,
    /// Lookups ignore the items with a lower index.
    pub floor: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { items: Arena::default(), hashes: Arena::default(), buckets: free_buckets(1), room: 0, floor: 0 }
    }
}

impl<T: Clone> Clone for Table<T> {
    fn clone(&self) -> Self {
        Table {
            items: self.items.clone(),
            hashes: self.hashes.clone(),
            buckets: self.buckets.clone(),
            room: 0,
            ..*self
        }
    }
}

impl<T: Clone> Table<T> {
    /// The index of the item that `matches`. At most one item at or above the floor may match.
    #[inline(always)]
    pub fn find(&self, hash: u32, matches: impl Fn(&T) -> bool) -> Option<u32> {
        let mask = self.buckets.len() as u32 - 1;
        let mut position = hash & mask;
        loop {
            let bucket = self.buckets[position as usize].load(Relaxed);
            if bucket == FREE {
                return None;
            }
            let index = (bucket & mask) - 1;
            if (bucket ^ hash) & !mask == 0 && (self.floor..self.len()).contains(&index) && matches(&self.items[index])
            {
                return Some(index);
            }
            position = (position + 1) & mask;
        }
    }

    #[inline]
    pub fn push(&mut self, hash: u32, item: T) -> u32 {
        self.add_bucket(hash, self.len());
        self.hashes.push(hash);
        self.items.push(item)
    }

    #[inline]
    fn add_bucket(&mut self, hash: u32, index: u32) {
        if self.room == 0 {
            self.rehash();
        }
        self.room -= u32::from(fill(&self.buckets, hash, index));
    }

    pub fn len(&self) -> u32 {
        self.items.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.items.iter()
    }

    #[cold]
    fn rehash(&mut self) {
        let (needed, before) = ((self.len() * 2).next_power_of_two().max(16), self.buckets.len() as u32);
        // After a rollback the table is likely to grow to its old size again, so it shrinks only if it is far too
        // large.
        let count = if before / 4 <= needed { needed.max(before) } else { needed };
        self.buckets = free_buckets(count);
        for (index, &hash) in (0..).zip(self.hashes.iter()) {
            fill(&self.buckets, hash, index);
        }
        self.room = count / 8 * 5 - self.len();
    }
}

fn free_buckets(count: u32) -> Arc<[AtomicU32]> {
    (0..count).map(|_| AtomicU32::new(FREE)).collect()
}

/// Points a free bucket at the item. Returns false if a bucket from before a rollback already has the same content.
#[inline]
fn fill(buckets: &[AtomicU32], hash: u32, index: u32) -> bool {
    let mask = buckets.len() as u32 - 1;
    let (hint, mut position) = (hash & !mask | (index + 1), hash & mask);
    loop {
        match buckets[position as usize].load(Relaxed) {
            FREE => break,
            known if known == hint => return false,
            _ => position = (position + 1) & mask,
        }
    }
    buckets[position as usize].store(hint, Relaxed);
    true
}

impl<K: Clone + Eq + Hash, V: Clone> Table<(K, V)> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(hash(key), |(known, _)| known == key).map(|index| &self.items[index].1)
    }

    /// Inserts the entry unless the key is present. Returns whether it was inserted.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        let hash = hash(&key);
        let is_new = self.find(hash, |(known, _)| *known == key).is_none();
        if is_new {
            self.push(hash, (key, value));
        }
        is_new
    }

    pub fn replace(&mut self, index: u32, entry: (K, V)) {
        let hash = hash(&entry.0);
        if hash != self.hashes[index] {
            self.add_bucket(hash, index);
            self.hashes.replace(index, hash);
        }
        self.items.replace(index, entry);
    }

    /// Replaces each entry for which `change` returns a new one. The order of the entries stays the same.
    pub fn rewrite(&mut self, change: impl Fn(&(K, V)) -> Option<(K, V)>) {
        for index in 0..self.len() {
            if let Some(entry) = change(&self.items[index]) {
                self.replace(index, entry);
            }
        }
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
        self.items.rewind(mark);
        self.hashes.rewind(mark);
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

    #[test]
    fn clones_that_go_their_own_ways_do_not_see_each_other() {
        let (mut random, mut maps) = (fastrand::Rng::with_seed(1), vec![(Map::default(), Vec::new())]);
        for step in 0..50_000 {
            let (chosen, key) = (random.usize(..maps.len()), random.u32(..400));
            let (map, model) = &mut maps[chosen];
            let known = model.iter().find(|&&(other, _)| other == key).map(|(_, value)| value);
            assert_eq!(map.get(&key), known);
            match random.u32(..100) {
                0 => {
                    model.truncate(random.usize(..=model.len()));
                    map.rewind(model.len() as u32);
                }
                1 => {
                    let clone = (map.clone(), model.clone());
                    maps.insert(0, clone);
                    maps.truncate(4);
                }
                _ => model.extend(map.insert(key, step).then_some((key, step))),
            }
        }
    }
}
