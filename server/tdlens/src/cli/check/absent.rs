//! Collapses the unresolved includes of a missing dependency into one finding and a hint.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use tdlens_analysis::project::Project;
use tdlens_families::prose::count;
use tdlens_syntax::{Diagnostic, Source, UNRESOLVED_INCLUDE};

use crate::cli::escape;
use crate::cli::report::Report;

/// The findings about a dependency are collapsed if there are at least this many.
const MIN_FINDINGS: usize = 3;

/// Removes all but the first finding about each missing dependency, and returns the text to print in their place.
pub fn collapse(report: &mut Report, project: &Project) -> String {
    let dependency = |finding: &Diagnostic, source: &Source| {
        let include = source.slice(finding.location.span).trim_matches('"');
        let is_unexplained = *finding.rule == UNRESOLVED_INCLUDE && finding.fixes.is_empty();
        is_unexplained.then(|| project.absent_dependency(source.path(), include)).flatten().map(String::from)
    };
    let mut includers = BTreeMap::<_, Vec<_>>::new();
    for finding in &report.findings {
        if let Some(name) = dependency(finding, report.source(finding.location.file)) {
            includers.entry(name).or_default().push(finding.location.file);
        }
    }
    includers.retain(|_, files| files.len() >= MIN_FINDINGS);

    let mut shown = BTreeSet::new();
    report.retain(|finding, source| {
        dependency(finding, source).filter(|name| includers.contains_key(name)).is_none_or(|name| shown.insert(name))
    });
    let mut lines = String::new();
    for (name, files) in includers {
        let (includes, files) = (count(files.len(), "include"), count(BTreeSet::from_iter(files).len(), "file"));
        let name = escape::line(&name);
        _ = writeln!(lines, "`{name}` is missing, for {includes} in {files}; only the first is shown.");
        _ = writeln!(lines, "Name the folder that holds it with -I DIR, or under `include-dirs` in tdlens.toml.");
    }
    lines
}
