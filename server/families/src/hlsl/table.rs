//! The model of an HLSL table: its builtins, and the overloads that Clang's generator expands them to.

use std::fmt;
use std::sync::Arc;

use tdlens_records::RecordId;

use crate::dxil::Row;
use crate::overloads::Excess;
use crate::{Version, prose};

/// The first shader model with 16-bit types.
pub const FIRST_WITH_16_BITS: Version = Version::new(6, 2);

#[derive(Default)]
pub struct Table {
    /// In the order of their definitions.
    pub builtins: Vec<Builtin>,
    /// The builtins that are too large to expand.
    pub refused: Vec<(RecordId, Excess)>,
    /// The builtins with a TableGen error, an unset field or a kind of type that tdlens does not know.
    pub unread: Vec<RecordId>,
}

/// One `HLSLBuiltin` record. Several may declare overloads of one function.
pub struct Builtin {
    pub record: RecordId,
    pub name: String,
    pub result: Slot,
    pub arguments: Vec<Slot>,
    /// `VaryingTypes`, in the generator's order.
    pub types: Vec<Element>,
    pub shapes: Vec<Shape>,
    pub availability: Option<Version>,
    pub is_convergent: bool,
    /// Whether the builtin has no `Body` and no `DetailFunc`, so that a call goes straight to a builtin of Clang.
    pub is_alias: bool,
    /// The DXIL operation that has the function's name.
    pub operation: Option<Arc<Row>>,
    /// The operation that implements the function's group, such as `WavePrefixOp` for `WavePrefixSum`.
    pub group_operation: Option<Arc<Row>>,
}

/// One `HLSLType` record.
pub struct Element {
    pub record: RecordId,
    pub name: Arc<str>,
    /// Whether the type exists only when 16-bit types are enabled.
    pub is_16_bit: bool,
    /// Whether the type has 16 bits when 16-bit types are enabled, and 32 otherwise.
    pub is_conditionally_16_bit: bool,
}

impl Element {
    pub fn shader_model(&self) -> Option<Version> {
        (self.is_16_bit || self.is_conditionally_16_bit).then_some(FIRST_WITH_16_BITS)
    }
}

/// The variants are in the generator's order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    Scalar,
    Vector(u32),
    /// One template for all vectors of more than four elements.
    LongVector,
    Matrix(u32, u32),
}

/// The result or one argument of a builtin.
pub enum Slot {
    Void,
    Fixed(Element, Shape),
    Varying,
    VaryingElement,
    VaryingShape(Element),
}

impl Slot {
    pub fn takes_element(&self) -> bool {
        matches!(self, Slot::Varying | Slot::VaryingElement)
    }

    pub fn takes_shape(&self) -> bool {
        matches!(self, Slot::Varying | Slot::VaryingShape(_))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'a> {
    pub element: &'a str,
    pub shape: Shape,
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.element;
        match self.shape {
            Shape::Scalar => write!(f, "{element}"),
            Shape::Vector(size) => write!(f, "{element}{size}"),
            Shape::LongVector => write!(f, "vector<{element}, N>"),
            Shape::Matrix(rows, columns) => write!(f, "{element}{rows}x{columns}"),
        }
    }
}

impl Builtin {
    /// The result, then the arguments.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        [&self.result].into_iter().chain(&self.arguments)
    }

    /// The number of overloads.
    pub fn count(&self) -> usize {
        self.types.len().max(1) * self.shapes.len()
    }

    /// One overload for each type and shape. Without `VaryingTypes`, the generator still makes one for each shape.
    pub fn overloads(&self) -> impl Iterator<Item = Overload<'_>> {
        let elements = self.types.iter().map(Some).chain(self.types.is_empty().then_some(None));
        elements
            .flat_map(move |element| self.shapes.iter().map(move |&shape| Overload { builtin: self, element, shape }))
    }

    /// The element types that some overload has as a parameter.
    pub fn parameter_elements(&self) -> impl Iterator<Item = &Element> {
        let varying = self.types.iter().filter(|_| self.arguments.iter().any(Slot::takes_element));
        varying.chain(self.arguments.iter().filter_map(|slot| match slot {
            Slot::Fixed(element, _) | Slot::VaryingShape(element) => Some(element),
            _ => None,
        }))
    }

    /// The first shader model in which a shader can call some overload, with or without 16-bit types.
    pub fn first_shader_model(&self) -> Option<Version> {
        self.availability.max(self.overloads().all(Overload::is_guarded).then_some(FIRST_WITH_16_BITS))
    }
}

#[derive(Clone, Copy)]
pub struct Overload<'a> {
    pub builtin: &'a Builtin,
    pub element: Option<&'a Element>,
    pub shape: Shape,
}

impl<'a> Overload<'a> {
    pub fn element_at(self, slot: &'a Slot) -> Option<&'a Element> {
        match slot {
            Slot::Void => None,
            Slot::Fixed(element, _) | Slot::VaryingShape(element) => Some(element),
            Slot::Varying | Slot::VaryingElement => self.element,
        }
    }

    pub fn type_at(self, slot: &'a Slot) -> Type<'a> {
        let element = self.element_at(slot).map_or("", |element| &element.name);
        match slot {
            Slot::Void => Type { element: "void", shape: Shape::Scalar },
            &Slot::Fixed(_, shape) => Type { element, shape },
            Slot::VaryingElement => Type { element, shape: Shape::Scalar },
            Slot::Varying | Slot::VaryingShape(_) => Type { element, shape: self.shape },
        }
    }

    pub fn result(self) -> Type<'a> {
        self.type_at(&self.builtin.result)
    }

    pub fn parameters(self) -> Vec<Type<'a>> {
        self.builtin.arguments.iter().map(|slot| self.type_at(slot)).collect()
    }

    pub fn declaration(self) -> String {
        format!("{} {}({})", self.result(), self.builtin.name, prose::commas(self.parameters()))
    }

    /// The types that decide the guard and the shader model. The generator ignores the type in a `VaryingShape`.
    fn deciding_elements(self) -> impl Iterator<Item = &'a Element> {
        let fixed = self.builtin.slots().filter(|slot| matches!(slot, Slot::Fixed(..)));
        fixed.filter_map(move |slot| self.element_at(slot)).chain(self.element)
    }

    /// Whether the overload is guarded by `__HLSL_ENABLE_16_BIT`.
    pub fn is_guarded(self) -> bool {
        self.deciding_elements().any(|element| element.is_16_bit)
    }

    /// The first shader model that has the overload when 16-bit types are on. `None` if every shader model has it.
    pub fn shader_model(self) -> Option<Version> {
        self.deciding_elements().map(Element::shader_model).fold(self.builtin.availability, Option::max)
    }
}
