//! Whole records for the operations of DXIL that a file lacks.

use tdlens_records::Records;
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::{Node, path_to};
use tdlens_syntax::{Location, is_identifier};

use super::model::{List, Model, Position, Schema};
use super::table::{Pattern, Row};
use super::types::Type;
use super::vocabulary::{Vocabulary, version_name};
use crate::DefCompletion;
use crate::edit::{self, Body, Edits};
use crate::prose::{code_list, commas};

/// LLVM's line length.
pub const WIDTH: usize = 80;

const TYPE_CLASS: &str = "DXILOpParamType";

/// A def that an operation needs and the root lacks.
struct Prerequisite {
    name: String,
    class: &'static str,
    arguments: String,
}

pub fn missing_operations(model: &Model, records: &Records) -> Vec<DefCompletion> {
    if model.schema == Schema::Mapping || records.class("DXILOp").is_none_or(|class| class.parameters().len() != 2) {
        return Vec::new();
    }
    let mut bodies = model.operations.iter().rev().filter_map(|it| Body::of(records, records.record(it.origin.record)));
    let indent = bodies.find_map(|body| body.step()).unwrap_or("  ");
    let words = Vocabulary { records, schema: model.schema, planned: &[] };
    let completion = |row: &Row| {
        let name = [row.name.clone(), format!("{}Op", row.name)].into_iter().find(|name| is_free(records, name))?;
        let needed = prerequisites(words, row);
        let planned: Vec<_> = needed.iter().map(|it| it.name.clone()).collect();
        let written = obstacle(row).map_or(Ok(()), Err).and_then(|()| {
            let text = record(Vocabulary { planned: &planned, ..words }, row, &name, indent);
            let insertions = edit::all(needed.iter().map(|it| it.insertion(records)));
            text.zip(insertions).ok_or("this file lacks a stage or a type for it")
        });
        let detail = format!("DXIL opcode {}, dx.op.{}, from DXIL {}", row.opcode, row.class, row.since);
        let (detail, documentation, text, prerequisites) = match written {
            Ok((text, insertions)) => (detail, additions(&needed), Some(text), insertions),
            Err(why) => (format!("{detail}; cannot be written: {why}"), None, None, Vec::new()),
        };
        Some(DefCompletion { label: name, number: row.opcode, detail, documentation, text, prerequisites })
    };
    model.missing().filter_map(completion).collect()
}

pub fn is_free(records: &Records, name: &str) -> bool {
    is_identifier(name)
        && records.def(name).is_none_or(|it| it.is_guess())
        && records.globals().all(|global| global.name != name)
}

/// Why no record of LLVM's schema can stand for the operation.
pub fn obstacle(row: &Row) -> Option<&'static str> {
    let patterns = row.arguments.iter().map(|it| it.pattern).chain([row.result]);
    let is_plain = patterns.filter(|it| it.is_overloaded()).all(|it| it == Pattern::Overload);
    if row.allowed() != row.overloads {
        Some("it has only vector overloads, and `overloads` lists scalars")
    } else if matches!(row.overloads.first(), Some(Type::Foreign(_))) {
        Some("it is overloaded on a type of the shader's own, which `overloads` cannot list")
    } else if row.result == Pattern::Four {
        Some("LLVM's emitter knows no overload for a struct of four")
    } else {
        (!is_plain && row.position() != Some(Position::Result)).then_some("a record has only one overloaded type")
    }
}

fn prerequisites(words: Vocabulary<'_>, row: &Row) -> Vec<Prerequisite> {
    let mut needed = Vec::<Prerequisite>::new();
    let mut need = |name: String, class, arguments| {
        if is_free(words.records, &name) && needed.iter().all(|it| it.name != name) {
            needed.push(Prerequisite { name, class, arguments });
        }
    };
    if words.version(row.since).is_none() {
        need(version_name(row.since), "Version", format!("<{}, {}>", row.since.major, row.since.minor));
    }
    let written = row.arguments.iter().map(|it| it.pattern).chain([row.result]).map(Pattern::written);
    let types = written.chain(row.listed_overloads()).filter(|&ty| ty != Type::Overload);
    for name in types.filter(|_| words.schema == Schema::DxilTypes).filter_map(Type::record) {
        need(name, TYPE_CLASS, String::new());
    }
    need(row.class.clone(), "DXILOpClass", String::new());
    needed
}

