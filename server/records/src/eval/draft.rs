//! Builds the draft of a record or class: adds parents, sets fields, and substitutes variables in the whole draft.

use std::sync::Arc;

use smallvec::SmallVec;
use tdlens_syntax::{Diagnostic, Location, Span};

use super::Machine;
use super::resolve::{Source, Stage};
use super::substitution::Bindings;
use crate::store::{
    Assignment, Check, ClassId, Draft, FieldDeclaration, Health, Merge, Owner, RecordKind, Shape, Slot, Type, Value,
    Var,
};
use crate::{INVALID_INHERITANCE, INVALID_RANGE, TYPE_MISMATCH, UNRESOLVED_VALUE, limits};

/// The most fields in [`Machine::open_bits`], which is searched linearly.
const MAX_OPEN_FIELDS: usize = 16;

/// A parent with its arguments, as it is written in a list of parents.
pub struct Parent {
    pub class: ClassId,
    pub arguments: crate::store::Values,
    pub location: Location,
}

impl Draft {
    pub fn degrade(&mut self, health: Health) {
        self.health = self.health.max(health);
    }
}

impl Machine<'_> {
    pub(super) fn new_draft(&mut self, name: Value, kind: RecordKind, name_span: Span, whole: Span) -> Draft {
        Draft {
            name,
            shape: self.store.empty_shape.clone(),
            slots: Vec::new(),
            parents: SmallVec::new(),
            checks: Vec::new(),
            origin: self.store.add_origin(self.at(name_span), whole),
            chain: None,
            kind,
            health: self.health_of_new(),
        }
    }

    /// Adds a parent's fields and assertions to the draft. `parent` is `None` if its class is unknown.
    pub(super) fn inherit(&mut self, draft: &mut Draft, parent: Option<&Parent>) {
        let Some(parent) = parent else { return draft.degrade(Health::MissingParents) };
        if !self.may_inherit(draft, parent) {
            return draft.degrade(Health::Incomplete);
        }
        let class = self.store.class(parent.class).clone();
        self.add_fields(draft, &class.body, parent.location);
        draft.checks.extend(&class.body.checks);
        draft.degrade(class.body.health);
        let name = match draft.kind {
            RecordKind::Class(own) => {
                self.store.var(Var { owner: Owner::Class(own), name: self.name_symbol }, Type::STRING)
            }
            _ => draft.name,
        };
        let bound = self.bind(Owner::Class(parent.class), &parent.arguments, Some(name));
        let mut bindings = Bindings::new(self, &bound, Stage::IN_RECORD);
        self.substitute_draft(&mut bindings, draft);
        draft.parents.push(parent.class);
    }

    fn may_inherit(&mut self, draft: &Draft, parent: &Parent) -> bool {
        let name = self.store.class(parent.class).name;
        let paths: usize =
            draft.parents.iter().chain([&parent.class]).map(|&each| 1 + self.store.class(each).paths).sum();
        let message = match draft.kind {
            RecordKind::Class(own) if self.store.any_derives(&[parent.class], own) => {
                format!("a class cannot derive from itself, as it would through `{name}`")
            }
            _ if self.store.any_derives(&draft.parents, parent.class) => {
                format!("`{name}` is already a superclass, through an earlier parent")
            }
            _ if paths > limits::SUPERCLASSES => {
                self.exceed(format!("there are more than {} superclasses", limits::SUPERCLASSES));
                return false;
            }
            _ => return self.tick(draft.parents.len()),
        };
        self.report(Diagnostic::new(&INVALID_INHERITANCE, parent.location, message));
        false
    }

    /// A later parent overwrites the fields that it shares with the earlier ones.
    fn add_fields(&mut self, draft: &mut Draft, parent: &Draft, location: Location) {
        if draft.slots.is_empty() {
            draft.shape = parent.shape.clone();
            draft.slots.extend_from_slice(&parent.slots);
            return;
        }
        let merge = self.merge(&draft.shape, &parent.shape);
        for ((&position, &slot), field) in merge.positions.iter().zip(&parent.slots).zip(parent.shape.fields()) {
            let first = merge.shape.fields()[position as usize];
            let value =
                if first.ty == field.ty { slot.value } else { self.redeclared(&first, field, slot.value, location) };
            match draft.slots.get_mut(position as usize) {
                Some(earlier) => *earlier = Slot { value, ..slot },
                None => draft.slots.push(slot),
            }
        }
        draft.shape = merge.shape.clone();
    }

    /// The value of a field that is declared again. The field keeps its first type.
    pub(super) fn redeclared(
        &mut self,
        first: &FieldDeclaration,
        again: &FieldDeclaration,
        value: Value,
        at: Location,
    ) -> Value {
        self.store.fit(value, first.ty).unwrap_or_else(|| {
            let [old, new] = [first.ty, again.ty].map(|ty| self.store.type_name(ty));
            let message = format!("the field `{}` is declared as `{new}`, but already is `{old}`", first.name);
            let first = self.store.location(first.origin);
            self.report(Diagnostic::new(&TYPE_MISMATCH, at, message).with_related(first, "first declared here"))
        })
    }

    fn merge(&mut self, own: &Arc<Shape>, parent: &Arc<Shape>) -> Arc<Merge> {
        let key = [own, parent].map(|shape| Arc::as_ptr(shape) as usize);
        if let Some(known) = self.store.merges.get(&key) {
            return known.clone();
        }
        let (mut shape, mut positions) = (own.clone(), Vec::new());
        for &field in parent.fields() {
            let position = shape.position(field.name).unwrap_or_else(|| Arc::make_mut(&mut shape).add(field) as usize);
            let first = shape.fields()[position];
            if first.origin != field.origin {
                self.mention_write(self.store.location(field.origin), first);
            }
            positions.push(position as u32);
        }
        self.steps += positions.len() as u64;
        self.store.state.other_bytes += shape.bytes();
        let merge = Arc::new(Merge { _inputs: [own.clone(), parent.clone()], shape, positions });
        self.store.merges.insert(key, merge.clone());
        merge
    }

    pub(super) fn substitute_draft(&mut self, source: &mut impl Source, draft: &mut Draft) {
        self.tick(1 + draft.slots.len() / 8);
        let name = self.substitute_written(source, draft.name, draft.origin);
        if let Some(item) = self.work_items.last_mut().filter(|item| item.name == draft.name) {
            item.name = name;
        }
        draft.name = name;
        for (slot, field) in draft.slots.iter_mut().zip(draft.shape.fields()) {
            if slot.value.is_pending() {
                slot.value = self.substitute_slot(source, *slot, field);
            }
        }
        for check in &mut draft.checks {
            *check = self.substitute_check(source, *check);
        }
    }

    #[inline]
    pub(super) fn substitute_slot(&mut self, source: &mut impl Source, slot: Slot, field: &FieldDeclaration) -> Value {
        let value = self.substitute_written(source, slot.value, slot.origin);
        if value == slot.value {
            return value;
        }
        self.store.fit(value, field.ty).unwrap_or_else(|| {
            if self.store.holds_poison(value) {
                return Value::POISON;
            }
            let (ty, found) = (self.store.type_name(field.ty), self.describe(value));
            let message = format!("the field `{}` is `{ty}`, but its value turns out to be {found}", field.name);
            self.with_culprit(slot.origin, |machine| machine.fail(&TYPE_MISMATCH, message))
        })
    }

    pub(super) fn substitute_check(&mut self, source: &mut impl Source, check: Check) -> Check {
        self.with_culprit(check.origin, |machine| Check {
            condition: check.condition.map(|condition| machine.substitute(source, condition)),
            message: machine.substitute(source, check.message),
            ..check
        })
    }

    /// Applies the enclosing `let` statements, outermost first.
    pub(super) fn apply_lets(&mut self, draft: &mut Draft) {
        let open = |link: Option<u32>| link.map(|index| self.store.lets[index]);
        let lets: SmallVec<[_; 8]> =
            std::iter::successors(open(self.store.state.lets), |inner| open(inner.outer)).collect();
        self.tick(lets.len());
        for open in lets.iter().rev() {
            self.assign(draft, &open.assignment, true);
        }
        self.close_bits(draft);
    }

    /// Sets a field. `is_let` is false for the value in a field's declaration. Call [`Machine::close_bits`] after the
    /// last assignment.
    pub(super) fn assign(&mut self, draft: &mut Draft, assignment: &Assignment, is_let: bool) {
        let Some(position) = draft.shape.position(assignment.name) else {
            return self.unknown_field(draft, assignment);
        };
        let (field, location) = (draft.shape.fields()[position], self.store.location(assignment.origin));
        if is_let {
            self.mention_write(assignment.location, field);
        }
        let assignment = &match assignment.joining {
            Some(joining) => self.joined(draft.slots[position], &field, joining, assignment),
            None => *assignment,
        };
        let earlier_bits = self.take_open_bits(position);
        let value = if assignment.bits.len() > 0 {
            let old = draft.slots[position].value;
            let bits = earlier_bits.or_else(|| self.store.as_bits(old).map(<[Value]>::to_vec));
            match self.with_bits(old, bits, &field, assignment) {
                Ok(bits) => {
                    if self.open_bits.len() == MAX_OPEN_FIELDS {
                        self.close_bits(draft);
                    }
                    self.open_bits.push((position, bits));
                    old
                }
                Err(poison) => poison,
            }
        } else if self.store.as_var(assignment.value) == Some(Var::plain(field.name)) {
            let message = format!("`{}` is set to itself: here the name means the field", field.name);
            self.report(Diagnostic::new(&UNRESOLVED_VALUE, location, message))
        } else {
            self.store
                .fit(assignment.value, field.ty)
                .unwrap_or_else(|| self.mismatch(location, field.ty, assignment.value))
        };
        draft.slots[position] = Slot { value, origin: assignment.origin };
    }

    fn unknown_field(&mut self, draft: &mut Draft, assignment: &Assignment) {
        if draft.health < Health::MissingFields {
            let (name, fields) = (assignment.name, draft.shape.fields().iter().map(|field| field.name));
            let message = format!("there is no field `{name}` to set");
            self.unknown((name, assignment.location), message, |_, nearest| nearest.offer_all(fields));
        }
        draft.degrade(Health::Incomplete);
    }

    pub(super) fn take_open_bits(&mut self, position: usize) -> Option<Vec<Value>> {
        let index = self.open_bits.iter().position(|&(open, _)| open == position)?;
        Some(self.open_bits.swap_remove(index).1)
    }

    /// Stores the values of the fields that were set in parts.
    pub(super) fn close_bits(&mut self, draft: &mut Draft) {
        while let Some((position, bits)) = self.open_bits.pop() {
            self.steps += bits.len() as u64 / 2;
            draft.slots[position].value = self.store.bits(&bits);
        }
    }

    /// Replaces some of the field's bits. `bits` is `None` if its `old` value has none.
    fn with_bits(
        &mut self,
        old: Value,
        bits: Option<Vec<Value>>,
        field: &FieldDeclaration,
        assignment: &Assignment,
    ) -> Result<Vec<Value>, Value> {
        let (name, location, count) = (field.name, assignment.location, assignment.bits.len());
        let Some(mut bits) = bits else {
            if !self.store.is_poison(old) && field.ty != Type::UNKNOWN {
                let ty = self.store.type_name(field.ty);
                let message = format!("`{name}` is `{ty}`, and only a `bits` field can be set in part");
                self.report(Diagnostic::new(&TYPE_MISMATCH, location, message));
            }
            return Err(Value::POISON);
        };
        let ty = self.store.bits_type(count as u32);
        let Some(new) = self.store.cast(assignment.value, ty) else {
            return Err(self.mismatch(self.store.location(assignment.origin), ty, assignment.value));
        };
        let mut is_set = SmallVec::<[bool; 128]>::from_elem(false, bits.len());
        for index in 0..count {
            let position = self.store.as_int(self.store.items[assignment.bits][index]).unwrap_or_default() as usize;
            let message = match is_set.get_mut(position).map(|is_set| std::mem::replace(is_set, true)) {
                Some(false) => {
                    bits[position] = self.store.bit_of(new, index as u32);
                    continue;
                }
                Some(true) => format!("bit {position} of `{name}` is set twice"),
                None => format!("there is no bit {position} in `{name}`, which has {} bits", bits.len()),
            };
            return Err(self.report(Diagnostic::new(&INVALID_RANGE, location, message)));
        }
        self.steps += (count + bits.len() / 64) as u64;
        Ok(bits)
    }
}
