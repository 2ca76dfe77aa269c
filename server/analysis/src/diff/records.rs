//! Finds each record's old self: by name, by content, or by where it was written.

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_dialects::groups::group_by;
use tdlens_records::{Record, Writes};
use tdlens_syntax::{Location, Unit};

use super::classes::{self, Renames};
use super::digest::{Digests, is_numbered, plain};
use super::edits::{Anchor, Edits};
use super::fields::Comparer;
use super::{Change, ChangedField, Entry, Line, NEW, OLD, Subject};
use crate::Analysis;
use crate::features::decided::{Decider, by_decider};
use crate::features::describe::{LINE_WIDTH, def_header};
use crate::features::resolve::{makers, statement_at};
use crate::features::values::{name_of, show};

/// Among the records of one place, each old one is tried against this many new ones.
const MOST_CANDIDATES: usize = 32;

/// The records of each side.
type Lists<'a> = [Vec<Record<'a>>; 2];

pub(super) fn compare(sides: [Option<&Analysis>; 2], edits: &Edits) -> Vec<Entry> {
    let (mut entries, mut renames, unchanged) = (Vec::new(), Renames::default(), Renames::default());
    if let [Some(old), Some(new)] = sides {
        for pair in classes::renamed([&old.records, &new.records]) {
            renames.insert(pair[OLD].name(), pair[NEW].name());
            entries.push(classes::entry(&new.records, pair));
        }
    }
    let comparer = Comparer { digests: [Digests::new(&renames), Digests::new(&unchanged)] };
    let mut matcher = Matcher { sides, edits, comparer, writes: None, pairs: Vec::new(), lone: Lists::default() };
    // A class value matters only through the fields that hold it.
    let defs = sides.map(|side| side.into_iter().flat_map(|it| it.records.defs()).filter(|it| !it.is_class_value()));
    let [(old_numbered, old_named), (new_numbered, new_named)] = defs.map(|all| all.partition(|it| is_numbered(*it)));
    matcher.match_by_name([old_named, new_named]);
    let unmatched = matcher.match_by_content([old_numbered, new_numbered]);
    matcher.match_by_place(unmatched);

    entries.extend([NEW, OLD].into_iter().flat_map(|side| matcher.lone_entries(side)));
    matcher.pairs.sort_by_key(|pair| pair[NEW].id());
    entries.extend(std::mem::take(&mut matcher.pairs).into_iter().filter_map(|pair| matcher.changed(pair)));
    entries
}

