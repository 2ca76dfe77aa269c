//! Where a value was written.
//!
//! The store keeps only the expression that last set each field. From there the syntax is followed on demand, through
//! parameters, variables and list operators, to the token that the author would change. So evaluation pays nothing.

mod elements;
mod follow;
mod parents;
mod sources;

pub use sources::Source;
use tdlens_syntax::Location;
use tdlens_syntax::ast::{ClassRef, Expr, ExprKind, Joining, StatementKind};
use tdlens_syntax::visit::Node;

use super::surroundings::{nodes_around, statements};
use super::{Class, Record, Records, Value};
use crate::store::{self, Origin, RecordId, RecordKind};

/// How many class values inside each other are followed.
const MOST_FRAMES: usize = 6;

/// A record whose parameters and fields give meaning to names.
#[derive(Clone, Copy)]
struct Frame<'a> {
    record: RecordId,
    /// For a class value, the place that is being traced. The record itself knows only its first.
    reference: Option<(tdlens_syntax::FileId, &'a ClassRef)>,
}

/// An expression, with all that is needed to tell what its names mean.
#[derive(Clone, Copy)]
struct ScopedExpr<'a> {
    records: &'a Records,
    location: Location,
    expr: Option<&'a Expr>,
    /// The expression is only what a `let append` or `let prepend` adds to the value from this origin.
    joins: Option<(Origin, Joining)>,
    /// Outermost first. The expression belongs to the last.
    frames: [Option<Frame<'a>>; MOST_FRAMES],
    is_inherited: bool,
}

/// A value and the place that wrote it.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    value: store::Value,
    scoped: ScopedExpr<'a>,
    /// The expression at the place gives this value, and not just something that it came from.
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
        nodes_around(&self.records.unit, self.location)
    }

    fn frame(&self) -> Option<Frame<'a>> {
        self.frames.iter().rev().find_map(|frame| *frame)
    }

    /// The same place, as a part of the enclosing record.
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
        scoped.is_inherited = follow::is_in_class(path).unwrap_or(self.is_inherited);
        scoped
    }

    fn written_at(&self, origin: Origin) -> ScopedExpr<'a> {
        let store = &self.records.store;
        ScopedExpr { joins: store.joins.get(&origin).copied(), ..self.at(store.location(origin)) }
    }

    /// Inside the record that the expression gives.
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

    /// What one of its superclasses was given for a parameter.
    pub fn trace_argument(self, class: Class<'_>, index: usize) -> Option<Traced<'a>> {
        ScopedExpr::of(self).argument(class, index)
    }

    pub fn argument(self, class: Class<'_>, index: usize) -> Option<Value<'a>> {
        // A class value holds its own arguments. Any other is found through the syntax.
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

    /// The token that wrote it, or the nearest expression that it came from.
    pub fn location(&self) -> Location {
        self.scoped.location
    }

    /// Whether the text at the location is the value itself, so that other text there would be another value.
    pub fn is_exact(&self) -> bool {
        self.is_whole && self.scoped.is_constant()
    }

    /// Whether the expression at the location leads no further, whichever record it is read for.
    pub fn ends_here_for_all_records(&self) -> bool {
        match self.scoped.kind() {
            Some(ExprKind::Identifier(_)) => self.scoped.is_constant(),
            Some(ExprKind::ListSlice(_)) => false,
            _ => self.scoped.joins.is_none() && self.scoped.branches().is_empty(),
        }
    }

    /// Whether it was written in a class, and not by the record or the `let`s around it.
    pub fn is_inherited(&self) -> bool {
        self.scoped.is_inherited
    }

    /// The name of the `defvar` that the value was written in, if that holds nothing else.
    pub fn constant(&self) -> Option<&'a str> {
        let defvar = statements(self.scoped.path()).rev().find_map(|statement| match &statement.kind {
            StatementKind::Defvar(defvar) => Some(defvar),
            _ => None,
        })?;
        (self.is_whole && defvar.value.span == self.location().span).then(|| defvar.name.symbol.as_str())
    }

    /// The whole `let` or declaration that last set the field.
    pub fn binding(&self) -> Option<Location> {
        self.binding
    }

    /// The place inside the record that the value is.
    fn inside(&self) -> Option<(ScopedExpr<'a>, Record<'a>)> {
        let record = self.value().as_record()?;
        Some((if self.is_whole { self.scoped.inside(record) } else { ScopedExpr::of(record) }, record))
    }

    /// A field of the record that the value is.
    pub fn field(&self, name: &str) -> Option<Traced<'a>> {
        let (scoped, record) = self.inside()?;
        scoped.field(record, name).map(|traced| self.keeping_inheritance(traced))
    }

    /// An argument of the record that the value is.
    pub fn argument(&self, class: Class<'_>, index: usize) -> Option<Traced<'a>> {
        self.inside()?.0.argument(class, index).map(|traced| self.keeping_inheritance(traced))
    }

    fn keeping_inheritance(&self, mut part: Traced<'a>) -> Traced<'a> {
        part.scoped.is_inherited |= self.is_inherited();
        part
    }
}
