//! Evaluates list, bits and dag literals.

use tdlens_syntax::Span;
use tdlens_syntax::ast::{self, Dag, Expr};

use super::Machine;
use crate::TYPE_MISMATCH;
use crate::store::{Bits, Type, Value, Values};

impl Machine<'_> {
    pub(super) fn bits_literal(&mut self, elements: &[Expr]) -> Value {
        let (mut bits, mut is_sound) = (Bits::new(), true);
        for element in elements {
            let value = self.value(element, None);
            let is_spread = self.store.as_bits(value).is_some() || self.store.as_var(value).is_some();
            match self.store.type_of(value).and_then(|ty| self.store.width(ty)).filter(|_| is_spread) {
                Some(width) => bits.extend((0..width).rev().map(|index| self.store.bit_of(value, index))),
                None => match self.store.cast(value, Type::BIT).filter(|&bit| !self.store.is_poison(bit)) {
                    Some(bit) => bits.push(bit),
                    None => {
                        self.misfit(self.at(element.span), "a bit or a `bits` variable", value);
                        is_sound = false;
                    }
                },
            }
            if !self.admits_width(bits.len() as u64) {
                return Value::POISON;
            }
        }
        bits.reverse();
        if is_sound { self.store.bits(&bits) } else { Value::POISON }
    }

    pub(super) fn list_literal(
        &mut self,
        span: Span,
        elements: &[Expr],
        written: Option<&ast::Type>,
        expected: Option<Type>,
    ) -> Value {
        let expected_element = expected.map(|ty| self.store.element_type(ty).unwrap_or(Type::UNKNOWN));
        let mut values: Values = elements.iter().map(|element| self.value(element, expected_element)).collect();
        let written = written.map(|ty| self.ty(ty));
        if let Some(expected) = expected.filter(|&ty| ty != Type::UNKNOWN && self.store.element_type(ty).is_none()) {
            let message = format!("expected `{}`, found a list", self.store.type_name(expected));
            return self.error(&TYPE_MISMATCH, span, message);
        }
        let wanted = written.or(expected_element);
        let fits =
            |machine: &Self, ty: Option<Type>| ty.zip(wanted).is_none_or(|(ty, to)| machine.store.converts(ty, to));
        let mut found = self.common_type(&values);
        if let Some(wanted) = wanted.filter(|_| !found.is_ok_and(|ty| fits(self, ty))) {
            for (value, element) in values.iter_mut().zip(elements) {
                if !fits(self, self.store.type_of(*value)) {
                    *value = self.mismatch(self.at(element.span), wanted, *value);
                }
            }
            found = self.common_type(&values);
        }
        let found = match found {
            Ok(found) => found.filter(|&ty| ty != Type::UNKNOWN).or(wanted).or(found),
            Err((position, ty)) => {
                let wanted = format!("`{}` like the elements before it", self.store.type_name(ty));
                self.misfit(self.at(elements[position].span), &wanted, values[position]);
                return Value::POISON;
            }
        };
        let Some(element) = written.or(found) else {
            return self.error(&TYPE_MISMATCH, span, "the type of this list is not known; write it as in `[]<int>`");
        };
        let ty = self.store.list_type(element);
        let list = self.new_list(ty, &values);
        match expected {
            Some(expected) if !self.store.converts(ty, expected) => self.mismatch(self.at(span), expected, list),
            _ if element == Type::UNKNOWN => Value::POISON,
            _ => list,
        }
    }

    /// The common type of the values. The error has the position of the first value that does not fit, and the common
    /// type of the values before it.
    pub(super) fn common_type(&mut self, values: &[Value]) -> Result<Option<Type>, (usize, Type)> {
        let mut common = None;
        for (position, &value) in values.iter().enumerate() {
            common = match (common, self.store.type_of(value)) {
                (Some(before), Some(ty)) => Some(self.store.unify(before, ty).ok_or((position, before))?),
                (before, ty) => before.or(ty),
            };
        }
        Ok(common)
    }

    pub(super) fn dag_literal(&mut self, dag: &Dag) -> Value {
        let mut items = Values::new();
        for argument in std::iter::once(&dag.operator).chain(&dag.arguments) {
            items.push(argument.value.as_ref().map_or(Value::UNSET, |value| self.value(value, None)));
            items.push(
                argument.name.map_or(Value::UNSET, |name| self.store.string(name.symbol.as_str().as_bytes(), false)),
            );
        }
        self.new_dag(&items)
    }
}
