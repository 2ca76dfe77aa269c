//! Small integers for values that are compared often. Unlike symbols, they are freed with their table.

use std::hash::Hash;
use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Ids count from 0, in order of first sight.
pub struct Interner<T: ?Sized>(IndexSet<Box<T>, FxBuildHasher>);

impl<T: ?Sized> Default for Interner<T> {
    fn default() -> Self {
        Interner(IndexSet::default())
    }
}

impl<T: Hash + Eq + ?Sized> Interner<T> {
    pub fn intern(&mut self, value: &T) -> Id
    where
        Box<T>: for<'a> From<&'a T>,
    {
        self.find(value).unwrap_or_else(|| Id(self.0.insert_full(value.into()).0 as u32))
    }

    pub fn find(&self, value: &T) -> Option<Id> {
        self.0.get_index_of(value).map(|index| Id(index as u32))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.iter().map(|value| &**value)
    }
}

impl<T: ?Sized> Index<Id> for Interner<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.0[id.index()]
    }
}
