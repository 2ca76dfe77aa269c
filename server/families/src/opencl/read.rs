//! Builds the [`Table`] from evaluated records. Records with poisoned or unset fields are left out. A field that an
//! LLVM release lacks gets a default.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{Class, Columns, Record, RecordId, Records, Value};

use super::c_type::{Access, Attributes, CType, Space};
use super::interner::Id;
use super::language::Versions;
use super::table::{self, Builtin, Generic, Indexes, MAX_OVERLOADS, OverloadSet, Signature, Table, TypeDef};
use super::zip;
use crate::groups::distinct;
use crate::overloads::Excess;
use crate::query::{self, class_with, has_fields};

/// The classes that every table defines.
pub const TABLE_CLASSES: [&str; 2] = ["Builtin", "Type"];

const BUILTIN_FIELDS: [&str; 8] =
    ["Name", "Signature", "IsPure", "IsConst", "IsConv", "Extension", "MinVersion", "MaxVersion"];

/// The classes that prototypes are made of, each with the fields that the prototypes show.
pub const FIELDS: &[(&str, &[&str])] = &[
    ("Builtin", &BUILTIN_FIELDS),
    (
        "Type",
        &[
            "Name",
            "VecWidth",
            "IsPointer",
            "IsConst",
            "IsVolatile",
            "AccessQualifier",
            "AddrSpace",
            "Extension",
            "TypeList",
            "VectorList",
        ],
    ),
    ("TypeList", &["List"]),
    ("IntList", &["Name", "List"]),
    ("AbstractExtension", &["ExtName"]),
    ("Version", &["ID"]),
];

/// `None` unless the records have the classes of an OpenCL table.
pub fn table(records: &Records) -> Option<Table> {
    let [builtin, ty] = TABLE_CLASSES;
    let builtin = class_with(records, builtin, &["Name", "Signature"])?;
    let ty = class_with(records, ty, &["Name", "VecWidth"])?;

    let mut reader = Reader::default();
    reader.table.macro_lists.intern(&[]);
    reader.table.is_complete = records.is_complete() && !records.has_errors();
    reader.table.has_guards = has_fields(builtin, &["Extension", "MinVersion"]) && has_fields(ty, &["Extension"]);
    reader.table.has_attributes = has_fields(builtin, &["IsPure", "IsConst", "IsConv"]);
    let versions = instances(records, "Version");
    let is_of_opencl = |it: &Record<'_>| it.get("ID").and_then(|it| it.as_int()) >= Some(Versions::ALL.min.into());
    reader.table.is_opencl_c = versions.is_empty() || versions.iter().any(is_of_opencl);
    reader.read_types(records, ty);
    let (builtins, mut fields) = (builtin.instances(), Columns::new(BUILTIN_FIELDS));
    reader.table.builtins.reserve(builtins.len());
    reader.table.signatures.reserve(builtins.len());
    for record in builtins {
        if reader.read_builtin(record, fields.of(record)).is_none() {
            reader.table.is_complete = false;
        }
    }
    Some(reader.table)
}

pub fn instances<'a>(records: &'a Records, class: &str) -> Vec<Record<'a>> {
    query::instances(records, class).into_iter().filter(|record| !record.is_poisoned()).collect()
}

/// The records with an `ExtName`.
pub fn extensions(records: &Records) -> impl Iterator<Item = Record<'_>> {
    ["FunctionExtension", "TypeExtension"].into_iter().flat_map(|class| instances(records, class))
}

