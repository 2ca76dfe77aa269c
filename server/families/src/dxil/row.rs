//! One of DXIL's operations, as the table of opcodes describes it.

use std::fmt;

use tdlens_syntax::Symbol;

use super::model::{ALL_STAGES, Position, STAGES};
use super::opcode::Opcode;
use super::overload::{Arrival, Overload};
use super::pattern::{Pattern, Shape};
use super::types::Type;
use crate::Version;
use crate::prose::code_list;

/// The classes whose fixed result becomes a vector where the overload is one.
const RESULT_FOLLOWS_LENGTH: [&str; 3] = ["isSpecialFloat", "unaryBits", "waveActiveAllEqual"];

#[derive(Debug)]
pub(crate) struct Row {
    pub opcode: Opcode,
    pub name: String,
    pub class: String,
    pub since: Version,
    /// For each dimension of the overload, the types that it may have. Empty if the function's name has no suffix.
    pub dimensions: Vec<Vec<Arrival<Type>>>,
    pub result: Pattern,
    pub arguments: Vec<Parameter>,
    pub attribute: Option<Symbol>,
    /// The operation's stages in the newest version. `None` stands for all stages.
    pub stages: Option<Vec<Symbol>>,
    /// The stages that DXIL adds in a later version than `since`.
    pub later_stages: Vec<Arrival<Symbol>>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: String,
    pub pattern: Pattern,
}

impl Row {
    /// Every overload, including those that no record can list. An overload's first version is that of its newest type.
    pub fn overloads(&self) -> Vec<Arrival<Overload>> {
        let mut overloads = vec![Arrival { item: Overload::NONE, since: self.since }];
        for choices in &self.dimensions {
            let pairs = overloads.iter().flat_map(|known| choices.iter().map(move |choice| (known, choice)));
            overloads = pairs.map(|(a, b)| Arrival { item: a.item.and(b.item), since: a.since.max(b.since) }).collect();
        }
        overloads
    }

    /// The first version with an overload. `None` if DXIL never has it.
    pub fn since_of(&self, overload: Overload) -> Option<Version> {
        (overload.dimensions().count() == self.dimensions.len()).then_some(())?;
        overload.bare().dimensions().zip(&self.dimensions).try_fold(self.since, |since, (ty, choices)| {
            Some(choices.iter().find(|it| it.item == ty)?.since.max(since))
        })
    }

    /// The version that adds an overload, if the operation is older than the overload.
    pub fn later_version_of(&self, overload: Overload) -> Option<Version> {
        self.since_of(overload).filter(|&since| since > self.since)
    }

    /// Whether some version has the overload that a record lists. A type without an element is not judged.
    pub fn allows(&self, listed: Type) -> bool {
        listed.element().is_none() || self.since_of(Overload::of(listed)).is_some()
    }

    /// The overloads that a record can list: the scalars of an operation with one dimension.
    pub fn scalars(&self) -> impl Iterator<Item = Arrival<Type>> {
        let choices = self.dimensions.iter().filter(|_| self.dimensions.len() == 1).flatten();
        choices.copied().filter(|it| matches!(it.item, Type::Scalar(_)))
    }

    /// An overload as a record lists it: `ResRetFloatTy` for `f32` where the result is a `ResRet`.
    pub fn listed(&self, overload: Type) -> Type {
        self.position().and_then(|it| self.pattern(it)).map_or(overload, |it| it.with(Overload::of(overload)))
    }

    pub fn listed_overloads(&self) -> Vec<Arrival<Type>> {
        self.scalars().map(|it| it.map(|ty| self.listed(ty))).collect()
    }

    /// The overloads of one dimension that are vectors.
    pub fn vectors(&self) -> Vec<Arrival<Overload>> {
        let choices = self.dimensions.iter().filter(|_| self.dimensions.len() == 1).flatten();
        choices.map(|it| it.map(Overload::of)).filter(|it| it.item.has_vector()).collect()
    }

    /// Whether a call on vectors is the same as one call for each element.
    pub fn is_elementwise(&self) -> bool {
        let has_vector_result = self.result == Pattern::Overloaded(Shape::Same, 0) || self.result_follows_length();
        has_vector_result && self.scalars().next().is_some() && !self.vectors().is_empty()
    }

