//! The family of rules for OpenCL's builtins, as Clang's `OpenCLBuiltins.td` declares them.
//!
//! `read` builds a `Table` from the evaluated records, and `zip` expands each signature into overloads. The `rules`
//! check the table and compare it with `opencl-c.h`, which `header` parses. `listing` and `hover` show the overloads.
//! Nothing here does I/O: the caller passes Clang's files in [`OpenclFiles`]. Start reading at `table.rs`.
//!
//! A *builtin* is one `Builtin` record, and an *overload set* is all the builtins of one name. A *guard* is the
//! extension macros and versions that an overload needs. A *configuration* is one way to compile a program: a language
//! standard and a choice of extensions.

mod c_type;
mod calls;
mod comparison;
mod context;
mod definitions;
mod explanation;
mod extensions;
mod files;
mod gaps;
mod header;
mod header_text;
mod hover;
mod interner;
mod language;
mod listing;
mod merges;
mod places;
mod read;
mod rules;
mod selection;
mod table;
mod table_text;
#[cfg(test)]
mod tests;
mod type_needs;
mod zip;

use std::sync::Arc;

pub use files::OpenclFiles;
pub use language::opencl_c_versions;
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Source};

use self::calls::Calls;
use self::table::Table;
use crate::family::{Family, FamilyModel};
use crate::{Expansion, Filter, HoverTarget, Run, Settings, Signatures, overloads, query};

/// The classes and types that the rules' examples use without defining them.
const PRELUDE: &str = include_str!("prelude.td");

pub(crate) static FAMILY: Family = Family {
    title: "OpenCL",
    detect,
    rules: rules::all,
    example_prelude: PRELUDE,
    can_run: |rule, settings| rules::can_run(rule, &settings.opencl),
    extra_inputs: |settings| settings.opencl.paths(),
    may_be_table: |defines| read::TABLE_CLASSES.into_iter().all(defines),
    ..Family::PLAIN
};

struct Opencl {
    table: Table,
    files: Arc<OpenclFiles>,
}

fn detect(records: &Records, settings: &Settings) -> Option<Box<dyn FamilyModel>> {
    let table = read::table(records)?;
    // Clang's OpenCL files do not apply to a table for another language, such as `SPIRVBuiltins.td`.
    let files = if table.is_opencl_c { settings.opencl.clone() } else { Arc::default() };
    Some(Box::new(Opencl { table, files }))
}

impl Opencl {
    /// Works out on which devices each overload can be called.
    fn calls(&self, records: &Records) -> Calls<'_> {
        Calls::new(&self.table, &merges::find(&self.table, records), self.files.devices())
    }
}

impl FamilyModel for Opencl {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(context::Context::new(&self.table, records, run), &self.files)
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        Some(listing::signatures(self, records, filter))
    }

    fn filter_notes(&self, records: &Records, filter: &Filter) -> Vec<String> {
        explanation::notes(self, records, filter)
    }

    fn signature_fields(&self, record: Record<'_>) -> Option<&'static [&'static str]> {
        query::fields_by_class(record, read::FIELDS)
    }

    fn hover(&self, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
        hover::hover(self, records, subject)
    }

    fn functions(&self) -> Vec<(&str, RecordId)> {
        self.table.builtins.iter().map(|builtin| (self.table.name(builtin), builtin.record)).collect()
    }

    fn unknown_extension(&self, name: &str) -> Option<String> {
        extensions::unknown_extension(name, self.files.definitions(), &self.table.all_macros())
    }

    fn cited_files(&self) -> Vec<&Arc<Source>> {
        self.files.macro_files().collect()
    }

    fn reads_companion(&self) -> bool {
        self.files.header.is_some()
    }

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        let counts = self.table.builtins.iter().map(|it| (it.record, self.table.signature(it).shapes.len()));
        overloads::expansions(records, file, "overload", counts)
    }
}
