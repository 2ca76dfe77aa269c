//! Classes that have only another name.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tdlens_dialects::groups::group_by;
use tdlens_records::{Class, Records};

use super::digest::is_numbered;
use super::{Change, ChangedField, Difference, Entry, Line, NEW, OLD, Subject};

/// From old names to new ones.
pub(super) type Renames<'a> = FxHashMap<&'a str, &'a str>;

/// A class that is gone has become a new one if that has its fields, and of the defs on both sides the same ones.
pub(super) fn renamed(sides: [&Records; 2]) -> Vec<[Class<'_>; 2]> {
    let lone = [OLD, NEW].map(|side| {
        Vec::from_iter(sides[side].classes().filter(|class| sides[1 - side].class(class.name()).is_none()))
    });
    if lone.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let candidates = [OLD, NEW].into_iter().flat_map(|side| lone[side].iter().map(move |&class| (side, class)));
    let used = candidates.map(|(side, class)| (side, class, class.instances())).filter(|(.., all)| !all.is_empty());
    let alike = group_by(used, |(side, class, instances)| {
        let named = instances.iter().filter(|record| !is_numbered(**record)).map(|record| record.name());
        let kept = BTreeSet::from_iter(named.filter(|name| sides[1 - side].def(name).is_some()));
        // Without a def in common, only its parents tell it from another class that has no fields.
        let depth = kept.is_empty().then(|| class.superclasses().len());
        (BTreeSet::from_iter(class.fields().iter().map(|field| field.name)), class.parameters().len(), kept, depth)
    });
    let in_order = alike.iter().flat_map(|group| {
        let of = |side| group.iter().filter(move |it| it.0 == side).map(|it| it.1);
        of(OLD).zip(of(NEW)).map(|(old, new)| [old, new])
    });
    in_order.collect()
}

pub(super) fn entry(records: &Records, [old, new]: [Class<'_>; 2]) -> Entry {
    let at = Line::of(records.unit(), new.location());
    let whole = Difference { name: "!class".into(), old: Some(old.name().into()), new: Some(new.name().into()) };
    Entry {
        subject: Subject::Class { records: new.instances().len() },
        change: Change::Changed,
        name: new.name().into(),
        fields: vec![ChangedField { whole, parts: Vec::new(), at: at.clone() }],
        at,
    }
}
