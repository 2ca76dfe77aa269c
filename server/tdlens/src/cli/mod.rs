//! The subcommands that run in a terminal, and the helpers that they share. They use `tdlens_analysis` directly,
//! without its incremental driver, and nothing of `lsp`.
//!
//! `args` declares the flags. Each subcommand has a module with a `run` function, so start reading there, for example
//! at `check::run`. All printing goes through `output`, and all changes to files through `write`.

pub mod args;
pub mod check;
pub mod diff;
mod escape;
pub mod explain;
pub mod fmt;
mod format;
mod names;
mod output;
mod patch;
mod pool;
mod progress;
mod queue;
pub mod records;
mod report;
pub mod show;
pub mod signatures;
mod write;

use std::collections::BTreeSet;
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::CommandFactory;
use tdlens_analysis::Analysis;
use tdlens_analysis::project::{Problem, Project, Revision, Search, is_ir, normalize};
use tdlens_records::{NEVER, Options, evaluate};
use tdlens_syntax::{FileId, Location, Unit};

use names::Names;

/// The result of a subcommand. An error says why tdlens could not do its job, with one reason on each line.
pub type Outcome = Result<ExitCode, String>;

const CANNOT_WORK: u8 = 2;

/// Prints each line of `reasons` as an error, and returns the exit code 2.
pub fn fail(reasons: &str) -> ExitCode {
    reasons.lines().for_each(output::error);
    ExitCode::from(CANNOT_WORK)
}

pub fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::Arguments::command(), "tdlens", &mut script);
    output::write(|out| out.write_all(&script))?;
    Ok(ExitCode::SUCCESS)
}

fn exit_code(has_errors: bool) -> ExitCode {
    ExitCode::from(u8::from(has_errors))
}

/// Prints the commit that each repository is compared with, since a branch's name may stand for a merge base.
fn note_bases<'a>(bases: impl IntoIterator<Item = &'a Revision>, names: &Names) {
    let bases = Vec::from_iter(bases);
    for base in &bases {
        let Some(commit) = &base.description else { continue };
        let top = Some(names.of(base.top())).filter(|top| bases.len() > 1 && !top.is_empty());
        output::note(&format!("comparing {}with {commit}", top.map(|top| top + " ").unwrap_or_default()));
    }
}

/// Normalizes a path that the user has named. Fails if no file or folder exists there.
fn existing(path: &Path) -> Result<PathBuf, String> {
    let cannot_read = |why| format!("cannot read {}: {why}", escape::line(&path.to_string_lossy()));
    fs::metadata(path).map(|_| normalize(path)).map_err(cannot_read)
}

/// Evaluates `file` as a root. If that gives errors, or if `needs_root` is set, evaluates the file's best root instead.
fn analyse(project: &Project, file: &Path, needs_root: bool, names: &Names) -> Result<ManuallyDrop<Analysis>, String> {
    require_tablegen(file, names)?;
    let in_root = |root: &Path| {
        require_settings(project, [&root.to_owned()], names)?;
        let records = evaluate(project.load(root)?, Options::default(), &NEVER);
        // Never dropped: the process ends soon, which frees memory faster than destructors do.
        Ok::<_, String>(ManuallyDrop::new(Analysis::new(records, &project.settings(root).families)))
    };
    let alone = (!needs_root).then(|| in_root(file)).transpose()?;
    let root = match &alone {
        Some(analysis) if !analysis.records.has_errors() => file.to_owned(),
        _ => project.root_for(file, &Search::quiet()),
    };
    alone.filter(|_| root == file).map_or_else(|| in_root(&root), Ok)
}

/// The whole text of `file`, if the root includes that file. `None` for the root itself.
fn included_file(unit: &Unit, file: &Path) -> Option<Location> {
    let file = unit.find(file).filter(|&id| id != FileId::ROOT)?;
    Some(Location { file, span: unit.source(file).span() })
}

fn require_tablegen(file: &Path, names: &Names) -> Result<(), String> {
    let refusal = || escape::line(&format!("{} is LLVM IR, which only `tdlens check` reads", names.of(file)));
    if is_ir(file) { Err(refusal()) } else { Ok(()) }
}

/// Prints the warnings about the settings of `files`, and fails if the settings have errors. With only part of its
/// settings, a command would give a result that looks right and is wrong.
fn require_settings<'a>(
    project: &Project,
    files: impl IntoIterator<Item = &'a PathBuf>,
    names: &Names,
) -> Result<(), String> {
    let problems = BTreeSet::from_iter(files.into_iter().flat_map(|file| project.settings(file).problems.clone()));
    let describe = |problem: Problem| Problem { path: names.of(&problem.path).into(), ..problem }.to_string();
    let (warnings, errors): (Vec<_>, Vec<_>) = problems.into_iter().partition(|problem| problem.is_warning);
    warnings.into_iter().for_each(|warning| output::warn_once(&describe(warning)));
    let lines: Vec<_> = errors.into_iter().map(|problem| escape::line(&describe(problem))).collect();
    if lines.is_empty() { Ok(()) } else { Err(lines.join("\n")) }
}
