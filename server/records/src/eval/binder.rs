//! The operators that bind variables of their own: `!foreach`, `!filter`, `!sort` and `!foldl`.

use tdlens_syntax::Operator;
use tdlens_syntax::ast::{ExprKind, Name};

use super::operands::Operands;
use crate::INVALID_OPERANDS;
use crate::store::{LocalKind, Type, Value, Var};

impl Operands<'_, '_> {
    /// Takes the next operand as the name of a variable.
    fn variable_name(&mut self) -> Option<Name> {
        let operand = &self.call.operands[self.values.len()];
        let ExprKind::Identifier(symbol) = operand.kind else {
            return self.error(&INVALID_OPERANDS, operand.span, "expected the name of a new variable");
        };
        self.values.push(Value::POISON);
        let name = Name { symbol, span: operand.span };
        let outer = self.machine.iterators.contains(&symbol).then(|| {
            self.machine.locals().find_map(|(_, local)| match local {
                LocalKind::Name(binding) if binding.name == symbol => {
                    Some(("an enclosing operator's variable", binding.declaration))
                }
                _ => None,
            })
        });
        match outer.flatten().or_else(|| self.machine.field_declaration(symbol).map(|first| ("a field", first))) {
            Some((what, first)) => {
                self.machine.duplicate(name, what, first);
                None
            }
            None => Some(name),
        }
    }

    /// Reads the last operand with the variables in scope. Each variable comes with its position among the operands.
    fn body(&mut self, variables: &[(usize, Name, Type)], expected: Option<Type>) -> Value {
        let (outer_locals, outer_iterators) = (self.machine.store.state.locals, self.machine.iterators.len());
        self.machine.push_local(LocalKind::Fields);
        for &(position, name, ty) in variables {
            let binding = self.machine.loop_variable(name, ty);
            self.machine.push_local(LocalKind::Name(binding));
            self.machine.iterators.push(name.symbol);
            self.values[position] = self.machine.store.var(Var::plain(name.symbol), ty);
        }
        let body = self.any(expected);
        self.machine.store.state.locals = outer_locals;
        self.machine.iterators.truncate(outer_iterators);
        body
    }

    pub fn map(&mut self) -> Option<Value> {
        let name = self.variable_name()?;
        let (operator, keeps_elements) = (self.operator, self.operator != Operator::Foreach);
        let element = self.such_that(None, if keeps_elements { "a list" } else { "a list or dag" }, |machine, ty| {
            let element = machine.store.element_type(ty?).map(|element| (element, false));
            element.or((ty == Some(Type::DAG) && !keeps_elements).then_some((Type::DAG, true)))
        });
        let Some((element, is_dag)) = element else {
            self.body(&[(0, name, Type::UNKNOWN)], Some(Type::UNKNOWN));
            return None;
        };
        let expected = match self.expected {
            Some(Type::DAG) if is_dag => None,
            Some(expected) if expected != Type::UNKNOWN => {
                match self.machine.store.element_type(expected).filter(|_| !is_dag) {
                    Some(_) if operator == Operator::Sort => None,
                    Some(_) if operator == Operator::Filter => Some(Type::INT),
                    Some(element) => Some(element),
                    None => return self.unexpected(expected, if is_dag { "a dag" } else { "a list" }),
                }
            }
            expected => expected,
        };
        let body = self.body(&[(0, name, element)], expected);
        let result = match self.machine.store.type_of(body) {
            _ if is_dag => Type::DAG,
            _ if keeps_elements => self.machine.store.list_type(element),
            Some(ty) => self.machine.store.list_type(ty),
            None => return self.refuse(2, "a value with a type"),
        };
        self.apply(result)
    }

    pub fn foldl(&mut self) -> Option<Value> {
        let (start, list) = (self.typed(None), self.list(None));
        let (total, item) = (self.variable_name()?, self.variable_name()?);
        let element = list.map_or(Type::UNKNOWN, |(_, element)| element);
        let body = self.body(&[(2, total, start.unwrap_or(Type::UNKNOWN)), (3, item, element)], None);
        let (start, _) = start.zip(list)?;
        if self.machine.store.type_of(body) != Some(start) {
            return self.refuse(4, &format!("`{}` like the start", self.machine.store.type_name(start)));
        }
        self.apply(start)
    }
}
