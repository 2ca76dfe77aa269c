//! Read-only handles for finished records and their fields.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use tdlens_syntax::{Location, Symbol, Unit};

use super::value::LONGEST_PRINT;
use super::{Class, Records, Type, Value};
use crate::store::{
    ChainKind, ClassId, FieldDeclaration, Health, Printer, RecordData, RecordId, RecordKind, Slot, Store,
};

/// Up to this many fields, a linear search by name is quicker than a hash lookup.
const MAX_SCANNED_FIELDS: usize = 24;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) records: &'a Records,
    pub(super) id: RecordId,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    pub ty: Type<'a>,
    pub value: Value<'a>,
    /// Whether the field is declared with the keyword `field`.
    pub is_marked: bool,
    pub declaration: Location,
    /// The expression that last set the field, or the field's name if nothing has set it.
    pub set_at: Location,
}

/// A `defm` or loop iteration that a record was expanded through.
#[derive(Clone, Debug)]
pub struct ExpansionStep {
    /// The name of the multiclass in the `defm`, or the loop variable.
    pub location: Location,
    pub kind: ExpansionKind,
    pub description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpansionKind {
    Defm,
    Loop,
}

impl Records {
    pub(super) fn field(&self, field: &FieldDeclaration, slot: &Slot) -> Field<'_> {
        Field {
            name: field.name.as_str(),
            ty: self.ty(field.ty),
            value: self.value(slot.value),
            is_marked: field.marked,
            declaration: self.store.location(field.origin),
            set_at: self.store.location(slot.origin),
        }
    }

    /// The given classes and their superclasses without duplicates, the most general first.
    pub(super) fn superclasses(&self, parents: &[ClassId]) -> Vec<Class<'_>> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.store.superclasses(parents).into_iter().filter(|&id| seen.insert(id)).map(|id| self.class_at(id)).collect()
    }
}

