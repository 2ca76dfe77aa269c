//! Renders findings in each output format of `tdlens check`, with one file for each format. They all read a `Report`
//! and need no analysis. `json` is the simplest one to start with.

pub mod github;
pub mod json;
mod repositories;
pub mod sarif;
pub mod text;

use tdlens_syntax::{Diagnostic, Fix, Safety, Severity};

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

fn safety_name(safety: Safety) -> &'static str {
    match safety {
        Safety::Safe => "safe",
        Safety::Unsafe => "unsafe",
        Safety::Guess => "guess",
    }
}

/// The fix that `--fix --unsafe-fixes` would apply, or else the best guess.
fn best_fix(finding: &Diagnostic) -> Option<&Fix> {
    finding.fixes.iter().find(|fix| fix.safety != Safety::Guess).or(finding.fixes.first())
}
