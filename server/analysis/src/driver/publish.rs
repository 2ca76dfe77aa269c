//! Decides which findings each file shows, and tells the listener when that changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlens_families::groups::distinct;
use tdlens_syntax::{Diagnostic, Rule, Severity, Span, Unit};

use super::Event;
use super::report::Report;
use super::state::State;
use crate::features::FileSpan;
use crate::project::Problem;

/// A diagnostic whose locations hold their sources, so that it can be read without its unit.
#[derive(Clone)]
pub struct PublishedFinding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub place: FileSpan,
    pub message: String,
    pub related: Vec<(FileSpan, String)>,
}

impl PublishedFinding {
    pub fn new(unit: &Unit, diagnostic: &Diagnostic) -> PublishedFinding {
        let place = |at| FileSpan::new(unit, at);
        PublishedFinding {
            rule: diagnostic.rule,
            severity: diagnostic.severity,
            place: place(diagnostic.location),
            message: diagnostic.message.clone(),
            related: diagnostic.related.iter().map(|each| (place(each.location), each.message.clone())).collect(),
        }
    }

    fn key(&self) -> (Span, &str, &str) {
        (self.place.span, self.rule.name, &self.message)
    }
}

impl PartialEq for PublishedFinding {
    fn eq(&self, other: &PublishedFinding) -> bool {
        fn note((place, message): &(FileSpan, String)) -> (&Path, Span, &str) {
            (place.source.path(), place.span, message)
        }
        self.key() == other.key()
            && self.severity == other.severity
            && Arc::ptr_eq(&self.place.source, &other.place.source)
            && self.related.iter().map(note).eq(other.related.iter().map(note))
    }
}

pub(super) struct FindingsByFile {
    unit: Arc<Unit>,
    files: BTreeMap<PathBuf, Arc<[PublishedFinding]>>,
}

impl FindingsByFile {
    pub(super) fn new(report: &Report) -> FindingsByFile {
        let mut files: BTreeMap<&Path, Vec<PublishedFinding>> = BTreeMap::new();
        for diagnostic in &report.diagnostics {
            let path = report.unit.source(diagnostic.location.file).path();
            files.entry(path).or_default().push(PublishedFinding::new(&report.unit, diagnostic));
        }
        let files = files.into_iter().map(|(path, findings)| (path.to_owned(), in_order(findings))).collect();
        FindingsByFile { unit: report.unit.clone(), files }
    }
}

fn in_order(mut findings: Vec<PublishedFinding>) -> Arc<[PublishedFinding]> {
    findings.sort_by(|a, b| a.key().cmp(&b.key()));
    findings.dedup_by(|a, b| a.key() == b.key());
    findings.into()
}

/// The findings and problems that were last sent to the listener.
#[derive(Default)]
pub(super) struct Published {
    files: BTreeMap<PathBuf, Shown>,
    problems: Vec<Problem>,
}

#[derive(Clone, PartialEq)]
struct Shown {
    version: Option<i32>,
    findings: Arc<[PublishedFinding]>,
}

impl State {
    pub(super) fn publish(&mut self, listener: &dyn Fn(Event)) {
        let problems = distinct(self.roots_in_use().flat_map(|(_, root)| &root.problems).cloned());
        if problems != self.published.problems {
            self.published.problems.clone_from(&problems);
            listener(Event::Problems(problems));
        }

        let files = self.files_to_show();
        for (path, shown) in &files {
            if self.published.files.get(path) != Some(shown) {
                let Shown { version, findings } = shown.clone();
                listener(Event::Findings { path: path.clone(), version, findings });
            }
        }
        for path in self.published.files.keys().filter(|path| !files.contains_key(*path)) {
            listener(Event::Findings { path: path.clone(), version: None, findings: Arc::default() });
        }
        self.published.files = files;
    }

    /// An open document shows the findings of its own root. Any other file shows the findings of all roots in use.
    fn files_to_show(&self) -> BTreeMap<PathBuf, Shown> {
        let mut files: BTreeMap<PathBuf, Shown> = BTreeMap::new();
        let reports = self.roots_in_use().filter_map(|(_, root)| root.findings.as_ref());
        for (path, findings) in reports.flat_map(|report| &report.files) {
            if !self.documents.contains_key(path) {
                files
                    .entry(path.clone())
                    .and_modify(|shown| shown.findings = in_order([&*shown.findings, &**findings].concat()))
                    .or_insert_with(|| Shown { version: None, findings: findings.clone() });
            }
        }
        for (path, document) in &self.documents {
            // A report is current if it is about the document's newest text. If a broken root has stopped including the
            // document, its report has no findings for any version of the text, so it counts as current too.
            let is_current = |report: &&FindingsByFile| {
                report.unit.find(path).is_none_or(|file| Arc::ptr_eq(report.unit.source(file), &document.source))
            };
            let report = document.root.as_ref().and_then(|root| self.roots[root].findings.as_ref()).filter(is_current);
            let shown = report.map(|report| Shown {
                version: Some(document.version),
                findings: report.files.get(path).cloned().unwrap_or_default(),
            });
            if let Some(shown) = shown.or_else(|| self.published.files.get(path).cloned()) {
                files.insert(path.clone(), shown);
            }
        }
        files
    }
}
