//! Completions that write a whole record for each DXIL operation that the file lacks.

use std::collections::BTreeSet;

use tdlens_records::Records;

use super::model::{List, Model, Schema};
use super::pattern::Pattern;
use super::prerequisites::{Prerequisite, is_free};
use super::row::Row;
use super::types::Type;
use super::vocabulary::Vocabulary;
use crate::DefCompletion;
use crate::edit::{self, Body};
use crate::prose::{code_list, commas, wrap};

/// LLVM's line length.
pub const WIDTH: usize = 80;

const TYPE_CLASS: &str = "DXILOpParamType";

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
        let written = row.obstacle().map_or(Ok(()), Err).and_then(|()| {
            let text = record(Vocabulary { planned: &planned, ..words }, row, &name, indent);
            let insertions = edit::all(needed.iter().map(|it| it.insertion(records)));
            text.zip(insertions).ok_or("this file lacks a stage or a type for it")
        });
        let kind = if row.opcode.is_experimental() { "Experimental DXIL" } else { "DXIL" };
        let detail = format!("{kind} opcode {}, dx.op.{}, from DXIL {}", row.opcode, row.class, row.since);
        let (detail, documentation, text, prerequisites) = match written {
            Ok((text, insertions)) => (detail, additions(&needed), Some(text), insertions),
            Err(why) => (format!("{detail}; cannot be written: {why}"), None, None, Vec::new()),
        };
        Some(DefCompletion { label: name, number: row.opcode.number(), detail, documentation, text, prerequisites })
    };
    model.missing().filter_map(completion).collect()
}

fn prerequisites(words: Vocabulary<'_>, row: &Row) -> Vec<Prerequisite> {
    let later = row.scalars().map(|it| it.since).chain(row.later_stages.iter().map(|it| it.since));
    let versions = later.chain([row.since]).collect::<BTreeSet<_>>().into_iter();
    let mut needed: Vec<_> = versions.filter_map(|version| Prerequisite::version(words, version)).collect();
    let types = row.patterns().map(Pattern::written).chain(row.listed_overloads().into_iter().map(|it| it.item));
    let types = types.filter(|&ty| ty != Type::Overload && words.schema == Schema::DxilTypes).filter_map(Type::record);
    for (name, class) in types.map(|name| (name, TYPE_CLASS)).chain([(row.class.clone(), "DXILOpClass")]) {
        if needed.iter().all(|it| it.name != name) {
            needed.extend(Prerequisite::new(words.records, name, class));
        }
    }
    needed
}

fn additions(needed: &[Prerequisite]) -> Option<String> {
    needed.first()?;
    let mut text = format!("Also defines {}.", code_list(needed.iter().map(|it| &it.name)));
    if needed.iter().any(|it| it.class == TYPE_CLASS) {
        text += " A new type also needs a case in `getTypeFromOpParamType` of DXILOpBuilder.cpp.";
    }
    Some(text)
}

fn record(words: Vocabulary<'_>, row: &Row, name: &str, indent: &str) -> Option<String> {
    let class = words.records.class("DXILOp")?;
    let has = |field: &str| class.field(field).is_some();
    let mut text = format!("def {name} : DXILOp<{}, {}> {{\n", row.opcode, words.class(&row.class)?);
    if has("Doc") {
        text += &format!("{indent}let Doc = \"\";\n");
    }
    if row.arguments.len() > 1 {
        text += &wrapped(&commas(row.arguments.iter().map(|it| &it.name)), &format!("{indent}// "));
    }
    if !row.arguments.is_empty() {
        let types: Vec<_> = row.arguments.iter().map(|it| words.ty(it.pattern.written())).collect::<Option<_>>()?;
        text += &list_binding("arguments", &[commas(types)], indent);
    }
    text += &format!("{indent}let result = {};\n", words.ty(row.result.written())?);
    let has_attribute = row.attribute.is_some_and(|name| words.attribute(name.as_str()).is_some());
    for (list, is_needed) in List::ALL.into_iter().zip([!row.dimensions.is_empty(), true, has_attribute]) {
        if is_needed && has(list.field()) {
            text += &list_binding(list.field(), &words.entries_of(row, list, row.since)?, indent);
        }
    }
    Some(text + "}")
}

/// Writes `let field = [...];`. If the binding is too long for one line, each part starts a line of its own.
fn list_binding(field: &str, parts: &[String], indent: &str) -> String {
    let line = format!("{indent}let {field} = [{}];", commas(parts));
    if line.len() <= WIDTH {
        return line + "\n";
    }
    let (inner, innermost) = (indent.repeat(2), indent.repeat(3));
    let lines = |part: &String| match part.strip_suffix("]>").and_then(|entry| entry.split_once('[')) {
        Some((head, items)) if inner.len() + part.len() >= WIDTH => {
            format!("{inner}{head}[\n{}{inner}]>", wrapped(items, &innermost))
        }
        _ => wrapped(part, &inner).trim_end().to_owned(),
    };
    format!("{indent}let {field} = [\n{}\n{indent}];\n", parts.iter().map(lines).collect::<Vec<_>>().join(",\n"))
}

fn wrapped(text: &str, prefix: &str) -> String {
    wrap(prefix, text.split(' ').map(String::from), " ", WIDTH)
}
