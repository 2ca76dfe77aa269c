//! The prototypes that `tdlens signatures` and the preview show.

use std::collections::BTreeMap;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde_json::json;
use tdlens_records::{Records, StepKind};
use tdlens_syntax::{FileId, Location};

use super::c_type::{CType, STORAGE_HALF};
use super::header_text;
use super::language::{self, Standard};
use super::table::{Builtin, Overload, Table};
use crate::dialect::details;
use crate::groups::group_by;
use crate::{Expansion, Filter, Language, Signature, Signatures, Style, prose};

pub const STORAGE_HALF_NOTE: &str = "is the storage-only half: it stands behind a pointer, and needs no extension.";

pub fn signatures(table: &Table, records: &Records, filter: &Filter) -> Signatures {
    let is_on: Vec<bool> = table.words.iter().map(|name| is_on(filter, name)).collect();
    let is_named: Vec<bool> = table.families.iter().map(|family| filter.has_name(&[&family.name])).collect();
    let overloads: Vec<Overload<'_>> = (table.builtins.iter())
        .filter(|builtin| is_named[builtin.family])
        .filter(|builtin| filter.cl_std.is_none_or(|std| builtin.versions.contains(language::version_number(std))))
        .filter(|builtin| filter.reaches(records.record(builtin.record)))
        .flat_map(|builtin| table.overloads(builtin))
        .filter(|overload| {
            let lists = [overload.builtin.macros, overload.shape().macros];
            lists.iter().flat_map(|&list| &table.macro_lists[list]).all(|word| is_on[word.index()])
        })
        .filter(|overload| filter.needing.as_ref().is_none_or(|name| overload.macros().any(|it| it == name)))
        .filter(|&overload| filter.ty.as_ref().is_none_or(|name| uses(table, records, overload, name)))
        .collect();
    let entries = entries(records, &overloads);
    let text = match filter.style {
        Style::Header => header_text::text(table, &overloads),
        Style::Nothing => String::new(),
        _ => text(table, records, filter, &overloads),
    };
    Signatures { language: Language::Opencl, text, entries, notes: Vec::new() }
}

/// `all` stands for every macro that Clang's `-cl-ext` can switch, also those that are part of OpenCL C 2.0.
fn is_on(filter: &Filter, name: &str) -> bool {
    let standard = Standard::c(filter.cl_std.map_or(300, language::version_number));
    let switch = |name: &str| {
        let mut switches = filter.extensions.iter().rev();
        switches.find(|(given, _)| given == name || (given == "all" && language::can_be_switched(name))).map(|it| it.1)
    };
    let is_off = |other: &str| switch(other) == Some(false) && (other == name || standard.clang_ties(name, other));
    // Without a version, only the switches hide anything.
    standard.defines(name, &is_off)
        || filter.cl_std.is_none() && switch(name) != Some(false) && !standard.defines(name, &|_| false)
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

fn entries(records: &Records, overloads: &[Overload<'_>]) -> Vec<Signature> {
    let mut known = FxHashMap::default();
    let entry = |overload: &Overload<'_>| {
        let Builtin { record, attributes, versions, macros, .. } = *overload.builtin;
        let shared = known.entry((attributes, versions, macros, overload.shape().macros)).or_insert_with(|| {
            details([
                ("attributes", json!(attributes.names())),
                ("extensions", json!(overload.guard().macros)),
                ("min_version", json!(language::version(versions.min).to_string())),
                ("max_version", json!(versions.end().map(|end| language::version(end).to_string()))),
            ])
        });
        Signature {
            record: overload.name().to_owned(),
            declaration: overload.declaration(),
            location: Some(records.record(record).statement()),
            def: Some(record),
            details: shared.clone(),
        }
    };
    overloads.iter().map(entry).collect()
}

fn text(table: &Table, records: &Records, filter: &Filter, overloads: &[Overload<'_>]) -> String {
    let mut blocks = Vec::new();
    blocks.extend(overview(overloads).filter(|_| filter.within.is_some()));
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

/// The names and their counts, if the overloads do not fit on a screen.
fn overview(overloads: &[Overload<'_>]) -> Option<String> {
    const SCREEN: usize = 40;
    const MOST_NAMES: usize = 100;
    let names = group_by(overloads, |overload| overload.builtin.family);
    let counts = names.iter().take(MOST_NAMES).map(|all| format!("{} ({})", all[0].name().escape_debug(), all.len()));
    let rest = (names.len() > MOST_NAMES).then(|| format!("and {} more", names.len() - MOST_NAMES));
    let heading =
        format!("// {} of {}:\n", prose::count(overloads.len(), "overload"), prose::count(names.len(), "function"));
    (overloads.len() > SCREEN).then(|| heading + &prose::comment("//   ", counts.chain(rest)))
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
