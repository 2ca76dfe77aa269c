//! Tests which commit a change is measured from, and which lines count as changed.

use super::{append, differences};
use crate::sandbox::{ERROR, NONE, Run, Sandbox};

/// The branch `topic` has added `Mine`. Since then `main` has tidied one file and mended another.
fn behind() -> Sandbox {
    let sandbox = Sandbox::new(&[("theirs.td", "def Old ;\n"), ("broken.td", ERROR), ("mine.td", "def Kept ;\n")]);
    sandbox.commit();
    sandbox.git("tag fork");
    sandbox.write("theirs.td", "def Old;\ndef Theirs;\n");
    sandbox.write("broken.td", "");
    sandbox.commit();
    sandbox.git("tag -a -m release release");
    sandbox.git("update-ref refs/remotes/origin/main main");
    sandbox.git("checkout -q -b topic fork");
    append(&sandbox, "mine.td", "def Mine ;\n");
    sandbox.commit();
    sandbox
}

#[test]
fn changed_means_since_the_merge_base() {
    let sandbox = behind();
    let named = format!("comparing with {:.12}, the merge base of", sandbox.git("rev-parse fork"));
    for revision in ["origin/main", "main...", "main...HEAD", "release"] {
        sandbox.run(&format!("check --changed {revision}")).exits(0).prints("Checked 1 file").says(&named);
        assert_eq!(sandbox.run(&format!("fmt --check --changed {revision}")).says(&named).out, "mine.td\n");
    }
    sandbox.run("fmt --changed origin/main").exits(0);
    assert_eq!(["theirs.td", "mine.td"].map(|it| sandbox.read(it)), ["def Old ;\n", "def Kept ;\ndef Mine;\n"]);
}

#[test]
fn to_diff_a_branch_is_its_merge_base_and_a_tag_or_commit_is_itself() {
    let sandbox = behind();
    let tip = sandbox.git("rev-parse main");
    for base in ["main", "origin/main", "release...", "release...topic", "main --head topic"] {
        assert_eq!(differences(&sandbox, "", &format!("--base {base}")), ["added Mine"], "{base}");
    }
    for base in ["release", &tip, "main~0", "main^{tree}"] {
        assert_eq!(differences(&sandbox, "", &format!("--base {base} theirs.td")), ["removed Theirs"], "{base}");
    }
    sandbox.run("diff --base release theirs.td").says(&format!("comparing with {tip:.12} (release)"));
    assert_eq!(differences(&sandbox, "", "--base topic...main theirs.td"), ["added Theirs"]);
}

#[test]
fn a_shallow_clone_without_the_merge_base_says_so() {
    let sandbox = behind();
    sandbox.git(&format!("clone -q --depth 1 --no-single-branch file://{} clone", sandbox.path("").display()));
    for command in ["check --changed", "fmt --changed", "diff --base"] {
        let run = sandbox.run_in("clone", &format!("{command} origin/main")).exits(2);
        run.says("origin/main and HEAD have no commit in common in this shallow clone");
    }
}

#[test]
fn before_the_first_commit_every_file_is_new() {
    let sandbox = Sandbox::new(&[("staged.td", "def A ;\n"), ("loose.td", "def B ;\n")]);
    sandbox.git("init -q");
    sandbox.git("add staged.td");
    sandbox.run("check --changed HEAD").exits(0).prints("Checked 2 files");
    assert_eq!(differences(&sandbox, "", ""), ["added B", "added A"]);
    sandbox.run("fmt --changed HEAD").exits(0).says("2 of 2 files changed");
}

#[test]
fn in_a_merge_the_lines_of_the_other_side_are_not_ours() {
    let sandbox = Sandbox::new(&[("a.td", "def A ;\n"), ("b.td", "")]);
    sandbox.commit();
    sandbox.git("branch topic");
    append(&sandbox, "a.td", "def Theirs ;\n");
    sandbox.write("b.td", "def AlsoTheirs ;\n");
    sandbox.commit();
    sandbox.git("checkout -q topic");
    append(&sandbox, "a.td", "def Ours ;\n");
    sandbox.commit();
    Run::of(&mut sandbox.git_command("merge main")).exits(1);
    sandbox.run("check --changed HEAD").exits(1).prints("a.td:2");
    sandbox.run("diff").exits(2).says("a.td has TableGen errors in the work tree");

    sandbox.write("a.td", "def A ;\ndef Theirs ;\ndef Ours ;\ndef Resolved ;\n");
    assert_eq!(differences(&sandbox, "", "--base main"), ["added Ours", "added Resolved"]);
    sandbox.run("fmt --changed HEAD").exits(0);
    assert_eq!(sandbox.read("a.td"), "def A ;\ndef Theirs ;\ndef Ours ;\ndef Resolved;\n");
    sandbox.run("fmt --changed main").exits(0);
    assert_eq!(sandbox.read("a.td"), "def A ;\ndef Theirs ;\ndef Ours;\ndef Resolved;\n");
    assert_eq!(sandbox.read("b.td"), "def AlsoTheirs ;\n");
}

#[test]
fn a_renamed_file_has_only_its_edited_lines_formatted() {
    let old = String::from_iter((0..8).map(|number| format!("def R{number} ;\n")));
    let sandbox = Sandbox::new(&[("old.td", &old)]);
    sandbox.commit();
    sandbox.git("mv old.td n[e]w.td");
    append(&sandbox, "n[e]w.td", "def Added ;\n");
    sandbox.run("fmt --changed HEAD").exits(0);
    assert_eq!(sandbox.read("n[e]w.td"), old + "def Added;\n");
}

#[test]
fn converted_line_endings_are_no_change() {
    let sandbox = Sandbox::new(&[(".gitattributes", "*.td eol=crlf\n"), ("a.td", &format!("def A ;\n{ERROR}"))]);
    sandbox.commit();
    sandbox.write("a.td", sandbox.read("a.td").replace('\n', "\r\n"));
    assert_eq!(sandbox.findings("--changed HEAD"), NONE);
    sandbox.run("fmt --check --changed HEAD").exits(0);
}
