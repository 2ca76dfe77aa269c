//! Decides which findings the user wants, and how severe they are.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;
use rustc_hash::FxHashMap;
use tdlens_syntax::{Rule, Severity};

use super::catalog::{Selector, is_tablegen_rule, rules};

/// The default policy enables the default rules and keeps their severities.
#[derive(Clone, Default)]
pub struct Policy {
    /// `None` turns a rule off.
    levels: FxHashMap<&'static str, Option<Severity>>,
    exclude: Option<Gitignore>,
    /// The include folders that belong to other projects.
    dependencies: Vec<PathBuf>,
}

impl Policy {
    pub(crate) fn new(
        configured: &[(Selector, Option<Severity>)],
        select: &[Selector],
        ignore: &[Selector],
        exclude: Option<Gitignore>,
        dependencies: Vec<PathBuf>,
    ) -> Policy {
        let level = |rule: &Rule| {
            // A level for a prefix such as `dxil` does not turn on the rules that are off by default.
            let applies = |selector: &Selector| selector.matches(rule) && (rule.is_default || selector.is_whole_name);
            let matching = configured.iter().filter(|(selector, _)| applies(selector));
            let configured = matching.max_by_key(|(selector, _)| selector.precision()).map(|(_, level)| *level);
            let precision =
                |list: &[Selector]| list.iter().filter(|each| each.matches(rule)).map(Selector::precision).max();
            match (precision(select), precision(ignore)) {
                (selected, ignored @ Some(_)) if ignored >= selected => Some(None),
                (Some(_), _) => {
                    configured.filter(Option::is_some).or((!rule.is_default).then_some(Some(rule.severity)))
                }
                // Rules skip broken records, so `select` must not hide the TableGen errors that explain why they found
                // nothing.
                _ if select.is_empty() || (rule.severity == Severity::Error && is_tablegen_rule(rule)) => configured,
                _ => Some(None),
            }
        };
        let levels = rules().iter().filter_map(|rule| Some((rule.name, level(rule)?))).collect();
        Policy { levels, exclude, dependencies }
    }

    /// Turns off the rules that cannot run, so that their suppressions do not look unused.
    pub(crate) fn without(mut self, idle: impl Iterator<Item = &'static Rule>) -> Policy {
        self.levels.extend(idle.map(|rule| (rule.name, None)));
        self
    }

    /// Turns on a rule that is off by default, unless the user has turned it off.
    pub(crate) fn with(mut self, rule: &'static Rule) -> Policy {
        self.levels.entry(rule.name).or_insert(Some(rule.severity));
        self
    }

    pub(crate) fn is_in_dependency(&self, file: &Path) -> bool {
        self.dependencies.iter().any(|folder| file.starts_with(folder))
    }

    /// The severity to show a finding with. `None` if the rule is off.
    pub fn severity(&self, rule: &Rule, reported: Severity) -> Option<Severity> {
        self.levels.get(rule.name).copied().unwrap_or(rule.is_default.then_some(reported))
    }

    pub fn excludes(&self, file: &Path) -> bool {
        self.exclude.as_ref().is_some_and(|patterns| {
            let relative = file.strip_prefix(patterns.path());
            relative.is_ok_and(|relative| patterns.matched_path_or_any_parents(relative, false).is_ignore())
        })
    }
}
