//! Matches each new record to an old one: by name, by content, by the text of its statement, or by its position.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_families::groups::group_by;
use tdlens_records::{Record, Records};
use tdlens_syntax::{Location, Unit, tokens};

use super::digest::{Digests, digest, is_numbered};
use super::edits::{Edits, places};
use super::fields::Comparer;
use super::{NEW, OLD};
use crate::align::{common_prefix, common_suffix};

/// Among the records with the same key, each old record is tried against at most this many new ones.
const MAX_CANDIDATES: usize = 32;

/// The records of each side.
pub(super) type Lists<'a> = [Vec<Record<'a>>; 2];

/// The result of matching. Each record is in exactly one of the three fields.
#[derive(Default)]
pub(super) struct Matches<'a> {
    pub(super) same: Vec<[Record<'a>; 2]>,
    pub(super) changed: Vec<[Record<'a>; 2]>,
    /// The records that the other side lacks.
    pub(super) lone: Lists<'a>,
}

impl Matches<'_> {
    pub(super) fn all_are_same(&self) -> bool {
        self.changed.is_empty() && self.lone.iter().all(Vec::is_empty)
    }
}

pub(super) fn find<'a>(
    sides: [Option<&'a Records>; 2],
    records: Lists<'a>,
    edits: &Edits,
    comparer: &mut Comparer<'a>,
) -> Matches<'a> {
    let mut matcher = Matcher { sides, edits, comparer, matches: Matches::default() };
    let [(old_numbered, old_named), (new_numbered, new_named)] =
        matcher.match_ends(records).map(|all| all.into_iter().partition(|&record| is_numbered(record)));
    matcher.match_by_name([old_named, new_named]);
    let mut unmatched = matcher.match_by_content([old_numbered, new_numbered]);
    if let [Some(old), Some(new)] = sides {
        let (units, mut texts) = ([&**old.unit(), &**new.unit()], FxHashMap::default());
        unmatched = matcher.match_by(unmatched, |side, record| {
            let text = |at| *texts.entry((side, at)).or_insert_with(|| statement_digest(units[side], at));
            Some(Vec::from_iter(places(record).map(text)))
        });
        unmatched = matcher.match_by(unmatched, |side, record| edits.anchors(side, units[side], record));
    }
    let mut matches = matcher.matches;
    for (lone, unmatched) in matches.lone.iter_mut().zip(unmatched) {
        lone.extend(unmatched);
        lone.sort_by_key(|record| record.id());
    }
    matches.changed.sort_by_key(|pair| pair[NEW].id());
    matches
}

struct Matcher<'a, 'm> {
    sides: [Option<&'a Records>; 2],
    edits: &'m Edits,
    comparer: &'m mut Comparer<'a>,
    matches: Matches<'a>,
}

impl<'a> Matcher<'a, '_> {
    fn digest(&mut self, side: usize, record: Record<'a>) -> u64 {
        self.comparer.digests[side].record(record)
    }

