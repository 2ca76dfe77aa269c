//! The operators that choose among values: `!if`, `!cond` and `!switch`.

use tdlens_syntax::{Feature, Operator};

use super::Machine;
use super::operands::Operands;
use crate::store::{Op, Type, Value, Values};

impl Machine<'_> {
    /// Whether a `!cond` can skip the cases that follow a case with this test.
    pub(super) fn ends_cond(&self, test: Value) -> bool {
        self.unit.version().has(Feature::ShortCircuitCond) && self.store.to_int(test).is_some_and(|test| test != 0)
    }

    fn apply_cond(&mut self, ty: Type, cases: &[Value]) -> Value {
        let last = cases.chunks(2).position(|case| self.ends_cond(case[0]));
        self.apply(Op::Bang(Operator::Cond), ty, last.map_or(cases, |last| &cases[..2 * last + 2]))
    }
}

impl Operands<'_, '_> {
    /// `!if` and `!cond`.
    pub fn choice(&mut self) -> Option<Value> {
        let is_if = self.operator == Operator::If;
        let is_result = |position: &usize| if is_if { *position > 0 } else { position % 2 == 1 };
        let positions = 0..self.call.operands.len();
        for position in positions.clone() {
            self.any(self.expected.filter(|_| is_result(&position)));
        }
        let ty = self.result_type(&Vec::from_iter(positions.filter(is_result)))?;
        if is_if { self.apply(ty) } else { Some(self.machine.apply_cond(ty, &self.values)) }
    }

    /// `!switch(key, a: x, y)` is `!cond(!eq(key, a): x, 1: y)`.
    pub fn switch(&mut self) -> Option<Value> {
        let default = self.call.operands.len() - 1;
        let (cases, results) = ((1..default).step_by(2), (2..default).step_by(2));
        for position in 0..=default {
            // llvm-tblgen reads the default as if another case began, so it expects no type of it.
            self.any(self.expected.filter(|_| position > 0 && position % 2 == 0));
        }
        self.common_type(&Vec::from_iter([0].into_iter().chain(cases.clone())), "the key")?;
        let ty = self.result_type(&Vec::from_iter(results.chain([default])))?;
        let mut tested = Values::new();
        for case in cases {
            let test = self.machine.apply(Op::Bang(Operator::Eq), Type::BIT, &[self.values[0], self.values[case]]);
            tested.extend([test, self.values[case + 1]]);
        }
        tested.extend([self.machine.store.int(1), self.values[default]]);
        Some(self.machine.apply_cond(ty, &tested))
    }

    fn result_type(&mut self, positions: &[usize]) -> Option<Type> {
        let ty = self.common_type(positions, "the result before it")?;
        if positions.iter().any(|&position| self.machine.store.is_poison(self.values[position])) {
            return None;
        }
        ty.or_else(|| self.refuse(positions[0], "one result with a type"))
    }

    /// The common type of the operands at these positions. It is `Some(None)` if all of them are `?`.
    fn common_type(&mut self, positions: &[usize], model: &str) -> Option<Option<Type>> {
        let values: Values = positions.iter().map(|&position| self.values[position]).collect();
        match self.machine.common_type(&values) {
            Ok(ty) => Some(ty),
            Err((index, ty)) => {
                self.refuse(positions[index], &format!("`{}` like {model}", self.machine.store.type_name(ty)))
            }
        }
    }
}
