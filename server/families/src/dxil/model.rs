//! The model of the DXIL operations in one root. It is the same for all of LLVM's schemas.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tdlens_records::RecordId;
use tdlens_syntax::Symbol;

use super::DxilTable;
use super::lowering::Lowering;
use super::opcode::Opcode;
use super::overload::Overload;
use super::row::Row;
use super::types::Type;
use crate::Version;

pub const ALL_STAGES: &str = "all_stages";
pub const REMOVED: &str = "removed";
pub const STAGES: [&str; 16] = [
    "amplification",
    "anyhit",
    "callable",
    "closesthit",
    "compute",
    "domain",
    "geometry",
    "hull",
    "intersection",
    "library",
    "mesh",
    "miss",
    "node",
    "pixel",
    "raygeneration",
    "vertex",
];
pub const UNKNOWN_CLASS: &str = "UnknownOpClass";

/// The most elements in any list of an operation. DXIL's longest has 17.
pub const LONGEST_LIST: usize = 256;

pub struct Model {
    pub table: Arc<DxilTable>,
    pub operations: Vec<Operation>,
    pub unreadable: Vec<Unreadable>,
    /// The opcodes of all records, including the unreadable ones.
    pub opcodes: FxHashSet<Opcode>,
    /// The schema in which to write a new operation.
    pub schema: Schema,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schema {
    /// `DXILOpMapping`, in LLVM 19.
    Mapping,
    /// `DXILOp` with `llvm_*_ty`, in mid 2024.
    LlvmTypes,
    /// `DXILOp` with `DXILOpParamType`.
    DxilTypes,
}

/// An operation that has a TableGen error, a list longer than [`LONGEST_LIST`], or a schema that tdlens does not know.
pub struct Unreadable {
    pub origin: Origin,
    pub is_oversized: bool,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub record: RecordId,
    pub schema: Schema,
}

pub(crate) struct Operation {
    pub origin: Origin,
    pub name: String,
    pub opcode: Opcode,
    pub class: String,
    pub result: Option<Type>,
    pub arguments: Vec<Type>,
    pub overloads: Vec<VersionEntry<Type>>,
    /// `None` in a schema without stages.
    pub stages: Option<Vec<VersionEntry<Symbol>>>,
    /// `None` in a schema without attributes.
    pub attributes: Option<Vec<VersionEntry<Symbol>>>,
    pub lowerings: Vec<Lowering>,
    pub opcode_status: OpcodeStatus,
    /// The DXIL operation that the record is meant to be. `None` if that is unclear.
    pub row: Option<Arc<Row>>,
}

impl From<&Operation> for RecordId {
    fn from(operation: &Operation) -> RecordId {
        operation.origin.record
    }
}

/// How a record's opcode and class relate to DXIL's table and to the other records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpcodeStatus {
    Agrees,
    UnknownOpcode,
    Reserved,
    WrongOpcode,
    WrongClass,
    /// The opcode may be right, or the record may be meant as the operation that has this other opcode.
    Undecided(Opcode),
    /// The operation at this index has the better claim to the opcode.
    Taken(usize),
}

/// One `Overloads<>`, `Stages<>` or `Attributes<>`.
pub struct VersionEntry<T> {
    pub version: Version,
    pub items: Vec<T>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Result,
    Argument(usize),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Position::Result => f.write_str("the result"),
            Position::Argument(index) => write!(f, "argument {}", index + 1),
        }
    }
}

/// The fields of an operation that hold a list of [`VersionEntry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum List {
    Overloads,
    Stages,
    Attributes,
}

impl List {
    pub const ALL: [List; 3] = [List::Overloads, List::Stages, List::Attributes];

    pub fn field(self) -> &'static str {
        ["overloads", "stages", "attributes"][self as usize]
    }

    pub fn class(self) -> &'static str {
        ["Overloads", "Stages", "Attributes"][self as usize]
    }

    /// The names that LLVM's versions have used for the field with an entry's items.
    pub fn item_fields(self) -> &'static [&'static str] {
        match self {
            List::Overloads => &["overload_types"],
            List::Stages => &["shader_stages"],
            List::Attributes => &["fn_attrs", "op_attrs"],
        }
    }
}

impl VersionEntry<Symbol> {
    pub fn has(&self, name: &str) -> bool {
        self.items.iter().any(|item| item.as_str() == name)
    }

    /// Whether the entry has a stage besides `removed`. `removed` is the empty set of stages, and does not cancel the
    /// stages beside it.
    pub fn has_a_stage(&self) -> bool {
        self.items.iter().any(|item| item.as_str() != REMOVED)
    }
}

