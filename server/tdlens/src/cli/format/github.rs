//! Prints findings as the workflow commands that GitHub Actions shows as annotations, and writes the job summary.

use std::env;
use std::fs::OpenOptions;
use std::io::Write;

use tdlens_families::markdown;
use tdlens_syntax::{Diagnostic, Location, Severity};

use super::repositories::Repositories;
use super::{best_fix, severity_name};
use crate::cli::names::with_slashes;
use crate::cli::report::{Range, Report};
use crate::cli::{Names, escape, output};

/// GitHub drops a step's summary that is larger than 1 MiB.
const SUMMARY_LIMIT: usize = 1_000_000;

pub fn print(report: &Report, names: &Names, summary: &str) -> Result<(), String> {
    let repositories = Repositories::new();
    let name = |at: Location| {
        let path = report.path(at);
        path.strip_prefix(repositories.top_for(path)).map_or_else(|_| names.of(path), with_slashes)
    };
    output::print(&(String::from_iter(report.findings.iter().map(|it| annotation(it, report, name))) + summary))?;
    let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|_| !report.findings.is_empty()) else { return Ok(()) };
    let file = OpenOptions::new().create(true).append(true).open(&path);
    let written = file.and_then(|mut file| file.write_all(table(report, summary, name).as_bytes()));
    // A container may be unable to reach the file. That is only a note, so the findings still decide the exit code.
    written.unwrap_or_else(|why| output::note(&format!("cannot write the job summary {}: {why}", path.display())));
    Ok(())
}

/// The table for the job summary. It lists all findings, errors first, since GitHub shows only 10 annotations of each
/// severity.
fn table(report: &Report, summary: &str, name: impl Fn(Location) -> String) -> String {
    let mut text = format!("\n### tdlens check\n\n{}\n\n", markdown::escape(summary));
    text += "| Severity | Place | Rule | Message |\n|---|---|---|---|\n";
    let mut findings = Vec::from_iter(&report.findings);
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for (index, Diagnostic { severity, location, rule, message, .. }) in findings.iter().enumerate() {
        let place = markdown::cell_code(&format!("{}:{}", name(*location), report.range(*location).line));
        let row =
            format!("| {} | {place} | `{}` | {} |\n", severity_name(*severity), rule.name, markdown::escape(message));
        if text.len() + row.len() > SUMMARY_LIMIT {
            return text + &format!("\nThe log has {} more.\n", findings.len() - index);
        }
        text += &row;
    }
    text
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
    let file = escape_data(&name(finding.location)).replace(':', "%3A").replace(',', "%2C");

    // The job's log shows only the message, so the message repeats the location.
    let located = |at, message| {
        let Range { line, column, .. } = report.range(at);
        format!("{}:{line}:{column}: {message}", name(at))
    };
    let mut lines = vec![located(finding.location, &finding.message)];
    lines.extend(finding.related.iter().map(|each| located(each.location, &each.message)));
    lines.extend(best_fix(finding).map(|fix| format!("help: {}", fix.title)));
    let (rule, message) = (finding.rule.name, escape_data(&lines.join("\n")));
    format!("::{command} file={file},line={line},endLine={end_line}{columns},title=tdlens ({rule})::{message}\n")
}

fn escape_data(text: &str) -> String {
    escape::line(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}
