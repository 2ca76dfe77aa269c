//! The `LLVMType` records of `Intrinsics.td`, which intrinsics and the older schemas use.

use tdlens_records::Record;

use super::types::Scalar::{self, *};
use super::types::Type;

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
    /// The overloads that it gives a `DXILOpMapping`. Empty where that schema does not say.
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
        let (word, _) = RANGES.iter().find(|(_, range)| {
            let scalars = range.scalars();
            scalars.len() == overloads.len() && scalars.iter().all(|&each| overloads.contains(&Type::Scalar(each)))
        })?;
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
    /// The same as another, by number.
    Match(usize),
    /// The element of another, by number.
    Element(usize),
    Vector,
    Pointer,
    Other,
}

impl LlvmType {
    /// `None` for a record that is no `LLVMType`.
    pub fn read(record: Record<'_>) -> Option<LlvmType> {
        if !record.is_a("LLVMType") {
            return None;
        }
        if record.is_a("LLVMMatchType") {
            return Some(LlvmType::read_match(record).unwrap_or(LlvmType::Other));
        }
        let name = record.name();
        let word = name.strip_prefix("llvm_").and_then(|rest| rest.strip_suffix("_ty")).unwrap_or_default();
        let range = RANGES.iter().find(|(known, _)| *known == word).map(|&(_, range)| LlvmType::Any(range));
        Some(range.or(Scalar::find(Scalar::name, word).map(LlvmType::Scalar)).unwrap_or_else(
            || match word.as_bytes() {
                b"void" => LlvmType::Void,
                b"ptr" => LlvmType::Pointer,
                [b'v', b'0'..=b'9', ..] => LlvmType::Vector,
                _ if record.get("isAny").and_then(|it| it.as_bool()) == Some(true) => LlvmType::Any(Range::Anything),
                _ => LlvmType::Other,
            },
        ))
    }

    fn read_match(mut record: Record<'_>) -> Option<LlvmType> {
        // Once vectors are split, only the element type of this wrapper is left.
        while record.is_a("LLVMScalarOrSameVectorWidth") {
            record = record.arguments().get(1)?.as_record()?;
        }
        if !record.is_a("LLVMMatchType") {
            return LlvmType::read(record);
        }
        let number = usize::try_from(record.get("Number")?.as_int()?).ok()?;
        match record.parents().first()?.name() {
            "LLVMMatchType" => Some(LlvmType::Match(number)),
            "LLVMVectorElementType" => Some(LlvmType::Element(number)),
            _ => None,
        }
    }

    /// What it means as the result or an argument of an operation.
    pub fn in_operation(self) -> Option<Type> {
        match self {
            LlvmType::Void => Some(Type::Void),
            LlvmType::Scalar(scalar) => Some(Type::Scalar(scalar)),
            LlvmType::Any(_) | LlvmType::Match(_) | LlvmType::Element(_) => Some(Type::Overload),
            LlvmType::Vector | LlvmType::Pointer | LlvmType::Other => None,
        }
    }
}
