//! The family for a target's instructions and selection patterns. Its rules check names and counts, and leave types to
//! llvm-tblgen. It uses no other family. Start with `model.rs`, which reads the records for `rules/`. `assembly.rs` and
//! `regex.rs` scan an `AsmString` and an `instregex`.

mod assembly;
mod model;
mod regex;
mod rules;

use tdlens_records::Records;
use tdlens_syntax::Diagnostic;

use self::model::{Model, OPERAND_LISTS};
use crate::engine::rules_of;
use crate::family::{Family, FamilyModel};
use crate::finding_cache::CacheScope;
use crate::spelling::{Form, Spelling};
use crate::{Run, query};

pub(crate) static FAMILY: Family = Family {
    title: "Targets",
    detect: |records, _| query::class_with(records, "Instruction", &OPERAND_LISTS).map(|_| Box::new(Target) as _),
    rules: || rules_of(rules::RULES),
    example_prelude: concat!(include_str!("classes.td"), include_str!("toy.td")),
    name_dags: |record| query::fields_by_class(record, &NAME_DAGS).unwrap_or_default(),
    key_fields: |record| query::fields_by_class(record, &KEY_FIELDS).unwrap_or_default(),
    skips_tests: true,
    cache_scope: CacheScope::Classes { judged: &["Instruction", "Pattern", "Target", "InstRW"], named: None },
    spellings: &[Spelling {
        classes: &["Instruction", "Register"],
        form: Form::Qualified,
        write: |record, name| Some(format!("{}::{name}", record.get("Namespace")?.as_str()?)),
        root: root_of_namespace,
        only_in: "",
    }],
    ..Family::PLAIN
};

const NAME_DAGS: [(&str, &[&str]); 2] = [("Instruction", &OPERAND_LISTS), ("Pattern", &["PatternToMatch"])];

const KEY_FIELDS: [(&str, &[&str]); 2] = [
    ("Instruction", &["OutOperandList", "InOperandList", "AsmString", "Inst", "Pattern", "Constraints", "Predicates"]),
    ("Pattern", &["PatternToMatch", "ResultInstrs", "Predicates", "AddedComplexity"]),
];

/// Nearly every target's root is named after its namespace.
fn root_of_namespace(name: &str) -> Option<String> {
    Some(match name.split_once("::")?.0 {
        "TargetOpcode" => "llvm/include/llvm/Target/Target.td".to_owned(),
        "SP" => "llvm/lib/Target/Sparc/Sparc.td".to_owned(),
        namespace => format!("llvm/lib/Target/*/{namespace}.td"),
    })
}

/// An empty model. A target has tens of thousands of instructions and patterns, so they are read only when the rules
/// run.
struct Target;

impl FamilyModel for Target {
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let model = Model::read(records);
        let mut cx = rules::Context::new(&model, records, run);
        cx.run(rules::RULES, |cx, check| check(cx));
        cx.finish()
    }
}

#[cfg(test)]
#[track_caller]
fn check(rule: &tdlens_syntax::Rule, source: &str) {
    crate::testing::check(FAMILY.example_prelude, rule, source);
}
