//! Linked work trees, sparse checkouts, partial clones, and several repositories at once.

use std::fs;

use super::{append, differences};
use crate::sandbox::{ERROR, NONE, Run, Sandbox, tdlens};

const UNTIDY: &str = "def Old ;\n";

#[test]
fn a_hook_in_a_linked_work_tree_sees_only_its_change() {
    let sandbox = Sandbox::new(&[("main/lib/a.td", UNTIDY), ("main/lib/broken.td", ERROR)]);
    sandbox.commit_in("main");
    sandbox.git("-C main worktree add -q ../linked");
    append(&sandbox, "linked/lib/a.td", "def New ;\n");
    let git_dir = sandbox.path("main/.git/worktrees/linked");
    for folder in ["linked", "linked/lib"] {
        let hook = |arguments| {
            let mut command = tdlens(&sandbox.path(folder), arguments);
            Run::of(command.env("GIT_DIR", &git_dir).env("GIT_INDEX_FILE", git_dir.join("index")))
        };
        hook("check --changed HEAD").exits(0).prints("Checked 1 file");
        hook("diff").exits(0).prints("1 record added");
        hook("fmt --changed HEAD").exits(0);
        assert_eq!(sandbox.read("linked/lib/a.td"), "def Old ;\ndef New;\n");
    }
}

#[test]
fn the_environment_may_name_a_repository_that_lies_elsewhere() {
    let sandbox = Sandbox::new(&[("work/lib/a.td", UNTIDY)]);
    sandbox.commit_in("work");
    fs::rename(sandbox.path("work/.git"), sandbox.path("store")).unwrap();
    append(&sandbox, "work/lib/a.td", "def New ;\n");
    let mut command = tdlens(&sandbox.path("work/lib"), "fmt --changed HEAD");
    Run::of(command.env("GIT_DIR", "../../store").env("GIT_WORK_TREE", "..")).exits(0);
    assert_eq!(sandbox.read("work/lib/a.td"), "def Old ;\ndef New;\n");
}

/// `origin` has two commits. The second has edited a root in `out`, and a shared file.
fn origin() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("origin/include/width.td", "defvar width = 1;\n"),
        ("origin/in/a.td", "include \"width.td\"\ndef A;\n"),
        ("origin/out/b.td", "include \"width.td\"\ndef B { int size = width; }\n"),
    ]);
    sandbox.commit_in("origin");
    append(&sandbox, "origin/out/b.td", "def Later;\n");
    append(&sandbox, "origin/in/a.td", "def Also;\n");
    sandbox.commit_in("origin");
    sandbox.git("-C origin config uploadpack.allowFilter true");
    sandbox
}

pub fn partial_clone() -> Sandbox {
    let sandbox = origin();
    sandbox.git(&format!("clone -q --filter=blob:none file://{} clone", sandbox.path("origin").display()));
    sandbox
}

#[test]
fn a_sparse_checkout_removes_nothing() {
    for options in ["", "--filter=blob:none"] {
        let sandbox = origin();
        sandbox.git(&format!("clone -q --sparse {options} file://{} clone", sandbox.path("origin").display()));
        sandbox.git("-C clone sparse-checkout set in");
        assert_eq!(differences(&sandbox, "clone", ""), NONE);
        assert_eq!(differences(&sandbox, "clone", "--base HEAD~1"), ["added Also", "added Later"]);
        sandbox.run_in("clone", "check --changed HEAD~1").exits(0).prints("Checked 3 files in 2 roots");
        sandbox.run_in("clone", "fmt --changed HEAD~1").exits(0).says("0 of 1 file");

        sandbox.git("-C clone sparse-checkout add include");
        sandbox.write("clone/include/width.td", "defvar width = 2;\n");
        assert_eq!(differences(&sandbox, "clone", ""), ["changed B"]);
        assert!(!sandbox.path("clone/out").exists());
    }
}

#[test]
fn a_partial_clone_fetches_old_files_or_says_that_it_cannot() {
    let sandbox = partial_clone();
    fs::rename(sandbox.path("origin"), sandbox.path("away")).unwrap();
    for command in ["diff --base HEAD~1", "fmt --changed HEAD~1"] {
        let run = sandbox.run_in("clone", command).exits(2);
        assert_eq!(run.says("this is a partial clone, and its remote did not supply it").out, "");
    }
    sandbox.run_in("clone", "check --changed HEAD~1").exits(0).prints("Checked 3 files");
    fs::rename(sandbox.path("away"), sandbox.path("origin")).unwrap();
    assert_eq!(differences(&sandbox, "clone", "--base HEAD~1"), ["added Also", "added Later"]);
}

#[test]
fn paths_in_two_repositories_are_both_served() {
    let sandbox = Sandbox::new(&[("one/a.td", UNTIDY), ("two/a.td", UNTIDY), ("loose/a.td", UNTIDY)]);
    for (folder, line) in [("one", "def One ;\n"), ("two", "def Two ;\n")] {
        sandbox.commit_in(folder);
        append(&sandbox, &format!("{folder}/a.td"), line);
    }
    assert_eq!(differences(&sandbox, "", "one two"), ["added One", "added Two"]);
    sandbox.run("check --changed HEAD one two/a.td").exits(0).prints("Checked 2 files");
    for command in ["diff", "check --changed HEAD", "fmt --changed HEAD"] {
        sandbox.run(&format!("{command} one loose")).exits(2).says("not a git repository");
    }
    sandbox.run("fmt --changed HEAD one two").exits(0);
    assert_eq!(["one/a.td", "two/a.td"].map(|it| sandbox.read(it)), ["def Old ;\ndef One;\n", "def Old ;\ndef Two;\n"]);
}
