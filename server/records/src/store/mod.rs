//! The store holds everything that evaluation produces. It does not use `eval` or read statements. Start at the list of
//! its parts in `store!`, then read `value` and `model`.
//!
//! The parts are append-only, so a snapshot is a clone and a rollback is a truncation. The one exception is a class
//! that is redefined, whose earlier data `replaced_classes` logs. A part that holds locations must also be listed in
//! `relocate`.

mod amend;
mod arena;
mod convert;
mod model;
mod print;
mod relocate;
mod scope;
mod table;
mod types;
mod value;

use std::sync::Arc;

pub use amend::StatementOutput;
use arena::Pool;
pub use arena::{Arena, Rewind, Run};
pub use convert::Bits;
pub use model::*;
pub use print::{Printer, natural_order};
pub use relocate::Relocation;
pub use scope::*;
use table::{Map, Table, hash_text};
use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Diagnostic, FileId, Location, Span, Symbol};
pub use types::{Type, TypeData};
pub use value::*;

use crate::{Role, Target};

/// A diagnostic and, if it stands at a whole record, the expression that caused it.
#[derive(Clone)]
pub struct StoredDiagnostic {
    pub diagnostic: Diagnostic,
    pub culprit: Option<Location>,
}

/// The kinds of names that do not clash with each other.
#[derive(Clone, Copy)]
pub enum Namespace {
    Classes,
    Multiclasses,
    /// Defs, variables and fields.
    Values,
    Defs,
}

/// One written name and what it refers to.
#[derive(Clone, Copy)]
pub struct Mention {
    pub location: Location,
    pub target: Target,
    pub role: Role,
    pub ty: Option<Type>,
}

