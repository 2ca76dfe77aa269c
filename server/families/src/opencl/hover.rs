//! Hovers: the members of a type or list, and the prototypes of a builtin.

use rustc_hash::FxHashSet;
use tdlens_records::{Record, RecordId, Records};

use super::c_type::STORAGE_HALF;
use super::calls::Calls;
use super::listing::{self, STORAGE_HALF_NOTE};
use super::table::{Member, Overload, Table, TypeDef};
use super::{Opencl, language, read};
use crate::groups::{distinct, group_by};
use crate::overloads::{NOT_EXPANDED, heading};
use crate::{HoverTarget, markdown, prose};

const MAX_COLUMNS: usize = 8;
const MAX_GUARDS: usize = 6;
/// The limit for one hover, which is divided evenly among the guards that it shows.
const MAX_PROTOTYPES: usize = 24;

pub fn hover(opencl: &Opencl, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
    let table = &opencl.table;
    let defs = match subject {
        HoverTarget::Class(_) => return None,
        HoverTarget::Text(name) => {
            let builtins = table.builtins_at(&table.overload_sets.iter().find(|set| set.name == name)?.builtins);
            let overloads: Vec<_> = builtins.flat_map(|builtin| table.overloads(builtin)).collect();
            return (!overloads.is_empty()).then(|| prototypes(table, &opencl.calls(records), &overloads));
        }
        HoverTarget::Record(record) => vec![record],
        HoverTarget::Statement(range) => records.defs_from(range),
    };
    let ids: FxHashSet<RecordId> = defs.iter().map(|record| record.id()).collect();
    if table.refused.iter().any(|(id, _)| ids.contains(id)) {
        return Some(NOT_EXPANDED.to_owned());
    }
    let builtins = table.builtins.iter().filter(|builtin| ids.contains(&builtin.record));
    let overloads: Vec<Overload<'_>> = builtins.flat_map(|builtin| table.overloads(builtin)).collect();
    if !overloads.is_empty() {
        return Some(prototypes(table, &opencl.calls(records), &overloads));
    }
    // A statement also makes the anonymous records in its arguments.
    let own: Vec<Record<'_>> =
        defs.iter().copied().filter(|record| defs.len() == 1 || !record.is_anonymous()).collect();
    let [record] = own[..] else { return None };
    match table.type_of_record.get(&record.id()) {
        Some(&index) => Some(members(table, &table.types[index])),
        None if record.is_a("TypeList") => type_list(table, record),
        None => None,
    }
}

fn prototypes(table: &Table, calls: &Calls<'_>, overloads: &[Overload<'_>]) -> String {
    let functions = distinct(overloads.iter().map(|overload| overload.builtin.overload_set)).len();
    let mut heading = heading(overloads.len(), functions);
    let attributes = overloads[0].builtin.attributes;
    let is_uniform = overloads.iter().all(|overload| overload.builtin.attributes == attributes);
    if is_uniform && !attributes.names().is_empty() {
        heading += &format!(", {attributes}");
    }

    let groups = group_by(overloads.iter().copied(), |&overload| (overload.guard(), calls.first_version(overload)));
    let (shown, hidden) = groups.split_at(groups.len().min(MAX_GUARDS));
    let share = if overloads.len() <= MAX_PROTOTYPES { MAX_PROTOTYPES } else { MAX_PROTOTYPES / shown.len() };
    let mut code = String::new();
    for group in shown {
        let mut lines = match calls.first_version(group[0]) {
            Some(first) if first == group[0].builtin.versions.min => String::new(),
            Some(first) => format!("// Callable from OpenCL C {}.\n", language::version(first)),
            None => "// Not callable in OpenCL C with the macros that Clang defines.\n".to_owned(),
        };
        for overload in group.iter().take(share) {
            let names = overload.builtin.attributes.names();
            let remark =
                if is_uniform || names.is_empty() { String::new() } else { format!("  // {}", names.join(", ")) };
            lines += &format!("{};{remark}\n", overload.declaration());
        }
        if group.len() > share {
            lines += &format!("// and {} more\n", group.len() - share);
        }
        code += &listing::guarded(group[0], lines);
    }
    if !hidden.is_empty() {
        let rest: usize = hidden.iter().map(Vec::len).sum();
        code += &format!("// and {rest} more under {}\n", prose::count(hidden.len(), "other guard"));
    }
    let text = format!("{heading}\n\n{}", markdown::fenced("opencl", &code));
    with_note(text, listing::uses_storage_half(table, overloads))
}

fn members(table: &Table, def: &TypeDef) -> String {
    let (elements, widths) = table.extent(def);
    let Some(generic) = def.generic else {
        let needs = needs(table, table.member(def, 0)).map(|needs| format!(", needs {needs}")).unwrap_or_default();
        let text = format!("OpenCL C type {}{needs}", markdown::code(&def.ty.spell(&table.words)));
        return with_note(text, &table.words[def.ty.name] == STORAGE_HALF);
    };
    let (total, by) = (prose::count(table.member_count(def), "type"), prose::count(widths, "width"));
    let heading = format!("**{total}**: {} by {by}", prose::count(elements, "element type"));
    let titles =
        table.generics[generic].widths.iter().take(MAX_COLUMNS).map(|width| format!("Width {width}")).collect();
    grid(table, heading, titles, (elements, widths), |row, column| table.member(def, column * elements + row))
}

fn type_list(table: &Table, record: Record<'_>) -> Option<String> {
    let defs = read::list(record)?.into_iter().map(|value| table.type_of_record.get(&value.as_record()?.id()));
    let defs: Vec<&TypeDef> = defs.map(|index| Some(&table.types[*index?])).collect::<Option<_>>()?;
    let heading = format!("**{}**", prose::count(defs.len(), "element type"));
    let member = |row: usize, _| Member { ty: defs[row].ty, macros: defs[row].macros };
    Some(grid(table, heading, vec!["Type".to_owned()], (defs.len(), 1), member))
}

fn grid(
    table: &Table,
    heading: String,
    titles: Vec<String>,
    (rows, columns): (usize, usize),
    member: impl Fn(usize, usize) -> Member,
) -> String {
    if rows == 0 || columns == 0 {
        return heading;
    }
    let shown = titles.len();
    let cells = |row| {
        let types = (0..shown).map(|column| markdown::cell_code(&member(row, column).ty.spell(&table.words)));
        types.chain([needs(table, member(row, 0)).unwrap_or_default()]).collect()
    };
    let grid = markdown::table([titles, vec!["Needs".to_owned()]].concat(), (0..rows).map(cells));
    let mut text = format!("{heading}\n\n{grid}");
    if columns > shown {
        text += &format!("\n\nand {}", prose::count(columns - shown, "more width"));
    }
    with_note(text, (0..rows).any(|row| &table.words[member(row, 0).ty.name] == STORAGE_HALF))
}

fn needs(table: &Table, member: Member) -> Option<String> {
    let macros: Vec<String> = table.macros(member.macros).map(markdown::cell_code).collect();
    (!macros.is_empty()).then(|| prose::list(&macros))
}

fn with_note(text: String, has_storage_half: bool) -> String {
    if has_storage_half { format!("{text}\n\n`{STORAGE_HALF}` {}", markdown::escape(STORAGE_HALF_NOTE)) } else { text }
}
