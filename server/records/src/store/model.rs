//! Records, classes and multiclasses as they are stored.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdlens_syntax::{Location, Span, Symbol};

use super::arena::Run;
use super::{Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId(pub(crate) u32);

impl RecordId {
    /// Records are numbered from 0, in the order in which they were made.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MulticlassId(pub u32);

/// The index of a [`Written`]. Records, classes and values hold this instead of a location, so relocation skips them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

/// A name or value in the source, and the item or statement around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Written {
    pub location: Location,
    pub whole: Span,
}

impl Written {
    pub fn whole(self) -> Location {
        Location { file: self.location.file, span: self.whole }
    }
}

/// The head of a linked list whose entries live in an arena. Copying the head saves the whole list.
pub type Link = Option<u32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldDeclaration {
    pub name: Symbol,
    pub ty: Type,
    /// Declared with `field`, so it may stay unresolved.
    pub marked: bool,
    pub origin: Origin,
}

/// The names and types of a record's fields. Records with the same parents share one.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    fields: Vec<FieldDeclaration>,
    positions: FxHashMap<Symbol, u32>,
}

impl Shape {
    pub fn fields(&self) -> &[FieldDeclaration] {
        &self.fields
    }

    pub fn position(&self, name: Symbol) -> Option<usize> {
        self.positions.get(&name).map(|&position| position as usize)
    }

    pub fn field(&self, name: Symbol) -> Option<&FieldDeclaration> {
        self.position(name).map(|position| &self.fields[position])
    }

    /// Returns the field's position. An earlier field of that name stays as it is.
    pub fn add(&mut self, field: FieldDeclaration) -> u32 {
        *self.positions.entry(field.name).or_insert_with(|| {
            self.fields.push(field);
            self.fields.len() as u32 - 1
        })
    }

    pub fn bytes(&self) -> usize {
        self.fields.len() * 2 * size_of::<FieldDeclaration>()
    }
}

/// The shape of a record after it has gained one more parent.
pub struct Merge {
    /// Keeps the two input shapes alive, because their addresses are the cache key.
    pub _inputs: [Arc<Shape>; 2],
    pub shape: Arc<Shape>,
    /// For each field of the parent, its position in `shape`.
    pub positions: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub value: Value,
    pub origin: Origin,
}

/// How much of a record or class is missing because of a reported mistake. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Sound,
    /// A `let` could not be applied, or a known parent was refused.
    Incomplete,
    /// Fields may be missing.
    MissingFields,
    /// Parents are missing too, so not even its type is known.
    MissingParents,
    /// The record comes from a repaired statement, so no mistake in it is reported.
    Guessed,
}

/// An `assert`, or a `dump` if it has no condition.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    pub condition: Option<Value>,
    pub message: Value,
    pub origin: Origin,
}

/// A record under construction, the body of a class, or a def that is deferred in a loop or multiclass.
#[derive(Clone, Debug)]
pub struct Draft {
    pub name: Value,
    pub shape: Arc<Shape>,
    pub slots: Vec<Slot>,
    pub parents: SmallVec<[ClassId; 4]>,
    pub checks: Vec<Check>,
    pub origin: Origin,
    pub chain: Link,
    pub kind: RecordKind,
    pub health: Health,
}

impl Draft {
    pub fn bytes(&self) -> usize {
        size_of::<Deferred>() + size_of_val(&self.slots[..]) + size_of_val(&self.checks[..])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordKind {
    Class(ClassId),
    Named,
    Nameless,
    /// Made by this `Class<arguments>`.
    Instance(Value),
}

#[derive(Clone)]
pub struct RecordData {
    pub name: Value,
    pub shape: Arc<Shape>,
    pub slots: Run,
    pub parents: Run,
    pub origin: Origin,
    pub chain: Link,
    pub kind: RecordKind,
    pub health: Health,
    /// False for a duplicate, which cannot be found or listed.
    pub is_listed: bool,
}

/// One `defm` or loop iteration that a record was expanded through.
#[derive(Clone, Copy, Debug)]
pub struct ChainStep {
    pub location: Location,
    pub kind: ChainKind,
    pub inner: Link,
}

#[derive(Clone, Copy, Debug)]
pub enum ChainKind {
    /// `in_locs` says whether `--dump-json` lists the `defm` in `!locs`. llvm-tblgen leaves it out if the def is in a
    /// loop that could not be expanded before this `defm`.
    Defm {
        multiclass: MulticlassId,
        in_locs: bool,
    },
    Round {
        variable: Symbol,
        value: Value,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct ParameterData {
    pub name: Symbol,
    pub ty: Type,
    pub default: Option<Value>,
    pub origin: Origin,
}

#[derive(Clone)]
pub struct ClassData {
    pub name: Symbol,
    pub parameters: Arc<[ParameterData]>,
    pub body: Draft,
    /// All superclasses, sorted by id. The class itself is not among them.
    pub ancestors: Vec<ClassId>,
    /// The number of superclasses, each counted once for each path to it.
    pub paths: usize,
}

#[derive(Clone)]
pub struct MulticlassData {
    pub name: Symbol,
    pub origin: Origin,
    pub parameters: Arc<[ParameterData]>,
    pub parents: Vec<MulticlassId>,
    pub deferred: Vec<Deferred>,
}

/// A statement in a loop or multiclass, evaluated as far as its variables allow.
#[derive(Clone, Debug)]
pub enum Deferred {
    Def(Draft),
    Check(Check, Link),
    Loop(Loop),
}

/// A `foreach`, or one branch of an `if`, which is a loop over one element or none.
#[derive(Clone, Debug)]
pub struct Loop {
    pub variable: Option<Symbol>,
    /// Where the loop variable or the condition is written.
    pub origin: Origin,
    pub list: Value,
    pub deferred: Vec<Deferred>,
}

#[derive(Clone, Copy, Debug)]
pub struct GlobalData {
    pub value: Value,
    pub location: Location,
    pub is_defset: bool,
}
