//! Spells types, versions and entries with the records that a file defines. `None` where it lacks one.

use std::fmt::Display;

use tdlens_records::Records;

use super::model::{List, Schema};
use super::read;
use super::table::Row;
use super::types::Type;
use crate::Version;
use crate::prose::commas;

#[derive(Clone, Copy)]
pub struct Vocabulary<'a> {
    pub records: &'a Records,
    pub schema: Schema,
    /// The defs that will be added together with the text.
    pub planned: &'a [String],
}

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

    /// `[HalfTy, FloatTy]`.
    pub fn types(self, types: impl IntoIterator<Item = Type>) -> Option<String> {
        bracketed(types.into_iter().map(|ty| self.ty(ty)))
    }

    pub fn version(self, version: Version) -> Option<String> {
        let mut versions = self.records.class("Version")?.instances().into_iter().filter(|it| !it.is_anonymous());
        let known = versions.find(|&record| read::version(record) == Some(version));
        known
            .map(|record| record.name().into_owned())
            .or_else(|| self.planned.iter().find(|&it| *it == version_name(version)).cloned())
    }

    /// `Overloads<DXIL1_0, [HalfTy, FloatTy]>`.
    pub fn entry(self, list: List, version: Version, items: &str) -> Option<String> {
        self.records.class(list.class()).filter(|class| class.parameters().len() == 2)?;
        Some(format!("{}<{}, {items}>", list.class(), self.version(version)?))
    }

    /// What DXIL's operation has in an entry of a list.
    pub fn items_of(self, row: &Row, list: List) -> Option<String> {
        match list {
            List::Overloads => self.types(row.listed_overloads()),
            List::Stages => bracketed(row.stage_names().into_iter().map(|name| self.stage(name))),
            List::Attributes => bracketed(row.attribute.iter().map(|name| self.attribute(name.as_str()))),
        }
    }

    /// The whole value of a list for DXIL's operation.
    pub fn list_of(self, row: &Row, list: List, version: Version) -> Option<String> {
        Some(format!("[{}]", self.entry(list, version, &self.items_of(row, list)?)?))
    }

    pub fn arguments_of(self, row: &Row) -> Option<String> {
        self.types(row.arguments.iter().map(|argument| argument.pattern.written()))
    }
}

pub fn version_name(version: Version) -> String {
    format!("DXIL{}_{}", version.major, version.minor)
}

fn bracketed(items: impl Iterator<Item = Option<impl Display>>) -> Option<String> {
    Some(format!("[{}]", commas(items.collect::<Option<Vec<_>>>()?)))
}
