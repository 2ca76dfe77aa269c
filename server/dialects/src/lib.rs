//! Typed models of DXIL and OpenCL tables, and their rules. Does no I/O.

mod dialect;
mod dxil;
pub mod markdown;
mod opencl;
mod prose;
#[cfg(test)]
mod testing;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_records::{RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Rule};

pub use dialect::{DefCompletion, Expansion, Filter, Language, Signature, Signatures, Subject, Version};
use dialect::{Definition, Dialect};
pub use dxil::{DxilTable, OPERATION_CLASSES as DXIL_OPERATION_CLASSES, TableError};
pub use opencl::{OpenclHeader, TABLE_CLASSES as OPENCL_TABLE_CLASSES, needs_opencl_header};

const DEFINITIONS: &[&Definition] = &[&dxil::DEFINITION, &opencl::DEFINITION];

/// The second sources that tables are compared with. Keep one across keystrokes: it holds their parsed form.
#[derive(Clone, Default)]
pub struct Settings {
    /// Replaces the built-in table of DXIL's opcodes.
    pub dxil_table: Option<Arc<DxilTable>>,
    pub opencl_header: Option<Arc<OpenclHeader>>,
}

/// The dialects found in one root. Every method takes the [`Records`] that it was built from.
#[derive(Default)]
pub struct Dialects {
    found: Vec<Box<dyn Dialect>>,
}

impl Dialects {
    pub fn new(records: &Records, settings: &Settings) -> Dialects {
        Dialects { found: DEFINITIONS.iter().filter_map(|each| (each.detect)(records, settings)).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// Runs all rules. The result is incomplete once `cancel` is set.
    pub fn check(&self, records: &Records, cancel: &AtomicBool) -> Vec<Diagnostic> {
        self.found.iter().flat_map(|dialect| dialect.check(records, cancel)).collect()
    }

    /// Drops the TableGen errors that one of the findings says better. Pass only findings that will be shown.
    pub fn supersede(td_errors: &mut Vec<Diagnostic>, findings: &[Diagnostic]) {
        dxil::supersede(td_errors, findings);
    }

    /// `None` when the root is in no dialect.
    pub fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        self.found.iter().map(|dialect| dialect.signatures(records, filter)).reduce(Signatures::followed_by)
    }

    /// Markdown.
    pub fn hover(&self, records: &Records, subject: Subject<'_>) -> Option<String> {
        self.found.iter().find_map(|dialect| dialect.hover(records, subject))
    }

    pub fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        self.found.iter().flat_map(|dialect| dialect.expansions(records, file)).collect()
    }

    /// The functions whose names are not those of their records, with each record that declares one.
    pub fn functions(&self) -> impl Iterator<Item = (&str, RecordId)> {
        self.found.iter().flat_map(|dialect| dialect.functions())
    }

    pub fn def_completions(&self, records: &Records) -> Vec<DefCompletion> {
        self.found.iter().flat_map(|dialect| dialect.def_completions(records)).collect()
    }
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    DEFINITIONS.iter().flat_map(|each| (each.rules)())
}

/// The definitions to put before the Bad and Good examples of a rule. Empty for a rule of no dialect.
pub fn example_prelude(rule: &Rule) -> &'static str {
    let owner = DEFINITIONS.iter().find(|each| (each.rules)().iter().any(|known| known.name == rule.name));
    owner.map_or("", |owner| (owner.example_prelude)(rule))
}
