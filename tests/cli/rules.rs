//! The rules' doc comments: their examples hold, and `docs/rules.md` is made of them.

use std::fmt::Write;
use std::{env, fs};

use tdlens_analysis::lint::{explanation, rules, summary};
use tdlens_dialects::FAMILIES;
use tdlens_syntax::Rule;

use crate::sandbox::{Sandbox, repository, text};

/// The first fenced block of a language.
fn block<'a>(markdown: &'a str, language: &str) -> Option<&'a str> {
    Some(markdown.split_once(&format!("```{language}\n"))?.1.split_once("```")?.0)
}

/// The rule and severity of each finding in an example.
fn run_example(rule: &Rule, heading: &str, flags: &str) -> Vec<(String, String)> {
    let page = explanation(rule);
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default();
    let example = block(section, "tablegen").unwrap_or_else(|| panic!("{} has no {heading} example", rule.name));
    let prelude = FAMILIES.iter().find(|family| family.has(rule)).map_or("", |family| family.example_prelude);
    let sandbox = Sandbox::new(&[("a.td", &format!("{prelude}{example}"))]);
    if let Some(header) = block(section, "c").or(block(&page, "c")) {
        sandbox.write("opencl-c.h", header);
        sandbox.write("tdlens.toml", "opencl-header = \"opencl-c.h\"\n");
    }
    if let Some(neighbour) = block(page.split("\n## ").next().unwrap_or_default(), "tablegen") {
        sandbox.write("root.td", neighbour);
    }
    if let Some(configuration) = block(&page, "toml") {
        sandbox.write("tdlens.toml", configuration);
    }
    let findings = sandbox.run(&format!("check a.td --format json{flags}")).entries();
    findings.iter().map(|each| (text(each, "rule").to_owned(), text(each, "severity").to_owned())).collect()
}

#[test]
fn every_bad_example_draws_its_rule_also_when_that_runs_alone() {
    let is_silent =
        |rule: &Rule, flags: &str| run_example(rule, "Bad", flags).iter().all(|(name, _)| name != rule.name);
    let is_of_a_family = |rule: &Rule| FAMILIES.iter().any(|family| family.has(rule));
    let silent = rules().iter().filter(|rule| {
        is_silent(rule, "") || is_of_a_family(rule) && is_silent(rule, &format!(" --select {}", rule.name))
    });
    assert_eq!(Vec::from_iter(silent.map(|rule| rule.name)), [""; 0]);
}

#[test]
fn every_good_example_is_clean() {
    let complaints = rules().iter().flat_map(|rule| {
        let findings = run_example(rule, "Good", "").into_iter();
        findings.filter(|(name, severity)| name == rule.name || severity != "info").map(|found| (rule.name, found))
    });
    assert_eq!(Vec::from_iter(complaints), []);
}

#[test]
fn names_are_unique_and_in_kebab_case() {
    assert!(rules().is_sorted_by(|left, right| left.name < right.name));
    for rule in rules() {
        let (family, rest) = rule.name.split_once('-').unwrap();
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
        assert!(
            sections().iter().any(|(prefix, _)| *prefix == family) && rest.split('-').all(is_word),
            "{}",
            rule.name
        );
    }
}

const INTRODUCTION: &str = "\
<!-- Made from the rules' doc comments by `UPDATE_DOCS=1 cargo test --test cli rules`. Edit those, not this page. -->

# Rules

`tdlens explain RULE` prints the same text. All rules are on by default; [configuration](configuration.md) tells how
to change a severity or silence a finding. The severity here is the usual one, and a single finding may have another.
Examples for LLVM's tables leave out the classes and types that those define.
";

/// The first word of the names of each family, and its title.
fn sections() -> Vec<(&'static str, &'static str)> {
    let families = FAMILIES.iter().map(|family| ((family.rules)()[0].name.split('-').next().unwrap(), family.title));
    [("td", "TableGen")].into_iter().chain(families).collect()
}

fn page() -> String {
    let severity = |rule: &Rule| format!("{:?}", rule.severity).to_lowercase();
    let mut page = INTRODUCTION.to_owned();
    let mut sections = String::new();
    for (prefix, title) in self::sections() {
        _ = write!(page, "\n| {title} | Severity | Mistake |\n|---|---|---|\n");
        _ = write!(sections, "\n## {title}\n");
        for rule in rules().iter().filter(|rule| rule.name.starts_with(prefix)) {
            let name = rule.name;
            _ = writeln!(page, "| [{name}](#{name}) | {} | {} |", severity(rule), summary(rule).replace('|', "\\|"));
            _ = write!(sections, "\n### {name}\n\n{}", explanation(rule).replace("\n## ", "\n#### "));
        }
    }
    page + &sections
}

#[test]
fn the_rule_page_is_up_to_date() {
    let path = repository().join("docs/rules.md");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, page()).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page(), "run `UPDATE_DOCS=1 cargo test --test cli rules`");
}
