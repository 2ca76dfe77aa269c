//! The families of rules: intrinsics, DXIL, OpenCL, HLSL, targets, MLIR and general TableGen. A family is a set of lint
//! rules with a typed model of the records that they check. Some families also give signatures, hovers and completions.
//!
//! The crate uses only `tdlens-syntax` and `tdlens-records`, and does no I/O. Start with `family.rs` for what a family
//! implements, `engine.rs` for how its rules run, and `mlir/` for a small example. Callers use [`FamilyModels`].

mod dollar;
mod duplicates;
mod dxil;
mod edit;
mod engine;
mod family;
mod finding_cache;
mod general;
pub mod groups;
mod hlsl;
mod intrinsic;
pub mod markdown;
mod mlir;
mod opencl;
mod overloads;
pub mod prose;
mod query;
mod spelling;
mod target;
#[cfg(test)]
mod testing;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use dollar::{declared_names, name_declarations};
pub use dxil::calls::{DxilRecords, comment_start, expects_error, has_calls as has_dxil_calls};
pub use dxil::{DxilTable, TableError};
pub use engine::Run;
use family::FamilyModel;
pub use family::{
    Action, ArgumentSite, DefCompletion, Details, Expansion, Explanation, Family, Filter, HoverTarget, Label, Language,
    Names, NewFile, Signature, Signatures, Style, ValueCompletion, Version,
};
pub use finding_cache::FindingCache;
pub use opencl::{OpenclFiles, opencl_c_versions};
pub use spelling::{CPP_EXTENSIONS, Finder, Spelling, spellings};
use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Location, Rule, Source};

/// All families. If several have something to show for one location, they show it in this order.
pub const FAMILIES: &[&Family] = &[
    &intrinsic::FAMILY,
    &dxil::FAMILY,
    &opencl::FAMILY,
    &hlsl::FAMILY,
    &target::FAMILY,
    &mlir::FAMILY,
    &general::FAMILY,
];

/// The second sources: files outside the root that tables are compared with. Reuse the settings between edits, because
/// they cache the parsed files.
#[derive(Clone, Default)]
pub struct Settings {
    /// Replaces the built-in table of DXIL's opcodes.
    pub dxil_table: Option<Arc<DxilTable>>,
    /// The path of `dxil_table`, which is set even if the file could not be read.
    pub dxil_table_path: Option<PathBuf>,
    /// For a file of IR, the DXIL operations of its LLVM checkout.
    pub dxil_records: Option<Arc<DxilRecords>>,
    pub opencl: Arc<OpenclFiles>,
}

impl Settings {
    /// The configured table of DXIL's opcodes, or else the built-in table.
    pub(crate) fn opcodes(&self) -> Arc<DxilTable> {
        self.dxil_table.clone().unwrap_or_else(DxilTable::built_in)
    }

    /// The rules that cannot run, because a second source that they need is missing.
    pub fn rules_lacking_sources(&self) -> impl Iterator<Item = &'static Rule> {
        FAMILIES.iter().flat_map(|family| (family.rules)().into_iter().filter(|rule| !(family.can_run)(rule, self)))
    }

    /// The second source that findings and fixes may point into.
    pub fn companion(&self) -> Option<&Arc<Source>> {
        self.opencl.header.as_ref()
    }

    pub fn extra_inputs(&self) -> impl Iterator<Item = &Path> {
        groups::distinct(FAMILIES.iter().flat_map(|family| (family.extra_inputs)(self))).into_iter()
    }

    /// The families whose tables are compared with this file.
    pub fn families_reading(&self, path: &Path) -> Vec<&'static Family> {
        FAMILIES.iter().copied().filter(|family| (family.extra_inputs)(self).contains(&path)).collect()
    }
}

/// The models of the families that were detected in one root. Pass each method the [`Records`] that the models were
/// built from.
#[derive(Default)]
pub struct FamilyModels {
    found: Vec<(&'static Family, Box<dyn FamilyModel>)>,
}

impl FamilyModels {
    pub fn new(records: &Records, settings: &Settings) -> FamilyModels {
        let detect = |&family: &&'static Family| Some((family, (family.detect)(records, settings)?));
        FamilyModels { found: FAMILIES.iter().filter_map(detect).collect() }
    }

    fn each(&self) -> impl Iterator<Item = &dyn FamilyModel> {
        self.found.iter().map(|(_, model)| &**model)
    }

    /// Whether the root has the classes that the rule's family looks at.
    pub fn has_family_of(&self, rule: &Rule) -> bool {
        self.found.iter().any(|(family, _)| family.has(rule))
    }

    /// Whether one of the families offers completions.
    pub fn has_completions(&self) -> bool {
        self.found.iter().any(|(family, _)| family.completes)
    }

