//! Detects renamed classes.

use std::collections::BTreeSet;

use tdlens_families::groups::group_by;
use tdlens_records::{Class, Records};

use super::digest::{Digests, Renames, SpelledNumbers, is_numbered};
use super::{Change, ChangedField, DiffEntry, DiffSubject, Difference, Line, NEW, OLD};

/// Returns the old and the new class of each rename. A removed class and an added class are a rename if they have the
/// same field names, the same number of parameters, and records in common.
pub(super) fn renamed<'a>(sides: [&'a Records; 2], numbers: &SpelledNumbers) -> Vec<[Class<'a>; 2]> {
    let lone = [OLD, NEW].map(|side| {
        Vec::from_iter(sides[side].classes().filter(|class| sides[1 - side].class(class.name()).is_none()))
    });
    if lone.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    // Anonymous records are compared by content. Any class that only one side has may have been renamed, so the names
    // of these classes are left out of the digests.
    let nameless = Renames::from_iter(lone.iter().flatten().map(|class| (class.name(), "?")));
    let mut digests = [OLD, NEW].map(|_| Digests::new(&nameless, numbers));
    let mut contents = |side: usize, class: Class<'a>| {
        let numbered = class.instances().into_iter().filter(|&record| is_numbered(record));
        BTreeSet::from_iter(numbered.map(|record| digests[side].record(record)))
    };
    let anonymous = [OLD, NEW].map(|side| Vec::from_iter(lone[side].iter().map(|&class| contents(side, class))));
    let all_anonymous = anonymous.each_ref().map(|sets| BTreeSet::from_iter(sets.iter().flatten().copied()));

    let candidates = [OLD, NEW].into_iter().flat_map(|side| (0..lone[side].len()).map(move |index| (side, index)));
    let with_common_records = candidates.filter_map(|(side, index)| {
        let class = lone[side][index];
        let named = class.instances().into_iter().filter(|&record| !is_numbered(record));
        let kept = named.filter(|record| record.same_name_in(sides[1 - side]).is_some());
        let names = BTreeSet::from_iter(kept.map(|record| record.name_bytes()));
        let common =
            anonymous[side][index].iter().filter(|it| names.is_empty() && all_anonymous[1 - side].contains(it));
        let records = (Vec::from_iter(common), names);
        (!records.0.is_empty() || !records.1.is_empty()).then_some((side, class, records))
    });
    let alike = group_by(with_common_records, |(_, class, records)| {
        (BTreeSet::from_iter(class.fields().iter().map(|field| field.name)), class.parameters().len(), records.clone())
    });
    let in_order = alike.iter().flat_map(|group| {
        let of = |side| group.iter().filter(move |it| it.0 == side).map(|it| it.1);
        of(OLD).zip(of(NEW)).map(|(old, new)| [old, new])
    });
    in_order.collect()
}

pub(super) fn entry(records: &Records, [old, new]: [Class<'_>; 2]) -> DiffEntry {
    let at = Line::of(records.unit(), new.location());
    let whole = Difference { name: "!class".into(), old: Some(old.name().into()), new: Some(new.name().into()) };
    let fields = vec![ChangedField::new(whole, Vec::new(), &at)];
    let subject = DiffSubject::Class { records: new.instances().len() };
    DiffEntry::new(subject, Change::Changed, new.name().into(), at, fields)
}
