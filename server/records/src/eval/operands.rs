//! Reads the operands of one operator in order, and checks their types.

use tdlens_syntax::ast::{Call, TypeKind};
use tdlens_syntax::{Location, Operator, Rule, Span, TypeArgument};

use super::Machine;
use crate::store::{Op, Type, Value, Values};
use crate::{INVALID_OPERANDS, TYPE_MISMATCH};

/// A call that is being read. Its methods give `None` once a mistake has been reported.
pub struct Operands<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub call: &'m Call,
    pub operator: Operator,
    /// The type that the context of the call expects.
    pub expected: Option<Type>,
    pub values: Values,
}

impl Operands<'_, '_> {
    /// Checks the number of operands and reads the type in `<>`, which is unknown if there is none.
    pub fn header(&mut self) -> Option<Type> {
        let (call, operator, arity) = (self.call, self.operator, self.operator.arity());
        let ty = call.ty.as_ref().map(|ty| self.machine.ty(ty));
        let type_argument = operator.facts().type_argument;
        let (span, problem) = match &call.ty {
            None if type_argument == TypeArgument::Required => {
                (call.name.span, format!("needs a type, as in `!{}<type>(…)`", operator.name()))
            }
            Some(ty) if type_argument == TypeArgument::Refused => (ty.span, "takes no type".into()),
            Some(ty) if ty.kind == TypeKind::Code => (ty.span, "cannot take the type `code`; write `string`".into()),
            _ if operator == Operator::Cond && (call.operands.is_empty() || call.operands.len() % 2 == 1) => {
                (call.name.span, "takes one or more cases of the form `test : value`".into())
            }
            _ if !arity.contains(&call.operands.len()) => {
                let wanted = match (*arity.start(), *arity.end()) {
                    (1, 1) => "1 operand".into(),
                    (least, usize::MAX) => format!("{least} or more operands"),
                    (least, most) if least == most => format!("{least} operands"),
                    (least, most) => format!("{least} to {most} operands"),
                };
                (call.name.span, format!("takes {wanted}, not {}", call.operands.len()))
            }
            _ => return ty.map_or(Some(Type::UNKNOWN), |ty| (ty != Type::UNKNOWN).then_some(ty)),
        };
        self.error(&INVALID_OPERANDS, span, &format!("`!{}` {problem}", operator.name()))
    }

    pub fn has_more(&self) -> bool {
        self.values.len() < self.call.operands.len()
    }

    /// Reads the next operand, which may be `?` or poison.
    pub fn any(&mut self, expected: Option<Type>) -> Value {
        let value = self.machine.value(&self.call.operands[self.values.len()], expected);
        self.values.push(value);
        value
    }

    /// Reads the next operand and passes its type to `check`. If that returns `None`, reports that the operand is not
    /// what is `wanted`.
    pub fn such_that<T>(
        &mut self,
        expected: Option<Type>,
        wanted: &str,
        check: impl FnOnce(&mut Machine<'_>, Option<Type>) -> Option<T>,
    ) -> Option<T> {
        let value = self.any(expected);
        let ty = self.machine.store.type_of(value);
        if ty == Some(Type::UNKNOWN) {
            return None;
        }
        check(self.machine, ty).or_else(|| self.refuse(self.values.len() - 1, wanted))
    }

    pub fn typed(&mut self, expected: Option<Type>) -> Option<Type> {
        self.such_that(expected, "a value with a type", |_, ty| ty)
    }

    /// Reads a list operand. Returns the type of the list and of its elements.
    pub fn list(&mut self, expected: Option<Type>) -> Option<(Type, Type)> {
        self.such_that(expected, "a list", |machine, ty| ty.zip(machine.store.element_type(ty?)))
    }

    /// Reads an operand of exactly this type, or `?` if `may_be_unset`.
    pub fn exactly(&mut self, ty: Type, may_be_unset: bool) -> Option<()> {
        let wanted = match ty {
            Type::INT => "`int`",
            Type::STRING => "`string`",
            _ => "`list<string>`",
        };
        self.such_that(None, wanted, |_, found| found.map_or(may_be_unset, |found| found == ty).then_some(()))
    }

    /// Reads the next operand, and returns the common type of the operand and `ty`.
    pub fn like(&mut self, ty: Type) -> Option<Type> {
        let found = self.typed(Some(ty))?;
        self.machine.store.unify(ty, found).or_else(|| {
            let position = self.values.len() - 1;
            self.machine.mismatch(self.location(position), ty, self.values[position]);
            None
        })
    }

    pub fn location(&self, position: usize) -> Location {
        self.machine.at(self.call.operands[position].span)
    }

    pub fn error<T>(&mut self, rule: &'static Rule, span: Span, message: &str) -> Option<T> {
        self.machine.error(rule, span, message);
        None
    }

    /// Reports that the operand at the position is not what is `wanted`.
    pub fn refuse<T>(&mut self, position: usize, wanted: &str) -> Option<T> {
        self.machine.misfit(self.location(position), wanted, self.values[position]);
        None
    }

    /// Checks that a result of this type fits the type that the context expects.
    pub fn yields(&mut self, ty: Type) -> Option<Type> {
        let Some(expected) = self.expected.filter(|&expected| !self.machine.store.converts(ty, expected)) else {
            return Some(ty);
        };
        self.unexpected(expected, &format!("`{}`", self.machine.store.type_name(ty)))
    }

    pub fn unexpected<T>(&mut self, expected: Type, result: &str) -> Option<T> {
        let expected = self.machine.store.type_name(expected);
        let message = format!("expected `{expected}`, but `!{}` gives {result}", self.operator.name());
        self.error(&TYPE_MISMATCH, self.call.name.span, &message)
    }

    /// Applies the operator to the operands that have been read.
    pub fn apply(&mut self, ty: Type) -> Option<Value> {
        Some(self.machine.apply(Op::Bang(self.operator), ty, &self.values))
    }

    /// Reads the operands that are left after a mistake, only to report their own mistakes and record their names.
    pub fn skip_rest(&mut self) {
        while self.has_more() {
            self.any(Some(Type::UNKNOWN));
        }
    }
}
