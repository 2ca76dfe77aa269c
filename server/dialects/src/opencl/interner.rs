//! Small integers for values that are compared often. Unlike symbols, they are freed with their table.

use std::borrow::Borrow;
use std::hash::Hash;
use std::ops::Index;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Ids count from 0, in order of first sight.
pub struct Interner<T: ToOwned + ?Sized> {
    values: Vec<T::Owned>,
    ids: FxHashMap<T::Owned, Id>,
}

impl<T: ToOwned + ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Interner { values: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T: ToOwned<Owned: Hash + Eq> + Hash + Eq + ?Sized> Interner<T> {
    pub fn intern(&mut self, value: &T) -> Id {
        self.find(value).unwrap_or_else(|| {
            let id = Id(self.values.len() as u32);
            self.values.push(value.to_owned());
            self.ids.insert(value.to_owned(), id);
            id
        })
    }

    pub fn find(&self, value: &T) -> Option<Id> {
        self.ids.get(value).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.iter().map(Borrow::borrow)
    }
}

impl<T: ToOwned + ?Sized> Index<Id> for Interner<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        self.values[id.index()].borrow()
    }
}
