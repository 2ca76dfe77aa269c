//! Works out which overload of an operation a call means, and where its types differ from that overload's.

use tdlens_syntax::Span;

use super::read::{Call, NAME_START};
use super::written::Written;
use crate::dxil::model::Position;
use crate::dxil::overload::Overload;
use crate::dxil::pattern::{Pattern, Shape};
use crate::dxil::row::Row;
use crate::dxil::types::{Type, Vector};

/// One type for each dimension of an operation's overload. `None` where the call does not show it.
type Choices<'a> = Vec<Option<Written<'a>>>;

/// A call, matched against one DXIL operation.
pub struct Fit<'a> {
    pub row: &'a Row,
    pub call: &'a Call<'a>,
    pub choices: Choices<'a>,
}

/// A type in the call that differs from the overload's type at that position.
pub struct Misfit<'a> {
    pub position: Position,
    pub span: Span,
    pub found: Written<'a>,
    /// `None` if the call does not show which overload the type follows.
    pub wanted: Option<Written<'a>>,
}

impl<'a> Fit<'a> {
    /// Infers the overload from the call's types, as DXC's validator does. The suffix in the name decides instead if
    /// the types contradict each other, or if only the suffix gives an overload that exists.
    pub fn new(row: &'a Row, call: &'a Call<'a>) -> Fit<'a> {
        let unknown = Fit { row, call, choices: vec![None; row.dimensions.len()] };
        let (of_types, of_name) = (unknown.choices_of_types(), unknown.choices_of_name());
        let preferring = |first: &Choices<'a>, second: &Choices<'a>| {
            let choices = first.iter().zip(second).map(|(first, second)| first.or(*second));
            Fit { row, call, choices: choices.collect() }
        };
        let (by_types, by_name) = (preferring(&of_types, &of_name), preferring(&of_name, &of_types));
        let is_sound = by_types.misfit().is_none() && by_types.unsupported_type().is_none();
        if is_sound || by_name.unsupported_type().is_some() { by_types } else { by_name }
    }

    /// The types that the call shows, each with the row's pattern for its position. The arguments come before the
    /// result.
    fn slots(&self) -> impl Iterator<Item = (Position, Pattern, Written<'a>, Span)> {
        let count = self.row.arguments.len();
        // If the number of arguments is wrong, no argument can be matched to a parameter.
        let arguments =
            self.call.arguments(count).zip(&self.row.arguments).enumerate().filter(|_| self.has_right_arity());
        let arguments = arguments.map(|(index, (operand, it))| (Position::Argument(index), it.pattern, operand.ty));
        let all = arguments.chain([(Position::Result, self.row.result, self.call.result)]);
        all.filter_map(|(position, pattern, ty)| ty.map(|(ty, span)| (position, pattern, ty, span)))
    }

    fn choices_of_types(&self) -> Choices<'a> {
        let implied = |dimension| {
            self.slots().find_map(|(_, pattern, ty, _)| match pattern {
                Pattern::Overloaded(shape, index) if index == dimension => overload_in(shape, ty),
                _ => None,
            })
        };
        (0..self.choices.len()).map(implied).collect()
    }

