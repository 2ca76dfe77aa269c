//! Tests that a changed file counts wherever a root includes it, and that a root is still treated as a root.

use std::fs;

use super::differences;
use crate::sandbox::{NONE, Sandbox};

/// Commits the files and a root that includes `first`. An edit of `edited` must then reach that root.
#[track_caller]
fn check_counts(files: &[(&str, &str)], first: &str, edited: &str) {
    let sandbox = Sandbox::new(files);
    sandbox.write("root.td", format!("include \"{first}\"\ndef Root {{ int size = width; }}\n"));
    sandbox.write(edited, "defvar width = 1;\n");
    sandbox.commit();
    sandbox.git("add --force .");
    sandbox.commit();
    assert_eq!(differences(&sandbox, "", ""), NONE);
    sandbox.write(edited, "defvar width = 2;\n");
    assert_eq!(differences(&sandbox, "", ""), ["changed Root"]);
    sandbox.write(edited, "defvar height = 2;\n");
    for arguments in ["--changed HEAD".to_owned(), format!("--all-roots {edited}")] {
        assert_eq!(sandbox.findings(&arguments), ["root.td:2 td-unknown-name"], "{arguments}");
    }
    sandbox.commit();
    sandbox.run("diff --base HEAD~1 --head HEAD").exits(2).says("root.td has TableGen errors in HEAD");
    fs::remove_file(sandbox.path(edited)).unwrap();
    sandbox.run("check --changed HEAD").exits(1).prints("td-unresolved-include");
}

#[test]
fn an_excluded_file() {
    check_counts(&[("tdlens.toml", "exclude = [\"gen/\"]\n")], "gen/width.td", "gen/width.td");
}

#[test]
fn a_hidden_file() {
    check_counts(&[], ".gen/width.td", ".gen/width.td");
    check_counts(&[(".gen/outer.td", "include \"width.td\"\n")], ".gen/outer.td", "width.td");
}

#[test]
fn a_file_that_is_tracked_but_ignored() {
    check_counts(&[(".gitignore", "gen\n")], "gen/width.td", "gen/width.td");
}

#[test]
fn an_inc_in_an_inc() {
    check_counts(&[("outer.inc", "include \"inner.inc\"\n")], "outer.inc", "inner.inc");
}

#[test]
fn a_file_that_git_was_told_not_to_look_at() {
    let sandbox = Sandbox::new(&[("a.td", "def A;\n")]);
    sandbox.commit();
    sandbox.git("update-index --assume-unchanged a.td");
    assert_eq!(differences(&sandbox, "", ""), NONE);
    sandbox.write("a.td", "def A;\ndef B;\n");
    assert_eq!(differences(&sandbox, "", ""), ["added B"]);
}

#[test]
fn a_file_that_comes_to_hide_another() {
    let root = "include \"width.inc\"\ndef Root { int size = width; }\n";
    let sandbox = Sandbox::new(&[("lib/root.td", root), ("include/width.inc", "defvar width = 1;\n")]);
    sandbox.commit();
    sandbox.write("lib/width.inc", "defvar width = 2;\n");
    assert_eq!(differences(&sandbox, "", ""), ["changed Root"]);
    sandbox.commit();
    fs::remove_file(sandbox.path("lib/width.inc")).unwrap();
    assert_eq!(differences(&sandbox, "", ""), ["changed Root"]);
}