impl<'a> Record<'a> {
    fn store(self) -> &'a Store {
        &self.records.store
    }

    #[inline]
    pub(super) fn data(self) -> &'a RecordData {
        self.store().record(self.id)
    }

    #[inline]
    pub(super) fn slots(self) -> &'a [Slot] {
        &self.store().slots[self.data().slots]
    }

    /// The ids of the direct parents. Far cheaper than [`Record::parents`].
    pub fn parent_ids(self) -> &'a [ClassId] {
        &self.store().parents[self.data().parents]
    }

    pub fn unit(self) -> &'a Unit {
        self.records.unit()
    }

    pub fn id(self) -> RecordId {
        self.id
    }

    pub fn name(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.store().record_name(self.id))
    }

    /// The raw name, which need not be UTF-8.
    pub fn name_bytes(self) -> &'a [u8] {
        self.store().record_name(self.id)
    }

    /// The def with the same name in another evaluation.
    pub fn same_name_in(self, other: &Records) -> Option<Record<'_>> {
        other.store.find_def(self.name_bytes()).map(|id| other.record(id))
    }

    /// Identifies the record's layout. Records of one root with the same id declare the same fields in the same order.
    /// Most records share their layout with others.
    pub fn layout_id(self) -> usize {
        Arc::as_ptr(&self.data().shape) as usize
    }

    pub fn is_anonymous(self) -> bool {
        self.data().kind != RecordKind::Named
    }

    /// Whether the record was made by `Class<arguments>`, and not by a `def`.
    pub fn is_class_value(self) -> bool {
        matches!(self.data().kind, RecordKind::Instance(_))
    }

    /// The identifier that the record's name starts with, or else the `def` keyword. For a class value, the whole
    /// expression.
    pub fn location(self) -> Location {
        self.store().location(self.data().origin)
    }

    /// The whole `def`, or the class value.
    pub fn statement(self) -> Location {
        self.store().written(self.data().origin).whole()
    }

    /// The `defm`s and loop iterations that the record was expanded through, innermost first.
    pub fn chain(self) -> Vec<ExpansionStep> {
        let steps = self.store().chain(self.data().chain).map(|step| ExpansionStep {
            location: step.location,
            kind: if matches!(step.kind, ChainKind::Defm { .. }) { ExpansionKind::Defm } else { ExpansionKind::Loop },
            description: self.store().describe_step(step),
        });
        steps.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// The locations of the steps of [`Record::chain`].
    pub fn step_locations(self) -> Vec<Location> {
        let mut locations: Vec<_> = self.store().chain(self.data().chain).map(|step| step.location).collect();
        locations.reverse();
        locations
    }

    /// A location in each statement that made the record: its `def`, and then each `defm` from the innermost out.
    pub(super) fn makers(self) -> Vec<Location> {
        let steps = self.records.store.chain(self.data().chain);
        let defms = steps.filter(|step| matches!(step.kind, ChainKind::Defm { .. })).map(|step| step.location);
        let mut makers = Vec::from_iter(defms.chain([self.statement()]));
        makers.reverse();
        makers
    }

    pub fn is_from_defm(self) -> bool {
        self.store().chain(self.data().chain).any(|step| matches!(step.kind, ChainKind::Defm { .. }))
    }

    /// Whether the record lacks a parent, a field or a value because of a reported mistake.
    pub fn is_poisoned(self) -> bool {
        !self.is_whole() || self.slots().iter().any(|slot| self.store().holds_poison(slot.value))
    }

    /// Whether the record has all its parents, fields and `let`s. A value may still be poison.
    pub fn is_whole(self) -> bool {
        self.data().health == Health::Sound
    }

    /// Whether the record comes from the repair of a statement with a syntax error.
    pub fn is_guess(self) -> bool {
        self.data().health == Health::Guessed
    }

    pub fn is_a(self, class: &str) -> bool {
        let is_named = |&id: &ClassId| self.store().class(id).name.as_str() == class;
        self.parent_ids()
            .iter()
            .any(|parent| is_named(parent) || self.store().class(*parent).ancestors.iter().any(is_named))
    }

    pub fn derives_from(self, class: Class<'_>) -> bool {
        self.store().any_derives(self.parent_ids(), class.id)
    }

    pub fn has_parents(self) -> bool {
        !self.parent_ids().is_empty()
    }

    pub fn parents(self) -> Vec<Class<'a>> {
        self.parent_ids().iter().map(|&id| self.records.class_at(id)).collect()
    }

    pub fn superclasses(self) -> Vec<Class<'a>> {
        self.records.superclasses(self.parent_ids())
    }

    pub fn fields(self) -> Vec<Field<'a>> {
        let slots = self.data().shape.fields().iter().zip(self.slots());
        slots.map(|(field, slot)| self.records.field(field, slot)).collect()
    }

    /// The name and value of each field. Far cheaper than [`Record::fields`].
    pub fn values(self) -> impl Iterator<Item = (Symbol, Value<'a>)> {
        let slots = self.data().shape.fields().iter().zip(self.slots());
        slots.map(move |(field, slot)| (field.name, self.records.value(slot.value)))
    }

    /// The value of a field. Far cheaper than [`Record::get`].
    pub fn value(self, name: Symbol) -> Option<Value<'a>> {
        Some(self.records.value(self.slots()[self.data().shape.position(name)?].value))
    }

    pub(super) fn slot(self, name: &str) -> Option<(&'a FieldDeclaration, &'a Slot)> {
        let shape = &self.data().shape;
        let position = match shape.fields() {
            few if few.len() <= MAX_SCANNED_FIELDS => few.iter().position(|field| field.name.as_str() == name),
            _ => shape.position(Symbol::find(name)?),
        }?;
        Some((&shape.fields()[position], self.slots().get(position)?))
    }

    pub fn field(self, name: &str) -> Option<Field<'a>> {
        self.slot(name).map(|(field, slot)| self.records.field(field, slot))
    }

    /// Where the field was set, and then each `let append` and `let prepend` that added to it.
    pub fn places_setting(self, field: &str) -> Vec<Location> {
        let (store, last) = (self.store(), self.slot(field).map(|(_, slot)| slot.origin));
        let origins = std::iter::successors(last, |origin| store.joins.get(origin).map(|&(earlier, _)| earlier));
        let mut places: Vec<_> = origins.map(|origin| store.location(origin)).collect();
        places.reverse();
        places
    }

    pub fn get(self, name: &str) -> Option<Value<'a>> {
        self.slot(name).map(|(_, slot)| self.records.value(slot.value))
    }

    /// The arguments of a class value, as they were given. Empty for a def.
    pub fn arguments(self) -> Vec<Value<'a>> {
        let RecordKind::Instance(key) = self.data().kind else { return Vec::new() };
        self.store().given(self.store().items(key)).map(|(_, value)| self.records.value(value)).collect()
    }
}

/// Prints the record as llvm-tblgen does.
impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::new(self.store(), LONGEST_PRINT);
        printer.record(self.id, self.slots());
        f.write_str(&printer.into_string())
    }
}
