//! Collects the findings of any number of roots, with the source texts that are needed to print them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlens_syntax::{ColumnUnit, Diagnostic, FileId, Location, Severity, Source, Unit};

/// A list of findings. Their file ids index `sources` instead of a unit, so the units can be freed.
#[derive(Clone, Default)]
pub struct Report {
    sources: Vec<Arc<Source>>,
    ids: BTreeMap<PathBuf, FileId>,
    pub findings: Vec<Diagnostic>,
}

/// A range as the output shows it. Lines and columns count from 1, columns count characters, and the end is exclusive.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Range {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Report {
    pub fn of(unit: &Unit, findings: Vec<Diagnostic>) -> Report {
        let mut report = Report::default();
        report.add(findings, |file| unit.source(file));
        report.sort();
        report
    }

    /// Builds a report of findings whose locations are all in `source`.
    pub fn of_source(source: &Arc<Source>, findings: Vec<Diagnostic>) -> Report {
        let mut report = Report::default();
        report.add(findings, |_| source);
        report
    }

    pub fn append(&mut self, other: Report) {
        self.add(other.findings, |file| &other.sources[file.index()]);
    }

    /// Adds the findings, and translates their file ids to those of this report.
    fn add<'a>(&mut self, findings: Vec<Diagnostic>, source_of: impl Fn(FileId) -> &'a Arc<Source>) {
        for mut finding in findings {
            for location in finding.locations_mut() {
                let source = source_of(location.file);
                location.file = *self.ids.entry(source.path().to_owned()).or_insert_with(|| {
                    self.sources.push(source.clone());
                    FileId(self.sources.len() as u32 - 1)
                });
            }
            self.findings.push(finding);
        }
    }

    /// Sorts the findings by path and span. Findings with the same location keep their order.
    pub fn sort(&mut self) {
        self.findings.sort_by_key(|each| (self.sources[each.location.file.index()].path(), each.location.span));
    }

    pub fn source(&self, file: FileId) -> &Arc<Source> {
        &self.sources[file.index()]
    }

    pub fn path(&self, at: Location) -> &Path {
        self.source(at.file).path()
    }

    pub fn range(&self, at: Location) -> Range {
        let source = self.source(at.file);
        let [start, end] = [at.span.start, at.span.end].map(|offset| source.position(offset, ColumnUnit::Char));
        Range { line: start.line + 1, column: start.column + 1, end_line: end.line + 1, end_column: end.column + 1 }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut Diagnostic, &Source) -> bool) {
        self.findings.retain_mut(|each| {
            let source = &self.sources[each.location.file.index()];
            keep(each, source)
        });
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|each| each.severity == severity).count()
    }
}