/// The entry that applies in a version, with its index. That is the newest entry that is not newer than the version.
pub fn in_force<T>(entries: &[VersionEntry<T>], version: Version) -> Option<(usize, &VersionEntry<T>)> {
    entries.iter().enumerate().filter(|(_, entry)| entry.version <= version).max_by_key(|(_, entry)| entry.version)
}

/// The newest entry that is older than a version.
pub fn entry_before<T>(entries: &[VersionEntry<T>], version: Version) -> Option<&VersionEntry<T>> {
    entries.iter().filter(|entry| entry.version < version).max_by_key(|entry| entry.version)
}

/// The shader model of a DXIL version: DXIL 1.N is shader model 6.N.
pub fn shader_model(dxil: Version) -> Version {
    Version::new(dxil.major.saturating_add(5), dxil.minor)
}

/// A version that is later than the version of every entry.
pub const NEWEST: Version = Version::new(u32::MAX, 0);

impl Operation {
    /// The position of the type that gives the function's name its suffix: the first overloaded argument, or else the
    /// result. `None` if the operation has no `OverloadTy`.
    pub fn position(&self) -> Option<Position> {
        let argument = self.arguments.iter().position(|&ty| ty == Type::Overload);
        argument.map(Position::Argument).or((self.result == Some(Type::Overload)).then_some(Position::Result))
    }

    /// The types of the arguments and then the type of the result, each with its position.
    pub fn types(&self) -> impl Iterator<Item = (Position, Type)> {
        let arguments = self.arguments.iter().enumerate().map(|(index, &ty)| (Position::Argument(index), ty));
        arguments.chain(self.result.map(|ty| (Position::Result, ty)))
    }

    pub fn type_at(&self, position: Position) -> Option<Type> {
        self.types().find(|&(at, _)| at == position).map(|(_, ty)| ty)
    }

    /// Substitutes an overload for `OverloadTy`. If an argument gives the suffix and the overload is a struct, a call
    /// passes the struct's element type.
    pub fn concrete(&self, ty: Type, overload: Overload) -> Type {
        match (ty, overload.dimension(0)) {
            (Type::Overload, Some(overload)) if self.position() == Some(Position::Result) => overload,
            (Type::Overload, Some(overload)) => overload.bare(),
            _ => ty,
        }
    }

    /// Every type in `overloads`, as the index of its entry, its index in that entry, and the type.
    pub fn listed_overloads(&self) -> impl Iterator<Item = (usize, usize, Type)> {
        items(&self.overloads)
    }

    /// Whether the signature or `overloads` has a type that tdlens does not know.
    pub fn has_unknown_type(&self) -> bool {
        self.types().any(|(_, ty)| ty.is_unknown()) || self.listed_overloads().any(|(.., ty)| ty.is_unknown())
    }

    /// The operation's row in DXIL's table, if both have the same number of arguments.
    pub fn row_of_same_arity(&self) -> Option<&Row> {
        self.row.as_deref().filter(|row| row.arguments.len() == self.arguments.len())
    }

    /// Whether LLVM accepts any overload in some version that has the operation, because `overloads` lists no type
    /// there.
    pub fn is_unrestricted(&self) -> bool {
        let is_offered = |version| in_force(self.stage_entries(), version).is_none_or(|(_, it)| it.has_a_stage());
        self.overloads.is_empty() || self.overloads.iter().any(|it| it.items.is_empty() && is_offered(it.version))
    }

    /// Whether LLVM refuses every call: `overloads` restricts the type in every version, but the operation has no
    /// overloaded type that could match.
    pub fn is_always_refused(&self) -> bool {
        self.origin.schema == Schema::DxilTypes && self.position().is_none() && !self.is_unrestricted()
    }

    pub fn stage_entries(&self) -> &[VersionEntry<Symbol>] {
        self.stages.as_deref().unwrap_or_default()
    }

    pub fn attribute_entries(&self) -> &[VersionEntry<Symbol>] {
        self.attributes.as_deref().unwrap_or_default()
    }

    /// The first occurrence of an attribute, as the index of its entry and its index in that entry.
    pub fn attribute(&self, name: &str) -> Option<(usize, usize)> {
        items(self.attribute_entries()).find(|(.., it)| it.as_str() == name).map(|(entry, item, _)| (entry, item))
    }

