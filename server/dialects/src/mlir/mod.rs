//! The operations, types and attributes of an MLIR dialect.

mod unknown_variable;

use tdlens_records::{Record, Records};
use tdlens_syntax::Diagnostic;

use crate::dialect::{Dialect, Family};
use crate::engine::Context;
use crate::{Run, Settings};

pub(crate) static FAMILY: Family = Family {
    title: "MLIR",
    detect,
    rules: || vec![&unknown_variable::RULE],
    example_prelude: concat!(include_str!("classes.td"), include_str!("toy.td")),
    name_dags,
    key_fields,
    skips_tests: true,
    ..Family::PLAIN
};

const FORMAT: &str = "assemblyFormat";

/// The classes that have a format, each with the dags that declare the format's variables.
const CLASSES: [(&str, &[&str]); 2] =
    [("Op", &["arguments", "results", "regions", "successors"]), ("AttrOrTypeDef", &["parameters"])];

struct Mlir;

fn detect(records: &Records, _: &Settings) -> Option<Box<dyn Dialect>> {
    let has_format = |(class, _): (&str, _)| records.class(class).is_some_and(|class| class.field(FORMAT).is_some());
    CLASSES.into_iter().any(has_format).then(|| Box::new(Mlir) as _)
}

fn name_dags(record: Record<'_>) -> &'static [&'static str] {
    CLASSES.into_iter().find(|(class, _)| record.is_a(class)).map_or(&[], |(_, dags)| dags)
}

fn key_fields(record: Record<'_>) -> &'static [&'static str] {
    const KINDS: [(&str, &[&str]); 3] = [
        ("Op", &["opName", "arguments", "results", "regions", "successors", "traits", FORMAT]),
        ("AttrOrTypeDef", &["mnemonic", "parameters", FORMAT]),
        ("Pattern", &["sourcePattern", "resultPatterns", "constraints"]),
    ];
    KINDS.into_iter().find(|(class, _)| record.is_a(class)).map_or(&[], |(_, fields)| fields)
}

impl Dialect for Mlir {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let mut cx = Context::new(&(), records, run);
        unknown_variable::check(&mut cx);
        cx.finish()
    }
}

#[cfg(test)]
#[track_caller]
fn check(rule: &tdlens_syntax::Rule, source: &str) {
    crate::testing::check(FAMILY.example_prelude, rule, source);
}
