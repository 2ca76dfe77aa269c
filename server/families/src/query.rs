//! Reads records by the name of a class or field. A class or field that the root lacks counts as empty.

use tdlens_records::{Class, Record, Records, Traced, Value};

/// The class, if the root defines it with all of the fields.
pub fn class_with<'a>(records: &'a Records, name: &str, fields: &[&str]) -> Option<Class<'a>> {
    records.class(name).filter(|&class| has_fields(class, fields))
}

pub fn has_fields(class: Class<'_>, fields: &[&str]) -> bool {
    fields.iter().all(|field| class.field(field).is_some())
}

/// The defs that derive from the class, in order of definition.
pub fn instances<'a>(records: &'a Records, class: &str) -> Vec<Record<'a>> {
    records.class(class).map(|class| class.instances()).unwrap_or_default()
}

/// The list of fields that the table gives for the first of its classes that the record derives from.
pub fn fields_by_class<'a>(record: Record<'_>, table: &[(&str, &'a [&'a str])]) -> Option<&'a [&'a str]> {
    table.iter().find(|(class, _)| record.is_a(class)).map(|&(_, fields)| fields)
}

pub fn elements<'a>(record: Record<'a>, field: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
    record.get(field).and_then(Value::elements).into_iter().flatten()
}

/// The elements of a list field, each traced to where it was written.
pub fn traced_elements<'a>(record: Record<'a>, field: &str) -> Vec<Traced<'a>> {
    record.trace(field).map(|list| list.elements()).unwrap_or_default()
}

pub fn traced_element<'a>(record: Record<'a>, field: &str, index: usize) -> Option<Traced<'a>> {
    traced_elements(record, field).into_iter().nth(index)
}

pub fn text(record: Record<'_>, field: &str) -> String {
    record.get(field).and_then(Value::as_str).unwrap_or_default().into_owned()
}

pub fn flag(record: Record<'_>, field: &str) -> bool {
    record.get(field).and_then(Value::as_bool).unwrap_or_default()
}
