//! The parts of a hover that come from evaluation.

use rustc_hash::FxHashSet;
use tdlens_dialects::markdown;
use tdlens_records::{Field, Record, Records, Target, TargetKind, Value};
use tdlens_syntax::ast::{Block, ExprKind, Item, ItemKind, Name, Statement, StatementKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{FileId, Location, Unit};

use crate::features::describe::{LINE_WIDTH, count, cut, def_header, position};
use crate::features::resolve::{nodes_at, references_at, statements};
use crate::features::values::show;

const FIELD_LIMIT: usize = 40;
/// Tracing a value may search its whole record. With more fields than this, the place of the `let` must do.
const TRACED_FIELDS: usize = 1000;
/// Records or values in one list.
const LIST_LIMIT: usize = 20;
/// The characters of a value that stands alone.
const VALUE_WIDTH: usize = 20 * LINE_WIDTH;

/// A def's final fields, and where each was set. Of very many, its own come first, and then those that say something.
pub(super) fn fields(unit: &Unit, record: Record<'_>) -> Option<String> {
    let mut fields = record.fields();
    let total = fields.len();
    if total > FIELD_LIMIT {
        let is_inherited = |field: &Field<'_>| match total {
            ..=TRACED_FIELDS => record.trace(field.name).is_none_or(|traced| traced.is_inherited()),
            _ => !record.statement().covers(field.set_at),
        };
        fields.sort_by_cached_key(|field| (is_inherited(field), is_blank(field.value)));
    }
    let lines = fields.iter().take(FIELD_LIMIT).map(|field| {
        let places: Vec<_> = record.places_setting(field.name).into_iter().map(|at| position(unit, at)).collect();
        let places = cut(&places.join(" + "), 3 * LINE_WIDTH);
        (format!("{} {} = {};", field.ty, field.name, show(field.value, 3 * LINE_WIDTH)), places)
    });
    let lines: Vec<_> = lines.collect();
    let width = lines.iter().map(|(line, _)| line.chars().count()).filter(|&width| width < LINE_WIDTH / 2).max();
    let lines = lines.iter().map(|(line, place)| format!("{line:0$} // {place}", width.unwrap_or(0)));
    (total > 0).then(|| block(lines, total, "field"))
}

fn is_blank(value: Value<'_>) -> bool {
    value.is_unset() || value.as_int() == Some(0) || matches!(&*show(value, 2), "\"\"" | "[]")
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
    match target.kind {
        TargetKind::Defset => values(name, records.globals().filter(|it| it.name == name).map(|it| it.value)),
        _ => {
            let scope = scope_of(records.unit(), target.declaration);
            let in_rounds = scope.and_then(|scope| records.with_rounds_of(target, scope));
            values(name, in_rounds.as_ref().unwrap_or(records).values_of(target))
        }
    }
}

/// The text that can see a `defvar` which is not global: the rest of its block, or its def.
fn scope_of(unit: &Unit, variable: Location) -> Option<Location> {
    let nodes = nodes_at(unit, variable);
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

/// The final value of the field under the cursor: in the def before its dot, or in the defs of this statement.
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
    values(name, defs(records, file, statements(nodes).next()?).iter().filter_map(|def| def.get(name)))
}

/// The final value of the field, variable or template argument that the cursor's expression is written for.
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
            let defs = defs(records, file, statement);
            values(parameters.get(index)?.name, defs.iter().filter_map(|def| def.argument(class, index)))
        }
        _ => None,
    }
}

/// The defs that a statement gives values to. For a class, those that derive from it.
fn defs<'a>(records: &'a Records, file: FileId, statement: &Statement) -> Vec<Record<'a>> {
    match &statement.kind {
        StatementKind::Class(class) => {
            records.class(class.name.symbol.as_str()).map_or(Vec::new(), |it| it.instances())
        }
        _ => records.defs_from(Location { file, span: statement.span }),
    }
}

fn values<'a>(name: &str, all: impl IntoIterator<Item = Value<'a>>) -> Option<String> {
    let mut seen = FxHashSet::default();
    let distinct: Vec<_> = all.into_iter().filter(|value| seen.insert(*value)).collect();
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

/// The first lines of `total`.
fn block(lines: impl Iterator<Item = String>, total: usize, noun: &str) -> String {
    let mut lines: Vec<_> = lines.collect();
    if lines.len() < total {
        lines.push(format!("// and {}", count(total - lines.len(), &format!("more {noun}"))));
    }
    markdown::fenced("tablegen", &lines.join("\n"))
}
