//! The parts of a hover that come from evaluation.

use tdlens_families::{groups, markdown};
use tdlens_records::{Record, Records, Target, TargetKind, Value};
use tdlens_syntax::ast::{Block, ExprKind, Item, ItemKind, Name, Statement, StatementKind};
use tdlens_syntax::visit::{Node, statements};
use tdlens_syntax::{FileId, Location, Unit};

use crate::Analysis;
use crate::features::describe::{LINE_WIDTH, count, cut, def_header};
use crate::features::resolve::{defs_of, references_at};
use crate::features::show::{Detail, Printer};
use crate::features::values::show;

const FIELD_LIMIT: usize = 24;
/// The most records or values in one list.
const LIST_LIMIT: usize = 20;
/// The most characters of a value that is shown alone.
const VALUE_WIDTH: usize = 20 * LINE_WIDTH;

/// The record's fields, without the defaults and without the fields that a family's text already describes.
pub(super) fn fields(analysis: &Analysis, record: Record<'_>) -> Option<String> {
    let hidden = &analysis.families.described_fields(record);
    let detail =
        Detail { hidden, shows_defaults: false, max_fields: FIELD_LIMIT, width: 3 * LINE_WIDTH, ..Detail::FULL };
    let mut text = String::new();
    Printer::new(&analysis.records).write_fields(record, detail, "", &mut text);
    let lines = Vec::from_iter(text.lines());
    // Beside a family's own text, omit a block that would only count the defaults.
    (lines.len() > usize::from(!hidden.is_empty() && lines.first()?.starts_with("//")))
        .then(|| markdown::fenced("tablegen", &lines.join("\n")))
}

pub(super) fn records(defs: &[Record<'_>]) -> String {
    if defs.is_empty() {
        return "Yields no records in this root.".to_owned();
    }
    let lines = defs.iter().take(LIST_LIMIT).map(|def| cut(&def_header(*def), LINE_WIDTH));
    format!("Yields {}:\n\n{}", count(defs.len(), "record"), block(lines, defs.len(), "record"))
}

pub(super) fn variable(records: &Records, target: Target) -> Option<String> {
    let name = records.unit().text(target.declaration);
    if target.kind == TargetKind::Defset {
        return values(name, records.globals().filter(|it| it.name == name).map(|it| it.value));
    }
    let scope = scope_of(records.unit(), target.declaration);
    let in_rounds = scope.and_then(|scope| records.with_variable_resolved(target, scope));
    values(name, in_rounds.as_ref().unwrap_or(records).values_of(target))
}

/// The scope of a local `defvar`: the rest of its block, or the `def` that contains it.
fn scope_of(unit: &Unit, variable: Location) -> Option<Location> {
    let nodes = unit.nodes_at(variable);
    let mut around = statements(&nodes);
    let own = around.next()?;
    let span = match own.kind {
        StatementKind::Defvar(_) => {
            let holds_it = |block: &&Block| block.statements.iter().any(|each| each.span == own.span);
            own.span.to(around.next()?.blocks().find(holds_it)?.statements.last()?.span)
        }
        StatementKind::Def(_) => own.span,
        _ => return None,
    };
    Some(Location { span, ..variable })
}

/// The final value of the field under the cursor. In `a.field` it is read from `a`, and otherwise from the defs of the
/// enclosing statement.
pub(super) fn field(records: &Records, file: FileId, nodes: &[Node<'_>], name: &str) -> Option<String> {
    if let Some(Node::Expr(value)) = nodes.last()
        && let ExprKind::Member(member) = &value.kind
    {
        let ExprKind::Identifier(_) = member.0.kind else { return None };
        let target = references_at(records, file, member.0.span.start).first()?.target;
        let owners = match target.kind {
            TargetKind::Def => vec![records.record(target.record?)],
            _ => records.values_of(target).iter().filter_map(|value| value.as_record()).collect(),
        };
        return values(name, owners.iter().filter_map(|owner| owner.get(name)));
    }
    values(name, defs_of(records, file, statements(nodes).next()?).iter().filter_map(|def| def.get(name)))
}

/// The final value of the field, variable or template argument that the expression at the cursor is assigned to.
pub(super) fn enclosing(records: &Records, file: FileId, nodes: &[Node<'_>]) -> Option<String> {
    let start = nodes.iter().position(|node| matches!(node, Node::Expr(_)))?;
    let statement = statements(nodes).next()?;
    let of_field = |name: Name| field(records, file, &nodes[..start], name.symbol.as_str());
    let of_variable = |name: Name| variable(records, references_at(records, file, name.span.start).first()?.target);
    match &nodes[..start] {
        [.., Node::Binding(binding)] => of_field(binding.name),
        [.., Node::Item(Item { kind: ItemKind::Field(it), .. })] => of_field(it.name),
        [.., Node::Item(Item { kind: ItemKind::Defvar(it), .. })] => of_variable(it.name),
        [.., Node::Statement(Statement { kind: StatementKind::Defvar(it), .. })] => of_variable(it.name),
        [.., Node::Statement(Statement { kind: StatementKind::Foreach(it), .. })] => of_variable(it.variable),
        [.., Node::ClassRef(parent), Node::Argument(argument)] => {
            let class = records.class(parent.name.symbol.as_str())?;
            let parameters = class.parameters();
            let index = match argument.name {
                Some(name) => parameters.iter().position(|parameter| parameter.name == name.symbol.as_str())?,
                None => parent.arguments.iter().position(|other| other.value.span == argument.value.span)?,
            };
            let defs = defs_of(records, file, statement);
            values(parameters.get(index)?.name, defs.iter().filter_map(|def| def.argument(class, index)))
        }
        _ => None,
    }
}

fn values<'a>(name: &str, all: impl IntoIterator<Item = Value<'a>>) -> Option<String> {
    let distinct = groups::distinct(all);
    let line = |value: &Value<'_>, width| format!("{name} = {}", show(*value, width));
    match &distinct[..] {
        [] => None,
        [only] => Some(markdown::fenced("tablegen", &line(only, VALUE_WIDTH))),
        many => {
            let lines = many.iter().take(LIST_LIMIT).map(|value| line(value, 2 * LINE_WIDTH));
            Some(format!("Takes {} values:\n\n{}", many.len(), block(lines, many.len(), "value")))
        }
    }
}

/// A code block of the given lines. If there are fewer than `total`, a last line counts the rest.
fn block(lines: impl Iterator<Item = String>, total: usize, noun: &str) -> String {
    let mut lines: Vec<_> = lines.collect();
    if lines.len() < total {
        lines.push(format!("// and {}", count(total - lines.len(), &format!("more {noun}"))));
    }
    markdown::fenced("tablegen", &lines.join("\n"))
}
