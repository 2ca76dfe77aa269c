//! The workflow commands that GitHub Actions shows as annotations.

use std::env;
use std::path::Path;

use tdlens_analysis::project::normalize;
use tdlens_syntax::{Diagnostic, Location, Severity};

use super::best_fix;
use crate::cli::names::with_slashes;
use crate::cli::report::{Range, Report};
use crate::cli::{Names, escape};

pub fn render(report: &Report, names: &Names) -> String {
    // GitHub looks files up from the top of the repository, wherever the step runs.
    let workspace = normalize(Path::new(&env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())));
    let name = |at: Location| {
        let path = report.path(at);
        path.strip_prefix(&workspace).map_or_else(|_| names.of(path), with_slashes)
    };
    report.findings.iter().map(|finding| annotation(finding, report, name)).collect()
}

fn annotation(finding: &Diagnostic, report: &Report, name: impl Fn(Location) -> String) -> String {
    let command = match finding.severity {
        Severity::Info => "notice",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    let Range { line, column, end_line, end_column } = report.range(finding.location);
    // GitHub drops an annotation that has columns and several lines.
    let columns = if line == end_line { format!(",col={column},endColumn={end_column}") } else { String::new() };
    let file = data(&name(finding.location)).replace(':', "%3A").replace(',', "%2C");

    // The log shows the message alone, so it repeats the place.
    let located = |at, message| {
        let Range { line, column, .. } = report.range(at);
        format!("{}:{line}:{column}: {message}", name(at))
    };
    let mut lines = vec![located(finding.location, &finding.message)];
    lines.extend(finding.related.iter().map(|each| located(each.location, &each.message)));
    lines.extend(best_fix(finding).map(|fix| format!("help: {}", fix.title)));
    let (rule, message) = (finding.rule.name, data(&lines.join("\n")));
    format!("::{command} file={file},line={line},endLine={end_line}{columns},title=tdlens ({rule})::{message}\n")
}

fn data(text: &str) -> String {
    escape::line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
