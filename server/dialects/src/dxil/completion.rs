//! Whole records for the operations of DXIL that a file lacks.

use tdlens_records::Records;
use tdlens_syntax::is_identifier;

use super::edit::Body;
use super::model::{List, Model, Position, Schema};
use super::table::{Pattern, Row};
use super::vocabulary::Vocabulary;
use crate::DefCompletion;
use crate::prose::commas;

/// LLVM's line length.
const WIDTH: usize = 80;

pub fn missing_operations(model: &Model, records: &Records) -> Vec<DefCompletion> {
    let Some(class) = records.class("DXILOp").filter(|class| class.parameters().len() == 2) else { return Vec::new() };
    if model.schema == Schema::Mapping {
        return Vec::new();
    }
    let mut bodies = model.operations.iter().rev().filter_map(|it| Body::of(records, records.record(it.origin.record)));
    let indent = bodies.find_map(|body| body.step()).unwrap_or("  ");
    let words = Vocabulary { records, schema: model.schema };
    let completion = |row: &Row| {
        let is_free = |name: &String| is_identifier(name) && records.def(name).is_none_or(|it| it.is_guess());
        let name = [row.name.clone(), format!("{}Op", row.name)].into_iter().find(is_free)?;
        let mut text = format!("def {name} : DXILOp<{}, {}> {{\n", row.opcode, words.class(&row.class)?);
        for (field, value) in fields(words, row)?.into_iter().filter(|(field, _)| class.field(field).is_some()) {
            if field == "arguments" && row.arguments.len() > 1 {
                text += &wrapped(&commas(row.arguments.iter().map(|it| &it.name)), &format!("{indent}// "));
            }
            text += &binding(field, &value, indent);
        }
        Some(DefCompletion {
            detail: format!("DXIL opcode {}, dx.op.{}, from DXIL {}", row.opcode, row.class, row.since),
            filter_text: format!("{name} {}", row.opcode),
            label: name,
            text: text + "}",
        })
    };
    model.missing().filter(|row| is_expressible(row)).filter_map(completion).collect()
}

/// A record has one overload type, and none for vectors.
fn is_expressible(row: &Row) -> bool {
    let patterns = row.arguments.iter().map(|it| it.pattern).chain([row.result]);
    let is_plain = patterns.filter(|it| it.is_overloaded()).all(|it| it == Pattern::Overload);
    row.allowed() == row.overloads && (is_plain || row.position() == Some(Position::Result))
}

fn fields(words: Vocabulary<'_>, row: &Row) -> Option<Vec<(&'static str, String)>> {
    let mut fields = vec![("Doc", "\"\"".to_owned())];
    if !row.arguments.is_empty() {
        fields.push(("arguments", words.arguments_of(row)?));
    }
    fields.push(("result", words.ty(row.result.written())?));
    for (list, is_needed) in List::ALL.into_iter().zip([!row.overloads.is_empty(), true, row.attribute.is_some()]) {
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
