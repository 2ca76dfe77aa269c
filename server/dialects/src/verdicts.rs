//! What the families found in the last evaluation of a root. Judging all intrinsics and instructions again would
//! take longer than most edits do.

use std::sync::atomic::Ordering;

use parking_lot::Mutex;
use tdlens_records::{Kept, RecordId, Records};
use tdlens_syntax::Diagnostic;

use crate::Run;
use crate::dialect::{Dialect, Family};

/// What the findings of a family follow from, and so which edits they outlast.
pub(crate) enum Basis {
    /// More than the root, or so little that nothing is worth keeping.
    Anything,
    /// The records of the `judged` classes with what those refer to, and the names of the records of the `named` one.
    Classes { judged: &'static [&'static str], named: Option<&'static str> },
    /// All statements, but not their comments or layout.
    Statements,
}

#[derive(Default)]
pub struct Verdicts(Mutex<Vec<Verdict>>);

struct Verdict {
    rules: Vec<&'static str>,
    subject: Subject,
    findings: Vec<Diagnostic>,
}

/// A [`Basis`] in one evaluation.
#[derive(PartialEq)]
enum Subject {
    /// A record refers only to those made before it or with it, so the last stands for all.
    Records {
        last: Option<RecordId>,
        names: Vec<String>,
    },
    Statements {
        has_errors: bool,
    },
}

impl Basis {
    fn subject(&self, records: &Records) -> Option<Subject> {
        match *self {
            Basis::Anything => None,
            Basis::Classes { judged, named } => {
                let last = judged.iter().filter_map(|name| Some(records.class(name)?.last_instance()?.id())).max();
                let named = named.and_then(|name| records.class(name)).into_iter().flat_map(|class| class.instances());
                Some(Subject::Records { last, names: named.map(|record| record.name().into_owned()).collect() })
            }
            Basis::Statements => Some(Subject::Statements { has_errors: records.has_errors() }),
        }
    }
}

impl Verdicts {
    /// Call it after each edit.
    pub fn follow(&mut self, kept: &Kept) {
        self.0.get_mut().retain_mut(|verdict| {
            let stands = match verdict.subject {
                Subject::Records { last, .. } => last.is_none_or(|id| kept.has_record(id)),
                Subject::Statements { .. } => kept.is_everything,
            };
            stands && verdict.findings.iter_mut().all(|finding| kept.carry(finding))
        });
    }

    pub(crate) fn check(
        &self,
        family: &Family,
        dialect: &dyn Dialect,
        records: &Records,
        run: Run<'_>,
    ) -> Vec<Diagnostic> {
        let Some(subject) = family.basis.subject(records) else { return dialect.check(records, run) };
        let enabled = (family.rules)().into_iter().filter(|rule| (run.is_enabled)(rule));
        let rules = Vec::from_iter(enabled.map(|rule| rule.name));
        self.0.lock().retain(|it| it.rules != rules || it.subject == subject);
        if let Some(known) = self.0.lock().iter().find(|it| it.rules == rules) {
            return known.findings.clone();
        }
        let findings = dialect.check(records, run);
        if !run.cancel.load(Ordering::Relaxed) {
            self.0.lock().push(Verdict { rules, subject, findings: findings.clone() });
        }
        findings
    }
}
