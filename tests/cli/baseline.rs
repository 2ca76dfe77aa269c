//! Failing only on new findings.

use crate::sandbox::{ERROR, NONE, Run, Sandbox, WARNING};

#[test]
fn a_baseline_survives_moved_lines_and_another_checkout() {
    let first = Sandbox::new(&[("src/a.td", &format!("{WARNING}{ERROR}"))]);
    first.run("check --write-baseline known.json").exits(0).says("wrote 2 findings");

    let second = Sandbox::new(&[("deep/known.json", &first.read("known.json"))]);
    second.write("deep/src/a.td", format!("\ndef New;\n  {ERROR}\n{WARNING}").replace('\n', "\r\n"));
    second.run("check --baseline deep/known.json --deny-warnings").exits(0).prints("besides 2 in the baseline");
    Run::of(second.command("check a.td --baseline ../known.json").current_dir(second.path("deep/src"))).exits(0);
}

#[test]
fn new_findings_are_reported() {
    let sandbox = Sandbox::new(&[("a.td", WARNING)]);
    sandbox.run("check --write-baseline known.json").exits(0);
    sandbox.write("a.td", format!("{WARNING}#define TWICE\n{ERROR}"));
    assert_eq!(sandbox.findings("--baseline known.json"), ["a.td:3 td-duplicate-macro", "a.td:4 td-unknown-name"]);

    sandbox.write("a.td", "");
    sandbox.write("sub/a.td", WARNING);
    assert_eq!(sandbox.findings("--baseline known.json"), ["sub/a.td:2 td-duplicate-macro"]);
    sandbox.run("check --write-baseline known.json").exits(0);
    assert_eq!(sandbox.findings("--baseline known.json"), NONE);
}

#[test]
fn a_bad_baseline_is_named() {
    let sandbox =
        Sandbox::new(&[("a.td", ERROR), ("newer.json", "{\"version\": 2}"), ("cut.json", "{\n\"version\": 1,")]);
    sandbox.run("check --baseline absent.json").exits(2).says("cannot read the baseline absent.json");
    sandbox.run("check --baseline newer.json").exits(2).says("format version 2");
    sandbox.run("check --baseline cut.json").exits(2).says("line 2");
    sandbox.run("check --write-baseline absent/known.json").exits(2).says("cannot write the baseline");
}

#[test]
fn only_a_baseline_is_overwritten() {
    let sandbox = Sandbox::new(&[("a.td", ERROR)]);
    sandbox.run("check --write-baseline a.td").exits(2).says("not a baseline");
    assert_eq!(sandbox.read("a.td"), ERROR);
}
