//! Operators on strings, which are bytes.

use memchr::memmem;
use smallvec::SmallVec;
use tdlens_syntax::Operator;

use crate::eval::Machine;
use crate::limits::STRING_LENGTH;
use crate::store::{Printer, Type, Value};

type Text = SmallVec<[u8; 128]>;

impl Machine<'_> {
    pub(super) fn concatenate(&mut self, left: Value, right: Value) -> Option<Value> {
        let (first, second) = (self.store.as_string(left)?, self.store.as_string(right)?);
        let mut text = Text::from_slice(first);
        text.extend_from_slice(second);
        Some(self.new_string(&text, self.store.is_code(left) || self.store.is_code(right)))
    }

    pub(super) fn interleave(&mut self, list: Value, separator: Value) -> Option<Value> {
        let store = &self.store;
        let (elements, separator) = (store.as_list(list)?, store.as_string(separator)?);
        let has_strings = store.type_of(list) == Some(Type::STRING_LIST);
        let mut text = Vec::new();
        for (index, &element) in elements.iter().enumerate() {
            if text.len() > STRING_LENGTH {
                break;
            }
            text.extend(if index == 0 { &[] } else { separator });
            if has_strings {
                text.extend(store.as_string(element)?);
            } else {
                text.extend(itoa::Buffer::new().format(store.to_int(element)?).bytes());
            }
        }
        let is_code = elements.iter().skip(1).any(|&element| store.is_code(element));
        self.steps += elements.len() as u64;
        Some(self.new_string(&text, is_code))
    }

    pub(super) fn change_case(&mut self, operator: Operator, string: Value) -> Option<Value> {
        let text = self.store.as_string(string)?;
        let text = if operator == Operator::ToLower { text.to_ascii_lowercase() } else { text.to_ascii_uppercase() };
        Some(self.new_string(&text, false))
    }

    pub(super) fn substring(&mut self, string: Value, start: Value, length: Value) -> Option<Value> {
        let (text, start, length) =
            (self.store.as_string(string)?, self.store.as_int(start)?, self.store.as_int(length)?);
        let Some(rest) = usize::try_from(start).ok().and_then(|start| text.get(start..)) else {
            return self.bad_start(Operator::Substr, start, text.len());
        };
        let Ok(length) = usize::try_from(length) else {
            return self.failure(format!("`!substr` cannot take {length} bytes"));
        };
        let part = Text::from_slice(&rest[..length.min(rest.len())]);
        Some(self.new_string(&part, self.store.is_code(string)))
    }

    pub(super) fn find(&mut self, string: Value, part: Value, start: Value) -> Option<Value> {
        let (text, part, start) =
            (self.store.as_string(string)?, self.store.as_string(part)?, self.store.as_int(start)?);
        let Some(rest) = usize::try_from(start).ok().and_then(|start| text.get(start..)) else {
            return self.bad_start(Operator::Find, start, text.len());
        };
        let position = memmem::find(rest, part).map_or(-1, |position| start + position as i64);
        self.steps += rest.len() as u64 / 16;
        Some(self.store.int(position))
    }

    fn bad_start(&mut self, operator: Operator, start: i64, length: usize) -> Option<Value> {
        self.failure(format!("`!{}` cannot start at {start} in a string of {length} bytes", operator.name()))
    }

    pub(super) fn subst(&mut self, old: Value, new: Value, subject: Value, ty: Type) -> Option<Value> {
        if [old, new, subject].iter().all(|operand| operand.as_record().is_some()) {
            return Some(if subject == old { new } else { subject });
        }
        if let [Some(old), Some(new), Some(subject)] = [old, new, subject].map(|operand| self.store.as_var(operand)) {
            return Some(self.store.var(if subject == old { new } else { subject }, ty));
        }
        let (old, new, subject) =
            (self.store.as_string(old)?, self.store.as_string(new)?, self.store.as_string(subject)?);
        if old.is_empty() {
            return self.failure("`!subst` cannot replace the empty string");
        }
        let (mut text, mut copied) = (Vec::new(), 0);
        for position in memmem::find_iter(subject, old) {
            if text.len() > STRING_LENGTH {
                break;
            }
            text.extend(&subject[copied..position]);
            text.extend(new);
            copied = position + old.len();
        }
        text.extend(&subject[copied..]);
        self.steps += subject.len() as u64 / 4;
        Some(self.new_string(&text, false))
    }

    pub(in crate::eval) fn repr(&mut self, value: Value) -> Option<Value> {
        if value.is_pending() {
            return None;
        }
        value.as_record().into_iter().for_each(|id| self.note_read(id));
        let mut printer = Printer::new(self.store, STRING_LENGTH);
        match value.as_record() {
            Some(id) => printer.record(id, self.slots_of(id)),
            None => printer.value(value),
        };
        let text = printer.text;
        self.steps += text.len() as u64;
        Some(self.new_string(&text, false))
    }

    pub(super) fn matches(&mut self, string: Value, pattern: Value) -> Option<Value> {
        let (text, pattern) = (self.store.as_string(string)?.to_vec(), self.store.as_string(pattern)?.to_vec());
        Some(self.matching(&pattern, &[&text]).map_or(Value::POISON, |results| Value::bit(results[0])))
    }
}
