//! The list of all rules, and the selectors that name them in settings and comments.

use std::str::FromStr;
use std::sync::LazyLock;

use tdlens_syntax::Rule;

use super::suppression::{INVALID_SUPPRESSION, UNUSED_SUPPRESSION};
use super::unchecked::{UNINCLUDED_FILE, UNSUPPORTED_VERSION};
use super::unused::UNUSED_DEFINITION;

fn tablegen_rules() -> impl Iterator<Item = &'static Rule> {
    tdlens_syntax::rules().chain(tdlens_records::rules())
}

static RULES: LazyLock<Vec<&'static Rule>> = LazyLock::new(|| {
    let own = [&UNINCLUDED_FILE, &UNSUPPORTED_VERSION, &UNUSED_DEFINITION, &INVALID_SUPPRESSION, &UNUSED_SUPPRESSION];
    let mut rules: Vec<_> = tablegen_rules().chain(tdlens_families::rules()).chain(own).collect();
    rules.sort_by_key(|rule| rule.name);
    rules
});

/// All rules, sorted by name.
pub fn rules() -> &'static [&'static Rule] {
    &RULES
}

pub fn rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

/// Whether the parser or the evaluator reports the rule, as opposed to a pass over the finished records.
pub fn is_tablegen_rule(rule: &Rule) -> bool {
    tablegen_rules().any(|each| each.name == rule.name)
}

/// The rule's page, in Markdown.
pub fn explanation(rule: &Rule) -> String {
    rule.doc.iter().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
}

/// The first paragraph of the rule's page, on one line.
pub fn summary(rule: &Rule) -> String {
    rule.doc.iter().map(|line| line.trim()).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The end of a message about a misspelled word, if one of the choices is close to it.
pub(crate) fn suggestion<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, choices).map(|closest| format!("; did you mean `{closest}`?"))
}

pub(crate) fn closest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(100).collect();
    let (distance, closest) = choices.into_iter().map(|each| (strsim::osa_distance(&word, each), each)).min()?;
    (distance <= 1 + word.len() / 4).then_some(closest)
}

/// A rule's name, the first words of some names (`dxil`, `dxil-*`), or `all`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    start: String,
    pub(super) is_whole_name: bool,
}

impl Selector {
    pub fn matches(&self, rule: &Rule) -> bool {
        if self.is_whole_name { rule.name == self.start } else { rule.name.starts_with(&self.start) }
    }

    /// If two selectors match a rule, the one with the higher precision wins.
    pub(super) fn precision(&self) -> usize {
        self.start.len()
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Selector, String> {
        let is_whole_name = rule(text).is_some();
        let start = match text.strip_suffix('*') {
            Some(start) => start.to_owned(),
            None if text == "all" => String::new(),
            None if is_whole_name || text.ends_with('-') => text.to_owned(),
            None => format!("{text}-"),
        };
        let selector = Selector { start, is_whole_name };
        if RULES.iter().any(|rule| selector.matches(rule)) {
            return Ok(selector);
        }
        let hint = suggestion(text, RULES.iter().map(|rule| rule.name));
        Err(format!("unknown rule `{text}`{}", hint.as_deref().unwrap_or("; `tdlens explain` lists the rules")))
    }
}
