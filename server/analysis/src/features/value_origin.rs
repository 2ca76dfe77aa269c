//! Classifies a record's fields by what gave them their values, so that listings can put the defaults last or omit
//! them.

use tdlens_records::{Field, Record, Traced, Value};
use tdlens_syntax::Location;

/// What gave a field its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ValueOrigin {
    /// The `def`, or a `defm` or `let` around it.
    Record,
    Class,
    /// The value is inherited, and is either blank or written in the class that declares the field.
    Default,
}

impl ValueOrigin {
    pub(crate) fn of(record: Record<'_>, field: &Field<'_>, traced: &Traced<'_>) -> ValueOrigin {
        let is_in_declaring_class = |at: Location| {
            at.file == field.declaration.file
                && record.unit().statement_at(field.declaration).is_some_and(|class| class.span.covers(at.span))
        };
        if !traced.is_inherited() {
            ValueOrigin::Record
        } else if is_blank(field.value) || traced.is_exact() && is_in_declaring_class(traced.location()) {
            ValueOrigin::Default
        } else {
            ValueOrigin::Class
        }
    }
}

/// Whether the value is `?`, zero or empty.
pub(crate) fn is_blank(value: Value<'_>) -> bool {
    let is_nothing = |part: &Value<'_>| part.is_unset() || part.as_int() == Some(0);
    is_nothing(&value)
        || value.as_bits().is_some_and(|bits| bits.iter().all(is_nothing))
        || value.as_str().is_some_and(|text| text.is_empty())
        || value.as_list().is_some_and(|elements| elements.is_empty())
}