/// Declares [`Store`] and [`Checkpoint`] from one list of parts, so that a rollback cannot miss a part.
macro_rules! store {
    ($($(#[$doc:meta])* $name:ident: $storage:ty,)*) => {
        #[derive(Clone)]
        pub struct Store {
            $($(#[$doc])* pub $name: $storage,)*
            pub state: State,
            pub empty_shape: Arc<Shape>,
        }

        /// A point to which a [`Store`] can return.
        #[derive(Clone, Copy)]
        pub struct Checkpoint {
            $($name: u32,)*
            pub state: State,
        }

        impl Store {
            fn blank() -> Store {
                Store { $($name: Default::default(),)* state: State::default(), empty_shape: Arc::default() }
            }

            pub fn checkpoint(&self) -> Checkpoint {
                Checkpoint { $($name: self.$name.mark(),)* state: self.state }
            }

            pub fn restore(&mut self, checkpoint: &Checkpoint) {
                for index in (checkpoint.replaced_classes..self.replaced_classes.len()).rev() {
                    let (id, class) = self.replaced_classes[index].clone();
                    self.classes.replace(id.0, class);
                }
                $(self.$name.rewind(checkpoint.$name);)*
                self.state = checkpoint.state;
                self.hide_earlier_parts();
            }

            pub fn bytes(&self) -> usize {
                self.state.other_bytes $(+ self.$name.bytes())*
            }
        }
    };
}

store! {
    types: Table<TypeData>,
    /// For each type, how many records existed when it was interned. None of those records can have the type.
    records_before_type: Arena<u32>,
    nodes: Table<Node>,
    items: Pool<Value>,
    text: Pool<u8>,

    records: Arena<RecordData>,
    /// The type of each record. It is kept apart from `records` so that a scan of all types stays in the CPU cache.
    record_types: Arena<Type>,
    slots: Pool<Slot>,
    parents: Pool<ClassId>,
    origins: Arena<Written>,
    /// Maps the origin of a `let append` or `let prepend` to the origin of the value that it added to.
    joins: Map<Origin, (Origin, Joining)>,
    chains: Arena<ChainStep>,
    /// The listed records with the text of their names, hashed by that text.
    defs: Table<(RecordId, Run)>,
    /// The record of each `Class<arguments>` value.
    instances: Map<Value, RecordId>,
    /// A cache of merged shapes, keyed by the addresses of the two input shapes.
    merges: Map<[usize; 2], Arc<Merge>>,

    classes: Arena<Arc<ClassData>>,
    class_names: Map<Symbol, ClassId>,
    replaced_classes: Arena<(ClassId, Arc<ClassData>)>,
    multiclasses: Arena<Arc<MulticlassData>>,
    multiclass_names: Map<Symbol, MulticlassId>,
    globals: Map<Symbol, GlobalData>,
    type_aliases: Map<Symbol, (Type, Location)>,

    locals: Arena<Local>,
    /// The local `defvar`s, keyed by the index of their scope's [`LocalKind::Variables`] and by name.
    variables: Map<(u32, Symbol), Binding>,
    lets: Arena<OpenLet>,
    defsets: Arena<OpenDefset>,
    lost_names: Map<LostName, ()>,

    /// The findings, keyed by rule, location and an optional second location. So a mistake in a loop is reported once.
    findings: Map<(&'static str, Location, Option<Location>), Arc<StoredDiagnostic>>,
    /// The name that each `td-unknown-name` finding looked for, keyed by the two locations in the finding's key.
    missing_names: Map<(Location, Option<Location>), (Namespace, Arc<str>)>,
    /// Maps a repeated inclusion of a file, which defines its names again, to the earlier inclusion.
    repeated_files: Map<FileId, FileId>,
    /// Deduplicates the messages that are given only once for a location, or with `None` once for the whole root.
    messages_given: Map<(Option<Location>, Arc<str>), ()>,
    /// The arguments of each parent, keyed by the location of the parent's name. Each is a position and a value.
    arguments: Map<Location, Run>,
    mentions: Arena<Mention>,
    /// Deduplicates the mentions that write a field. A key is the mention's location and the field's declaration.
    field_writes: Map<(Location, Origin), ()>,
    /// Each def that a `!cast` or `!exists` found by a string, with the location of the lookup.
    lookups_by_name: Map<(RecordId, Location), ()>,
    /// Where each `!cast` or `!exists` whose name is still pending was first written.
    pending_lookups: Map<Value, Location>,
    /// Each value that a variable has had, with the location of the variable's declaration.
    variable_values: Map<(Location, Value), ()>,
    /// The records whose fields were read. A record appears at least once for each statement that read it.
    reads: Arena<RecordId>,
}

impl Store {
    pub fn new() -> Store {
        let mut store = Store::blank();
        store.add_fixed_types();
        // The first node is `Value::POISON`.
        store.intern(Head::Poison, Type::UNKNOWN, &[]);
        store
    }

    /// Begins a new part of a split test. The records of earlier parts stay, but name lookups do not find them.
    pub fn begin_part(&mut self) {
        let name_floors = [
            self.defs.len(),
            self.class_names.len(),
            self.multiclass_names.len(),
            self.globals.len(),
            self.type_aliases.len(),
            self.missing_names.len(),
        ];
        self.state = State { name_floors, anonymous_names: 0, has_unread_include: false, ..self.state };
        self.hide_earlier_parts();
    }

    fn hide_earlier_parts(&mut self) {
        [
            self.defs.floor,
            self.class_names.floor,
            self.multiclass_names.floor,
            self.globals.floor,
            self.type_aliases.floor,
            self.missing_names.floor,
        ] = self.state.name_floors;
    }

    pub fn record(&self, id: RecordId) -> &RecordData {
        &self.records[id.0]
    }

    pub fn type_of_record(&self, id: RecordId) -> Type {
        self.record_types[id.0]
    }

    pub fn record_name(&self, id: RecordId) -> &[u8] {
        self.as_string(self.record(id).name).unwrap_or_default()
    }

    pub fn find_def(&self, name: &[u8]) -> Option<RecordId> {
        self.defs.find(hash_text(name), |&(_, known)| self.text[known] == *name).map(|index| self.defs[index].0)
    }

    /// Makes the record findable by its name. Returns false if the name is taken.
    pub fn list_def(&mut self, id: RecordId) -> bool {
        let text = self.text_of(self.record(id).name).unwrap_or_default();
        let (name, hash) = (&self.text[text], hash_text(&self.text[text]));
        let is_new = self.defs.find(hash, |&(_, known)| self.text[known] == *name).is_none();
        if is_new {
            self.defs.push(hash, (id, text));
        }
        is_new
    }

    /// The listed records that have the class, oldest first.
    pub fn instances_of(&self, class: ClassId) -> impl DoubleEndedIterator<Item = RecordId> {
        let derives = |ty: &TypeData| matches!(ty, TypeData::Record(classes) if self.any_derives(classes, class));
        let has_class: Vec<bool> = self.types.iter().map(derives).collect();
        let first = has_class.iter().position(|&it| it).map_or(u32::MAX, |ty| self.records_before_type[ty as u32]);
        let ids = (first..self.records.len()).map(RecordId);
        ids.filter(move |&id| has_class[self.type_of_record(id).0 as usize] && self.record(id).is_listed)
    }

    pub fn class(&self, id: ClassId) -> &Arc<ClassData> {
        &self.classes[id.0]
    }

    pub fn multiclass(&self, id: MulticlassId) -> &Arc<MulticlassData> {
        &self.multiclasses[id.0]
    }

    /// Each parent's ancestors and then the parent, from left to right and with repeats, as llvm-tblgen lists them.
    pub fn superclasses(&self, parents: &[ClassId]) -> Vec<ClassId> {
        let (mut pending, mut reversed) = (parents.to_vec(), Vec::new());
        while let Some(class) = pending.pop() {
            reversed.push(class);
            pending.extend(&self.class(class).body.parents);
        }
        reversed.reverse();
        reversed
    }

    /// The direct subclass of `ancestor` through which `descendant` derives from it. Of several, the last one counts.
    pub fn subclass_towards(&self, ancestor: ClassId, descendant: ClassId) -> Option<ClassId> {
        let is_subclass = |id: &ClassId| self.class(*id).body.parents.contains(&ancestor);
        let ClassData { ancestors, paths, .. } = &**self.class(descendant);
        if *paths == ancestors.len() {
            // The descendant has one path to each ancestor, so only one class can match. The search starts just after
            // `ancestor`, because a subclass is usually defined soon after its parent.
            let (earlier, later) = ancestors.split_at(ancestors.partition_point(|&id| id < ancestor));
            return later.iter().chain([&descendant]).chain(earlier).copied().find(is_subclass);
        }
        let step_up =
            |&id: &ClassId| self.class(id).body.parents.iter().copied().rfind(|&it| self.any_derives(&[it], ancestor));
        std::iter::successors(Some(descendant), step_up).take_while(|&id| id != ancestor).take(*paths + 1).last()
    }

    pub fn add_origin(&mut self, location: Location, whole: Span) -> Origin {
        Origin(self.origins.push(Written { location, whole }))
    }

    pub fn written(&self, origin: Origin) -> Written {
        self.origins[origin.0]
    }

    pub fn location(&self, origin: Origin) -> Location {
        self.written(origin).location
    }

    /// The name of the class in its last definition.
    pub fn class_location(&self, id: ClassId) -> Location {
        self.location(self.class(id).body.origin)
    }

    pub fn multiclass_location(&self, id: MulticlassId) -> Location {
        self.location(self.multiclass(id).origin)
    }

    /// The steps that a record came through, outermost first.
    pub fn chain(&self, link: Link) -> impl Iterator<Item = &ChainStep> {
        let step = |link: Link| link.map(|index| &self.chains[index]);
        std::iter::successors(step(link), move |outer| step(outer.inner))
    }

    pub fn outermost_defm(&self, link: Link) -> Option<Location> {
        let defm = self.chain(link).find(|step| matches!(step.kind, ChainKind::Defm { in_locs: true, .. }));
        defm.map(|step| step.location)
    }

    pub fn describe_step(&self, step: &ChainStep) -> String {
        match step.kind {
            ChainKind::Defm { multiclass, .. } => {
                format!("instantiated from multiclass `{}`", self.multiclass(multiclass).name)
            }
            ChainKind::Round { variable, value } => format!("with {variable} = {}", self.brief(value)),
        }
    }
}
