//! Renders findings as a SARIF 2.1.0 log.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};
use tdlens_analysis::lint;
use tdlens_syntax::{Diagnostic, Fix, Location, Rule, Severity};
use url::Url;

use super::repositories::Repositories;
use super::safety_name;
use crate::cli::escape;
use crate::cli::report::Report;

/// The id of the base folder that the log's relative paths start from.
const BASE_ID: &str = "%SRCROOT%";

pub fn render(report: &Report) -> String {
    let repositories = Repositories::new();
    let first_file = report.findings.first().map(|finding| report.path(finding.location));
    let top = repositories.top_for(first_file.unwrap_or(&repositories.working_dir));
    let base = Url::from_directory_path(top).ok().map(strict_uri);
    let log = Log { report, base: base.as_deref() };
    let driver = json!({
        "name": "tdlens",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(lint::rules().iter().map(|each| rule(each))),
    });
    escape::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "columnKind": "unicodeCodePoints",
            "newlineSequences": ["\r\n", "\n", "\r"],
            "originalUriBaseIds": BTreeMap::from_iter(log.base.map(|uri| (BASE_ID, json!({ "uri": uri })))),
            "results": Vec::from_iter(report.findings.iter().map(|each| log.result(each))),
        }],
    }))
}

/// Percent-encodes the characters that `Url` leaves in a path although RFC 3986 forbids them there.
fn strict_uri(url: Url) -> String {
    url.as_str().replace('[', "%5B").replace(']', "%5D").replace('^', "%5E").replace('|', "%7C")
}

fn rule(rule: &Rule) -> Value {
    let (summary, help) = (lint::summary(rule), lint::explanation(rule));
    json!({
        "id": rule.name,
        "shortDescription": { "text": summary },
        "fullDescription": { "text": help.split("\n## ").next().unwrap_or_default().trim() },
        "help": { "text": help, "markdown": help },
        "defaultConfiguration": { "level": level(rule.severity) },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

/// Escapes a message. Viewers would take `[text](target)` for a link, and `{0}` for a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](").replace('{', "{{").replace('}', "}}") })
}

struct Log<'a> {
    report: &'a Report,
    base: Option<&'a str>,
}

impl Log<'_> {
    fn result(&self, finding: &Diagnostic) -> Value {
        let related = finding.related.iter().enumerate().map(|(id, each)| {
            json!({ "id": id, "physicalLocation": self.location(each.location), "message": message(&each.message) })
        });
        let logical = finding.record.iter().map(|name| json!({ "name": name }));
        json!({
            "ruleId": finding.rule.name,
            "ruleIndex": lint::rules().partition_point(|rule| rule.name < finding.rule.name),
            "level": level(finding.severity),
            "message": message(&finding.message),
            "locations": [{
                "physicalLocation": self.location(finding.location),
                "logicalLocations": Vec::from_iter(logical),
            }],
            "relatedLocations": Vec::from_iter(related),
            "fixes": Vec::from_iter(finding.fixes.iter().map(|fix| self.fix(fix))),
        })
    }

    fn fix(&self, fix: &Fix) -> Value {
        let changes = lint::edits_by_file(&fix.edits).into_iter().map(|(file, edits)| {
            let source = self.report.source(file);
            let replacements = lint::ordered_edits(source, edits).into_iter().map(|(span, text)| {
                json!({ "deletedRegion": self.region(Location { file, span }), "insertedContent": { "text": text } })
            });
            json!({ "artifactLocation": self.artifact(source.path()), "replacements": Vec::from_iter(replacements) })
        });
        json!({
            "description": message(&fix.title),
            "artifactChanges": Vec::from_iter(changes),
            "properties": { "safety": safety_name(fix.safety) },
        })
    }

    fn location(&self, at: Location) -> Value {
        json!({ "artifactLocation": self.artifact(self.report.path(at)), "region": self.region(at) })
    }

    fn artifact(&self, file: &Path) -> Value {
        let uri = Url::from_file_path(file).map(strict_uri).unwrap_or_default();
        match self.base.and_then(|base| uri.strip_prefix(base)) {
            Some(relative) => json!({ "uri": relative.replace(':', "%3A"), "uriBaseId": BASE_ID }),
            None => json!({ "uri": uri }),
        }
    }

    fn region(&self, at: Location) -> Value {
        let range = self.report.range(at);
        json!({
            "startLine": range.line,
            "startColumn": range.column,
            "endLine": range.end_line,
            "endColumn": range.end_column,
        })
    }
}
