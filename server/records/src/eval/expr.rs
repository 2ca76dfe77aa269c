//! Turns expressions into values. Identifiers, members, pastes and class values are handled here.

use tdlens_syntax::ast::{ClassRef, Expr, ExprKind, Name};
use tdlens_syntax::{Operator, Span, Symbol};

use super::Machine;
use super::arguments::Passing;
use super::report::Culprit;
use crate::limits::deeper;
use crate::store::{
    Bits, FieldDeclaration, Head, Health, Namespace, Op, Owner, RecordKind, Shape, Type, Unkeyed, Value,
};
use crate::{TYPE_MISMATCH, TargetKind};

/// How an identifier is read if it is not a local name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// As a def or global variable.
    Value,
    /// As a string with its own spelling, as in the name of a def and to the right of `#`.
    Name,
}

impl Machine<'_> {
    /// Evaluates an expression. `expected` gives empty lists their type, but the result need not have that type.
    pub(super) fn value(&mut self, expr: &Expr, expected: Option<Type>) -> Value {
        self.value_in(Mode::Value, expr, expected)
    }

    pub(super) fn value_in(&mut self, mode: Mode, expr: &Expr, expected: Option<Type>) -> Value {
        if !self.tick(1) {
            return Value::POISON;
        }
        match &expr.kind {
            &ExprKind::Int(number) => self.store.int(number),
            &ExprKind::Bool(truth) => self.store.int(truth.into()),
            &ExprKind::Binary { value, width } if self.admits_width(width.into()) => {
                let bits: Bits = (0..width).map(|index| Value::bit(index < 64 && value >> index & 1 == 1)).collect();
                self.store.bits(&bits)
            }
            ExprKind::String(text) => self.store.string(text.as_bytes(), false),
            ExprKind::Code(text) => self.store.string(text.as_bytes(), true),
            ExprKind::Bytes { bytes, is_code } => self.store.string(bytes, *is_code),
            ExprKind::Unset => Value::UNSET,
            &ExprKind::Identifier(name) => self.identifier(mode, name, expr.span, expected),
            _ => self.with_culprit(Culprit::At(self.at(expr.span)), |machine| {
                deeper(|| machine.compound(mode, expr, expected))
            }),
        }
    }

    fn compound(&mut self, mode: Mode, expr: &Expr, expected: Option<Type>) -> Value {
        match &expr.kind {
            ExprKind::Instance(reference) => self.class_value(reference),
            ExprKind::Bits(elements) => self.bits_literal(elements),
            ExprKind::List(elements) => self.list_literal(expr.span, elements, None, expected),
            ExprKind::TypedList(list) => self.list_literal(expr.span, &list.0, Some(&list.1), expected),
            ExprKind::Dag(dag) => self.dag_literal(dag),
            ExprKind::Call(call) if matches!(call.operator, Some(Operator::Cast | Operator::Exists)) => {
                self.looking_up(self.at(expr.span), |machine| machine.call(call, expected))
            }
            ExprKind::Call(call) => self.call(call, expected),
            ExprKind::BitSlice(slice) => {
                let base = self.value_in(mode, &slice.base, expected);
                self.bit_slice(base, slice)
            }
            ExprKind::ListSlice(slice) => {
                let base = self.value_in(mode, &slice.base, expected);
                self.list_slice(base, slice)
            }
            ExprKind::Member(member) => {
                let base = self.value_in(mode, &member.0, expected);
                self.member(base, member.1)
            }
            ExprKind::Paste(paste) => {
                let left = self.value_in(mode, &paste.0, expected);
                self.paste((left, paste.0.span), paste.1.as_ref(), expected)
            }
            _ => {
                self.mark_parameters_used();
                Value::POISON
            }
        }
    }

    fn identifier(&mut self, mode: Mode, name: Symbol, span: Span, expected: Option<Type>) -> Value {
        if let Some(value) = self.local(name, span) {
            return value;
        }
        let may_be_lost_field = self.record.as_ref().is_some_and(|record| record.health >= Health::MissingFields);
        if mode == Mode::Name {
            return if may_be_lost_field { Value::POISON } else { self.store.string(name.as_str().as_bytes(), false) };
        }
        if let Some(value) = self.global(name, span).or_else(|| self.own_record(name, span)) {
            return value;
        }
        if may_be_lost_field || self.is_lost(name.as_str().as_bytes()) {
            return Value::POISON;
        }
        let message = if self.store.class_names.get(&name).is_some() {
            format!("`{name}` is a class; write `{name}<>` for a record of it")
        } else if name == self.name_symbol {
            "`NAME` exists only in a class or multiclass".into()
        } else {
            format!("unknown name `{name}`")
        };
        self.note_missing_name((self.at(span), None), Namespace::Values, name.as_str());
        self.unknown((name, self.at(span)), message, |machine, nearest| machine.offer_values(nearest, expected))
    }

    /// Handles a def that refers to itself by name. The result is a `!cast` that is resolved when the def is finished.
    fn own_record(&mut self, name: Symbol, span: Span) -> Option<Value> {
        let record =
            self.record.as_ref().filter(|record| record.kind == RecordKind::Named && self.template.is_none())?;
        let (own_name, origin, parents) = (record.name, record.origin, record.parents.clone());
        (self.store.as_string(own_name)? == name.as_str().as_bytes()).then(|| {
            let ty = self.store.record_type(&parents);
            self.mention(span, TargetKind::Def, self.store.location(origin), Some(ty));
            self.store.intern(Head::Op(Op::Bang(Operator::Cast), Type::UNKNOWN), ty, &[own_name])
        })
    }

    fn class_value(&mut self, reference: &ClassRef) -> Value {
        let Some(id) = self.class_named(reference.name, "class") else {
            self.skip_arguments(reference);
            return Value::POISON;
        };
        if self.is_open(Owner::Class(id)) {
            self.publish_class();
        }
        let arguments = self.arguments(reference, Owner::Class(id), Passing::Converted);
        let ty = self.class_type(id);
        if ty == Type::UNKNOWN {
            return Value::POISON;
        }
        let first_seen = Unkeyed(self.store.add_origin(self.at(reference.span), reference.span));
        self.instance(Head::Instance(id, first_seen), ty, &arguments)
    }

    fn member(&mut self, base: Value, name: Name) -> Value {
        let ty = self.store.type_of(base);
        if ty == Some(Type::UNKNOWN) {
            return Value::POISON;
        }
        let field = self.shapes_of(base).find_map(|(shape, _)| shape.field(name.symbol)).copied();
        if let Some(FieldDeclaration { ty, origin, .. }) = field {
            self.mention(name.span, TargetKind::Field, self.store.location(origin), Some(ty));
            return if ty == Type::UNKNOWN { Value::POISON } else { self.read_member(base, name.symbol, ty) };
        }
        let described = self.describe(base);
        if ty.is_none_or(|ty| self.store.classes_of(ty).is_none()) {
            return self.error(&TYPE_MISMATCH, name.span, format!("only records have fields, and this is {described}"));
        }
        if self.shapes_of(base).any(|(_, health)| health >= Health::MissingFields) {
            return Value::POISON;
        }
        let message = format!("there is no field `{}` in {described}", name.symbol);
        self.unknown((name.symbol, self.at(name.span)), message, |machine, nearest| {
            nearest.offer_all(machine.shapes_of(base).flat_map(|(shape, _)| shape.fields()).map(|field| field.name));
        })
    }

    /// Where the fields of a value are declared: in its record if that is known, or else in the classes of its type.
    fn shapes_of(&self, value: Value) -> impl Iterator<Item = (&Shape, Health)> {
        let record = value.as_record().map(|id| self.store.record(id));
        let classes = self.store.type_of(value).filter(|_| record.is_none()).and_then(|ty| self.store.classes_of(ty));
        let bodies = classes.unwrap_or_default().iter().map(|&id| match &self.record {
            Some(open) if open.kind == RecordKind::Class(id) => open,
            _ => &self.store.class(id).body,
        });
        let own = record.map(|record| (&*record.shape, record.health));
        own.into_iter().chain(bodies.map(|body| (&*body.shape, body.health)))
    }

    fn paste(&mut self, (left, left_span): (Value, Span), right: Option<&Expr>, expected: Option<Type>) -> Value {
        let ty = self.store.type_of(left);
        if let Some(ty) = ty.filter(|&ty| self.store.element_type(ty).is_some()) {
            let Some(right) = right else { return left };
            let right = self.value(right, expected);
            return self.apply(Op::Bang(Operator::ListConcat), ty, &[left, right]);
        }
        if ty == Some(Type::UNKNOWN) && expected != Some(Type::STRING) {
            // The broken left side may have been a list, and then the right side would be read as a value and not as a
            // name.
            self.quietly(|machine| right.map(|right| machine.value(right, Some(Type::UNKNOWN))));
            return Value::POISON;
        }
        let left = self.pasted(left, left_span);
        let right = match right {
            Some(right) => {
                let value = self.value_in(Mode::Name, right, None);
                self.pasted(value, right.span)
            }
            None => self.store.string(b"", false),
        };
        self.apply(Op::Bang(Operator::StrConcat), Type::STRING, &[left, right])
    }

    fn pasted(&mut self, value: Value, span: Span) -> Value {
        match self.store.type_of(value) {
            None => self.error(&TYPE_MISMATCH, span, "`?` cannot be pasted"),
            Some(Type::STRING) => value,
            Some(_) => self.apply(Op::Bang(Operator::Cast), Type::STRING, &[value]),
        }
    }
}