impl Prerequisite {
    /// Behind the last def of its class. Classes of operations are kept in the order of the alphabet.
    fn insertion(&self, records: &Records) -> Edits {
        let class = records.class(self.class).filter(|it| it.parameters().is_empty() == self.arguments.is_empty())?;
        let kin: Vec<_> = class.instances().into_iter().filter(|it| !it.is_anonymous()).collect();
        let is_before =
            |name: &str| name.starts_with(char::is_lowercase) && name.to_lowercase() < self.name.to_lowercase();
        let neighbour = kin.iter().rfind(|it| is_before(&it.name())).or(kin.last());
        let anchor = outermost_statement(records, neighbour.map_or(class.statement(), |it| it.statement()));
        let indent = edit::indent_at(records, anchor);
        edit::insert_after(records, anchor, &format!("{indent}def {} : {}{};", self.name, self.class, self.arguments))
    }
}

/// Leaves the loops and `let`s around a statement, which are not meant for a new def. A `defset` is.
fn outermost_statement(records: &Records, at: Location) -> Location {
    let nodes = path_to(&records.unit().file(at.file).statements, at.span.start);
    let is_outermost =
        |node: &&Node<'_>| matches!(node, Node::Statement(it) if !matches!(it.kind, StatementKind::Defset(_)));
    nodes.iter().find(is_outermost).map_or(at, |node| Location { span: node.span(), ..at })
}

fn additions(needed: &[Prerequisite]) -> Option<String> {
    needed.first()?;
    let text = format!("Also defines {}.", code_list(needed.iter().map(|it| &it.name)));
    let has_type = needed.iter().any(|it| it.class == TYPE_CLASS);
    Some(if has_type {
        text + " A new type also needs a case in `getTypeFromOpParamType` of DXILOpBuilder.cpp."
    } else {
        text
    })
}

fn record(words: Vocabulary<'_>, row: &Row, name: &str, indent: &str) -> Option<String> {
    let class = words.records.class("DXILOp")?;
    let mut text = format!("def {name} : DXILOp<{}, {}> {{\n", row.opcode, words.class(&row.class)?);
    for (field, value) in fields(words, row)?.into_iter().filter(|(field, _)| class.field(field).is_some()) {
        if field == "arguments" && row.arguments.len() > 1 {
            text += &wrapped(&commas(row.arguments.iter().map(|it| &it.name)), &format!("{indent}// "));
        }
        text += &binding(field, &value, indent);
    }
    Some(text + "}")
}

fn fields(words: Vocabulary<'_>, row: &Row) -> Option<Vec<(&'static str, String)>> {
    let mut fields = vec![("Doc", "\"\"".to_owned())];
    if !row.arguments.is_empty() {
        fields.push(("arguments", words.arguments_of(row)?));
    }
    fields.push(("result", words.ty(row.result.written())?));
    let has_attribute = row.attribute.is_some_and(|name| words.attribute(name.as_str()).is_some());
    for (list, is_needed) in List::ALL.into_iter().zip([!row.overloads.is_empty(), true, has_attribute]) {
        if is_needed {
            fields.push((list.field(), words.list_of(row, list, row.since)?));
        }
    }
    Some(fields)
}

/// `let field = value;`, with a long list on lines of its own.
fn binding(field: &str, value: &str, indent: &str) -> String {
    let line = format!("{indent}let {field} = {value};");
    let Some(elements) = value.strip_prefix('[').and_then(|it| it.strip_suffix(']')).filter(|_| line.len() > WIDTH)
    else {
        return line + "\n";
    };
    let (inner, innermost) = (indent.repeat(2), indent.repeat(3));
    let body = match elements.strip_suffix("]>").and_then(|entry| entry.split_once('[')) {
        Some((head, items)) if inner.len() + elements.len() > WIDTH => {
            format!("{inner}{head}[\n{}{inner}]>\n", wrapped(items, &innermost))
        }
        _ => wrapped(elements, &inner),
    };
    format!("{indent}let {field} = [\n{body}{indent}];\n")
}

fn wrapped(text: &str, prefix: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("{prefix}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
