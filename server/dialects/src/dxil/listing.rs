//! The declarations of many operations, as a module of LLVM IR.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;
use tdlens_records::Records;
use tdlens_syntax::{FileId, Location};

use super::declaration::Declaration;
use super::model::{Model, Operation, REMOVED};
use super::table::Row;
use super::types::Type;
use crate::dialect::details;
use crate::intrinsic::ir_name;
use crate::{Expansion, Filter, Language, Signature, Signatures, Version};

/// Names that hold from each version on.
type Timeline = BTreeMap<String, BTreeSet<&'static str>>;

/// One overload of one operation.
struct Function<'a> {
    operation: &'a str,
    opcode: i64,
    location: Option<Location>,
    since: Option<Version>,
    declaration: Declaration<'a>,
    stages: Timeline,
    attributes: Timeline,
    /// Why it is no function that a module could declare.
    caveat: Option<&'static str>,
}

pub fn signatures(model: &Model, records: &Records, filter: &Filter) -> Signatures {
    let mut functions: Vec<Function<'_>> = if filter.missing {
        model.missing().flat_map(|row| of_row(row, filter)).collect()
    } else {
        model.operations.iter().flat_map(|operation| of_operation(operation, records, filter)).collect()
    };
    if let Some(name) = &filter.ty {
        functions.retain(|function| function.declaration.types().any(|ty| is_called(ty, name)));
    }
    Signatures { language: Language::Llvm, text: module(&functions), entries: functions.iter().map(entry).collect() }
}

pub fn expansions(model: &Model, records: &Records, file: FileId) -> Vec<Expansion> {
    let mut counts = BTreeMap::new();
    for operation in &model.operations {
        let record = records.record(operation.origin.record);
        let defms = record.chain().into_iter().filter(|step| matches!(step.kind, tdlens_records::StepKind::Defm));
        for statement in defms.map(|step| step.location).chain([record.statement()]).filter(|it| it.file == file) {
            *counts.entry(statement).or_insert(0) += operation.result.map_or(0, |_| operation.overloads().len());
        }
    }
    counts.into_iter().map(|(statement, count)| Expansion { statement, count, noun: "declaration" }).collect()
}

/// A range that has one of its intrinsics has the operation too.
pub fn is_wanted(operation: &Operation, records: &Records, filter: &Filter) -> bool {
    let dxil_name = operation.row.as_ref().map_or(&operation.name, |row| &row.name);
    let mut own = operation.lowerings.iter().map(|it| it.intrinsic.record).chain([operation.origin.record]);
    filter.has_name(&[&operation.name, &operation.class, dxil_name]) && own.any(|id| filter.reaches(records.record(id)))
}

pub fn is_called(ty: Type, name: &str) -> bool {
    ty.to_string() == name || ty.suffix() == Some(name) || ty.record().as_deref() == Some(name)
}

fn of_operation<'a>(operation: &'a Operation, records: &Records, filter: &Filter) -> Vec<Function<'a>> {
    let record = records.record(operation.origin.record);
    if !is_wanted(operation, records, filter) {
        return Vec::new();
    }
    let exists = |overload| filter.dxil_version.is_none_or(|version| operation.stages_in(version, overload).is_some());
    let function = |(overload, declaration): (Option<Type>, Declaration<'a>)| Function {
        operation: &operation.name,
        opcode: operation.opcode,
        location: Some(record.location()),
        since: operation.periods(overload).first().map(|period| period.first),
        caveat: (declaration.arguments.contains(&Type::Void).then_some("an argument cannot be void"))
            .or(operation.is_always_refused().then_some("never emitted: `overloads` without `OverloadTy`")),
        declaration,
        stages: stages(operation, overload),
        attributes: attributes(operation),
    };
    operation.declarations().into_iter().filter(|&(overload, _)| exists(overload)).map(function).collect()
}

fn stages(operation: &Operation, overload: Option<Type>) -> Timeline {
    let mut timeline = Timeline::new();
    for period in operation.periods(overload) {
        let stages = period.stages.iter().map(|stage| stage.as_str()).filter(|&stage| stage != REMOVED);
        timeline.insert(period.first.to_string(), stages.collect());
        timeline.extend(period.end.map(|end| (end.to_string(), BTreeSet::new())));
    }
    timeline
}

fn attributes(operation: &Operation) -> Timeline {
    let mut timeline = Timeline::new();
    for entry in operation.attribute_entries().iter().filter(|entry| !entry.items.is_empty()) {
        timeline.entry(entry.version.to_string()).or_default().extend(entry.items.iter().map(|name| name.as_str()));
    }
    timeline
}

fn of_row<'a>(row: &'a Row, filter: &Filter) -> Vec<Function<'a>> {
    if !filter.has_name(&[&row.name, &row.class]) || filter.dxil_version.is_some_and(|version| version < row.since) {
        return Vec::new();
    }
    let caveat = match row.overloads.first() {
        Some(Type::Foreign(_)) => Some("overloaded on a type of the shader's own"),
        None if !row.vector_overloads.is_empty() => Some("overloaded on vectors of this element only"),
        _ => None,
    };
    let (opcode, since) = (row.opcode, Some(row.since));
    let function = |declaration| {
        let (stages, attributes) = Default::default();
        Function { operation: &row.name, opcode, location: None, since, declaration, stages, attributes, caveat }
    };
    row.declarations().into_iter().map(function).collect()
}

fn entry(function: &Function<'_>) -> Signature {
    let Function { declaration, .. } = function;
    let fields = [
        ("opcode", json!(function.opcode)),
        ("class", json!(declaration.class)),
        ("function", json!(declaration.name())),
        ("overload", json!(declaration.suffix)),
        ("since", json!(function.since.map(|version| version.to_string()))),
        ("stages", json!(function.stages)),
        ("attributes", json!(function.attributes)),
    ];
    Signature {
        record: function.operation.to_owned(),
        declaration: declaration.to_string(),
        location: function.location,
        def: None,
        details: details(fields),
    }
}

/// The lines that define the struct types of some declarations, each once.
pub fn type_definitions<'a>(declarations: impl Iterator<Item = &'a Declaration<'a>>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    declarations.flat_map(Declaration::types).filter(|&ty| seen.insert(ty)).filter_map(Type::definition).collect()
}

/// Struct types, then each declaration once. What llvm-as would refuse is a comment.
fn module(functions: &[Function<'_>]) -> String {
    let mut users: FxHashMap<&Declaration<'_>, Vec<String>> = FxHashMap::default();
    for Function { operation, opcode, declaration, .. } in functions {
        users.entry(declaration).or_default().push(format!("{} ({opcode})", ir_name(operation)));
    }
    let declarable = functions.iter().filter(|function| function.caveat.is_none());
    let mut lines = type_definitions(declarable.map(|function| &function.declaration));
    let mut declared = FxHashSet::default();
    let mut heading = Vec::new();
    for Function { declaration, caveat, .. } in functions {
        let Some(operations) = users.remove(declaration) else { continue };
        if operations != heading {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.extend(operations.chunks(8).map(|chunk| format!("; {}", chunk.join(", "))));
            heading = operations;
        }
        let taken = || (!declared.insert(declaration.name())).then_some("this name has another signature above");
        lines.push(match caveat.or_else(taken) {
            Some(caveat) => format!("; {declaration} ; {caveat}"),
            None => declaration.to_string(),
        });
    }
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}