    /// Runs the enabled rules, one family to a thread. The result is incomplete if the run is cancelled. Pass a
    /// `finding_cache` for a root that is checked repeatedly.
    pub fn check(&self, records: &Records, run: Run<'_>, finding_cache: Option<&FindingCache>) -> Vec<Diagnostic> {
        let wanted = Vec::from_iter(self.found.iter().filter(|(it, _)| (it.rules)().into_iter().any(run.is_enabled)));
        let check = |(family, model): &(&Family, Box<dyn FamilyModel>)| match finding_cache {
            Some(finding_cache) => finding_cache.check(family, &**model, records, run),
            None => model.check(records, run),
        };
        let mut findings = vec![Vec::new(); wanted.len()];
        // This thread checks the first family itself, since the records are in its core's cache.
        rayon::in_place_scope(|scope| {
            for (index, (family, found)) in wanted.into_iter().zip(&mut findings).enumerate().rev() {
                if index == 0 { *found = check(family) } else { scope.spawn(move |_| *found = check(family)) }
            }
        });
        findings.into_iter().flatten().collect()
    }

    /// Removes each TableGen error that one of the findings explains better. Pass only findings that will be shown.
    pub fn supersede(td_errors: &mut Vec<Diagnostic>, findings: &[Diagnostic]) {
        FAMILIES.iter().for_each(|family| (family.supersede)(td_errors, findings));
    }

    /// `None` if no family of the root has signatures of the requested kind.
    pub fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        self.each().filter_map(|model| model.signatures(records, filter)).reduce(Signatures::followed_by)
    }

    /// Notes that say why the filter matches no signature, or where its effect may surprise the user.
    pub fn filter_notes(&self, records: &Records, filter: &Filter) -> Vec<String> {
        self.each().flat_map(|model| model.filter_notes(records, filter)).collect()
    }

    /// The fields of the record that matter only through the signatures. `None` if the record affects no signature.
    pub fn signature_fields(&self, record: Record<'_>) -> Option<&'static [&'static str]> {
        self.each().find_map(|model| model.signature_fields(record))
    }

    /// The fields that a reviewer checks in a new record, such as an instruction's assembly and encoding.
    pub fn key_fields(&self, record: Record<'_>) -> &'static [&'static str] {
        let mut all = self.found.iter().map(|(family, _)| (family.key_fields)(record));
        all.find(|fields| !fields.is_empty()).unwrap_or_default()
    }

    /// The fields whose content [`FamilyModels::hover`] already describes.
    pub fn described_fields(&self, record: Record<'_>) -> Vec<&'static str> {
        self.each().flat_map(|model| model.described_fields(record)).collect()
    }

    /// The hover text of all families, in Markdown.
    pub fn hover(&self, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
        self.each().filter_map(|model| model.hover(records, subject)).reduce(|a, b| format!("{a}\n\n{b}"))
    }

    pub fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        self.each().flat_map(|model| model.expansions(records, file)).collect()
    }

    pub fn labels(&self, records: &Records, within: Location) -> Vec<Label> {
        self.each().flat_map(|model| model.labels(records, within)).collect()
    }

    /// What a family can say about the text at a location, apart from the hover of the records there.
    pub fn explain(&self, records: &Records, at: Location) -> Option<Explanation> {
        self.each().find_map(|model| model.explain(records, at))
    }

    /// The names of the records in IR, such as `llvm.dx.dot` or the opcode `13`.
    pub fn ir_names(&self, records: &Records) -> Vec<(String, RecordId)> {
        self.each().flat_map(|model| model.ir_names(records)).collect()
    }

    /// Each function that is not named after its records, once for each record that declares it.
    pub fn functions(&self) -> impl Iterator<Item = (&str, RecordId)> {
        self.each().flat_map(|model| model.functions())
    }

    /// The message for an extension that neither Clang nor the root's table has.
    pub fn unknown_extension(&self, name: &str) -> Option<String> {
        self.each().find_map(|model| model.unknown_extension(name))
    }

    /// The files outside the unit whose lines a hover or a preview may name.
    pub fn cited_files(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.each().flat_map(|model| model.cited_files())
    }

    /// Whether a family compares the root with the unit's companion file.
    pub fn reads_companion(&self) -> bool {
        self.each().any(|model| model.reads_companion())
    }

    pub fn def_completions(&self, records: &Records) -> Vec<DefCompletion> {
        self.each().flat_map(|model| model.def_completions(records)).collect()
    }

    pub fn value_completions(&self, records: &Records, site: &ArgumentSite<'_>) -> Vec<ValueCompletion> {
        self.each().flat_map(|model| model.value_completions(records, site)).collect()
    }

    /// The code actions for the statement at a location, apart from the fixes of findings.
    pub fn actions(&self, records: &Records, at: Location) -> Vec<Action> {
        self.each().flat_map(|model| model.actions(records, at)).collect()
    }
}

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().flat_map(|family| (family.rules)())
}
