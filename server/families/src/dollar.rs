//! Handles the `$name`s in dags and strings: lists the names that a record declares, finds where a name is written, and
//! builds the findings for unknown and duplicate names.

use std::collections::BTreeSet;

use tdlens_records::{Record, Value};
use tdlens_syntax::{Diagnostic, Fix, Location, Rule, Safety, Span, TokenKind, Unit, tokens};

use crate::FAMILIES;
use crate::groups::distinct;
use crate::prose::code_list;
use crate::words::leading_name;

/// The size above which a dag is not walked. No real dag comes near it, and a dag that shares its parts could take
/// minutes.
pub(crate) const LARGEST_DAG: u32 = 20_000;

fn name_dags(record: Record<'_>) -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(move |family| (family.name_dags)(record)).copied()
}

/// The `$name`s that a record declares: an instruction's operands, the names that a pattern binds, or an MLIR
/// operation's variables.
pub fn declared_names(record: Record<'_>) -> Vec<String> {
    let mut names = Vec::new();
    name_dags(record).filter_map(|field| record.get(field)).for_each(|dag| collect_names(dag, &mut names));
    names.into_iter().filter_map(|name| Some(name.as_str()?.into_owned())).collect()
}

/// Where one of [`declared_names`] is written.
pub fn name_declarations(unit: &Unit, record: Record<'_>, name: &str) -> Vec<Location> {
    name_dags(record).filter_map(|field| find(unit, record, field, name)).collect()
}

/// Appends the names in the dag and in its nested dags.
pub(crate) fn collect_names<'a>(dag: Value<'a>, names: &mut Vec<Value<'a>>) {
    let Some(parts) = dag.dag_parts().filter(|_| dag.size() <= LARGEST_DAG) else { return };
    for (part, name) in parts {
        if !name.is_unset() {
            names.push(name);
        }
        collect_names(part, names);
    }
}

/// Searches the tokens of the expressions that gave the field its value. `part` is given each token's kind and text,
/// and returns the span inside the token to report, if any.
pub(crate) fn find_tokens(
    unit: &Unit,
    record: Record<'_>,
    field: &str,
    part: impl Fn(TokenKind, &str) -> Option<Span>,
) -> Vec<Location> {
    let mut found = Vec::new();
    for at in record.places_setting(field).into_iter().flat_map(|start| record.sources(start)).map(|it| it.location) {
        let text = unit.text(at);
        found.extend(tokens(text).filter_map(|token| {
            let (inside, start) = (part(token.kind, &text[token.span.range()])?, at.span.start + token.span.start);
            Some(Location { span: Span::new(start + inside.start, start + inside.end), ..at })
        }));
    }
    found
}

/// The finding for a name that the record's dags declare twice. The finding points at the second declaration.
pub(crate) fn duplicate_name(
    rule: &'static Rule,
    unit: &Unit,
    record: Record<'_>,
    name: &str,
    message: String,
) -> Diagnostic {
    let is_name =
        |kind, text: &str| (kind == TokenKind::DagName && text[1..] == *name).then(|| Span::of(0..text.len()));
    let places = distinct(name_dags(record).flat_map(|field| find_tokens(unit, record, field, is_name)));
    let finding =
        Diagnostic::new(rule, places.get(1).or(places.first()).copied().unwrap_or(record.location()), message);
    if places.len() > 1 { finding.with_related(places[0], "first declared here") } else { finding }
}

/// The first `$name` or `${name` in the dags and strings that gave the field its value.
fn find(unit: &Unit, record: Record<'_>, field: &str, name: &str) -> Option<Location> {
    let places = find_tokens(unit, record, field, |kind, text| {
        text.match_indices('$').filter(|_| !kind.is_comment()).find_map(|(dollar, _)| {
            let rest = text[dollar + 1..].trim_start_matches('{');
            (leading_name(rest) == name).then(|| Span::of(dollar..text.len() - rest.len() + name.len()))
        })
    });
    places.first().copied()
}

/// The finding for a `$name` that is not declared. The message is `complaint`, followed by the most similar of the
/// `known` names, or by all of them if none is similar.
pub(crate) fn unknown_name(
    rule: &'static Rule,
    (unit, record, field): (&Unit, Record<'_>, &str),
    name: &str,
    known: &[String],
    complaint: String,
) -> Diagnostic {
    let spot = find(unit, record, field, name);
    let location = spot.or_else(|| Some(record.trace(field)?.location())).unwrap_or(record.location());
    // `known` may contain the name itself: the name of a `variable_ops` is declared, but is not an operand.
    let known = Vec::from_iter(known.iter().filter(|other| *other != name).cloned());
    let distances =
        known.iter().map(|other| (strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()), other));
    let is_near =
        |&(distance, other): &(usize, &String)| distance <= name.len().max(other.len()) / 2 || known.len() == 1;
    let nearest = distances.filter(is_near).min_by_key(|&(distance, _)| distance).map(|(_, other)| other);
    let hint = match nearest {
        Some(nearest) => format!("; did you mean `${nearest}`?"),
        None if known.is_empty() => String::new(),
        None => format!("; it has {}", code_list(BTreeSet::from_iter(&known).iter().map(|it| format!("${it}")))),
    };
    let mut finding = Diagnostic::new(rule, location, complaint + &hint);
    if let (Some(spot), Some(nearest)) = (spot, nearest) {
        let own = Location { span: Span { start: spot.span.end - name.len() as u32, ..spot.span }, ..spot };
        finding.fixes.push(Fix::replace(format!("Change to `${nearest}`"), Safety::Guess, own, nearest));
    }
    finding
}
