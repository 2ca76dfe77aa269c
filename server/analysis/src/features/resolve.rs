//! Finds the references, names and records at a place in the text. Most features start from these helpers.

use tdlens_records::{Record, Records, Reference, Target, TargetKind};
use tdlens_syntax::ast::{Def, Defm, ExprKind, Statement, StatementKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{FileId, Location, Operator, Span, Unit};

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The references at the name under the cursor. There can be several: one outer `let` may set the fields of several
/// classes, and one `def` in a loop declares several records.
pub(super) fn references_at(records: &Records, file: FileId, offset: u32) -> Vec<Reference<'_>> {
    let is_here = |at: Location| at.file == file && at.span.touches(offset);
    let mut found: Vec<_> = records.references().filter(|each| is_here(each.location)).collect();
    // Prefer the shortest span, so that a variable inside a pasted name wins over the whole name.
    let best = found.iter().map(|each| each.location.span).min_by_key(|span| (span.end == offset, span.range().len()));
    found.retain(|each| Some(each.location.span) == best);
    found
}

/// Whether two targets are one thing to the user. A class may be declared before it is defined, and the name in a `def`
/// stands for all the records that the statement makes.
pub(super) fn is_same(unit: &Unit, a: Target, b: Target) -> bool {
    let (here, there) = (a.declaration, b.declaration);
    a.kind == b.kind
        && match (a.kind, a.record, b.record) {
            (TargetKind::Def, Some(a), Some(b)) => a == b,
            (TargetKind::Class, ..) => unit.text(here) == unit.text(there),
            _ => here.span == there.span && unit.source(here.file).path() == unit.source(there.file).path(),
        }
}

/// The name that a statement declares. For a `def` or `defm` without a name, its keyword.
pub(super) fn name_span(statement: &Statement) -> Span {
    let keyword = |word: &str| Span::new(statement.span.start, statement.span.start + word.len() as u32);
    match &statement.kind {
        StatementKind::Def(Def { name, .. }) => name.as_ref().map_or(keyword("def"), |name| name.span),
        StatementKind::Defm(Defm { name, .. }) => name.as_ref().map_or(keyword("defm"), |name| name.span),
        StatementKind::Class(it) => it.name.span,
        StatementKind::Multiclass(it) => it.name.span,
        StatementKind::Defset(it) => it.name.span,
        StatementKind::Foreach(it) => it.variable.span,
        _ => statement.span,
    }
}

/// The [`name_span`] of a `def` or `defm`, and `None` for any other statement.
pub(super) fn def_name_span(statement: &Statement) -> Option<Span> {
    matches!(statement.kind, StatementKind::Def(_) | StatementKind::Defm(_)).then(|| name_span(statement))
}

/// The locations of the names in the statements that made a record: its `defm`s, outermost first, and then its `def`.
/// Never empty.
pub(crate) fn makers(unit: &Unit, record: Record<'_>) -> Vec<Location> {
    if record.is_class_value() {
        return vec![record.location()];
    }
    let places = record.step_locations().into_iter().rev().chain([record.statement()]);
    let name_of_statement = |at: Location| Some(Location { span: def_name_span(unit.statement_at(at)?)?, ..at });
    let mut names: Vec<_> = places.filter_map(name_of_statement).collect();
    if names.is_empty() {
        names.push(record.location());
    }
    names
}

/// The same location in another root, if that root has the file with the same text.
pub(super) fn in_other_root(from: &Records, to: &Records, at: Location) -> Option<Location> {
    let source = from.unit().source(at.file);
    let file = if std::ptr::eq(from, to) { at.file } else { to.unit().find(source.path())? };
    let other = to.unit().source(file);
    (std::sync::Arc::ptr_eq(source, other) || source.text() == other.text()).then_some(Location { file, ..at })
}

/// The defs that a statement gives values to. For a class, these are the defs that derive from it.
pub(super) fn defs_of<'a>(records: &'a Records, file: FileId, statement: &Statement) -> Vec<Record<'a>> {
    match &statement.kind {
        StatementKind::Class(class) => {
            records.class(class.name.symbol.as_str()).map_or(Vec::new(), |it| it.instances())
        }
        _ => records.defs_from(Location { file, span: statement.span }),
    }
}

/// The def named by the string under the cursor, if that is the operand of `!cast` or `!exists`.
pub(super) fn def_named_by_string<'a>(records: &'a Records, nodes: &[Node<'_>]) -> Option<(Span, Record<'a>)> {
    let [.., Node::Expr(call), Node::Expr(operand)] = nodes else { return None };
    let (ExprKind::Call(call), ExprKind::String(name)) = (&call.kind, &operand.kind) else { return None };
    matches!(call.operator, Some(Operator::Cast | Operator::Exists)).then_some((operand.span, records.def(name)?))
}