#[test]
fn an_include_folder_that_cmake_moves() {
    let root = "include \"width.td\"\ndef Root { int size = width; }\n";
    let sandbox = Sandbox::new(&[
        ("root.td", root),
        ("CMakeLists.txt", "tablegen(-I one)\n"),
        ("one/width.td", "defvar width = 1;\n"),
        ("two/width.td", "defvar width = 2;\n"),
    ]);
    sandbox.commit();
    sandbox.write("CMakeLists.txt", "tablegen(-I two)\n");
    assert_eq!(differences(&sandbox, "", ""), ["changed Root"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_is_retargeted_or_whose_target_is_edited() {
    let links = [("in.td", "in.td", "/width.td", ""), ("in", "in/width.td", "", ""), ("in", "width.td", "", "\"in\"")];
    for (link, include, suffix, include_dirs) in links {
        let sandbox = Sandbox::new(&[
            ("root.td", &format!("include \"{include}\"\ndef Root {{ int size = width; }}\n")),
            ("tdlens.toml", &format!("include-dirs = [{include_dirs}]\n")),
            ("one/width.td", "defvar width = 1;\n"),
            ("two/width.td", "defvar width = 2;\n"),
            ("three/width.td", ""),
        ]);
        sandbox.link(link, &format!("one{suffix}"));
        sandbox.commit();
        sandbox.link(link, &format!("two{suffix}"));
        assert_eq!(differences(&sandbox, "", ""), ["changed Root"], "{include}");
        sandbox.link(link, &format!("three{suffix}"));
        assert_eq!(sandbox.findings("--changed HEAD"), ["root.td:2 td-unknown-name"], "{include}");
        sandbox.link(link, &format!("one{suffix}"));
        sandbox.write("one/width.td", "defvar width = 3;\n");
        assert_eq!(differences(&sandbox, "", ""), ["changed Root"], "{include}");
    }
}

fn registers() -> String {
    String::from_iter((0..12).map(|number| format!("def R{number} : Reg;\n")))
}

#[test]
fn a_root_that_loses_its_include_is_still_a_root() {
    let root = format!("include \"base.td\"\n{}", registers());
    let sandbox = Sandbox::new(&[("base.td", "class Reg;\n"), ("root.td", &root)]);
    sandbox.commit();
    sandbox.write("root.td", registers());
    sandbox.run("check --changed HEAD").exits(1).prints("td-unknown-name");
    sandbox.run("diff").exits(2).says("root.td has TableGen errors in the work tree");
    sandbox.git("mv root.td renamed.td");
    sandbox.run("check --changed HEAD").exits(1).prints("td-unknown-name");
    sandbox.run("diff").exits(2).says("renamed.td has TableGen errors in the work tree");
}

#[test]
fn a_fragment_stays_one_and_so_does_a_part_that_is_no_longer_included() {
    let sandbox = Sandbox::new(&[
        ("root.td", "class Reg;\ninclude \"part.td\"\n"),
        ("part.td", &registers()),
        ("attic.td", &registers().replace("def R", "def Old")),
    ]);
    sandbox.commit();
    super::append(&sandbox, "attic.td", "// Unused.\n");
    super::append(&sandbox, "part.td", "// Unused too.\n");
    sandbox.write("root.td", "class Reg;\n");
    assert_eq!(sandbox.findings("--changed HEAD"), ["attic.td:1 td-unincluded-file", "part.td:1 td-unincluded-file"]);
    assert_eq!(differences(&sandbox, "", "").len(), 12);
}

#[test]
fn a_root_that_becomes_part_of_a_new_one_is_compared_with_that() {
    let sandbox = Sandbox::new(&[("a.td", "class Reg { int size = 1; }\ndef R : Reg;\n")]);
    sandbox.commit();
    sandbox.write("a.td", "def R : Reg;\n");
    sandbox.write("top.td", "class Reg { int size = 1; }\ninclude \"a.td\"\n");
    assert_eq!(differences(&sandbox, "", ""), NONE);
    sandbox.write("top.td", "class Reg { int size = 2; }\ninclude \"a.td\"\n");
    assert_eq!(differences(&sandbox, "", ""), ["changed R"]);
}

#[test]
fn hooks_leave_alone_the_tests_that_should_fail_or_that_check_columns() {
    let files = [
        ("test/fails.td", "// RUN: not llvm-tblgen -I %p %s\ninclude \"Inputs/bad.td\"\ndef  A : Missing;\n"),
        ("test/Inputs/bad.td", "def  B : Missing;\n"),
        ("test/mixed.td", "// RUN: llvm-tblgen %s\n// RUN: not llvm-tblgen -DBAD %s\ndef  C ;\n"),
        ("test/warns.td", "// RUN: llvm-tblgen %s 2>&1 | FileCheck %s\ndef  D ;\n"),
    ];
    let sandbox = Sandbox::new(&files);
    sandbox.write("test/passes.td", "// RUN: llvm-tblgen %s | FileCheck %s\ndef  E ;\n");
    for (name, text) in files {
        sandbox.run(&format!("check --all-roots {name}")).exits(0);
        sandbox.run(&format!("fmt {name}")).exits(0).says("left 1 file of lit tests alone");
        assert_eq!(sandbox.read(name), text);
    }
    assert_eq!(sandbox.run("fmt --check").out, "test/passes.td\n");
    sandbox.run("check test/fails.td").exits(1);

    sandbox.commit();
    super::append(&sandbox, "test/Inputs/bad.td", "def F : Missing;\n");
    sandbox.run("check --changed HEAD").exits(0).prints("Left out 1 lit test");
    sandbox.run("diff").exits(0).says("left out 1 lit test");
}
