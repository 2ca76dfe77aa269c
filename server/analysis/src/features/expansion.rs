//! Counts the records, or a family's functions, that each statement yields. Inlay hints and code lenses show the
//! counts.

use tdlens_syntax::ast::{Statement, StatementKind};
use tdlens_syntax::visit::walk_statements;
use tdlens_syntax::{FileId, Span};

use super::describe::count;
use crate::Analysis;

/// A statement that expands to records or functions, and their number.
pub(super) struct Expansion<'a> {
    pub(super) statement: &'a Statement,
    /// Such as `12 records` or `3 overloads`.
    pub(super) amount: String,
}

/// Each `defm` and `foreach` that yields records, and each statement that yields a family's functions.
pub(super) fn expansions(analysis: &Analysis, file: FileId) -> Vec<Expansion<'_>> {
    let mut functions = analysis.families.expansions(&analysis.records, file);
    functions.sort_by_key(|each| each.statement);
    let steps = analysis.records.defs().filter(|record| !record.is_class_value()).flat_map(|it| it.step_locations());
    let mut steps: Vec<u32> = steps.filter(|step| step.file == file).map(|step| step.span.start).collect();
    steps.sort_unstable();

    let amount = |statement: &Statement| {
        let Span { start, end } = statement.span;
        let before = |offset| functions.partition_point(|each| each.statement.span.start < offset);
        let functions = &functions[before(start)..before(end)];
        let header_end = match &statement.kind {
            StatementKind::Def(_) => start,
            StatementKind::Defm(_) => end,
            StatementKind::Foreach(it) => it.body.statements.first().map_or(end, |first| first.span.start),
            _ => return None,
        };
        let records = steps.partition_point(|&at| at < header_end) - steps.partition_point(|&at| at < start);
        match functions.first() {
            Some(first) => Some(count(functions.iter().map(|each| each.count).sum(), first.noun)),
            None => (records > 0).then(|| count(records, "record")),
        }
    };
    let mut found = Vec::new();
    walk_statements(&analysis.unit().file(file).statements, &mut |statement| {
        found.extend(amount(statement).map(|amount| Expansion { statement, amount }));
    });
    found
}
