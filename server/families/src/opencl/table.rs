//! The model of a table of builtins. Overloads are not stored: each is a builtin and an index into the
//! `shapes` of its signature.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdlens_records::RecordId;

use super::c_type::{self, Attributes, CType};
use super::header::configs::{ConfigSet, Configs};
use super::interner::{Id, Interner};
use super::language::{Guard, Versions};
use crate::overloads::{Excess, MAX_BUILTIN_OVERLOADS};

/// The most overloads in a table.
pub const MAX_OVERLOADS: usize = 1_000_000;

/// A list of indexes, stored inline. A table has thousands of short lists and is read again at each keystroke.
pub type Indexes = SmallVec<[usize; 12]>;

#[derive(Default)]
pub struct Table {
    /// The names of types and macros, and C++ expressions.
    pub words: Interner<str>,
    /// The macros of an `ExtName`, as written. The default id is the empty list. Clang splits the text at
    /// each space, so a stray space adds an empty name.
    pub macro_lists: Interner<[Id]>,
    /// Parameters as overload resolution sees them.
    pub parameter_lists: Interner<[CType]>,
    pub types: Vec<TypeDef>,
    pub type_of_record: FxHashMap<RecordId, usize>,
    pub generics: Vec<Generic>,
    pub signatures: Vec<Signature>,
    /// In order of creation.
    pub builtins: Vec<Builtin>,
    pub overload_sets: Vec<OverloadSet>,
    /// The builtins that are past a limit, and so not expanded.
    pub refused: Vec<(RecordId, Excess)>,
    /// Whether the model has every builtin of the source: none was dropped for an error or a limit.
    pub is_complete: bool,
    /// Whether builtins and types have the fields that guards are made of, as they do since LLVM 13.
    pub has_guards: bool,
    pub has_attributes: bool,
    /// Whether the table defines OpenCL's versions, or no versions at all. A table for another language, such as
    /// `SPIRVBuiltins.td`, has versions of its own.
    pub is_opencl_c: bool,
}

/// One `Type` record.
pub struct TypeDef {
    pub record: RecordId,
    pub ty: CType,
    /// `VecWidth` as written.
    pub written_width: i64,
    /// `AccessQualifier` is neither empty nor valid.
    pub has_bad_access: bool,
    pub macros: Id,
    /// The C++ expression for the type.
    pub expression: Option<Id>,
    /// The `IsAbstract` of its `QualType`: the record is no concrete type by itself, as with an image without its access.
    pub is_abstract: bool,
    /// The index in `Table::generics` of the generic type that this record is or wraps.
    pub generic: Option<usize>,
}

/// A `GenericType` record, which stands for each of its element types in each of its widths.
pub struct Generic {
    pub record: RecordId,
    /// Indexes into `Table::types`.
    pub elements: Indexes,
    pub widths: Vec<i64>,
}

/// A builtin's `Signature` field: type records for the result, then for the parameters. With generic types among
/// them, it expands to many overloads.
pub struct Signature {
    pub types: Indexes,
    /// One per overload.
    pub shapes: SmallVec<[Shape; 2]>,
    pub builtins: Indexes,
    pub fault: Option<ZipFault>,
}

/// Why the lists of a signature's generic types do not zip.
///
/// The fields are positions in the signature: `odd` is the type that disagrees
/// with the others, and `usual` is one of the others.
///
/// In `WidthsOutOfStep`, `odd` has one element type, so its width changes with every overload. The width of `usual`
/// changes only after all of its element types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ZipFault {
    Empty,
    ElementCounts {
        odd: usize,
        usual: usize,
    },
    WidthCounts {
        odd: usize,
        usual: usize,
    },
    WidthsOutOfStep {
        odd: usize,
        usual: usize,
    },
    /// The result has fewer members than the parameter at the position `longest`.
    ShortResult {
        longest: usize,
    },
}

/// The interned parameters and type guards of one overload of a signature.
#[derive(Clone, Copy)]
pub struct Shape {
    pub parameters: Id,
    /// The list of all the macros that the overload's types need.
    pub macros: Id,
}

