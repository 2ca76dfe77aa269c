//! Writes overloads as prototypes in the style of `opencl-c.h`, and finds where to insert them in that header.

use rustc_hash::FxHashMap;
use tdlens_records::RecordId;
use tdlens_syntax::{Edit, Location, Source, Span};

use super::c_type::{Attributes, CType, STORAGE_HALF, Space, is_image};
use super::comparison::Comparison;
use super::context::Context;
use super::header::configs::ConfigSet;
use super::interner::Id;
use super::language::{self, CPP_VERSIONS, FP16, FP64, GENERIC_SPACE, Guard, IMAGES, Versions};
use super::table::{Overload, Table};
use super::type_needs;
use crate::groups::group_by;
use crate::prose::commas;

const IMAGE_SUPPORT: &str = "__IMAGE_SUPPORT__";

/// How a header spells the attributes.
#[derive(Clone, Copy)]
pub struct AttributeMacros {
    pub overloadable: &'static str,
    /// The spellings of `pure`, `const` and `convergent`.
    effects: [&'static str; 3],
}

impl AttributeMacros {
    pub const CLANG: Self = Self { overloadable: "__ovld", effects: ["__purefn", "__cnfn", "__conv"] };

    /// Uses each of Clang's macros that the header contains, and a plain `__attribute__` for the others.
    pub fn of(header: &Source) -> AttributeMacros {
        let choose = |short, long| if header.text().contains(short) { short } else { long };
        let effects = [
            choose("__purefn", "__attribute__((pure))"),
            choose("__cnfn", "__attribute__((const))"),
            choose("__conv", "__attribute__((convergent))"),
        ];
        AttributeMacros { overloadable: choose("__ovld", "__attribute__((overloadable))"), effects }
    }
}

/// Formats the overloads as prototypes, inside the `#if`s of their guards.
pub fn text(table: &Table, overloads: &[Overload<'_>]) -> String {
    let lines = overloads.iter().map(|&it| (terms(&guard(table, it)), prototype(table, it, AttributeMacros::CLANG)));
    nested(&lines.collect::<Vec<_>>(), 0).join("\n")
}

/// The overload's guard, plus the macros that its types need. A table may use a type in a configuration that lacks it,
/// because Clang then skips the overload. A header that did so would not compile.
fn guard<'a>(table: &Table, overload: Overload<'a>) -> Guard<'a> {
    let mut guard = overload.guard();
    for needs in overload.types().filter(|_| table.is_opencl_c).map(|ty| type_needs::guard(&table.words[ty.name], ty)) {
        // The header spells no generic address space, and it has a test of its own for images.
        let macros = needs.macros.iter().filter(|name| ![GENERIC_SPACE, IMAGES].contains(name));
        guard.macros.extend(Vec::from_iter(macros.filter(|name| !guard.macros.contains(name))));
    }
    if overload.types().any(|ty| is_image(&table.words[ty.name]) || &table.words[ty.name] == "sampler_t") {
        guard.macros.insert(0, IMAGE_SUPPORT);
    }
    guard
}

/// The terms of a prototype's condition, and its text.
type Line = (Vec<String>, String);

/// Wraps the lines in nested `#if` blocks, so that lines whose conditions start with the same terms share one `#if`.
/// The enclosing blocks already test the first `depth` terms.
fn nested(lines: &[Line], depth: usize) -> Vec<String> {
    let block = |group: Vec<&Line>| {
        let first = &group[0].0;
        let is_shared = |&at: &usize| group.iter().all(|(terms, _)| terms.get(at) == first.get(at));
        let shared = &first[depth..depth + (depth..first.len()).take_while(is_shared).count()];
        if shared.is_empty() {
            return group.iter().map(|(_, text)| text.as_str()).collect();
        }
        let inner = nested(&Vec::from_iter(group.iter().copied().cloned()), depth + shared.len()).concat();
        let pragma =
            if shared.contains(&defined(FP16)) { "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" } else { "" };
        let condition = shared.join(" && ");
        format!("#if {condition}\n{pragma}{inner}#endif // {condition}\n")
    };
    group_by(lines, |(terms, _)| terms.get(depth)).into_iter().map(block).collect()
}

