//! Limits, counts and headings for the families in which one record expands to many overloads of a function.

use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{ExpansionKind, Record, RecordId, Records};
use tdlens_syntax::{FileId, Location};

use crate::groups::group_by;
use crate::{Expansion, prose};

/// The most types in a signature, counting the result and the parameters.
const MAX_SIGNATURE: usize = 32;
/// The most overloads of one record.
pub const MAX_BUILTIN_OVERLOADS: usize = 4096;

pub const NOT_EXPANDED: &str = "Not expanded: past the limit on expansion.";

/// Why a record is not expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Signature(usize),
    Overloads(usize),
    /// The table as a whole has too many overloads. The number is the limit.
    Table(usize),
}

impl Excess {
    /// The limit that a signature exceeds, if any.
    pub fn of_signature(types: usize, overloads: usize) -> Option<Excess> {
        let too_long = (types > MAX_SIGNATURE).then_some(Excess::Signature(types));
        too_long.or((overloads > MAX_BUILTIN_OVERLOADS).then_some(Excess::Overloads(overloads)))
    }
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Excess::Signature(types) => write!(f, "this signature has {types} types; the limit is {MAX_SIGNATURE}"),
            Excess::Overloads(count) => {
                write!(f, "this signature stands for {count} overloads; the limit is {MAX_BUILTIN_OVERLOADS}")
            }
            Excess::Table(limit) => write!(f, "from here on the table is past the limit of {limit} overloads"),
        }
    }
}

/// Deduplicates the records that were not expanded. Keeps one for each statement, and only the first that exceeds the
/// table's limit.
pub fn distinct_refusals(records: &Records, refused: &[(RecordId, Excess)]) -> Vec<(RecordId, Excess)> {
    let mut seen = FxHashSet::default();
    let statement = |id, excess| (!matches!(excess, Excess::Table(_))).then(|| records.record(id).statement());
    refused.iter().copied().filter(|&(id, excess)| seen.insert(statement(id, excess))).collect()
}

/// Counts the overloads of each `def` in the file that makes one of the `counted` records, and of each `defm` there
/// that leads to such a `def`. `counted` has each record with its number of overloads.
pub fn expansions(
    records: &Records,
    file: FileId,
    noun: &'static str,
    counted: impl IntoIterator<Item = (RecordId, usize)>,
) -> Vec<Expansion> {
    let mut counts: BTreeMap<Location, usize> = BTreeMap::new();
    let mut is_defm: FxHashMap<Location, bool> = FxHashMap::default();
    for (id, overloads) in counted {
        let record = records.record(id);
        let steps = record.step_locations().into_iter();
        let defms = steps.filter(|&at| *is_defm.entry(at).or_insert_with(|| defms(record).contains(&at)));
        for statement in defms.chain([record.statement()]).filter(|statement| statement.file == file) {
            *counts.entry(statement).or_default() += overloads;
        }
    }
    counts.into_iter().map(|(statement, count)| Expansion { statement, count, noun }).collect()
}

/// The `defm`s that led to a record, innermost first.
pub fn defms(record: Record<'_>) -> Vec<Location> {
    let steps = record.chain().into_iter();
    steps.filter(|step| matches!(step.kind, ExpansionKind::Defm)).map(|step| step.location).collect()
}

/// The line of a record's `def`, and that of each `defm` on the way to it: `a.td:12, via 30`.
pub fn provenance(records: &Records, record: Record<'_>) -> String {
    let (unit, own) = (records.unit(), record.statement());
    let step = |at: Location| match at.file == own.file {
        true => format!("via {}", unit.source(at.file).lines().line(at.span.start) + 1),
        false => format!("via {}", unit.file_and_line(at)),
    };
    prose::commas([unit.file_and_line(own)].into_iter().chain(defms(record).into_iter().map(step)))
}

/// The start of a hover's heading, in Markdown: "**12 overloads** of 2 functions".
pub fn heading(overloads: usize, functions: usize) -> String {
    let total = format!("**{}**", prose::count(overloads, "overload"));
    if functions > 1 { format!("{total} of {functions} functions") } else { total }
}

/// A comment that lists each function with its number of overloads, or `None` if all overloads fit on a screen. `names`
/// has the function's name once for each overload.
pub fn overview<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Option<String> {
    const SCREEN: usize = 40;
    const MAX_NAMES: usize = 100;
    let (total, names) = (names.len(), group_by(names, |&name| name));
    let counts = names.iter().take(MAX_NAMES).map(|all| format!("{} ({})", all[0].escape_debug(), all.len()));
    let rest = (names.len() > MAX_NAMES).then(|| format!("and {} more", names.len() - MAX_NAMES));
    let heading = format!("// {} of {}:\n", prose::count(total, "overload"), prose::count(names.len(), "function"));
    (total > SCREEN).then(|| heading + &prose::comment("//   ", counts.chain(rest)))
}
