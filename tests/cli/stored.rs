//! Tests the formats of the files that users keep in their repositories. Each folder of `stored/` was written for one
//! release, and every later release must read it in the same way. Add folders, but never change one.

use crate::sandbox::{DXIL, NONE, Sandbox, repository, text};

fn version_1() -> Sandbox {
    Sandbox::copy_of(&repository().join("tests/cli/stored/v1"))
}

#[test]
fn the_configuration_and_comments_of_version_1_hold() {
    let run = version_1().run("check --format json").exits(1);
    let accepted =
        ["accepted.td:3 td-duplicate-macro", "accepted.td:4 td-duplicate-macro", "accepted.td:6 td-type-mismatch"];
    assert_eq!(run.findings(), accepted);
    assert_eq!(run.json()[0]["severity"], "info");
}

#[test]
fn the_baseline_of_version_1_holds_and_can_be_renewed() {
    let sandbox = version_1();
    let run = sandbox.run("check --format json --baseline baseline.json").exits(0).says("--write-baseline");
    assert_eq!(run.findings(), NONE);
    let old = sandbox.read("baseline.json");
    sandbox.run("check --write-baseline baseline.json").exits(0);
    assert_eq!(sandbox.read("baseline.json"), old.replace("\"version\": 1", "\"version\": 2"));
}

#[test]
fn the_baseline_of_version_2_holds_and_is_written_alike() {
    let sandbox = Sandbox::copy_of(&repository().join("tests/cli/stored/v2"));
    let run = sandbox.run("check --format json --baseline baseline.json").exits(0);
    assert_eq!((run.entries().len(), run.err.as_str()), (0, ""));
    sandbox.run("check --write-baseline new.json").exits(0);
    assert_eq!(sandbox.read("new.json"), sandbox.read("baseline.json"));
}

/// The functions that a stored table of opcodes has in a version of DXIL and that the example does not define.
fn missing_functions(folder: &str, example: &str, version: &str) -> Vec<String> {
    let sandbox = Sandbox::copy_of(&repository().join("tests/cli/stored").join(folder));
    sandbox.write("dxil.td", example);
    let command = format!("signatures dxil.td --dxil-table ops.tsv --missing --dxil-version {version} --format json");
    sandbox.run(&command).exits(0).entries().iter().map(|each| text(each, "function").to_owned()).collect()
}

#[test]
fn a_table_of_opcodes_without_the_column_later_holds() {
    let without_sin = DXIL.replace("DXILOp<13,", "DXILOp<400,");
    assert_eq!(missing_functions("v1", &without_sin, "1.0"), ["dx.op.unary.f16", "dx.op.unary.f32"]);
}

#[test]
fn a_table_of_opcodes_with_later_arrivals_and_dimensions_holds() {
    let functions = |version| missing_functions("dxil-table-v2", DXIL, version);
    assert_eq!(functions("1.5"), ["dx.op.atomicBinOp.i32", "dx.op.unary.f16", "dx.op.unary.f32"]);
    assert_eq!(["1.6", "1.9", "1.10"].map(|version| functions(version).len()), [4, 4 + 2, 6 + 36 + 1]);
}

#[test]
fn released_rules_keep_their_names() {
    let listed = Sandbox::new(&[]).run("explain").out;
    let names = Vec::from_iter(listed.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(Vec::from_iter(version_1().read("rules.txt").lines().filter(|name| !names.contains(name))), NONE);
}
