//! Builds the [`Table`] from the `HLSLBuiltin` records. Older tables lack some fields, which then count as empty.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tdlens_records::{Record, RecordId, Records, Value};

use super::operation::Operations;
use super::table::{Builtin, Element, Shape, Slot, Table};
use crate::overloads::Excess;
use crate::query::{class_with, elements, flag, text};
use crate::{Settings, Version};

pub const BUILTIN: &str = "HLSLBuiltin";
const MAX_OVERLOADS: usize = 100_000;

/// For each class, the fields that signatures are made of.
pub const FIELDS: [(&str, &[&str]); 4] = [
    (BUILTIN, BUILTIN_FIELDS),
    ("HLSLType", &["Name", "Is16Bit", "IsConditionally16Bit"]),
    ("ShaderModel", &["Major", "Minor"]),
    ("MatDim", &["Rows", "Cols"]),
];

/// The fields of a builtin, in the order in which a fix writes them.
pub const BUILTIN_FIELDS: &[&str] = &[
    "Name",
    "Args",
    "ReturnType",
    "VaryingTypes",
    "VaryingScalar",
    "VaryingVecSizes",
    "VaryingLongVector",
    "VaryingMatDims",
    "IsConvergent",
    "Availability",
];

/// The generator sorts `VaryingTypes` by name into this order. Other types follow as they are listed.
const TYPE_ORDER: [&str; 10] =
    ["half", "int16_t", "uint16_t", "bool", "int", "uint", "int64_t", "uint64_t", "float", "double"];

pub fn table(records: &Records, settings: &Settings) -> Option<Table> {
    let class = class_with(records, BUILTIN, &["Name", "Args", "ReturnType", "VaryingTypes"])?;
    let mut reader = Reader { operations: Operations::new(&settings.opcodes()), names: FxHashMap::default() };
    let (mut table, mut total) = (Table::default(), 0);
    for record in class.instances() {
        // The lists are only counted here, so that a huge list is refused before it is read.
        let length = |field| elements(record, field).count();
        let flags = ["VaryingScalar", "VaryingLongVector"].into_iter().filter(|field| flag(record, field)).count();
        let shapes = flags + length("VaryingVecSizes") + length("VaryingMatDims");
        let count = length("VaryingTypes").max(1).saturating_mul(shapes.max(1));
        let excess = Excess::of_signature(length("Args") + 1, count).or_else(|| {
            total += count;
            (total > MAX_OVERLOADS).then_some(Excess::Table(MAX_OVERLOADS))
        });
        if let Some(excess) = excess {
            table.refused.push((record.id(), excess));
        } else if let Some(builtin) = reader.builtin(record) {
            table.builtins.push(builtin);
        } else {
            table.unread.push(record.id());
        }
    }
    Some(table)
}

struct Reader {
    operations: Operations,
    /// Interns the names of types, so that the builtins which list a type share its name.
    names: FxHashMap<RecordId, Arc<str>>,
}

impl Reader {
    fn builtin(&mut self, record: Record<'_>) -> Option<Builtin> {
        let is_set = |field: &&str| record.get(field).is_none_or(|value| !value.is_unset());
        (!record.is_poisoned() && BUILTIN_FIELDS.iter().all(is_set)).then_some(())?;
        let name = text(record, "Name");
        let types = sorted(elements(record, "VaryingTypes").map(|it| self.element(it)).collect::<Option<_>>()?);
        let mut shapes: Vec<Shape> = vectors(record).chain(matrices(record)).collect::<Option<_>>()?;
        shapes.extend((flag(record, "VaryingScalar") || types.is_empty()).then_some(Shape::Scalar));
        shapes.extend(flag(record, "VaryingLongVector").then_some(Shape::LongVector));
        shapes.sort();
        let availability = record.get("Availability").map_or(Some(Version::default()), shader_model)?;
        Some(Builtin {
            record: record.id(),
            result: self.slot(record.get("ReturnType")?)?,
            arguments: elements(record, "Args").map(|it| self.slot(it)).collect::<Option<_>>()?,
            types,
            shapes,
            availability: Some(availability).filter(|&version| version != Version::default()),
            is_convergent: flag(record, "IsConvergent"),
            is_alias: text(record, "Body").is_empty() && text(record, "DetailFunc").is_empty(),
            operation: self.operations.named(&name),
            group_operation: self.operations.of_group(&name),
            name,
        })
    }

    fn slot(&mut self, value: Value<'_>) -> Option<Slot> {
        let record = value.as_record()?;
        Some(match &*record.name() {
            "VoidTy" => Slot::Void,
            "Varying" => Slot::Varying,
            "VaryingElemType" => Slot::VaryingElement,
            _ if record.is_a("VaryingShape") => Slot::VaryingShape(self.element(record.get("ElementType")?)?),
            _ if record.is_a("VectorType") => {
                Slot::Fixed(self.element(record.get("ElementType")?)?, Shape::Vector(number(record.get("Size")?)?))
            }
            _ => Slot::Fixed(self.element(value)?, Shape::Scalar),
        })
    }

    fn element(&mut self, value: Value<'_>) -> Option<Element> {
        element(value, &mut self.names)
    }
}

pub fn element(value: Value<'_>, names: &mut FxHashMap<RecordId, Arc<str>>) -> Option<Element> {
    let record = value.as_record().filter(|record| record.is_a("HLSLType") && !record.is_poisoned())?;
    Some(Element {
        record: record.id(),
        name: names.entry(record.id()).or_insert_with(|| text(record, "Name").into()).clone(),
        is_16_bit: flag(record, "Is16Bit"),
        is_conditionally_16_bit: flag(record, "IsConditionally16Bit"),
    })
}

pub fn sorted(mut types: Vec<Element>) -> Vec<Element> {
    types.sort_by_key(|element| TYPE_ORDER.iter().position(|&name| name == &*element.name).unwrap_or(usize::MAX));
    types
}

fn vectors(record: Record<'_>) -> impl Iterator<Item = Option<Shape>> {
    elements(record, "VaryingVecSizes").map(|size| Some(Shape::Vector(number(size)?)))
}

fn matrices(record: Record<'_>) -> impl Iterator<Item = Option<Shape>> {
    elements(record, "VaryingMatDims").map(|size| pair(size, ["Rows", "Cols"]).map(|[a, b]| Shape::Matrix(a, b)))
}

fn shader_model(value: Value<'_>) -> Option<Version> {
    pair(value, ["Major", "Minor"]).map(|[major, minor]| Version::new(major, minor))
}

fn pair(value: Value<'_>, [first, second]: [&str; 2]) -> Option<[u32; 2]> {
    let record = value.as_record()?;
    Some([number(record.get(first)?)?, number(record.get(second)?)?])
}

/// The generator keeps the low 32 bits, so it spells a size of -1 as 4294967295.
fn number(value: Value<'_>) -> Option<u32> {
    value.as_int().map(|number| number as u32)
}
