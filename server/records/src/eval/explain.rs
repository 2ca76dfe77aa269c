//! Explains, for an error message, why a value is still unknown.

use tdlens_syntax::Operator;

use super::Machine;
use crate::store::{Draft, Head, Op, Owner, Store, Type, Value};

/// How many pending parts are followed. Fields can refer to each other in a cycle.
const MAX_STEPS: usize = 10_000;

impl Machine<'_> {
    /// The cause, as a clause. `record` is the one whose fields the value may refer to.
    pub(super) fn explain(&self, mut value: Value, record: Option<&Draft>) -> String {
        for _ in 0..MAX_STEPS {
            match self.pending_part(value) {
                Some(part) => value = part,
                None => break,
            }
        }
        let (store, items) = (&self.store, self.store.items(value));
        let Some(node) = store.node(value) else { return format!("it is `{}`", store.brief(value)) };
        match node.head {
            Head::Var(var) if var.name == self.name_symbol => "a record made by `Class<…>` has no `NAME`".into(),
            Head::Var(var) => {
                let own = record.filter(|_| var.owner == Owner::None);
                match own.and_then(|record| Some(record.slots[record.shape.position(var.name)?].value)) {
                    Some(Value::UNSET) | None => format!("it reads `{}`, which is unset", var.name),
                    Some(_) => format!("`{}` depends on itself", var.name),
                }
            }
            Head::Anonymous(_) => "a record without a name cannot pass its `NAME` to `Class<…>`".into(),
            Head::Op(Op::Bang(Operator::Cast), _)
                if store.as_int(items[0]).is_some() && store.converts(Type::INT, node.ty) =>
            {
                format!("{} does not fit in `{}`", store.brief(items[0]), store.type_name(node.ty))
            }
            Head::Op(Op::Bang(Operator::Cast), _)
                if store.as_string(items[0]).is_some() && store.classes_of(node.ty).is_some() =>
            {
                format!("there is no record named {} yet", store.brief(items[0]))
            }
            Head::Op(Op::Bang(Operator::Cast), _) => {
                format!("`{}` cannot be converted to `{}`", store.brief(items[0]), store.type_name(node.ty))
            }
            Head::Op(Op::Element | Op::Slice, _) if store.as_list(items[0]).is_some() && items[1] != Value::UNSET => {
                format!("`{}` is out of range for a list of {}", store.brief(items[1]), store.items(items[0]).len())
            }
            Head::Op(Op::Bang(operator @ (Operator::Head | Operator::Tail)), _)
                if store.as_list(items[0]).is_some() =>
            {
                format!("`!{}` is given an empty list", operator.name())
            }
            Head::Op(Op::Bang(Operator::Sort), _) if store.as_list(items[1]).is_some() && !items[2].is_pending() => {
                format!("`!sort` needs numbers or strings as keys, not {}", self.describe(items[2]))
            }
            Head::Op(Op::Bang(Operator::StrConcat | Operator::ListConcat | Operator::Con), _) => {
                let fits = |item| store.type_of(item).is_some_and(|ty| store.converts(ty, node.ty));
                let misfit = if fits(items[0]) { items[1] } else { items[0] };
                match fits(misfit) {
                    true => format!("`{}` cannot be evaluated", store.brief(value)),
                    false => format!("`{}` cannot be joined with {}", store.type_name(node.ty), self.describe(misfit)),
                }
            }
            Head::Member(name) if items[0] == Value::UNSET => format!("it reads the field `{name}` of `?`"),
            _ => format!("`{}` cannot be evaluated", store.brief(value)),
        }
    }

    /// The first part that the value waits for.
    fn pending_part(&self, value: Value) -> Option<Value> {
        let (head, items) = (self.store.head(value).filter(|_| value.is_pending())?, self.store.items(value));
        if let (Head::Member(name), Some(id)) = (head, items.first().and_then(|base| base.as_record())) {
            return Some(self.slots_of(id).get(self.store.record(id).shape.position(name)?)?.value);
        }
        let waits_for = match head {
            Head::Op(Op::Bang(Operator::If), _) => 1,
            Head::Op(Op::Bang(operator), _) if operator.declares_variables() => 2,
            _ => items.len(),
        };
        let mut operands =
            items[..waits_for].iter().enumerate().filter(|&(position, _)| !Store::is_binder(head, position));
        operands.find_map(|(_, &item)| item.is_pending().then_some(item))
    }
}
