//! Detects a file that is included twice without a guard. That is reported as one mistake, however many names the file
//! defines again.

use tdlens_syntax::{Diagnostic, FileId, Location, Unit};

use super::Machine;
use crate::DUPLICATE_NAME;

impl Machine<'_> {
    /// Whether the error at a second `include` covers this finding. If the finding is the first sign of the repeated
    /// inclusion, this records that error.
    pub(super) fn is_due_to_repeated_file(&mut self, finding: &Diagnostic) -> bool {
        // The findings of a repeated `defm` lie in its multiclass, which may belong to the first inclusion. So the file
        // being read is checked too.
        let with_includers = |file| self.unit.include_chain(file).map(|include| include.file).chain([file]);
        let mut files = [finding.location.file, self.file].into_iter().flat_map(with_includers);
        if files.any(|file| self.store.repeated_files.get(&file).is_some()) {
            return true;
        }
        let first = finding.related.first().filter(|_| *finding.rule == DUPLICATE_NAME);
        let Some((first, again)) = first.and_then(|first| repeated(self.unit, first.location, finding.location)) else {
            return false;
        };
        self.store.repeated_files.insert(again, first);
        self.store.state.errors += 1;
        true
    }
}

/// If both locations are the same text in two inclusions of one file, returns the outermost pair of repeated inclusions
/// around them.
fn repeated(unit: &Unit, first: Location, again: Location) -> Option<(FileId, FileId)> {
    let chain = |at: Location| std::iter::once(at).chain(unit.include_chain(at.file));
    let is_same_text = |(a, b): &(Location, Location)| {
        let are_included = a.file != FileId::ROOT && b.file != FileId::ROOT;
        are_included && a.file != b.file && a.span == b.span && unit.source(a.file).path() == unit.source(b.file).path()
    };
    chain(first).zip(chain(again)).take_while(is_same_text).last().map(|(a, b)| (a.file, b.file))
}
