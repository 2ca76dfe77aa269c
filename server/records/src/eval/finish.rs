//! Finishes a record: resolves its name and the references between its fields, and runs its assertions.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use tdlens_syntax::{Diagnostic, Operator};

use super::Machine;
use super::report::WorkItem;
use super::resolve::Stage;
use super::substitution::{Bindings, Fields};
use crate::store::{
    Draft, Head, Health, Op, Owner, RecordData, RecordId, RecordKind, Run, Shape, Type, Unkeyed, Value, Var,
};
use crate::{DROPPED_RECORD, DUPLICATE_NAME, Role, TYPE_MISMATCH, UNRESOLVED_VALUE, limits};

impl Machine<'_> {
    pub(super) fn add_def(&mut self, mut draft: Draft) {
        let written_name = draft.name;
        draft.name = self.working_on(WorkItem::of(&draft), |machine| machine.final_name(&draft));
        let Some(name) = self.store.as_string(draft.name) else { return self.lose_name(draft.name) };
        let mut renaming = None;
        if let Some(first) = self.store.find_def(name) {
            if draft.kind == RecordKind::Nameless {
                let number = self.anonymous_number();
                draft.name = self.anonymous_spelling(number);
                renaming = Some((written_name, draft.name));
            } else if self.store.record(first).health != Health::Guessed {
                self.working_on(WorkItem::of(&draft), |machine| machine.name_is_taken(&draft, first, written_name));
            }
        }
        self.working_on(WorkItem::of(&draft), |machine| {
            let Some(id) = machine.reserve(&draft) else { return };
            machine.finishing.push((id, draft));
            machine.finish(renaming);
            machine.check_defsets(id);
            let location = machine.store.location(machine.store.record(id).origin);
            if machine.options.references && machine.unit.text(location).as_bytes() == machine.store.record_name(id) {
                machine.mention_def(location, id, Role::Declaration);
            }
        });
    }

    fn final_name(&mut self, draft: &Draft) -> Value {
        if self.store.as_string(draft.name).is_some() {
            return draft.name;
        }
        let mut nothing = Bindings::new(self, &[], Stage::FINAL);
        let name = self.substitute_written(&mut nothing, draft.name, draft.origin);
        if self.store.as_string(name).is_none() && !self.store.holds_poison(name) {
            self.fail(&UNRESOLVED_VALUE, format!("the name of the record is not known: {}", self.explain(name, None)));
        }
        name
    }

    fn name_is_taken(&mut self, draft: &Draft, first: RecordId, written_name: Value) {
        let name = String::from_utf8_lossy(self.store.record_name(first)).into_owned();
        let first = self.store.record(first);
        let first = self.site(WorkItem { origin: first.origin, chain: first.chain, ..WorkItem::of(draft) });
        let site = self.site(WorkItem::of(draft));
        // llvm-tblgen checks for a duplicate before it resolves the name, so it silently drops a record whose name was
        // pending.
        let (rule, message) = match written_name.is_pending() {
            true => (&DROPPED_RECORD, format!("`{name}` is made more than once, and only the first is kept")),
            false => (&DUPLICATE_NAME, format!("`{name}` is already the name of a record")),
        };
        let mut diagnostic = Diagnostic::new(rule, site, message);
        if first != site {
            diagnostic = diagnostic.with_related(first, "defined here");
        }
        self.report(diagnostic);
    }

    /// The value of `Class<arguments>`, which is a record as soon as no argument holds a variable.
    pub(super) fn instance(&mut self, head: Head, ty: Type, arguments: &[Value]) -> Value {
        let key = self.store.intern(head, ty, arguments);
        if let Some(&id) = self.store.instances.get(&key) {
            return Value::record(id);
        }
        let Some(Head::Instance(class, Unkeyed(origin))) = self.store.head(key) else { return key };
        if arguments.iter().any(|&argument| self.has_variables(argument, None)) {
            return key;
        }
        if self.finishing.len() >= limits::RECURSION {
            let name = self.store.class(class).name;
            return self
                .exceed(format!("`{name}` is made within other class values more than {} deep", limits::RECURSION));
        }
        let number = self.anonymous_number();
        let (name, kind) = (self.anonymous_spelling(number), RecordKind::Instance(key));
        let parents = smallvec::smallvec![class];
        let mut draft = Draft { name, kind, origin, parents, ..self.store.class(class).body.clone() };
        let Some(id) = self.reserve(&draft) else { return Value::POISON };
        let bound = self.bind(Owner::Class(class), arguments, None);
        self.working_on(WorkItem::of(&draft), |machine| {
            // Nothing can refer to the record yet, so a draft without fields holds its place.
            let empty = Draft {
                slots: Vec::new(),
                checks: Vec::new(),
                shape: draft.shape.clone(),
                parents: Default::default(),
                ..draft
            };
            machine.finishing.push((id, empty));
            let mut bindings = Bindings::new(machine, &bound, Stage::IN_RECORD);
            limits::deeper(|| machine.substitute_draft(&mut bindings, &mut draft));
            machine.finishing.pop();
            machine.finishing.push((id, draft));
            machine.finish(None);
        });
        self.store.instances.insert(key, id);
        Value::record(id)
    }

    /// Gives the record its id, so that its own fields can refer to it.
    fn reserve(&mut self, draft: &Draft) -> Option<RecordId> {
        if self.store.records.len() as usize >= limits::RECORDS {
            self.exceed(format!("there are more than {} records", limits::RECORDS));
        }
        if !self.tick(8) {
            return None;
        }
        let ty = self.store.record_type(&draft.parents);
        self.store.record_types.push(ty);
        let record = RecordData {
            name: draft.name,
            shape: draft.shape.clone(),
            slots: Run::default(),
            parents: self.store.parents.push(&draft.parents),
            origin: draft.origin,
            chain: draft.chain,
            kind: draft.kind,
            health: draft.health,
            is_listed: false,
        };
        Some(RecordId(self.store.records.push(record)))
    }

    /// Resolves and stores the innermost record that is being finished.
    fn finish(&mut self, renaming: Option<(Value, Value)>) {
        let frame = self.finishing.len() - 1;
        let draft = &self.finishing[frame].1;
        let mut pending = SmallVec::<[usize; 64]>::new();
        for (position, slot) in draft.slots.iter().enumerate() {
            if slot.value.is_pending() {
                pending.push(position);
            }
        }
        if !draft.checks.is_empty() || !pending.is_empty() {
            self.resolve_fields(frame, &pending, renaming);
        }
        let Some((id, mut draft)) = self.finishing.pop() else { return };
        if !matches!(draft.kind, RecordKind::Instance(_)) {
            self.check_resolved(&mut draft, &pending);
        }
        let slots = self.store.slots.push(&draft.slots);
        let is_listed = self.store.list_def(id);
        let record = self.store.records.get_mut(id.0);
        (record.slots, record.is_listed) = (slots, is_listed);
        if draft.health == Health::Sound {
            draft.checks.iter().for_each(|&check| self.run_check(check));
        }
    }

    fn resolve_fields(&mut self, frame: usize, pending: &[usize], renaming: Option<(Value, Value)>) {
        let (mut fields, shape) = (Fields::new(self, renaming), self.finishing[frame].1.shape.clone());
        self.tick(1 + shape.fields().len() / 8);
        for &position in pending {
            let (slot, field) = (self.finishing[frame].1.slots[position], &shape.fields()[position]);
            self.finishing[frame].1.slots[position].value = self.substitute_slot(&mut fields, slot, field);
        }
        for position in 0..self.finishing[frame].1.checks.len() {
            let check = self.finishing[frame].1.checks[position];
            self.finishing[frame].1.checks[position] = self.substitute_check(&mut fields, check);
        }
    }

    /// Reports and poisons the fields that are still unknown.
    fn check_resolved(&mut self, draft: &mut Draft, suspects: &[usize]) {
        let mut causes = Vec::new();
        for &position in suspects {
            let (slot, field) = (draft.slots[position], &draft.shape.fields()[position]);
            if !slot.value.is_pending() || field.marked || self.store.holds_poison(slot.value) {
                continue;
            }
            let Some(unknown) = self.unknown_part(slot.value, &draft.shape) else { continue };
            let cause = self.explain(unknown, Some(draft));
            if draft.health == Health::Sound && !causes.contains(&cause) {
                let message = format!("the value of `{}` is not known: {cause}", field.name);
                self.with_culprit(slot.origin, |machine| machine.fail(&UNRESOLVED_VALUE, message));
                causes.push(cause);
            }
            draft.slots[position].value = Value::POISON;
        }
    }

    /// The part of a pending value that may not stay in a finished record. Bits may keep referring to other fields, as
    /// instruction encodings do.
    fn unknown_part(&self, value: Value, shape: &Shape) -> Option<Value> {
        let Some(bits) = self.store.as_bits(value) else { return (!self.is_settled(value)).then_some(value) };
        let is_field = |var: Var| var.owner == Owner::None && shape.position(var.name).is_some();
        let is_reference = |bit: Value| match self.store.head(bit) {
            Some(Head::BitOf { whole, .. }) => self.store.as_var(whole).is_some_and(is_field),
            head => matches!(head, Some(Head::Var(_))),
        };
        bits.iter().copied().find(|&bit| bit.is_pending() && !is_reference(bit))
    }

    /// Whether a pending value may stay in a record. llvm-tblgen accepts a `!cond` of known values, even if it cannot
    /// choose among them.
    fn is_settled(&self, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            match self.store.head(value) {
                _ if !value.is_pending() || !seen.insert(value) => {}
                Some(Head::List { .. } | Head::Dag { .. } | Head::Op(Op::Bang(Operator::Cond), _)) => {
                    pending.extend(self.store.items(value));
                }
                _ => return false,
            }
        }
        true
    }

    fn check_defsets(&mut self, id: RecordId) {
        let (record, mut link) = (self.record_value(id), self.store.state.defsets);
        while let Some(defset) = link.map(|index| self.store.defsets[index]) {
            if self.store.type_of(record).is_some_and(|ty| !self.store.is_a(ty, defset.ty)) {
                let (held, found) = (self.store.type_name(defset.ty), self.describe(record));
                let message = format!("the `defset` holds `{held}`, but this is {found}");
                let diagnostic = Diagnostic::new(&TYPE_MISMATCH, self.failure_site(), message);
                self.report(diagnostic.with_related(defset.location, "the `defset`"));
            }
            link = defset.outer;
        }
    }
}
