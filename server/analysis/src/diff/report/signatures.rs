//! Builds the report's items for signatures: one for each set of causes, and otherwise one for each function or
//! statement.

use std::collections::BTreeSet;
use std::sync::Arc;

use tdlens_families::groups::group_by;
use tdlens_families::prose::{code_list, count, list};

use super::lines::{field_lines, parts, with_owner};
use super::{Item, SHARED, Topic, marked, some_of, verb};
use crate::diff::{Change, ChangedField, DiffEntry, DiffSubject, Difference};

pub(super) fn items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    let mut items = Vec::new();
    for group in group_by(entries, |entry| Vec::from_iter(entry.causes.iter().map(Arc::as_ptr))) {
        let has_cause = !group[0].causes.is_empty();
        items.extend(has_cause.then(|| caused(&group, is_detailed)));
        if is_detailed || !has_cause {
            let (changed, lone): (Vec<_>, Vec<_>) = group.into_iter().partition(|it| it.change == Change::Changed);
            items.extend(lone_items(lone, is_detailed));
            items.extend(changed_items(changed, is_detailed));
        }
    }
    items
}

fn item(title: String, first: &DiffEntry, lines: Vec<String>) -> Item {
    Item { topic: Topic::Signatures, title, at: first.at.clone(), lines }
}

fn declaration(entry: &DiffEntry) -> String {
    let DiffSubject::Signature { declaration, .. } = &entry.subject else { return String::new() };
    marked(entry.change, declaration)
}

/// The item for overloads that have the same causes. A typical title is "`TLFloat` lost `Half`: 462 overloads of
/// `acos`, `acosh`, `acospi`, … removed".
fn caused(overloads: &[&DiffEntry], is_detailed: bool) -> Item {
    let causes = &overloads[0].causes;
    let (mut phrases, mut lines) = (Vec::new(), Vec::new());
    for cause in causes {
        let members = gained_and_lost(cause);
        if members.is_none() {
            let own = cause.fields.iter().flat_map(|field| field_lines(field, is_detailed));
            lines.extend(own.map(|line| with_owner(cause.label(), &line)));
        }
        phrases.push(format!("`{}` {}", cause.label(), members.as_deref().unwrap_or("changed")));
    }
    let by_change = group_by(overloads.iter().copied(), |entry| entry.change);
    let effect =
        |all: &Vec<&DiffEntry>| format!("{} of {} {}", count(all.len(), "overload"), some_of(all), verb(all[0].change));
    let title = format!("{}: {}", list(&phrases), Vec::from_iter(by_change.iter().map(effect)).join("; "));
    if !is_detailed {
        for all in &by_change {
            let details = all[0].fields.iter().filter(|_| all[0].change == Change::Changed);
            lines.extend(details.flat_map(|field| field_lines(field, false)));
            lines.extend(all.iter().take(SHARED).map(|entry| declaration(entry)));
        }
        if by_change.iter().any(|all| all.len() > SHARED) {
            lines.push(format!("  … `--name {}` lists them all", causes[0].name));
        }
    }
    item(title, &causes[0], lines)
}

/// Returns a phrase such as "lost `Half`", if the record's only change is that one list has gained or lost a few
/// elements.
fn gained_and_lost(cause: &DiffEntry) -> Option<String> {
    let [field] = &cause.fields[..] else { return None };
    let is_element = |part: &Difference| {
        part.name.strip_prefix(&field.whole.name).is_some_and(|it| !it.contains('.') && it.starts_with('['))
    };
    let lost = Vec::from_iter(parts(field).iter().filter_map(|part| part.old.as_ref()));
    let gained = Vec::from_iter(parts(field).iter().filter_map(|part| part.new.as_ref()));
    let is_simple = parts(field).iter().all(is_element)
        && lost.len() + gained.len() <= 2 * SHARED
        && lost.iter().all(|it| !gained.contains(it));
    let phrases = [("lost", lost), ("gained", gained)].into_iter().filter(|(_, elements)| !elements.is_empty());
    is_simple.then(|| Vec::from_iter(phrases.map(|(verb, all)| format!("{verb} {}", code_list(all)))).join(" and "))
}