    fn choices_of_name(&self) -> Choices<'a> {
        let suffixes = self.call.class_and_suffix().1.filter(|_| self.call.is_name_complete);
        let suffixes = Vec::from_iter(suffixes.into_iter().flat_map(|all| all.split('.')).map(Written::of_suffix));
        if suffixes.len() == self.choices.len() { suffixes } else { self.choices.clone() }
    }

    /// Whether the call may have as many arguments as the operation.
    pub fn has_right_arity(&self) -> bool {
        let wanted = self.row.arguments.len() + 1;
        self.call.count == wanted || self.call.count < wanted && !self.call.is_count_exact
    }

    /// The first of the chosen types for which the operation has no overload.
    pub fn unsupported_type(&self) -> Option<Written<'a>> {
        self.choices.iter().zip(&self.row.dimensions).find_map(|(choice, listed)| {
            choice.filter(|choice| listed.iter().all(|known| Some(known.item) != choice.overload_entry()))
        })
    }

    /// The overload in the form in which the row lists it. `None` if the call hides a part of the overload.
    pub fn overload(&self) -> Option<Overload> {
        self.choices.iter().try_fold(Overload::NONE, |overload, it| Some(overload.and((*it)?.overload_entry()?)))
    }

    /// The name of the function. `None` if the call hides a part of the overload.
    pub fn function(&self) -> Option<String> {
        let start = format!("{NAME_START}{}", self.row.class);
        self.choices.iter().try_fold(start, |name, choice| Some(format!("{name}.{}", (*choice)?.suffix()?)))
    }

    pub fn misfit(&self) -> Option<Misfit<'a>> {
        self.slots().find_map(|(position, pattern, found, span)| {
            let wanted = self.wanted(position, pattern);
            let fits = match (wanted, pattern) {
                (Some(wanted), _) => wanted.agrees_with(found),
                (None, Pattern::Overloaded(shape, _)) => may_have(shape, found),
                (None, Pattern::Fixed(_)) => true,
            };
            (!fits).then_some(Misfit { position, span, found, wanted })
        })
    }

    /// Whether the suffix in the name is as good evidence as the types: it names an overload that exists, and the call
    /// shows no more overloaded types than there are dimensions.
    pub fn is_tied_with_name(&self) -> bool {
        let by_name = Fit { row: self.row, call: self.call, choices: self.choices_of_name() };
        let overloaded_count = self.slots().filter(|(_, pattern, ..)| pattern.is_overloaded()).count();
        by_name.overload().is_some() && by_name.unsupported_type().is_none() && overloaded_count <= self.choices.len()
    }

    /// Whether the types that the call shows are those of an overload that exists.
    pub fn is_sound(&self) -> bool {
        self.has_right_arity() && self.misfit().is_none() && self.unsupported_type().is_none()
    }

    /// The type at a position in this overload. `None` if that is unknown.
    pub fn wanted(&self, position: Position, pattern: Pattern) -> Option<Written<'a>> {
        let (shape, index) = match pattern {
            Pattern::Fixed(Type::Scalar(element))
                if position == Position::Result && self.row.result_follows_length() =>
            {
                return Some(Written::Plain(match self.choices.first().copied() {
                    Some(Some(Written::Plain(Type::Vector(vector)))) => Type::Vector(Vector { element, ..vector }),
                    Some(None) => return None,
                    _ => Type::Scalar(element),
                }));
            }
            Pattern::Fixed(Type::Pointer | Type::Foreign(_) | Type::Unknown(_)) => return None,
            Pattern::Fixed(ty) => return Some(Written::Plain(ty)),
            Pattern::Overloaded(shape, index) => (shape, index),
        };
        match (shape, self.choices[index]?) {
            (Shape::Same, choice) => Some(choice),
            (Shape::GroupShared, Written::Plain(ty)) => Some(Written::GroupShared(Some(ty))),
            (_, Written::Plain(ty)) => Some(Written::Plain(Pattern::Overloaded(shape, 0).with(Overload::of(ty)))),
            _ => None,
        }
    }
}

/// Infers the overload's type from a type of the given shape. `None` if the type has another shape, or does not reveal
/// the overload.
fn overload_in(shape: Shape, ty: Written<'_>) -> Option<Written<'_>> {
    Some(Written::Plain(match (shape, ty) {
        (Shape::Same, _) => return Some(ty),
        (Shape::ResRet, Written::Plain(Type::ResRetVector(vector))) => Type::Vector(vector),
        (Shape::ResRet, Written::Plain(Type::ResRet(scalar)))
        | (Shape::CBufRet, Written::Plain(Type::CBufRet(scalar)))
        | (Shape::Four, Written::Plain(Type::Four(scalar))) => Type::Scalar(scalar),
        (Shape::Vector(length), Written::Plain(Type::Vector(vector))) if vector.length == Some(length) => {
            Type::Scalar(vector.element)
        }
        (Shape::GroupShared, Written::GroupShared(pointee)) => pointee?,
        _ => return None,
    }))
}

/// Whether the shape can be this type in some overload.
fn may_have(shape: Shape, ty: Written<'_>) -> bool {
    matches!((shape, ty), (Shape::Element, _) | (Shape::GroupShared, Written::GroupShared(_)))
        || overload_in(shape, ty).is_some()
}
