//! The family for the intrinsics of LLVM IR, as `Intrinsics.td` and the targets' files declare them. It uses no other
//! family, and `dxil` uses its model. Start with `model.rs` and `types.rs`, which read the records. `declaration.rs`
//! and `attributes.rs` turn an intrinsic into IR, and `show.rs` presents that IR.

mod attributes;
mod declaration;
mod model;
mod rules;
mod show;
#[cfg(test)]
mod tests;
mod types;

pub(crate) use declaration::{Function, ir_name};
pub(crate) use model::{Intrinsic, ir_base_name};
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::Diagnostic;
pub(crate) use types::{Concrete, Element, IrType, Kind, Relation, Shape};

use crate::family::{Family, FamilyModel};
use crate::finding_cache::CacheScope;
use crate::spelling::{Form, Spelling};
use crate::{Filter, HoverTarget, Run, Signatures};

pub(crate) static FAMILY: Family = Family {
    title: "Intrinsics",
    detect: |records, _| model::class(records).map(|_| Box::new(Intrinsics) as _),
    rules: rules::all,
    example_prelude: include_str!("prelude.td"),
    supersede: rules::supersede,
    cache_scope: CacheScope::Classes { judged: &["Intrinsic"], named: Some("Target") },
    spellings: &SPELLINGS,
    ..Family::PLAIN
};

const ROOT: &str = "llvm/include/llvm/IR/Intrinsics.td";

static SPELLINGS: [Spelling; 3] = [
    Spelling {
        classes: &["Intrinsic"],
        form: Form::Qualified,
        write: |_, name| Some(format!("Intrinsic::{}", name.strip_prefix("int_")?)),
        root: |name| name.starts_with("Intrinsic::").then(|| ROOT.to_owned()),
        only_in: "",
    },
    Spelling {
        classes: &["Intrinsic"],
        form: Form::Dotted,
        write: |record, name| Some(model::ir_base_name_as(record, name)),
        root: |name| name.starts_with("llvm.").then(|| ROOT.to_owned()),
        only_in: "",
    },
    // A macro of Clang pastes `Intrinsic::dx_` and `Intrinsic::spv_` before this name.
    Spelling {
        classes: &["Intrinsic"],
        form: Form::LastArgument,
        write: |_, name| name.strip_prefix("int_dx_").or(name.strip_prefix("int_spv_")).map(String::from),
        root: |_| Some(ROOT.to_owned()),
        only_in: "CGHLSLRuntime.h",
    },
];

/// An empty model. Every target includes all of LLVM's intrinsics, so they are read only on demand.
struct Intrinsics;

impl FamilyModel for Intrinsics {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(rules::Context::new(&model::Model::read(records), records, run))
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        show::signatures(records, filter)
    }

    fn described_fields(&self, record: Record<'_>) -> Vec<&'static str> {
        let types = ["RetTypes", "ParamTypes", "Types", "AllTypes", "TypeInfo", "TypeSig"];
        Intrinsic::read(record).map_or(Vec::new(), |_| types.to_vec())
    }

    fn ir_names(&self, records: &Records) -> Vec<(String, RecordId)> {
        let all = model::class(records).into_iter().flat_map(|class| class.instances());
        all.map(|record| (ir_base_name(record), record.id())).collect()
    }

    fn hover(&self, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
        show::hover(records, subject)
    }
}
