//! Collects the errors that `check` reports for some operations, so that listings and lit tests can mention them.

use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashSet;
use tdlens_records::Records;
use tdlens_syntax::Diagnostic;

use super::context::Context;
use super::model::{Model, Operation};
use super::overload::Overload;
use super::rules;
use crate::Run;

#[derive(Default)]
pub struct OperationErrors(Vec<Diagnostic>);

impl OperationErrors {
    pub fn find(model: &Model, records: &Records, operations: &[&Operation]) -> OperationErrors {
        // Operations of one class are compared with each other, so check every operation of the classes concerned.
        let classes: FxHashSet<&str> = operations.iter().map(|it| it.class.as_str()).collect();
        let run = Run { is_enabled: &|rule| rule.is_default, cancel: &AtomicBool::new(false) };
        let mut findings = rules::check(Context::new(model, records, run), &|it| classes.contains(it.class.as_str()));
        findings.retain(rules::makes_calls_wrong);
        OperationErrors(findings)
    }

    /// The errors that concern one overload of an operation.
    pub fn of(&self, operation: &Operation, overload: Overload) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(move |finding| {
            let is_about =
                finding.record.as_ref() == Some(&operation.name) || finding.parts.contains_key(&operation.name);
            is_about && rules::concerns(finding, operation, overload)
        })
    }
}

/// The finding as a comment of LLVM IR.
pub fn comment(finding: &Diagnostic) -> String {
    let message = finding.message.replace(char::is_control, " ");
    format!("; tdlens check calls this wrong: {message} [{}]", finding.rule.name)
}
