//! How much of which roots a rename can affect.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tdlens_syntax::{FileId, Span, Unit};

use super::Change;

/// Where a root has the old or the new name.
pub(super) struct Reach {
    /// The files that have one, each with what the preprocessor switches off in it.
    files: BTreeMap<PathBuf, Vec<Vec<Span>>>,
    /// The offset of the last one in each of those files.
    pub(super) ends: Vec<(FileId, u32)>,
    /// The new name is there already, or `!repr`, which puts names into values.
    pub(super) may_interfere: bool,
}

impl Reach {
    pub(super) fn of(unit: &Unit, change: &Change<'_>) -> Reach {
        let words = [change.old, change.new, "!repr"];
        let mut reach = Reach { files: BTreeMap::new(), ends: Vec::new(), may_interfere: false };
        for (id, file) in unit.files().filter(|(_, file)| words.iter().any(|word| file.source.text().contains(word))) {
            // The name of an argument may be written as a string.
            let word_at = |span| file.source.slice(span).trim_matches('"');
            let spans = file.active_tokens().map(|token| token.span);
            let found: Vec<_> = spans.filter(|&span| words.contains(&word_at(span))).collect();
            if found.is_empty() && file.inactive.iter().all(|&span| !file.source.slice(span).contains(change.old)) {
                continue;
            }
            reach.files.entry(file.source.path().to_owned()).or_default().push(file.inactive.clone());
            reach.ends.extend(found.last().map(|last| (id, last.start)));
            reach.may_interfere |= found.iter().any(|&span| word_at(span) != change.old);
        }
        reach
    }

    /// Whether the other root reads every line that has the old name here, and nothing here can interfere.
    pub(super) fn adds_nothing_to(&self, other: &Reach) -> bool {
        !self.may_interfere && self.files.iter().all(|(path, inactive)| other.files.get(path) == Some(inactive))
    }
}
