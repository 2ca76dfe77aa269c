//! The notes that `tdlens signatures` prints about its filters. Most of them explain why no overload passes.

use tdlens_records::Records;

use super::calls::Calls;
use super::header::configs::{self, Configs, Off};
use super::language::{self, C_VERSIONS, CPP, Versions, version};
use super::table::Overload;
use super::{Opencl, merges, selection, type_needs};
use crate::groups::group_by;
use crate::{Filter, prose};

const MAX_REASONS: usize = 5;

pub fn notes(opencl: &Opencl, records: &Records, filter: &Filter) -> Vec<String> {
    let configs = Configs::with_switches(opencl.files.definitions(), &filter.extensions);
    let mut notes = Vec::new();
    if selection::overloads(opencl, records, filter).is_empty() {
        let candidates = selection::candidates(&opencl.table, records, filter);
        notes = match candidates[..] {
            [] => why_no_candidate(opencl, records, filter),
            _ => why_hidden(opencl, records, filter, &configs, &candidates),
        };
    }
    notes.extend(opencl.files.definitions().errors.iter().cloned());
    notes.extend(unknown_version(opencl, filter));
    notes.extend(ignored_switches(opencl, filter, &configs));
    notes
}

/// Names the first of `--name`, `--type` and `--extension` that leaves nothing.
fn why_no_candidate(opencl: &Opencl, records: &Records, filter: &Filter) -> Vec<String> {
    let passing = |ty| selection::candidates(&opencl.table, records, &Filter { ty, needing: None, ..filter.clone() });
    let patterns = filter.names.patterns();
    let of_names = if patterns.is_empty() { String::new() } else { format!(" of {}", prose::code_list(patterns)) };
    match (&filter.ty, &filter.needing) {
        _ if passing(None).is_empty() => patterns.iter().filter_map(|it| why_no_name(opencl, it)).collect(),
        (Some(ty), _) if passing(Some(ty.clone())).is_empty() => vec![format!("no overload{of_names} uses `{ty}`")],
        (Some(ty), Some(needed)) => vec![format!("no overload{of_names} that uses `{ty}` needs `{needed}`")],
        (None, Some(needed)) => vec![format!("no overload{of_names} needs `{needed}`")],
        (_, None) => Vec::new(),
    }
}

fn why_no_name(opencl: &Opencl, pattern: &str) -> Option<String> {
    let names = opencl.table.overload_sets.iter().map(|set| set.name.as_str());
    let matcher = crate::Names::new(&[pattern]).ok()?;
    if names.clone().any(|name| matcher.matches(name)) {
        return None;
    }
    let declared = opencl.files.parsed_header().and_then(Result::ok).and_then(|header| {
        let entry = header.entries.iter().find(|entry| matcher.matches(&header.words[entry.name]))?;
        Some(format!(", but {} declares `{}`", header.place(entry.declarations[0].line), header.declaration(entry)))
    });
    let definitions = opencl.files.definitions();
    let as_macro =
        || definitions.has(pattern).then(|| format!(", but {} defines it", definitions.place(pattern, u32::MAX)));
    let meant = || {
        let (distance, name) = names.map(|name| (strsim::osa_distance(name, pattern), name)).min()?;
        (distance <= pattern.len().div_ceil(6).min(2)).then(|| format!("; did you mean `{name}`?"))
    };
    Some(format!("the table has no `{pattern}`{}", declared.or_else(as_macro).or_else(meant).unwrap_or_default()))
}

/// Explains why `--cl-std` and `--cl-ext` hide the candidates, with one sentence for each reason.
fn why_hidden(
    opencl: &Opencl,
    records: &Records,
    filter: &Filter,
    configs: &Configs,
    candidates: &[Overload<'_>],
) -> Vec<String> {
    let calls = Calls::new(&opencl.table, &merges::find(&opencl.table, records), configs);
    let compilation = Compilation { opencl, filter, calls, index: selection::version_index(filter) };
    let hidden = selection::hidden_macros(opencl, filter);
    let reason = |overload: Overload<'_>| match filter.cl_std {
        Some(_) => compilation.obstacle(overload),
        None => overload.macros().find(|name| hidden.contains(name)).map(|name| compilation.needs(name, "")),
    };
    let reasons = group_by(candidates.iter().filter_map(|&it| Some((it, reason(it)?))), |(_, reason)| reason.clone());
    let (shown, rest) = reasons.split_at(reasons.len().min(MAX_REASONS));
    let sentence = |group: &Vec<(Overload<'_>, String)>| {
        format!("`{}` {}{}", group[0].0.declaration(), group[0].1, prose::more_overloads(group.len()))
    };
    let others: usize = rest.iter().map(Vec::len).sum();
    let others = (others > 0).then(|| format!("other reasons hide {}", prose::count(others, "more overload")));
    shown.iter().map(sentence).chain(others).collect()
}

/// The version and the switches that the user has chosen.
struct Compilation<'a> {
    opencl: &'a Opencl,
    filter: &'a Filter,
    calls: Calls<'a>,
    /// The index of the chosen version in the configurations of `calls`.
    index: usize,
}

