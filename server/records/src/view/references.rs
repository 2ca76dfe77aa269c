//! What each written name refers to. Kept only with [`Options::references`](crate::Options::references).

use tdlens_syntax::Location;

use super::{Records, Type, Value};
use crate::eval::{Machine, Memo};
use crate::store::{Head, Mention, RecordId, Store};
use crate::{NEVER, Options};

/// How many records are looked at for the values of one variable.
const MAX_ROUNDS: usize = 4096;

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
    /// The record, if the target is a def. The declaration alone is not enough, because one `def` can make many
    /// records.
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
    /// The variable of a `foreach` statement, or of an operator such as `!foreach`, `!filter` and `!foldl`.
    LoopVariable,
    Defset,
    TypeAlias,
}

impl Records {
    /// Every written name in order of evaluation, including the names in declarations.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.store.mentions.iter().map(|&Mention { location, mut target, role, ty }| {
            // A def that refers to itself had no id yet when the mention was recorded.
            if target.kind == TargetKind::Def && target.record.is_none() {
                target.record = self.store.find_def(self.unit.text(location).as_bytes());
            }
            Reference { location, target, role, ty: ty.map(|ty| self.ty(ty)) }
        })
    }

    /// Each def that `!cast` or `!exists` found by a string, with the location of that operator. If the operator is
    /// outside the `def` or `defm` being evaluated, the def is listed again with the location of that statement.
    pub fn lookups(&self) -> impl Iterator<Item = (RecordId, Location)> {
        self.store.lookups_by_name.iter().map(|&(lookup, ())| lookup)
    }

    /// Returns a test of whether a def is the value of some field, or a part of any list, dag or other value.
    pub fn defs_held_in_values(&self) -> impl Fn(RecordId) -> bool + use<> {
        let (store, mut is_held) = (&*self.store, vec![false; self.store.records.len() as usize]);
        let in_fields = store.records.iter().flat_map(|record| &store.slots[record.slots]).map(|slot| slot.value);
        let compound = store.nodes.iter().filter(|node| !matches!(node.head, Head::String { .. }));
        let in_values = compound.flat_map(|node| &store.items[node.items]).copied();
        in_fields.chain(in_values).filter_map(|value| value.as_record()).for_each(|id| is_held[id.0 as usize] = true);
        move |id| is_held[id.0 as usize]
    }

    /// The distinct values of a variable, of a `defset`, or of a loop variable over all iterations.
    pub fn values_of(&self, target: Target) -> Vec<Value<'_>> {
        let own = self.store.variable_values.iter().filter(|((variable, _), ())| *variable == target.declaration);
        own.map(|&((_, value), ())| self.value(value)).collect()
    }

    /// Resolves a `defvar` in a loop or multiclass once for each record that is made in `scope`, the rest of its block.
    /// Returns a copy of the records in which [`Records::values_of`] gives the results. `None` if the variable's value
    /// is already known.
    pub fn with_variable_resolved(&self, target: Target, scope: Location) -> Option<Records> {
        let pending = self.values_of(target).first().map(|value| value.id).filter(|value| value.is_pending())?;
        let chains = self.defs_from(scope).into_iter().map(|def| def.data().chain).take(MAX_ROUNDS);
        let (mut store, mut memo) = (Store::clone(&self.store), Memo::default());
        let mut machine = Machine::new(&mut store, &mut memo, &self.unit, Options::default(), &NEVER);
        let values: Vec<_> = chains.map(|chain| machine.value_in_round(pending, scope, chain)).collect();
        store.variable_values = Default::default();
        for value in if values.is_empty() { vec![pending] } else { values } {
            store.variable_values.insert((target.declaration, value), ());
        }
        Some(Records::new(self.unit.clone(), store, Default::default(), self.is_complete))
    }
}
