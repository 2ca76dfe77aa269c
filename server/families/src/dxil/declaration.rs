//! The `dx.op` functions that an operation stands for, and the versions that each exists in.

use std::fmt;

use tdlens_syntax::Symbol;

use super::model::{Operation, Schema, in_force};
use super::overload::{Arrival, Overload};
use super::row::Row;
use super::types::{Type, Vector};
use crate::Version;
use crate::groups::distinct;
use crate::intrinsic::ir_name;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Declaration<'a> {
    pub class: &'a str,
    /// Always [bare](Overload::bare), so that equal functions have equal declarations.
    pub overload: Overload,
    pub result: Type,
    /// The types of the arguments after the opcode.
    pub arguments: Vec<Type>,
}

/// A range of versions in which one overload has the same stages.
pub struct Period<'a> {
    pub first: Version,
    /// The first version after the period. `None` if the period never ends.
    pub end: Option<Version>,
    pub stages: &'a [Symbol],
}

/// The name of a function, such as `dx.op.unary.f32`.
pub fn function_name(class: &str, overload: Overload) -> String {
    format!("dx.op.{class}{}", ending(overload))
}

/// The end of a function's name, such as `.f32`. It is `.?` where tdlens does not know the suffix.
fn ending(overload: Overload) -> String {
    match overload.suffix() {
        Some(suffix) => format!(".{suffix}"),
        None if overload == Overload::NONE => String::new(),
        None => ".?".to_owned(),
    }
}

impl Declaration<'_> {
    pub fn name(&self) -> String {
        function_name(self.class, self.overload)
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        std::iter::once(self.result).chain(self.arguments.iter().copied())
    }
}

impl fmt::Display for Declaration<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name with a placeholder such as `<N>` appears only in comments, where quotes and escapes would only make it
        // hard to read.
        let has_placeholder = self.overload.dimensions().any(|ty| !matches!(ty, Type::Scalar(_)));
        let name = match has_placeholder {
            true => ir_name(&function_name(self.class, Overload::NONE)) + &ending(self.overload),
            false => ir_name(&self.name()),
        };
        write!(f, "declare {} @{name}(i32", self.result)?;
        self.arguments.iter().try_for_each(|argument| write!(f, ", {argument}"))?;
        f.write_str(")")
    }
}

impl Operation {
    /// The operation's overloads in all versions, one for each function. An operation without `OverloadTy` has just
    /// [`Overload::NONE`].
    pub fn overloads(&self) -> Vec<Overload> {
        if self.position().is_none() {
            return vec![Overload::NONE];
        }
        // Where LLVM accepts any type, use the overloads that DXIL has.
        let unrestricted = self.row.iter().filter(|_| self.is_unrestricted()).flat_map(|row| row.listed_overloads());
        let types = self.listed_overloads().map(|(.., ty)| ty).chain(unrestricted.map(|it| it.item));
        distinct(types.filter(|ty| ty.can_be_overload()).map(|ty| self.overload_of(ty)))
    }

    /// The overload that a type in `overloads` stands for.
    pub fn overload_of(&self, listed: Type) -> Overload {
        Overload::of(self.concrete(Type::Overload, Overload::of(listed)))
    }

    /// DXIL's vector overloads that the record lacks. Empty if the record lists an unknown type, which may be a vector.
    pub fn lacking_vectors(&self) -> Vec<Arrival<Overload>> {
        let is_understood = self.listed_overloads().all(|(.., ty)| !ty.is_unknown());
        self.row.as_ref().filter(|_| is_understood).map_or(Vec::new(), |row| row.vectors())
    }

    /// The declaration of one overload. `None` if the record has no result type.
    pub fn declaration(&self, overload: Overload) -> Option<Declaration<'_>> {
        Some(Declaration {
            class: &self.class,
            overload: overload.bare(),
            result: self.concrete(self.result?, overload),
            arguments: self.arguments.iter().map(|&ty| self.concrete(ty, overload)).collect(),
        })
    }

    /// Explains why a declaration of this operation cannot appear in a module. `None` if it can.
    pub fn caveat(&self, declaration: &Declaration<'_>) -> Option<&'static str> {
        let has_only_vectors = |row: &Row| row.scalars().next().is_none() && !row.vectors().is_empty();
        Some(match declaration.overload.dimension(0) {
            _ if declaration.arguments.contains(&Type::Void) => "an argument cannot be void",
            _ if self.is_always_refused() => "never emitted: `overloads` without `OverloadTy`",
            Some(Type::Unknown(_)) => "tdlens does not know the suffix of this overload",
            Some(_) if self.row.as_deref().is_some_and(has_only_vectors) => "DXIL has this operation only for vectors",
            _ => return None,
        })
    }

    pub fn declarations(&self) -> Vec<(Overload, Declaration<'_>)> {
        self.overloads().into_iter().filter_map(|overload| Some((overload, self.declaration(overload)?))).collect()
    }

    pub fn function_name(&self, overload: Overload) -> String {
        function_name(&self.class, overload)
    }

    /// The stages of an overload in one version. `None` if that version lacks the overload, and empty in a schema
    /// without stages.
    pub fn stages_in(&self, version: Version, overload: Overload) -> Option<&[Symbol]> {
        if !self.overloads.is_empty() && (overload != Overload::NONE || self.origin.schema == Schema::DxilTypes) {
            let (_, entry) = in_force(&self.overloads, version)?;
            let is_listed = entry.items.iter().any(|&ty| self.overload_of(ty) == overload);
            (entry.items.is_empty() || is_listed).then_some(())?;
        }
        let Some(stages) = &self.stages else { return Some(&[]) };
        let (_, entry) = in_force(stages, version)?;
        entry.has_a_stage().then_some(&entry.items)
    }

    /// The ranges of versions in which an overload exists. Empty in a schema without versions.
    pub fn periods(&self, overload: Overload) -> Vec<Period<'_>> {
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
    pub fn declaration(&self, overload: Overload) -> Declaration<'_> {
        let result = match (self.result.with(overload), overload.dimension(0)) {
            (Type::Scalar(element), Some(Type::Vector(vector))) if self.result_follows_length() => {
                Type::Vector(Vector { element, ..vector })
            }
            (result, _) => result,
        };
        let arguments = self.arguments.iter().map(|argument| argument.pattern.with(overload)).collect();
        Declaration { class: &self.class, overload: overload.bare(), result, arguments }
    }

    /// The row's scalar overloads, or all of its overloads if it has no scalar ones.
    pub fn main_overloads(&self) -> Vec<Arrival<Overload>> {
        let scalars: Vec<_> = self.scalars().map(|it| it.map(Overload::of)).collect();
        if scalars.is_empty() { self.overloads() } else { scalars }
    }

    /// Lists the functions for a message: "`dx.op.unary.f16` and `dx.op.unary.f32`".
    pub fn function_names(&self) -> String {
        crate::prose::code_list(self.main_overloads().iter().map(|it| function_name(&self.class, it.item)))
    }
}
