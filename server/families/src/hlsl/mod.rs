//! The family for HLSL's functions, as Clang's `HLSLIntrinsics.td` declares them. `read.rs` builds the model in
//! `table.rs`, which `listing.rs`, `hover.rs` and `rules/` use. The only other family that it uses is `dxil`, for the
//! table of operations. Start with `table.rs`.

mod hover;
mod listing;
mod operation;
mod read;
mod rules;
mod table;
#[cfg(test)]
mod tests;

use tdlens_records::{Record, RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Location};

use self::table::Table;
use crate::family::{Family, FamilyModel};
use crate::{Expansion, Explanation, Filter, HoverTarget, Run, Signatures, overloads, query};

/// The definitions that the examples of the rules rely on.
const PRELUDE: &str = include_str!("prelude.td");

pub(crate) static FAMILY: Family = Family {
    title: "HLSL",
    detect: |records, settings| Some(Box::new(read::table(records, settings)?)),
    rules: rules::all,
    example_prelude: PRELUDE,
    may_be_table: |defines| defines(read::BUILTIN),
    extra_inputs: |settings| Vec::from_iter(settings.dxil_table_path.as_deref()),
    skips_tests: true,
    ..Family::PLAIN
};

impl FamilyModel for Table {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        rules::check(self, records, run)
    }

    fn signatures(&self, records: &Records, filter: &Filter) -> Option<Signatures> {
        Some(listing::signatures(self, records, filter))
    }

    fn signature_fields(&self, record: Record<'_>) -> Option<&'static [&'static str]> {
        query::fields_by_class(record, &read::FIELDS)
    }

    fn described_fields(&self, record: Record<'_>) -> Vec<&'static str> {
        let is_expanded = self.builtins.iter().any(|builtin| builtin.record == record.id() && builtin.count() > 0);
        self.signature_fields(record).filter(|_| is_expanded).unwrap_or_default().to_vec()
    }

    fn hover(&self, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
        hover::hover(self, records, subject)
    }

    fn explain(&self, records: &Records, at: Location) -> Option<Explanation> {
        hover::type_list(self, records, at)
    }

    fn functions(&self) -> Vec<(&str, RecordId)> {
        self.builtins.iter().map(|builtin| (builtin.name.as_str(), builtin.record)).collect()
    }

    fn expansions(&self, records: &Records, file: FileId) -> Vec<Expansion> {
        overloads::expansions(records, file, "overload", self.builtins.iter().map(|it| (it.record, it.count())))
    }
}
