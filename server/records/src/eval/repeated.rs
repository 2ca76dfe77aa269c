//! A file that is included twice without a guard is one mistake, however many names it defines again.

use tdlens_syntax::{Diagnostic, FileId, Location, Unit};

use super::Machine;
use crate::DUPLICATE_NAME;

impl Machine<'_> {
    /// Whether the finding is covered by the error at a second `include`, which it may be the first to show.
    pub(super) fn is_due_to_repeated_file(&mut self, finding: &Diagnostic) -> bool {
        // A repeated `defm` has its findings in the multiclass, which may be of the first inclusion.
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

/// If both places are the same text, the outermost two inclusions of one file that hold them.
fn repeated(unit: &Unit, first: Location, again: Location) -> Option<(FileId, FileId)> {
    let chain = |at: Location| std::iter::once(at).chain(unit.include_chain(at.file));
    let is_same_text = |(a, b): &(Location, Location)| {
        let are_included = a.file != FileId::ROOT && b.file != FileId::ROOT;
        are_included && a.file != b.file && a.span == b.span && unit.source(a.file).path() == unit.source(b.file).path()
    };
    chain(first).zip(chain(again)).take_while(is_same_text).last().map(|(a, b)| (a.file, b.file))
}
