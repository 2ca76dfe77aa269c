//! What a change to the text does to what a root generates.
//!
//! `roots` finds the roots to compare, [`compare`] lists the changes of one, and `summary` groups them for a reader.

mod classes;
mod digest;
mod edits;
mod fields;
mod findings;
mod live;
mod records;
mod render;
mod roots;
mod signatures;
mod summary;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use tdlens_syntax::{Diagnostic, Location, Severity, Source, Unit};

use crate::Analysis;
use crate::project::Project;
use edits::Edits;
pub use live::LiveDiff;
pub use render::{markdown, text};
pub use roots::{Pair, Roots, roots};

/// A root without TableGen errors, before or after the change.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub analysis: &'a Analysis,
    pub findings: &'a [Diagnostic],
}

/// The changes of one root. They hold nothing of its records.
pub struct Changes {
    pub root: PathBuf,
    pub entries: Vec<Entry>,
    pub findings: Vec<ChangedFinding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Signature {
        declaration: String,
        /// A type that it has and no overload on both sides does.
        new_type: Option<String>,
    },
    Record {
        /// Its name, or for an anonymous one `Class<arguments>`.
        label: String,
        /// The `def` of an added or removed record, and what it says of itself if its statement makes no other.
        body: Vec<String>,
    },
    /// It has another name, and so have the superclasses of this many records.
    Class { records: usize },
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub subject: Subject,
    pub change: Change,
    pub name: String,
    /// On the old side for what was removed, and else on the new.
    pub at: Line,
    pub fields: Vec<ChangedField>,
}

#[derive(Clone, Debug)]
pub struct ChangedField {
    pub whole: Difference,
    /// The bits, elements, lines or inner fields that differ. Empty if it can only be shown whole.
    pub parts: Vec<Difference>,
    pub at: Line,
}

/// `None` stands for what one side lacks.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Difference {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChangedFinding {
    pub is_added: bool,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub at: Line,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: PathBuf,
    /// From 1.
    pub number: u32,
}

impl Line {
    fn of(unit: &Unit, at: Location) -> Line {
        let source = unit.source(at.file);
        Line { file: source.path().to_owned(), number: source.lines().line(at.span.start) + 1 }
    }
}

/// A root that only one side has brings in many files that have not changed. So `unrooted` gives their text on the
/// other side, and what they declare is left out.
pub fn compare(root: &Path, sides: [Option<Side<'_>>; 2], unrooted: impl Fn(&Path) -> Option<Arc<Source>>) -> Changes {
    let sources = |side: Option<Side<'_>>| {
        side.map(|side| Vec::from_iter(side.analysis.unit().files().map(|(_, file)| file.source.clone())))
    };
    let elsewhere = |present: &[Arc<Source>]| Vec::from_iter(present.iter().filter_map(|it| unrooted(it.path())));
    let edits = match sides.map(sources) {
        [Some(old), Some(new)] => Edits::new(&old, &new),
        [Some(old), None] => Edits::new(&old, &elsewhere(&old)),
        [None, new] => new.map(|new| Edits::new(&elsewhere(&new), &new)).unwrap_or_default(),
    };
    let analyses = sides.map(|side| side.map(|side| side.analysis));
    let (mut entries, records) = rayon::join(|| signatures::compare(analyses), || records::compare(analyses, &edits));
    entries.extend(records);
    let mut findings = findings::compare(sides);
    if let [None, _] | [_, None] = sides {
        let side = usize::from(sides[1].is_some());
        entries.retain(|entry| edits.touches(side, &entry.at));
        findings.retain(|finding| edits.touches(side, &finding.at));
    }
    Changes { root: root.to_owned(), entries, findings }
}

/// Whether the two must evaluate alike and draw the same findings, as far as the files that they read tell.
pub fn read_the_same(projects: [&Project; 2], [old, new]: [&Unit; 2]) -> bool {
    let texts = |project: &Project, unit: &Unit| {
        let root = unit.source(Default::default()).path();
        let settings = project.settings(root);
        let others = Vec::from_iter(settings.dialects.second_sources().filter_map(|path| project.source(path).ok()));
        Vec::from_iter(unit.files().map(|(_, file)| file.source.clone()).chain(others))
    };
    let (before, after) = (texts(projects[0], old), texts(projects[1], new));
    old.flags() == new.flags() && before.iter().map(|it| it.text()).eq(after.iter().map(|it| it.text()))
}

/// The indices of the old side and the new one, in every pair of this module.
const OLD: usize = 0;
const NEW: usize = 1;
