//! Follows a name to the expression that gives it its value.

use tdlens_syntax::ast::{Block, Expr, ExprKind, Foreach, Statement, StatementKind};
use tdlens_syntax::visit::{Node, statements};
use tdlens_syntax::{Location, Operator, Symbol};

use super::ScopedExpr;
use crate::limits::deeper;
use crate::store::{ChainKind, Owner, RecordKind, Value};

/// How many names are followed in a row. Fields can refer to each other in a cycle.
const MAX_HOPS: usize = 64;

/// What an identifier refers to.
enum Meaning<'a> {
    Expression(Box<ScopedExpr<'a>>),
    Def(Value),
    /// The name cannot be followed, as for an operator's variable or a loop variable whose iteration is not known.
    Unknown,
}

/// Whether the innermost statement is a class. `None` for a `defvar` statement, whose value belongs to its user.
pub fn is_in_class(path: &[Node<'_>]) -> Option<bool> {
    match statements(path).next()?.kind {
        StatementKind::Defvar(_) => None,
        ref kind => Some(matches!(kind, StatementKind::Class(_))),
    }
}

impl<'a> ScopedExpr<'a> {
    /// Follows names, constant list indexes and conditionals as far as possible. `value` tells which branch of a
    /// conditional was taken.
    pub(super) fn follow(&self, value: Option<Value>) -> ScopedExpr<'a> {
        let mut scoped = *self;
        for _ in 0..MAX_HOPS {
            let next = match scoped.kind() {
                Some(ExprKind::Identifier(_)) => scoped.named_expression(),
                Some(ExprKind::Call(_)) => value.and_then(|value| scoped.branch_with(value)),
                Some(ExprKind::ListSlice(slice)) => scoped.element_of(slice),
                _ => None,
            };
            let Some(next) = next else { break };
            scoped = next;
        }
        scoped
    }

    /// The expression that a name stands for.
    pub(super) fn named_expression(&self) -> Option<ScopedExpr<'a>> {
        let &ExprKind::Identifier(name) = self.kind()? else { return None };
        if let Meaning::Expression(next) = self.meaning(name) { Some(*next) } else { None }
    }

    /// Follows only names. It does not look into slices, since a field may be a slice of itself.
    pub(super) fn follow_names(&self) -> ScopedExpr<'a> {
        std::iter::successors(Some(*self), ScopedExpr::named_expression).take(MAX_HOPS).last().unwrap_or(*self)
    }

    /// The results of an `!if`, `!cond` or `!switch`.
    pub(super) fn branches(&self) -> Vec<ScopedExpr<'a>> {
        let Some(ExprKind::Call(call)) = self.kind() else { return Vec::new() };
        let last = call.operands.len().saturating_sub(1);
        let is_result = |position: usize| match call.operator {
            Some(Operator::If) => position > 0,
            Some(Operator::Cond) => position % 2 == 1,
            Some(Operator::Switch) => position > 0 && (position.is_multiple_of(2) || position == last),
            _ => false,
        };
        let results = call.operands.iter().enumerate().filter(|&(position, _)| is_result(position));
        results.map(|(_, result)| self.part(result)).collect()
    }

    fn branch_with(&self, value: Value) -> Option<ScopedExpr<'a>> {
        let mut matching = self.branches().into_iter().filter(|branch| branch.follow(None).is_literally(value));
        matching.next().filter(|_| matching.next().is_none())
    }

    /// Whether the expression visibly denotes the value, without any operator being evaluated.
    pub(super) fn is_literally(&self, value: Value) -> bool {
        let store = &*self.records.store;
        let value = if store.is_poison(value) { store.items(value).first().copied().unwrap_or(value) } else { value };
        let all_spell = |exprs: &mut dyn ExactSizeIterator<Item = &'a Expr>, values: &[Value]| {
            exprs.len() == values.len()
                && exprs.zip(values).all(|(expr, &value)| deeper(|| self.part(expr).follow(None).is_literally(value)))
        };
        match self.kind() {
            Some(&ExprKind::Int(number)) => store.to_int(value) == Some(number),
            Some(&ExprKind::Bool(truth)) => store.to_int(value) == Some(truth.into()),
            Some(ExprKind::String(text) | ExprKind::Code(text)) => store.as_string(value) == Some(text.as_bytes()),
            Some(ExprKind::Bytes { bytes, .. }) => store.as_string(value) == Some(bytes),
            Some(ExprKind::Unset) => value == Value::UNSET,
            Some(ExprKind::Identifier(_) | ExprKind::Member(_)) => self.named_value() == Some(value),
            Some(ExprKind::List(elements)) => {
                store.as_list(value).is_some_and(|values| all_spell(&mut elements.iter(), values))
            }
            Some(ExprKind::TypedList(list)) => {
                store.as_list(value).is_some_and(|values| all_spell(&mut list.0.iter(), values))
            }
            Some(ExprKind::Instance(reference)) => value.as_record().is_some_and(|id| {
                let (record, RecordKind::Instance(key)) = (store.record(id), store.record(id).kind) else {
                    return false;
                };
                let given: Vec<Value> = store.given(store.items(key)).map(|(_, argument)| argument).collect();
                store.class(store.parents[record.parents][0]).name == reference.name.symbol
                    && all_spell(&mut reference.arguments.iter().map(|argument| &argument.value), &given)
            }),
            _ => false,
        }
    }

    /// The def that the expression names, or the value of the def's field if the expression is `def.field`.
    pub(super) fn named_value(&self) -> Option<Value> {
        match self.kind()? {
            &ExprKind::Identifier(name) => {
                let Meaning::Def(def) = self.meaning(name) else { return None };
                Some(def)
            }
            ExprKind::Member(member) => {
                let base = deeper(|| self.part(&member.0).follow(None).named_value())?.as_record()?;
                Some(self.records.record(base).get(member.1.symbol.as_str())?.id)
            }
            _ => None,
        }
    }

    /// Whether the expression has the same value in every record and iteration. Nested elements and arguments are not
    /// checked.
    pub(super) fn is_constant(&self) -> bool {
        match self.kind() {
            Some(ExprKind::Identifier(_)) => self.named_value().is_some(),
            Some(ExprKind::Member(member)) => {
                matches!(member.0.kind, ExprKind::Identifier(_)) && self.part(&member.0).is_constant()
            }
            None
            | Some(
                ExprKind::Call(_)
                | ExprKind::Paste(_)
                | ExprKind::ListSlice(_)
                | ExprKind::BitSlice(_)
                | ExprKind::Error,
            ) => false,
            _ => true,
        }
    }

    fn meaning(&self, name: Symbol) -> Meaning<'a> {
        let (store, path) = (&*self.records.store, self.path());
        let is_operator_variable = path.iter().any(|node| {
            let Node::Expr(Expr { kind: ExprKind::Call(call), .. }) = node else { return false };
            let declares_it = |(position, operand): (usize, &Expr)| {
                operand.kind == ExprKind::Identifier(name)
                    && call.operator.is_some_and(|operator| operator.declares_variable_at(position))
            };
            call.operands.last().is_some_and(|body| body.span.covers(self.location.span))
                && call.operands.iter().enumerate().any(declares_it)
        });
        if is_operator_variable {
            return Meaning::Unknown;
        }
        if let Some(found) = statements(&path).find_map(|statement| self.meaning_in(statement, name)) {
            return found.map_or(Meaning::Unknown, |scoped| Meaning::Expression(Box::new(scoped)));
        }
        if let Some(id) = store.find_def(name.as_str().as_bytes()) {
            return Meaning::Def(Value::record(id));
        }
        let global = store.globals.get(&name).map(|global| self.at(global.location));
        match global.as_ref().and_then(|global| Some((global, &statements(&global.path()).next()?.kind))) {
            Some((global, StatementKind::Defvar(defvar))) => Meaning::Expression(Box::new(global.part(&defvar.value))),
            _ => Meaning::Unknown,
        }
    }

    /// Looks the name up in the scope of one statement. `None` if the statement does not declare the name, and
    /// `Some(None)` if it does but the value cannot be followed.
    fn meaning_in(&self, statement: &'a Statement, name: Symbol) -> Option<Option<ScopedExpr<'a>>> {
        let (store, here) = (&*self.records.store, self.location.span);
        let (parameters, owner) = match &statement.kind {
            StatementKind::Class(class) => {
                (&class.parameters[..], store.class_names.get(&class.name.symbol).map(|&id| Owner::Class(id)))
            }
            StatementKind::Multiclass(multiclass) => (
                &multiclass.parameters[..],
                store.multiclass_names.get(&multiclass.name.symbol).map(|&id| Owner::Multiclass(id)),
            ),
            _ => (&[][..], None),
        };
        let block = statement.blocks().filter_map(Block::span).find(|block| block.covers(here));
        let file = &self.records.unit.file(self.location.file).statements;
        if let Some(value) =
            file.local_variable(block.unwrap_or(statement.span), name).filter(|it| it.end <= here.start)
        {
            let value = self.at(Location { span: value, ..self.location });
            return Some(Some(ScopedExpr { is_inherited: self.is_inherited, ..value }));
        }
        if self.sees_field(statement, owner, name) {
            let slot = self.frame().and_then(|frame| self.records.record(frame.record).slot(name.as_str()));
            return Some(slot.map(|(_, slot)| self.written_at(slot.origin)));
        }
        if let Some(index) = parameters.iter().position(|parameter| parameter.name.symbol == name) {
            return Some(owner.and_then(|owner| self.argument_expr(owner, index)));
        }
        match &statement.kind {
            StatementKind::Foreach(foreach) if foreach.variable.symbol == name && block.is_some() => {
                Some(self.round_of(foreach))
            }
            _ => None,
        }
    }

    /// Whether the statement is a class or def with a field of that name that is declared or inherited before this
    /// expression.
    fn sees_field(&self, statement: &Statement, owner: Option<Owner>, name: Symbol) -> bool {
        let store = &*self.records.store;
        let (shape, parents) = match (&statement.kind, owner, self.frame()) {
            (StatementKind::Class(class), Some(Owner::Class(id)), _) => (&store.class(id).body.shape, &class.parents),
            (StatementKind::Def(def), _, Some(frame)) => (&store.record(frame.record).shape, &def.parents),
            _ => return false,
        };
        let (here, whole) = (self.location.span.start, Location { file: self.location.file, span: statement.span });
        shape.field(name).map(|field| store.location(field.origin)).is_some_and(|field| match whole.covers(field) {
            true => field.span.start < here,
            false => parents.first().is_some_and(|first| first.span.end <= here),
        })
    }

    /// The value of a loop variable in the iteration that made the record. `is_it` selects the variable.
    pub(super) fn round_value(&self, is_it: impl Fn(Location, Symbol) -> bool) -> Option<Value> {
        let store = &*self.records.store;
        let steps = store.chain(store.record(self.frame()?.record).chain);
        let rounds = steps.filter_map(|step| match step.kind {
            ChainKind::Round { variable, value } if is_it(step.location, variable) => Some(value),
            _ => None,
        });
        rounds.last()
    }

    /// The element of the loop's list that made the record.
    fn round_of(&self, foreach: &'a Foreach) -> Option<ScopedExpr<'a>> {
        let variable = Location { file: self.location.file, span: foreach.variable.span };
        let value = self.round_value(|location, _| location == variable)?;
        let mut elements =
            foreach.ranges.iter().filter(|range| range.end.is_none()).flat_map(|range| match foreach.braced_ranges {
                true => vec![self.part(&range.start)],
                false => self.part(&range.start).written_elements(),
            });
        elements.find(|element| element.follow(None).is_literally(value))
    }
}
