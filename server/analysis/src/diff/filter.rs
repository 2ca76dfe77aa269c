//! Narrows the changes to some names and kinds.

use tdlens_families::Names;

use super::{Changes, DiffEntry, Kind};

pub struct Filter {
    /// `None` accepts every name.
    pub names: Option<Names>,
    /// An empty list accepts every kind.
    pub kinds: Vec<Kind>,
}

impl Filter {
    /// Removes the entries and findings that do not match. Returns whether an entry was removed.
    pub fn apply(&self, changes: &mut Changes) -> bool {
        let before = changes.entries.len();
        let has_kind_of = |entry: &DiffEntry| self.kinds.is_empty() || self.kinds.contains(&entry.kind());
        changes.entries.retain(|entry| has_kind_of(entry) && self.has_name_of(entry));
        if let Some(names) = &self.names {
            changes.findings.retain(|finding| finding.record.as_ref().is_some_and(|record| names.matches(record)));
        }
        // If no signature is left to explain the folded records, they are listed themselves.
        if changes.entries.iter().all(|entry| entry.kind() != Kind::Signature) {
            for entry in &mut changes.entries {
                entry.is_folded = false;
                entry.fields.iter_mut().for_each(|field| field.is_folded = false);
            }
        }
        changes.entries.len() < before
    }

    /// An anonymous record also matches by the name of its class, and a signature by the names of its causes.
    fn has_name_of(&self, entry: &DiffEntry) -> bool {
        let Some(names) = &self.names else { return true };
        let class = entry.label().split('<').next().unwrap_or_default();
        let causes = entry.causes.iter().map(|cause| cause.name.as_str());
        [&entry.name, entry.label(), class].into_iter().chain(causes).any(|name| names.matches(name))
    }
}
