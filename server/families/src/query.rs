//! Reads records by the name of a class or field. A class or field that the root lacks counts as empty.

use tdlens_records::{Record, Records, Value};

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

pub fn text(record: Record<'_>, field: &str) -> String {
    record.get(field).and_then(Value::as_str).unwrap_or_default().into_owned()
}

pub fn flag(record: Record<'_>, field: &str) -> bool {
    record.get(field).and_then(Value::as_bool).unwrap_or_default()
}
