//! Applies the filters of `tdlens signatures` to a table.

use tdlens_records::Records;

use super::Opencl;
use super::c_type::CType;
use super::calls::Calls;
use super::header::configs::{self, Configs};
use super::language::{self, C_VERSIONS};
use super::merges;
use super::table::{Overload, Table};
use crate::Filter;

/// The overloads that pass each filter but `--cl-std` and `--cl-ext`.
pub fn candidates<'a>(table: &'a Table, records: &Records, filter: &Filter) -> Vec<Overload<'a>> {
    let is_named: Vec<bool> = table.overload_sets.iter().map(|set| filter.has_name(&[&set.name])).collect();
    (table.builtins.iter())
        .filter(|builtin| is_named[builtin.overload_set] && filter.reaches(records.record(builtin.record)))
        .flat_map(|builtin| table.overloads(builtin))
        .filter(|overload| filter.needing.as_ref().is_none_or(|name| overload.macros().any(|it| it == name)))
        .filter(|&overload| filter.ty.as_ref().is_none_or(|name| uses(table, records, overload, name)))
        .collect()
}

/// The overloads that pass all filters.
pub fn overloads<'a>(opencl: &'a Opencl, records: &Records, filter: &Filter) -> Vec<Overload<'a>> {
    let table = &opencl.table;
    let mut overloads = candidates(table, records, filter);
    if filter.cl_std.is_some() {
        let configs = Configs::with_switches(opencl.files.definitions(), &filter.extensions);
        let calls = Calls::new(table, &merges::find(table, records), &configs);
        overloads.retain(|&overload| calls.allowing(overload).contains(version_index(filter)));
    } else if !filter.extensions.is_empty() {
        let hidden = hidden_macros(opencl, filter);
        overloads.retain(|overload| !overload.macros().any(|name| hidden.contains(&name)));
    }
    overloads
}

/// The index of the chosen version, or else of the newest, in [`Configs::with_switches`].
pub fn version_index(filter: &Filter) -> usize {
    let wanted = filter.cl_std.map_or(u32::MAX, language::version_number);
    C_VERSIONS.iter().rposition(|&version| version <= wanted).unwrap_or(0)
}

/// The macros that `--cl-ext` hides if no version is chosen: the macros that it turns off, and their dependents.
pub fn hidden_macros<'a>(opencl: &'a Opencl, filter: &Filter) -> Vec<&'a str> {
    let definitions = opencl.files.definitions();
    let [all_on, switched] = [&[], &filter.extensions[..]].map(|it| Configs::with_switches(definitions, it));
    let is_hidden = |name: &&str| {
        let is_lost = (all_on.defining(name) - switched.defining(name)).contains(version_index(filter));
        is_lost || configs::turns_off(&filter.extensions, name, definitions)
    };
    opencl.table.all_macros().into_iter().filter(is_hidden).collect()
}

/// Whether the overload uses `name`, which is an element type (`float`), a vector type (`float4`), or a record of the
/// table (`Float`, `TLFloat`).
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