    /// Matches the equal records that both lists start and end with, which is nearly all of them, and returns the rest.
    fn match_ends(&mut self, records: Lists<'a>) -> Lists<'a> {
        let digests_of =
            |all: &[Record<'a>], digests: &mut Digests<'a>| Vec::from_iter(all.iter().map(|&it| digests.record(it)));
        let [before, after] = &mut self.comparer.digests;
        let (old, new) = rayon::join(|| digests_of(&records[OLD], before), || digests_of(&records[NEW], after));
        let head = common_prefix(&old, &new);
        let tail = common_suffix(&old[head..], &new[head..]);
        let middle = |all: &[u64]| head..all.len() - tail;
        // If the sides have different numbers of equal records, `match_by_content` needs all of them to tell which is
        // new.
        let unsettled = FxHashSet::from_iter(old[middle(&old)].iter().chain(&new[middle(&new)]));
        let is_settled = |digest: &u64| !unsettled.contains(digest);
        let heads = (0..head).map(|index| [index; 2]);
        let tails = (1..=tail).rev().map(|back| [old.len() - back, new.len() - back]);
        let pairs = heads.chain(tails).filter(|pair| is_settled(&old[pair[OLD]]));
        self.matches.same.extend(pairs.map(|pair| [OLD, NEW].map(|side| records[side][pair[side]])));
        [(OLD, &old), (NEW, &new)].map(|(side, digests)| {
            records[side].iter().zip(digests).filter(|it| !is_settled(it.1)).map(|it| *it.0).collect()
        })
    }

    fn match_by_name(&mut self, [old_named, new_named]: Lists<'a>) {
        let mut kept = FxHashSet::default();
        for record in new_named {
            let Some(old) = self.sides[OLD].and_then(|old| record.same_name_in(old)) else {
                self.matches.lone[NEW].push(record);
                continue;
            };
            kept.insert(old.id());
            let is_same = self.digest(OLD, old) == self.digest(NEW, record);
            if is_same { &mut self.matches.same } else { &mut self.matches.changed }.push([old, record]);
        }
        self.matches.lone[OLD].extend(old_named.into_iter().filter(|record| !kept.contains(&record.id())));
    }

    /// Matches the records with equal digests, and returns the rest. Among equal records, those on untouched lines are
    /// matched first.
    fn match_by_content(&mut self, numbered: Lists<'a>) -> Lists<'a> {
        let mut unmatched = Lists::default();
        for mut lists in grouped(numbered, |side, record| self.digest(side, record)) {
            let side = usize::from(lists[NEW].len() > lists[OLD].len());
            let pairs = lists[1 - side].len();
            if let Some(records) = self.sides[side].filter(|_| (1..lists[side].len()).contains(&pairs)) {
                lists[side].sort_by_cached_key(|&it| self.edits.touched_maker(side, records.unit(), it).is_some());
            }
            unmatched[side].extend(&lists[side][pairs..]);
            self.matches.same.extend(lists[OLD].iter().zip(&lists[NEW]).map(|(&old, &new)| [old, new]));
        }
        unmatched
    }

    /// Pairs the most similar records among those with the same key, and returns the rest.
    fn match_by<K: Hash + Eq>(
        &mut self,
        mut records: Lists<'a>,
        mut key: impl FnMut(usize, Record<'a>) -> Option<K>,
    ) -> Lists<'a> {
        records.iter_mut().for_each(|all| all.sort_by_key(|record| record.id()));
        let mut unmatched = Lists::default();
        for [old, mut new] in grouped(records, |side, record| key(side, record).ok_or(side)) {
            // If both sides have the same number of records, these were most likely made in the same order.
            let candidates = if old.len() == new.len() { 1 } else { MAX_CANDIDATES };
            new.reverse();
            for before in old {
                let nearest = new.iter().copied().enumerate().rev().take(candidates);
                let related = Vec::from_iter(nearest.filter(|&(_, after)| self.may_be_edit(before, after)));
                let distance = |after| self.comparer.differing([before, after]).len();
                match closest(related, distance) {
                    Some(index) => self.matches.changed.push([before, new.remove(index)]),
                    None => unmatched[OLD].push(before),
                }
            }
            unmatched[NEW].extend(new);
        }
        unmatched
    }

    /// Whether the two are records of one kind, so that the new one may be an edit of the old one.
    fn may_be_edit(&self, old: Record<'_>, new: Record<'_>) -> bool {
        let first_field = |record: Record<'_>| record.values().next().map(|(name, _)| name);
        let numbers = self.comparer.digests[NEW].numbers;
        let has_common_field = first_field(old).is_none_or(|name| new.value(name).is_some());
        has_common_field && numbers.plain(old.name_bytes()) == numbers.plain(new.name_bytes())
    }
}

fn closest<'a>(candidates: Vec<(usize, Record<'a>)>, mut distance: impl FnMut(Record<'a>) -> usize) -> Option<usize> {
    match candidates[..] {
        [(only, _)] => Some(only),
        _ => candidates.into_iter().min_by_key(|&(_, record)| distance(record)).map(|(index, _)| index),
    }
}

fn grouped<'a, K: Hash + Eq>(records: Lists<'a>, mut key: impl FnMut(usize, Record<'a>) -> K) -> Vec<Lists<'a>> {
    let all = records.into_iter().enumerate().flat_map(|(side, all)| all.into_iter().map(move |it| (side, it)));
    let by_side = |group: Vec<(usize, Record<'a>)>| {
        [OLD, NEW].map(|side| group.iter().filter(|it| it.0 == side).map(|it| it.1).collect())
    };
    group_by(all, |&(side, record)| key(side, record)).into_iter().map(by_side).collect()
}

/// A digest of the tokens of the statement at the location. For a loop, only the variable counts.
fn statement_digest(unit: &Unit, at: Location) -> u64 {
    let statement = unit.statement_at(at).filter(|statement| statement.blocks().next().is_none());
    let text = unit.text(statement.map_or(at, |statement| Location { span: statement.span, ..at }));
    digest(Vec::from_iter(tokens(text).filter(|it| !it.kind.is_comment()).map(|it| &text[it.span.range()])))
}
