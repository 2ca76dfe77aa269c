//! Tests that `check` covers the roots that a change can break.

use std::fs;

use crate::sandbox::{ERROR, NONE, OPENCL, Sandbox, WARNING};

/// A repository in which two roots each use one name from a shared file. A third root has an unrelated error.
fn repository() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("include/shared.td", "def A;\ndef B;\n"),
        ("a/a.td", "include \"shared.td\"\ndefvar x = A;\n"),
        ("b/b.td", "include \"shared.td\"\ndefvar x = B;\n"),
        ("c/c.td", ERROR),
    ]);
    sandbox.commit();
    sandbox
}

#[test]
fn all_roots_checks_each_root_that_includes_the_file() {
    let sandbox = repository();
    sandbox.write("include/shared.td", "def A;\n");
    assert_eq!(sandbox.findings("include/shared.td"), NONE);
    assert_eq!(sandbox.findings("--all-roots include/shared.td"), ["b/b.td:2 td-unknown-name"]);
}

#[test]
fn changed_takes_edited_new_and_deleted_files() {
    let sandbox = repository();
    sandbox.run("check --changed HEAD").exits(0);
    sandbox.write("include/shared.td", "def A;\n");
    sandbox.write("d/new.td", WARNING);
    assert_eq!(sandbox.findings("--changed HEAD"), ["b/b.td:2 td-unknown-name", "d/new.td:2 td-duplicate-macro"]);
    assert_eq!(sandbox.findings("--changed HEAD d"), ["d/new.td:2 td-duplicate-macro"]);
    ["include/shared.td", "d/new.td"].iter().for_each(|name| fs::remove_file(sandbox.path(name)).unwrap());
    assert_eq!(
        sandbox.findings("--changed HEAD"),
        ["a/a.td:1 td-unresolved-include", "b/b.td:1 td-unresolved-include"]
    );
}

#[test]
fn changed_skips_a_file_that_was_only_saved_again_and_leaves_the_index_alone() {
    let sandbox = repository();
    let (index, file) = (fs::read(sandbox.path(".git/index")).unwrap(), sandbox.path("c/c.td"));
    fs::File::options().write(true).open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(sandbox.findings("--changed HEAD"), NONE);
    assert_eq!(fs::read(sandbox.path(".git/index")).unwrap(), index);
}

#[test]
fn a_changed_configuration_checks_the_files_that_obey_it() {
    let sandbox = repository();
    sandbox.write("elsewhere/tdlens.toml", "");
    assert_eq!(sandbox.findings("--changed HEAD"), NONE);
    sandbox.write("c/tdlens.toml", "");
    assert_eq!(sandbox.findings("--changed HEAD"), ["c/c.td:1 td-unknown-name"]);
    assert_eq!(sandbox.findings("--all-roots c/tdlens.toml"), ["c/c.td:1 td-unknown-name"]);
}

#[test]
fn a_changed_header_checks_its_table() {
    let sandbox = repository();
    sandbox.write("table.td", OPENCL);
    sandbox.write("opencl-c.h", "");
    sandbox.write("tdlens.toml", "opencl-header = \"opencl-c.h\"\n");
    sandbox.commit();
    sandbox.write("opencl-c.h", "int __ovld only_here(int);\n");
    let findings = sandbox.findings("--changed HEAD");
    assert!(!findings.is_empty() && findings.iter().all(|each| each.contains(" opencl-")), "{findings:?}");
}

#[test]
fn changed_needs_a_repository_and_a_revision() {
    repository().run("check --changed nonesuch").exits(2).says("Git knows no revision `nonesuch`");
    Sandbox::new(&[("a.td", "")]).run("check --changed HEAD").exits(2).says("not a git repository");
}
