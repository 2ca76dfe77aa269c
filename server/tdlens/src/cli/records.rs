//! `tdlens records`: prints the records of a root as `llvm-tblgen --dump-json` does.

use std::mem::ManuallyDrop;
use std::path::Path;

use tdlens_analysis::project::{Project, Search, normalize};
use tdlens_records::{Options, Records, evaluate};

use super::report::Report;
use super::{NEVER, Names, Outcome, args, existing, exit_code, format, output, require_settings};

pub fn run(args: &args::Records) -> Outcome {
    let file = existing(&args.file)?;
    let names = Names::new([&args.file].into_iter().chain(&args.input.include_dirs));
    let mut overrides = args.input.overrides();
    // llvm-tblgen looks for includes in the working folder first and ignores `RUN:` lines, and this command must agree.
    overrides.include_dirs.insert(0, normalize(Path::new(".")));
    overrides.ignores_run_lines = true;
    // Never dropped: the process ends soon, which frees memory faster than destructors do.
    let project = ManuallyDrop::new(Project::new(overrides));
    require_settings(&project, [&file], &names)?;

    let records = ManuallyDrop::new(evaluate(project.load_as_named(&args.file)?, Options::default(), &NEVER));
    print_diagnostics(&records, &names);
    if !records.has_errors() {
        output::write(|mut out| records.write_json(&mut out))?;
    } else if let Some(root) = Some(project.root_for(&file, &Search::quiet())).filter(|root| *root != file) {
        output::note(&format!("{} is part of {}; ask for the records of that", names.of(&file), names.of(&root)));
    }
    Ok(exit_code(records.has_errors()))
}

/// Prints the root's diagnostics to standard error, since standard output is for the result.
pub(super) fn print_diagnostics(records: &Records, names: &Names) {
    let report = Report::of(records.unit(), records.diagnostics());
    output::eprint_styled(|renderer| format::text::render(&report, names, renderer));
}
