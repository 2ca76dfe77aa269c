//! Builds the first line of a report, which has the totals.

use tdlens_families::groups::{distinct, group_by};
use tdlens_families::prose::count;

use super::{Report, verb};
use crate::diff::{DiffEntry, DiffSubject};

impl Report<'_> {
    /// Returns a line such as `2 signatures added, 1 record changed`. An entry that several roots share counts once.
    pub(super) fn totals(&self) -> String {
        let entries = self.all.iter().flat_map(|changes| changes.listed().map(|entry| (&changes.root, entry)));
        let alike = group_by(entries, |(_, entry)| (entry.change, &entry.at, &entry.subject));
        let in_one_root = alike.iter().flat_map(|copies| copies.iter().filter(|it| it.0 == copies[0].0).map(|it| it.1));
        let kind =
            |entry: &&DiffEntry| (entry.kind(), matches!(entry.subject, DiffSubject::Class { .. }), entry.change);
        let mut kinds = group_by(in_one_root, kind);
        kinds.sort_by_key(|entries| kind(&entries[0]));
        let mut totals = Vec::from_iter(kinds.iter().map(|entries| match (&entries[0].subject, entries.len()) {
            (DiffSubject::Signature { .. }, number) => {
                format!("{} {}", count(number, "signature"), verb(entries[0].change))
            }
            (DiffSubject::Record { .. }, number) => format!("{} {}", count(number, "record"), verb(entries[0].change)),
            (DiffSubject::Order { .. }, number) => format!("{} reordered", count(number, "record")),
            (DiffSubject::Class { .. }, 1) => "1 class renamed".to_owned(),
            (DiffSubject::Class { .. }, number) => format!("{number} classes renamed"),
        }));
        if totals.is_empty() {
            totals.push(if self.is_filtered { "the filters leave out all changes" } else { "no change" }.to_owned());
        }
        let findings = distinct(self.all.iter().flat_map(|changes| &changes.findings));
        for (is_added, verb) in [(true, "added"), (false, "mended")] {
            let number = findings.iter().filter(|finding| finding.is_added == is_added).count();
            totals.extend((number > 0).then(|| format!("{} {verb}", count(number, "finding"))));
        }
        totals.join(", ")
    }
}
