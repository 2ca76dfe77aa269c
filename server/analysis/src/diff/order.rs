//! Detects changes of order among the records, and among the fields and superclasses of one record.
//!
//! Order matters because generators number things, and try patterns, in the order of their definition.

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::Record;

use super::digest::{Digests, digest};
use super::fields::SUPERCLASSES;
use super::matching::{Lists, Matches};
use super::{Difference, NEW, OLD};
use crate::align::{common_prefix, common_suffix};
use crate::features::describe::LINE_WIDTH;
use crate::features::values::name_of;

/// Among many equal records, the nth new one is matched only with old ones whose rank is at most this far from n.
const MAX_SHIFT: usize = 32;

/// The pseudo-fields of an order entry. `!before` and `!after` name the record that a moved record has passed, and
/// `!fields` holds a new order of fields.
pub(super) const BEFORE: &str = "!before";
pub(super) const AFTER: &str = "!after";
pub(super) const FIELDS: &str = "!fields";

/// Finds the fewest records that must move to turn the old order into the new. Each is returned with the last record
/// that it has passed.
///
/// Where there is a choice, the records for which `is_touched` holds are the ones that move.
pub(super) fn moved_records<'a>(
    sequences: &Lists<'a>,
    matches: &Matches<'a>,
    digests: &mut [Digests<'a>; 2],
    is_touched: impl Fn(Record<'a>) -> bool,
) -> Vec<(Record<'a>, Difference)> {
    let changed = [OLD, NEW]
        .map(|side| FxHashMap::from_iter(matches.changed.iter().map(|pair| (pair[side].id(), digest(pair[NEW].id())))));
    let [old, new] = [OLD, NEW].map(|side| {
        let key = |it: &Record<'a>| changed[side].get(&it.id()).copied().unwrap_or_else(|| digests[side].record(*it));
        Vec::from_iter(sequences[side].iter().map(key))
    });
    let records = &sequences[NEW];
    let kept = longest_common(&old, &new, |index| is_touched(records[index]));
    let passing = |[from, to]: [usize; 2]| {
        let next = kept.partition_point(|pair| pair[NEW] < to);
        let (name, passed) = match kept.get(next) {
            Some(following) if following[OLD] < from => (BEFORE, following),
            _ => (AFTER, kept.get(next.checked_sub(1)?)?),
        };
        Some((records[to], Difference::of_side(NEW, name.into(), name_of(records[passed[NEW]], LINE_WIDTH))))
    };
    pair_the_rest([&old, &new], &kept).into_iter().filter_map(passing).collect()
}

/// The old and the new index of each key that both sides have outside `kept`.
fn pair_the_rest(keys: [&[u64]; 2], kept: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let rest = |side: usize| {
        let mut kept = kept.iter().map(move |pair| pair[side]).peekable();
        Vec::from_iter((0..keys[side].len()).filter(|index| kept.next_if_eq(index).is_none()))
    };
    let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
    rest(OLD).into_iter().rev().for_each(|index| waiting.entry(keys[OLD][index]).or_default().push(index));
    rest(NEW).into_iter().filter_map(|to| Some([waiting.get_mut(&keys[NEW][to])?.pop()?, to])).collect()
}

/// The old and the new indices of a longest common subsequence. Of several, the one with the fewest touched elements
/// wins.
///
/// Nearly all keys are unique, so this is a search for the heaviest increasing subsequence of old indices, in O(n log
/// n). Below, such a subsequence is called a run.
fn longest_common(old: &[u64], new: &[u64], is_touched: impl Fn(usize) -> bool) -> Vec<[usize; 2]> {
    let start = common_prefix(old, new);
    let tail = common_suffix(&old[start..], &new[start..]);
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);

    let mut occurrences = FxHashMap::<u64, [Vec<usize>; 2]>::default();
    (start..old_end).for_each(|index| occurrences.entry(old[index]).or_default()[OLD].push(index));
    (start..new_end).for_each(|index| occurrences.entry(new[index]).or_default()[NEW].push(index));
    let mut runs = Runs { heaviest: vec![None; old_end + 1], links: Vec::new() };
    for to in start..new_end {
        let [in_old, in_new] = &occurrences[&new[to]];
        let rank = in_new.partition_point(|&index| index < to);
        let rank_from_end = (rank + in_old.len()).saturating_sub(in_new.len());
        let near = |rank: usize| rank.saturating_sub(MAX_SHIFT)..in_old.len().min(rank + MAX_SHIFT + 1);
        let (low, high) = (near(rank.min(rank_from_end)), near(rank.max(rank_from_end)));
        let is_untouched = !in_old.is_empty() && !is_touched(to);
        // The candidates are tried from the highest down, so that no run takes the same new element twice.
        for candidate in (low.start..low.end.min(high.start)).chain(high).rev() {
            runs.extend([in_old[candidate], to], is_untouched);
        }
    }
    let (head, tail) = ((0..start).map(|index| [index; 2]), (0..tail).map(|index| [old_end + index, new_end + index]));
    head.chain(runs.heaviest_run()).chain(tail).collect()
}

