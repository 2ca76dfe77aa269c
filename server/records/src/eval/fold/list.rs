//! Operators on lists.

use tdlens_syntax::Operator;

use crate::eval::resolve::Stage;
use crate::eval::substitution::Bindings;
use crate::eval::{Machine, slice};
use crate::store::{Type, Value, Values, Var};

impl Machine<'_> {
    fn elements(&self, list: Value) -> Option<Values> {
        self.store.as_list(list).map(Values::from_slice)
    }

    /// A list of the same type as another.
    fn list_like(&mut self, other: Value, elements: &[Value]) -> Option<Value> {
        Some(self.new_list(self.store.type_of(other)?, elements))
    }

    pub(super) fn element(&self, list: Value, index: Value) -> Option<Value> {
        self.store.as_list(list)?.get(usize::try_from(self.store.as_int(index)?).ok()?).copied()
    }

    pub(super) fn select(&mut self, list: Value, indices: Value) -> Option<Value> {
        self.store.as_list(list)?;
        let elements: Values =
            self.store.as_list(indices)?.iter().map(|&index| self.element(list, index)).collect::<Option<_>>()?;
        self.list_like(list, &elements)
    }

    pub(super) fn through(&mut self, first: Value, last: Value) -> Option<Value> {
        let (first, last) = (self.store.as_int(first)?, self.store.as_int(last)?);
        Some(self.int_list(first.abs_diff(last).saturating_add(1), slice::through(first, last)))
    }

    pub(super) fn range(&mut self, start: Value, end: Value, step: Value) -> Option<Value> {
        let (start, end, step) = (self.store.as_int(start)?, self.store.as_int(end)?, self.store.as_int(step)?);
        if step == 0 {
            return self.failure("the step of `!range` cannot be 0");
        }
        let count = if (start < end) == (step > 0) { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 };
        Some(self.int_list(count, (0..count).map(|index| start.wrapping_add(step.wrapping_mul(index as i64)))))
    }

    pub(in crate::eval) fn int_list(&mut self, count: u64, numbers: impl Iterator<Item = i64>) -> Value {
        if !self.admits_length(count) {
            return Value::POISON;
        }
        let elements: Values = numbers.map(|number| self.store.int(number)).collect();
        self.new_list(Type::INT_LIST, &elements)
    }

    pub(super) fn tail(&mut self, list: Value) -> Option<Value> {
        self.list_like(list, self.elements(list)?.get(1..)?)
    }

    pub(super) fn list_concat(&mut self, left: Value, right: Value) -> Option<Value> {
        let (first, second) = (self.store.as_list(left)?, self.store.as_list(right)?);
        if second.is_empty() {
            return Some(left);
        }
        if first.is_empty() && self.store.type_of(left) == self.store.type_of(right) {
            return Some(right);
        }
        let mut elements = Values::from_slice(first);
        elements.extend_from_slice(second);
        self.list_like(left, &elements)
    }

    pub(super) fn splat(&mut self, element: Value, count: Value, declared: Type) -> Option<Value> {
        let (ty, count) = (self.store.type_of(element)?, self.store.as_int(count)?);
        let Ok(count) = u64::try_from(count) else {
            return self.failure(format!("`!listsplat` cannot repeat a value {count} times"));
        };
        let ty = if ty == Type::UNKNOWN { declared } else { self.store.list_type(ty) };
        Some(if self.admits_length(count) { self.new_list(ty, &vec![element; count as usize]) } else { Value::POISON })
    }

    pub(super) fn list_remove(&mut self, list: Value, removed: Value) -> Option<Value> {
        let (mut elements, others) = (self.elements(list)?, self.elements(removed)?);
        let holds_poison = self.store.holds_poison(list) || self.store.holds_poison(removed);
        if holds_poison || !self.tick(elements.len() * others.len() / 4) {
            return Some(Value::POISON);
        }
        let length = elements.len();
        elements
            .retain(|element| !others.iter().any(|&other| self.compare(Operator::Eq, *element, other) == Some(true)));
        if elements.len() == length { Some(list) } else { self.list_like(list, &elements) }
    }

    pub(super) fn flatten(&mut self, list: Value) -> Option<Value> {
        let (lists, inner) = (self.store.as_list(list)?, self.store.element_type(self.store.type_of(list)?)?);
        if self.store.element_type(inner).is_none() {
            return Some(list);
        }
        let lists: Vec<&[Value]> = lists.iter().map(|&list| self.store.as_list(list)).collect::<Option<_>>()?;
        // The limit on the size of the outer list also bounds this allocation.
        let elements = lists.concat();
        Some(self.new_list(inner, &elements))
    }

    /// Evaluates the body of an operator such as `!foreach` for one iteration. `values` pairs each variable with its
    /// value.
    pub(super) fn round<const N: usize>(
        &mut self,
        stage: Stage,
        values: [(Value, Value); N],
        body: Value,
    ) -> Option<Value> {
        let mut bindings = [(Var::plain(self.name_symbol), Value::UNSET); N];
        for (binding, (variable, value)) in bindings.iter_mut().zip(values) {
            *binding = (self.store.as_var(variable)?, value);
        }
        let mut bindings = Bindings::new(self, &bindings, Stage { is_final: false, ..stage });
        Some(self.substitute(&mut bindings, body))
    }

    pub(super) fn map(&mut self, stage: Stage, variable: Value, list: Value, body: Value, ty: Type) -> Option<Value> {
        let mut elements = self.elements(list)?;
        for element in &mut elements {
            *element = self.round(stage, [(variable, *element)], body)?;
        }
        Some(self.new_list(ty, &elements))
    }

    pub(super) fn filter(
        &mut self,
        stage: Stage,
        variable: Value,
        list: Value,
        test: Value,
        ty: Type,
    ) -> Option<Value> {
        let mut kept = Values::new();
        for element in self.elements(list)? {
            let condition = self.round(stage, [(variable, element)], test)?;
            if self.store.holds_poison(condition) {
                return Some(Value::POISON);
            }
            kept.extend((self.store.to_int(condition)? != 0).then_some(element));
            self.steps += 1;
        }
        Some(self.new_list(ty, &kept))
    }

    pub(super) fn sort(&mut self, stage: Stage, variable: Value, list: Value, key: Value, ty: Type) -> Option<Value> {
        let mut keyed = Vec::new();
        for element in self.elements(list)? {
            keyed.push((self.round(stage, [(variable, element)], key)?, element));
        }
        let steps = keyed.iter().map(|&(key, _)| 16 + self.store.size(key) as usize / 16).sum();
        if !self.tick(steps) || keyed.iter().any(|&(key, _)| self.store.holds_poison(key)) {
            return Some(Value::POISON);
        }
        let store = &*self.store;
        if keyed.iter().all(|&(key, _)| store.to_int(key).is_some()) {
            keyed.sort_by_key(|&(key, _)| store.to_int(key));
        } else if keyed.iter().all(|&(key, _)| store.as_string(key).is_some()) {
            keyed.sort_by_key(|&(key, _)| store.as_string(key));
        } else {
            return None;
        }
        Some(self.new_list(ty, &Values::from_iter(keyed.into_iter().map(|(_, element)| element))))
    }

    pub(super) fn foldl(&mut self, stage: Stage, operands: &[Value]) -> Option<Value> {
        let &[start, list, total, item, body] = operands else { return None };
        let elements = self.elements(list)?;
        self.steps += elements.len() as u64;
        elements.into_iter().try_fold(start, |sum, element| self.round(stage, [(total, sum), (item, element)], body))
    }
}
