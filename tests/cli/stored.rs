//! What users keep in their repositories. Each folder of `stored/` was written for a release, and every later
//! release must read it in the same way: add folders, and change none.

use crate::sandbox::{NONE, Sandbox, repository};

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
fn the_baseline_of_version_1_holds() {
    assert_eq!(version_1().findings("--baseline baseline.json"), NONE);
}

#[test]
fn a_new_baseline_is_written_as_in_version_1() {
    let sandbox = version_1();
    sandbox.run("check --write-baseline new.json").exits(0);
    assert_eq!(sandbox.read("new.json"), sandbox.read("baseline.json").replace("\r\n", "\n"));
}

#[test]
fn released_rules_keep_their_names() {
    let listed = Sandbox::new(&[]).run("explain").out;
    let names = Vec::from_iter(listed.lines().filter_map(|line| line.split(' ').next()));
    assert_eq!(Vec::from_iter(version_1().read("rules.txt").lines().filter(|name| !names.contains(name))), NONE);
}
