//! The changes in each format.

use std::path::Path;

use anstream::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use tdlens_analysis::diff::{self, Change, Changes, Difference, Entry, Subject};

use crate::cli::args::DiffFormat;
use crate::cli::{Names, escape, output};

pub fn changes(all: &[Changes], names: &Names, format: DiffFormat) -> Result<(), String> {
    let name_of = |path: &Path| names.of(path);
    match format {
        DiffFormat::Text => {
            let text = escape::lines(&diff::text(all, &name_of));
            let is_plain = anstream::stdout().current_choice() == ColorChoice::Never;
            output::print_styled(|_| if is_plain { text } else { text.lines().map(coloured).collect() })
        }
        DiffFormat::Markdown => output::print(&escape::lines(&diff::markdown(all, &name_of))),
        DiffFormat::Json => {
            let entries = all.iter().flat_map(|root| root.entries.iter().map(|entry| object(&root.root, entry, names)));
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
    kind: &'static str,
    change: Change,
    name: &'a str,
    file: String,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    declaration: Option<&'a str>,
    fields: Vec<Field<'a>>,
}

#[derive(Serialize)]
struct Field<'a> {
    #[serde(flatten)]
    whole: &'a Difference,
    parts: &'a [Difference],
    file: String,
    line: u32,
}

fn object<'a>(root: &Path, entry: &'a Entry, names: &Names) -> Object<'a> {
    let (kind, declaration) = match &entry.subject {
        Subject::Signature { declaration, .. } => ("signature", Some(declaration.as_str())),
        Subject::Record { .. } | Subject::Class { .. } => ("record", None),
    };
    let fields = entry.fields.iter().map(|it| Field {
        whole: &it.whole,
        parts: &it.parts,
        file: names.of(&it.at.file),
        line: it.at.number,
    });
    let (file, line) = (names.of(&entry.at.file), entry.at.number);
    Object {
        root: names.of(root),
        kind,
        change: entry.change,
        name: &entry.name,
        file,
        line,
        declaration,
        fields: fields.collect(),
    }
}
