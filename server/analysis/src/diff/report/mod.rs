//! Groups, orders and words the changes so that a person can read them. Each change is shown once, with the number of
//! records that share it. This module reads only [`Changes`], never records.
//!
//! Start with `Report::items`, which calls one submodule for each kind of entry. `render` writes the items out.

mod changed;
mod lines;
mod lone;
mod order;
mod render;
mod signatures;
mod totals;

use std::collections::BTreeSet;
use std::path::Path;

use tdlens_families::groups::{distinct, group_by};
use tdlens_families::prose::code_list;
use tdlens_syntax::Severity;

use super::{Change, ChangedFinding, Changes, DiffEntry, DiffSubject, Kind, Line};

/// From this many records or functions on, a change that they share is shown as one item.
const SHARED: usize = 3;
/// The most lines of one item, unless the report is detailed.
const MAX_LINES: usize = 24;

pub struct Report<'a> {
    pub all: &'a [Changes],
    pub name_of: &'a dyn Fn(&Path) -> String,
    /// Whether each change is shown in full, with nothing folded or cut.
    pub is_detailed: bool,
    /// Whether a filter has left out entries, so that an empty report must not claim that nothing has changed.
    pub is_filtered: bool,
}

/// The parts of a report, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Topic {
    NewFindings,
    Signatures,
    EditedRecords,
    OtherRecords,
    Order,
    MendedFindings,
}

/// One block of the report: a title, and lines that start with `+`, `-` or a space.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Item {
    topic: Topic,
    title: String,
    at: Line,
    lines: Vec<String>,
}

impl Item {
    fn of_records(records: &[&DiffEntry], title: String, at: &Line, lines: Vec<String>) -> Item {
        let is_edited = records.iter().any(|entry| entry.is_in_edited_file);
        Item { topic: if is_edited { Topic::EditedRecords } else { Topic::OtherRecords }, title, at: at.clone(), lines }
    }
}

/// The items of one topic that some roots have in common.
struct Section<'a> {
    topic: Topic,
    roots: Vec<&'a Changes>,
    items: Vec<Item>,
}

impl<'a> Report<'a> {
    pub fn new(all: &'a [Changes], name_of: &'a dyn Fn(&Path) -> String) -> Report<'a> {
        Report { all, name_of, is_detailed: false, is_filtered: false }
    }

    fn sections(&self) -> Vec<Section<'a>> {
        let items_of = |root: usize| self.items(&self.all[root]).into_iter().map(move |item| (root, item));
        let of_roots = (0..self.all.len()).flat_map(items_of);
        let mut merged = Vec::new();
        for copies in group_by(of_roots, |(_, item)| item.clone()) {
            let roots = BTreeSet::from_iter(copies.iter().map(|&(root, _)| root));
            let distance = roots.iter().map(|&root| distance(&self.all[root].root, &copies[0].1.at.file)).min();
            // Copies from different roots are merged, but an item that one root has twice is shown twice.
            let times = copies.len().div_ceil(roots.len());
            merged.extend(copies.into_iter().take(times).map(|(_, item)| (distance, roots.clone(), item)));
        }
        merged.sort_by(|(left_distance, _, left), (right_distance, _, right)| {
            (left.topic, left_distance, &left.at).cmp(&(right.topic, right_distance, &right.at))
        });
        let section = |group: Vec<(_, BTreeSet<usize>, Item)>| Section {
            topic: group[0].2.topic,
            roots: group[0].1.iter().map(|&root| &self.all[root]).collect(),
            items: group.into_iter().map(|(.., item)| item).collect(),
        };
        group_by(merged, |(_, roots, item)| (item.topic, roots.clone())).into_iter().map(section).collect()
    }

    fn items(&self, changes: &Changes) -> Vec<Item> {
        let of = |kind| Vec::from_iter(changes.listed().filter(|entry| entry.kind() == kind));
        let mut items = signatures::items(of(Kind::Signature), self.is_detailed);
        let (classes, records): (Vec<_>, Vec<_>) =
            of(Kind::Record).into_iter().partition(|entry| matches!(entry.subject, DiffSubject::Class { .. }));
        let (changed, lone) = records.into_iter().partition(|entry| entry.change == Change::Changed);
        items.extend(classes.into_iter().filter_map(lone::renamed_class));
        items.extend(lone::items(lone, self.is_detailed));
        items.extend(changed::items(changed, self.is_detailed));
        items.extend(order::items(of(Kind::Order), self.is_detailed));
        items.extend(changes.findings.iter().map(finding));
        items
    }
}

/// How many components of the root's path the file does not share. This sorts the root's own file and its neighbours
/// before the headers that it includes.
fn distance(root: &Path, file: &Path) -> usize {
    root.components().count() - root.components().zip(file.components()).take_while(|(a, b)| a == b).count()
}

fn verb(change: Change) -> &'static str {
    ["added", "removed", "changed"][change as usize]
}

fn marked(change: Change, text: &str) -> String {
    format!("{} {text}", ["+", "-", " "][change as usize])
}

/// The labels of the first few entries.
fn some_of(entries: &[&DiffEntry]) -> String {
    let labels = distinct(entries.iter().map(|entry| entry.label()));
    // The label of an anonymous record takes the room of several names.
    let most = if labels.iter().take(SHARED).any(|label| label.len() > 50) { 1 } else { SHARED };
    if labels.len() > most + 1 { format!("`{}`, …", labels[..most].join("`, `")) } else { code_list(labels) }
}

fn finding(finding: &ChangedFinding) -> Item {
    let (topic, change, verb) = match finding.is_added {
        true => (Topic::NewFindings, Change::Added, "added"),
        false => (Topic::MendedFindings, Change::Removed, "mended"),
    };
    let severity = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "note",
    };
    let lines = finding.message.lines().map(|line| marked(change, line)).collect();
    Item { topic, title: format!("{severity} {verb}: {}", finding.rule), at: finding.at.clone(), lines }
}
