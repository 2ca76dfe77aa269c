//! The read-only API over a snapshot of the store, which is all that other crates see of an evaluation. It reads the
//! store and the unit's syntax, and changes neither.
//!
//! Start at [`Records`]. It gives out handles such as [`Record`], [`Class`] and [`Value`], which are `Copy` and borrow
//! it. `trace` and `writes` find where a field's value was written.

mod class;
mod columns;
mod findings;
mod hindsight;
mod json;
mod record;
mod references;
mod trace;
mod value;
mod writes;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use class::{Class, Multiclass, Parameter};
pub use columns::Columns;
pub(crate) use findings::diagnostics;
pub use record::{ExpansionKind, ExpansionStep, Field, Record};
pub use references::{Reference, Role, Target, TargetKind};
use tdlens_syntax::{Diagnostic, Location, Severity, Symbol, Unit};
pub use trace::{Source, Traced};
pub use value::{Dag, Type, TypeKind, Value};
pub use writes::{Write, WriteKind, Writes};

use crate::evaluator::History;
use crate::store::{ClassId, MulticlassId, RecordId, RecordKind, Store};

/// What a root evaluates to. Cheap to clone.
#[derive(Clone)]
pub struct Records {
    unit: Arc<Unit>,
    pub(crate) store: Arc<Store>,
    /// The checkpoints of the evaluation, so that another evaluator can start from this snapshot.
    pub(crate) history: Arc<History>,
    is_complete: bool,
}

/// A top-level `defvar`, or a `defset`.
#[derive(Clone, Copy)]
pub struct Global<'a> {
    pub name: &'a str,
    pub location: Location,
    pub value: Value<'a>,
    pub is_defset: bool,
}

/// Handles are compared and hashed by id alone, so only handles of the same [`Records`] can be compared.
macro_rules! compare_by_id {
    ($($handle:ident),*) => {$(
        impl PartialEq for $handle<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $handle<'_> {}

        impl Hash for $handle<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }
    )*};
}

compare_by_id!(Class, Record, Type, Value);

impl Records {
    pub(crate) fn new(unit: Arc<Unit>, store: Store, history: History, is_complete: bool) -> Records {
        Records { unit, store: Arc::new(store), history: Arc::new(history), is_complete }
    }

    pub fn unit(&self) -> &Arc<Unit> {
        &self.unit
    }

    /// Whether evaluation has come to the end of the root.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// The diagnostics of the unit itself and of its evaluation, sorted by file and position.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        diagnostics(&self.unit, &self.store)
    }

    pub fn has_errors(&self) -> bool {
        self.store.state.errors > 0
            || self.unit.has_unread_include()
            || self.unit.diagnostics().iter().any(|each| each.severity == Severity::Error)
    }

    pub fn record(&self, id: RecordId) -> Record<'_> {
        Record { records: self, id }
    }

    pub fn def(&self, name: &str) -> Option<Record<'_>> {
        self.store.find_def(name.as_bytes()).map(|id| self.record(id))
    }

    /// All records in order of definition, including class values. Only a record whose name was taken is left out.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        let all = (0..).map(RecordId).zip(self.store.records.iter());
        all.filter(|(_, record)| record.is_listed).map(|(id, _)| self.record(id))
    }

    /// The defs whose `def` lies in the range, or that were expanded through a `defm` or loop in the range.
    /// Class values are left out.
    pub fn defs_from(&self, range: Location) -> Vec<Record<'_>> {
        let is_from = |record: &Record<'_>| {
            !matches!(record.data().kind, RecordKind::Instance(_))
                && (range.covers(record.statement())
                    || self.store.chain(record.data().chain).any(|step| range.covers(step.location)))
        };
        self.defs().filter(is_from).collect()
    }

    pub fn class(&self, name: &str) -> Option<Class<'_>> {
        self.store.class_names.get(&Symbol::find(name)?).map(|&id| self.class_at(id))
    }

    pub fn classes(&self) -> impl Iterator<Item = Class<'_>> {
        self.store.class_names.iter().map(|&(_, id)| self.class_at(id))
    }

    fn class_at(&self, id: ClassId) -> Class<'_> {
        Class { records: self, id }
    }

    pub fn multiclass(&self, name: &str) -> Option<Multiclass<'_>> {
        self.store.multiclass_names.get(&Symbol::find(name)?).map(|&id| self.multiclass_at(id))
    }

    pub fn multiclasses(&self) -> impl Iterator<Item = Multiclass<'_>> {
        self.store.multiclass_names.iter().map(|&(_, id)| self.multiclass_at(id))
    }

    fn multiclass_at(&self, id: MulticlassId) -> Multiclass<'_> {
        Multiclass { records: self, id }
    }

    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.store.globals.iter().map(|&(name, global)| Global {
            name: name.as_str(),
            location: global.location,
            value: self.value(global.value),
            is_defset: global.is_defset,
        })
    }

    fn value(&self, id: crate::store::Value) -> Value<'_> {
        Value { records: self, id }
    }

    fn ty(&self, id: crate::store::Type) -> Type<'_> {
        Type { records: self, id }
    }
}
