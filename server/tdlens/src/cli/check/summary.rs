//! The lines that end the output.

use std::fmt;

use tdlens_analysis::project::is_ir;
use tdlens_families::prose::count;
use tdlens_syntax::{Diagnostic, Safety, Severity};

use super::fix::Fixes;
use super::root::Results;
use crate::cli::args::Check;
use crate::cli::report::Report;

pub struct Summary<'a> {
    pub report: &'a Report,
    pub results: &'a Results,
    pub in_baseline: usize,
    pub left_out: usize,
    pub fixes: &'a Fixes,
    pub args: &'a Check,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Summary { report, results, in_baseline, left_out, fixes, args } = self;
        if *left_out > 0 {
            let tests = count(*left_out, "lit test");
            writeln!(f, "Left out {tests} that should fail or that another program rewrites first.")?;
        }
        if results.0.is_empty() {
            let changed = if args.changed.is_some() { " changed" } else { "" };
            let ir = if args.ir { " and no dx.op call" } else { "" };
            return writeln!(f, "Found no{changed} TableGen file{ir} to check.");
        }
        if !fixes.files.is_empty() {
            writeln!(f, "Fixed {} in {}.", count(fixes.applied, "finding"), count(fixes.files.len(), "file"))?;
        }

        let offers = |finding: &Diagnostic, safety| finding.fixes.iter().any(|fix| fix.safety == safety);
        let (safe, others): (Vec<_>, Vec<_>) = report.findings.iter().partition(|each| offers(each, Safety::Safe));
        let risky = others.into_iter().filter(|each| offers(each, Safety::Unsafe)).count();
        if !safe.is_empty() && !args.fix {
            writeln!(f, "--fix mends {}.", count(safe.len(), "finding"))?;
        }
        if risky > 0 && !args.unsafe_fixes {
            writeln!(f, "--fix --unsafe-fixes mends {} by changing the generated code.", count(risky, "finding"))?;
        }

        let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
        let present = kinds.into_iter().filter(|(severity, _)| report.count(*severity) > 0);
        let counts = present.map(|(severity, noun)| count(report.count(severity), noun)).collect::<Vec<_>>().join(", ");
        let of_ir = results.checked().filter(|(root, _)| is_ir(root)).count();
        let (files, roots) = (results.count_files() - of_ir, results.checked().count() - of_ir);
        let tablegen = format!("{} in {}", count(files, "file"), count(roots, "root"));
        let checked = match (roots, of_ir) {
            (_, 0) => tablegen,
            (0, _) => format!("the dx.op calls of {}", count(of_ir, "file")),
            _ => format!("{tablegen}, and the dx.op calls of {}", count(of_ir, "file")),
        };
        write!(f, "Checked {checked}: {}", if counts.is_empty() { "no findings" } else { &counts })?;
        if *in_baseline > 0 {
            write!(f, ", besides {in_baseline} in the baseline")?;
        }
        writeln!(f, ".")
    }
}
