//! What the families found in the last evaluation of a root. Judging all intrinsics and instructions again would
//! take longer than most edits do.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tdlens_records::{RecordId, Records};
use tdlens_syntax::{Diagnostic, FileId, Source};

use crate::Run;
use crate::dialect::{Dialect, Family};

#[derive(Default)]
pub struct Verdicts(Vec<Verdict>);

struct Verdict {
    question: Question,
    findings: Vec<Diagnostic>,
    /// The files that the findings point into.
    sources: Vec<(FileId, Arc<Source>)>,
}

/// Which rules were asked about which records. A record refers only to those made before it or with it.
#[derive(PartialEq)]
struct Question {
    rules: Vec<&'static str>,
    last_record: Option<RecordId>,
    names: Vec<String>,
}

impl Verdicts {
    /// Call it when the evaluator has gone back, with whether that still has a record.
    pub fn retain(&mut self, is_kept: impl Fn(RecordId) -> bool) {
        self.0.retain(|verdict| verdict.question.last_record.is_none_or(&is_kept));
    }

    pub(crate) fn check(
        &mut self,
        family: &Family,
        dialect: &dyn Dialect,
        records: &Records,
        run: Run<'_>,
    ) -> Vec<Diagnostic> {
        let classes = family.judged_classes.iter().filter_map(|name| records.class(name));
        let named = family.named_class.and_then(|name| records.class(name)).map(|class| class.instances());
        let question = Question {
            rules: (family.rules)().into_iter().filter(|rule| (run.is_enabled)(rule)).map(|rule| rule.name).collect(),
            last_record: classes.filter_map(|class| Some(class.last_instance()?.id())).max(),
            names: named.iter().flatten().map(|record| record.name().into_owned()).collect(),
        };
        let unit = records.unit();
        let is_unchanged = |(id, old): &(FileId, _)| {
            unit.files().nth(id.index()).is_some_and(|(_, file)| Arc::ptr_eq(&file.source, old))
        };
        self.0.retain(|it| {
            it.question.rules != question.rules || it.question == question && it.sources.iter().all(is_unchanged)
        });
        if let Some(known) = self.0.iter().find(|it| it.question == question) {
            return known.findings.clone();
        }
        let mut findings = dialect.check(records, run);
        if !run.cancel.load(Ordering::Relaxed) {
            let files = BTreeSet::from_iter(findings.iter_mut().flat_map(|it| it.locations_mut()).map(|at| at.file));
            let sources = files.into_iter().map(|id| (id, unit.source(id).clone())).collect();
            self.0.push(Verdict { question, findings: findings.clone(), sources });
        }
        findings
    }
}
