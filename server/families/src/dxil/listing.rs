//! Lists the declarations of many operations, both as `Signature` entries and as a module of LLVM IR.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::json;
use tdlens_records::Records;
use tdlens_syntax::{Diagnostic, Location};

use super::declaration::{Declaration, function_name};
use super::faults::OperationErrors;
use super::model::{Model, Operation, REMOVED};
use super::module;
use super::opcode::Opcode;
use super::overload::{Arrival, Overload};
use super::row::Row;
use super::types::Type;
use crate::family::details;
use crate::intrinsic::ir_base_name;
use crate::{Filter, Language, Signature, Signatures, Style, Version};

/// Maps each version to the stages or attributes that apply from that version on.
type Timeline = BTreeMap<String, BTreeSet<&'static str>>;

/// One overload of one operation.
pub struct Function<'a> {
    pub operation: &'a str,
    pub opcode: Opcode,
    location: Option<Location>,
    since: Option<Version>,
    pub declaration: Declaration<'a>,
    stages: Timeline,
    attributes: Timeline,
    /// Why a module cannot declare the function. `None` if it can.
    pub caveat: Option<&'static str>,
    /// The vector overloads that DXIL has for the operation and that no record gives.
    pub vectors: Vec<Arrival<Overload>>,
    /// The errors that `check` reports for this overload.
    pub errors: Vec<&'a Diagnostic>,
}

pub fn signatures(model: &Model, records: &Records, filter: &Filter) -> Signatures {
    let wanted = wanted(model, records, filter);
    let has_remarks = filter.style != Style::Nothing;
    let faults = if has_remarks && !wanted.is_empty() {
        OperationErrors::find(model, records, &wanted)
    } else {
        OperationErrors::default()
    };
    let mut functions: Vec<Function<'_>> = if filter.missing {
        model.missing().flat_map(|row| of_row(row, filter)).collect()
    } else {
        wanted.iter().flat_map(|operation| of_operation(operation, records, filter, &faults)).collect()
    };
    if let Some(name) = &filter.ty {
        functions.retain(|function| function.declaration.types().any(|ty| is_called(ty, name)));
    }
    for function in &mut functions {
        let is_wanted = |vector: &Arrival<Overload>| {
            let has_element = filter.ty.is_none() || is_vector_of(vector.item, function.declaration.overload);
            has_element && filter.dxil_version.is_none_or(|version| vector.since <= version)
        };
        function.vectors.retain(is_wanted);
    }
    let left_out = wanted.iter().flat_map(|operation| {
        let overloads = operation.overloads().into_iter().filter(|&it| is_offered(operation, it, filter));
        overloads.filter_map(|it| Some(format!("left out: {}", too_early(operation, it, filter.dxil_version?)?)))
    });
    Signatures {
        language: Language::Llvm,
        text: if has_remarks { module::write(&functions) } else { String::new() },
        entries: functions.iter().map(|function| entry(function, has_remarks)).collect(),
        notes: left_out.chain(wanted.iter().filter_map(|it| without_overloads(it))).collect(),
    }
}

/// The operations that a filter selects. A source range selects an operation also if it holds one of its intrinsics.
pub fn wanted<'a>(model: &'a Model, records: &Records, filter: &Filter) -> Vec<&'a Operation> {
    let is_wanted = |operation: &&Operation| {
        let dxil_name = operation.row.as_ref().map_or(&operation.name, |row| &row.name);
        let mut own = operation.lowerings.iter().map(|it| it.intrinsic.record).chain([operation.origin.record]);
        let intrinsics = operation.lowerings.iter().map(|it| ir_base_name(records.record(it.intrinsic.record)));
        let mut in_ir = std::iter::once_with(|| ir_names(operation)).flatten().chain(intrinsics);
        own.any(|id| filter.reaches(records.record(id)))
            && (filter.has_name(&[&operation.name, &operation.class, dxil_name])
                || in_ir.any(|it| filter.has_ir_name(&it)))
    };
    model.operations.iter().filter(|_| !filter.missing).filter(is_wanted).collect()
}

/// The names by which IR refers to an operation: its opcode, and its functions with and without their suffixes. Where
/// the record is wrong, the result has both the record's names and DXIL's.
pub fn ir_names(operation: &Operation) -> Vec<String> {
    let own = operation.overloads().into_iter().chain([Overload::NONE]).map(|it| operation.function_name(it));
    let mut names = operation.row.as_deref().map_or(Vec::new(), ir_names_of_row);
    names.extend(own.chain(opcode_names(operation.opcode)));
    names.sort();
    names.dedup();
    names
}

fn ir_names_of_row(row: &Row) -> Vec<String> {
    let overloads = row.scalars().map(|it| Overload::of(it.item)).chain([Overload::NONE]);
    overloads.map(|it| function_name(&row.class, it)).chain(opcode_names(row.opcode)).collect()
}

/// The opcode as `DXIL.td` writes it and as IR prints it. The two differ for an experimental opcode, which is negative
/// in IR.
fn opcode_names(opcode: Opcode) -> [String; 2] {
    [opcode.to_string(), opcode.in_ir().to_string()]
}

