//! The context of the OpenCL rules: queries about the table, and ways to report a finding.

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Rule};

use super::interner::Id;
use super::table::{Builtin, Overload, Signature, Table, TypeDef};
use crate::edit::Spot;
use crate::engine;
use crate::groups::group_by;

/// One position of one signature.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub position: usize,
    pub def: &'a TypeDef,
}

/// A rule marks a whole record as reported, so the "part" that it marks is the rule's own name.
pub type Context<'a> = engine::Context<'a, Table, &'static str>;

impl<'a> Context<'a> {
    /// The builtins that share a signature.
    pub fn users(&self, signature: &'a Signature) -> impl Iterator<Item = &'a Builtin> + use<'a> {
        self.cancellable(self.model.builtins_at(&signature.builtins))
    }

    /// Each use by a builtin of a type record for which `find` returns a value, with that value. Builtins without
    /// overloads are skipped.
    pub fn slots<T: Copy>(
        &self,
        find: &dyn Fn(&'a TypeDef) -> Option<T>,
    ) -> impl Iterator<Item = (&'a Builtin, Slot<'a>, T)> + use<'a, T> {
        let table = self.model;
        let found: Vec<Option<T>> = table.types.iter().map(find).collect();
        let mut slots: Vec<(&'a Signature, Slot<'a>, T)> = Vec::new();
        if found.iter().any(Option::is_some) {
            for signature in table.signatures.iter().filter(|signature| !signature.shapes.is_empty()) {
                for (position, &index) in signature.types.iter().enumerate() {
                    slots.extend(found[index].map(|it| (signature, Slot { position, def: &table.types[index] }, it)));
                }
            }
        }
        self.cancellable(slots.into_iter().flat_map(move |(signature, slot, value)| {
            table.builtins_at(&signature.builtins).map(move |builtin| (builtin, slot, value))
        }))
    }

    /// The valid overloads of each name for which `select` returns a value, with that value.
    pub fn overloads_named<T: Copy, F: Fn(&'a str) -> Option<T>>(
        &self,
        select: F,
    ) -> impl Iterator<Item = (Overload<'a>, T)> + use<'a, T, F> {
        let table = self.model;
        let selected = table.overload_sets.iter().filter_map(move |set| Some((set, select(&set.name)?)));
        self.cancellable(selected.flat_map(move |(set, value)| table.valid_overloads(set).map(move |it| (it, value))))
    }

    /// Whether any of the rules has reported the builtin.
    pub fn has_finding(&self, rules: &[&Rule], builtin: &Builtin) -> bool {
        rules.iter().any(|rule| self.is_reported(builtin.record, rule.name))
    }

    /// Reports a builtin, unless the rule already has a finding at that place. A loop can repeat one written mistake.
    pub fn report(
        &mut self,
        rule: &'static Rule,
        builtin: &Builtin,
        spot: Spot,
        message: impl FnOnce() -> String,
    ) -> Option<&mut Diagnostic> {
        self.mark_reported(builtin.record, [rule.name]);
        self.is_first_at(rule, spot.location, self.model.name(builtin))
            .then(|| self.report_group(rule, builtin, spot, message()))
    }

    /// Suspects the body of a loop if most of its iterations have a finding, each at another entry of the loop's list.
    pub fn suspect_whole_statements(&mut self) {
        let statement = |id: RecordId| self.records.record(id).statement();
        let outside = self.subjects.iter().filter(|&&(index, id)| !statement(id).covers(self.findings[index].location));
        for group in group_by(outside, |&&(index, id)| (self.findings[index].rule.name, statement(id))) {
            let [&(index, id), _, _, ..] = group[..] else { continue };
            let rounds = self.model.builtins.iter().filter(|builtin| statement(builtin.record) == statement(id));
            let wrong = rounds.clone().filter(|builtin| self.has_finding(&[self.findings[index].rule], builtin));
            if wrong.count() * 2 > rounds.count() {
                let cause = self.record(id).location();
                self.causes.extend(group.iter().map(|&&(index, _)| (index, cause)));
            }
        }
    }

    /// Maps each `wrong` builtin to one of its extension macros, if all builtins that need the macro are wrong. The
    /// caller reports such builtins together, as one mistake. Builtins for which `could_be_wrong` is false are ignored.
    pub fn shared_extensions(
        &self,
        wrong: impl IntoIterator<Item = &'a Builtin>,
        could_be_wrong: impl Fn(&Builtin) -> bool,
    ) -> FxHashMap<RecordId, Id> {
        let table = self.model;
        let wrong: FxHashMap<RecordId, Id> = wrong.into_iter().map(|it| (it.record, it.macros)).collect();
        let right = table.builtins.iter().filter(|it| could_be_wrong(it) && !wrong.contains_key(&it.record));
        let excluded: FxHashSet<Id> = right.flat_map(|it| table.macro_lists[it.macros].iter().copied()).collect();
        let shared = |macros: Id| table.macro_lists[macros].iter().copied().find(|word| !excluded.contains(word));
        wrong.into_iter().filter_map(|(record, macros)| Some((record, shared(macros)?))).collect()
    }

    /// Reports a builtin for a rule that groups its findings itself.
    pub fn report_group(
        &mut self,
        rule: &'static Rule,
        builtin: &Builtin,
        spot: Spot,
        message: String,
    ) -> &mut Diagnostic {
        self.add(builtin.record, Diagnostic::new(rule, spot.location, message).about(self.model.name(builtin)))
    }

    /// Like [`Context::report`], for a record that is not a builtin.
    pub fn report_def(
        &mut self,
        rule: &'static Rule,
        id: RecordId,
        spot: Spot,
        message: String,
    ) -> Option<&mut Diagnostic> {
        self.mark_reported(id, [rule.name]);
        self.add_once(id, Diagnostic::new(rule, spot.location, message))
    }

    /// The name of the type at a position of the signature. For a generic type, this is the name of its def.
    pub fn type_name(&self, signature: &Signature, position: usize) -> &'a str {
        &self.model.words[self.model.type_at(signature, position).ty.name]
    }
}
