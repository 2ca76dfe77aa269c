//! Words the summary that ends the output of `check`: what was checked, what was found, and what can be fixed.

use tdlens_analysis::project::is_ir;
use tdlens_families::prose::count;
use tdlens_syntax::{Diagnostic, Safety, Severity};

use super::checker::Checker;
use super::fix::Fixes;
use super::root::Results;
use crate::cli::report::Report;

/// `in_baseline` is the number of findings that the baseline has hidden.
pub fn render(checker: &Checker<'_>, results: &Results, report: &Report, in_baseline: usize, fixes: &Fixes) -> String {
    let (args, mut text) = (checker.args, String::new());
    if checker.left_out > 0 {
        let tests = count(checker.left_out, "lit test");
        text += &format!("Left out {tests} that should fail or that another program rewrites first.\n");
    }
    if results.0.is_empty() {
        let changed = if args.changed.is_some() { " changed" } else { "" };
        let ir = if args.ir { " and no dx.op call" } else { "" };
        return format!("{text}Found no{changed} TableGen file{ir} to check.\n");
    }
    if !fixes.files.is_empty() {
        text += &format!("Fixed {} in {}.\n", count(fixes.applied, "finding"), count(fixes.files.len(), "file"));
    }

    let offers = |finding: &Diagnostic, safety| finding.fixes.iter().any(|fix| fix.safety == safety);
    let (safe, others): (Vec<_>, Vec<_>) = report.findings.iter().partition(|each| offers(each, Safety::Safe));
    let risky = others.into_iter().filter(|each| offers(each, Safety::Unsafe)).count();
    if !safe.is_empty() && !args.fix {
        text += &format!("--fix mends {}.\n", count(safe.len(), "finding"));
    }
    if risky > 0 && !args.unsafe_fixes {
        text += &format!("--fix --unsafe-fixes mends {} by changing the generated code.\n", count(risky, "finding"));
    }

    let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let present = kinds.into_iter().filter(|(severity, _)| report.count(*severity) > 0);
    let counts = present.map(|(severity, noun)| count(report.count(severity), noun)).collect::<Vec<_>>().join(", ");
    let ir_files = results.checked().filter(|(root, _)| is_ir(root)).count();
    let (files, roots) = (results.count_files() - ir_files, results.checked().count() - ir_files);
    let tablegen = format!("{} in {}", count(files, "file"), count(roots, "root"));
    let checked = match (roots, ir_files) {
        (_, 0) => tablegen,
        (0, _) => format!("the dx.op calls of {}", count(ir_files, "file")),
        _ => format!("{tablegen}, and the dx.op calls of {}", count(ir_files, "file")),
    };
    text += &format!("Checked {checked}: {}", if counts.is_empty() { "no findings" } else { &counts });
    if in_baseline > 0 {
        text += &format!(", besides {in_baseline} in the baseline");
    }
    text + ".\n"
}
