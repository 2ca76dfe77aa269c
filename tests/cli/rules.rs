//! Tests that the examples in the rules' doc comments are correct, and that `docs/rules.md` matches those comments.

use std::fmt::Write;
use std::process::Command;
use std::{env, fs};

use tdlens_analysis::lint::{explanation, rules, summary};
use tdlens_families::FAMILIES;
use tdlens_syntax::{Rule, Severity};

use crate::sandbox::{Sandbox, repository, text};

/// The first fenced block of a language.
fn block<'a>(markdown: &'a str, language: &str) -> Option<&'a str> {
    Some(markdown.split_once(&format!("```{language}\n"))?.1.split_once("```")?.0)
}

/// The rule and severity of each finding in an example.
fn run_example(rule: &Rule, heading: &str, flags: &str) -> Vec<(String, String)> {
    let page = explanation(rule);
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap_or_default();
    if let Some(module) = block(section, "llvm") {
        return found(&Sandbox::new(&[("a.ll", module)]), &format!("a.ll{flags}"));
    }
    let example = block(section, "tablegen").unwrap_or_else(|| panic!("{} has no {heading} example", rule.name));
    let prelude = FAMILIES.iter().find(|family| family.has(rule)).map_or("", |family| family.example_prelude);
    let sandbox = Sandbox::new(&[("a.td", &format!("{prelude}{example}"))]);
    if let Some(header) = block(section, "c").or(block(&page, "c")) {
        sandbox.write("opencl-c.h", header);
        sandbox.write("tdlens.toml", "opencl-header = \"opencl-c.h\"\n");
    }
    if let Some(list) = block(&page, "cpp") {
        sandbox.write("clang/include/clang/Basic/OpenCLExtensions.def", list);
        sandbox.write("clang/lib/Headers/opencl-c-base.h", "#define A\n");
    }
    if let Some(neighbour) = block(page.split("\n## ").next().unwrap_or_default(), "tablegen") {
        sandbox.write("root.td", neighbour);
    }
    if let Some(configuration) = block(&page, "toml") {
        sandbox.write("tdlens.toml", configuration);
    }
    found(&sandbox, &format!("a.td{flags}"))
}

fn found(sandbox: &Sandbox, arguments: &str) -> Vec<(String, String)> {
    let findings = sandbox.run(&format!("check --format json {arguments}")).entries();
    findings.iter().map(|each| (text(each, "rule").to_owned(), text(each, "severity").to_owned())).collect()
}

#[test]
fn every_bad_example_draws_its_rule_also_when_that_runs_alone() {
    let is_silent =
        |rule: &Rule, flags: &str| run_example(rule, "Bad", flags).iter().all(|(name, _)| name != rule.name);
    let is_of_a_family = |rule: &Rule| FAMILIES.iter().any(|family| family.has(rule));
    let silent = rules().iter().filter(|rule| {
        is_silent(rule, "") == rule.is_default
            || is_of_a_family(rule) && is_silent(rule, &format!(" --select {}", rule.name))
    });
    assert_eq!(Vec::from_iter(silent.map(|rule| rule.name)), [""; 0]);
}

#[test]
fn every_good_example_is_clean() {
    let complaints = rules().iter().flat_map(|rule| {
        let findings = run_example(rule, "Good", " --select all").into_iter();
        findings.filter(|(name, severity)| name == rule.name || severity != "info").map(|found| (rule.name, found))
    });
    assert_eq!(Vec::from_iter(complaints), []);
}

