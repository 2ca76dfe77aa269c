//! Append-only storage whose clones share every full chunk. A snapshot is a clone, and a rollback a truncation.

use std::ops::Index;
use std::sync::Arc;

/// Storage that can be truncated to an earlier length, its mark.
pub trait Rewind {
    fn mark(&self) -> u32;
    fn rewind(&mut self, mark: u32);
    fn bytes(&self) -> usize;
}

const CHUNK: usize = 1 << 11;

#[derive(Clone)]
pub struct Arena<T> {
    frozen: Vec<Arc<[T; CHUNK]>>,
    tail: Vec<T>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { frozen: Vec::new(), tail: Vec::new() }
    }
}

impl<T: Clone> Arena<T> {
    pub fn len(&self) -> u32 {
        (self.frozen.len() * CHUNK + self.tail.len()) as u32
    }

    #[inline]
    pub fn push(&mut self, item: T) -> u32 {
        let index = self.len();
        self.tail.push(item);
        if self.tail.len() == CHUNK {
            self.freeze();
        }
        index
    }

    #[cold]
    fn freeze(&mut self) {
        self.frozen.extend(Arc::<[T]>::from_iter(self.tail.drain(..)).try_into().ok());
    }

    pub fn get(&self, index: u32) -> Option<&T> {
        (index < self.len()).then(|| &self[index])
    }

    /// Copies the chunk first if a snapshot shares it.
    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        let chunk = match self.frozen.get_mut(index as usize / CHUNK) {
            Some(chunk) => Arc::make_mut(chunk).as_mut_slice(),
            None => &mut self.tail,
        };
        &mut chunk[index as usize % CHUNK]
    }

    pub fn replace(&mut self, index: u32, item: T) -> T {
        std::mem::replace(self.get_mut(index), item)
    }

    /// Replaces each item for which `change` returns a new one. Chunks without a change stay shared.
    pub fn rewrite(&mut self, change: impl Fn(&T) -> Option<T>) {
        let rewrite = |items: &mut [T]| {
            for item in items {
                if let Some(new) = change(item) {
                    *item = new;
                }
            }
        };
        for chunk in &mut self.frozen {
            if let Some(first) = chunk.iter().position(|item| change(item).is_some()) {
                rewrite(&mut Arc::make_mut(chunk)[first..]);
            }
        }
        rewrite(&mut self.tail);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.frozen.iter().flat_map(|chunk| chunk.iter()).chain(&self.tail)
    }
}

impl<T> Index<u32> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        match self.frozen.get(index as usize / CHUNK) {
            Some(chunk) => &chunk[index as usize % CHUNK],
            None => &self.tail[index as usize % CHUNK],
        }
    }
}

impl<T: Clone> Rewind for Arena<T> {
    fn mark(&self) -> u32 {
        self.len()
    }

    fn rewind(&mut self, mark: u32) {
        let (chunk, length) = (mark as usize / CHUNK, mark as usize % CHUNK);
        if let Some(last) = self.frozen.get(chunk) {
            self.tail = last[..length].to_vec();
            self.frozen.truncate(chunk);
        }
        self.tail.truncate(length);
    }

    fn bytes(&self) -> usize {
        self.len() as usize * size_of::<T>()
    }
}

/// A run of items in a [`Pool`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    start: u32,
    len: u32,
}

impl Run {
    pub fn len(self) -> usize {
        self.len as usize
    }
}

const POOL_CHUNK: usize = 1 << 14;

/// An arena of slices. A slice starts in the first `POOL_CHUNK` items of a chunk, which grows to hold all of it.
#[derive(Clone)]
pub struct Pool<T> {
    frozen: Vec<Arc<[T]>>,
    frozen_items: usize,
    tail: Vec<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool { frozen: Vec::new(), frozen_items: 0, tail: Vec::new() }
    }
}

impl<T: Copy> Pool<T> {
    pub fn push(&mut self, items: &[T]) -> Run {
        let start = self.mark();
        self.tail.extend_from_slice(items);
        if self.tail.len() >= POOL_CHUNK {
            self.frozen_items += self.tail.len();
            self.frozen.push(self.tail[..].into());
            self.tail.clear();
        }
        Run { start, len: items.len() as u32 }
    }
}

impl<T> Index<Run> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, run: Run) -> &[T] {
        let chunk = self.frozen.get(run.start as usize / POOL_CHUNK).map_or(&self.tail[..], |chunk| chunk);
        &chunk[run.start as usize % POOL_CHUNK..][..run.len()]
    }
}

impl<T: Copy> Rewind for Pool<T> {
    fn mark(&self) -> u32 {
        (self.frozen.len() * POOL_CHUNK + self.tail.len()) as u32
    }

    fn rewind(&mut self, mark: u32) {
        let (chunk, length) = (mark as usize / POOL_CHUNK, mark as usize % POOL_CHUNK);
        if let Some(last) = self.frozen.get(chunk) {
            self.tail = last[..length].to_vec();
            self.frozen_items -= self.frozen.drain(chunk..).map(|dropped| dropped.len()).sum::<usize>();
        }
        self.tail.truncate(length);
    }

    fn bytes(&self) -> usize {
        (self.frozen_items + self.tail.len()) * size_of::<T>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_keeps_its_items_while_the_arena_is_rewritten() {
        let mut arena = Arena::default();
        (0..5000).for_each(|item| _ = arena.push(item));
        let snapshot = arena.clone();
        arena.replace(1, 77);
        arena.rewind(2100);
        assert_eq!(arena.push(88), 2100);
        assert_eq!((arena[1], arena[2099], arena[2100], arena.len()), (77, 2099, 88, 2101));
        assert!(snapshot.iter().copied().eq(0..5000));
    }

    #[test]
    fn a_run_may_be_longer_than_a_chunk() {
        let mut pool = Pool::default();
        let short = pool.push(b"abc");
        let mark = pool.mark();
        let long = pool.push(&vec![7; 3 * POOL_CHUNK]);
        let last = pool.push(b"z");
        assert_eq!((&pool[short], pool[long].len(), &pool[last]), (&b"abc"[..], 3 * POOL_CHUNK, &b"z"[..]));
        pool.rewind(mark);
        assert_eq!((&pool[short], pool.bytes()), (&b"abc"[..], 3));
    }
}