    pub fn versions(&self, list: List) -> Vec<Version> {
        match list {
            List::Overloads => self.overloads.iter().map(|entry| entry.version).collect(),
            List::Stages => self.stage_entries().iter().map(|entry| entry.version).collect(),
            List::Attributes => self.attribute_entries().iter().map(|entry| entry.version).collect(),
        }
    }

    /// For each item of an entry, the first version in which DXIL has it. `None` where DXIL has no such operation.
    pub fn arrivals(&self, list: List, entry: usize) -> Option<Vec<Version>> {
        let row = self.row.as_ref()?;
        let of_overload = |&ty| row.since_of(Overload::of(ty)).unwrap_or(row.since);
        let of_stage = |stage: &Symbol| row.since_of_stage(stage.as_str());
        Some(match list {
            List::Overloads => self.overloads[entry].items.iter().map(of_overload).collect(),
            List::Stages => self.stage_entries()[entry].items.iter().map(of_stage).collect(),
            List::Attributes => vec![row.since; self.attribute_entries()[entry].items.len()],
        })
    }

    /// Whether an entry of `overloads` or `stages` is on time only because the other list starts later, and would come
    /// too early if the operation started in `start`.
    pub fn hides_early_items(&self, start: Version) -> bool {
        [List::Overloads, List::Stages].into_iter().any(|list| {
            self.versions(list).into_iter().enumerate().any(|(entry, own)| {
                let (start, arrivals) = (own.max(start), self.arrivals(list, entry).unwrap_or_default());
                start < self.span_of(list, entry).start && arrivals.into_iter().any(|since| since > start)
            })
        })
    }

    /// The versions in which an entry applies, and in which both LLVM and DXIL have the operation.
    pub fn span_of(&self, list: List, entry: usize) -> Range<Version> {
        let versions = self.versions(list);
        let own = versions[entry];
        let earliest = self.first_version().max(self.row.as_ref().map(|row| row.since)).unwrap_or(own);
        let stages = self.stage_entries().iter();
        let last_offer = stages.clone().filter(|it| it.has_a_stage()).map(|it| it.version).max();
        let removals = stages.filter(|it| it.has(REMOVED) && last_offer.is_some_and(|last| it.version > last));
        let removals = removals.map(|it| it.version);
        own.max(earliest)..versions.into_iter().filter(|&it| it > own).chain(removals).min().unwrap_or(NEWEST)
    }

    /// The index and version of the oldest entry that offers something. An empty entry of `overloads` offers any type.
    pub fn start(&self, list: List) -> Option<(usize, Version)> {
        fn oldest<T>(
            entries: &[VersionEntry<T>],
            counts: impl Fn(&VersionEntry<T>) -> bool,
        ) -> Option<(usize, Version)> {
            let counted = entries.iter().enumerate().filter(|(_, entry)| counts(entry));
            counted.map(|(index, entry)| (index, entry.version)).min_by_key(|&(_, version)| version)
        }
        match list {
            List::Overloads => oldest(&self.overloads, |entry| {
                self.stages.is_some() && (self.position().is_some() || entry.items.is_empty())
            }),
            List::Stages => oldest(self.stage_entries(), VersionEntry::has_a_stage),
            List::Attributes => oldest(self.attribute_entries(), |entry| !entry.items.is_empty()),
        }
    }

    /// The first version in which LLVM emits the operation.
    pub fn first_version(&self) -> Option<Version> {
        let (_, stages) = self.start(List::Stages)?;
        Some(self.start(List::Overloads).map_or(stages, |(_, overloads)| overloads.max(stages)))
    }
}

/// Every item of the entries, as the index of its entry, its index in that entry, and the item.
pub fn items<T: Copy>(entries: &[VersionEntry<T>]) -> impl Iterator<Item = (usize, usize, T)> {
    let entries = entries.iter().enumerate();
    entries.flat_map(|(entry, it)| it.items.iter().enumerate().map(move |(index, &item)| (entry, index, item)))
}

impl Model {
    /// The other operation of DXIL that a record may be meant to be, where the evidence does not decide.
    pub fn rival_of(&self, operation: &Operation) -> Option<&Row> {
        let OpcodeStatus::Undecided(opcode) = operation.opcode_status else { return None };
        self.table.row(opcode).map(Arc::as_ref)
    }

    /// The DXIL operations whose opcodes no record uses.
    pub fn missing(&self) -> impl Iterator<Item = &Row> {
        self.table.rows().map(Arc::as_ref).filter(|row| !self.opcodes.contains(&row.opcode))
    }
}