/// Runs a generator on each example of a family, with LLVM's own classes in place of the stand-ins.
fn hold_against(family: &str, head: &str, tool: &str, generators: &[&str]) {
    let of_family = Vec::from_iter(rules().iter().filter(|rule| rule.name.starts_with(family)));
    assert!(!of_family.is_empty());
    for (rule, heading) in of_family.iter().flat_map(|rule| [(rule, "Bad"), (rule, "Good")]) {
        let page = explanation(rule);
        let example = block(page.split("\n## ").find(|it| it.starts_with(heading)).unwrap(), "tablegen").unwrap();
        // Each statement of a Bad example has a mistake of its own.
        for statements in example.split("\n\n") {
            let sandbox = Sandbox::new(&[("a.td", &format!("{head}{statements}"))]);
            let run = |generator| {
                let arguments = [generator, "-I/usr/include/llvm-22", "-I/usr/lib/llvm-22/include", "a.td"];
                Command::new(tool).current_dir(sandbox.path("")).args(arguments).output().unwrap()
            };
            let is_encoded = |generator: &&str| *generator != "--gen-emitter" || statements.contains(" Inst ");
            let refusal = generators.iter().copied().filter(is_encoded).map(run).find(|it| !it.status.success());
            let complaint = refusal.map(|it| String::from_utf8_lossy(&it.stderr).into_owned());
            // A warning is for a mistake that the generators accept.
            assert_eq!(
                complaint.is_some(),
                heading == "Bad" && rule.severity == Severity::Error,
                "{statements}\n{complaint:?}"
            );
            let is_on_topic = |text: &String| {
                ["perand", "pattern", "variable", "parameter", "conflict", "attr-dict"]
                    .iter()
                    .any(|it| text.contains(it))
            };
            assert!(complaint.as_ref().is_none_or(is_on_topic), "{complaint:?}");
            let found = sandbox.findings("a.td --select all -I/usr/include/llvm-22 -I/usr/lib/llvm-22/include");
            assert_eq!(found.iter().any(|it| it.ends_with(rule.name)), heading == "Bad", "{statements}\n{found:?}");
        }
    }
}

#[test]
#[ignore = "needs llvm-tblgen-22 and LLVM's headers"]
fn llvm_tblgen_rejects_the_bad_targets_and_accepts_the_good() {
    let head = concat!("include \"llvm/Target/Target.td\"\n", include_str!("../../server/families/src/target/toy.td"));
    hold_against(
        "target-",
        head,
        "llvm-tblgen-22",
        &["--gen-instr-info", "--gen-asm-writer", "--gen-dag-isel", "--gen-emitter"],
    );
}

#[test]
#[ignore = "needs mlir-tblgen-22 and MLIR's headers"]
fn mlir_tblgen_rejects_the_bad_operations_and_accepts_the_good() {
    let head = concat!(
        "include \"mlir/IR/OpBase.td\"\ninclude \"mlir/IR/AttrTypeBase.td\"\n",
        "include \"mlir/Interfaces/SideEffectInterfaces.td\"\n",
        include_str!("../../server/families/src/mlir/toy.td")
    );
    hold_against("mlir-", head, "mlir-tblgen-22", &["--gen-op-defs", "--gen-typedef-defs"]);
}

#[test]
fn a_lit_test_is_not_held_to_generators_that_it_may_never_run() {
    let prelude = FAMILIES.iter().find(|family| family.title == "Targets").unwrap().example_prelude;
    let source = format!("{prelude}def A : Inst<(outs), (ins), \"$x\">;\n");
    assert_eq!(Sandbox::new(&[("a.td", &source)]).findings("").len(), 1);
    assert_eq!(Sandbox::new(&[("a.td", &format!("// RUN: llvm-tblgen %s\n{source}"))]).findings("").len(), 0);
}

#[test]
fn a_rule_that_is_off_by_default_runs_when_it_is_selected_or_named_in_full() {
    let sandbox = Sandbox::new(&[("a.td", "class A { int x = 0; }\nlet x = 1 in def a : A { let x = 2; }\n")]);
    let found = ["a.td:2 td-overridden-let"];
    assert_eq!(sandbox.findings("--select td"), found);
    for (key, expected) in [("td", &[][..]), ("td-overridden-let", &found)] {
        sandbox.write("tdlens.toml", format!("[rules]\n{key} = \"warning\"\n"));
        assert_eq!(sandbox.findings(""), expected);
    }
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

`tdlens explain RULE` prints the same text. A rule is on unless it is marked as off; [configuration](configuration.md)
tells how to change that, or to silence a finding. The severity here is the usual one, and a single finding may have
another.
Examples for LLVM's tables leave out the classes and types that those define.
";

/// For each family, the prefix of its rules' names and its title.
fn sections() -> Vec<(&'static str, &'static str)> {
    let families = FAMILIES.iter().map(|family| ((family.rules)()[0].name.split('-').next().unwrap(), family.title));
    [("td", "TableGen")].into_iter().chain(families.filter(|(prefix, _)| *prefix != "td")).collect()
}

fn page() -> String {
    let severity =
        |rule: &Rule| format!("{:?}{}", rule.severity, if rule.is_default { "" } else { ", off" }).to_lowercase();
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
