//! Completion and go to definition for the `$name`s of instructions, patterns and MLIR operations, in dags and inside
//! strings.

use tdlens_families::{declared_names, name_declarations};
use tdlens_records::{Record, Records};
use tdlens_syntax::ast::ExprKind;
use tdlens_syntax::visit::{Node, path_to, statements};
use tdlens_syntax::{FileId, Location, Span};

use super::Definition;
use super::resolve::{defs_of, is_word_character};

/// How many records of a statement are searched. A class may have thousands, but they declare their names in only a few
/// places.
const MAX_RECORDS: usize = 64;

/// If the text ends in `$name` or `${name`, returns the offset at which the name starts.
pub(super) fn start_of_name(before: &str) -> Option<u32> {
    let head = before.trim_end_matches(is_word_character);
    (head.ends_with('$') || head.ends_with("${")).then_some(head.len() as u32)
}

fn records_at(records: &Records, file: FileId, offset: u32) -> Vec<Record<'_>> {
    let nodes = path_to(&records.unit().file(file).statements, offset);
    let mut defs = statements(&nodes).next().map(|statement| defs_of(records, file, statement)).unwrap_or_default();
    defs.truncate(MAX_RECORDS);
    defs
}

/// The `$name`s declared by the records that the statement at the offset contributes to.
pub(super) fn names_at(records: &Records, file: FileId, offset: u32) -> Vec<String> {
    records_at(records, file, offset).into_iter().flat_map(declared_names).collect()
}

pub(super) fn definition(records: &Records, file: FileId, offset: u32) -> Option<Definition> {
    let (unit, text) = (records.unit(), records.unit().source(file).text());
    let Node::Expr(around) = path_to(&unit.file(file).statements, offset).pop()? else { return None };
    matches!(around.kind, ExprKind::String(_) | ExprKind::Code(_) | ExprKind::Dag(_)).then_some(())?;
    let rest = text.get(offset as usize..)?;
    let end = text.len() - rest.strip_prefix('$').unwrap_or(rest).trim_start_matches(is_word_character).len();
    let origin = Span::new(start_of_name(&text[..end])?, end as u32);
    let declarations = |record| name_declarations(unit, record, &text[origin.range()]);
    let mut targets: Vec<Location> = records_at(records, file, offset).into_iter().flat_map(declarations).collect();
    targets.sort();
    targets.dedup();
    (!targets.is_empty()).then_some(Definition { origin, targets })
}
