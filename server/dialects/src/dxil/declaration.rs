//! The `dx.op` functions that an operation stands for, and the versions that each exists in.

use std::fmt;

use tdlens_syntax::Symbol;

use super::model::{Operation, Schema, in_force};
use super::table::Row;
use super::types::Type;
use crate::Version;
use crate::intrinsic::ir_name;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Declaration<'a> {
    pub class: &'a str,
    pub suffix: Option<&'static str>,
    pub result: Type,
    /// Without the opcode.
    pub arguments: Vec<Type>,
}

/// A run of versions in which one overload has the same stages.
pub struct Period<'a> {
    pub first: Version,
    /// The first version after it.
    pub end: Option<Version>,
    pub stages: &'a [Symbol],
}

/// `dx.op.unary.f32`.
pub fn function_name(class: &str, suffix: Option<&str>) -> String {
    suffix.map_or_else(|| format!("dx.op.{class}"), |suffix| format!("dx.op.{class}.{suffix}"))
}

impl Declaration<'_> {
    pub fn name(&self) -> String {
        function_name(self.class, self.suffix)
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        std::iter::once(self.result).chain(self.arguments.iter().copied())
    }
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "declare {} @{}(i32", self.result, ir_name(&self.name()))?;
        self.arguments.iter().try_for_each(|argument| write!(f, ", {argument}"))?;
        f.write_str(")")
    }
}

impl Operation {
    /// One for each function, in any version. An operation without `OverloadTy` has just `None`.
    pub fn overloads(&self) -> Vec<Option<Type>> {
        if self.position().is_none() {
            return vec![None];
        }
        let mut overloads = Vec::new();
        // Where LLVM takes any type, those that DXIL has are the ones that matter.
        let unrestricted = self.row.iter().filter(|_| self.is_unrestricted()).flat_map(|row| row.listed_overloads());
        for ty in self.listed_overloads().map(|(.., ty)| ty).chain(unrestricted).filter(|ty| ty.suffix().is_some()) {
            let overload = Some(self.concrete(Type::Overload, Some(ty)));
            if !overloads.contains(&overload) {
                overloads.push(overload);
            }
        }
        overloads
    }

    /// `None` without a result.
    pub fn declaration(&self, overload: Option<Type>) -> Option<Declaration<'_>> {
        Some(Declaration {
            class: &self.class,
            suffix: overload.and_then(Type::suffix),
            result: self.concrete(self.result?, overload),
            arguments: self.arguments.iter().map(|&ty| self.concrete(ty, overload)).collect(),
        })
    }

    pub fn declarations(&self) -> Vec<(Option<Type>, Declaration<'_>)> {
        self.overloads().into_iter().filter_map(|overload| Some((overload, self.declaration(overload)?))).collect()
    }

    pub fn function_name(&self, overload: Option<Type>) -> String {
        function_name(&self.class, overload.and_then(Type::suffix))
    }

    /// The stages of an overload in one version. `None` if it does not exist then; empty in a schema without stages.
    pub fn stages_in(&self, version: Version, overload: Option<Type>) -> Option<&[Symbol]> {
        if !self.overloads.is_empty() && (overload.is_some() || self.origin.schema == Schema::DxilTypes) {
            let (_, entry) = in_force(&self.overloads, version)?;
            let is_listed = entry.items.iter().any(|&ty| Some(self.concrete(Type::Overload, Some(ty))) == overload);
            (entry.items.is_empty() || is_listed).then_some(())?;
        }
        let Some(stages) = &self.stages else { return Some(&[]) };
        let (_, entry) = in_force(stages, version)?;
        entry.has_a_stage().then_some(&entry.items)
    }

    /// Empty in a schema without versions.
    pub fn periods(&self, overload: Option<Type>) -> Vec<Period<'_>> {
        let Some(stages) = &self.stages else { return Vec::new() };
        let mut changes: Vec<_> =
            stages.iter().map(|it| it.version).chain(self.overloads.iter().map(|it| it.version)).collect();
        changes.sort();
        let mut periods: Vec<Period<'_>> = Vec::new();
        for version in changes {
            let stages = self.stages_in(version, overload);
            match periods.last_mut().filter(|last| last.end.is_none()) {
                Some(open) if Some(open.stages) == stages => continue,
                Some(open) => open.end = Some(version),
                None => {}
            }
            periods.extend(stages.map(|stages| Period { first: version, end: None, stages }));
        }
        periods
    }
}

impl Row {
    pub fn declaration(&self, overload: Option<Type>) -> Declaration<'_> {
        Declaration {
            class: &self.class,
            suffix: overload.and_then(Type::suffix),
            result: self.result.with(overload),
            arguments: self.arguments.iter().map(|argument| argument.pattern.with(overload)).collect(),
        }
    }

    /// For an operation that has only vector overloads, those of their elements.
    pub fn declarations(&self) -> Vec<Declaration<'_>> {
        match self.allowed() {
            [] => vec![self.declaration(None)],
            overloads => overloads.iter().map(|&overload| self.declaration(Some(overload))).collect(),
        }
    }

    /// "`dx.op.unary.f16` and `dx.op.unary.f32`".
    pub fn function_names(&self) -> String {
        crate::prose::code_list(self.declarations().iter().map(Declaration::name))
    }
}
