//! `tdlens explain`: prints the manual page of one rule, or a list of rules.

use std::process::ExitCode;

use tdlens_analysis::lint::{self, Selector};
use tdlens_syntax::Rule;

use super::format::severity_name;
use super::{Outcome, output};

pub fn run(selector: Option<&Selector>) -> Outcome {
    let is_selected = |rule: &&Rule| selector.is_none_or(|selector| selector.matches(rule));
    let rules: Vec<_> = lint::rules().iter().copied().filter(is_selected).collect();
    output::print(&match rules[..] {
        [rule] => {
            let off = if rule.is_default { "" } else { ", off by default" };
            format!("# {} ({}{off})\n\n{}", rule.name, severity_name(rule.severity), lint::explanation(rule))
        }
        _ => list(&rules),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn list(rules: &[&Rule]) -> String {
    let width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or_default();
    let level = |rule: &Rule| if rule.is_default { severity_name(rule.severity) } else { "off" };
    let row = |rule: &&Rule| format!("{:width$}  {:7}  {}\n", rule.name, level(rule), lint::summary(rule));
    rules.iter().map(row).collect()
}
