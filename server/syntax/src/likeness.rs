//! Compares syntax trees while ignoring their spans. A statement whose text has only shifted need not be evaluated
//! again.

use std::sync::Arc;

use crate::ast::*;
use crate::{Operator, Span, Symbol};

pub trait Likeness {
    /// Whether the two trees are equal except for their spans. Appends each pair of corresponding spans to `spans`,
    /// with the span from `self` first.
    fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool;
}

impl Likeness for Span {
    fn is_like(&self, other: &Span, spans: &mut Vec<[Span; 2]>) -> bool {
        spans.push([*self, *other]);
        true
    }
}

impl<T: Likeness> Likeness for Option<T> {
    fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
        match (self, other) {
            (Some(own), Some(other)) => own.is_like(other, spans),
            _ => self.is_none() && other.is_none(),
        }
    }
}

impl<A: Likeness, B: Likeness> Likeness for (A, B) {
    fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
        self.0.is_like(&other.0, spans) && self.1.is_like(&other.1, spans)
    }
}

impl<T: Likeness> Likeness for [T] {
    fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(own, other)| own.is_like(other, spans))
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Likeness + ?Sized> Likeness for $pointer {
            fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
                T::is_like(self, other, spans)
            }
        }
    )*};
}

macro_rules! without_spans {
    ($($leaf:ty),*) => {$(
        impl Likeness for $leaf {
            fn is_like(&self, other: &Self, _: &mut Vec<[Span; 2]>) -> bool {
                self == other
            }
        }
    )*};
}

macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Likeness for $name {
            fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
                let $name { $($field),* } = self;
                $($field.is_like(&other.$field, spans))&&*
            }
        }
    )*};
}

/// Every variant that may hold a span must be listed. The other variants are compared with `==`.
macro_rules! enums {
    ($($name:ident { $($variant:ident),* })*) => {$(
        impl Likeness for $name {
            fn is_like(&self, other: &Self, spans: &mut Vec<[Span; 2]>) -> bool {
                match (self, other) {
                    $((Self::$variant(own), Self::$variant(other)) => own.is_like(other, spans),)*
                    _ => self == other,
                }
            }
        }
    )*};
}

pointers!(Box<T>, Arc<T>);
without_spans!(bool, i64, str, Operator, Reading, Symbol);

structs! {
    Argument { name, value }
    Assert { condition, message }
    Binding { mode, name, bits, value }
    Block { braced, statements }
    Broken { keyword, name, reading, body }
    Call { operator, name, ty, operands }
    Class { name, parameters, parents, body }
    ClassRef { span, name, arguments }
    Dag { operator, arguments }
    DagArgument { value, name }
    Def { name, parents, body }
    Defm { name, parents }
    Defset { ty, name, body }
    Deftype { name, ty }
    Defvar { name, value }
    Expr { span, kind }
    Field { marked, ty, name, value }
    Foreach { variable, ranges, braced_ranges, body }
    If { condition, then, otherwise }
    Include { path, span }
    Item { span, kind }
    Let { bindings, body }
    Multiclass { name, parameters, parents, body }
    Name { symbol, span }
    Parameter { ty, name, default }
    Range { start, end, has_separator }
    Slice { base, ranges, trailing_comma }
    Statement { span, kind }
    Type { span, kind }
}

enums! {
    StatementKind {
        Include, Class, Def, Defm, Multiclass, Defvar, Deftype, Defset, Foreach, If, Let, Assert, Dump, Broken
    }
    ItemKind { Field, Let, Defvar, Assert, Dump, Broken }
    TypeKind { Bits, List, Named }
    ExprKind {
        Int, Bool, String, Code, Identifier, Instance, Bits, List, TypedList, Dag, Call, BitSlice, ListSlice, Member,
        Paste
    }
}
