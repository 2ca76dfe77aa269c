//! Runs the rules of one family, and collects and deduplicates their findings.

use std::cmp::Reverse;
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, Location, Related, Rule};

use crate::groups::group_by;
use crate::prose;

/// The most related locations or overloads that one finding lists.
pub(crate) const MAX_RELATED: usize = 64;

/// Which rules to run, and the flag that cancels them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// A disabled rule does not run, so it does not stop a later rule from reporting the same mistake.
    pub is_enabled: &'a (dyn Fn(&Rule) -> bool + Sync),
    pub cancel: &'a AtomicBool,
}

/// A part of a message that shows one overload as an example, and the number of overloads that the part applies to.
pub(crate) type Clause = (String, usize);

/// What a rule works with: the model of its family, and the findings so far.
///
/// One mistake should give one finding. So a rule marks a `Part` of a record as reported, and later rules skip that
/// part.
pub(crate) struct Context<'a, Model, Part = ()> {
    pub model: &'a Model,
    pub records: &'a Records,
    pub findings: Vec<Diagnostic>,
    run: Run<'a>,
    /// For each rule name and location, the index of the finding there.
    first_at: FxHashMap<(&'static str, Location), usize>,
    reported_parts: FxHashSet<(RecordId, Part)>,
    /// The index of each finding that is about a record, with that record.
    pub subjects: Vec<(usize, RecordId)>,
    /// The index of each finding that was passed to [`Context::suspect`], with the definition that may be its cause.
    pub causes: Vec<(usize, Location)>,
    /// The messages that count overloads, by the index of their finding.
    clauses: FxHashMap<usize, Vec<Clause>>,
}

impl<'a, Model, Part: Copy + Eq + Hash> Context<'a, Model, Part> {
    pub fn new(model: &'a Model, records: &'a Records, run: Run<'a>) -> Self {
        let (findings, first_at, reported_parts, subjects, causes, clauses) = Default::default();
        Context { model, records, findings, run, first_at, reported_parts, subjects, causes, clauses }
    }

