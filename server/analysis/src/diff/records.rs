//! Builds the entries for the records that were added, removed, changed or moved.

use std::mem;

use rustc_hash::FxHashSet;
use tdlens_families::groups::group_by;
use tdlens_records::{Record, Records, natural_order};
use tdlens_syntax::Unit;

use super::digest::{Digests, RecordDigests, Renames, SpelledNumbers, digest, is_numbered};
use super::edits::{Edits, places};
use super::fields::Comparer;
use super::inventory::Identity;
use super::matching::{self, Lists, Matches};
use super::order::{InnerOrder, moved_records};
use super::origins::Origins;
use super::{Change, ChangedField, Compared, DiffEntry, DiffSubject, Difference, Line, NEW, OLD, classes, outline};
use crate::Analysis;
use crate::features::describe::LINE_WIDTH;
use crate::features::resolve::makers;
use crate::features::values::name_of;

/// If one statement adds more records than this, only the key fields of each are shown.
const MAX_OUTLINED: usize = 4;

pub(super) fn compare(sides: [Option<&Analysis>; 2], edits: &Edits, known: [&mut RecordDigests; 2]) -> Compared {
    let records = sides.map(|side| side.map(|side| &side.records));
    let numbers = SpelledNumbers::of(sides.into_iter().flatten().map(|side| &**side.unit()));
    let (mut compared, mut renames, unchanged) = (Compared::default(), Renames::default(), Renames::default());
    if let [Some(old), Some(new)] = records {
        for pair in classes::renamed([old, new], &numbers) {
            renames.insert(pair[OLD].name(), pair[NEW].name());
            compared.entries.push((classes::entry(new, pair), Default::default()));
        }
    }
    let mut comparer = Comparer::new([Digests::new(&renames, &numbers), Digests::new(&unchanged, &numbers)]);
    // Renamed classes and spelled numbers change the digests for this root only, so with either the cached digests are
    // not used.
    let mut shared = (renames.is_empty() && numbers.is_empty()).then_some(known);
    let mut swap_digests = |comparer: &mut Comparer<'_>| {
        for (known, own) in shared.iter_mut().flatten().zip(&mut comparer.digests) {
            mem::swap(*known, &mut own.records);
        }
    };
    swap_digests(&mut comparer);
    let mut lister = Lister { sides, edits, comparer, compared };
    let all = |is_wanted: fn(&Record<'_>) -> bool| {
        records.map(|side| Vec::from_iter(side.into_iter().flat_map(Records::defs).filter(is_wanted)))
    };

    let defs = all(|record| !record.is_class_value());
    let matches = matching::find(records, defs.clone(), edits, &mut lister.comparer);
    lister.take_inventory(&matches);
    lister.list_contents(&matches);
    lister.list_moves(&defs, &matches);
    lister.list_inner_order(&matches);

    // Generators also see what `Class<arguments>` makes, and the numbers of anonymous defs. Both change as a by-product
    // of most other changes, so they are only compared if the report would otherwise miss that something has changed.
    if matches.all_are_same() && sides.iter().all(Option::is_some) {
        let values = matching::find(records, all(|record| record.is_class_value()), edits, &mut lister.comparer);
        lister.list_contents(&values);
        if lister.compared.entries.is_empty() {
            lister.list_inner_order(&values);
            let mut numbered = all(|record| !record.is_class_value() && is_numbered(*record));
            numbered.iter_mut().for_each(|all| all.sort_by(|a, b| natural_order(a.name_bytes(), b.name_bytes())));
            lister.list_moves(&numbered, &matches);
        }
    }
    swap_digests(&mut lister.comparer);
    lister.compared
}

struct Lister<'a> {
    sides: [Option<&'a Analysis>; 2],
    edits: &'a Edits,
    comparer: Comparer<'a>,
    compared: Compared,
}

