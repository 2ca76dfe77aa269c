//! The result and the arguments in DXIL's table, whose types may depend on the overload.

use super::overload::Overload;
use super::types::{Type, Vector};

/// A type that may depend on the overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    Fixed(Type),
    /// A type that is derived from the overload's dimension with this index.
    Overloaded(Shape, usize),
}

/// How a type follows from one dimension of the overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Same,
    /// The element of a vector. The element of a scalar is that scalar.
    Element,
    ResRet,
    CBufRet,
    Four,
    /// A vector of this length.
    Vector(u16),
    GroupShared,
}

impl Pattern {
    /// Reads `i32`, `T`, `T1`, `ResRet<T>`, `vector2<i32>` and the like.
    pub fn parse(text: &str) -> Option<Pattern> {
        let (shape, inner) = match text.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            Some((wrapper, inner)) => (Shape::parse(wrapper)?, inner),
            None => (Shape::Same, text),
        };
        match inner.as_bytes() {
            b"T" => Some(Pattern::Overloaded(shape, 0)),
            [b'T', digit @ b'0'..=b'9'] => Some(Pattern::Overloaded(shape, (digit - b'0').into())),
            _ => Some(Pattern::Fixed(shape.around(Type::of_table(inner)?))),
        }
    }

    pub fn is_overloaded(self) -> bool {
        self.dimension().is_some()
    }

    pub fn dimension(self) -> Option<usize> {
        match self {
            Pattern::Fixed(_) => None,
            Pattern::Overloaded(_, index) => Some(index),
        }
    }

    /// The type as a record writes it: `OverloadTy` for any type that depends on the overload.
    pub fn written(self) -> Type {
        self.with(Overload::NONE)
    }

    /// The type in one overload.
    pub fn with(self, overload: Overload) -> Type {
        match self {
            Pattern::Fixed(ty) => ty,
            Pattern::Overloaded(shape, index) => {
                overload.dimension(index).map_or(Type::Overload, |ty| shape.around(ty.bare()))
            }
        }
    }
}

impl Shape {
    fn parse(wrapper: &str) -> Option<Shape> {
        Some(match wrapper {
            "element" => Shape::Element,
            "ResRet" => Shape::ResRet,
            "CBufRet" => Shape::CBufRet,
            "four" => Shape::Four,
            "groupshared" => Shape::GroupShared,
            _ => Shape::Vector(wrapper.strip_prefix("vector")?.parse().ok().filter(|&length| length > 0)?),
        })
    }

    fn around(self, ty: Type) -> Type {
        match (self, ty) {
            (Shape::Element, Type::Vector(vector)) => Type::Scalar(vector.element),
            (Shape::ResRet, Type::Vector(vector)) => Type::ResRetVector(vector),
            (Shape::ResRet, Type::Scalar(scalar)) => Type::ResRet(scalar),
            (Shape::CBufRet, Type::Scalar(scalar)) => Type::CBufRet(scalar),
            (Shape::Four, Type::Scalar(scalar)) => Type::Four(scalar),
            (Shape::Vector(length), Type::Scalar(element)) => Type::Vector(Vector { element, length: Some(length) }),
            (Shape::GroupShared, _) => Type::GroupSharedPointer,
            _ => ty,
        }
    }
}
