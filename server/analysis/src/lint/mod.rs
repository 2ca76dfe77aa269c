//! Runs the rules on an analysis, and turns their findings and the evaluator's diagnostics into what the user sees. It
//! applies the settings from `project`, suppression comments, baselines and fixes. Start with [`findings`].

mod baseline;
mod catalog;
mod fixes;
mod policy;
mod safety;
mod suppression;
mod unchecked;
mod unused;

use std::sync::atomic::AtomicBool;

use tdlens_families::{FamilyModels, FindingCache, Run};
use tdlens_syntax::{Diagnostic, FileId, Rule, Severity, Unit};

use crate::Analysis;
use crate::project::Project;
pub use baseline::{Baseline, Fingerprint};
pub use catalog::{Selector, explanation, is_tablegen_rule, rule, rules, summary};
pub(crate) use catalog::{closest, suggestion};
pub use fixes::{apply_edits, compatible_fixes, edits_by_file, ordered_edits};
pub use policy::Policy;
use suppression::Suppressions;
pub use suppression::{Scope, UNUSED_SUPPRESSION, suppress};
pub use unchecked::{UNINCLUDED_FILE, UNSUPPORTED_VERSION, UncheckedRoot, replaces_errors};
pub use unused::UNUSED_DEFINITION;
pub(crate) use unused::unused_definitions;

/// All findings of a completely evaluated root. The result is incomplete once `cancel` is set.
pub fn findings(
    project: &Project,
    analysis: &Analysis,
    cancel: &AtomicBool,
    finding_cache: Option<&FindingCache>,
) -> Vec<Diagnostic> {
    let Analysis { records, families } = analysis;
    let unit = analysis.unit();
    let policy = &project.settings(unit.root_path()).policy;
    if let Some(unchecked) = project.unchecked_reason(records) {
        return filter(unit, unchecked.findings(unit), policy);
    }
    let mut suppressions = Suppressions::new(unit);

    let is_enabled = |rule: &Rule| policy.severity(rule, rule.severity).is_some();
    let mut from_rules = families.check(records, Run { is_enabled: &is_enabled, cancel }, finding_cache);
    if is_enabled(&UNUSED_DEFINITION) {
        from_rules.extend(unused_definitions(project, records, &|_| true));
    }
    let mut from_rules = shown(unit, from_rules, policy, &mut suppressions);
    safety::demote_risky_fixes(unit, &mut from_rules);
    let mut from_tablegen = records.diagnostics();
    FamilyModels::supersede(&mut from_tablegen, &from_rules);
    let mut findings = shown(unit, from_tablegen, policy, &mut suppressions);
    findings.extend(from_rules);

    // A suppression is unused only if its rule had the chance to report there.
    let has_errors = records.has_errors();
    let about_comments = suppressions.review(|rule, file| {
        let ran = rule.name.starts_with("td-") || file == FileId::ROOT || families.has_family_of(rule);
        ran && !has_errors && is_enabled(rule)
    });
    findings.extend(shown(unit, about_comments, policy, &mut suppressions));
    findings
}

/// Applies severities, excludes and suppressions to the diagnostics of an evaluation under way.
pub fn filter(unit: &Unit, diagnostics: Vec<Diagnostic>, policy: &Policy) -> Vec<Diagnostic> {
    shown(unit, diagnostics, policy, &mut Suppressions::new(unit))
}

/// Whether llvm-tblgen would reject the root because of this finding.
pub fn is_tablegen_error(finding: &Diagnostic) -> bool {
    finding.rule.severity == Severity::Error && is_tablegen_rule(finding.rule)
}

/// Removes the numbers of anonymous records and of lines from a message, since any edit above can change them.
pub fn without_numbers(message: &str) -> String {
    without_number_after(" line ", &without_number_after(ANONYMOUS, message))
}

/// The prefix of the names that the evaluator gives to anonymous records.
pub(crate) const ANONYMOUS: &str = "anonymous_";

fn without_number_after(prefix: &str, text: &str) -> String {
    let mut parts = text.split(prefix);
    let first = parts.next();
    let rest = parts.map(|part| part.trim_start_matches(|character: char| character.is_ascii_digit()));
    first.into_iter().chain(rest).collect::<Vec<_>>().join(prefix)
}

fn shown(unit: &Unit, mut all: Vec<Diagnostic>, policy: &Policy, suppressions: &mut Suppressions) -> Vec<Diagnostic> {
    let is_excluded = |file: FileId| policy.excludes(unit.source(file).path());
    all.retain_mut(|finding| {
        let Some(severity) = policy.severity(finding.rule, finding.severity) else { return false };
        finding.severity = severity;
        !(finding.rule.own_files_only && policy.is_in_dependency(unit.source(finding.location.file).path()))
    });
    suppressions.remove_silenced(&mut all);
    // A root that does not build must not pass, so a TableGen error is dropped only if the root itself is excluded.
    all.retain(|finding| !is_excluded(if is_tablegen_error(finding) { FileId::ROOT } else { finding.location.file }));
    all
}
