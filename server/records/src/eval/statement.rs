//! Dispatches on the kind of a statement, and evaluates the blocks of `let`, `defset`, `foreach` and `if`.

use std::sync::Arc;

use tdlens_syntax::ast::{Block, Defset, Foreach, If, Include, Let, Statement, StatementKind};
use tdlens_syntax::{Operator, Span};

use super::Machine;
use crate::TargetKind;
use crate::limits::deeper;
use crate::store::{
    Deferred, GlobalData, LocalKind, Loop, Op, OpenDefset, OpenLet, RecordId, RecordKind, Type, Value, Values,
};

impl Machine<'_> {
    pub fn statement(&mut self, statement: &Statement) {
        if !self.tick(1) {
            return;
        }
        let span = statement.span;
        self.statement = self.at(span);
        match &statement.kind {
            StatementKind::Include(include) => self.include(include),
            StatementKind::Class(class) => self.class(class, span),
            StatementKind::Multiclass(multiclass) => self.multiclass(multiclass, span),
            StatementKind::Def(def) => self.def(def, span),
            StatementKind::Defm(defm) => self.defm(defm),
            StatementKind::Defvar(defvar) => self.defvar(defvar),
            StatementKind::Deftype(deftype) => self.deftype(deftype),
            StatementKind::Foreach(foreach) => self.foreach(foreach, false),
            StatementKind::If(branches) => self.branches(branches),
            StatementKind::Let(Let { body, .. }) | StatementKind::Defset(Defset { body, .. }) => {
                self.open(statement);
                self.statements(&body.statements);
                self.close(statement);
            }
            StatementKind::Assert(assert) => {
                let check = self.read_assert(assert);
                self.add_deferred(Deferred::Check(check, None));
            }
            StatementKind::Dump(message) => {
                let check = self.read_dump(message, span);
                self.add_deferred(Deferred::Check(check, None));
            }
            StatementKind::Broken(broken) => self.broken(broken, span),
        }
    }

    pub(super) fn statements(&mut self, statements: &[Arc<Statement>]) {
        deeper(|| statements.iter().for_each(|statement| self.statement(statement)));
    }

    pub(super) fn scoped_block(&mut self, block: &Block) {
        self.in_scope(LocalKind::Block, |machine| machine.statements(&block.statements));
    }

    /// Evaluates an `include` inside a loop, `if` or multiclass. The plan turns all other includes into steps.
    fn include(&mut self, include: &Include) {
        let (unit, outer) = (self.unit, self.file);
        let included =
            unit.file(outer).includes.iter().find(|(span, _)| *span == include.span).and_then(|&(_, file)| file);
        if let Some(file) = included {
            self.file = file;
            self.statements(&unit.file(file).statements);
            self.file = outer;
        }
        self.store.state.has_unread_include |= included.is_none_or(|file| unit.file(file).unreadable);
    }

    /// Enters a `let` or `defset`.
    pub fn open(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Let(outer) => {
                for binding in &outer.bindings {
                    let assignment = self.assignment(binding, None, binding.name.span.to(binding.value.span));
                    self.store.state.lets =
                        Some(self.store.lets.push(OpenLet { assignment, outer: self.store.state.lets }));
                }
                if outer.body.braced {
                    self.push_local(LocalKind::Block);
                }
            }
            StatementKind::Defset(defset) => self.open_defset(defset),
            _ => {}
        }
    }

    pub fn close(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Let(outer) => {
                for _ in &outer.bindings {
                    self.store.state.lets = self.store.state.lets.and_then(|index| self.store.lets[index].outer);
                }
                if outer.body.braced {
                    self.pop_block();
                }
            }
            StatementKind::Defset(defset) => self.close_defset(defset),
            _ => {}
        }
    }

    fn open_defset(&mut self, defset: &Defset) {
        let (ty, location) = (self.ty(&defset.ty), self.at(defset.name.span));
        self.declare(TargetKind::Defset, location, Some(ty));
        if ty != Type::UNKNOWN && self.store.element_type(ty).is_none() {
            self.error(&crate::TYPE_MISMATCH, defset.ty.span, "the type of a `defset` is a list, as in `list<Class>`");
        }
        if let Some(first) = self.global_declaration(defset.name.symbol) {
            self.duplicate(defset.name, "a def or global variable", first);
        }
        let ty = self.store.element_type(ty).unwrap_or(Type::UNKNOWN);
        let open = OpenDefset { ty, location, first_record: self.store.records.len(), outer: self.store.state.defsets };
        self.store.state.defsets = Some(self.store.defsets.push(open));
    }

    fn close_defset(&mut self, defset: &Defset) {
        let Some(open) = self.store.state.defsets.map(|index| self.store.defsets[index]) else { return };
        self.store.state.defsets = open.outer;
        let records = (open.first_record..self.store.records.len()).map(|id| (RecordId(id), &self.store.records[id]));
        let members: Values = records
            .filter(|(_, record)| record.is_listed && !matches!(record.kind, RecordKind::Instance(_)))
            .map(|(id, _)| {
                if self.store.is_a(self.store.type_of_record(id), open.ty) { Value::record(id) } else { Value::POISON }
            })
            .collect();
        let ty = self.store.list_type(open.ty);
        let value = if open.ty == Type::UNKNOWN { Value::POISON } else { self.new_list(ty, &members) };
        self.note_value(open.location, value);
        self.store.globals.insert(defset.name.symbol, GlobalData { value, location: open.location, is_defset: true });
    }

    pub(super) fn foreach(&mut self, foreach: &Foreach, is_repaired: bool) {
        let list = self.rounds(foreach);
        let ty = self.store.type_of(list).and_then(|ty| self.store.element_type(ty)).unwrap_or(Type::UNKNOWN);
        let variable = self.loop_variable(foreach.variable, ty);
        let deferred = self.collect(|machine| {
            machine.in_scope(LocalKind::Name(variable), |machine| machine.scoped_block(&foreach.body))
        });
        let list = if is_repaired { Value::POISON } else { list };
        let origin = self.origin_at(foreach.variable.span);
        self.add_deferred(Deferred::Loop(Loop { variable: Some(variable.name), origin, list, deferred }));
    }

    /// The list that a loop runs over.
    fn rounds(&mut self, foreach: &Foreach) -> Value {
        let mut first = None;
        if let ([range], false) = (&foreach.ranges[..], foreach.braced_ranges) {
            let value = self.value(&range.start, None);
            let ty = self.store.type_of(value);
            if range.end.is_none() && ty != Some(Type::INT) {
                let is_list = ty.is_some_and(|ty| self.store.element_type(ty).is_some());
                return if is_list {
                    value
                } else {
                    self.misfit(self.at(range.start.span), "a list or a range", value)
                };
            }
            first = Some(value);
        }
        let numbers = self.numbers(&foreach.ranges, first);
        numbers.map_or(Value::POISON, |numbers| self.int_list(numbers.len() as u64, numbers.into_iter()))
    }

    fn branches(&mut self, branches: &If) {
        let condition = self.value(&branches.condition, None);
        let (once, never) = (self.store.list(Type::INT_LIST, &[Value::TRUE]), self.store.list(Type::INT_LIST, &[]));
        self.branch(&branches.then, [condition, once, never], branches.condition.span);
        if let Some(otherwise) = &branches.otherwise {
            self.branch(otherwise, [condition, never, once], branches.condition.span);
        }
    }

    /// Evaluates a branch as a loop of one iteration or none.
    fn branch(&mut self, block: &Block, choice: [Value; 3], condition: Span) {
        let list = self.apply(Op::Bang(Operator::If), Type::INT_LIST, &choice);
        let deferred = self.collect(|machine| machine.scoped_block(block));
        let origin = self.origin_at(condition);
        self.add_deferred(Deferred::Loop(Loop { variable: None, origin, list, deferred }));
    }
}
