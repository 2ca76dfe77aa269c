//! DXIL operations, as LLVM's `DXIL.td` declares them.

mod completion;
mod context;
mod declaration;
mod difference;
mod edit;
mod hover;
mod identify;
mod listing;
mod llvm_type;
mod locate;
mod lowering;
mod model;
mod read;
mod rules;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod vocabulary;

use std::sync::atomic::AtomicBool;

pub use read::OPERATION_CLASSES;
pub(crate) use rules::supersede;
pub use table::{DxilTable, TableError};
use tdlens_records::Records;
use tdlens_syntax::{Diagnostic, FileId};

use self::model::Model;
use crate::dialect::{Definition, Dialect};
use crate::{DefCompletion, Expansion, Filter, Settings, Signatures, Subject};

/// What the examples of the rules take for granted.
const PRELUDE: &str = include_str!("prelude.td");

pub(crate) static DEFINITION: Definition = Definition { detect, rules: rules::all, example_prelude: |_| PRELUDE };

fn detect(records: &Records, settings: &Settings) -> Option<Box<dyn Dialect>> {
    Some(Box::new(read::model(records, settings)?))
}

impl Dialect for Model {
    fn check(&self, records: &Records, cancel: &AtomicBool) -> Vec<Diagnostic> {
        rules::check(self, records, cancel)
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Signatures {
        listing::signatures(self, records, filter)
    }

    fn hover(&self, records: &Records, subject: Subject<'_>) -> Option<String> {
        hover::hover(self, records, subject)
    }

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        listing::expansions(self, records, file)
    }

    fn def_completions(&self, records: &Records) -> Vec<DefCompletion> {
        completion::missing_operations(self, records)
    }
}
