//! The evaluator's state between statements: the open scopes, `let`s and `defset`s, and some counters and flags.
//! [`State`] is small and `Copy`, so a checkpoint simply includes it.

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
    /// Memory held outside the arenas, by field layouts, classes and multiclasses.
    pub other_bytes: usize,
    /// An include could not be read, so any unknown name may have come from it.
    pub has_unread_include: bool,
    /// A limit was passed, and nothing more is evaluated.
    pub is_halted: bool,
    pub errors: usize,
    /// For each table of global names, how many entries belong to earlier parts of a `split-file` lit test, and are
    /// therefore hidden. `Store::begin_part` lists the tables.
    pub name_floors: [u32; 6],
}

/// One link of the chain that a name is looked up in, from the innermost link outwards.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub kind: LocalKind,
    pub outer: Link,
}

#[derive(Clone, Copy, Debug)]
pub enum LocalKind {
    /// Where a block's scope begins.
    Block,
    /// Where a record's scope begins. A lookup that reaches this link tries the record's fields.
    Fields,
    /// Where a multiclass's scope begins. A lookup that reaches this link tries its parameters.
    Parameters,
    /// Added by a scope's first `defvar`. A lookup that reaches this link tries all of them, in `Store::variables`.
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
    /// Set for `let append` and `let prepend`.
    pub joining: Option<Joining>,
    pub location: Location,
    /// The bit positions to set, as a slice of integer values in `Store::items`.
    /// The first position receives the value's lowest bit.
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
    /// The name is pasted together, and only this part of it is known.
    Containing(Box<str>),
}
