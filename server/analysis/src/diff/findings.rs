//! The findings that a change adds and mends.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdlens_syntax::{Diagnostic, Unit};

use super::{ChangedFinding, Line, NEW, OLD, Side};
use crate::lint::{Fingerprint, without_numbers};

type Findings<'a> = [Vec<(&'a Unit, &'a Diagnostic)>; 2];

/// A finding stays the same if it says the same, or else if it points at the same text.
pub(super) fn compare(sides: [Option<Side<'_>>; 2]) -> Vec<ChangedFinding> {
    let mut left: Findings<'_> = sides.map(|side| {
        side.into_iter().flat_map(|side| side.findings.iter().map(move |it| (&**side.analysis.unit(), it))).collect()
    });
    let words =
        |it: &Diagnostic| (it.rule.name, it.record.as_deref().map(without_numbers), without_numbers(&it.message));
    let text = |unit: &Unit, it: &Diagnostic| Fingerprint::new(it, unit.source(it.location.file));
    drop_pairs(&mut left, |unit, it| (words(it), text(unit, it)));
    drop_pairs(&mut left, |_, it| words(it));
    drop_pairs(&mut left, text);
    let changed = [NEW, OLD].into_iter().flat_map(|side| {
        left[side].iter().map(move |(unit, it)| ChangedFinding {
            is_added: side == NEW,
            rule: it.rule.name,
            severity: it.severity,
            message: it.message.clone(),
            record: it.record.as_deref().map(String::from),
            at: Line::of(unit, it.location),
        })
    });
    changed.collect()
}

fn drop_pairs<K: Eq + Hash>(findings: &mut Findings<'_>, key: impl Fn(&Unit, &Diagnostic) -> K) {
    let mut counts = FxHashMap::<K, [usize; 2]>::default();
    for (side, all) in findings.iter().enumerate() {
        all.iter().for_each(|(unit, it)| counts.entry(key(unit, it)).or_default()[side] += 1);
    }
    for (side, all) in findings.iter_mut().enumerate() {
        all.retain(|(unit, it)| {
            let partners = &mut counts.entry(key(unit, it)).or_default()[1 - side];
            partners.checked_sub(1).map(|rest| *partners = rest).is_none()
        });
    }
}
