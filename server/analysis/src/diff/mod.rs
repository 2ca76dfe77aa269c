//! Works out how a change to the text changes the records, signatures and findings of a root. Files are read only
//! through `project`.
//!
//! Start with [`compare`], which lists the changes of one root. `roots` finds the roots to compare, and `report` groups
//! the changes for a reader.

mod causes;
mod classes;
mod digest;
mod edits;
mod evaluation;
mod excerpt;
mod fields;
mod filter;
mod findings;
mod inventory;
mod live;
mod matching;
mod order;
mod origins;
mod outline;
mod records;
mod report;
mod roots;
mod signatures;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Location, Severity, Source, Unit};

use crate::Analysis;
use crate::project::Project;
pub use digest::RecordDigests;
use edits::Edits;
pub use evaluation::LastRoot;
pub use filter::Filter;
pub use findings::newly_unused;
pub use inventory::drop_kept_elsewhere;
use inventory::{Identity, Inventory};
pub use live::LiveDiff;
pub use report::Report;
pub use roots::{Pair, Roots, roots};

/// A root without TableGen errors, before or after the change.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub analysis: &'a Analysis,
    pub findings: &'a [Diagnostic],
}

/// The changes of one root. They do not refer to its records, so the analyses can be freed.
pub struct Changes {
    pub root: PathBuf,
    /// `Changed` for a root that both sides have.
    pub change: Change,
    pub entries: Vec<DiffEntry>,
    pub findings: Vec<ChangedFinding>,
    inventory: Inventory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Signature,
    Record,
    Order,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DiffSubject {
    Signature {
        declaration: String,
        /// A type that this overload uses, and that no overload of the function that both sides have uses.
        new_type: Option<String>,
    },
    Record {
        /// The record's name, or for an anonymous one `Class<arguments>`.
        label: String,
        /// `def Name : Parents`, for an added or removed record.
        header: String,
    },
    /// A renamed class. `records` is the number of records that derive from it.
    Class { records: usize },
    /// A record has moved among the others, or has its fields or superclasses in another order.
    Order { label: String },
}

#[derive(Clone, Debug)]
pub struct DiffEntry {
    pub subject: DiffSubject,
    pub change: Change,
    pub name: String,
    /// The line on the old side for a removed entry, and on the new side for any other.
    pub at: Line,
    /// The fields that differ. For an added or removed entry, the fields that a reviewer would check.
    pub fields: Vec<ChangedField>,
    /// For a signature, the changed records that it is built from, such as a list of types.
    pub causes: Vec<Arc<DiffEntry>>,
    /// Whether the report's signatures explain this record's change, so that it is not listed.
    pub is_folded: bool,
    /// Whether the change has edited the file of `at`.
    is_in_edited_file: bool,
    /// Whether the change has edited the record's own `def`, or a `defm` that made it.
    is_edited: bool,
    /// An added and a removed record have the same key if they are written in one place and differ only in name.
    rename_key: Option<u64>,
    identity: Identity,
}

#[derive(Clone, Debug)]
pub struct ChangedField {
    pub whole: Difference,
    /// The bits, elements, lines or inner fields that differ. Empty if the field can only be shown whole.
    pub parts: Vec<Difference>,
    pub at: Line,
    /// The changed field or record that this field is computed from.
    pub follows: Option<Origin>,
    /// Whether the report's signatures explain this field's change, so that it is not listed.
    pub is_folded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Another field of the same record.
    Field(String),
    Record(String),
}

impl Origin {
    fn name(&self) -> &str {
        let (Origin::Field(name) | Origin::Record(name)) = self;
        name
    }
}

impl Change {
    /// The change of something that only this side has.
    fn of_side(side: usize) -> Change {
        if side == OLD { Change::Removed } else { Change::Added }
    }
}

impl DiffEntry {
    fn new(subject: DiffSubject, change: Change, name: String, at: Line, fields: Vec<ChangedField>) -> DiffEntry {
        DiffEntry {
            subject,
            change,
            name,
            at,
            fields,
            causes: Vec::new(),
            is_folded: false,
            is_in_edited_file: false,
            is_edited: false,
            rename_key: None,
            identity: Identity::default(),
        }
    }

    pub fn kind(&self) -> Kind {
        match self.subject {
            DiffSubject::Signature { .. } => Kind::Signature,
            DiffSubject::Record { .. } | DiffSubject::Class { .. } => Kind::Record,
            DiffSubject::Order { .. } => Kind::Order,
        }
    }

    /// The name under which the report shows the entry.
    fn label(&self) -> &str {
        match &self.subject {
            DiffSubject::Record { label, .. } | DiffSubject::Order { label } => label,
            DiffSubject::Signature { .. } | DiffSubject::Class { .. } => &self.name,
        }
    }

