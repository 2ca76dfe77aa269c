//! The types that DXIL operations take and return.

use std::borrow::Cow;
use std::fmt;

use tdlens_syntax::{Symbol, is_identifier};

use crate::intrinsic::ir_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    F16,
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 8] = [F16, F32, F64, I1, I8, I16, I32, I64];

    pub fn suffix(self) -> &'static str {
        ["f16", "f32", "f64", "i1", "i8", "i16", "i32", "i64"][self as usize]
    }

    /// The type's name in LLVM IR.
    pub fn name(self) -> &'static str {
        ["half", "float", "double", "i1", "i8", "i16", "i32", "i64"][self as usize]
    }

    /// The `Half` of `HalfTy` and `ResRetHalfTy`.
    fn stem(self) -> &'static str {
        ["Half", "Float", "Double", "Int1", "Int8", "Int16", "Int32", "Int64"][self as usize]
    }

    pub fn bits(self) -> usize {
        [16, 32, 64, 1, 8, 16, 32, 64][self as usize]
    }

    pub fn is_float(self) -> bool {
        matches!(self, F16 | F32 | F64)
    }

    pub fn find(spelling: fn(Scalar) -> &'static str, word: &str) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|&scalar| spelling(scalar) == word)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Vector {
    pub element: Scalar,
    /// `None` stands for every length that DXIL allows, and is shown as `N`.
    pub length: Option<u16>,
}

impl Vector {
    /// The lengths that the `N` of a vector overload stands for.
    pub const LENGTHS: &str = "N is 2 to 1024";

    fn suffix(self) -> String {
        let length = self.length.map_or("<N>".to_owned(), |length| length.to_string());
        format!("v{length}{}", self.element.suffix())
    }
}

/// A struct that does not vary with the overload.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    record: &'static str,
    /// The struct's name in IR, without the prefix `dx.types.`.
    name: &'static str,
    /// Empty for a handle, which holds one pointer.
    fields: &'static [Scalar],
}