/// The weight of a run, which is its length and its number of untouched elements, and the index of its last link.
type Run = ((usize, usize), usize);

struct Runs {
    /// A Fenwick tree over the old index at which a run ends.
    heaviest: Vec<Option<Run>>,
    /// Each link has an old and a new index, and the index of the previous link in its run.
    links: Vec<([usize; 2], Option<usize>)>,
}

impl Runs {
    fn heaviest_before(&self, end: usize) -> Option<Run> {
        let nodes = std::iter::successors(Some(end), |&node| (node > 0).then(|| node & (node - 1)));
        nodes.filter_map(|node| self.heaviest[node]).max()
    }

    fn extend(&mut self, pair: [usize; 2], is_untouched: bool) {
        let previous = self.heaviest_before(pair[OLD]);
        let (length, untouched) = previous.map_or((0, 0), |(weight, _)| weight);
        let run = Some(((length + 1, untouched + usize::from(is_untouched)), self.links.len()));
        self.links.push((pair, previous.map(|(_, link)| link)));
        let mut node = pair[OLD] + 1;
        while let Some(known) = self.heaviest.get_mut(node) {
            *known = run.max(*known);
            node += 1 << node.trailing_zeros();
        }
    }

    fn heaviest_run(&self) -> Vec<[usize; 2]> {
        let last = self.heaviest_before(self.heaviest.len() - 1).map(|(_, link)| link);
        let links = std::iter::successors(last, |&link| self.links[link].1);
        let mut run = Vec::from_iter(links.map(|link| self.links[link].0));
        run.reverse();
        run
    }
}

/// Compares the order of fields and of superclasses. Thousands of records share each order, so the results are cached.
#[derive(Default)]
pub(super) struct InnerOrder {
    fields: FxHashMap<[usize; 2], Option<Difference>>,
    superclasses: FxHashMap<[u64; 2], Option<Difference>>,
}

impl InnerOrder {
    pub(super) fn compare<'a>(&mut self, pair: [Record<'a>; 2], digests: &mut [Digests<'a>; 2]) -> Vec<Difference> {
        let field_names = |record: Record<'_>| record.values().map(|(name, _)| name.as_str()).collect();
        let fields = self.fields.entry(pair.map(Record::layout_id));
        let fields = fields.or_insert_with(|| reordering(FIELDS, pair.map(field_names)));
        let orders = [OLD, NEW].map(|side| digests[side].hierarchy(pair[side]).order);
        let class_names = |side: usize| digests[side].class_names(pair[side]);
        let superclasses =
            self.superclasses.entry(orders).or_insert_with(|| reordering(SUPERCLASSES, [OLD, NEW].map(class_names)));
        superclasses.iter().chain(fields.iter()).cloned().collect()
    }
}

/// Compares the order of the names that both sides have, and returns the range from the first to the last difference.
fn reordering(name: &str, names: [Vec<&str>; 2]) -> Option<Difference> {
    if names[OLD] == names[NEW] {
        return None;
    }
    let sets = names.each_ref().map(|all| FxHashSet::from_iter(all.iter().copied()));
    let [old, new] =
        [OLD, NEW].map(|side| Vec::from_iter(names[side].iter().copied().filter(|it| sets[1 - side].contains(it))));
    let differs = |(old, new): (&&str, &&str)| old != new;
    let range = old.iter().zip(&new).position(differs)?..=old.iter().zip(&new).rposition(differs)?;
    let [old, new] = [old, new].map(|names| Some(names[range.clone()].join(", ")));
    Some(Difference { name: name.into(), old, new })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn length_by_table(old: &[u64], new: &[u64]) -> usize {
        let mut table = vec![vec![0; new.len() + 1]; old.len() + 1];
        for (row, column) in (0..old.len()).flat_map(|row| (0..new.len()).map(move |column| (row, column))) {
            let diagonal = table[row][column] + usize::from(old[row] == new[column]);
            table[row + 1][column + 1] = diagonal.max(table[row][column + 1]).max(table[row + 1][column]);
        }
        table[old.len()][new.len()]
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(27), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_subsequence_is_common_and_longest(
            old in prop::collection::vec(0..8u64, 0..24),
            new in prop::collection::vec(0..8u64, 0..24),
        ) {
            let kept = longest_common(&old, &new, |index| index % 3 == 0);
            prop_assert_eq!(kept.len(), length_by_table(&old, &new));
            prop_assert!(kept.iter().all(|pair| old[pair[OLD]] == new[pair[NEW]]));
            prop_assert!(kept.is_sorted_by(|left, right| left[OLD] < right[OLD] && left[NEW] < right[NEW]));
        }
    }

    #[test]
    fn one_record_passes_many_equal_ones() {
        let many = vec![0; 5000];
        let (old, new) = ([&[1], &many[..]].concat(), [&many[..], &[1]].concat());
        assert_eq!(pair_the_rest([&old, &new], &longest_common(&old, &new, |_| false)), [[0, 5000]]);
    }
}