pub fn is_called(ty: Type, name: &str) -> bool {
    match ty {
        Type::Vector(vector) => is_called(Type::Scalar(vector.element), name),
        _ => ty.to_string() == name || ty.suffix().as_deref() == Some(name) || ty.record().as_deref() == Some(name),
    }
}

/// A note that DXIL adds this overload to the operation only after `version`. `None` if that is not so.
pub fn too_early(operation: &Operation, overload: Overload, version: Version) -> Option<String> {
    let since = operation.row.as_ref()?.later_version_of(overload).filter(|&since| since > version)?;
    Some(format!("DXIL has `{}` of `{}` only from {since}", operation.function_name(overload), operation.name))
}

/// A note for an operation without declarations, because DXIL has no overload that a record can list. The note says
/// which overloads DXIL does have.
fn without_overloads(operation: &Operation) -> Option<String> {
    let row =
        operation.row.as_ref().filter(|row| row.scalars().next().is_none() && operation.overloads().is_empty())?;
    row.dimensions.first()?;
    Some(format!("`{}` lists no overload, and {row} has only {}", operation.name, row.describe_overloads()))
}

pub fn is_offered(operation: &Operation, overload: Overload, filter: &Filter) -> bool {
    filter.dxil_version.is_none_or(|version| operation.stages_in(version, overload).is_some())
}

fn is_vector_of(vector: Overload, scalar: Overload) -> bool {
    matches!(vector.dimension(0), Some(Type::Vector(it)) if Overload::of(Type::Scalar(it.element)) == scalar)
}

fn of_operation<'a>(
    operation: &'a Operation,
    records: &Records,
    filter: &Filter,
    faults: &'a OperationErrors,
) -> Vec<Function<'a>> {
    let exists = |overload| {
        is_offered(operation, overload, filter)
            && filter.dxil_version.is_none_or(|version| too_early(operation, overload, version).is_none())
    };
    let function = |(overload, declaration): (Overload, Declaration<'a>)| Function {
        operation: &operation.name,
        opcode: operation.opcode,
        location: Some(records.record(operation.origin.record).location()),
        since: operation.periods(overload).first().map(|period| period.first),
        caveat: operation.caveat(&declaration),
        declaration,
        stages: stages(operation, overload),
        attributes: attributes(operation),
        vectors: operation.lacking_vectors(),
        errors: faults.of(operation, overload).collect(),
    };
    operation.declarations().into_iter().filter(|&(overload, _)| exists(overload)).map(function).collect()
}

fn stages(operation: &Operation, overload: Overload) -> Timeline {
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
    if !filter.has_name(&[&row.name, &row.class]) && !ir_names_of_row(row).iter().any(|it| filter.has_ir_name(it)) {
        return Vec::new();
    }
    let stages = row.stage_arrivals();
    let stages_from = |version: Version| {
        (version.to_string(), stages.iter().filter(|it| it.since <= version).map(|it| it.item).collect())
    };
    let function = |Arrival { item: overload, since }: Arrival<Overload>| Function {
        operation: &row.name,
        opcode: row.opcode,
        location: None,
        since: Some(since),
        declaration: row.declaration(overload),
        stages: stages.iter().map(|stage| stages_from(stage.since.max(since))).collect(),
        attributes: row.attribute.iter().map(|name| (row.since.to_string(), [name.as_str()].into())).collect(),
        caveat: overload.dimensions().find_map(|ty| match ty {
            Type::Scalar(_) => None,
            Type::Vector(_) => Some("for vectors, where N is 2 to 1024"),
            Type::Matrix => Some("for matrices, where X names the kind of matrix"),
            _ => Some("overloaded on a type of the shader's own"),
        }),
        vectors: if overload.has_vector() { Vec::new() } else { row.vectors() },
        errors: Vec::new(),
    };
    let overloads = row.main_overloads().into_iter();
    overloads.filter(|it| filter.dxil_version.is_none_or(|version| it.since <= version)).map(function).collect()
}

/// The remarks are the details `vector` and `errors`. They describe DXIL and not the record, so a comparison of two
/// records leaves them out.
fn entry(function: &Function<'_>, has_remarks: bool) -> Signature {
    let Function { declaration, .. } = function;
    let mut details = details([
        ("opcode", json!(function.opcode.number())),
        ("class", json!(declaration.class)),
        ("function", json!(declaration.name())),
        ("overload", json!(declaration.overload.suffix())),
        ("since", json!(function.since.map(|version| version.to_string()))),
        ("stages", json!(function.stages)),
        ("attributes", json!(function.attributes)),
    ]);
    if has_remarks {
        let vector = function.vectors.iter().find(|it| is_vector_of(it.item, declaration.overload));
        let vector = vector
            .map(|it| json!({ "function": function_name(declaration.class, it.item), "since": it.since.to_string() }));
        let errors: BTreeSet<_> = function.errors.iter().map(|finding| finding.rule.name).collect();
        Arc::make_mut(&mut details).extend([("vector".into(), json!(vector)), ("errors".into(), json!(errors))]);
    }
    Signature {
        record: function.operation.to_owned(),
        function: None,
        declaration: declaration.to_string(),
        location: function.location,
        def: None,
        details,
    }
}