impl Compilation<'_> {
    /// Why a program cannot call the overload, worded to follow the overload's declaration.
    fn obstacle(&self, overload: Overload<'_>) -> Option<String> {
        match self.calls.replacement(overload) {
            Some(used) if self.calls.allowing_as_written(overload).contains(self.index) => Some(format!(
                "gets the guard of `{}`, because Clang merges the two names, and so {}",
                used.name(),
                self.written_obstacle(used)?
            )),
            _ => self.written_obstacle(overload),
        }
    }

    fn written_obstacle(&self, overload: Overload<'_>) -> Option<String> {
        if let Some(needs) = self.needs_version(overload.builtin.versions) {
            return Some(needs);
        }
        if overload.has_stray_space() {
            return Some("needs a macro with an empty name, because its extension has a stray space".to_owned());
        }
        if let Some(name) = overload.macros().find(|name| !self.calls.configs.defining(name).contains(self.index)) {
            return Some(self.needs(name, ""));
        }
        let words = &self.opencl.table.words;
        overload.types().find_map(|ty| {
            let (guard, purpose) = (type_needs::guard(&words[ty.name], ty), format!(" (for `{}`)", ty.spell(words)));
            let lacking = guard.macros.iter().find(|name| !self.calls.meeting_type_need(name).contains(self.index));
            let needs_version = self.needs_version(guard.versions).map(|needs| needs + &purpose);
            needs_version.or_else(|| Some(self.needs(lacking?, &purpose)))
        })
    }

    fn needs_version(&self, versions: Versions) -> Option<String> {
        match C_VERSIONS[self.index] {
            chosen if chosen < versions.min => Some(format!("needs OpenCL C {} or later", version(versions.min))),
            chosen if chosen >= versions.max => Some(format!("exists only before OpenCL C {}", version(versions.max))),
            _ => None,
        }
    }

    fn needs(&self, name: &str, purpose: &str) -> String {
        format!("needs `{name}`{purpose}, which {}", self.why_undefined(name))
    }

    /// Why a macro is not defined, worded to follow "which".
    fn why_undefined(&self, name: &str) -> String {
        let (definitions, chosen) = (self.opencl.files.definitions(), C_VERSIONS[self.index]);
        let is_turned_off = |name: &str| configs::turns_off(&self.filter.extensions, name, definitions);
        let devices = self.opencl.files.devices();
        let defining = devices.defining(name);
        // The first device of each version has every extension on.
        let first = (devices.list.iter().enumerate())
            .find(|&(index, config)| defining.contains(index) && config.standard.version >= chosen)
            .map(|(_, config)| (config.standard.version, &config.off));
        let place = definitions.place(name, first.map_or(u32::MAX, |(version, _)| version));
        let lost_base = language::requirements(name, chosen).find(|base| is_turned_off(base));
        match (first, lost_base) {
            _ if self.filter.cl_std.is_none() && is_turned_off(name) => "--cl-ext turns off".to_owned(),
            _ if name == CPP => "only C++ for OpenCL defines".to_owned(),
            _ if definitions.lacks(name) && definitions.is_complete() => {
                "neither OpenCLExtensions.def nor opencl-c-base.h defines".to_owned()
            }
            _ if definitions.lacks(name) => "Clang 22 does not define".to_owned(),
            (None, _) => format!("{place} does not define in OpenCL C {}", version(chosen)),
            (Some((_, Off::Switches(off))), _) if !off.is_empty() => {
                format!("{place} defines only without `{}`", off[0].0)
            }
            (Some((first, _)), _) if first > chosen => format!("{place} defines only from {}", version(first)),
            _ if is_turned_off(name) => "--cl-ext turns off".to_owned(),
            (_, Some(base)) => format!("goes when --cl-ext turns off `{base}`"),
            _ if definitions.inputs(name).is_empty() => format!("{place} does not define with these switches"),
            _ => format!("{place} derives from {}", prose::code_list(definitions.inputs(name))),
        }
    }
}

fn unknown_version(opencl: &Opencl, filter: &Filter) -> Option<String> {
    let newest = version(opencl.files.definitions().newest);
    let chosen = filter.cl_std.filter(|&chosen| chosen > newest)?;
    Some(format!("the checkout's Clang does not name OpenCL C {chosen}, so the macros are those of {newest}"))
}

/// Notes the macros that `--cl-ext` fails to turn off. Clang applies `-cl-ext` before it reads the base header, so the
/// macros that the base header defines stay on.
fn ignored_switches(opencl: &Opencl, filter: &Filter, configs: &Configs) -> Option<String> {
    let (definitions, chosen) = (opencl.files.definitions(), language::version_number(filter.cl_std?));
    let mut names = opencl.table.all_macros();
    names.retain(|name| {
        configs::turns_off(&filter.extensions, name, definitions)
            && configs.defining(name).contains(selection::version_index(filter))
    });
    let name = names.first()?;
    let more = prose::count(names.len() - 1, "more macro");
    let others = if names.len() > 1 { format!(" (likewise {more})") } else { String::new() };
    // Only the base header can have defined the macro. Version 0 makes `place` skip the list of extensions.
    let place = definitions.place(name, 0);
    Some(format!("{place} defines `{name}` in OpenCL C {} whatever --cl-ext says{others}", version(chosen)))
}
