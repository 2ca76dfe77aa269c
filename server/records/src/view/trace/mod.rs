//! Traces a value to the place where it was written.
//!
//! The store keeps only the expression that last set each field, so tracing costs evaluation nothing. From that
//! expression the syntax is followed on demand, through parameters, variables and list operators, to the token that the
//! author would change. Start at [`Record::trace`] and [`Traced`].

mod elements;
mod follow;
mod parents;
mod sources;

pub use sources::Source;
use tdlens_syntax::Location;
use tdlens_syntax::ast::{ClassRef, Expr, ExprKind, Joining, StatementKind};
use tdlens_syntax::visit::{Node, statements};

use super::{Class, Record, Records, Value};
use crate::store::{self, Origin, RecordId, RecordKind};

/// How many levels of nested class values are followed.
const MAX_FRAMES: usize = 6;

/// A record whose parameters and fields give meaning to names.
#[derive(Clone, Copy)]
struct Frame<'a> {
    record: RecordId,
    /// For a class value, the `Class<arguments>` expression that is being traced. Equal expressions share one record,
    /// which knows only the first of them.
    reference: Option<(tdlens_syntax::FileId, &'a ClassRef)>,
}

/// An expression, with all that is needed to tell what its names mean.
#[derive(Clone, Copy)]
struct ScopedExpr<'a> {
    records: &'a Records,
    location: Location,
    expr: Option<&'a Expr>,
    /// Set if the expression belongs to a `let append` or `let prepend`. The origin is that of the value that it adds
    /// to.
    joins: Option<(Origin, Joining)>,
    /// The nested records, outermost first. The expression belongs to the last one.
    frames: [Option<Frame<'a>>; MAX_FRAMES],
    is_inherited: bool,
}

/// A value and the place that wrote it.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    value: store::Value,
    scoped: ScopedExpr<'a>,
    /// Whether the expression gives exactly this value, and is not just something that the value was computed from.
    is_whole: bool,
    binding: Option<Location>,
}

impl<'a> ScopedExpr<'a> {
    fn of(record: Record<'a>) -> ScopedExpr<'a> {
        let mut scoped = ScopedExpr {
            records: record.records,
            location: record.location(),
            expr: None,
            joins: None,
            frames: [None; _],
            is_inherited: false,
        };
        let path = if record.is_class_value() { scoped.path() } else { Vec::new() };
        let written = path.into_iter().rev().find_map(|node| match node {
            Node::ClassRef(reference) if reference.span == scoped.location.span => {
                Some((scoped.location.file, reference))
            }
            _ => None,
        });
        scoped.frames[0] = Some(Frame { record: record.id, reference: written });
        scoped
    }

    fn path(&self) -> Vec<Node<'a>> {
        self.records.unit.nodes_at(self.location)
    }

