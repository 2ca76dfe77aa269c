//! What an edit has left of an evaluation, for those who keep results of their own.

use std::sync::Arc;

use tdlens_syntax::{Diagnostic, Location, Unit};

use crate::store::{RecordId, Relocation};

pub struct KeptPrefix {
    pub(crate) records: u32,
    /// No statement has changed, come or gone.
    pub is_everything: bool,
    /// Before and after the edit.
    pub(crate) units: [Arc<Unit>; 2],
    pub(crate) relocation: Relocation,
}

impl KeptPrefix {
    pub fn has_record(&self, id: RecordId) -> bool {
        id.0 < self.records
    }

    /// Moves a finding about kept records with its text. False if it has to be made anew: the text that it points at
    /// has changed, or anything in a file that it has a fix for, since a fix depends on the layout around it.
    pub fn carry(&self, finding: &mut Diagnostic) -> bool {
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