#[derive(Clone, Copy)]
pub struct Builtin {
    pub record: RecordId,
    pub overload_set: usize,
    pub signature: usize,
    pub attributes: Attributes,
    /// The record that `macros` come from. Old tables have a string in its place.
    pub extension: Option<RecordId>,
    pub macros: Id,
    pub versions: Versions,
}

/// The builtins of one name.
pub struct OverloadSet {
    pub name: String,
    pub builtins: Indexes,
}

/// One of the concrete types that a type record stands for.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: CType,
    pub macros: Id,
}

pub fn vector_width(written: i64) -> u32 {
    written.clamp(1, u32::MAX.into()) as u32
}

impl Table {
    /// The number of element types and the number of widths that a type record stands for.
    pub fn extent(&self, def: &TypeDef) -> (usize, usize) {
        def.generic.map_or((1, 1), |index| (self.generics[index].elements.len(), self.generics[index].widths.len()))
    }

    pub fn member_count(&self, def: &TypeDef) -> usize {
        let (elements, widths) = self.extent(def);
        elements.saturating_mul(widths)
    }

    /// The concrete type at `index` among those that the record stands for. The element type varies faster than the
    /// width, and an index past the end wraps around. The record must have at least one member.
    pub fn member(&self, def: &TypeDef, index: usize) -> Member {
        let Some(generic) = def.generic else { return Member { ty: def.ty, macros: def.macros } };
        let Generic { elements, widths, .. } = &self.generics[generic];
        let element = &self.types[elements[index % elements.len()]];
        let ty = CType {
            width: vector_width(widths[index / elements.len() % widths.len()]),
            is_const: def.ty.is_const || element.ty.is_const,
            is_volatile: def.ty.is_volatile || element.ty.is_volatile,
            pointer: def.ty.pointer.or(element.ty.pointer),
            ..element.ty
        };
        Member { ty, macros: element.macros }
    }

    /// The element types of a generic type, or else the record itself.
    pub fn elements<'a>(&'a self, def: &'a TypeDef) -> impl Iterator<Item = &'a TypeDef> {
        let listed = def.generic.map_or(&[][..], |index| &self.generics[index].elements);
        // A list past the limit is refused, so no overload uses the rest of it.
        let listed = listed.iter().take(MAX_BUILTIN_OVERLOADS).map(|&index| &self.types[index]);
        listed.chain(def.generic.is_none().then_some(def))
    }

