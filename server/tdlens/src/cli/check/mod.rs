//! `tdlens check`: finds mistakes in files and folders, and prints or fixes them. The rules run in `tdlens_analysis`.
//!
//! Start reading at `run`. `selection` turns the paths into files, and `checker` finds and checks their roots. `root`
//! holds and merges the results, `fix` computes the fixed texts, and `cli::format` prints the findings.

mod absent;
mod baseline;
mod checker;
mod fix;
mod root;
mod selection;
mod summary;

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use tdlens_analysis::project::{ChangeSet, Overrides, Project, Since};
use tdlens_families::prose::count;
use tdlens_syntax::Severity;

use super::args::{Check, Format};
use super::report::Report;
use super::{Names, Outcome, existing, exit_code, fail, format, note_bases, output, patch, write};
use checker::Checker;
use selection::Selection;

pub fn run(args: &Check) -> Outcome {
    if args.diff && matches!(args.format, Format::Json | Format::Sarif) {
        return Err("--diff prints a patch; JSON and SARIF hold the fixes without it".into());
    }
    let written = if args.paths.is_empty() { &[PathBuf::from(".")][..] } else { &args.paths };
    let paths = written.iter().map(|path| existing(path)).collect::<Result<Vec<_>, _>>()?;
    let names = Names::new(written.iter().chain(&args.input.include_dirs));
    let accepted = args.baseline.as_deref().map(baseline::accepted).transpose()?.unwrap_or_default();
    args.write_baseline.as_deref().map(baseline::require_replaceable).transpose()?;

    let mut overrides = args.overrides();
    overrides.folders = paths.iter().filter(|path| path.is_dir()).cloned().collect();
    let change = args.changed.as_ref().map(|it| ChangeSet::new(overrides.clone(), &paths, Since::MergeBase(it), None));
    // Never dropped: the process ends soon, which frees memory faster than destructors do.
    let change = ManuallyDrop::new(change.transpose()?);
    note_bases(change.iter().flat_map(|change| &change.revisions).map(|(base, _)| base), &names);
    let whole = || Arc::new(Project::new(overrides.clone()));
    let project = ManuallyDrop::new(change.as_ref().map_or_else(whole, |change| change.new.clone()));
    // A header among the paths is the one to compare OpenCL tables with. That does not hold with `--all-roots`, where a
    // hook passes the header only because it has changed.
    if let Some(header) = paths.iter().find(|path| selection::is_header(path))
        && overrides.opencl_header.is_none()
        && !args.all_roots
    {
        project.set_overrides(Overrides { opencl_header: Some(header.clone()), ..overrides });
    }
    let mut checker = Checker::new(&project, args, &paths, &names, accepted);
    let selection = match &*change {
        Some(change) => Selection::of_change(change, args, &paths),
        None => Selection::of_paths(&project, args, &paths)?,
    };
    let results = checker.check(selection);
    change.iter().try_for_each(ChangeSet::require_objects)?;
    let mut results = results?;
    let (mut report, mut in_baseline) = checker.report(&results);

    if let Some(path) = &args.write_baseline {
        baseline::write(path, &report, &checker)?;
        output::note(&format!("wrote {} to {}", count(report.findings.len(), "finding"), path.display()));
        return Ok(ExitCode::SUCCESS);
    }
    let mut fixes = fix::Fixes::default();
    if args.fix || args.diff {
        fixes = fix::compute(&checker, &mut results, args.unsafe_fixes);
    }
    if args.diff {
        patch::print(&fixes.files, &names, args.format == Format::Github)?;
        let (findings, files) = (count(fixes.applied, "finding"), count(fixes.files.len(), "file"));
        output::note(&format!("{findings} would be fixed in {files}"));
    } else {
        if args.fix {
            write::all(&fixes.files, "fix", &names)?;
            (report, in_baseline) = checker.report(&results);
        }
        let summary = summary::render(&checker, &results, &report, in_baseline, &fixes);
        print(&report, &summary, &checker)?;
    }

    let failures: Vec<_> = results.failures().chain(&fixes.refusals).map(String::as_str).collect();
    if !failures.is_empty() {
        return Ok(fail(&failures.join("\n")));
    }
    Ok(exit_code(report.count(Severity::Error) > 0 || (args.deny_warnings && report.count(Severity::Warning) > 0)))
}

fn print(report: &Report, summary: &str, checker: &Checker<'_>) -> Result<(), String> {
    let names = checker.names;
    match checker.args.format {
        Format::Text => {
            let mut report = report.clone();
            let absent = absent::collapse(&mut report, checker.project);
            output::print_styled(|renderer| format::text::render(&report, names, renderer) + &absent + summary)
        }
        Format::Github => format::github::print(report, names, summary),
        Format::Json => output::print(&format::json::render(report, names)),
        Format::Sarif => output::print(&format::sarif::render(report)),
    }
}
