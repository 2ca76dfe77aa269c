//! Operators on dags. A dag's items are its operator and each argument, each followed by its name or `?`.

use tdlens_syntax::Operator;

use crate::eval::Machine;
use crate::eval::resolve::Stage;
use crate::limits::deeper;
use crate::store::{Type, Value, Values};

impl Machine<'_> {
    fn dag_items(&self, dag: Value) -> Option<Values> {
        self.store.as_dag(dag).map(Values::from_slice)
    }

    pub(super) fn con(&mut self, left: Value, right: Value) -> Option<Value> {
        let (other, mut items) = (self.store.as_dag(right)?, self.dag_items(left)?);
        let operators = [items[0], other[0]];
        if operators.iter().any(|&operator| operator != Value::UNSET && operator.as_record().is_none()) {
            return None;
        }
        if !operators.contains(&Value::UNSET) && operators[0] != operators[1] {
            let [left, right] = operators.map(|operator| self.store.brief(operator));
            return self.failure(format!("`!con` joins dags with different operators, `{left}` and `{right}`"));
        }
        for position in 0..2 {
            if items[position] == Value::UNSET {
                items[position] = other[position];
            }
        }
        items.extend_from_slice(&other[2..]);
        Some(self.new_dag(&items))
    }

    pub(super) fn build_dag(&mut self, operator: Value, arguments: Value, names: Value) -> Option<Value> {
        let list = |value: Value| if value == Value::UNSET { Some(None) } else { self.store.as_list(value).map(Some) };
        let (arguments, names) = (list(arguments)?, list(names)?);
        let length = arguments.or(names)?.len();
        let is_name = |&name: &Value| name == Value::UNSET || self.store.as_string(name).is_some();
        if names.is_some_and(|names| names.len() != length || !names.iter().all(is_name)) {
            return None;
        }
        let mut items = Values::from_slice(&[operator, Value::UNSET]);
        for index in 0..length {
            items.extend([arguments, names].map(|list| list.map_or(Value::UNSET, |list| list[index])));
        }
        Some(self.new_dag(&items))
    }

    pub(super) fn dag_operator(&mut self, dag: Value, ty: Type) -> Option<Value> {
        let operator = self.store.as_dag(dag)?[0];
        if self.store.type_of(operator).is_some_and(|found| self.store.is_a(found, ty)) {
            return Some(operator);
        }
        let wanted = if ty == Type::ANY_RECORD { "a record".into() } else { format!("`{}`", self.store.type_name(ty)) };
        self.failure(format!("`!getdagop` expected {wanted}, but the operator is {}", self.describe(operator)))
    }

    /// Finds the argument with that index or name, and returns the position of its value or name among the items. If
    /// there is no such argument, reports that and returns poison as the error. `None` if the key is not known yet.
    fn argument_position(&mut self, operator: Operator, items: &[Value], key: Value) -> Option<Result<usize, Value>> {
        let (arguments, count) = (items[2..].chunks(2), items.len() / 2 - 1);
        let (found, key) = match self.store.as_string(key).filter(|_| operator != Operator::GetDagName) {
            Some(name) => {
                let found = { arguments }.position(|argument| self.store.as_string(argument[1]) == Some(name));
                (found, self.store.brief(key))
            }
            None => {
                let index = self.store.as_int(key)?;
                (usize::try_from(index).ok().filter(|&index| index < count), format!("{index} among its {count}"))
            }
        };
        self.steps += count as u64;
        let is_name = matches!(operator, Operator::GetDagName | Operator::SetDagName);
        match found {
            Some(index) => Some(Ok(2 + 2 * index + usize::from(is_name))),
            None => self.failure(format!("`!{}`: the dag has no argument {key}", operator.name())).map(Err),
        }
    }

    pub(super) fn dag_argument(&mut self, operator: Operator, dag: Value, key: Value, ty: Type) -> Option<Value> {
        let items = self.dag_items(dag)?;
        let Ok(position) = self.argument_position(operator, &items, key)? else { return Some(Value::POISON) };
        let fits = self.store.type_of(items[position]).is_some_and(|found| self.store.converts(found, ty));
        Some(if fits { items[position] } else { Value::UNSET })
    }

    pub(super) fn set_dag_operator(&mut self, operator: Operator, dag: Value, new: Value) -> Option<Value> {
        let mut items = self.dag_items(dag)?;
        if operator == Operator::SetDagOp {
            (items[0], items[1]) = (new.as_record().map(Value::record)?, Value::UNSET);
        } else {
            items[1] = self.store.as_string(new).map(|_| new)?;
        }
        Some(self.new_dag(&items))
    }

    pub(super) fn set_dag_argument(&mut self, operator: Operator, dag: Value, key: Value, new: Value) -> Option<Value> {
        let mut items = self.dag_items(dag)?;
        let is_kept = operator == Operator::SetDagArg || self.store.as_string(new).is_some();
        let Ok(position) = self.argument_position(operator, &items, key)? else { return Some(Value::POISON) };
        items[position] = if is_kept { new } else { Value::UNSET };
        Some(self.new_dag(&items))
    }

    pub(super) fn map_dag(&mut self, stage: Stage, variable: Value, dag: Value, body: Value) -> Option<Value> {
        let mut items = self.dag_items(dag)?;
        for (position, item) in items.iter_mut().enumerate().step_by(2) {
            *item = if position > 0 && self.store.as_dag(*item).is_some() && !self.is_stopped {
                deeper(|| self.map_dag(stage, variable, *item, body))?
            } else {
                self.round(stage, [(variable, *item)], body)?
            };
        }
        Some(self.new_dag(&items))
    }
}