    fn frame(&self) -> Option<Frame<'a>> {
        self.frames.iter().rev().find_map(|frame| *frame)
    }

    /// The same expression, with its names resolved in the enclosing record.
    fn outside(mut self) -> ScopedExpr<'a> {
        if let Some(last) = self.frames.iter_mut().rfind(|frame| frame.is_some()) {
            *last = None;
        }
        self
    }

    /// The expression, if it gives the whole value.
    fn kind(&self) -> Option<&'a ExprKind> {
        self.expr.filter(|_| self.joins.is_none()).map(|expr| &expr.kind)
    }

    /// Another expression of the same statement.
    fn part(&self, expr: &'a Expr) -> ScopedExpr<'a> {
        let location = Location { span: expr.span, ..self.location };
        ScopedExpr { location, expr: Some(expr), joins: None, ..*self }
    }

    /// The expression at a location, for the same record.
    fn at(&self, location: Location) -> ScopedExpr<'a> {
        let mut scoped = ScopedExpr { location, expr: None, joins: None, ..*self };
        let path = scoped.path();
        scoped.expr = path.iter().find_map(|node| match node {
            Node::Expr(expr) if expr.span == location.span => Some(*expr),
            _ => None,
        });
        scoped.is_inherited = follow::is_in_class(&path).unwrap_or(self.is_inherited);
        scoped
    }

    fn written_at(&self, origin: Origin) -> ScopedExpr<'a> {
        let store = &self.records.store;
        ScopedExpr { joins: store.joins.get(&origin).copied(), ..self.at(store.location(origin)) }
    }

    /// Enters the scope of the record that the expression evaluates to.
    fn inside(&self, record: Record<'a>) -> ScopedExpr<'a> {
        let free = self.frames.iter().position(Option::is_none);
        match (self.kind(), record.data().kind, free) {
            (Some(ExprKind::Instance(reference)), RecordKind::Instance(_), Some(free)) => {
                let mut scoped = *self;
                scoped.frames[free] =
                    Some(Frame { record: record.id, reference: Some((self.location.file, reference)) });
                scoped
            }
            _ => ScopedExpr::of(record),
        }
    }

    fn field(&self, record: Record<'a>, name: &str) -> Option<Traced<'a>> {
        let (_, slot) = record.slot(name)?;
        let binding = Some(self.records.store.written(slot.origin).whole());
        Some(Traced { binding, ..self.written_at(slot.origin).trace(slot.value) })
    }

    fn argument(&self, class: Class<'_>, index: usize) -> Option<Traced<'a>> {
        let owner = store::Owner::Class(class.id);
        Some(self.argument_expr(owner, index)?.trace(self.argument_value(owner, index)?))
    }

    fn trace(&self, value: store::Value) -> Traced<'a> {
        Traced { value, scoped: self.follow(Some(value)), is_whole: true, binding: None }
    }
}

impl<'a> Record<'a> {
    pub fn trace(self, field: &str) -> Option<Traced<'a>> {
        ScopedExpr::of(self).field(self, field)
    }

    /// Traces the argument that one of the record's superclasses was given for the parameter at `index`.
    pub fn trace_argument(self, class: Class<'_>, index: usize) -> Option<Traced<'a>> {
        ScopedExpr::of(self).argument(class, index)
    }

    pub fn argument(self, class: Class<'_>, index: usize) -> Option<Value<'a>> {
        // A class value stores the arguments of its own class. All other arguments are found through the syntax.
        let (store, owner) = (&*self.records.store, store::Owner::Class(class.id));
        let held = match self.data().kind {
            _ if !self.derives_from(class) => return None,
            RecordKind::Instance(key) if self.parent_ids() == [class.id] => {
                store.given(store.items(key)).find(|&(position, value)| position == index && !value.is_pending())
            }
            _ => None,
        };
        let value = held.map(|(_, value)| value).or_else(|| ScopedExpr::of(self).argument_value(owner, index))?;
        Some(self.records.value(value))
    }
}

impl<'a> Traced<'a> {
    pub fn value(&self) -> Value<'a> {
        self.scoped.records.value(self.value)
    }

    /// The token that wrote the value, or the nearest expression that the value came from.
    pub fn location(&self) -> Location {
        self.scoped.location
    }

    /// Whether the text at the location is the value itself, so that replacing the text replaces the value.
    pub fn is_exact(&self) -> bool {
        self.is_whole && self.scoped.is_constant()
    }

    /// Whether tracing stops at this expression for every record that uses it, and not just for this one.
    pub fn is_record_independent(&self) -> bool {
        match self.scoped.kind() {
            Some(ExprKind::Identifier(_)) => self.scoped.is_constant(),
            Some(ExprKind::ListSlice(_)) => false,
            _ => self.scoped.joins.is_none() && self.scoped.branches().is_empty(),
        }
    }

    /// Whether the value was written in a class, and not by the record or the `let`s around it.
    pub fn is_inherited(&self) -> bool {
        self.scoped.is_inherited
    }

    /// The name of the `defvar` that the value was written in, if it is that variable's whole value.
    pub fn constant(&self) -> Option<&'a str> {
        let defvar = statements(&self.scoped.path()).find_map(|statement| match &statement.kind {
            StatementKind::Defvar(defvar) => Some(defvar),
            _ => None,
        })?;
        (self.is_whole && defvar.value.span == self.location().span).then(|| defvar.name.symbol.as_str())
    }

    /// The whole `let` or declaration that last set the field.
    pub fn binding(&self) -> Option<Location> {
        self.binding
    }

    /// The record that this value refers to, and the scope inside that record.
    fn inside(&self) -> Option<(ScopedExpr<'a>, Record<'a>)> {
        let record = self.value().as_record()?;
        Some((if self.is_whole { self.scoped.inside(record) } else { ScopedExpr::of(record) }, record))
    }

    /// Traces a field of the record that this value refers to.
    pub fn field(&self, name: &str) -> Option<Traced<'a>> {
        let (scoped, record) = self.inside()?;
        scoped.field(record, name).map(|traced| self.keeping_inheritance(traced))
    }

    /// Traces an argument of the record that this value refers to.
    pub fn argument(&self, class: Class<'_>, index: usize) -> Option<Traced<'a>> {
        self.inside()?.0.argument(class, index).map(|traced| self.keeping_inheritance(traced))
    }

    fn keeping_inheritance(&self, mut part: Traced<'a>) -> Traced<'a> {
        part.scoped.is_inherited |= self.is_inherited();
        part
    }
}