    /// Passes the check of each enabled rule to `call`, in the order of the list.
    pub fn run<Check>(&mut self, rules: &[(&'static Rule, Check)], mut call: impl FnMut(&mut Self, &Check)) {
        for (rule, check) in self.cancellable(rules) {
            if (self.run.is_enabled)(rule) {
                call(self, check);
            }
        }
    }

    pub fn runs_any<Check>(&self, rules: &[(&'static Rule, Check)]) -> bool {
        self.cancellable(rules).any(|(rule, _)| (self.run.is_enabled)(rule))
    }

    /// Iterates over the items, and stops early if the run is cancelled.
    pub fn cancellable<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> + use<'a, I, Model, Part> {
        let cancel = self.run.cancel;
        items.into_iter().take_while(move |_| !cancel.load(Ordering::Relaxed))
    }

    pub fn record(&self, id: RecordId) -> Record<'a> {
        self.records.record(id)
    }

    pub fn mark_reported(&mut self, record: impl Into<RecordId>, parts: impl IntoIterator<Item = Part>) {
        let record = record.into();
        self.reported_parts.extend(parts.into_iter().map(|part| (record, part)));
    }

    pub fn is_reported(&self, record: impl Into<RecordId>, part: Part) -> bool {
        self.reported_parts.contains(&(record.into(), part))
    }

    pub fn reported_parts(&self) -> impl Iterator<Item = (RecordId, Part)> {
        self.reported_parts.iter().copied()
    }

    /// Whether the rule has no finding at the location yet. Loops and classes repeat one written mistake in many
    /// records. If this returns true, the caller must add its finding next. Otherwise `subject` is added to the `parts`
    /// of the earlier finding.
    pub fn is_first_at(&mut self, rule: &'static Rule, location: Location, subject: &str) -> bool {
        if let Some(&earlier) = self.first_at.get(&(rule.name, location)) {
            self.findings[earlier].add_parts([subject]);
            return false;
        }
        self.first_at.insert((rule.name, location), self.findings.len());
        true
    }

    /// Adds a finding about a record, unless the same rule already has a finding at that location.
    pub fn add_once(&mut self, id: RecordId, finding: Diagnostic) -> Option<&mut Diagnostic> {
        let name = self.record(id).name();
        self.is_first_at(finding.rule, finding.location, &name).then(|| self.add(id, finding))
    }

    /// Adds a finding about a record, with the `defm`s and loops that made the record as related places.
    pub fn add(&mut self, id: RecordId, mut finding: Diagnostic) -> &mut Diagnostic {
        let (record, index) = (self.record(id), self.findings.len());
        if !record.statement().covers(finding.location) {
            finding = finding.with_related(record.location(), "for this record");
        }
        for step in record.chain() {
            finding = finding.with_related(step.location, step.description);
        }
        finding.record.get_or_insert_with(|| record.name().into_owned());
        self.subjects.push((index, id));
        self.findings.push(finding);
        &mut self.findings[index]
    }

    /// Notes that a definition which many records share may have caused the latest finding. If there are several
    /// candidates, pass the likeliest first.
    pub fn note_possible_cause(&mut self, cause: Option<Location>) {
        self.causes.extend(cause.map(|cause| (self.findings.len() - 1, cause)));
    }

    /// Gives the latest finding a message that counts overloads. When findings are merged, their counts are added.
    pub fn set_counting_message(&mut self, clauses: Vec<Clause>) {
        self.clauses.insert(self.findings.len() - 1, clauses);
    }

    /// Returns the findings. Findings of one rule that suspect the same definition are merged into one finding at that
    /// definition. A finding with several suspects joins the largest group.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let (mut settled, mut absorbed) = (FxHashSet::default(), FxHashSet::default());
        let mut groups = group_by(self.causes, |&(index, cause)| (self.findings[index].rule.name, cause));
        groups.sort_by_key(|group| Reverse(group.len()));
        for mut group in groups {
            group.retain(|(index, _)| !settled.contains(index));
            group.dedup();
            let [(first, cause), _, ..] = group[..] else { continue };
            let uses = group.iter().take(MAX_RELATED).map(|&(index, _)| self.findings[index].location);
            let related = uses.map(|location| Related { location, message: "shows here".to_owned() }).collect();
            for &(index, _) in &group[1..] {
                let (record, parts) = (self.findings[index].record.clone(), self.findings[index].parts.clone());
                let parts = parts.iter().flat_map(|(part, &count)| std::iter::repeat_n(part, count));
                self.findings[first].add_parts(parts.chain(&record));
                let counted = self.clauses.remove(&index).unwrap_or_default();
                self.clauses.entry(first).and_modify(|clauses| add_counts(clauses, counted));
            }
            let finding = &mut self.findings[first];
            (finding.location, finding.related, finding.fixes) = (cause, related, Vec::new());
            settled.extend(group.iter().map(|&(index, _)| index));
            absorbed.extend(group[1..].iter().map(|&(index, _)| index));
        }
        for (index, clauses) in self.clauses {
            self.findings[index].message =
                clauses.into_iter().map(|(text, total)| text + &prose::more_overloads(total)).collect();
        }
        let numbered = self.findings.into_iter().enumerate();
        numbered.filter_map(|(index, finding)| (!absorbed.contains(&index)).then_some(finding)).collect()
    }
}

fn add_counts(clauses: &mut Vec<Clause>, others: Vec<Clause>) {
    for (position, other) in others.into_iter().enumerate() {
        match clauses.get_mut(position) {
            Some((_, total)) => *total += other.1,
            None => clauses.push(other),
        }
    }
}

pub(crate) fn rules_of<Check>(rules: &[(&'static Rule, Check)]) -> Vec<&'static Rule> {
    rules.iter().map(|&(rule, _)| rule).collect()
}