static STRUCTS: [Struct; 12] = [
    Struct { record: "ResBindTy", name: "ResBind", fields: &[I32, I32, I32, I8] },
    Struct { record: "ResPropsTy", name: "ResourceProperties", fields: &[I32, I32] },
    Struct { record: "SplitDoubleTy", name: "splitdouble", fields: &[I32, I32] },
    Struct { record: "BinaryWithCarryTy", name: "i32c", fields: &[I32, I1] },
    Struct { record: "DimensionsTy", name: "Dimensions", fields: &[I32; 4] },
    Struct { record: "TwoI32Ty", name: "twoi32", fields: &[I32, I32] },
    // LLVM has no records for these yet.
    Struct { record: "SamplePosTy", name: "SamplePos", fields: &[F32, F32] },
    Struct { record: "NodeInfoTy", name: "NodeInfo", fields: &[I32, I32] },
    Struct { record: "NodeRecordInfoTy", name: "NodeRecordInfo", fields: &[I32, I32] },
    Struct { record: "NodeHandleTy", name: "NodeHandle", fields: &[] },
    Struct { record: "NodeRecordHandleTy", name: "NodeRecordHandle", fields: &[] },
    Struct { record: "HitObjectTy", name: "HitObject", fields: &[] },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// Stands for each of the operation's overloads.
    Overload,
    Scalar(Scalar),
    ResRet(Scalar),
    CBufRet(Scalar),
    Four(Scalar),
    Handle,
    Struct(&'static Struct),
    Pointer,
    GroupSharedPointer,
    Vector(Vector),
    ResRetVector(Vector),
    /// Any `%dx.types.LinAlgMatrixX`.
    Matrix,
    /// Any struct of the shader's own, passed by value.
    OwnStruct,
    /// Any struct of the shader's own, passed by pointer.
    OwnStructPointer,
    /// A type in DXIL's table for which tdlens knows no record of LLVM's.
    Foreign(Symbol),
    /// A record that tdlens does not know. It is never compared with another type, and has no suffix.
    Unknown(Symbol),
}

impl Type {
    /// The type that the `DXILOpParamType` with this name stands for.
    pub fn of_record(name: &str) -> Type {
        let scalar = |prefix: &str| Scalar::find(Scalar::stem, name.strip_prefix(prefix)?.strip_suffix("Ty")?);
        match name {
            "OverloadTy" => Type::Overload,
            "VoidTy" => Type::Void,
            "HandleTy" => Type::Handle,
            "Fouri32s" => Type::Four(I32),
            "PointerTy" => Type::Pointer,
            _ => (scalar("").map(Type::Scalar))
                .or_else(|| scalar("ResRet").map(Type::ResRet))
                .or_else(|| scalar("CBufRet").map(Type::CBufRet))
                .or_else(|| STRUCTS.iter().find(|each| each.record == name).map(Type::Struct))
                .unwrap_or_else(|| Type::Unknown(Symbol::new(name))),
        }
    }

    /// The type that a word in DXIL's table stands for. `None` if the text is not a valid word.
    pub fn of_table(word: &str) -> Option<Type> {
        is_word(word.trim_end_matches('*')).then(|| match word {
            "matrix" => Type::Matrix,
            "object" => Type::OwnStruct,
            "udt" => Type::OwnStructPointer,
            "void" => Type::Void,
            "Handle" => Type::Handle,
            "fouri32" => Type::Four(I32),
            _ if word.ends_with('*') => Type::Pointer,
            _ => (Scalar::find(Scalar::name, word).or_else(|| Scalar::find(Scalar::suffix, word)).map(Type::Scalar))
                .or_else(|| STRUCTS.iter().find(|each| each.name == word).map(Type::Struct))
                .unwrap_or_else(|| Type::Foreign(Symbol::new(word))),
        })
    }

    /// The name of the type's `DXILOpParamType` record.
    pub fn record(self) -> Option<String> {
        Some(match self {
            Type::Void => "VoidTy".into(),
            Type::Overload => "OverloadTy".into(),
            Type::Scalar(scalar) => format!("{}Ty", scalar.stem()),
            Type::ResRet(scalar) => format!("ResRet{}Ty", scalar.stem()),
            Type::CBufRet(scalar) => format!("CBufRet{}Ty", scalar.stem()),
            Type::Four(I32) => "Fouri32s".into(),
            Type::Handle => "HandleTy".into(),
            Type::Struct(known) => known.record.into(),
            Type::Unknown(name) => name.to_string(),
            Type::Pointer => "PointerTy".into(),
            _ => return None,
        })
    }

    pub fn is_unknown(self) -> bool {
        matches!(self, Type::Unknown(_))
    }

    /// Whether both types are known and differ.
    pub fn differs_from(self, other: Type) -> bool {
        self != other && !self.is_unknown() && !other.is_unknown()
    }

    /// The scalar that stands for this type in a suffix.
    pub fn element(self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) | Type::ResRet(scalar) | Type::CBufRet(scalar) | Type::Four(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The element of a struct such as `ResRet.f32`, or else the type itself.
    pub fn bare(self) -> Type {
        self.element().map_or(self, Type::Scalar)
    }

    /// The suffix that this type adds to a function's name as an overload, with any variable part in angle brackets.
    /// `None` for a type that cannot be an overload, and for a type that tdlens does not know.
    pub fn suffix(self) -> Option<Cow<'static, str>> {
        Some(match self {
            Type::Vector(vector) => vector.suffix().into(),
            Type::Matrix => "m<X>".into(),
            Type::OwnStruct | Type::OwnStructPointer => "<struct>".into(),
            Type::Foreign(name) => name.as_str().into(),
            _ => self.element()?.suffix().into(),
        })
    }

    /// A type that tdlens does not know is assumed to be a valid overload.
    pub fn can_be_overload(self) -> bool {
        self.is_unknown() || self.suffix().is_some()
    }

    /// The fields of a struct of scalars. `None` for any other type.
    pub fn fields(self) -> Option<Vec<Scalar>> {
        match self {
            Type::ResRet(scalar) => Some(vec![scalar, scalar, scalar, scalar, I32]),
            Type::CBufRet(scalar) => Some(vec![scalar; 128 / scalar.bits().max(8)]),
            Type::Four(scalar) => Some(vec![scalar; 4]),
            Type::Struct(known) => Some(known.fields.to_vec()).filter(|fields| !fields.is_empty()),
            _ => None,
        }
    }

    /// The line of LLVM IR that defines the type. `None` if the type needs no definition.
    pub fn definition(self) -> Option<String> {
        match self {
            Type::Handle | Type::Struct(Struct { fields: [], .. }) => Some(format!("{self} = type {{ ptr }}")),
            // llvm-as takes no opaque type as an argument.
            Type::Foreign(_) | Type::Unknown(_) => Some(format!("{self} = type {{}} ; layout unknown")),
            _ => {
                let fields = crate::prose::commas(self.fields()?.into_iter().map(Scalar::name));
                Some(format!("{self} = type {{ {fields} }}"))
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Type::Void => f.write_str("void"),
            Type::Overload => f.write_str("OverloadTy"),
            Type::Scalar(scalar) => f.write_str(scalar.name()),
            Type::ResRet(scalar) => write!(f, "%dx.types.ResRet.{}", scalar.suffix()),
            Type::CBufRet(scalar) if scalar.bits() == 16 => write!(f, "%dx.types.CBufRet.{}.8", scalar.suffix()),
            Type::CBufRet(scalar) => write!(f, "%dx.types.CBufRet.{}", scalar.suffix()),
            Type::Four(scalar) => write!(f, "%dx.types.four{}", scalar.suffix()),
            Type::Handle => f.write_str("%dx.types.Handle"),
            Type::Struct(known) => write!(f, "%dx.types.{}", known.name),
            Type::Pointer | Type::OwnStructPointer => f.write_str("ptr"),
            Type::GroupSharedPointer => f.write_str("ptr addrspace(3)"),
            Type::Vector(Vector { element, length: Some(length) }) => write!(f, "<{length} x {}>", element.name()),
            Type::Vector(Vector { element, length: None }) => write!(f, "<N x {}>", element.name()),
            Type::ResRetVector(vector) => write!(f, "%dx.types.ResRet.{}", vector.suffix()),
            Type::Matrix => f.write_str("%dx.types.LinAlgMatrix<X>"),
            Type::OwnStruct => f.write_str("%<struct>"),
            Type::Foreign(name) => write!(f, "%{}", ir_name(&format!("dx.types.{name}"))),
            Type::Unknown(name) => write!(f, "%{}", ir_name(name.as_str())),
        }
    }
}

/// Whether a text is valid as a word in DXIL's table. The check is strict because fixes and completions copy these
/// words into source files.
pub fn is_word(text: &str) -> bool {
    is_identifier(text) || (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic()))
}
