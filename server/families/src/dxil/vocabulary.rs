//! Spells types, versions and entries with the records that a file defines. A method returns `None` if the file lacks a
//! record that the text needs.

use std::collections::BTreeSet;
use std::ops::Range;

use tdlens_records::Records;

use super::model::{List, NEWEST, Schema, VersionEntry};
use super::overload::Arrival;
use super::read;
use super::row::Row;
use super::types::Type;
use crate::Version;
use crate::prose::commas;

#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub records: &'a Records,
    pub schema: Schema,
    /// The names of the defs that the same edit adds. They count as defined.
    pub planned: &'a [String],
}

/// What to write in one entry of `overloads`, `stages` or `attributes`.
pub type EntryDraft = VersionEntry<String>;

impl Vocabulary<'_> {
    pub fn def(self, name: &str, class: &str) -> Option<String> {
        let exists = self.records.def(name).is_some_and(|record| record.is_a(class));
        (exists || self.planned.iter().any(|it| it == name)).then(|| name.to_owned())
    }

    pub fn class(self, name: &str) -> Option<String> {
        self.def(name, "DXILOpClass")
    }

    pub fn stage(self, name: &str) -> Option<String> {
        self.def(name, "DXILShaderStage")
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        let mut defs = self.records.class("DXILAttribute")?.instances().into_iter().filter(|it| !it.is_anonymous());
        defs.find(|&it| read::attribute_name(it) == name).map(|it| it.name().into_owned())
    }

    pub fn ty(self, ty: Type) -> Option<String> {
        match (self.schema, ty) {
            (Schema::DxilTypes, _) => self.def(&ty.record()?, "DXILOpParamType"),
            (Schema::LlvmTypes, Type::Overload) => self.def("llvm_any_ty", "LLVMType"),
            (_, Type::Void | Type::Scalar(_)) => self.def(&format!("llvm_{ty}_ty"), "LLVMType"),
            _ => None,
        }
    }

    /// A list of types, such as `[HalfTy, FloatTy]`.
    pub fn types(self, types: impl IntoIterator<Item = Type>) -> Option<String> {
        let names: Vec<_> = types.into_iter().map(|ty| self.ty(ty)).collect::<Option<_>>()?;
        Some(format!("[{}]", commas(names)))
    }

    pub fn version(self, version: Version) -> Option<String> {
        let mut versions = self.records.class("Version")?.instances().into_iter().filter(|it| !it.is_anonymous());
        let known = versions.find(|&record| read::version(record) == Some(version));
        let planned = || self.planned.iter().find(|&it| *it == version_name(version)).cloned();
        known.map(|record| record.name().into_owned()).or_else(planned)
    }

    /// An entry, such as `Overloads<DXIL1_0, [HalfTy, FloatTy]>`.
    pub fn entry(self, list: List, draft: &EntryDraft) -> Option<String> {
        self.records.class(list.class()).filter(|class| class.parameters().len() == 2)?;
        Some(format!("{}<{}, [{}]>", list.class(), self.version(draft.version)?, commas(&draft.items)))
    }

    /// The items that DXIL's operation has in a list, each with its first version.
    pub fn items_of(self, row: &Row, list: List) -> Option<Vec<Arrival<String>>> {
        let since = row.since;
        match list {
            List::Overloads => spell(row.listed_overloads(), |ty| self.ty(ty)),
            List::Stages => spell(row.stage_arrivals(), |name| self.stage(name)),
            List::Attributes => {
                spell(row.attribute.map(|item| Arrival { item, since }), |name| self.attribute(name.as_str()))
            }
        }
    }

    /// The entries of a list for DXIL's operation, from the version `start` on. An item is left out if DXIL adds it in
    /// a later version that the file does not define.
    pub fn entries_of(self, row: &Row, list: List, start: Version) -> Option<Vec<String>> {
        let mut items = self.items_of(row, list)?;
        items.retain(|it| it.since <= start || self.version(it.since).is_some());
        let drafts = Some(drafts(&items, start..NEWEST)).filter(|drafts| !drafts.is_empty())?;
        drafts.iter().map(|draft| self.entry(list, draft)).collect()
    }

    pub fn arguments_of(self, row: &Row) -> Option<String> {
        self.types(row.arguments.iter().map(|argument| argument.pattern.written()))
    }
}

/// Replaces each item with its name in the file. `None` if any item has no name there.
pub fn spell<T>(
    items: impl IntoIterator<Item = Arrival<T>>,
    name: impl Fn(T) -> Option<String>,
) -> Option<Vec<Arrival<String>>> {
    items.into_iter().map(|it| Some(Arrival { item: name(it.item)?, since: it.since })).collect()
}

/// Drafts one entry for each version in the range in which an item is added. A later entry replaces an earlier one, so
/// each entry repeats the items of the entry before it.
pub fn drafts(items: &[Arrival<String>], versions: Range<Version>) -> Vec<EntryDraft> {
    let starts: BTreeSet<_> = items.iter().map(|it| it.since.max(versions.start)).collect();
    let draft = |version| EntryDraft {
        version,
        items: items.iter().filter(|it| it.since <= version).map(|it| it.item.clone()).collect(),
    };
    starts.into_iter().filter(|it| versions.contains(it)).map(draft).collect()
}

pub fn version_name(version: Version) -> String {
    format!("DXIL{}_{}", version.major, version.minor)
}
