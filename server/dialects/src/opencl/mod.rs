//! OpenCL's builtins, as Clang's `OpenCLBuiltins.td` declares them.

mod c_type;
mod comparison;
mod context;
mod extensions;
mod header;
mod header_text;
mod hover;
mod interner;
mod language;
mod listing;
mod places;
mod read;
mod rules;
mod table;
mod table_text;
#[cfg(test)]
mod tests;
mod zip;

use std::sync::Arc;

pub use extensions::unknown_extension;
pub use header::OpenclHeader;
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId};

use self::table::Table;
use crate::dialect::{Dialect, Family};
use crate::{Expansion, Filter, Run, Settings, Signatures, Subject};

/// What the examples of the rules take for granted.
const PRELUDE: &str = include_str!("prelude.td");

pub(crate) static FAMILY: Family = Family {
    title: "OpenCL",
    detect,
    rules: rules::all,
    example_prelude: PRELUDE,
    can_run: |rule, settings| settings.opencl_header.is_some() || !rules::needs_header(rule),
    second_source: |settings| Some(settings.opencl_header.as_ref()?.source.path()),
    may_be_table: |defines| read::TABLE_CLASSES.into_iter().all(defines),
    ..Family::PLAIN
};

struct Opencl {
    table: Table,
    header: Option<Arc<OpenclHeader>>,
}

fn detect(records: &Records, settings: &Settings) -> Option<Box<dyn Dialect>> {
    let table = read::table(records)?;
    let header = settings.opencl_header.clone().filter(|_| table.is_opencl_c);
    Some(Box::new(Opencl { table, header }))
}

impl Dialect for Opencl {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(context::Context::new(&self.table, records, run), self.header.as_deref())
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        Some(listing::signatures(&self.table, records, filter))
    }

    fn signature_fields(&self, record: Record<'_>) -> Option<&'static [&'static str]> {
        read::FIELDS.iter().find(|(class, _)| record.is_a(class)).map(|&(_, fields)| fields)
    }

    fn hover(&self, records: &Records, subject: Subject<'_>) -> Option<String> {
        hover::hover(&self.table, records, subject)
    }

    fn functions(&self) -> Vec<(&str, RecordId)> {
        self.table.builtins.iter().map(|builtin| (self.table.name(builtin), builtin.record)).collect()
    }

    fn extensions(&self) -> Vec<&str> {
        self.table.all_macros().collect()
    }

    fn reads_companion(&self) -> bool {
        self.header.is_some()
    }

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        listing::expansions(&self.table, records, file)
    }
}
