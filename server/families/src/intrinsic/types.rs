//! Reads `LLVMType` records, in the forms of all supported LLVM releases, as types of IR.

use std::fmt;

use tdlens_records::Record;

use crate::query;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IrType {
    Fixed(Concrete),
    /// An overloaded type. The caller chooses it, and it becomes a suffix of the function's name.
    Any(Option<Kind>, Shape),
    /// A type that is computed from the overloaded type with this number.
    Derived {
        number: i64,
        relation: Relation,
    },
    Varargs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Either,
    Vector,
    Scalar,
}

/// How a derived type is computed from the overloaded type that it refers to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Element,
    /// The given type, or a vector of it with as many elements as the overloaded type.
    SameLength(Box<IrType>),
    Extended,
    Truncated,
    /// A vector with 1/n of the elements.
    Part(u32),
    /// A vector of the same size with n times the elements.
    Subdivided(u32),
    Integers,
    /// A vector of as many pointers. This type is itself overloaded, and in LLVM 24 it has a number of its own.
    Pointers {
        is_numbered: bool,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Concrete {
    pub element: Element,
    /// `None` for a scalar.
    pub length: Option<u32>,
    pub is_scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    Void,
    Integer(u32),
    Float(&'static Float),
    /// A pointer in the given address space.
    Pointer(i64),
    /// Any other known type, as IR writes it.
    Opaque(&'static str),
    /// The name of a value type that tdlens does not know. Such a type causes no finding.
    Unknown(String),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Float {
    pub name: &'static str,
    suffix: &'static str,
    bits: u32,
}

static FLOATS: [Float; 7] = [
    Float { name: "half", suffix: "f16", bits: 16 },
    Float { name: "float", suffix: "f32", bits: 32 },
    Float { name: "double", suffix: "f64", bits: 64 },
    Float { name: "fp128", suffix: "f128", bits: 128 },
    Float { name: "bfloat", suffix: "bf16", bits: 16 },
    Float { name: "x86_fp80", suffix: "f80", bits: 80 },
    Float { name: "ppc_fp128", suffix: "ppcf128", bits: 128 },
];

impl IrType {
    /// `None` for a record that is not an `LLVMType`, or that has an error.
    pub fn read(record: Record<'_>) -> Option<IrType> {
        if !record.is_a("LLVMType") {
            return None;
        }
        if let Some(number) = ["OverloadIndex", "Number"].iter().find_map(|field| record.get(field)?.as_int()) {
            return Some(IrType::Derived { number, relation: relation(record)? });
        }
        let name = record.name();
        let own = name.strip_prefix("llvm_").and_then(|rest| rest.strip_suffix("_ty"));
        let value_type = record.get("VT").and_then(|it| it.as_record()).map(|it| it.name());
        let encoding = record.get("Sig").and_then(|it| it.as_list()).unwrap_or_default();
        let code = |index: usize| encoding.get(index).and_then(|it| it.as_int());
        // In LLVM 24 the encoding of an overloaded type ends with a constraint: the kind in the low four bits, and the
        // shape above them.
        if let Some(constraint) = code(2).filter(|_| record.is_a("LLVMAnyType")) {
            let kind =
                [Kind::Integer, Kind::Float, Kind::Pointer].into_iter().zip(1..).find(|it| it.1 == constraint & 15);
            let shape = [Shape::Vector, Shape::Scalar].into_iter().zip(1..).find(|it| it.1 == constraint >> 4);
            return Some(IrType::Any(kind.map(|it| it.0), shape.map_or(Shape::Either, |it| it.0)));
        }
        let is_overloaded = query::flag(record, "isAny");
        let has_target_types = record.unit().version().has_wasm_target_types();
        Some(match value_type.as_deref().or(own).unwrap_or(&name) {
            _ if own == Some("vararg") => IrType::Varargs,
            "iAny" | "anyint" => IrType::Any(Some(Kind::Integer), Shape::Either),
            "fAny" | "anyfloat" => IrType::Any(Some(Kind::Float), Shape::Either),
            "pAny" | "iPTRAny" | "anyptr" => IrType::Any(Some(Kind::Pointer), Shape::Scalar),
            "vAny" | "anyvector" => IrType::Any(None, Shape::Vector),
            word if is_overloaded || word.eq_ignore_ascii_case("any") => IrType::Any(None, Shape::Either),
            "iPTR" | "ptr" => IrType::Fixed(Element::Pointer(code(1).unwrap_or(0)).into()),
            "externref" if has_target_types => IrType::Fixed(Element::Opaque("target(\"wasm.externref\")").into()),
            "funcref" if has_target_types => IrType::Fixed(Element::Opaque("target(\"wasm.funcref\")").into()),
            word => IrType::Fixed(Concrete::named(word)),
        })
    }

    /// Whether the type adds a suffix to the function's name.
    pub fn is_overloaded(&self) -> bool {
        matches!(self, IrType::Any(..) | IrType::Derived { relation: Relation::Pointers { .. }, .. })
    }

    /// The numbers of the overloaded types that this type is derived from.
    pub fn numbers(&self) -> Vec<i64> {
        match self {
            IrType::Derived { number, relation: Relation::SameLength(inner) } => {
                [vec![*number], inner.numbers()].concat()
            }
            IrType::Derived { number, .. } => vec![*number],
            _ => Vec::new(),
        }
    }
}

fn relation(record: Record<'_>) -> Option<Relation> {
    let classes = record.superclasses();
    let class = *classes.last()?;
    let second_argument = || record.arguments().get(1).copied().or_else(|| record.argument(class, 1));
    Some(match class.name() {
        "LLVMMatchType" => Relation::Same,
        "LLVMVectorElementType" => Relation::Element,
        "LLVMScalarOrSameVectorWidth" => Relation::SameLength(Box::new(IrType::read(second_argument()?.as_record()?)?)),
        "LLVMExtendedType" => Relation::Extended,
        "LLVMTruncatedType" => Relation::Truncated,
        "LLVMHalfElementsVectorType" => Relation::Part(2),
        "LLVMOneNthElementsVectorType" => {
            let part = second_argument()?.as_int().and_then(|it| u8::try_from(it).ok()).filter(|&it| it > 0);
            part.map_or(Relation::Unknown, |part| Relation::Part(part.into()))
        }
        "LLVMSubdivide2VectorType" => Relation::Subdivided(2),
        "LLVMSubdivide4VectorType" => Relation::Subdivided(4),
        "LLVMVectorOfBitcastsToInt" => Relation::Integers,
        "LLVMVectorOfAnyPointersToElt" => Relation::Pointers { is_numbered: record.get("OverloadIndex").is_some() },
        _ => Relation::Unknown,
    })
}

impl From<Element> for Concrete {
    fn from(element: Element) -> Concrete {
        Concrete { element, length: None, is_scalable: false }
    }
}

impl Concrete {
    /// Parses the name of a value type, such as `nxv4f32`, or of a scalar type of IR.
    pub fn named(word: &str) -> Concrete {
        let vector = word.strip_prefix("nx").unwrap_or(word).strip_prefix('v').and_then(|rest| {
            let (length, element) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
            Some((length.parse().ok()?, element))
        });
        match (word, vector) {
            ("x86mmx", _) => Concrete::named("v1i64"),
            (_, Some((length, element))) => {
                Concrete { element: Element::named(element), length: Some(length), is_scalable: word.starts_with("nx") }
            }
            _ => Element::named(word).into(),
        }
    }

    /// The suffix that the type adds to the name of an overloaded intrinsic.
    pub fn suffix(&self) -> String {
        let element = match &self.element {
            Element::Float(float) => float.suffix.to_owned(),
            Element::Pointer(space) => format!("p{space}"),
            other => other.to_string(),
        };
        let scale = if self.is_scalable { "nx" } else { "" };
        self.length.map_or(element.clone(), |length| format!("{scale}v{length}{element}"))
    }
}

impl Element {
    fn named(word: &str) -> Element {
        let integer = word.strip_prefix('i').and_then(|bits| bits.parse().ok()).map(Element::Integer);
        let float = FLOATS.iter().find(|it| it.suffix == word || it.name == word).map(Element::Float);
        integer.or(float).unwrap_or_else(|| match word {
            "isVoid" | "void" => Element::Void,
            "externref" => Element::Pointer(10),
            "funcref" => Element::Pointer(20),
            "OtherVT" => Element::Opaque("{}"),
            "MetadataVT" => Element::Opaque("metadata"),
            "token" => Element::Opaque("token"),
            "x86amx" => Element::Opaque("x86_amx"),
            "aarch64svcount" => Element::Opaque("target(\"aarch64.svcount\")"),
            _ => Element::Unknown(word.to_owned()),
        })
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Element::Integer(_) => Some(Kind::Integer),
            Element::Float(_) => Some(Kind::Float),
            Element::Pointer(_) => Some(Kind::Pointer),
            _ => None,
        }
    }

    pub fn bits(&self) -> Option<u32> {
        match self {
            Element::Integer(bits) => Some(*bits),
            Element::Float(float) => Some(float.bits),
            _ => None,
        }
    }

    /// The integer or floating-point type of another width.
    pub fn resized(&self, new: impl Fn(u32) -> u32) -> Option<Element> {
        let bits = new(self.bits()?);
        match self {
            Element::Float(_) => FLOATS.iter().find(|it| it.bits == bits).map(Element::Float),
            _ => Some(Element::Integer(bits)),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Element::Void => f.write_str("void"),
            Element::Integer(bits) => write!(f, "i{bits}"),
            Element::Float(float) => f.write_str(float.name),
            Element::Pointer(0) => f.write_str("ptr"),
            Element::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Element::Opaque(text) => f.write_str(text),
            Element::Unknown(name) => write!(f, "%{}", super::declaration::ir_name(name)),
        }
    }
}

impl fmt::Display for Concrete {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.length {
            Some(length) if self.is_scalable => write!(f, "<vscale x {length} x {}>", self.element),
            Some(length) => write!(f, "<{length} x {}>", self.element),
            None => self.element.fmt(f),
        }
    }
}
