//! Finds the items of an entry that a record offers before DXIL has them.

use super::context::Context;
use super::locate::Part;
use super::model::{List, Operation};
use super::overload::{Arrival, describe_arrivals};
use crate::Version;
use crate::edit::Edits;

/// One entry of `overloads` or `stages` that comes too early for some of its items.
pub struct EarlyItems {
    /// The first version in which the entry applies.
    pub start: Version,
    /// The indices of the early items.
    indices: Vec<Arrival<usize>>,
    /// Where to report: the entry's version if raising it is the whole fix, and otherwise the first early item.
    pub part: Part,
    /// The fix, which offers each item from the version in which DXIL adds it.
    pub edits: Edits,
}

impl EarlyItems {
    pub fn find(cx: &Context<'_>, op: &Operation, list: List, entry: usize) -> Option<EarlyItems> {
        let (span, versions) = (op.span_of(list, entry), op.arrivals(list, entry)?);
        let all = versions.iter().enumerate().map(|(item, &since)| Arrival { item, since });
        let is_early =
            |it: &Arrival<usize>| it.since > span.start && !cx.is_reported(op, Part::Item(list, entry, it.item));
        let indices: Vec<_> = all.filter(is_early).collect();
        let first = indices.first().filter(|_| !span.is_empty())?.item;

        let text = cx.text(op);
        let items = text.item_arrivals(op, list, entry).unwrap_or_default();
        let part = match &text.replacement_entries(op, list, entry, &items)[..] {
            [only] if only.items.len() == items.len() => Part::Version(list, entry),
            _ => Part::Item(list, entry, first),
        };
        Some(EarlyItems { start: span.start, indices, part, edits: text.set_items(op, list, entry, &items) })
    }

    /// The early items with their first versions. `item` maps an index in the entry to the item.
    pub fn items<T>(&self, item: impl Fn(usize) -> T) -> Vec<Arrival<T>> {
        self.indices.iter().map(|it| it.map(&item)).collect()
    }

    /// The end of a message: "only from 1.6", or each item with its version if the versions differ.
    pub fn describe_versions(&self, items: &[Arrival<impl std::fmt::Display>]) -> String {
        match items {
            [first, ..] if items.iter().all(|it| it.since == first.since) => format!("only from {}", first.since),
            _ => format!("has {}", describe_arrivals(items, self.start)),
        }
    }
}
