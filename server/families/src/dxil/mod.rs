//! The DXIL family: checks the operations that LLVM's `DXIL.td` declares, and previews their `dx.op` functions.
//!
//! Start with `model`, which `read` builds from the records in any of LLVM's three schemas. `table` holds the facts
//! about DXIL itself, one `Row` for each opcode. `identify` matches each record to its row, and `rules` compares the
//! two. `locate` and `edit` place the findings and build their fixes. `calls` checks LLVM IR against the same table.
//!
//! The family uses the `intrinsic` family's model of intrinsics and the crate's shared helpers. It does no I/O.

pub(crate) mod calls;
mod completion;
mod constants;
mod context;
mod declaration;
mod difference;
mod early;
mod edit;
mod evidence;
mod faults;
mod hover;
mod identify;
mod listing;
mod lit;
mod llvm_type;
mod locate;
mod lowering;
mod model;
mod module;
mod new_intrinsic;
mod opcode;
mod operands;
mod overload;
mod pattern;
mod prerequisites;
mod read;
mod row;
mod rules;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod vocabulary;

use std::iter::repeat;

pub(crate) use model::shader_model;
pub(crate) use operands::convergence;
pub(crate) use row::Row;
pub use table::{DxilTable, TableError};
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Location};

use self::model::Model;
use crate::family::{Family, FamilyModel};
use crate::spelling::{Form, Spelling};
use crate::{
    Action, ArgumentSite, DefCompletion, Expansion, Filter, HoverTarget, Label, Run, Settings, Signatures, Style,
    ValueCompletion, overloads,
};

/// The classes and defs that the rules' examples use without defining them.
const PRELUDE: &str = concat!(include_str!("../intrinsic/prelude.td"), include_str!("prelude.td"));

pub(crate) static FAMILY: Family = Family {
    title: "DXIL",
    detect,
    rules: || [rules::all(), calls::rules::all()].concat(),
    example_prelude: PRELUDE,
    extra_inputs: |settings| Vec::from_iter(settings.dxil_table_path.as_deref()),
    may_be_table: |defines| read::OPERATION_CLASSES.into_iter().any(defines),
    supersede: rules::supersede,
    completes: true,
    spellings: &SPELLINGS,
    ..Family::PLAIN
};

static SPELLINGS: [Spelling; 2] = [
    Spelling {
        classes: &read::OPERATION_CLASSES,
        form: Form::Qualified,
        write: |_, name| Some(format!("OpCode::{name}")),
        root: |name| name.starts_with("OpCode::").then(|| calls::DxilRecords::PATH.to_owned()),
        only_in: "DirectX",
    },
    Spelling {
        classes: &read::OPERATION_CLASSES,
        form: Form::DxilCall,
        write: |record, _| Some(opcode::Opcode::new(record.get("OpCode")?.as_int()?).in_ir().to_string()),
        root: |_| Some(calls::DxilRecords::PATH.to_owned()),
        only_in: "",
    },
];

fn detect(records: &Records, settings: &Settings) -> Option<Box<dyn FamilyModel>> {
    if records.unit().is_ir() {
        return Some(Box::new(calls::Calls::new(settings)));
    }
    Some(Box::new(read::model(records, settings)?))
}

impl FamilyModel for Model {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(context::Context::new(self, records, run), &|_| true)
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        Some(match filter.style {
            Style::LitTest => lit::signatures(self, records, filter),
            _ => listing::signatures(self, records, filter),
        })
    }

    fn signature_fields(&self, record: Record<'_>) -> Option<&'static [&'static str]> {
        const FIELDS: &[&str] =
            &["OpCode", "OpClass", "OpTypes", "arguments", "result", "overloads", "stages", "attributes"];
        let mut own = self.operations.iter().filter(|it| it.origin.record == record.id());
        own.any(|it| !it.declarations().is_empty()).then_some(FIELDS)
    }

    fn described_fields(&self, record: Record<'_>) -> Vec<&'static str> {
        self.signature_fields(record)
            .map_or(Vec::new(), |fields| [fields, &["Doc", "intrinsics", "LLVMIntrinsic"]].concat())
    }

    fn hover(&self, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
        hover::hover(self, records, subject)
    }

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        let counts = self.operations.iter().map(|it| (it.origin.record, it.result.map_or(0, |_| it.overloads().len())));
        overloads::expansions(records, file, "declaration", counts)
    }

    fn ir_names(&self, _: &Records) -> Vec<(String, RecordId)> {
        let of =
            |it: &model::Operation| Vec::from_iter(listing::ir_names(it).into_iter().zip(repeat(it.origin.record)));
        self.operations.iter().flat_map(of).collect()
    }

    fn def_completions(&self, records: &Records) -> Vec<DefCompletion> {
        completion::missing_operations(self, records)
    }

    fn labels(&self, records: &Records, within: Location) -> Vec<Label> {
        constants::labels(self, records, within)
    }

    fn value_completions(&self, records: &Records, site: &ArgumentSite<'_>) -> Vec<ValueCompletion> {
        constants::completions(self, records, site)
    }

    fn actions(&self, records: &Records, at: Location) -> Vec<Action> {
        let here = self.operations.iter().find(|it| records.record(it.origin.record).statement().covers(at));
        let actions = |it| [new_intrinsic::action(self, it, records), lit::action(self, it, records)];
        here.into_iter().flat_map(actions).flatten().collect()
    }
}
