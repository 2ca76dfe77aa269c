//! Lists HLSL's prototypes for `tdlens signatures` and the preview.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use serde_json::json;
use tdlens_records::Records;

use super::table::{Overload, Table};
use crate::family::details;
use crate::groups::group_by;
use crate::{Filter, Language, Signature, Signatures, Style, overloads, prose, query};

const GUARD: &str = "__HLSL_ENABLE_16_BIT";

pub fn signatures(table: &Table, records: &Records, filter: &Filter) -> Signatures {
    let is_asked_for = |id| {
        let record = records.record(id);
        filter.has_name(&[&query::text(record, "Name"), &record.name()]) && filter.reaches(record)
    };
    let overloads: Vec<Overload<'_>> = (table.builtins.iter())
        .filter(|builtin| is_asked_for(builtin.record))
        .flat_map(|builtin| builtin.overloads())
        .filter(|overload| filter.shader_model.is_none_or(|model| overload.shader_model() <= Some(model)))
        .filter(|&overload| filter.ty.as_ref().is_none_or(|name| uses(records, overload, name)))
        .collect();

    let refused = table.refused.iter().map(|&(id, _)| (id, "past the limit on expansion"));
    let unread = table.unread.iter().map(|&id| (id, "with an unset field or an unknown kind of type"));
    let mut notes = Vec::new();
    for all in group_by(refused.chain(unread).filter(|&(id, _)| is_asked_for(id)), |&(_, why)| why) {
        let names = prose::code_list(all.iter().map(|&(id, _)| records.record(id).name()));
        notes.push(format!("left out, {}: {names}", all[0].1));
    }

    let mut blocks = Vec::new();
    if filter.style != Style::Nothing {
        let names = overloads.iter().map(|overload| overload.builtin.name.as_str());
        blocks.extend(overloads::overview(names).filter(|_| filter.within.is_some()));
        blocks.extend(overloads.chunk_by(|a, b| a.builtin.record == b.builtin.record).map(|all| block(records, all)));
    }
    Signatures { language: Language::Hlsl, text: blocks.join("\n"), entries: entries(records, &overloads), notes }
}

/// Whether the overload uses a type. `name` is an element type (`half`), a whole type (`half4`), or a type's record
/// (`HalfTy`).
fn uses(records: &Records, overload: Overload<'_>, name: &str) -> bool {
    let def = records.def(name).map(|record| record.id());
    overload.builtin.slots().any(|slot| {
        let ty = overload.type_at(slot);
        let is_record = overload.element_at(slot).is_some_and(|element| Some(element.record) == def);
        is_record || ty.element == name || ty.to_string() == name
    })
}

fn entries(records: &Records, overloads: &[Overload<'_>]) -> Vec<Signature> {
    let mut known = FxHashMap::default();
    let entry = |overload: &Overload<'_>| {
        let (builtin, model, is_guarded) = (overload.builtin, overload.shader_model(), overload.is_guarded());
        let shared = known.entry((model, is_guarded, builtin.is_convergent)).or_insert_with(|| {
            details([
                ("shader_model", json!(model.map(|model| model.to_string()))),
                ("guard", json!(is_guarded.then_some(GUARD))),
                ("attributes", json!(builtin.is_convergent.then_some("convergent").as_slice())),
            ])
        });
        let record = records.record(builtin.record);
        Signature {
            record: record.name().into_owned(),
            function: Some(builtin.name.clone()),
            declaration: overload.declaration(),
            location: Some(record.statement()),
            def: None,
            details: shared.clone(),
        }
    };
    overloads.iter().map(entry).collect()
}

/// The overloads of one builtin, under a comment that names its record.
fn block(records: &Records, overloads: &[Overload<'_>]) -> String {
    let (builtin, record) = (overloads[0].builtin, records.record(overloads[0].builtin.record));
    let convergent = if builtin.is_convergent { "convergent, " } else { "" };
    let mut text =
        format!("// {}, {convergent}{}\n", record.name().escape_debug(), overloads::provenance(records, record));
    for run in overloads.chunk_by(|a, b| a.is_guarded() == b.is_guarded()) {
        let mut lines = String::new();
        for overload in run {
            let remark = overload.shader_model().map(|model| format!("  // shader model {model}")).unwrap_or_default();
            _ = writeln!(lines, "{};{remark}", overload.declaration());
        }
        text += &if run[0].is_guarded() { format!("#ifdef {GUARD}\n{lines}#endif\n") } else { lines };
    }
    text
}