/// The items for added and removed overloads. Several functions from one loop or multiclass share an item.
fn lone_items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    let functions = group_by(entries, |entry| &entry.name);
    let mut items = Vec::new();
    for together in group_by(functions, |overloads| overloads[0].at.clone()) {
        if together.len() < SHARED || is_detailed {
            let of_function = |all: &Vec<&DiffEntry>| lone_item(&format!("`{}`", all[0].name), all, is_detailed);
            items.extend(together.iter().map(of_function));
        } else {
            let all = together.concat();
            items.push(lone_item(&format!("{} functions, {}", together.len(), some_of(&all)), &all, is_detailed));
        }
    }
    items
}

fn lone_item(subject: &str, overloads: &[&DiffEntry], is_detailed: bool) -> Item {
    let mut by_change = group_by(overloads.iter().copied(), |entry| entry.change);
    by_change.sort_by_key(|all| all[0].change != Change::Removed);
    let phrase =
        |all: &Vec<&DiffEntry>| format!("{} {}{}", count(all.len(), "overload"), verb(all[0].change), for_types(all));
    let title = format!("{subject}: {}", Vec::from_iter(by_change.iter().map(phrase)).join("; "));
    item(title, overloads[0], by_change.iter().flat_map(|all| lone_lines(all, is_detailed)).collect())
}

/// Lists the details that all overloads share, and then each other set of details above the overloads that have it.
fn lone_lines(overloads: &[&DiffEntry], is_detailed: bool) -> Vec<String> {
    let is_in = |field: &ChangedField, entry: &DiffEntry| entry.fields.iter().any(|it| it.whole == field.whole);
    let common = Vec::from_iter(overloads[0].fields.iter().filter(|field| overloads.iter().all(|it| is_in(field, it))));
    let mut lines = Vec::from_iter(common.iter().flat_map(|field| field_lines(field, is_detailed)));
    let own_details = |entry: &&DiffEntry| {
        let own = entry.fields.iter().filter(|field| common.iter().all(|it| it.whole != field.whole));
        Vec::from_iter(own.flat_map(|field| field_lines(field, is_detailed)).map(|line| line[2..].to_owned()))
    };
    let mut variants = group_by(overloads.iter().copied(), own_details);
    variants.sort_by_cached_key(|alike| !own_details(&alike[0]).is_empty());
    for alike in variants {
        let details = own_details(&alike[0]);
        lines.extend((!details.is_empty()).then(|| format!("  with {}:", details.join(" and "))));
        lines.extend(alike.into_iter().map(declaration));
    }
    lines
}

/// Returns a phrase such as ", for `half`", if a few types set these overloads apart from the function's other
/// overloads.
fn for_types(overloads: &[&DiffEntry]) -> String {
    let types = overloads.iter().map(|entry| match &entry.subject {
        DiffSubject::Signature { new_type, .. } => new_type.as_ref(),
        _ => None,
    });
    let types = types.collect::<Option<BTreeSet<_>>>().filter(|types| types.len() <= 3);
    types.map(|types| format!(", for {}", code_list(types))).unwrap_or_default()
}

fn changed_items(entries: Vec<&DiffEntry>, is_detailed: bool) -> Vec<Item> {
    let lines_of = |entry: &&DiffEntry| Vec::from_iter(entry.fields.iter().flat_map(|it| field_lines(it, is_detailed)));
    let mut items = Vec::new();
    for alike in group_by(entries, lines_of) {
        let (details, functions) = (lines_of(&alike[0]), group_by(alike.iter().copied(), |entry| &entry.name));
        if functions.len() >= SHARED && !is_detailed {
            let overloads = count(alike.len(), "overload");
            let title = format!("{overloads} of {} functions changed: {}", functions.len(), some_of(&alike));
            items.push(item(title, alike[0], details));
            continue;
        }
        for overloads in functions {
            let title = format!("`{}`: {} changed", overloads[0].name, count(overloads.len(), "overload"));
            let lines = details.iter().cloned().chain(overloads.iter().map(|entry| declaration(entry)));
            items.push(item(title, overloads[0], lines.collect()));
        }
    }
    items
}
