//! Reads the parents and the body of a class or def.

use std::sync::Arc;

use tdlens_syntax::Span;
use tdlens_syntax::ast::{Binding, ClassRef, Field, Item, ItemKind};

use super::Machine;
use super::arguments::Passing;
use super::draft::Parent;
use crate::TargetKind;
use crate::store::{Assignment, Draft, FieldDeclaration, Health, LocalKind, Owner, Run, Slot, Type, Value, Values};

impl Machine<'_> {
    /// Changes the record that is being read. The draft is taken out of `self` meanwhile, so `change` must not read
    /// expressions.
    fn with_record(&mut self, change: impl FnOnce(&mut Self, &mut Draft)) {
        if let Some(mut draft) = self.record.take() {
            change(self, &mut draft);
            self.record = Some(draft);
        }
    }

    /// Reads the parents and the items of the open record, and applies the enclosing `let`s between the two.
    pub(super) fn record_body(&mut self, parents: &[ClassRef], items: &[Item]) {
        self.in_scope(LocalKind::Fields, |machine| {
            for reference in parents {
                let parent = machine.parent(reference);
                machine.with_record(|machine, draft| machine.inherit(draft, parent.as_ref()));
                machine.publish_class();
            }
            machine.with_record(Self::apply_lets);
            items.iter().for_each(|item| machine.item(item));
            machine.with_record(Self::close_bits);
        });
    }

    pub(super) fn parent(&mut self, reference: &ClassRef) -> Option<Parent> {
        let Some(class) = self.class_named(reference.name, "class") else {
            self.skip_arguments(reference);
            return None;
        };
        let (arguments, location) = self.parent_arguments(reference, Owner::Class(class), Passing::Converted);
        Some(Parent { class, arguments, location })
    }

    fn item(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::Field(field) => self.field(field, item.span),
            ItemKind::Let(binding) => {
                let field = self.record.as_ref().and_then(|record| record.shape.field(binding.name.symbol));
                let assignment =
                    self.assignment(binding, Some(field.map_or(Type::UNKNOWN, |field| field.ty)), item.span);
                self.with_record(|machine, draft| machine.assign(draft, &assignment, true));
            }
            ItemKind::Defvar(defvar) => self.defvar(defvar),
            ItemKind::Assert(assert) => {
                let check = self.read_assert(assert);
                self.with_record(|_, draft| draft.checks.push(check));
            }
            ItemKind::Dump(message) => {
                let check = self.read_dump(message, item.span);
                self.with_record(|_, draft| draft.checks.push(check));
            }
            ItemKind::Broken(repair) => {
                if let Some(repair) = repair {
                    self.quietly(|machine| machine.read_repaired_item(repair));
                }
                self.mark_parameters_used();
                self.with_record(|_, draft| draft.degrade(Health::MissingFields));
            }
        }
    }

    /// Reads a repaired item only for the names that it mentions.
    fn read_repaired_item(&mut self, item: &Item) {
        if let ItemKind::Defvar(defvar) = &item.kind {
            return self.read_repaired_defvar(defvar);
        }
        let before = (self.record.clone(), self.open_bits.clone());
        self.item(item);
        (self.record, self.open_bits) = before;
    }

    /// Evaluates a `let` binding. `expected` is the type of the field, or `None` for a `let ... in`, which does not
    /// know it.
    pub(super) fn assignment(&mut self, binding: &Binding, expected: Option<Type>, whole: Span) -> Assignment {
        let positions = self.numbers(&binding.bits, None).filter(|positions| self.admits_width(positions.len() as u64));
        let bits: Values = positions.iter().flatten().rev().map(|&position| self.store.int(position)).collect();
        let expected = expected.map(|ty| match self.store.width(ty) {
            _ if positions.is_none() => Type::UNKNOWN,
            Some(_) if !bits.is_empty() => self.store.bits_type(bits.len() as u32),
            _ => ty,
        });
        let value = self.value(&binding.value, expected);
        Assignment {
            name: binding.name.symbol,
            joining: binding.joining(),
            location: self.at(binding.name.span),
            bits: self.store.items.push(&bits),
            value: if positions.is_some() { value } else { Value::POISON },
            origin: self.store.add_origin(self.at(binding.value.span), whole),
        }
    }

    fn field(&mut self, field: &Field, whole: Span) {
        let (name, location, ty) = (field.name.symbol, self.at(field.name.span), self.ty(&field.ty));
        self.refuse_reserved(field.name);
        if let Some(first) = self.variable_declaration(name) {
            self.duplicate(field.name, "a variable", first);
        }
        let declaration =
            FieldDeclaration { name, ty, marked: field.marked, origin: self.store.add_origin(location, whole) };
        self.with_record(|machine, draft| machine.declare_field(draft, declaration));
        if let Some(written) = &field.value {
            let value = self.value(written, Some(ty));
            let origin = self.store.add_origin(self.at(written.span), whole);
            let assignment = Assignment { name, joining: None, location, bits: Run::default(), value, origin };
            self.with_record(|machine, draft| machine.assign(draft, &assignment, false));
        }
    }

    fn declare_field(&mut self, draft: &mut Draft, field: FieldDeclaration) {
        let value =
            self.store.fit(Value::UNSET, field.ty).filter(|_| field.ty != Type::UNKNOWN).unwrap_or(Value::POISON);
        let (origin, location) = (field.origin, self.store.location(field.origin));
        self.steps += u64::from(self.store.width(field.ty).unwrap_or_default());
        if let Some(position) = draft.shape.position(field.name) {
            let first = draft.shape.fields()[position];
            self.mention_write(location, first);
            self.take_open_bits(position);
            draft.slots[position] = Slot { value: self.redeclared(&first, &field, value, location), origin };
            return;
        }
        self.declare(TargetKind::Field, location, Some(field.ty));
        if Arc::strong_count(&draft.shape) > 1 {
            self.store.state.other_bytes += draft.shape.bytes();
        }
        Arc::make_mut(&mut draft.shape).add(field);
        draft.slots.push(Slot { value, origin });
    }
}
