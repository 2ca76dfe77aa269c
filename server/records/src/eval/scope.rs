//! Resolves names at the point that is being read, declares variables, and records what each name refers to.

use tdlens_syntax::ast::{Defvar, Name};
use tdlens_syntax::{Diagnostic, Location, Span, Symbol};

use super::Machine;
use crate::store::{
    Binding, FieldDeclaration, GlobalData, Health, Local, LocalKind, Mention, Owner, RecordId, RecordKind, Type, Value,
    Var,
};
use crate::{DUPLICATE_NAME, Role, Target, TargetKind};

impl Machine<'_> {
    /// The entries of the open scopes, innermost first, each with its index.
    pub(super) fn locals(&self) -> impl Iterator<Item = (u32, LocalKind)> {
        let numbers = std::iter::successors(self.store.state.locals, |&inner| self.store.locals[inner].outer);
        numbers.map(|number| (number, self.store.locals[number].kind))
    }

    pub(super) fn push_local(&mut self, kind: LocalKind) {
        self.store.state.locals = Some(self.store.locals.push(Local { kind, outer: self.store.state.locals }));
    }

    pub(super) fn in_scope<T>(&mut self, start: LocalKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.store.state.locals;
        self.push_local(start);
        let result = read(self);
        self.store.state.locals = outer;
        result
    }

    /// Leaves the innermost block.
    pub(super) fn pop_block(&mut self) {
        while let Some(index) = self.store.state.locals {
            let local = self.store.locals[index];
            self.store.state.locals = local.outer;
            if matches!(local.kind, LocalKind::Block) {
                return;
            }
        }
    }

    /// A variable that is substituted later.
    pub(super) fn variable(&mut self, var: Var, ty: Type) -> Value {
        if ty == Type::UNKNOWN { Value::POISON } else { self.store.var(var, ty) }
    }

    /// The variable of a loop or an operator.
    pub(super) fn loop_variable(&mut self, name: Name, ty: Type) -> Binding {
        let (value, declaration) = (self.variable(Var::plain(name.symbol), ty), self.at(name.span));
        self.declare(TargetKind::LoopVariable, declaration, Some(ty));
        Binding { name: name.symbol, value, kind: TargetKind::LoopVariable, declaration }
    }

    /// Looks the name up as a local variable, field or parameter.
    pub(super) fn local(&mut self, name: Symbol, span: Span) -> Option<Value> {
        let mut link = self.store.state.locals;
        while let Some(index) = link {
            let local = self.store.locals[index];
            let found = match local.kind {
                LocalKind::Name(binding) if binding.name == name => Some(self.read(binding, span)),
                LocalKind::Variables => self.store.variables.get(&(index, name)).copied().map(|it| self.read(it, span)),
                LocalKind::Fields => self.own_field(name, span),
                LocalKind::Parameters => self.parameter(name, span),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
            self.steps += 1;
            link = local.outer;
        }
        None
    }

    fn read(&mut self, binding: Binding, span: Span) -> Value {
        self.mention(span, binding.kind, binding.declaration, self.store.type_of(binding.value));
        binding.value
    }

    fn own_field(&mut self, name: Symbol, span: Span) -> Option<Value> {
        let record = self.record.as_ref()?;
        match record.shape.field(name).copied() {
            Some(field) => {
                self.mention(span, TargetKind::Field, self.store.location(field.origin), Some(field.ty));
                Some(self.variable(Var::plain(name), field.ty))
            }
            None if matches!(record.kind, RecordKind::Class(_)) => self.parameter(name, span),
            None => None,
        }
    }

    fn parameter(&mut self, name: Symbol, span: Span) -> Option<Value> {
        let template = self.template.as_mut()?;
        let var = Var { owner: template.owner, name };
        let Some(position) = template.parameters.iter().position(|parameter| parameter.name == name) else {
            return (name == self.name_symbol).then(|| self.store.var(var, Type::STRING));
        };
        template.is_used[position] = true;
        let parameter = template.parameters[position];
        self.mention(span, TargetKind::Parameter, self.store.location(parameter.origin), Some(parameter.ty));
        Some(self.variable(var, parameter.ty))
    }

    /// The variable for `NAME` in the multiclass that is being read.
    pub(super) fn multiclass_name(&mut self) -> Option<Value> {
        let owner @ Owner::Multiclass(_) = self.template.as_ref()?.owner else { return None };
        Some(self.store.var(Var { owner, name: self.name_symbol }, Type::STRING))
    }

    /// Looks the name up as a def or a global variable.
    pub(super) fn global(&mut self, name: Symbol, span: Span) -> Option<Value> {
        if let Some(id) = self.store.find_def(name.as_str().as_bytes()) {
            self.mention_def(self.at(span), id, Role::Read);
            return Some(self.record_value(id));
        }
        let global = *self.store.globals.get(&name)?;
        let kind = if global.is_defset { TargetKind::Defset } else { TargetKind::Variable };
        self.mention(span, kind, global.location, self.store.type_of(global.value));
        Some(global.value)
    }

    /// The record as a value. A record that lacks a parent becomes poison, because its type would seem wrong
    /// everywhere.
    pub(super) fn record_value(&self, id: RecordId) -> Value {
        if self.store.record(id).health >= Health::MissingParents { Value::POISON } else { Value::record(id) }
    }

    /// Where a def or global variable of that name is declared.
    pub(super) fn global_declaration(&self, name: Symbol) -> Option<Location> {
        let def = self.store.find_def(name.as_str().as_bytes());
        let def = def.map(|id| self.store.location(self.store.record(id).origin));
        def.or_else(|| self.store.globals.get(&name).map(|global| global.location))
    }

    /// Where a variable of that name is declared in the innermost scope.
    pub(super) fn variable_declaration(&self, name: Symbol) -> Option<Location> {
        Some(self.store.variables.get(&(self.store.state.locals?, name))?.declaration)
    }

    pub(super) fn field_declaration(&self, name: Symbol) -> Option<Location> {
        Some(self.store.location(self.record.as_ref()?.shape.field(name)?.origin))
    }

    pub(super) fn duplicate(&mut self, name: Name, what: &str, first: Location) {
        let message = format!("`{}` is already the name of {what}", name.symbol);
        self.report(Diagnostic::new(&DUPLICATE_NAME, self.at(name.span), message).with_related(first, "defined here"));
    }

    pub(super) fn defvar(&mut self, defvar: &Defvar) {
        let (name, is_global) = (defvar.name.symbol, self.store.state.locals.is_none());
        let taken = (self.variable_declaration(name).map(|first| ("a variable", first)))
            .or_else(|| self.field_declaration(name).map(|first| ("a field", first)))
            .or_else(|| {
                is_global.then(|| self.global_declaration(name))?.map(|first| ("a def or global variable", first))
            });
        let mut value = self.value(&defvar.value, None);
        if let Some((what, first)) = taken {
            self.duplicate(defvar.name, what, first);
            value = Value::POISON;
        }
        let location = self.at(defvar.name.span);
        self.declare(TargetKind::Variable, location, self.store.type_of(value));
        self.note_value(location, value);
        if is_global {
            self.store.globals.insert(name, GlobalData { value, location, is_defset: false });
        } else {
            self.add_variable(Binding { name, value, kind: TargetKind::Variable, declaration: location });
        }
    }

    fn add_variable(&mut self, variable: Binding) {
        let has_room = |(scope, kind)| {
            matches!(kind, LocalKind::Variables) && self.store.variables.get(&(scope, variable.name)).is_none()
        };
        if !self.locals().next().is_some_and(has_room) {
            self.push_local(LocalKind::Variables);
        }
        if let Some(scope) = self.store.state.locals {
            self.store.variables.insert((scope, variable.name), variable);
        }
    }

    pub(super) fn note_value(&mut self, variable: Location, value: Value) {
        if self.options.references {
            self.store.variable_values.insert((variable, value), ());
        }
    }

    fn add_mention(&mut self, location: Location, target: Target, role: Role, ty: Option<Type>) {
        if self.options.references {
            self.store.mentions.push(Mention { location, target, role, ty });
        }
    }

    pub(super) fn declare(&mut self, kind: TargetKind, declaration: Location, ty: Option<Type>) {
        self.add_mention(declaration, Target { kind, declaration, record: None }, Role::Declaration, ty);
    }

    pub(super) fn mention(&mut self, span: Span, kind: TargetKind, declaration: Location, ty: Option<Type>) {
        self.add_mention(self.at(span), Target { kind, declaration, record: None }, Role::Read, ty);
    }

    pub(super) fn mention_def(&mut self, location: Location, id: RecordId, role: Role) {
        if self.options.references {
            let declaration = self.store.location(self.store.record(id).origin);
            let target = Target { kind: TargetKind::Def, declaration, record: Some(id) };
            self.add_mention(location, target, role, Some(self.store.type_of_record(id)));
        }
    }

    /// Records a write to a field. A `let ... in` writes the field in every record, but is recorded once.
    pub(super) fn mention_write(&mut self, location: Location, field: FieldDeclaration) {
        if self.options.references && self.store.field_writes.insert((location, field.origin), ()) {
            let target =
                Target { kind: TargetKind::Field, declaration: self.store.location(field.origin), record: None };
            self.add_mention(location, target, Role::Write, Some(field.ty));
        }
    }
}
