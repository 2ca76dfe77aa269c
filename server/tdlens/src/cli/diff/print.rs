//! Prints the result of `tdlens diff` as text, Markdown or JSON.

use std::path::Path;

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use tdlens_analysis::diff::{Change, DiffEntry, DiffSubject, Difference, Kind, Origin, Report};

use crate::cli::args::DiffFormat;
use crate::cli::{Names, escape, output};

pub fn report(report: &Report<'_>, names: &Names, format: DiffFormat) -> Result<(), String> {
    match format {
        DiffFormat::Text => {
            let text = escape::lines(&report.text());
            let is_plain = anstream::stdout().current_choice() == ColorChoice::Never;
            output::print_styled(|_| if is_plain { text } else { text.lines().map(coloured).collect() })
        }
        DiffFormat::Markdown => output::print(&escape::lines(&report.markdown())),
        DiffFormat::Json => {
            let entries =
                report.all.iter().flat_map(|root| root.listed().map(|entry| object(&root.root, entry, names)));
            output::print(&escape::json(&Vec::from_iter(entries)))
        }
    }
}

fn coloured(line: &str) -> String {
    let style = match line.chars().next() {
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some(' ') | None => Style::new(),
        Some(_) => Style::new().bold(),
    };
    format!("{style}{line}{style:#}\n")
}

#[derive(Serialize)]
struct Object<'a> {
    root: String,
    kind: Kind,
    change: Change,
    name: &'a str,
    file: String,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    declaration: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    causes: Vec<&'a str>,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    #[serde(flatten)]
    whole: &'a Difference,
    parts: &'a [Difference],
    file: String,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    follows: Option<&'a Origin>,
}

fn object<'a>(root: &Path, entry: &'a DiffEntry, names: &Names) -> Object<'a> {
    let declaration = match &entry.subject {
        DiffSubject::Signature { declaration, .. } => Some(declaration.as_str()),
        _ => None,
    };
    let fields = entry.listed_fields().map(|it| Field {
        whole: &it.whole,
        parts: &it.parts,
        file: names.of(&it.at.file),
        line: it.at.number,
        follows: it.follows.as_ref(),
    });
    let (file, line) = (names.of(&entry.at.file), entry.at.number);
    Object {
        root: names.of(root),
        kind: entry.kind(),
        change: entry.change,
        name: &entry.name,
        file,
        line,
        declaration,
        causes: entry.causes.iter().map(|cause| cause.name.as_str()).collect(),
        fields: fields.collect(),
    }
}
