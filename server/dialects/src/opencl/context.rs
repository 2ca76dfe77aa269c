//! What a rule works with: the table, and the findings so far.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, Location, Related, Rule};

use super::groups::group_by;
use super::places::Spot;
use super::table::{Builtin, Overload, Signature, Table, TypeDef};

/// How many other places or overloads one finding names.
pub const MAX_RELATED: usize = 64;

/// One position of one signature.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub signature: &'a Signature,
    pub position: usize,
    pub def: &'a TypeDef,
}

pub struct Context<'a> {
    pub table: &'a Table,
    pub records: &'a Records,
    cancel: &'a AtomicBool,
    pub findings: Vec<Diagnostic>,
    reported: FxHashSet<(&'static str, Location)>,
    /// The records with a finding, by rule.
    blamed: FxHashSet<(&'static str, RecordId)>,
    /// Indexes of findings, each with a definition that may be its cause.
    causes: Vec<(usize, Location)>,
    /// Indexes of findings, each with the builtin that it shows.
    subjects: Vec<(usize, RecordId)>,
}

impl<'a> Context<'a> {
    pub fn new(table: &'a Table, records: &'a Records, cancel: &'a AtomicBool) -> Context<'a> {
        Context {
            table,
            records,
            cancel,
            findings: Vec::new(),
            reported: FxHashSet::default(),
            blamed: FxHashSet::default(),
            causes: Vec::new(),
            subjects: Vec::new(),
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }

    /// Ends early once the check is cancelled.
    pub fn each<I: IntoIterator>(&self, items: I) -> impl Iterator<Item = I::Item> + use<'a, I> {
        let cancel = self.cancel;
        items.into_iter().take_while(move |_| !cancel.load(Ordering::Relaxed))
    }

    /// The builtins that share a signature.
    pub fn users(&self, signature: &'a Signature) -> impl Iterator<Item = &'a Builtin> + use<'a> {
        self.each(self.table.builtins_at(&signature.builtins))
    }

    /// The slots, in signatures with overloads, whose type record `find` has something to say about.
    pub fn slots<T: Copy>(&self, find: impl Fn(&'a TypeDef) -> Option<T>) -> Vec<(Slot<'a>, T)> {
        let table = self.table;
        let found: Vec<Option<T>> = table.types.iter().map(find).collect();
        let mut slots = Vec::new();
        for signature in table.signatures.iter().filter(|signature| !signature.shapes.is_empty()) {
            for (position, &index) in signature.types.iter().enumerate() {
                slots.extend(found[index].map(|it| (Slot { signature, position, def: &table.types[index] }, it)));
            }
        }
        slots
    }

    /// The sound overloads of each name for which `select` gives a value.
    pub fn overloads_named<T: Copy, F: Fn(&'a str) -> Option<T>>(
        &self,
        select: F,
    ) -> impl Iterator<Item = (Overload<'a>, T)> + use<'a, T, F> {
        let table = self.table;
        let families = table.families.iter().filter_map(move |family| Some((family, select(&family.name)?)));
        self.each(families.flat_map(move |(family, value)| table.sound_overloads(family).map(move |it| (it, value))))
    }

    pub fn record(&self, id: RecordId) -> Record<'a> {
        self.records.record(id)
    }

    pub fn blamed_by(&self, rule: &Rule) -> impl Iterator<Item = RecordId> {
        self.blamed.iter().filter(|(name, _)| *name == rule.name).map(|&(_, record)| record)
    }

    pub fn is_blamed(&self, rule: &Rule, builtin: &Builtin) -> bool {
        self.blamed.contains(&(rule.name, builtin.record))
    }

    /// Reports a builtin, unless the rule has a finding at that place: loops repeat one written mistake.
    pub fn report(
        &mut self,
        rule: &'static Rule,
        builtin: &Builtin,
        spot: Spot,
        message: impl FnOnce() -> String,
    ) -> Option<&mut Diagnostic> {
        self.blamed.insert((rule.name, builtin.record));
        self.reported.insert((rule.name, spot.location)).then(|| self.add(rule, builtin, spot, message()))
    }

    /// Notes that the latest finding may be the fault of a definition that many builtins share. The likelier goes first.
    pub fn suspect(&mut self, cause: Option<Location>) {
        self.causes.extend(cause.map(|cause| (self.findings.len() - 1, cause)));
    }

    /// Several findings of a rule that suspect one place become one finding there.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.suspect_whole_statements();
        let (mut settled, mut absorbed) = (FxHashSet::default(), FxHashSet::default());
        let mut groups = group_by(self.causes, |&(index, cause)| (self.findings[index].rule.name, cause));
        groups.sort_by_key(|group| Reverse(group.len()));
        for mut group in groups {
            group.retain(|(index, _)| !settled.contains(index));
            group.dedup();
            let [(first, cause), _, ..] = group[..] else { continue };
            let uses = group.iter().take(MAX_RELATED).map(|&(index, _)| self.findings[index].location);
            let related = uses.map(|location| Related { location, message: "shows here".to_owned() }).collect();
            let finding = &mut self.findings[first];
            (finding.location, finding.related, finding.fixes) = (cause, related, Vec::new());
            settled.extend(group.iter().map(|&(index, _)| index));
            absorbed.extend(group[1..].iter().map(|&(index, _)| index));
        }
        let numbered = self.findings.into_iter().enumerate();
        numbered.filter_map(|(index, finding)| (!absorbed.contains(&index)).then_some(finding)).collect()
    }

    /// When most rounds of a loop go wrong, each for another entry of its list, the mistake is in the loop's body.
    fn suspect_whole_statements(&mut self) {
        let statement = |id: RecordId| self.records.record(id).statement();
        let outside = self.subjects.iter().filter(|&&(index, id)| !statement(id).covers(self.findings[index].location));
        for group in group_by(outside, |&&(index, id)| (self.findings[index].rule.name, statement(id))) {
            let [&(index, id), _, _, ..] = group[..] else { continue };
            let rounds = self.table.builtins.iter().filter(|builtin| statement(builtin.record) == statement(id));
            let wrong = rounds.clone().filter(|builtin| self.is_blamed(self.findings[index].rule, builtin));
            if wrong.count() * 2 > rounds.count() {
                let cause = self.record(id).location();
                self.causes.extend(group.iter().map(|&&(index, _)| (index, cause)));
            }
        }
    }

    /// Reports a builtin for a rule that groups its findings itself.
    pub fn add(&mut self, rule: &'static Rule, builtin: &Builtin, spot: Spot, message: String) -> &mut Diagnostic {
        self.subjects.push((self.findings.len(), builtin.record));
        self.push(Diagnostic::new(rule, spot.location, message).about(self.table.name(builtin)), builtin.record)
    }

    /// Like [`Context::report`], for a record that is no builtin.
    pub fn report_def(
        &mut self,
        rule: &'static Rule,
        id: RecordId,
        spot: Spot,
        message: String,
    ) -> Option<&mut Diagnostic> {
        self.blamed.insert((rule.name, id));
        let is_new = self.reported.insert((rule.name, spot.location));
        is_new.then(|| self.push(Diagnostic::new(rule, spot.location, message).about(self.record(id).name()), id))
    }

    fn push(&mut self, mut finding: Diagnostic, id: RecordId) -> &mut Diagnostic {
        let record = self.record(id);
        if !record.statement().covers(finding.location) {
            finding = finding.with_related(record.location(), "for this record");
        }
        for step in record.chain() {
            finding = finding.with_related(step.location, step.description);
        }
        let index = self.findings.len();
        self.findings.push(finding);
        &mut self.findings[index]
    }

    /// The name of the type at a position, which for a generic type is that of its def.
    pub fn type_name(&self, signature: &Signature, position: usize) -> &'a str {
        &self.table.words[self.table.type_at(signature, position).ty.name]
    }
}
