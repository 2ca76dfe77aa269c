//! Chooses the header and the fields that are shown for an added or removed record.

use tdlens_records::{Dag, Field, Record, Value};
use tdlens_syntax::Unit;

use super::Difference;
use super::fields::{MAX_PARTS, VALUE_WIDTH, WithParts};
use crate::Analysis;
use crate::features::describe::{LINE_WIDTH, cut, def_header, excerpt};
use crate::features::value_origin::{ValueOrigin, is_blank};
use crate::features::values::{Written, name_of, show};

/// Returns `def Name : Parents` or `Class<arguments>`. If no field of a named record is shown, only the arguments of
/// its parents are left to check, so its statement is returned as written.
pub(super) fn header(unit: &Unit, record: Record<'_>, has_fields: bool) -> String {
    let at = record.statement();
    if record.is_class_value() {
        name_of(record, 3 * LINE_WIDTH)
    } else if has_fields || record.is_anonymous() || !record.step_locations().is_empty() {
        def_header(record)
    } else {
        excerpt(unit.source(at.file), at.span, 3 * LINE_WIDTH).trim_end_matches(';').to_owned()
    }
}

/// The fields that a reviewer checks in a record of this kind. `with_own` adds the fields that the record's own
/// statement sets.
pub(super) fn fields(analysis: &Analysis, side: usize, record: Record<'_>, with_own: bool) -> Vec<WithParts> {
    let families = &analysis.families;
    let keys = match families.signature_fields(record) {
        Some(_) => families.described_fields(record),
        None => families.key_fields(record).to_vec(),
    };
    let mut fields = Vec::from_iter(keys.iter().filter_map(|name| record.field(name)));
    fields.retain(|field| !is_empty(field.value));
    if with_own {
        let is_own = |field: &Field<'_>| {
            let origin = record.trace(field.name).map(|traced| ValueOrigin::of(record, field, &traced));
            origin == Some(ValueOrigin::Record)
        };
        fields.extend(record.fields().into_iter().filter(|field| !keys.contains(&field.name) && is_own(field)));
    }
    let outline = |field: Field<'_>| {
        let whole = Difference::of_side(side, field.name.into(), show(field.value, VALUE_WIDTH));
        let written = Written { value: field.value, trace: with_own.then(|| record.trace(field.name)).flatten() };
        let parts = pieces(field.name, written, keys.contains(&field.name));
        let parts = parts.into_iter().map(|(name, text)| Difference::of_side(side, name, text));
        let parts = parts.filter(|part| *part != whole).collect();
        (whole, parts)
    };
    fields.into_iter().map(outline).collect()
}

/// Splits a long list or operand list into its members. Code or prose on several lines is joined into one line and cut.
fn pieces(name: &str, written: Written<'_>, is_key: bool) -> Vec<(String, String)> {
    let whole = show(written, VALUE_WIDTH);
    let is_long = whole.len() > LINE_WIDTH;
    if let Some(elements) = written.elements().filter(|all| is_long && all.iter().any(|it| !is_name(it))) {
        let piece = |(index, element)| (format!("{name}[{index}]"), show(element, VALUE_WIDTH));
        elements.into_iter().enumerate().take(MAX_PARTS).map(piece).collect()
    } else if let Some(dag) = written.value.as_dag().filter(|dag| is_long && is_operand_list(dag)) {
        let piece =
            |(value, operand): (_, Option<_>)| Some((format!("{name}[${}]", operand?), show(value, VALUE_WIDTH)));
        dag.arguments.into_iter().take(MAX_PARTS).filter_map(piece).collect()
    } else if let Some(text) = written.value.as_str().filter(|text| written.value.is_code() && text.contains('\n')) {
        let words = Vec::from_iter(text.split_whitespace()).join(" ");
        vec![(name.into(), format!("[{{ {} }}]", cut(&words, if is_key { VALUE_WIDTH } else { LINE_WIDTH })))]
    } else {
        vec![(name.into(), whole)]
    }
}

/// Whether the value is not worth showing. Bits are empty only if all are unset, since zeros are an encoding too.
fn is_empty(value: Value<'_>) -> bool {
    match (value.as_bits(), value.as_dag()) {
        (Some(bits), _) => bits.iter().all(|bit| bit.is_unset()),
        (_, Some(dag)) => dag.arguments.is_empty() && is_declaration(&dag),
        _ => is_blank(value),
    }
}

fn is_name(written: &Written<'_>) -> bool {
    written.value.as_int().is_some() || written.value.as_record().is_some_and(|record| !record.is_anonymous())
}

/// Whether the dag only declares named operands, as `(ins I32:$a, I32:$b)` does.
fn is_operand_list(dag: &Dag<'_>) -> bool {
    is_declaration(dag) && !dag.arguments.is_empty() && dag.arguments.iter().all(|(_, name)| name.is_some())
}

/// Whether the dag's operator is a def without classes, such as `ins` or `region`. An operation or an instruction has
/// classes.
fn is_declaration(dag: &Dag<'_>) -> bool {
    dag.operator.as_record().is_some_and(|operator| !operator.has_parents())
}
