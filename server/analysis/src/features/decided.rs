//! Which of a record's fields are worth reading.

use tdlens_records::{Field, Record, Value};
use tdlens_syntax::{Location, Unit};

use super::resolve::statement_at;

/// Tracing a value may search its whole record. With more fields than this, the place of the `let` must do.
const TRACED_FIELDS: usize = 1000;

/// Who gave a field its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Decider {
    /// The `def`, or a `defm` or `let` around it.
    Record,
    Class,
    /// It is what the class that declares it gives to every record.
    Default,
}

/// The record's own fields first, and the defaults last.
pub(crate) fn by_decider<'a>(
    unit: &Unit,
    record: Record<'a>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<(Decider, Field<'a>)> {
    let mut fields = record.fields();
    fields.retain(|field| is_wanted(field.name));
    let is_traced = fields.len() <= TRACED_FIELDS;
    let decider = |field: &Field<'_>| {
        let is_with_declaration = |at: Location| {
            at.file == field.declaration.file
                && statement_at(unit, field.declaration).is_some_and(|class| class.span.covers(at.span))
        };
        match is_traced.then(|| record.trace(field.name)).flatten() {
            Some(traced) if !traced.is_inherited() => Decider::Record,
            None if record.statement().covers(field.set_at) => Decider::Record,
            Some(traced) if traced.is_exact() && is_with_declaration(traced.location()) => Decider::Default,
            _ if is_blank(field.value) => Decider::Default,
            _ => Decider::Class,
        }
    };
    let mut sorted = Vec::from_iter(fields.into_iter().map(|field| (decider(&field), field)));
    sorted.sort_by_key(|&(decider, _)| decider);
    sorted
}

/// Whether it says nothing: `?`, zero, or empty.
pub(crate) fn is_blank(value: Value<'_>) -> bool {
    let is_nothing = |part: &Value<'_>| part.is_unset() || part.as_int() == Some(0);
    is_nothing(&value)
        || value.as_bits().is_some_and(|bits| bits.iter().all(is_nothing))
        || value.as_str().is_some_and(|text| text.is_empty())
        || value.as_list().is_some_and(|elements| elements.is_empty())
}
