//! The prototypes that `tdlens signatures` and the preview show.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde_json::json;
use tdlens_records::Records;

use super::c_type::STORAGE_HALF;
use super::calls::Calls;
use super::table::{Builtin, Overload, Table};
use super::{Opencl, header_text, language, selection};
use crate::family::details;
use crate::groups::group_by;
use crate::{Filter, Language, Signature, Signatures, Style, overloads, prose};

pub const STORAGE_HALF_NOTE: &str = "is the storage-only half: it stands behind a pointer, and needs no extension.";

pub fn signatures(opencl: &Opencl, records: &Records, filter: &Filter) -> Signatures {
    let (table, overloads) = (&opencl.table, selection::overloads(opencl, records, filter));
    let entries = entries(records, &opencl.calls(records), &overloads);
    let text = match filter.style {
        Style::Header => header_text::text(table, &overloads),
        Style::Nothing => String::new(),
        _ => text(table, records, filter, &overloads),
    };
    Signatures { language: Language::Opencl, text, entries, notes: Vec::new() }
}

fn entries(records: &Records, calls: &Calls<'_>, overloads: &[Overload<'_>]) -> Vec<Signature> {
    let mut known = FxHashMap::default();
    let entry = |overload: &Overload<'_>| {
        let Builtin { record, attributes, versions, macros, .. } = *overload.builtin;
        let first = calls.first_version(*overload);
        let shared = known.entry((attributes, versions, macros, overload.shape().macros, first)).or_insert_with(|| {
            details([
                ("attributes", json!(attributes.names())),
                ("extensions", json!(overload.guard().macros)),
                ("min_version", json!(language::version(versions.min).to_string())),
                ("max_version", json!(versions.end().map(|end| language::version(end).to_string()))),
                ("callable_from", json!(first.map(|first| language::version(first).to_string()))),
            ])
        });
        Signature {
            record: overload.name().to_owned(),
            function: None,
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
    let names = overloads.iter().map(|overload| overload.name());
    blocks.extend(overloads::overview(names).filter(|_| filter.within.is_some()));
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

/// Wraps complete lines in the `#if` of the overload's guard.
pub fn guarded(overload: Overload<'_>, lines: String) -> String {
    match overload.guard().condition() {
        Some(condition) => format!("#if {condition}\n{lines}#endif\n"),
        None => lines,
    }
}

/// The comment after a prototype: its attributes, the line of its `def`, and the line of each `defm` that led to it.
fn remark(records: &Records, builtin: &Builtin) -> String {
    let place = overloads::provenance(records, records.record(builtin.record));
    prose::commas(builtin.attributes.names().into_iter().chain([place.as_str()]))
}
