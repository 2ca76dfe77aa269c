//! Finds the overloads of a function that have the same parameters, and the source text that caused the duplicate.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdlens_records::{Record, Records};
use tdlens_syntax::ast::{Expr, ExprKind, StatementKind};
use tdlens_syntax::{FileId, Location};

use crate::groups::group_by;
use crate::overloads::defms;

/// The pairs `(earlier, later)` of overloads that have the same parameters and can exist at the same time.
pub fn find<Overload: Copy, Key: Hash + Eq>(
    overloads: impl IntoIterator<Item = Overload>,
    parameters: impl Fn(Overload) -> Key,
    can_coexist: impl Fn(Overload, Overload) -> bool,
) -> Vec<(Overload, Overload)> {
    // For each parameter list, the index into `kept` of its latest overload.
    let mut latest: FxHashMap<Key, Option<usize>> = FxHashMap::default();
    // Each overload links to the previous overload with the same parameters. No two overloads in a chain can coexist.
    let mut kept: Vec<(Overload, Option<usize>)> = Vec::new();
    let mut pairs = Vec::new();
    for overload in overloads {
        let previous = latest.entry(parameters(overload)).or_default();
        let mut chain = std::iter::successors(*previous, |&index| kept[index].1).map(|index| kept[index].0);
        match chain.find(|&earlier| can_coexist(earlier, overload)) {
            Some(earlier) => pairs.push((earlier, overload)),
            // An overload that can never exist would only make the chain longer.
            None if previous.is_some() && !can_coexist(overload, overload) => {}
            None => {
                kept.push((overload, *previous));
                *previous = Some(kept.len() - 1);
            }
        }
    }
    pairs
}

/// Finds the cause of two duplicate records that come from the same statement: the first `defm` in which their
/// expansions differ, or a value that a loop lists twice. Returns that location for the second record, and the
/// corresponding `defm` of the first record if there is one.
pub fn fork(records: &Records, first: Record<'_>, second: Record<'_>) -> Option<(Location, Option<Location>)> {
    if first == second || first.statement() != second.statement() {
        return None;
    }
    let mut steps = defms(second).into_iter().rev().zip(defms(first).into_iter().rev());
    match steps.find(|(ours, theirs)| ours != theirs) {
        Some((ours, theirs)) => Some((ours, Some(theirs))),
        None => Some((repeated_value(records, second)?, None)),
    }
}

/// The second occurrence of a value in the list of a loop that made the record.
fn repeated_value(records: &Records, record: Record<'_>) -> Option<Location> {
    let unit = records.unit();
    let repeat_in = |file: FileId, list: &Expr| {
        let ExprKind::List(elements) = &list.kind else { return None };
        let places = elements.iter().map(|element| Location { file, span: element.span });
        group_by(places, |&at| unit.text(at)).into_iter().find_map(|alike| alike.get(1).copied())
    };
    // A list may also be an argument of a `defm`.
    record.step_locations().into_iter().find_map(|step| {
        let lists: Vec<&Expr> = match &unit.statement_at(step)?.kind {
            StatementKind::Foreach(foreach) => foreach.ranges.iter().map(|range| &range.start).collect(),
            StatementKind::Defm(defm) => defm.parents.iter().flat_map(|it| &it.arguments).map(|it| &it.value).collect(),
            _ => return None,
        };
        lists.into_iter().find_map(|list| repeat_in(step.file, list))
    })
}
