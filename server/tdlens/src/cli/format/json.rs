//! Renders findings as a JSON array with one object for each finding.

use serde::Serialize;
use tdlens_syntax::{Diagnostic, Location};

use super::{safety_name, severity_name};
use crate::cli::report::{Range, Report};
use crate::cli::{Names, escape};

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: &'a str,
    #[serde(flatten)]
    place: JsonRange,
    message: &'a str,
    record: Option<&'a str>,
    related: Vec<Related<'a>>,
    fixes: Vec<Fix<'a>>,
}

#[derive(Serialize)]
struct JsonRange {
    file: String,
    #[serde(flatten)]
    range: Range,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    place: JsonRange,
    message: &'a str,
}

#[derive(Serialize)]
struct Fix<'a> {
    title: &'a str,
    safety: &'a str,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    #[serde(flatten)]
    place: JsonRange,
    text: String,
}

pub fn render(report: &Report, names: &Names) -> String {
    escape::json(&Vec::from_iter(report.findings.iter().map(|each| finding(each, report, names))))
}

fn finding<'a>(finding: &'a Diagnostic, report: &Report, names: &Names) -> JsonFinding<'a> {
    let place = |at: Location| JsonRange { file: names.of(report.path(at)), range: report.range(at) };
    let edit = |edit: &tdlens_syntax::Edit| Edit {
        place: place(edit.location),
        text: edit.text.replace('\n', report.source(edit.location.file).line_ending()),
    };
    let fix = |fix: &'a tdlens_syntax::Fix| Fix {
        title: &fix.title,
        safety: safety_name(fix.safety),
        edits: fix.edits.iter().map(edit).collect(),
    };
    JsonFinding {
        rule: finding.rule.name,
        severity: severity_name(finding.severity),
        place: place(finding.location),
        message: &finding.message,
        record: finding.record.as_deref(),
        related: finding.related.iter().map(|it| Related { place: place(it.location), message: &it.message }).collect(),
        fixes: finding.fixes.iter().map(fix).collect(),
    }
}