    pub fn result_follows_length(&self) -> bool {
        RESULT_FOLLOWS_LENGTH.contains(&self.class.as_str())
    }

    /// Describes the operation's overloads, worded to follow "has only" in a message.
    pub fn describe_overloads(&self) -> String {
        let choices = self.dimensions.first().into_iter().flatten().map(|it| it.item);
        match choices.clone().next() {
            Some(Type::Scalar(_)) => code_list(self.scalars().filter_map(|it| it.item.suffix())),
            Some(Type::Vector(_)) => format!("vector overloads, {}", code_list(choices.filter_map(Type::suffix))),
            Some(Type::Matrix) => "matrix overloads".to_owned(),
            _ => "overloads on the shader's own types".to_owned(),
        }
    }

    /// Why no record of LLVM's schema can stand for the operation.
    pub fn obstacle(&self) -> Option<&'static str> {
        let first = self.dimensions.first().and_then(|choices| choices.first()).map(|it| it.item);
        let has_shape = |is_it: fn(Shape) -> bool| {
            self.patterns().any(|pattern| matches!(pattern, Pattern::Overloaded(shape, _) if is_it(shape)))
        };
        let has_fixed_vector = self.patterns().any(|it| matches!(it, Pattern::Fixed(Type::Vector(_))));
        Some(match first {
            _ if self.dimensions.len() > 1 => "it is overloaded on several types, and a record on only one",
            Some(Type::Vector(_)) => "it has only vector overloads, and `overloads` lists scalars",
            Some(Type::Matrix) => "it is overloaded on matrices, which `overloads` cannot list",
            Some(ty) if ty.element().is_none() => {
                "it is overloaded on a type of the shader's own, which `overloads` cannot list"
            }
            _ if has_fixed_vector || has_shape(|it| matches!(it, Shape::Vector(_))) => {
                "it takes or returns a vector, for which `DXIL.td` has no type"
            }
            _ if has_shape(|it| it == Shape::Four) => "LLVM's emitter knows no overload for a struct of four",
            _ if has_shape(|it| !matches!(it, Shape::Same | Shape::Element))
                && self.position() != Some(Position::Result) =>
            {
                "a record has only one overloaded type"
            }
            _ => return None,
        })
    }

    /// Whether some version allows a stage.
    pub fn allows_stage(&self, stage: Symbol) -> bool {
        self.stages.as_ref().is_none_or(|stages| stages.contains(&stage))
    }

    pub fn has_stage_in(&self, stage: &str, version: Version) -> bool {
        self.allows_stage(Symbol::new(stage)) && self.since_of_stage(stage) <= version
    }

    /// The first version that allows a stage. For `all_stages`, that is the version that adds the last stage.
    pub fn since_of_stage(&self, stage: &str) -> Version {
        let later = self.later_stages.iter().filter(|it| stage == ALL_STAGES || it.item.as_str() == stage);
        later.map(|it| it.since).max().unwrap_or(self.since)
    }

    /// The stages of the newest version, as a record lists them.
    pub fn stage_names(&self) -> Vec<&'static str> {
        match &self.stages {
            Some(stages) => stages.iter().map(|it| it.as_str()).collect(),
            None if self.later_stages.is_empty() => vec![ALL_STAGES],
            None => STAGES.to_vec(),
        }
    }

    pub fn stage_arrivals(&self) -> Vec<Arrival<&'static str>> {
        self.stage_names().into_iter().map(|item| Arrival { item, since: self.since_of_stage(item) }).collect()
    }

    /// The position of the type that gives the function's name its suffix.
    pub fn position(&self) -> Option<Position> {
        let argument = self.arguments.iter().position(|it| it.pattern.is_overloaded());
        argument.map(Position::Argument).or(self.result.is_overloaded().then_some(Position::Result))
    }

    pub fn pattern(&self, position: Position) -> Option<Pattern> {
        match position {
            Position::Result => Some(self.result),
            Position::Argument(index) => self.arguments.get(index).map(|it| it.pattern),
        }
    }

    /// The patterns of the arguments, and then the pattern of the result.
    pub fn patterns(&self) -> impl Iterator<Item = Pattern> {
        self.arguments.iter().map(|it| it.pattern).chain([self.result])
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "DXIL's `{}`", self.name)
    }
}
