//! Tests that submodules and nested repositories supply includes, but are not treated as the user's own files.

use std::fs;

use super::{append, differences};
use crate::sandbox::{ERROR, NONE, Sandbox, WARNING};

const UNTIDY: &str = "def  Theirs ;\n";

/// `top` includes a file of its submodule `sub`, whose origin is `lib`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("lib/width.td", &format!("{WARNING}defvar width = 1;\n")),
        ("lib/deep/untidy.td", &format!("include \"width.td\"\n{UNTIDY}{ERROR}")),
        ("top/root.td", "include \"sub/width.td\"\ndef Root { int size = width; }\n"),
    ]);
    sandbox.commit_in("lib");
    sandbox.commit_in("top");
    sandbox.git("-C top submodule add -q ../lib sub");
    sandbox.commit_in("top");
    sandbox
}

#[test]
fn a_walk_stays_out_of_other_repositories_unless_they_are_named() {
    let sandbox = project();
    sandbox.write("top/nested/a.td", format!("{UNTIDY}{ERROR}"));
    sandbox.commit_in("top/nested");
    assert_eq!(sandbox.run_in("top", "check --format json").findings(), NONE);
    assert_eq!(sandbox.run_in("top", "check --changed HEAD --format json").findings(), NONE);
    sandbox.run_in("top", "fmt --check").exits(0).says("0 of 1 file");
    assert_eq!(sandbox.run_in("top", "fmt --check sub nested").out, "nested/a.td\nsub/deep/untidy.td\n");
    let findings = sandbox.run_in("top", "check --format json sub").findings();
    assert_eq!(findings, ["sub/deep/untidy.td:3 td-unknown-name", "sub/width.td:2 td-duplicate-macro"]);
    // A plain folder may hold the user's own repositories.
    assert_eq!(sandbox.run("fmt --check").out, "lib/deep/untidy.td\n");
}

#[test]
fn a_file_of_a_submodule_finds_its_roots_there() {
    let sandbox = project();
    sandbox.write("top/tdlens.toml", "include-dirs = [\"sub\"]\n");
    sandbox.run_in("top", "check --all-roots sub/width.td").exits(1).prints("sub/deep/untidy.td:3");
}

#[test]
fn a_moved_or_edited_submodule_is_a_change() {
    let sandbox = project();
    sandbox.git("-C top config submodule.sub.ignore all");
    assert_eq!(differences(&sandbox, "top", ""), NONE);
    sandbox.write("top/sub/width.td", "defvar width = 2;\n");
    assert_eq!(differences(&sandbox, "top", ""), ["changed Root"]);
    sandbox.commit_in("top/sub");
    assert_eq!(differences(&sandbox, "top", ""), ["changed Root"]);
    sandbox.git("-C top config --unset submodule.sub.ignore");
    sandbox.commit_in("top");
    assert_eq!(differences(&sandbox, "top", "--base HEAD~1 --head HEAD"), ["changed Root"]);

    sandbox.write("top/sub/width.td", "");
    sandbox.commit_in("top/sub");
    let findings = sandbox.run_in("top", "check --changed HEAD --format json").findings();
    assert_eq!(findings, ["root.td:2 td-unknown-name"]);
}

#[test]
fn a_submodule_that_was_renamed_is_read_from_the_objects_that_git_keeps() {
    let sandbox = project();
    sandbox.git("-C top mv sub renamed");
    sandbox.write("top/root.td", sandbox.read("top/root.td").replace("sub/", "renamed/"));
    assert_eq!(differences(&sandbox, "top", ""), NONE);
}

#[test]
fn absent_objects_of_a_submodule_exit_2_if_it_has_moved() {
    let sandbox = project();
    append(&sandbox, "top/sub/width.td", "def New;\n");
    sandbox.commit_in("top/sub");
    sandbox.commit_in("top");
    sandbox.git(&format!("clone -q --depth 1 file://{} shallow", sandbox.path("top/sub").display()));
    fs::remove_dir_all(sandbox.path("top/sub")).unwrap();
    fs::rename(sandbox.path("shallow"), sandbox.path("top/sub")).unwrap();
    for command in ["diff --base HEAD~1", "diff --base HEAD~1 --head HEAD", "check --changed HEAD~1"] {
        let run = sandbox.run_in("top", command).exits(2).says("the submodule sub has moved").says("are absent");
        assert_eq!(run.out, "");
    }
    assert_eq!(differences(&sandbox, "top", ""), NONE);
}

#[test]
fn a_submodule_that_no_root_reads_need_not_be_there() {
    let sandbox = project();
    sandbox.write("top/root.td", "def Root;\n");
    sandbox.commit_in("top");
    sandbox.commit_in("top/sub");
    append(&sandbox, "top/root.td", "def New;\n");
    sandbox.commit_in("top");
    sandbox.git("clone -q top clone");
    assert_eq!(differences(&sandbox, "clone", "--base HEAD~1"), ["added New"]);
}