fn prototype(table: &Table, overload: Overload<'_>, macros: AttributeMacros) -> String {
    let spell = |ty: CType| {
        // The header leaves the generic address space out, so that it also compiles without one.
        let pointer = ty.pointer.map(|space| if space == Space::Generic { Space::Default } else { space });
        let text = CType { pointer, access: None, ..ty }.spell(&table.words).replace(STORAGE_HALF, "half");
        ty.access.map_or(text.clone(), |access| format!("{} {text}", access.keyword()))
    };
    let mut types = overload.types().map(spell);
    let (result, parameters) = (types.next().unwrap_or_default(), commas(types));
    let Attributes { is_pure, is_const, is_convergent } = overload.builtin.attributes;
    let effects = macros.effects.into_iter().zip([is_pure, is_const, is_convergent]).filter(|&(_, has)| has);
    let attributes = [macros.overloadable].into_iter().chain(effects.map(|it| it.0)).collect::<Vec<_>>().join(" ");
    let parameters = if parameters.is_empty() { "void" } else { &parameters };
    format!("{result} {attributes} {}({parameters});\n", overload.name())
}

fn defined(name: &str) -> String {
    match name {
        IMAGE_SUPPORT => format!("(defined(__opencl_c_images) || defined({name}))"),
        _ => format!("defined({name})"),
    }
}

/// The terms of the guard's `#if` condition. The terms that most overloads share come first.
fn terms(guard: &Guard<'_>) -> Vec<String> {
    // C++ for OpenCL has no `__OPENCL_C_VERSION__`, but each of its versions is compatible with one of OpenCL C.
    let at_least = |number: u32| {
        let version = language::version(number).to_string().replace('.', "_");
        let of_c = format!("(__OPENCL_C_VERSION__ >= CL_VERSION_{version})");
        match CPP_VERSIONS.iter().position(|&(.., like)| like >= number) {
            Some(0) => format!("(defined(__OPENCL_CPP_VERSION__) || {of_c})"),
            Some(index) => format!("(__OPENCL_CPP_VERSION__ >= {} || {of_c})", CPP_VERSIONS[index].1),
            None => of_c,
        }
    };
    let mut terms: Vec<_> = guard.macros.iter().map(|&name| defined(name)).collect();
    terms.extend((guard.versions.min > Versions::ALL.min).then(|| at_least(guard.versions.min)));
    terms.extend(guard.versions.end().map(|end| format!("!{}", at_least(end))));
    // The overloads of one builtin differ in the extensions of their types, so those terms go last.
    terms.sort_by_key(|term| [FP16, FP64].iter().any(|name| *term == defined(name)));
    terms
}

/// Inserts prototypes into the header, next to related declarations.
pub struct HeaderWriter<'a> {
    comparison: &'a Comparison<'a>,
    /// The last line of each declaration, by name.
    lines: FxHashMap<Id, Vec<u32>>,
    /// Each builtin that the header declares, with the last line that declares its name. Sorted in the table's order.
    neighbours: Vec<(RecordId, u32)>,
    macros: AttributeMacros,
}

