//! Tests baselines, which make `check` fail only on new findings.

use crate::llvm::checkout;
use crate::opencl::clang_includes;
use crate::sandbox::{ERROR, NONE, OPENCL, Run, Sandbox, WARNING};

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
fn a_finding_is_new_when_its_loop_gains_a_round() {
    let table =
        |names: &str| format!("{OPENCL}foreach name = [{names}] in def : Builtin<name, [Int, Int], [1, 1, 0]>;\n");
    let sandbox = Sandbox::new(&[("a.td", &table(r#""f", "g", "h""#))]);
    sandbox.run("check --write-baseline known.json").exits(0);
    for (names, count) in
        [(r#""f", "g", "h""#, 0), (r#""f", "h""#, 0), (r#""f", "g", "h", "i""#, 1), (r#""f", "i""#, 1)]
    {
        sandbox.write("a.td", table(names));
        assert_eq!(sandbox.findings("--baseline known.json").len(), count, "{names}");
    }
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-22"]
fn a_lost_builtin_does_not_hide_in_an_accepted_finding() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let table = read(checkout().join("clang/lib/Sema/OpenCLBuiltins.td"));
    let sandbox = Sandbox::new(&[("a.td", &table), ("opencl-c.h", &read(clang_includes().join("opencl-c.h")))]);
    let check = |flags: &str| sandbox.run(&format!("check a.td --opencl-header opencl-c.h --deny-warnings {flags}"));
    check("--write-baseline known.json").exits(0);
    sandbox.write("a.td", format!("\n\n{table}"));
    sandbox.write("opencl-c.h", format!("\n{}", sandbox.read("opencl-c.h")));
    check("--baseline known.json").exits(0);

    let mut lines = Vec::from_iter(table.lines());
    lines.remove(1568);
    sandbox.write("a.td", lines.join("\n"));
    check("--baseline known.json").exits(1).prints("opencl-not-in-table");
}

#[test]
fn a_bad_baseline_is_named() {
    let sandbox =
        Sandbox::new(&[("a.td", ERROR), ("newer.json", "{\"version\": 3}"), ("cut.json", "{\n\"version\": 1,")]);
    sandbox.run("check --baseline absent.json").exits(2).says("cannot read the baseline absent.json");
    sandbox.run("check --baseline newer.json").exits(2).says("format version 3");
    sandbox.run("check --baseline cut.json").exits(2).says("line 2");
    sandbox.run("check --write-baseline absent/known.json").exits(2).says("cannot write the baseline");
}

#[test]
fn only_a_baseline_is_overwritten() {
    let sandbox = Sandbox::new(&[("a.td", ERROR)]);
    sandbox.run("check --write-baseline a.td").exits(2).says("not a baseline");
    assert_eq!(sandbox.read("a.td"), ERROR);
}

#[test]
fn the_rest_of_a_group_stays_accepted_when_its_first_record_is_mended() {
    let family = tdlens_families::FAMILIES.iter().find(|family| family.title == "Targets").unwrap();
    let text = |defs: &str| format!("{}class N<dag d> : Inst<(outs), d, \"$x\">;\n{defs}", family.example_prelude);
    let sandbox = Sandbox::new(&[("a.td", &text("def A : N<(ins)>; def B : N<(ins)>; def C : N<(ins)>;"))]);
    sandbox.run("check --write-baseline known.json").exits(0);
    sandbox.write("a.td", text("def A : N<(ins GPR:$x)>; def B : N<(ins)>; def C : N<(ins)>;"));
    sandbox.run("check --baseline known.json").exits(0);
    sandbox.write("a.td", text("def B : N<(ins)>; def D : N<(ins)>;"));
    sandbox.run("check --baseline known.json").exits(1);
}