/// The `List` of a `TypeList` or an `IntList`.
pub fn list(record: Record<'_>) -> Option<Vec<Value<'_>>> {
    record.get("List").filter(|_| !record.is_poisoned())?.as_list()
}

/// Whether an `ExtName` has white space other than single spaces between names. Clang splits the string at each space
/// and nowhere else, so any other white space gives it a piece that is not a macro's name.
pub fn has_stray_space(names: &str) -> bool {
    !names.is_empty() && names.split(' ').any(|name| name.is_empty() || name.contains(char::is_whitespace))
}

type Traits = (Attributes, Option<RecordId>, Id, Versions);

/// Builds a table. Thousands of builtins share a few hundred values, so the reader caches what each value means.
#[derive(Default)]
struct Reader<'a> {
    table: Table,
    overloads: usize,
    overload_sets: FxHashMap<&'a [u8], usize>,
    /// The previous builtin's fields other than name and signature, with their meaning. Loops repeat these fields.
    last_traits: Option<([Option<Value<'a>>; 6], Traits)>,
    signatures: FxHashMap<Value<'a>, Option<Result<usize, Excess>>>,
    macro_lists: FxHashMap<Value<'a>, Option<Id>>,
}

fn flag(field: Option<Value<'_>>) -> Option<bool> {
    field.map_or(Some(false), |value| value.as_bool())
}

fn version(field: Option<Value<'_>>) -> Option<u32> {
    field.map_or(Some(0), |value| value.as_record()?.get("ID")?.as_int()?.try_into().ok())
}

/// Whether the record is a wrapper that refers to a generic type by its name.
fn is_wrapper(record: Record<'_>) -> bool {
    ["PointerType", "ConstType", "VolatileType"].iter().any(|class| record.is_a(class))
}

fn text<'a>(record: Record<'a>, field: &str) -> Option<Cow<'a, str>> {
    record.get(field).map_or(Some(Cow::Borrowed("")), |value| value.as_str())
}

impl<'a> Reader<'a> {
    fn read_types(&mut self, records: &'a Records, class: Class<'a>) {
        let generic_class = records.class("GenericType");
        // `None` marks a generic type that could not be read. Its wrappers are then left out too.
        let mut generic_named: FxHashMap<Id, Option<usize>> = FxHashMap::default();
        let mut poisoned = FxHashSet::default();
        for record in class.instances() {
            let Some(name) = record.get("Name").and_then(|name| name.as_str()) else { continue };
            let word = self.table.words.intern(&name);
            if record.is_poisoned() && !record.is_anonymous() && !is_wrapper(record) {
                poisoned.insert(word);
            }
            let generic = if generic_class.is_some_and(|class| record.derives_from(class)) {
                let generic = self.read_generic(record);
                if record.name() == name || !generic_named.contains_key(&word) {
                    generic_named.insert(word, generic);
                }
                Some(generic)
            } else {
                generic_named.get(&word).copied().filter(|_| is_wrapper(record))
            };
            if generic != Some(None)
                && !poisoned.contains(&word)
                && let Some(def) = self.read_type(record, word, generic.flatten())
            {
                self.table.type_of_record.insert(record.id(), self.table.types.len());
                self.table.types.push(def);
            }
        }
    }

    fn read_generic(&mut self, record: Record<'a>) -> Option<usize> {
        let list_in = |field: &str| list(record.get(field)?.as_record()?);
        let elements = self.type_indexes(list_in("TypeList")?)?;
        let widths = list_in("VectorList")?.iter().map(|width| width.as_int()).collect::<Option<_>>()?;
        self.table.generics.push(Generic { record: record.id(), elements, widths });
        Some(self.table.generics.len() - 1)
    }

    fn read_type(&mut self, record: Record<'a>, name: Id, generic: Option<usize>) -> Option<TypeDef> {
        if record.is_poisoned() {
            return None;
        }
        let written_width = record.get("VecWidth")?.as_int()?;
        let access = text(record, "AccessQualifier")?;
        let space = Space::from_field(&text(record, "AddrSpace")?, self.table.is_opencl_c);
        let ty = CType {
            name,
            width: table::vector_width(written_width),
            is_const: flag(record.get("IsConst"))?,
            is_volatile: flag(record.get("IsVolatile"))?,
            pointer: flag(record.get("IsPointer"))?.then_some(space),
            access: Access::from_field(&access),
        };
        let qual_type = record.get("QTExpr").or_else(|| record.get("QTName")).and_then(|value| value.as_record());
        let expression = qual_type.and_then(|record| record.get("TypeExpr").or_else(|| record.get("Name"))?.as_str());
        Some(TypeDef {
            record: record.id(),
            ty,
            written_width,
            has_bad_access: ty.access.is_none() && !access.is_empty(),
            macros: self.macros(record.get("Extension"))?,
            expression: expression.map(|expression| self.table.words.intern(&expression)),
            is_abstract: qual_type.and_then(|record| flag(record.get("IsAbstract"))) == Some(true),
            generic,
        })
    }

