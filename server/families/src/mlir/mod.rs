//! The family for the operations, types and attributes of an MLIR dialect. It has no model and uses no other family:
//! each rule has a file and checks one record at a time. `format.rs` tokenizes an `assemblyFormat`. Start with `RULES`
//! below.

mod duplicate_name;
mod format;
mod incomplete_format;
mod pure_with_effect;
mod unknown_variable;

use std::borrow::Cow;

use tdlens_records::{Record, Records};
use tdlens_syntax::{Diagnostic, Rule};

use crate::engine::{self, rules_of};
use crate::family::{Family, FamilyModel};
use crate::{Run, Settings, query};

pub(crate) static FAMILY: Family = Family {
    title: "MLIR",
    detect,
    rules: || rules_of(RULES),
    example_prelude: concat!(include_str!("classes.td"), include_str!("toy.td")),
    name_dags: |record| query::fields_by_class(record, &CLASSES).unwrap_or_default(),
    key_fields: |record| query::fields_by_class(record, &KEY_FIELDS).unwrap_or_default(),
    skips_tests: true,
    ..Family::PLAIN
};

type Context<'a> = engine::Context<'a, ()>;
type Check = fn(&mut Context<'_>, Record<'_>);

static RULES: &[(&Rule, Check)] = &[
    (&pure_with_effect::RULE, pure_with_effect::check),
    (&duplicate_name::RULE, duplicate_name::check),
    (&unknown_variable::RULE, unknown_variable::check),
    (&incomplete_format::RULE, incomplete_format::check),
];

const FORMAT: &str = "assemblyFormat";

/// The classes that have a format, each with the dags that declare the format's variables.
const CLASSES: [(&str, &[&str]); 2] =
    [("Op", &["arguments", "results", "regions", "successors"]), ("AttrOrTypeDef", &["parameters"])];

const KEY_FIELDS: [(&str, &[&str]); 3] = [
    ("Op", &["opName", "arguments", "results", "regions", "successors", "traits", FORMAT]),
    ("AttrOrTypeDef", &["mnemonic", "parameters", FORMAT]),
    ("Pattern", &["sourcePattern", "resultPatterns", "constraints"]),
];

struct Mlir;

fn detect(records: &Records, _: &Settings) -> Option<Box<dyn FamilyModel>> {
    let has_format = |(class, _): (&str, _)| query::class_with(records, class, &[FORMAT]).is_some();
    CLASSES.into_iter().any(has_format).then(|| Box::new(Mlir) as _)
}

/// The entries of one of a record's dags, such as `arguments`, with their names.
fn declarations<'a>(record: Record<'a>, field: &str) -> Vec<(Record<'a>, Option<Cow<'a, str>>)> {
    let entries = record.get(field).and_then(|dag| dag.as_dag()).map(|dag| dag.arguments).unwrap_or_default();
    entries.into_iter().filter_map(|(entry, name)| Some((entry.as_record()?, name))).collect()
}

impl FamilyModel for Mlir {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let mut cx = Context::new(&(), records, run);
        let all = CLASSES.into_iter().flat_map(|(class, _)| query::instances(records, class));
        let sound = Vec::from_iter(all.filter(|record| !record.is_poisoned()));
        cx.run(RULES, |cx, check| {
            for &record in cx.cancellable(&sound) {
                if !cx.is_reported(record.id(), ()) {
                    check(cx, record);
                }
            }
        });
        cx.finish()
    }
}

#[cfg(test)]
#[track_caller]
fn check(rule: &tdlens_syntax::Rule, source: &str) {
    crate::testing::check(FAMILY.example_prelude, rule, source);
}
