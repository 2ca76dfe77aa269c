//! Runs rules on short annotated sources.
//!
//! A comment line `// ^^^ error: part of the message` expects a finding on the text above the carets. The finding
//! belongs to the rule under test, unless the comment names another: `// ^^^ warning[other-rule]: ...`. Every finding
//! must be annotated, including TableGen errors.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_records::{Options, Records};
use tdlens_syntax::{ColumnUnit, Diagnostic, FileId, Fix, Rule, Safety, Unit};

use crate::{FamilyModels, Run, Settings};

/// A source that was evaluated after a prelude.
pub(crate) struct Fixture {
    pub(crate) records: Records,
    pub(crate) families: FamilyModels,
}

impl Fixture {
    /// The file that holds the source. The prelude is in a separate file.
    pub(crate) const SOURCE: FileId = FileId(2);

    pub(crate) fn new(prelude: &str, source: &str) -> Fixture {
        Fixture::with_settings(prelude, source, &Settings::default())
    }

    pub(crate) fn with_settings(prelude: &str, source: &str, settings: &Settings) -> Fixture {
        let root = "include \"prelude.td\"\ninclude \"source.td\"\n";
        let header = settings.companion().map(|header| ("opencl-c.h", header.text()));
        let files = [("root.td", root), ("prelude.td", prelude), ("source.td", source)].into_iter().chain(header);
        Fixture::of(Unit::from_texts(&files.collect::<Vec<_>>()), settings)
    }

    pub(crate) fn of(unit: Arc<Unit>, settings: &Settings) -> Fixture {
        let records = tdlens_records::evaluate(unit, Options::default(), &AtomicBool::new(false));
        let families = FamilyModels::new(&records, settings);
        Fixture { records, families }
    }

    /// The findings of the default rules and the TableGen errors, in the order of the text.
    pub(crate) fn findings(&self) -> Vec<Diagnostic> {
        self.findings_of(&|rule| rule.is_default)
    }

    pub(crate) fn findings_of(&self, is_enabled: &(dyn Fn(&Rule) -> bool + Sync)) -> Vec<Diagnostic> {
        let mut findings =
            self.families.check(&self.records, Run { is_enabled, cancel: &AtomicBool::new(false) }, None);
        let mut errors = self.records.diagnostics();
        FamilyModels::supersede(&mut errors, &findings);
        findings.extend(errors);
        findings.sort_by_key(|finding| finding.location);
        findings
    }

    /// The source with the fix applied.
    pub(crate) fn fixed(&self, fix: &Fix) -> String {
        self.fixed_in(Fixture::SOURCE, fix)
    }

    pub(crate) fn fixed_in(&self, file: FileId, fix: &Fix) -> String {
        let mut text = self.records.unit().source(file).text().to_owned();
        let mut edits: Vec<_> = fix.edits.iter().collect();
        edits.sort_by_key(|edit| edit.location);
        assert!(edits.is_sorted_by(|a, b| a.location.span.end <= b.location.span.start), "edits overlap: {fix:?}");
        for edit in edits.iter().rev() {
            assert_eq!(edit.location.file, file, "the fix edits another file: {fix:?}");
            text.replace_range(edit.location.span.range(), &edit.text);
        }
        text
    }

    /// Asserts that the findings are exactly those annotated in the source.
    #[track_caller]
    pub(crate) fn assert_annotated(&self, rule: &Rule) {
        let mut expected = annotations(self.text(), rule);
        let findings = self.findings_of(&|other| other.is_default || other.name == rule.name);
        let mut unexpected: Vec<_> = findings.iter().map(|finding| self.describe(finding)).collect();
        expected.retain(|(head, part)| {
            let found = unexpected.iter().position(|(other, message)| other == head && message.contains(part));
            found.map(|index| unexpected.remove(index)).is_none()
        });
        assert!(expected.is_empty() && unexpected.is_empty(), "not found: {expected:#?}\nunexpected: {unexpected:#?}");
    }

    fn text(&self) -> &str {
        self.records.unit().source(Fixture::SOURCE).text()
    }

    fn describe(&self, finding: &Diagnostic) -> (String, String) {
        let source = self.records.unit().source(finding.location.file);
        let start = source.position(finding.location.span.start, ColumnUnit::Utf8);
        let width = source.slice(finding.location.span).lines().next().map_or(0, str::len);
        let severity = format!("{:?}", finding.severity).to_lowercase();
        let place = format!("{}:{}:{}+{width}", source.path().display(), start.line + 1, start.column + 1);
        (format!("{place} {severity}[{}]", finding.rule.name), finding.message.clone())
    }
}

/// Each annotation's place, severity and rule, and its part of the message.
fn annotations(source: &str, rule: &Rule) -> Vec<(String, String)> {
    let mut annotated_line = 0;
    let mut found = Vec::new();
    for (index, line) in source.lines().enumerate() {
        let comment = line.trim_start().strip_prefix("//").map(str::trim_start);
        let Some(carets) = comment.filter(|comment| comment.starts_with('^')) else {
            annotated_line = index + 1;
            continue;
        };
        let rest = carets.trim_start_matches('^');
        let (kind, part) = rest.split_once(':').unwrap_or((rest, ""));
        let kind = if kind.contains('[') { kind.trim().to_owned() } else { format!("{}[{}]", kind.trim(), rule.name) };
        let (column, width) = (line.len() - carets.len() + 1, carets.len() - rest.len());
        found.push((format!("source.td:{annotated_line}:{column}+{width} {kind}"), part.trim().to_owned()));
    }
    found
}

/// Asserts that the findings in `source` are exactly those annotated in it.
#[track_caller]
pub(crate) fn check(prelude: &str, rule: &Rule, source: &str) {
    Fixture::new(prelude, source).assert_annotated(rule);
}

/// Asserts that the first fix of the rule's first finding turns `before` into `after`, which has no TableGen error
/// and one finding fewer of that rule.
#[track_caller]
pub(crate) fn check_fix(prelude: &str, rule: &Rule, safety: Safety, before: &str, after: &str) {
    let of_rule = |fixture: &Fixture| -> Vec<Diagnostic> {
        fixture.findings().into_iter().filter(|finding| finding.rule.name == rule.name).collect()
    };
    let broken = Fixture::new(prelude, before);
    let findings = of_rule(&broken);
    let fix = findings.first().expect("no finding").fixes.first().expect("no fix");
    assert_eq!(broken.fixed(fix), after);
    assert_eq!(fix.safety, safety);
    let mended = Fixture::new(prelude, after);
    assert!(!mended.records.has_errors(), "{:#?}", mended.records.diagnostics());
    assert!(of_rule(&mended).len() < findings.len(), "the finding stays: {:#?}", of_rule(&mended));
}
