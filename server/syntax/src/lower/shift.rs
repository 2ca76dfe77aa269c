//! Copies a statement to where an edit has moved its text, which is much quicker than lowering it again.

use std::sync::Arc;

use crate::ast::*;
use crate::{Operator, Span, Symbol};

pub(super) trait Shift {
    fn shifted(&self, distance: i32) -> Self;
}

impl Shift for Span {
    fn shifted(&self, distance: i32) -> Span {
        Span::new(self.start.wrapping_add_signed(distance), self.end.wrapping_add_signed(distance))
    }
}

impl<T: Shift> Shift for Option<T> {
    fn shifted(&self, distance: i32) -> Self {
        self.as_ref().map(|inner| inner.shifted(distance))
    }
}

impl<A: Shift, B: Shift> Shift for (A, B) {
    fn shifted(&self, distance: i32) -> Self {
        (self.0.shifted(distance), self.1.shifted(distance))
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Shift> Shift for $pointer {
            fn shifted(&self, distance: i32) -> Self {
                Self::new(T::shifted(self, distance))
            }
        }
    )*};
}

macro_rules! lists {
    ($($list:ty),*) => {$(
        impl<T: Shift> Shift for $list {
            fn shifted(&self, distance: i32) -> Self {
                self.iter().map(|each| each.shifted(distance)).collect()
            }
        }
    )*};
}

macro_rules! without_spans {
    ($($leaf:ty),*) => {$(
        impl Shift for $leaf {
            fn shifted(&self, _: i32) -> Self {
                self.clone()
            }
        }
    )*};
}

macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Shift for $name {
            fn shifted(&self, distance: i32) -> Self {
                $name { $($field: self.$field.shifted(distance)),* }
            }
        }
    )*};
}

/// Lists the variants that hold one value, then the patterns of those that hold no span.
macro_rules! enums {
    ($($name:ident { $($variant:ident),* $(; $($plain:pat),*)? })*) => {$(
        impl Shift for $name {
            fn shifted(&self, distance: i32) -> Self {
                match self {
                    $(Self::$variant(inner) => Self::$variant(inner.shifted(distance)),)*
                    $($($plain)|* => self.clone(),)?
                }
            }
        }
    )*};
}

pointers!(Box<T>, Arc<T>);
lists!(Box<[T]>, Vec<T>);
without_spans!(bool, i64, Box<str>, Operator, Symbol);

structs! {
    Argument { name, value }
    Assert { condition, message }
    Binding { mode, name, bits, value }
    Block { braced, statements }
    Broken { keyword, name, body }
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
    Range { start, end }
    Slice { base, ranges, trailing_comma }
    Statement { span, kind }
    Type { span, kind }
}

enums! {
    StatementKind {
        Include, Class, Def, Defm, Multiclass, Defvar, Deftype, Defset, Foreach, If, Let, Assert, Dump, Broken
    }
    ItemKind { Field, Let, Defvar, Assert, Dump; Self::Broken }
    TypeKind { Bits, List, Named; Self::Bit, Self::Int, Self::String, Self::Code, Self::Dag, Self::Error }
    ExprKind {
        Int, Bool, String, Code, Identifier, Instance, Bits, List, TypedList, Dag, Call, BitSlice, ListSlice, Member,
        Paste;
        Self::Binary { .. }, Self::Unset, Self::Error
    }
}
