//! What each written name refers to. Kept only with [`Options::references`](crate::Options::references).

use tdlens_syntax::Location;

use super::{Records, Type, Value};
use crate::store::{Mention, RecordId};

#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub location: Location,
    pub target: Target,
    pub role: Role,
    pub ty: Option<Type<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Declaration,
    Read,
    /// A `let`, or a field that is declared again or that two parents both declare.
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub kind: TargetKind,
    pub declaration: Location,
    /// For a def, because one `def` can make many.
    pub record: Option<RecordId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Class,
    Multiclass,
    Def,
    Field,
    Parameter,
    Variable,
    /// Also of `!foreach`, `!filter` and `!foldl`.
    LoopVariable,
    Defset,
    TypeAlias,
}

impl Records {
    /// In order of evaluation, declarations included.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.store.mentions.iter().map(|&Mention { location, mut target, role, ty }| {
            // A def that names itself did so before it had an id.
            if target.kind == TargetKind::Def && target.record.is_none() {
                target.record = self.store.find_def(self.unit.text(location).as_bytes());
            }
            Reference { location, target, role, ty: ty.map(|ty| self.ty(ty)) }
        })
    }

    /// Each def that `!cast` or `!exists` found by a string, and the value that it was needed for.
    pub fn lookups(&self) -> impl Iterator<Item = (RecordId, Location)> {
        self.store.lookups_by_name.iter().map(|&(lookup, ())| lookup)
    }

    /// The different values of a variable, of a `defset`, or of a loop variable in all rounds.
    pub fn values_of(&self, target: Target) -> Vec<Value<'_>> {
        let own = self.store.variable_values.iter().filter(|((variable, _), ())| *variable == target.declaration);
        own.map(|&((_, value), ())| self.value(value)).collect()
    }
}