struct Matcher<'a> {
    sides: [Option<&'a Analysis>; 2],
    edits: &'a Edits,
    comparer: Comparer<'a>,
    /// Of the new side.
    writes: Option<Writes<'a>>,
    /// Those that have changed.
    pairs: Vec<[Record<'a>; 2]>,
    /// Those that the other side lacks.
    lone: Lists<'a>,
}

impl<'a> Matcher<'a> {
    fn analysis(&self, side: usize) -> &'a Analysis {
        self.sides[side].expect("a side that has a record")
    }

    fn unit(&self, side: usize) -> &'a Unit {
        self.analysis(side).unit()
    }

    fn digest(&mut self, side: usize, record: Record<'a>) -> u64 {
        self.comparer.digests[side].record(record)
    }

    fn match_by_name(&mut self, [old_named, new_named]: Lists<'a>) {
        let mut kept = FxHashSet::default();
        for record in new_named {
            let Some(old) = self.sides[OLD].and_then(|side| side.records.def(&record.name())) else {
                self.lone[NEW].push(record);
                continue;
            };
            kept.insert(old.id());
            if self.digest(OLD, old) != self.digest(NEW, record) {
                self.pairs.push([old, record]);
            }
        }
        self.lone[OLD].extend(old_named.into_iter().filter(|record| !kept.contains(&record.id())));
    }

    /// Returns those without an equal. Of several equal ones, those on untouched lines are matched first.
    fn match_by_content(&mut self, numbered: Lists<'a>) -> Lists<'a> {
        let mut alike = FxHashMap::<u64, Lists<'a>>::default();
        for (side, records) in numbered.into_iter().enumerate() {
            records
                .into_iter()
                .for_each(|record| alike.entry(self.digest(side, record)).or_default()[side].push(record));
        }
        let mut unmatched = Lists::default();
        for mut lists in alike.into_values().filter(|lists| lists[OLD].len() != lists[NEW].len()) {
            let side = usize::from(lists[NEW].len() > lists[OLD].len());
            lists[side].sort_by_cached_key(|&record| self.touched_maker(side, record).is_some());
            unmatched[side].extend(&lists[side][lists[1 - side].len()..]);
        }
        unmatched.iter_mut().for_each(|records| records.sort_by_key(|record| record.id()));
        unmatched
    }

    fn match_by_place(&mut self, unmatched: Lists<'a>) {
        let all = [OLD, NEW].into_iter().flat_map(|side| unmatched[side].iter().map(move |&record| (side, record)));
        for group in group_by(all, |&(side, record)| self.anchors(side, record).ok_or(side)) {
            let [old, mut new] =
                [OLD, NEW].map(|side| Vec::from_iter(group.iter().filter(|it| it.0 == side).map(|it| it.1)));
            // As many as before were most likely made in the same order.
            let candidates = if old.len() == new.len() { 1 } else { MOST_CANDIDATES };
            new.reverse();
            for before in old {
                let nearest =
                    new.iter().enumerate().rev().take(candidates).filter(|(_, after)| are_kin(before, **after));
                match nearest.min_by_key(|(_, after)| self.comparer.differing([before, **after]).len()) {
                    Some((index, _)) => self.pairs.push([before, new.remove(index)]),
                    None => self.lone[OLD].push(before),
                }
            }
            self.lone[NEW].extend(new);
        }
    }

    /// Its `def`, and the `defm`s and loops that it came through.
    fn anchors(&self, side: usize, record: Record<'a>) -> Option<Vec<Anchor>> {
        let places = [record.statement()].into_iter().chain(record.step_locations());
        places.map(|at| self.edits.anchor(side, self.unit(side), at)).collect()
    }

    /// The outermost `defm` or `def` that made the record and that the change has touched.
    fn touched_maker(&self, side: usize, record: Record<'a>) -> Option<Location> {
        let unit = self.unit(side);
        makers(unit, record).into_iter().find(|&at| {
            let whole = statement_at(unit, at).map_or(at, |statement| Location { span: statement.span, ..at });
            self.edits.touches_any(side, unit, whole)
        })
    }

    fn line(&self, side: usize, record: Record<'a>) -> Line {
        let unit = self.unit(side);
        Line::of(unit, self.touched_maker(side, record).unwrap_or_else(|| makers(unit, record)[0]))
    }

    fn lone_entries(&self, side: usize) -> Vec<Entry> {
        let mut lone = self.lone[side].clone();
        lone.retain(|&record| self.analysis(side).dialects.signature_fields(record).is_none());
        lone.sort_by_key(|record| record.id());
        let by_line = group_by(lone.into_iter().map(|record| (self.line(side, record), record)), |(at, _)| at.clone());
        let change = if side == OLD { Change::Removed } else { Change::Added };
        let entries = by_line.iter().flat_map(|group| {
            group.iter().map(|&(ref at, record)| {
                let mut body = vec![def_header(record)];
                body.extend(if group.len() == 1 { own_fields(self.unit(side), record) } else { Vec::new() });
                entry(record, change, at.clone(), body, Vec::new())
            })
        });
        entries.collect()
    }

    /// `None` if the signatures show all that has changed.
    fn changed(&mut self, pair: [Record<'a>; 2]) -> Option<Entry> {
        let shown = [OLD, NEW].map(|side| self.analysis(side).dialects.signature_fields(pair[side]));
        let mut differing = self.comparer.differing(pair);
        differing.retain(|(name, _)| !shown.iter().all(|fields| fields.is_some_and(|fields| fields.contains(name))));
        let classes = self.comparer.superclasses(pair, "").filter(|_| shown.iter().any(Option::is_none));
        if differing.is_empty() && classes.is_none() {
            return None;
        }
        let at = self.line(NEW, pair[NEW]);
        let mut fields = Vec::from_iter(classes.map(|(whole, parts)| ChangedField { whole, parts, at: at.clone() }));
        for (name, values) in differing {
            let (whole, parts) = self.comparer.field(name, values);
            let at = self.line_setting(pair[NEW], name).unwrap_or_else(|| at.clone());
            fields.push(ChangedField { whole, parts, at });
        }
        Some(entry(pair[NEW], Change::Changed, at, Vec::new(), fields))
    }

    /// The touched line that gave the field its value, if that can be told.
    fn line_setting(&mut self, record: Record<'a>, field: &str) -> Option<Line> {
        let (records, set_at) = (&self.analysis(NEW).records, record.field(field)?.set_at);
        let is_touched = |at: &Location| self.edits.touches_any(NEW, records.unit(), *at);
        let touched = Some(set_at).filter(is_touched).or_else(|| {
            let writes = self.writes.get_or_insert_with(|| Writes::new(records)).of(record, field);
            let sources = || record.sources(set_at).into_iter().map(|source| source.location).find(is_touched);
            writes.iter().rev().map(|write| write.whole).find(is_touched).or_else(sources)
        });
        touched.map(|at| Line::of(records.unit(), at))
    }
}

/// Whether one may be an edit of the other.
fn are_kin(old: Record<'_>, new: Record<'_>) -> bool {
    let first_field = |record: Record<'_>| record.values().next().map(|(name, _)| name);
    let has_same_suffix = || plain(&old.name()) == plain(&new.name());
    first_field(old) == first_field(new) && has_same_suffix()
}

fn own_fields(unit: &Unit, record: Record<'_>) -> Vec<String> {
    let own = by_decider(unit, record, |_| true).into_iter().filter(|&(decider, _)| decider == Decider::Record);
    own.map(|(_, field)| format!("  {} = {}", field.name, show(field.value, 3 * LINE_WIDTH))).collect()
}

fn entry(record: Record<'_>, change: Change, at: Line, body: Vec<String>, fields: Vec<ChangedField>) -> Entry {
    let subject = Subject::Record { label: name_of(record, LINE_WIDTH / 2), body };
    Entry { subject, change, name: record.name().into_owned(), at, fields }
}
