//! Hash tables made of arenas, so that they too can be shared with a snapshot and rolled back.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;

use rustc_hash::FxBuildHasher;

use super::arena::{Arena, Rewind};

const END: u32 = u32::MAX;

pub fn hash(key: impl Hash) -> u32 {
    FxBuildHasher.hash_one(key) as u32
}

#[derive(Clone, Copy)]
struct Link {
    hash: u32,
    /// The next older entry in the same bucket.
    older: u32,
}

/// Items in order of insertion, found by a hash that the caller computes.
#[derive(Clone)]
pub struct Table<T> {
    items: Arena<T>,
    links: Arena<Link>,
    buckets: Arena<u32>,
    /// Older items than this are not found.
    pub floor: u32,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table { items: Arena::default(), links: Arena::default(), buckets: [END; 16].into_iter().collect(), floor: 0 }
    }
}

impl<T: Clone> Table<T> {
    #[inline]
    pub fn find(&self, hash: u32, mut matches: impl FnMut(&T) -> bool) -> Option<u32> {
        let mut index = self.buckets[self.bucket(hash)];
        while index != END && index >= self.floor {
            let link = self.links[index];
            if link.hash == hash && matches(&self.items[index]) {
                return Some(index);
            }
            index = link.older;
        }
        None
    }

    pub fn push(&mut self, hash: u32, item: T) -> u32 {
        let index = self.items.push(item);
        let older = self.buckets.replace(self.bucket(hash), index);
        self.links.push(Link { hash, older });
        if index >= self.buckets.len() {
            self.rehash();
        }
        index
    }

    pub fn len(&self) -> u32 {
        self.items.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.items.iter()
    }

    fn bucket(&self, hash: u32) -> u32 {
        hash & (self.buckets.len() - 1)
    }

    fn rehash(&mut self) {
        let mut buckets = vec![END; (self.len() as usize * 2).next_power_of_two().max(16)];
        let last = buckets.len() - 1;
        let relink = |(index, link): (u32, &Link)| Link {
            hash: link.hash,
            older: std::mem::replace(&mut buckets[link.hash as usize & last], index),
        };
        self.links = (0..).zip(self.links.iter()).map(relink).collect();
        self.buckets = buckets.into_iter().collect();
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Table<(K, V)> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(hash(key), |(known, _)| known == key).map(|index| &self.items[index].1)
    }

    /// Keeps an earlier entry, and says whether there was none.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        let is_new = self.get(&key).is_none();
        if is_new {
            self.shadow(key, value);
        }
        is_new
    }

    /// Hides an earlier entry until this one is rolled back.
    pub fn shadow(&mut self, key: K, value: V) {
        self.push(hash(&key), (key, value));
    }

    /// Replaces each entry that `change` has another for, in its place in the order.
    pub fn rewrite(&mut self, change: impl Fn(&(K, V)) -> Option<(K, V)>) {
        let Some(first) = self.iter().position(|entry| change(entry).is_some()) else { return };
        let changed = |entry: &(K, V)| change(entry).unwrap_or_else(|| entry.clone());
        let entries: Vec<_> = self.iter().skip(first).map(changed).collect();
        self.rewind(first as u32);
        entries.into_iter().for_each(|(key, value)| self.shadow(key, value));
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
        // Linking what stays is then less work than unlinking what goes.
        let loses_most = mark < self.len() / 2;
        for index in (mark..self.len()).rev().take_while(|_| !loses_most) {
            let link = self.links[index];
            self.buckets.replace(self.bucket(link.hash), link.older);
        }
        self.items.rewind(mark);
        self.links.rewind(mark);
        if loses_most {
            self.rehash();
        }
    }

    fn bytes(&self) -> usize {
        // Buckets are estimated, because their real number depends on what has been rolled back.
        self.items.bytes() + 2 * self.links.bytes()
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
