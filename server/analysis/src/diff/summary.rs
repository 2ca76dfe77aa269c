//! Groups the changes so that a person can read them: each is said once, with how many share it.

use std::collections::BTreeSet;
use std::path::Path;

use tdlens_dialects::groups::group_by;
use tdlens_dialects::prose::{code_list, count};
use tdlens_syntax::Severity;

use super::{Change, ChangedField, ChangedFinding, Changes, Difference, Entry, Line, Subject};

/// This many records or functions with the same change are shown as one.
const SHARED: usize = 3;
/// The lines of one item. JSON has the rest.
const MOST_LINES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Topic {
    Signatures,
    Records,
    Findings,
}

/// A title, and lines that start with `+`, `-` or a space.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub(super) topic: Topic,
    pub(super) title: String,
    pub(super) at: Line,
    pub(super) lines: Vec<String>,
}

/// The items that some roots have in common.
pub(super) struct Section<'a> {
    pub(super) roots: Vec<&'a Path>,
    pub(super) items: Vec<Item>,
}

pub(super) fn sections(all: &[Changes]) -> Vec<Section<'_>> {
    let of_roots = all.iter().flat_map(|changes| items(changes).into_iter().map(|item| (changes.root.as_path(), item)));
    let distinct = group_by(of_roots, |(_, item)| item.clone()).into_iter().flat_map(|copies| {
        let roots = BTreeSet::from_iter(copies.iter().map(|&(root, _)| root));
        // One root may have an item twice.
        let times = copies.len().div_ceil(roots.len());
        copies.into_iter().take(times).map(move |(_, item)| (Vec::from_iter(roots.clone()), item))
    });
    let by_roots = group_by(distinct, |(roots, _)| roots.clone()).into_iter();
    by_roots
        .map(|it| Section { roots: it[0].0.clone(), items: it.into_iter().map(|(_, item)| item).collect() })
        .collect()
}

/// Such as `2 signatures added, 1 record changed`. What several roots share counts once.
pub(super) fn totals(all: &[Changes]) -> Vec<String> {
    let entries = all.iter().flat_map(|changes| changes.entries.iter().map(|entry| (&changes.root, entry)));
    let alike = group_by(entries, |(_, entry)| (entry.change, &entry.at, &entry.subject));
    let in_one_root = alike.iter().flat_map(|copies| copies.iter().filter(|it| it.0 == copies[0].0).map(|it| it.1));
    let kind = |entry: &&Entry| match entry.subject {
        Subject::Signature { .. } => (0, entry.change),
        Subject::Record { .. } => (1, entry.change),
        Subject::Class { .. } => (2, entry.change),
    };
    let mut kinds = group_by(in_one_root, kind);
    kinds.sort_by_key(|entries| kind(&entries[0]));
    let mut totals = Vec::from_iter(kinds.iter().map(|entries| match entries[0].subject {
        Subject::Signature { .. } => counted(entries, "signature"),
        Subject::Record { .. } => counted(entries, "record"),
        Subject::Class { .. } if entries.len() == 1 => "1 class renamed".to_owned(),
        Subject::Class { .. } => format!("{} classes renamed", entries.len()),
    }));
    if totals.is_empty() {
        totals.push("no change".to_owned());
    }
    let findings = group_by(all.iter().flat_map(|changes| &changes.findings), |finding| *finding);
    for (is_added, verb) in [(true, "added"), (false, "mended")] {
        let number = findings.iter().filter(|copies| copies[0].is_added == is_added).count();
        totals.extend((number > 0).then(|| format!("{} {verb}", count(number, "finding"))));
    }
    totals
}

fn items(changes: &Changes) -> Vec<Item> {
    let of = |is_wanted: fn(&Entry) -> bool| Vec::from_iter(changes.entries.iter().filter(|entry| is_wanted(entry)));
    let mut items = signatures(of(|it| matches!(it.subject, Subject::Signature { .. })));
    items.extend(changes.entries.iter().filter_map(renamed_class));
    items.extend(lone_records(of(|it| matches!(it.subject, Subject::Record { .. }) && it.change != Change::Changed)));
    items
        .extend(changed_records(of(|it| matches!(it.subject, Subject::Record { .. }) && it.change == Change::Changed)));
    items.extend(changes.findings.iter().map(finding));
    items
}

fn item(topic: Topic, title: String, at: &Line, mut lines: Vec<String>) -> Item {
    if lines.len() > MOST_LINES + 1 {
        let rest = lines.split_off(MOST_LINES).len();
        lines.push(format!("  … and {rest} more lines"));
    }
    Item { topic, title, at: at.clone(), lines }
}

/// `3 records added`.
fn counted(entries: &[&Entry], noun: &str) -> String {
    format!("{} {}", count(entries.len(), noun), verb(entries[0].change))
}

fn verb(change: Change) -> &'static str {
    ["added", "removed", "changed"][change as usize]
}

fn marked(change: Change, text: &str) -> String {
    format!("{} {text}", ["+", "-", " "][change as usize])
}

fn label(entry: &Entry) -> &str {
    match &entry.subject {
        Subject::Record { label, .. } => label,
        _ => &entry.name,
    }
}

/// Its declaration, or its `def`.
fn written(entry: &Entry) -> impl Iterator<Item = String> {
    let lines = match &entry.subject {
        Subject::Signature { declaration, .. } => std::slice::from_ref(declaration),
        Subject::Record { body, .. } => body,
        Subject::Class { .. } => &[],
    };
    lines.iter().map(|line| marked(entry.change, line))
}

/// The first few, and how many follow.
fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let distinct = Vec::from_iter(group_by(names, |name| *name).into_iter().map(|copies| copies[0]));
    match distinct.split_at_checked(SHARED + 1) {
        Some((_, [_, ..])) => format!("`{}`, …", distinct[..SHARED].join("`, `")),
        _ => code_list(distinct),
    }
}