    /// The fields that are not folded under a signature.
    pub fn listed_fields(&self) -> impl Iterator<Item = &ChangedField> {
        self.fields.iter().filter(|field| !field.is_folded)
    }
}

impl Changes {
    /// The entries that are not folded under a signature.
    pub fn listed(&self) -> impl Iterator<Item = &DiffEntry> {
        self.entries.iter().filter(|entry| !entry.is_folded)
    }
}

impl ChangedField {
    fn new(whole: Difference, parts: Vec<Difference>, at: &Line) -> ChangedField {
        ChangedField { whole, parts, at: at.clone(), follows: None, is_folded: false }
    }
}

/// The old and the new text of a field, or of a part of it. A side that lacks the value has `None`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Difference {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Difference {
    /// A value that only one side has.
    fn of_side(side: usize, name: String, text: String) -> Difference {
        let (old, new) = if side == OLD { (Some(text), None) } else { (None, Some(text)) };
        Difference { name, old, new }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChangedFinding {
    pub is_added: bool,
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub record: Option<String>,
    pub at: Line,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub file: PathBuf,
    /// Counted from 1.
    pub number: u32,
}

/// The records that an entry is about, on each side.
type Defs = [Vec<RecordId>; 2];

/// The result of comparing either the signatures or the records of one root.
#[derive(Default)]
struct Compared {
    entries: Vec<(DiffEntry, Defs)>,
    inventory: Inventory,
}

impl Line {
    fn of(unit: &Unit, at: Location) -> Line {
        let source = unit.source(at.file);
        Line { file: source.path().to_owned(), number: source.lines().line(at.span.start) + 1 }
    }
}

/// Lists the changes of one root.
///
/// A root that only one side has includes many files that have not changed. `other_side_source` gives their text on the
/// other side, so that their records and findings can be left out.
pub fn compare(
    root: &Path,
    sides: [Option<Side<'_>>; 2],
    digests: &mut [RecordDigests; 2],
    other_side_source: impl Fn(&Path) -> Option<Arc<Source>>,
) -> Changes {
    let sources = |side: Option<Side<'_>>| {
        side.map(|side| Vec::from_iter(side.analysis.unit().files().map(|(_, file)| file.source.clone())))
    };
    let elsewhere =
        |present: &[Arc<Source>]| Vec::from_iter(present.iter().filter_map(|it| other_side_source(it.path())));
    let edits = match sides.map(sources) {
        [Some(old), Some(new)] => Edits::new(&old, &new),
        [Some(old), None] => Edits::new(&old, &elsewhere(&old)),
        [None, new] => new.map(|new| Edits::new(&elsewhere(&new), &new)).unwrap_or_default(),
    };
    let analyses = sides.map(|side| side.map(|side| side.analysis));
    let (signatures, records) =
        rayon::join(|| signatures::compare(analyses), || records::compare(analyses, &edits, digests.each_mut()));
    let (mut inventory, mut findings) = (records.inventory, findings::compare(sides));
    inventory.extend(signatures.inventory);
    let mut entries = causes::fold(analyses, &edits, signatures.entries, records.entries);
    for entry in &mut entries {
        let side = if entry.change == Change::Removed { OLD } else { NEW };
        entry.is_in_edited_file = edits.is_edited(side, &entry.at.file);
    }
    let only_side = [OLD, NEW].into_iter().find(|side| sides[1 - side].is_none());
    if let Some(side) = only_side {
        entries.retain(|entry| edits.touches(side, &entry.at));
        findings.retain(|finding| edits.touches(side, &finding.at));
    }
    let change = only_side.map_or(Change::Changed, Change::of_side);
    Changes { root: root.to_owned(), change, entries, findings, inventory }
}

/// Whether both units have the same flags and read the same bytes, including the files that only rules read. Their
/// records and findings are then the same too.
pub fn have_same_input(projects: [&Project; 2], [old, new]: [&Unit; 2]) -> bool {
    let texts = |project: &Project, unit: &Unit| {
        let settings = project.settings(unit.root_path());
        let others = Vec::from_iter(settings.families.extra_inputs().filter_map(|path| project.source(path).ok()));
        Vec::from_iter(unit.files().map(|(_, file)| file.source.clone()).chain(others))
    };
    let (before, after) = (texts(projects[0], old), texts(projects[1], new));
    let have_same_bytes = before.len() == after.len() && before.iter().zip(&after).all(|(a, b)| a.has_same_bytes(b));
    old.flags() == new.flags() && have_same_bytes
}

/// The indices of the old and the new side in every two-element array of this module.
const OLD: usize = 0;
const NEW: usize = 1;
