//! The scopes, `let`s and `defset`s around the statement that is being evaluated. [`State`] is small and `Copy`, so a
//! checkpoint simply includes it.

use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Location, Symbol};

use super::arena::Run;
use super::{Link, Origin, Type, Value};
use crate::TargetKind;

#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub locals: Link,
    pub lets: Link,
    pub defsets: Link,
    pub anonymous_names: u32,
    /// Memory held outside the arenas, by shapes, classes and multiclasses.
    pub other_bytes: usize,
    /// An include could not be read, so any unknown name may have come from it.
    pub has_unread_include: bool,
    /// A limit was passed, and nothing more is evaluated.
    pub is_halted: bool,
    pub errors: usize,
    /// How many entries of each table of names belong to earlier parts of a split test.
    pub name_floors: [u32; 6],
}

#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub kind: LocalKind,
    pub outer: Link,
}

#[derive(Clone, Copy, Debug)]
pub enum LocalKind {
    /// Where a block's scope begins.
    Block,
    /// Where a record's scope begins. Its fields are looked up at this point.
    Fields,
    /// Where a multiclass's scope begins. Its parameters are looked up at this point.
    Parameters,
    /// Where the first `defvar` of a scope stands. All of them are looked up at this point.
    Variables,
    /// The variable of a loop or an operator.
    Name(Binding),
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub name: Symbol,
    pub value: Value,
    pub kind: TargetKind,
    pub declaration: Location,
}

/// An evaluated `name{bits} = value`.
#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    pub name: Symbol,
    pub joining: Option<Joining>,
    pub location: Location,
    /// The bit positions to set, as integer values. The first position receives the value's lowest bit.
    pub bits: Run,
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub struct OpenLet {
    pub assignment: Assignment,
    pub outer: Link,
}

#[derive(Clone, Copy, Debug)]
pub struct OpenDefset {
    pub ty: Type,
    pub location: Location,
    pub first_record: u32,
    pub outer: Link,
}

/// What is known about a name that a broken statement would have defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LostName {
    Exactly(Symbol),
    Containing(Box<str>),
}
