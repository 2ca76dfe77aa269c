//! Reads and writes baseline files.

use std::fs;
use std::path::Path;

use tdlens_analysis::lint::Baseline;
use tdlens_analysis::project::{normalize, read_file};

use super::checker::Checker;
use crate::cli::names::with_slashes;
use crate::cli::report::Report;
use crate::cli::{output, write};

/// Reads the baseline of `--baseline`, and prints a note if it has the old format.
pub fn accepted(path: &Path) -> Result<Baseline, String> {
    let baseline = read(path)?;
    if baseline.lacks_parts {
        output::note(&format!(
            "{} has format version 1, which hides a new defect that joins an accepted finding; \
             to renew it, run this check with --write-baseline in place of --baseline",
            path.display()
        ));
    }
    Ok(baseline)
}

fn read(path: &Path) -> Result<Baseline, String> {
    let json = read_file(path).map_err(|why| format!("cannot read the baseline {}: {why}", path.display()))?;
    Baseline::parse(&json).map_err(|why| format!("{}: {why}", path.display()))
}

/// Fails unless the file is missing, empty or a baseline. A user who forgets the flag's value, as in
/// `--write-baseline Ops.td`, must not lose a source file.
pub fn require_replaceable(path: &Path) -> Result<(), String> {
    let is_unused = fs::metadata(path).ok().is_none_or(|metadata| metadata.is_file() && metadata.len() == 0);
    if is_unused {
        Ok(())
    } else {
        read(path).map(drop).map_err(|why| format!("{why}; delete it or choose another name"))
    }
}

pub fn write(path: &Path, report: &Report, checker: &Checker<'_>) -> Result<(), String> {
    let mut baseline = Baseline::default();
    for finding in &report.findings {
        let source = report.source(finding.location.file);
        let relative = source.path().strip_prefix(checker.base(source.path())).unwrap_or(source.path());
        baseline.add(with_slashes(relative), finding, source);
    }
    let written = write::one(&normalize(path), &baseline.to_json());
    written.map_err(|why| format!("cannot write the baseline {}: {why}", path.display()))
}
