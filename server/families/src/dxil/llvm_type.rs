//! The `LLVMType` records of `Intrinsics.td`, which intrinsics and the older schemas use.

use tdlens_records::Record;

use super::types::Scalar::{self, *};
use super::types::Type;
use crate::intrinsic::{Concrete, Element, IrType, Kind, Relation, Shape};

/// What an overloaded `LLVMType` may become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Anything,
    Integer,
    Float,
    HalfOrFloat,
    I16OrI32,
    Vector,
    Pointer,
}

const RANGES: [(&str, Range); 7] = [
    ("any", Range::Anything),
    ("anyint", Range::Integer),
    ("anyfloat", Range::Float),
    ("halforfloat", Range::HalfOrFloat),
    ("i16ori32", Range::I16OrI32),
    ("anyvector", Range::Vector),
    ("anyptr", Range::Pointer),
];

impl Range {
    /// The overloads that this range gives a `DXILOpMapping`. Empty for a range to which that schema gives no
    /// overloads.
    pub fn scalars(self) -> &'static [Scalar] {
        match self {
            Range::Integer => &[I16, I32, I64],
            Range::Float => &[F16, F32, F64],
            Range::HalfOrFloat => &[F16, F32],
            Range::I16OrI32 => &[I16, I32],
            Range::Anything | Range::Vector | Range::Pointer => &[],
        }
    }

    /// The record that gives a `DXILOpMapping` exactly these overloads.
    pub fn record_of(overloads: &[Type]) -> Option<String> {
        let is_same = |scalars: &[Scalar]| {
            scalars.len() == overloads.len() && scalars.iter().all(|&each| overloads.contains(&Type::Scalar(each)))
        };
        let (word, _) = RANGES.iter().find(|(_, range)| !range.scalars().is_empty() && is_same(range.scalars()))?;
        Some(format!("llvm_{word}_ty"))
    }

    pub fn admits(self, ty: Type) -> bool {
        match (self, ty) {
            // Vectors are split into their elements before they are lowered.
            (Range::Anything | Range::Vector, _) => ty != Type::Void,
            (Range::Pointer, _) => !matches!(ty, Type::Scalar(_) | Type::Void),
            (Range::Integer, Type::Scalar(scalar)) => !scalar.is_float(),
            (_, Type::Scalar(scalar)) => self.scalars().contains(&scalar),
            _ => false,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Range::Anything => "a value",
            Range::Integer | Range::I16OrI32 => "an integer",
            Range::Float | Range::HalfOrFloat => "a floating-point value",
            Range::Vector => "a vector",
            Range::Pointer => "a pointer",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlvmType {
    Void,
    Scalar(Scalar),
    Any(Range),
    /// The same type as the overloaded type with this number.
    Match(usize),
    /// The element type of the overloaded type with this number.
    Element(usize),
    Vector,
    Pointer,
    Other,
}

impl LlvmType {
    /// `None` for a record that is no `LLVMType`.
    pub fn read(record: Record<'_>) -> Option<LlvmType> {
        let ty = IrType::read(record)?;
        // LLVM 19 has extra ranges for DXIL, which can be recognised only by the names of their records.
        let name = record.name();
        let word = name.strip_prefix("llvm_").and_then(|rest| rest.strip_suffix("_ty"));
        let named = RANGES.iter().find(|(known, _)| Some(*known) == word);
        Some(named.map_or_else(|| LlvmType::of(&ty), |&(_, range)| LlvmType::Any(range)))
    }

    /// Vectors are split into their elements before they are lowered. So a type that is declared with the length of
    /// another counts as its element type.
    fn of(ty: &IrType) -> LlvmType {
        match ty {
            IrType::Fixed(Concrete { length: Some(_), .. }) => LlvmType::Vector,
            IrType::Fixed(Concrete { element: Element::Void, .. }) => LlvmType::Void,
            IrType::Fixed(Concrete { element: Element::Pointer(0), .. }) => LlvmType::Pointer,
            IrType::Fixed(ty) => Scalar::find(Scalar::name, &ty.to_string()).map_or(LlvmType::Other, LlvmType::Scalar),
            IrType::Any(Some(Kind::Integer), _) => LlvmType::Any(Range::Integer),
            IrType::Any(Some(Kind::Float), _) => LlvmType::Any(Range::Float),
            IrType::Any(Some(Kind::Pointer), _) => LlvmType::Any(Range::Pointer),
            IrType::Any(None, Shape::Vector) => LlvmType::Any(Range::Vector),
            IrType::Any(None, _) => LlvmType::Any(Range::Anything),
            IrType::Derived { number, relation } => match (relation, usize::try_from(*number)) {
                (Relation::Same, Ok(number)) => LlvmType::Match(number),
                (Relation::Element, Ok(number)) => LlvmType::Element(number),
                (Relation::SameLength(element), _) => LlvmType::of(element),
                _ => LlvmType::Other,
            },
            IrType::Varargs => LlvmType::Other,
        }
    }

    /// What this type means as the result or an argument of an operation.
    pub fn in_operation(self) -> Option<Type> {
        match self {
            LlvmType::Void => Some(Type::Void),
            LlvmType::Scalar(scalar) => Some(Type::Scalar(scalar)),
            LlvmType::Any(_) | LlvmType::Match(_) | LlvmType::Element(_) => Some(Type::Overload),
            LlvmType::Vector | LlvmType::Pointer | LlvmType::Other => None,
        }
    }
}
