//! Operators that look at records: fields, `!cast`, `!isa`, `!exists` and `!instances`.

use tdlens_syntax::{Location, Operator, Symbol};

use crate::UNKNOWN_NAME;
use crate::eval::Machine;
use crate::eval::resolve::Stage;
use crate::store::{Head, Health, Namespace, Node, Op, RecordId, Slot, Type, Value, flags, natural_order};

impl Machine<'_> {
    /// The record's slots. For a record that is still being finished, these are its values so far.
    pub(in crate::eval) fn slots_of(&self, id: RecordId) -> &[Slot] {
        match self.finishing.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(frame) => &self.finishing[frame].1.slots,
            Err(_) => &self.store.slots[self.store.record(id).slots],
        }
    }

    /// Records that this statement reads the record's values, so that amending knows an edit of them affects it.
    pub(super) fn note_read(&mut self, id: RecordId) {
        let count = self.recent_reads.len();
        if self.options.references && self.recent_reads[id.0 as usize % count].replace(id) != Some(id) {
            self.store.reads.push(id);
        }
    }

    /// `base.name`, whose type is `ty`.
    pub(in crate::eval) fn read_member(&mut self, base: Value, name: Symbol, ty: Type) -> Value {
        if self.store.is_poison(base) {
            return Value::POISON;
        }
        if let Some(id) = base.as_record() {
            if self.finishing.last().is_some_and(|&(innermost, _)| innermost == id) {
                let message = format!("a record cannot read its own field through itself; write just `{name}`");
                return self.fail(&crate::FAILED_OPERATION, message);
            }
            self.note_read(id);
            let record = self.store.record(id);
            // A `let` may be missing from the record, so any field may have the wrong value.
            if record.health != Health::Sound {
                return Value::POISON;
            }
            match record.shape.position(name).map(|position| self.slots_of(id)[position].value) {
                Some(value) if self.store.flags(value) & flags::UNFINISHED == 0 => return value,
                Some(value) if self.store.holds_poison(value) => return Value::POISON,
                _ => {}
            }
        }
        self.store.intern(Head::Member(name), ty, &[base])
    }

    pub(super) fn cast(&mut self, stage: Stage, value: Value, ty: Type) -> Option<Value> {
        if ty == Type::STRING {
            if let Some(id) = value.as_record() {
                return Some(self.store.record(id).name);
            }
            if let Some(number) = self.store.to_int(value) {
                return Some(self.store.string(itoa::Buffer::new().format(number).as_bytes(), false));
            }
        } else if self.store.as_string(value).is_some() && self.store.classes_of(ty).is_some() {
            return self.cast_name(stage, value, ty);
        }
        self.store.convert(value, ty)
    }

    fn cast_name(&mut self, stage: Stage, name: Value, ty: Type) -> Option<Value> {
        let Some(id) = self.def_named(stage, name) else {
            return stage.is_final.then(|| self.missing_def(name, ty));
        };
        let record = self.record_value(id);
        if self.store.type_of(record).is_some_and(|found| self.store.is_a(found, ty)) {
            return Some(record);
        }
        self.failure(format!("`!cast` expected `{}`, found {}", self.store.type_name(ty), self.describe(record)))
    }

    /// Looks up a listed def. In the final stage it also finds the record that is being finished.
    fn def_named(&mut self, stage: Stage, name: Value) -> Option<RecordId> {
        let own = self.finishing.last().filter(|(_, draft)| stage.is_final && stage.in_record && draft.name == name);
        let id = self.store.find_def(self.store.as_string(name)?).or(own.map(|&(id, _)| id))?;
        if let Some(lookup) = self.lookup.or_else(|| self.culprit_location()).filter(|_| self.options.references) {
            self.store.lookups_by_name.insert((id, lookup), ());
            if let Some(&item) = self.work_items.first().filter(|&&item| !self.is_within(item, lookup)) {
                self.store.lookups_by_name.insert((id, self.site(item)), ());
            }
        }
        Some(id)
    }

    /// Applies the `!cast` or `!exists` that is written at `place`. Values carry no locations, so if the call stays
    /// pending, its location is stored in `pending_lookups`.
    pub(in crate::eval) fn looking_up(&mut self, place: Location, apply: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.lookup.replace(place);
        let value = apply(self);
        self.lookup = outer;
        if self.store.node(value).is_some_and(|node| self.is_lookup(node)) {
            self.store.pending_lookups.insert(value, place);
        }
        value
    }

    pub(in crate::eval) fn is_lookup(&self, node: &Node) -> bool {
        match node.head {
            _ if !self.options.references => false,
            Head::Op(Op::Bang(Operator::Cast), _) => self.store.classes_of(node.ty).is_some(),
            head => matches!(head, Head::Op(Op::Bang(Operator::Exists), _)),
        }
    }

    fn missing_def(&mut self, name: Value, ty: Type) -> Value {
        let bytes = self.store.as_string(name).unwrap_or_default().to_vec();
        if self.is_lost(&bytes) {
            return Value::POISON;
        }
        let (text, culprit) = (String::from_utf8_lossy(&bytes), self.culprit_location());
        self.note_missing_name((self.failure_site(), culprit), Namespace::Defs, &text);
        let nearest = self.nearest(&text, |machine, nearest| machine.offer_defs(nearest, Some(ty)));
        let hint = nearest.map_or(String::new(), |nearest| format!("; did you mean `{nearest}`?"));
        self.fail(&UNKNOWN_NAME, format!("`!cast` finds no record named {}{hint}", self.store.brief(name)))
    }

    pub(super) fn isa(&self, value: Value, asked: Type) -> Option<bool> {
        let ty = self.store.type_of(value)?;
        if self.store.converts(ty, asked) {
            return Some(true);
        }
        // A variable may still turn out to be a record of a subclass.
        (self.store.classes_of(asked).is_none() || !value.is_pending()).then_some(false)
    }

    pub(super) fn exists(&mut self, stage: Stage, name: Value, asked: Type) -> Option<Value> {
        let bytes = self.store.as_string(name)?.to_vec();
        match self.def_named(stage, name) {
            Some(id) if self.store.record(id).health >= Health::MissingParents => Some(Value::POISON),
            Some(id) => Some(self.truth(self.store.is_a(self.store.type_of_record(id), asked))),
            None if !stage.is_final => None,
            None if self.is_lost(&bytes) => Some(Value::POISON),
            None => Some(self.truth(false)),
        }
    }

    pub(super) fn instances(&mut self, stage: Stage, pattern: Value, asked: Type, ty: Type) -> Option<Value> {
        let pattern = self.store.as_string(pattern).filter(|_| stage.is_final || !stage.in_record)?.to_vec();
        let class = self.store.classes_of(asked).and_then(|classes| classes.first().copied());
        let records = class.map_or(Vec::new(), |class| self.store.instances_of(class).collect());
        self.steps += u64::from(self.store.records.len()) / 4 + records.len() as u64 * 16;
        let names: Vec<Vec<u8>> = records.iter().map(|&id| self.store.record_name(id).to_vec()).collect();
        let Some(results) = self.matching(&pattern, &names.iter().map(Vec::as_slice).collect::<Vec<_>>()) else {
            return Some(Value::POISON);
        };
        let matches = records.into_iter().zip(results).filter_map(|(id, is_match)| is_match.then_some(id));
        let mut matches: Vec<RecordId> = matches.collect();
        matches.sort_by(|&left, &right| natural_order(self.store.record_name(left), self.store.record_name(right)));
        let elements: Vec<Value> = matches.into_iter().map(Value::record).collect();
        Some(self.new_list(ty, &elements))
    }
}