impl<'a> HeaderWriter<'a> {
    pub fn new(cx: &Context<'_>, comparison: &'a Comparison<'a>) -> Option<HeaderWriter<'a>> {
        let (entries, mut lines) = (&comparison.header.entries, FxHashMap::<Id, Vec<u32>>::default());
        for entry in entries {
            lines.entry(entry.name).or_default().extend(entry.declarations.iter().map(|it| it.last_line));
        }
        lines.values_mut().for_each(|lines| lines.sort_unstable());
        let last_line = |entry: usize| lines[&entries[entry].name].last().copied().unwrap_or(0);
        let mut neighbours: Vec<_> =
            comparison.pairs.iter().map(|&(it, entry)| (it.builtin.record, last_line(entry))).collect();
        neighbours.sort_unstable();
        let macros = AttributeMacros::of(cx.records.unit().source(cx.records.unit().companion()?));
        Some(HeaderWriter { comparison, lines, neighbours, macros })
    }

    /// The insertions that declare the overloads, one for each place.
    pub fn edits(&self, cx: &Context<'_>, overloads: &[Overload<'_>]) -> Option<Vec<Edit>> {
        let groups = group_by(overloads.iter().copied(), |it| (it.builtin.overload_set, it.guard()));
        let placed = groups.into_iter().map(|group| Some((self.line_for(cx, group[0])?, group)));
        let places = group_by(placed.collect::<Option<Vec<_>>>()?, |(line, _)| *line);
        let edit = |groups: Vec<(u32, Vec<Overload<'_>>)>| {
            let (line, overloads) = (groups[0].0, groups.into_iter().flat_map(|(_, group)| group));
            let lines =
                overloads.map(|it| (terms(&self.guard_after(cx, line, it)), prototype(cx.model, it, self.macros)));
            let text = nested(&lines.collect::<Vec<_>>(), 0).concat();
            let Location { file, span } = cx.header_line(line)?;
            let location = Location { file, span: Span::new(span.end, span.end) };
            Some(Edit { location, text: format!("\n{}", text.trim_end()) })
        };
        places.into_iter().map(edit).collect()
    }

    /// The line after which to insert the overload's prototype. A declaration of the same name under the same guard is
    /// preferred. Otherwise the search starts at the last declaration of that name, or of a neighbouring builtin, and
    /// takes the first place that is active wherever the table offers the overload.
    fn line_for(&self, cx: &Context<'_>, overload: Overload<'_>) -> Option<u32> {
        let (header, needed) = (self.comparison.header, self.comparison.availability(overload));
        let same_name = header.words.find(overload.name()).and_then(|name| self.lines.get(&name));
        let before = self.neighbours.partition_point(|&(record, _)| record < overload.builtin.record);
        let neighbour = self.neighbours.get(before.saturating_sub(1)).map(|&(_, line)| line);
        let any = || header.entries.last().map(|entry| entry.declarations[0].last_line);
        let anchor = same_name.and_then(|lines| lines.last().copied()).or(neighbour).or_else(any)?;

        let alike = same_name.into_iter().flatten().rev().copied().filter(|&line| header.active_after(line) == needed);
        let ends = header.branches.iter().filter(|it| it.is_end && it.line > anchor).map(|it| it.line);
        // A comment or a continued line that starts here would swallow the new text.
        let is_free = |line: u32| {
            let text = cx.header_line(line).map_or("", |at| cx.records.unit().text(at));
            text.rfind("/*") <= text.rfind("*/") && !text.trim_end().ends_with(['\\', '{'])
        };
        alike.chain([anchor]).chain(ends).find(|&line| needed.is_subset(header.active_after(line)) && is_free(line))
    }

    /// The overload's guard, without the conditions that the header has already tested at that line.
    fn guard_after<'o>(&self, cx: &Context<'_>, line: u32, overload: Overload<'o>) -> Guard<'o> {
        let (header, mut guard) = (self.comparison.header, guard(cx.model, overload));
        let holds = |configs: ConfigSet| header.active_after(line).is_subset(configs);
        // The configurations tell nothing of a macro that the header never tests.
        guard.macros.retain(|name| !(header.configs.is_tested(name) && holds(header.configs.defining(name))));
        // Next to a prototype that takes an image, image support must have been tested already.
        let is_beside_images = cx.header_line(line).is_some_and(|at| cx.records.unit().text(at).contains(" image"));
        guard.macros.retain(|&name| name != IMAGE_SUPPORT || !is_beside_images);
        if holds(header.configs.within(guard.versions)) {
            guard.versions = Versions::ALL;
        }
        guard
    }
}
