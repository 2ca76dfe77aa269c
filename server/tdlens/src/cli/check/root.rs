//! Holds the result of checking each root, and merges the findings of all roots.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tdlens_analysis::Analysis;
use tdlens_analysis::lint::{self, UNSUPPORTED_VERSION, UNUSED_SUPPRESSION, without_numbers};
use tdlens_analysis::project::Project;
use tdlens_syntax::{Diagnostic, Span};

use crate::cli::NEVER;
use crate::cli::report::Report;

/// The result of one root. It holds no records, so the results of many roots fit in memory.
#[derive(Clone)]
pub struct Checked {
    pub report: Report,
    pub files: BTreeSet<PathBuf>,
    /// The file outside the root that the rules compared the root with, such as `opencl-c.h`.
    pub companion: Option<PathBuf>,
    /// The file, rule and message of each TableGen error, including the errors that `report` leaves out.
    pub errors: Vec<(PathBuf, &'static str, String)>,
}

impl Checked {
    pub fn new(project: &Project, analysis: &Analysis) -> Checked {
        let unit = analysis.unit();
        let errors = analysis.records.diagnostics().into_iter().filter(lint::is_tablegen_error);
        let describe = |error: Diagnostic| {
            (unit.source(error.location.file).path().to_owned(), error.rule.name, without_numbers(&error.message))
        };
        let findings = lint::findings(project, analysis, &NEVER, None);
        let companion = unit.companion().filter(|_| analysis.families.reads_companion());
        Checked {
            companion: companion.map(|file| unit.source(file).path().to_owned()),
            report: Report::of(unit, findings),
            files: unit.files().map(|(_, file)| file.source.path().to_owned()).collect(),
            errors: errors.map(describe).collect(),
        }
    }

    /// Whether the result depends on the text of the file.
    pub fn holds(&self, file: &Path) -> bool {
        self.files.contains(file) || self.companion.as_deref() == Some(file)
    }

    /// The message of a TableGen error that `before` does not have.
    pub fn new_error(&self, before: &Checked) -> Option<&str> {
        let mut known = HashMap::<_, isize>::new();
        before.errors.iter().for_each(|error| *known.entry(error).or_default() += 1);
        let new =
            self.errors.iter().find(|&error| *known.entry(error).and_modify(|count| *count -= 1).or_insert(-1) < 0);
        new.map(|(_, _, message)| message.as_str())
    }
}

/// The result for each root, or the reason why the root could not be read.
#[derive(Clone, Default)]
pub struct Results(pub BTreeMap<PathBuf, Result<Checked, String>>);

impl Results {
    pub fn checked(&self) -> impl Iterator<Item = (&PathBuf, &Checked)> {
        self.0.iter().filter_map(|(root, result)| Some((root, result.as_ref().ok()?)))
    }

    pub fn failures(&self) -> impl Iterator<Item = &String> {
        self.0.values().filter_map(|result| result.as_ref().err())
    }

    pub fn count_files(&self) -> usize {
        self.checked().flat_map(|(_, checked)| &checked.files).collect::<HashSet<_>>().len()
    }

    pub fn roots_holding(&self, file: &Path) -> impl Iterator<Item = &PathBuf> {
        self.checked().filter(move |(_, checked)| checked.holds(file)).map(|(root, _)| root)
    }

    /// The findings of all roots, sorted and deduplicated.
    pub fn merged(&self) -> Report {
        let mut report = Report::default();
        self.checked().for_each(|(_, checked)| report.append(checked.report.clone()));
        report.sort();

        let mut seen = HashMap::<_, usize>::new();
        let key = |finding: &Diagnostic, path: &Path| -> (PathBuf, Span, &str, String) {
            (path.to_owned(), finding.location.span, finding.rule.name, without_numbers(&finding.message))
        };
        // Roots that share a finding may differ in its parts, such as the records that it stands for. The merged
        // finding gets every part, with the highest count that any root has.
        let mut parts = HashMap::<_, BTreeMap<String, usize>>::new();
        for finding in report.findings.iter().filter(|finding| !finding.parts.is_empty()) {
            let all = parts.entry(key(finding, report.path(finding.location))).or_default();
            for (part, &count) in &finding.parts {
                all.entry(part.clone()).and_modify(|most| *most = count.max(*most)).or_insert(count);
            }
        }
        let mut old_versions = HashSet::new();
        report
            .retain(|finding, _| *finding.rule != UNSUPPORTED_VERSION || old_versions.insert(finding.message.clone()));
        report.retain(|finding, source| {
            finding.parts = parts.remove(&key(finding, source.path())).unwrap_or_default();
            // Keep one copy of each finding. A suppression is unused only if every root of its file says so, so the
            // copy to keep is the last of that many.
            let is_unused = finding.rule.name == UNUSED_SUPPRESSION.name;
            let needed = if is_unused { self.roots_holding(source.path()).count() } else { 1 };
            *seen.entry(key(finding, source.path())).and_modify(|count| *count += 1).or_insert(1) == needed
        });
        report
    }
}