    fn type_indexes(&self, values: impl IntoIterator<Item = Value<'a>>) -> Option<Indexes> {
        values.into_iter().map(|value| self.table.type_of_record.get(&value.as_record()?.id()).copied()).collect()
    }

    fn read_builtin(&mut self, record: Record<'a>, fields: [Option<Value<'a>>; 8]) -> Option<()> {
        if record.is_poisoned() {
            return None;
        }
        let [name, signature, traits @ ..] = fields;
        let (name, (attributes, extension, macros, versions)) = (name?.as_bytes()?, self.traits(traits)?);
        let signature = self.signature(signature?)?;
        let signature =
            signature.and_then(|index| self.admit(self.table.signatures[index].shapes.len()).map(|()| index));
        let signature = signature.map_err(|excess| self.table.refused.push((record.id(), excess))).ok()?;

        let Table { overload_sets, signatures, builtins, .. } = &mut self.table;
        let overload_set = *self.overload_sets.entry(name).or_insert_with(|| {
            let name = String::from_utf8_lossy(name).into_owned();
            overload_sets.push(OverloadSet { name, builtins: Indexes::new() });
            overload_sets.len() - 1
        });
        self.overloads += signatures[signature].shapes.len();
        overload_sets[overload_set].builtins.push(builtins.len());
        signatures[signature].builtins.push(builtins.len());
        let record = record.id();
        builtins.push(Builtin { record, overload_set, signature, attributes, extension, macros, versions });
        Some(())
    }

    fn traits(&mut self, fields: [Option<Value<'a>>; 6]) -> Option<Traits> {
        if let Some((_, traits)) = self.last_traits.as_ref().filter(|(last, _)| *last == fields) {
            return Some(*traits);
        }
        let [is_pure, is_const, is_convergent, extension, min, max] = fields;
        let attributes =
            Attributes { is_pure: flag(is_pure)?, is_const: flag(is_const)?, is_convergent: flag(is_convergent)? };
        let (macros, min, max) = (self.macros(extension)?, version(min)?, version(max)?);
        let versions =
            Versions { min: min.max(Versions::ALL.min), max: if max == 0 { Versions::ALL.max } else { max } };
        let extension = extension.and_then(|value| value.as_record()).map(|record| record.id());
        Some(self.last_traits.insert((fields, (attributes, extension, macros, versions))).1)
    }

    fn admit(&self, overloads: usize) -> Result<(), Excess> {
        if self.overloads + overloads > MAX_OVERLOADS { Err(Excess::Table(MAX_OVERLOADS)) } else { Ok(()) }
    }

    fn signature(&mut self, value: Value<'a>) -> Option<Result<usize, Excess>> {
        if let Some(&known) = self.signatures.get(&value) {
            return known;
        }
        let signature = value.elements().and_then(|list| self.type_indexes(list)).map(|types| self.expand(types));
        self.signatures.insert(value, signature);
        signature
    }

    fn expand(&mut self, types: Indexes) -> Result<usize, Excess> {
        let count = zip::overload_count(&self.table, &types)?;
        self.admit(count)?;
        let (shapes, fault) = (zip::shapes(&mut self.table, &types, count), zip::fault(&self.table, &types, count));
        self.table.signatures.push(Signature { types, shapes, builtins: Indexes::new(), fault });
        Ok(self.table.signatures.len() - 1)
    }

    fn macros(&mut self, extension: Option<Value<'a>>) -> Option<Id> {
        let Some(value) = extension else { return Some(Id::default()) };
        let Table { words, macro_lists, .. } = &mut self.table;
        *self.macro_lists.entry(value).or_insert_with(|| {
            // In old tables the field is the string itself, and not a record with an `ExtName`.
            let names = value.as_str().or_else(|| value.as_record()?.get("ExtName")?.as_str())?;
            let pieces = names.split_whitespace().chain(has_stray_space(&names).then_some(""));
            let list = distinct(pieces.map(|name| words.intern(name)));
            Some(macro_lists.intern(&list))
        })
    }
}