fn field_lines(field: &ChangedField) -> Vec<String> {
    lines_named(field, |name| name.to_owned())
}

/// An element that many lists gain has another index in each.
fn shared_lines(field: &ChangedField) -> Vec<String> {
    let list = |name: &str| Some(format!("{}[]", name.strip_suffix(']')?.rsplit_once('[')?.0));
    lines_named(field, |name| list(name).unwrap_or_else(|| name.to_owned()))
}

fn lines_named(field: &ChangedField, name_of: impl Fn(&str) -> String) -> Vec<String> {
    let parts = if field.parts.is_empty() { std::slice::from_ref(&field.whole) } else { &field.parts };
    let lines = parts.iter().flat_map(|Difference { name, old, new }| {
        [("-", old), ("+", new)].map(|(sign, value)| Some(format!("{sign} {} = {}", name_of(name), value.as_ref()?)))
    });
    lines.flatten().collect()
}

fn signatures(entries: Vec<&Entry>) -> Vec<Item> {
    let (changed, lone): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.change == Change::Changed);
    let mut items = Vec::from_iter(group_by(lone, |entry| &entry.name).iter().map(|all| lone_overloads(all)));
    let lines_of = |entry: &&Entry| Vec::from_iter(entry.fields.iter().flat_map(field_lines));
    for alike in group_by(changed, lines_of) {
        let (fields, functions) = (lines_of(&alike[0]), group_by(alike.iter().copied(), |entry| &entry.name));
        if functions.len() >= SHARED {
            let names = some_of(alike.iter().map(|entry| label(entry)));
            let title = format!("{} of {} functions changed: {names}", count(alike.len(), "overload"), functions.len());
            items.push(item(Topic::Signatures, title, &alike[0].at, fields));
            continue;
        }
        for overloads in functions {
            let title = format!("`{}`: {}", overloads[0].name, counted(&overloads, "overload"));
            let lines = fields.iter().cloned().chain(overloads.iter().flat_map(|entry| written(entry)));
            items.push(item(Topic::Signatures, title, &overloads[0].at, lines.collect()));
        }
    }
    items
}

/// What one function has lost and gained.
fn lone_overloads(overloads: &[&Entry]) -> Item {
    let mut parts = group_by(overloads.iter().copied(), |entry| entry.change);
    parts.reverse();
    let phrases = Vec::from_iter(parts.iter().map(|part| counted(part, "overload") + &for_types(part)));
    let lines = parts.iter().flatten().flat_map(|entry| written(entry)).collect();
    item(Topic::Signatures, format!("`{}`: {}", overloads[0].name, phrases.join("; ")), &overloads[0].at, lines)
}

/// Says which types set the overloads apart from the others of their name, if a few do.
fn for_types(overloads: &[&Entry]) -> String {
    let types = overloads.iter().map(|entry| match &entry.subject {
        Subject::Signature { new_type, .. } => new_type.as_ref(),
        _ => None,
    });
    let types = types.collect::<Option<BTreeSet<_>>>().filter(|types| types.len() <= 3);
    types.map(|types| format!(", for {}", code_list(types))).unwrap_or_default()
}

fn renamed_class(entry: &Entry) -> Option<Item> {
    let Subject::Class { records } = entry.subject else { return None };
    let old = entry.fields.first()?.whole.old.as_ref()?;
    let title = format!("class `{old}` renamed to `{}`, in {}", entry.name, count(records, "record"));
    Some(item(Topic::Records, title, &entry.at, Vec::new()))
}

fn lone_records(entries: Vec<&Entry>) -> Vec<Item> {
    let of_statement = |made: Vec<&Entry>| {
        item(Topic::Records, counted(&made, "record"), &made[0].at, made.iter().flat_map(|it| written(it)).collect())
    };
    group_by(entries, |entry| (entry.change, &entry.at)).into_iter().map(of_statement).collect()
}

/// First each change that many records share, and then what is left of each record.
fn changed_records(entries: Vec<&Entry>) -> Vec<Item> {
    let changes = entries.iter().enumerate().flat_map(|(index, entry)| entry.fields.iter().map(move |it| (index, it)));
    let (shared, own): (Vec<_>, Vec<_>) =
        group_by(changes, |(_, field)| shared_lines(field)).into_iter().partition(|alike| alike.len() >= SHARED);
    let mut items = Vec::new();
    for together in group_by(shared, |alike| Vec::from_iter(alike.iter().map(|&(index, _)| index))) {
        let names = some_of(together[0].iter().map(|&(index, _)| label(entries[index])));
        let title = format!("{} records changed: {names}", together[0].len());
        let lines = together.iter().flat_map(|alike| shared_lines(alike[0].1)).collect();
        items.push(item(Topic::Records, title, &together[0][0].1.at, lines));
    }
    let mut own = Vec::from_iter(own.into_iter().flatten());
    own.sort_by_key(|&(index, _)| index);
    for fields in own.chunk_by(|left, right| left.0 == right.0) {
        let title = format!("`{}` changed", label(entries[fields[0].0]));
        items.push(item(
            Topic::Records,
            title,
            &fields[0].1.at,
            fields.iter().flat_map(|it| field_lines(it.1)).collect(),
        ));
    }
    items
}

fn finding(finding: &ChangedFinding) -> Item {
    let (change, verb) = if finding.is_added { (Change::Added, "added") } else { (Change::Removed, "mended") };
    let severity = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let lines = Vec::from_iter(finding.message.lines().map(|line| marked(change, line)));
    item(Topic::Findings, format!("{severity} {verb}: {}", finding.rule), &finding.at, lines)
}
