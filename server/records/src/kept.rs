//! Tells callers which part of an evaluation an edit has kept, so that they can keep their cached findings about it.

use std::sync::Arc;

use tdlens_syntax::{Diagnostic, Location, Unit};

use crate::store::{RecordId, Relocation};

/// The statements at the start of a root that an edit did not change, and where their text is after the edit.
pub struct KeptPrefix {
    /// How many records were kept. They are the records with the lowest ids.
    pub(crate) records: u32,
    /// True if no statement was changed, added or removed.
    pub is_unchanged: bool,
    /// The unit before the edit and the unit after it.
    pub(crate) units: [Arc<Unit>; 2],
    pub(crate) relocation: Relocation,
}

impl KeptPrefix {
    pub fn has_record(&self, id: RecordId) -> bool {
        id.0 < self.records
    }

    /// Relocates a cached finding about kept records. Returns false if the finding must be computed again, because the
    /// text that it points at has changed. For a finding with a fix, any change in the file counts, since a fix depends
    /// on the layout around it.
    pub fn relocate_finding(&self, finding: &mut Diagnostic) -> bool {
        let ([old, new], has_fixes) = (&self.units, !finding.fixes.is_empty());
        finding.locations_mut().all(|at: &mut Location| {
            let before = std::mem::replace(at, self.relocation.of(*at));
            let Some((_, file)) = new.files().nth(at.file.index()) else { return false };
            let (source, earlier) = (&file.source, old.source(before.file));
            if Arc::ptr_eq(source, earlier) {
                return at.span == before.span;
            }
            !has_fixes && source.path() == earlier.path() && source.slice(at.span) == earlier.slice(before.span)
        })
    }
}
