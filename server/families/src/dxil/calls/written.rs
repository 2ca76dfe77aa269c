//! Types as IR writes them, and how they relate to the types of DXIL's table.

use std::borrow::Cow;
use std::fmt;

use super::cursor::{Cursor, is_name_character};
use crate::dxil::types::{Scalar, Type, Vector};

const MATRIX: &str = "dx.types.LinAlgMatrix";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written<'a> {
    /// A type that [`Type`] describes in full. A vector has its length.
    Plain(Type),
    /// The part of a matrix type's name that tells it from other matrices, such as `C8M16N16U0S1`.
    Matrix(&'a str),
    /// The name of a struct of the shader's own.
    Struct(&'a str),
    /// A pointer to a named struct. The name is `None` for `ptr`, which may point to anything.
    Pointer(Option<&'a str>),
    /// A pointer into group-shared memory, with the scalar or vector that it points to if that is written.
    GroupShared(Option<Type>),
    /// The text of a type that no operation takes.
    Other(&'a str),
}

impl<'a> Written<'a> {
    /// Reads a type. `None` if none starts here, or if a hole hides a part of it.
    pub fn read(cursor: &mut Cursor<'a>) -> Option<Written<'a>> {
        let start = *cursor;
        let mut ty = Written::read_pointee(cursor)?;
        let mut behind = *cursor;
        behind.skip_trivia();
        let space = behind.eat("addrspace(").then(|| behind.eat_while(|it| it.is_ascii_digit()));
        if space.is_some() {
            behind.eat(")").then_some(())?;
        }
        let stars = behind.eat_while(|it| it == '*').len();
        if space.is_some() || stars > 0 {
            *cursor = behind;
            ty = match (ty, space, stars) {
                (Written::Pointer(None), Some("3"), 0) => Written::GroupShared(None),
                (Written::Plain(pointee), Some("3"), 1) => Written::GroupShared(Some(pointee)),
                (Written::Pointer(None), _, 0) => ty,
                (Written::Struct(name), _, 1) => Written::Pointer(Some(name)),
                _ => Written::Other(&start.rest()[..cursor.offset - start.offset]),
            };
        }
        (!cursor.is_at_hole()).then_some(ty)
    }

    fn read_pointee(cursor: &mut Cursor<'a>) -> Option<Written<'a>> {
        let start = *cursor;
        if cursor.eat("%\"") {
            let name = cursor.eat_while(|it| !matches!(it, '"' | '\n' | '\r'));
            return (cursor.eat("\"") && !name.contains("{{") && !name.contains("[[")).then(|| Written::named(name));
        }
        if cursor.eat("%") {
            return Some(cursor.eat_while(is_name_character)).filter(|name| !name.is_empty()).map(Written::named);
        }
        if !cursor.is_at_hole() && (cursor.eat("{") || cursor.eat("[") || cursor.eat("target(")) {
            cursor.eat_while(|it| !"{}[]()\n\r".contains(it));
            let is_closed = !cursor.is_at_hole() && (cursor.eat("}") || cursor.eat("]") || cursor.eat(")"));
            return is_closed.then(|| Written::Other(&start.rest()[..cursor.offset - start.offset]));
        }
        if cursor.eat("<") {
            let inner = cursor.eat_while(|it| it.is_ascii_alphanumeric() || it == ' ');
            cursor.eat(">").then_some(())?;
            let (length, element) = inner.split_once(" x ")?;
            let vector = length.trim().parse().ok().zip(Scalar::find(Scalar::name, element.trim()));
            let plain = |(length, element)| Written::Plain(Type::Vector(Vector { element, length: Some(length) }));
            return Some(vector.map_or(Written::Other(&start.rest()[..cursor.offset - start.offset]), plain));
        }
        let word = cursor.eat_while(is_name_character);
        let is_integer = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
        match (word, Scalar::find(Scalar::name, word)) {
            (_, Some(scalar)) => Some(Written::Plain(Type::Scalar(scalar))),
            ("void", _) => Some(Written::Plain(Type::Void)),
            ("ptr", _) => Some(Written::Pointer(None)),
            _ => (is_integer || ["bfloat", "fp128"].contains(&word)).then_some(Written::Other(word)),
        }
    }

    fn named(name: &'a str) -> Written<'a> {
        let known = name.strip_prefix("dx.types.").and_then(dxil_struct).map(Written::Plain);
        known.or(name.strip_prefix(MATRIX).map(Written::Matrix)).unwrap_or(Written::Struct(name))
    }

    /// The type that one suffix of a function's name stands for. `None` for the name of a struct that the shader
    /// defines.
    pub fn of_suffix(suffix: &'a str) -> Option<Written<'a>> {
        let matrix = suffix.strip_prefix('m').filter(|rest| rest.starts_with('C'));
        scalar_or_vector(suffix).map(Written::Plain).or(matrix.map(Written::Matrix))
    }

    /// The suffix that this type adds to a function's name as an overload.
    pub fn suffix(self) -> Option<Cow<'a, str>> {
        match self {
            Written::Plain(ty @ (Type::Scalar(_) | Type::Vector(_))) => ty.suffix(),
            Written::Matrix(kind) => Some(format!("m{kind}").into()),
            Written::Struct(name) | Written::Pointer(Some(name)) => Some(name.into()),
            // `createHandleForLib` also takes a handle as its resource.
            Written::Plain(Type::Handle) => Some("dx.types.Handle".into()),
            _ => None,
        }
    }

    /// The type that a row must list among its overloads to allow this type. `None` if no row can allow it.
    pub fn overload_entry(self) -> Option<Type> {
        match self {
            Written::Plain(ty @ Type::Scalar(_)) => Some(ty),
            Written::Plain(Type::Vector(Vector { element, length: Some(2..=1024) })) => {
                Some(Type::Vector(Vector { element, length: None }))
            }
            Written::Matrix(_) => Some(Type::Matrix),
            Written::Struct(_) | Written::Plain(Type::Handle) => Some(Type::OwnStruct),
            Written::Pointer(_) => Some(Type::OwnStructPointer),
            _ => None,
        }
    }

    /// Whether the two may be one type. An opaque pointer may be any typed one.
    pub fn agrees_with(self, other: Written<'_>) -> bool {
        match (self, other) {
            (Written::Pointer(a), Written::Pointer(b)) => a.zip(b).is_none_or(|(a, b)| a == b),
            (Written::GroupShared(a), Written::GroupShared(b)) => a.zip(b).is_none_or(|(a, b)| a == b),
            _ => self == other,
        }
    }
}

/// The DXIL struct with this name, which is given without the prefix `dx.types.`.
fn dxil_struct(name: &str) -> Option<Type> {
    let scalar = |suffix| Scalar::find(Scalar::suffix, suffix);
    if let Some(overload) = name.strip_prefix("ResRet.") {
        return match scalar_or_vector(overload)? {
            Type::Vector(vector) => Some(Type::ResRetVector(vector)),
            ty => ty.element().map(Type::ResRet),
        };
    }
    if let Some(overload) = name.strip_prefix("CBufRet.") {
        // For a 16-bit type the struct has eight elements and its name ends in `.8`. With minimum precision it has four
        // elements and no such ending.
        let with_eight = overload.strip_suffix(".8").and_then(scalar).filter(|it| it.bits() == 16);
        return with_eight.or(scalar(overload)).map(Type::CBufRet);
    }
    let fixed = || Type::of_table(name).filter(|ty| matches!(ty, Type::Handle | Type::Struct(_)));

    name.strip_prefix("four").and_then(scalar).map(Type::Four).or_else(fixed)
}

/// Reads `f32` or `v8f32`.
fn scalar_or_vector(suffix: &str) -> Option<Type> {
    let Some(vector) = suffix.strip_prefix('v') else { return Scalar::find(Scalar::suffix, suffix).map(Type::Scalar) };
    let (length, element) = vector.split_at(vector.find(|it: char| !it.is_ascii_digit())?);
    Some(Type::Vector(Vector { element: Scalar::find(Scalar::suffix, element)?, length: Some(length.parse().ok()?) }))
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Written::Plain(ty) => write!(f, "{ty}"),
            Written::Matrix(kind) => write!(f, "%{MATRIX}{kind}"),
            Written::Struct(name) if name.chars().all(is_name_character) => write!(f, "%{name}"),
            Written::Struct(name) => write!(f, "%\"{name}\""),
            Written::Pointer(Some(name)) => write!(f, "{}*", Written::Struct(name)),
            Written::Pointer(None) => f.write_str("ptr"),
            Written::GroupShared(Some(pointee)) => write!(f, "{pointee} addrspace(3)*"),
            Written::GroupShared(None) => f.write_str("ptr addrspace(3)"),
            Written::Other(text) => f.write_str(text),
        }
    }
}
