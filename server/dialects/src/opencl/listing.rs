//! The prototypes that `tdlens signatures` and the preview show.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde_json::json;
use tdlens_records::{Records, StepKind};
use tdlens_syntax::{FileId, Location};

use super::c_type::{CType, STORAGE_HALF};
use super::language::{self, Standard};
use super::table::{Builtin, Overload, Table};
use crate::groups::group_by;
use crate::{Expansion, Filter, Language, Signature, Signatures, prose};

pub const STORAGE_HALF_NOTE: &str = "is the storage-only half: it stands behind a pointer, and needs no extension.";

pub fn signatures(table: &Table, records: &Records, filter: &Filter) -> Signatures {
    let is_on: Vec<bool> = table.words.iter().map(|name| is_on(filter, name)).collect();
    let overloads: Vec<Overload<'_>> = (table.builtins.iter())
        .filter(|builtin| filter.names.is_empty() || filter.names.iter().any(|name| name == table.name(builtin)))
        .filter(|builtin| filter.cl_std.is_none_or(|std| builtin.versions.contains(language::version_number(std))))
        .filter(|builtin| filter.reaches(records.record(builtin.record)))
        .flat_map(|builtin| table.overloads(builtin))
        .filter(|overload| {
            let lists = [overload.builtin.macros, overload.shape().macros];
            lists.iter().flat_map(|&list| &table.macro_lists[list]).all(|word| is_on[word.index()])
        })
        .filter(|&overload| filter.ty.as_ref().is_none_or(|name| uses(table, records, overload, name)))
        .collect();
    let entries = overloads.iter().map(|&overload| entry(records, overload)).collect();
    Signatures { language: Language::Opencl, text: text(table, records, filter, &overloads), entries }
}

/// `all` stands for every optional macro, as in Clang's `-cl-ext`.
fn is_on(filter: &Filter, name: &str) -> bool {
    let standard = Standard::c(filter.cl_std.map_or(300, language::version_number));
    let switch = |name: &str| {
        let mut switches = filter.extensions.iter().rev();
        let (given, is_on) =
            switches.find(|(given, _)| given == name || (given == "all" && standard.is_optional(name)))?;
        (given == name || !is_on).then_some(*is_on)
    };
    // Without a version, only the switches hide anything.
    standard.defines(name, &switch)
        || (filter.cl_std.is_none() && switch(name).is_none() && !standard.defines(name, &|_| None))
}

/// `name` is an element type (`float`), a vector type (`float4`), or a record of the table (`Float`, `TLFloat`).
fn uses(table: &Table, records: &Records, overload: Overload<'_>, name: &str) -> bool {
    let def = records.def(name).map(|record| record.id());
    let plain = def.and_then(|id| table.type_of_record.get(&id)).map(|&index| table.types[index].ty);
    let signature = table.signature(overload.builtin);
    overload.types().enumerate().any(|(position, ty)| {
        let written = table.type_at(signature, position);
        let generic = written.generic.map(|index| records.record(table.generics[index].record));
        let list = generic.and_then(|generic| generic.get("TypeList")?.as_record());
        let is_record = def == Some(written.record) || [generic, list].iter().flatten().any(|it| def == Some(it.id()));
        let is_element = plain.is_some_and(|plain| plain == CType::plain(ty.name));
        is_record || is_element || &table.words[ty.name] == name || ty.base(&table.words) == name
    })
}

fn entry(records: &Records, overload: Overload<'_>) -> Signature {
    let Builtin { record, attributes, versions, .. } = *overload.builtin;
    let record = records.record(record);
    let details = [
        ("def", json!(record.name())),
        ("attributes", json!(attributes.names())),
        ("extensions", json!(overload.guard().macros)),
        ("min_version", json!(language::version(versions.min).to_string())),
        ("max_version", json!(versions.end().map(|end| language::version(end).to_string()))),
    ];
    Signature {
        record: overload.name().to_owned(),
        declaration: overload.declaration(),
        location: Some(record.statement()),
        details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
    }
}

fn text(table: &Table, records: &Records, filter: &Filter, overloads: &[Overload<'_>]) -> String {
    let mut blocks = Vec::new();
    let refused = table.refused.iter().filter(|&&(id, _)| filter.reaches(records.record(id))).count();
    if refused > 0 {
        blocks.push(format!("// Left out, past the limit on expansion: {}.\n", prose::count(refused, "builtin")));
    }
    if uses_storage_half(table, overloads) {
        blocks.push(format!("// {STORAGE_HALF} {STORAGE_HALF_NOTE}\n"));
    }
    for statement in group_by(overloads.iter().copied(), |it| records.record(it.builtin.record).statement()) {
        let mut block = String::new();
        for group in group_by(statement, |overload| overload.guard()) {
            let mut lines = String::new();
            for run in group.chunk_by(|a, b| a.builtin.record == b.builtin.record) {
                let remark = remark(records, run[0].builtin);
                run.iter().for_each(|overload| _ = writeln!(lines, "{};  // {remark}", overload.declaration()));
            }
            block += &guarded(group[0], lines);
        }
        blocks.push(block);
    }
    blocks.join("\n")
}

pub fn uses_storage_half(table: &Table, overloads: &[Overload<'_>]) -> bool {
    let name = table.words.find(STORAGE_HALF);
    overloads.iter().any(|overload| overload.types().any(|ty| Some(ty.name) == name))
}

/// Puts whole lines under the overload's `#if`.
pub fn guarded(overload: Overload<'_>, lines: String) -> String {
    match overload.guard().condition() {
        Some(condition) => format!("#if {condition}\n{lines}#endif\n"),
        None => lines,
    }
}

/// The attributes, the line of the `def`, and that of each `defm` on the way to it.
fn remark(records: &Records, builtin: &Builtin) -> String {
    let record = records.record(builtin.record);
    let place = |at: Location, context: Option<FileId>| {
        let source = records.unit().source(at.file);
        let line = source.lines().line(at.span.start) + 1;
        let file = source.path().file_name().unwrap_or_default().to_string_lossy();
        if context == Some(at.file) { line.to_string() } else { format!("{file}:{line}") }
    };
    let mut words: Vec<String> = builtin.attributes.names().into_iter().map(String::from).collect();
    words.push(place(record.statement(), None));
    let defms = record.chain().into_iter().filter(|step| matches!(step.kind, StepKind::Defm));
    words.extend(defms.map(|step| format!("via {}", place(step.location, Some(record.statement().file)))));
    words.join(", ")
}

/// One for each `def` of a builtin, and one for each `defm` that leads to one.
pub fn expansions(table: &Table, records: &Records, file: FileId) -> Vec<Expansion> {
    let mut counts: BTreeMap<Location, usize> = BTreeMap::new();
    let mut is_defm: FxHashMap<Location, bool> = FxHashMap::default();
    for builtin in &table.builtins {
        let record = records.record(builtin.record);
        let defms = record.step_locations().into_iter().filter(|&at| {
            *is_defm.entry(at).or_insert_with(|| {
                record.chain().iter().any(|it| it.location == at && matches!(it.kind, StepKind::Defm))
            })
        });
        for statement in defms.chain([record.statement()]).filter(|statement| statement.file == file) {
            *counts.entry(statement).or_default() += table.signature(builtin).shapes.len();
        }
    }
    counts.into_iter().map(|(statement, count)| Expansion { statement, count, noun: "overload" }).collect()
}
