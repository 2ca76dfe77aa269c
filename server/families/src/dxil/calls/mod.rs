//! Checks the `dx.op` calls in a file of LLVM IR, including the calls in its `CHECK` lines.
//!
//! Start with `read`, which finds the calls. `modules` finds the shader model and stage that each call is meant for,
//! and `fit` finds its overload. `rules` then compares the call with DXIL's table. Calls are not stored: each request
//! parses the part of the text that it needs.

mod cursor;
mod explain;
mod fit;
mod modules;
mod profile;
mod read;
mod records;
mod rename;
pub mod rules;
#[cfg(test)]
mod tests;
mod written;

use std::sync::Arc;

use tdlens_records::Records;
use tdlens_syntax::{Diagnostic, FileId, Location};

pub use self::modules::expects_error;
pub use self::read::comment_start;
pub use self::records::DxilRecords;
use super::DxilTable;
use crate::family::FamilyModel;
use crate::{Explanation, Label, Run, Settings};

/// Whether a file of IR may have something to check.
pub fn has_calls(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, read::NAME_START.as_bytes()).is_some()
}

pub struct Calls {
    table: Arc<DxilTable>,
    /// The records of `DXIL.td` in the checkout that holds the file.
    records: Option<Arc<DxilRecords>>,
}

impl Calls {
    pub fn new(settings: &Settings) -> Calls {
        Calls { table: settings.opcodes(), records: settings.dxil_records.clone() }
    }
}

impl FamilyModel for Calls {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(self, text(records), run)
    }

    fn labels(&self, records: &Records, within: Location) -> Vec<Label> {
        explain::labels(self, text(records), within.span)
    }

    fn explain(&self, records: &Records, at: Location) -> Option<Explanation> {
        explain::explain(self, text(records), at.span.start)
    }
}

fn text(records: &Records) -> &str {
    records.unit().source(FileId::ROOT).text()
}