    /// One member for each element type, at the first width of the list.
    pub fn scalars<'a>(&'a self, def: &'a TypeDef) -> impl Iterator<Item = CType> {
        (0..self.member_count(def)).zip(self.elements(def)).map(|(index, _)| self.member(def, index).ty)
    }

    /// The index of the first member that is the type `name` itself, and not a pointer to it.
    pub fn find_non_pointer(&self, def: &TypeDef, name: &str) -> Option<usize> {
        self.scalars(def).position(|ty| ty.pointer.is_none() && &self.words[ty.name] == name)
    }

    pub fn signature(&self, builtin: &Builtin) -> &Signature {
        &self.signatures[builtin.signature]
    }

    pub fn name(&self, builtin: &Builtin) -> &str {
        &self.overload_sets[builtin.overload_set].name
    }

    pub fn builtins_at<'a>(&'a self, indexes: &'a [usize]) -> impl Iterator<Item = &'a Builtin> + Clone {
        indexes.iter().map(|&index| &self.builtins[index])
    }

    pub fn type_at(&self, signature: &Signature, position: usize) -> &TypeDef {
        &self.types[signature.types[position]]
    }

    pub fn overload<'a>(&'a self, builtin: &'a Builtin, index: usize) -> Overload<'a> {
        Overload { table: self, builtin, index }
    }

    pub fn overloads<'a>(&'a self, builtin: &'a Builtin) -> impl Iterator<Item = Overload<'a>> {
        (0..self.signature(builtin).shapes.len()).map(move |index| self.overload(builtin, index))
    }

    /// The overloads of a set, except those of signatures whose lists do not zip.
    pub fn valid_overloads<'a>(&'a self, set: &'a OverloadSet) -> impl Iterator<Item = Overload<'a>> {
        let valid = self.builtins_at(&set.builtins).filter(|builtin| self.signature(builtin).fault.is_none());
        valid.flat_map(|builtin| self.overloads(builtin))
    }

    pub fn macros(&self, list: Id) -> impl Iterator<Item = &str> {
        self.macro_lists[list].iter().map(|&word| &self.words[word]).filter(|name| !name.is_empty())
    }

    /// The macros of a list in a fixed order, so that lists that differ only in order compare equal.
    pub fn sorted_macros(&self, list: Id) -> Vec<Id> {
        let mut macros = self.macro_lists[list].to_vec();
        macros.sort_unstable();
        macros
    }

    /// For each macro list, the configurations (a language version with some extensions on) that define all of its
    /// macros. The empty name that a stray space adds
    /// counts as defined in `for_empty_name`.
    pub fn configs_of_macro_lists(&self, configs: &Configs, for_empty_name: ConfigSet) -> Vec<ConfigSet> {
        let mut cache = FxHashMap::from_iter([("", for_empty_name)]);
        let mut defining = |name| *cache.entry(name).or_insert_with(|| configs.defining(name));
        let all = configs.all();
        let lists = self.macro_lists.iter();
        lists.map(|list| list.iter().fold(all, |set, &word| set & defining(&self.words[word]))).collect()
    }

    pub fn has_stray_space(&self, list: Id) -> bool {
        self.macro_lists[list].iter().any(|&word| self.words[word].is_empty())
    }

    /// All macros that the table names, sorted and deduplicated.
    pub fn all_macros(&self) -> Vec<&str> {
        let names = self.macro_lists.iter().flatten().map(|&word| &self.words[word]);
        BTreeSet::from_iter(names.filter(|name| !name.is_empty())).into_iter().collect()
    }

    pub fn overloads_needing(&self, name: &str) -> Vec<Overload<'_>> {
        let has_it: Vec<bool> =
            self.macro_lists.iter().map(|list| list.iter().any(|&it| &self.words[it] == name)).collect();
        let overloads = self.builtins.iter().flat_map(|builtin| self.overloads(builtin));
        overloads.filter(|it| has_it[it.builtin.macros.index()] || has_it[it.shape().macros.index()]).collect()
    }

    /// The first record that is the type `name` without any wrapper, to offer in a fix.
    pub fn plain_type(&self, name: &str) -> Option<RecordId> {
        let wanted = CType::plain(self.words.find(name)?);
        self.types.iter().find(|def| def.ty == wanted).map(|def| def.record)
    }
}

#[derive(Clone, Copy)]
pub struct Overload<'a> {
    table: &'a Table,
    pub builtin: &'a Builtin,
    pub index: usize,
}

impl<'a> Overload<'a> {
    pub fn name(self) -> &'a str {
        self.table.name(self.builtin)
    }

    pub fn shape(self) -> Shape {
        self.table.signature(self.builtin).shapes[self.index]
    }

    /// Position 0 is the result.
    pub fn member(self, position: usize) -> Member {
        self.table.member(self.table.type_at(self.table.signature(self.builtin), position), self.index)
    }

    pub fn types(self) -> impl ExactSizeIterator<Item = CType> {
        (0..self.table.signature(self.builtin).types.len()).map(move |position| self.member(position).ty)
    }

    pub fn declaration(self) -> String {
        c_type::declaration(self.name(), self.types(), &self.table.words)
    }

    /// The macros that the builtin and its types need. A macro may occur twice.
    pub fn macros(self) -> impl Iterator<Item = &'a str> {
        self.table.macros(self.builtin.macros).chain(self.table.macros(self.shape().macros))
    }

    pub fn guard(self) -> Guard<'a> {
        let own = &self.table.macro_lists[self.builtin.macros];
        let of_types = self.table.macro_lists[self.shape().macros].iter().filter(|word| !own.contains(word));
        let macros = own.iter().chain(of_types).map(|&word| &self.table.words[word]).filter(|name| !name.is_empty());
        Guard { macros: macros.collect(), versions: self.builtin.versions }
    }

    pub fn has_stray_space(self) -> bool {
        self.table.has_stray_space(self.builtin.macros) || self.table.has_stray_space(self.shape().macros)
    }
}