impl<'a> Lister<'a> {
    fn analysis(&self, side: usize) -> &'a Analysis {
        self.sides[side].expect("a side that has a record")
    }

    fn unit(&self, side: usize) -> &'a Unit {
        self.analysis(side).unit()
    }

    fn line(&self, side: usize, record: Record<'a>) -> Line {
        let unit = self.unit(side);
        Line::of(unit, self.edits.touched_maker(side, unit, record).unwrap_or_else(|| makers(unit, record)[0]))
    }

    fn identity(&mut self, side: usize, record: Record<'a>) -> Identity {
        let content = Identity::of_content(self.comparer.digests[side].record(record));
        let file = self.unit(side).source(record.statement().file).path();
        if is_numbered(record) { content } else { content.named(record.name_bytes(), file) }
    }

    fn rename_key(&mut self, side: usize, record: Record<'a>) -> Option<u64> {
        let anchors = self.edits.anchors(side, self.unit(side), record)?;
        Some(digest((anchors, self.comparer.digests[side].without_name(record))))
    }

    /// Notes which records each side has. A deleted or new root lists only records from edited files, so matched
    /// records from other files are skipped.
    fn take_inventory(&mut self, matches: &Matches<'a>) {
        let is_edited = [OLD, NEW].map(|side| {
            let files = self.sides[side].into_iter().flat_map(|analysis| analysis.unit().files());
            let edited = files.filter(|(_, file)| self.edits.is_edited(side, file.source.path()));
            FxHashSet::from_iter(edited.map(|(id, _)| id))
        });
        let is_wanted = |side: usize, record| places(record).any(|at| is_edited[side].contains(&at.file));
        let pairs = matches.same.iter().chain(&matches.changed);
        for pair in pairs.filter(|pair| is_wanted(OLD, pair[OLD]) || is_wanted(NEW, pair[NEW])) {
            for identity in [OLD, NEW].map(|side| self.identity(side, pair[side])) {
                [OLD, NEW].into_iter().for_each(|side| self.compared.inventory.add(side, identity));
            }
        }
        for side in [OLD, NEW] {
            for &record in &matches.lone[side] {
                let identity = self.identity(side, record);
                self.compared.inventory.add(side, identity);
            }
        }
    }

    fn list_contents(&mut self, matches: &Matches<'a>) {
        self.list_lone(NEW, &matches.lone[NEW]);
        self.list_lone(OLD, &matches.lone[OLD]);
        if let [Some(old), Some(new)] = self.sides {
            let mut origins = Origins::new([&old.records, &new.records], self.edits, &matches.changed);
            matches.changed.iter().for_each(|&pair| self.list_changed(pair, &mut origins));
        }
    }

    fn list_lone(&mut self, side: usize, records: &[Record<'a>]) {
        let mut placed = Vec::from_iter(records.iter().map(|&record| (self.line(side, record), record)));
        // A root that only one side has also holds the records of the unchanged files that it includes. They are left
        // out.
        placed.retain(|(at, _)| self.sides[1 - side].is_some() || self.edits.touches(side, at));
        for group in group_by(placed, |(at, _)| at.clone()) {
            for (at, record) in &group {
                let outline = outline::fields(self.analysis(side), side, *record, group.len() <= MAX_OUTLINED);
                let header = outline::header(self.analysis(side).unit(), *record, !outline.is_empty());
                let fields = outline.into_iter().map(|(whole, parts)| ChangedField::new(whole, parts, at)).collect();
                let subject = DiffSubject::Record { label: label(*record), header };
                let mut entry =
                    DiffEntry::new(subject, Change::of_side(side), record.name().into(), at.clone(), fields);
                entry.identity = self.identity(side, *record);
                entry.rename_key = self.rename_key(side, *record);
                let defs = [OLD, NEW].map(|it| Vec::from_iter((it == side).then(|| record.id())));
                self.compared.entries.push((entry, defs));
            }
        }
    }

    fn list_changed(&mut self, pair: [Record<'a>; 2], origins: &mut Origins<'a>) {
        let at = self.line(NEW, pair[NEW]);
        let is_edited = self.edits.touched_maker(NEW, self.unit(NEW), pair[NEW]).is_some();
        let mut fields = Vec::new();
        fields.extend(self.comparer.superclasses(pair).map(|(whole, parts)| ChangedField::new(whole, parts, &at)));
        fields.extend(self.comparer.redeclared(pair).into_iter().map(|whole| {
            let field = whole.name.split('.').next().and_then(|name| pair[NEW].field(name));
            let declaration = field.map(|field| Line::of(self.unit(NEW), field.declaration));
            ChangedField::new(whole, Vec::new(), declaration.as_ref().unwrap_or(&at))
        }));
        for (name, values) in self.comparer.differing(pair) {
            // Tracing finds the names of constants. It is too slow for the thousands of records that an edited class
            // can change.
            let traces = pair.map(|record| is_edited.then(|| record.trace(name)).flatten());
            let (whole, parts) = self.comparer.field(name, values, traces);
            fields.push(ChangedField::new(whole, parts, origins.line_setting(pair[NEW], name).as_ref().unwrap_or(&at)));
        }
        origins.mark_derived(pair, &mut fields);
        let subject = DiffSubject::Record { label: label(pair[NEW]), header: String::new() };
        let entry =
            DiffEntry { is_edited, ..DiffEntry::new(subject, Change::Changed, pair[NEW].name().into(), at, fields) };
        self.compared.entries.push((entry, pair.map(|record| vec![record.id()])));
    }

    fn list_moves(&mut self, sequences: &Lists<'a>, matches: &Matches<'a>) {
        let [Some(_), Some(new)] = self.sides else { return };
        let is_touched = |record| places(record).any(|at| self.edits.touches_any(NEW, new.unit(), at));
        for (record, passed) in moved_records(sequences, matches, &mut self.comparer.digests, is_touched) {
            self.list_order(record, vec![passed]);
        }
    }

    fn list_inner_order(&mut self, matches: &Matches<'a>) {
        let mut order = InnerOrder::default();
        for &pair in matches.same.iter().chain(&matches.changed) {
            let differences = order.compare(pair, &mut self.comparer.digests);
            if !differences.is_empty() {
                self.list_order(pair[NEW], differences);
            }
        }
    }

    fn list_order(&mut self, record: Record<'a>, differences: Vec<Difference>) {
        let at = self.line(NEW, record);
        let fields = differences.into_iter().map(|whole| ChangedField::new(whole, Vec::new(), &at)).collect();
        let subject = DiffSubject::Order { label: label(record) };
        let entry = DiffEntry::new(subject, Change::Changed, record.name().into(), at, fields);
        self.compared.entries.push((entry, Default::default()));
    }
}

fn label(record: Record<'_>) -> String {
    name_of(record, if record.is_anonymous() { LINE_WIDTH * 3 / 5 } else { 2 * LINE_WIDTH })
}
