//! Finds the findings that a change has added or fixed.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use tdlens_syntax::{Diagnostic, Unit};

use super::{ChangedFinding, Line, NEW, OLD, Side};
use crate::Analysis;
use crate::lint::{self, Fingerprint, UNUSED_DEFINITION, without_numbers};
use crate::project::Project;

type Findings<'a> = [Vec<(&'a Unit, &'a Diagnostic)>; 2];

/// Returns the findings that only one side has. Findings are paired by message and source text, then by message alone,
/// and then by source text alone.
pub(super) fn compare(sides: [Option<Side<'_>>; 2]) -> Vec<ChangedFinding> {
    let mut left: Findings<'_> = sides.map(|side| {
        side.into_iter().flat_map(|side| side.findings.iter().map(move |it| (&**side.analysis.unit(), it))).collect()
    });
    left.iter_mut().for_each(|side| side.retain(|(_, finding)| *finding.rule != UNUSED_DEFINITION));
    let words =
        |it: &Diagnostic| (it.rule.name, it.record.as_deref().map(without_numbers), without_numbers(&it.message));
    let text = |unit: &Unit, it: &Diagnostic| Fingerprint::new(it, unit.source(it.location.file));
    drop_pairs(&mut left, |unit, it| (words(it), text(unit, it)));
    drop_pairs(&mut left, |_, it| words(it));
    drop_pairs(&mut left, text);
    [NEW, OLD].into_iter().flat_map(|side| left[side].iter().map(move |(unit, it)| changed(side, unit, it))).collect()
}

/// The definitions whose last use the change has removed. They are reported even while their rule is off by default.
pub fn newly_unused(projects: [&Project; 2], [old, new]: [&Analysis; 2]) -> Vec<ChangedFinding> {
    let unit = new.unit();
    let Some(has_lost_a_use) = projects[NEW].lost_uses(projects[OLD], [old.unit(), unit]) else { return Vec::new() };
    let policy = projects[NEW].settings(unit.root_path()).policy.clone().with(&UNUSED_DEFINITION);
    let unused = lint::unused_definitions(projects[NEW], &new.records, &has_lost_a_use);
    lint::filter(unit, unused, &policy).iter().map(|finding| changed(NEW, unit, finding)).collect()
}

fn changed(side: usize, unit: &Unit, finding: &Diagnostic) -> ChangedFinding {
    ChangedFinding {
        is_added: side == NEW,
        rule: finding.rule.name,
        severity: finding.severity,
        message: finding.message.clone(),
        record: finding.record.clone(),
        at: Line::of(unit, finding.location),
    }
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
