//! Tests of the evaluator through its public API, and the helpers that they share.

mod cases;
mod errors;
mod generated;
mod generator;
mod incremental;
mod limits;
mod mutated;
mod semantics;
mod trace;
mod versions;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_records::{Options, Records, evaluate};
use tdlens_syntax::{ColumnUnit, Diagnostic, Flags, Location, TableGenVersion, Unit};

static NEVER: AtomicBool = AtomicBool::new(false);

fn evaluated(unit: Arc<Unit>) -> Records {
    evaluate(unit, Options { references: true }, &NEVER)
}

fn records(text: &str) -> Records {
    evaluated(Unit::from_texts(&[("a.td", text)]))
}

fn records_in(version: u32, text: &str) -> Records {
    let flags = Flags { version: Some(TableGenVersion(version)), ..Flags::default() };
    evaluated(Unit::from_texts_with(&[("a.td", text)], &flags))
}

/// What `llvm-tblgen-VERSION --dump-json` makes of the text.
fn reference_output(version: u32, text: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.td"), text).unwrap();
    let command = ["10", &format!("llvm-tblgen-{version}"), "--dump-json", "a.td"];
    let output = Command::new("timeout").args(command).current_dir(&folder).output().unwrap();
    assert_ne!(output.status.code(), Some(127), "llvm-tblgen-{version} is not on PATH");
    output
}

/// llvm-tblgen also exits 1, without a word, when it has lost the value of a `!cond`. `docs/limits.md` lists that.
fn is_rejection(output: &Output) -> bool {
    output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("error")
}

fn json(records: &Records) -> String {
    let mut out = Vec::new();
    records.write_json(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The JSON, unless a limit was passed, which leaves values that are huge in print.
fn printed(records: &Records) -> String {
    let is_cut_short = records.diagnostics().iter().any(|each| each.rule.name == "td-limit-exceeded");
    if is_cut_short { "{}\n".into() } else { json(records) }
}

/// The line number and the text of a location.
fn place(unit: &Unit, at: Location) -> String {
    format!("{} `{}`", unit.source(at.file).position(at.span.start, ColumnUnit::Utf8).line + 1, unit.text(at))
}

fn describe(unit: &Unit, each: &Diagnostic) -> String {
    format!("{} {}: {}", place(unit, each.location), each.rule.name, each.message)
}

fn findings(records: &Records) -> Vec<String> {
    records.diagnostics().iter().map(|each| describe(records.unit(), each)).collect()
}

/// The `.td` files of a folder of cases, with their texts.
fn cases(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(folder);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "td"));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The seeds of a property test. `TDLENS_SEEDS=first..end` runs others.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("TDLENS_SEEDS") else { return 0..usual };
    let (first, end) = range.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}
