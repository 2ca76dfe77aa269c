//! Reads the same few fields from many records quickly.

use tdlens_syntax::Symbol;

use super::{Record, Value};
use crate::store::Shape;

/// Caches the positions of the fields. Consecutive records usually share a layout, so the cache is rarely refilled.
pub struct Columns<'a, const N: usize> {
    names: [Symbol; N],
    shape: Option<&'a Shape>,
    positions: [Option<usize>; N],
}

impl<'a, const N: usize> Columns<'a, N> {
    pub fn new(names: [&str; N]) -> Self {
        Columns { names: names.map(Symbol::new), shape: None, positions: [None; N] }
    }

    /// The value of each field in the record, or `None` for a field that the record lacks.
    pub fn of(&mut self, record: Record<'a>) -> [Option<Value<'a>>; N] {
        let (shape, slots) = (&*record.data().shape, record.slots());
        if !self.shape.replace(shape).is_some_and(|last| std::ptr::eq(last, shape)) {
            self.positions = self.names.map(|name| shape.position(name));
        }
        std::array::from_fn(|column| Some(record.records.value(slots[self.positions[column]?].value)))
    }
}
