//! Projects that build on LLVM: their include folders and build files, and definitions that they no longer use.

use crate::sandbox::Sandbox;

const NOTHING: [&str; 0] = [];
const USER: &str = "include \"lib/IR/Base.td\"\ndef a : Base;\n";
const BASE: &str = "class Base;\n";

#[test]
fn the_one_folder_that_has_an_include_is_taken_and_several_are_named() {
    let sandbox = Sandbox::new(&[("plugins/a.td", USER), ("compiler/src/lib/IR/Base.td", BASE)]);
    assert_eq!(sandbox.findings(""), NOTHING);
    sandbox.write("old/lib/IR/Base.td", BASE);
    sandbox.run("check").exits(1).prints("it is in `compiler/src` and `old` (add the right one with -I");
}

#[test]
fn a_namesake_elsewhere_does_not_hide_that_a_file_has_moved() {
    for (include, others) in [("Base.td", "x.td"), ("lib/IR/Base.td", "lib/IR/Other.td")] {
        let user = format!("include \"{include}\"\n");
        let sandbox = Sandbox::new(&[("a.td", &user), (&format!("attic/{include}"), BASE), (others, "")]);
        sandbox.run("check").exits(1).prints("it is in `attic` (add that with -I");
    }
}

#[test]
fn submodules_their_siblings_and_bazels_downloads_are_searched() {
    let modules = "[submodule \"b\"]\n\tpath = deps/base\n[submodule \"u\"]\n\tpath = deps/user\n";
    let sandbox = Sandbox::new(&[
        (".gitmodules", modules),
        (".git/HEAD", ""),
        ("a.td", USER),
        ("deps/user/.git", ""),
        ("deps/user/b.td", USER),
        ("deps/base/.git", ""),
        ("deps/base/include/lib/IR/Base.td", BASE),
    ]);
    assert_eq!(sandbox.findings("a.td deps/user"), NOTHING);

    let sandbox = Sandbox::new(&[
        (".gitignore", "bazel-*\n"),
        ("a.td", USER),
        ("bazel-demo/external/+rules+project/lib/include/lib/IR/Base.td", BASE),
    ]);
    assert_eq!(sandbox.findings(""), NOTHING);
}

#[test]
#[cfg(unix)]
fn an_installed_mlir_is_named_but_not_used() {
    let sandbox = Sandbox::new(&[("work/a.td", "include \"mlir/IR/Rare.td\"\n"), ("opt/include/mlir/IR/Rare.td", "")]);
    let mut command = crate::sandbox::tdlens(&sandbox.path("work"), "check");
    let run = crate::sandbox::Run::of(command.env("PATH", sandbox.path("opt/bin")));
    run.exits(1).prints(&format!("it is in `{}`", sandbox.path("opt/include").display()));
}

#[test]
fn cmake_gives_include_folders_and_macros() {
    let root = "include \"A.td\"\ninclude \"B.td\"\n#ifndef FAST\nbroken\n#endif\n#ifdef SLOW\nbroken\n#endif\n";
    let build = "#[[ set(LLVM_TARGET_DEFINITIONS Old.td)\n tablegen(X a.inc -DSLOW) it's gone ]]\n\
                 set(LLVM_TARGET_DEFINITIONS Root.td)\n\
                 tablegen(X a.inc -gen-a -DFAST EXTRA_INCLUDES \"${PROJECT_SOURCE_DIR}/a dir\" DEPENDS other)\n\
                 tablegen(X b.inc -gen-b -D SLOW)\nadd_definitions(-DSLOW)\n";
    let sandbox = Sandbox::new(&[
        (".git/HEAD", ""),
        ("CMakeLists.txt", "project(Demo)\nINCLUDE_DIRECTORIES(SYSTEM ${CMAKE_CURRENT_SOURCE_DIR}/b)\n"),
        ("x/y/z/lib/CMakeLists.txt", build),
        ("x/y/z/lib/Root.td", root),
        ("a dir/A.td", ""),
        ("b/B.td", ""),
    ]);
    assert_eq!(sandbox.findings(""), NOTHING);
}

#[test]
fn a_target_may_include_another_ones_files() {
    let sandbox = Sandbox::new(&[
        ("llvm/include/llvm/X.td", ""),
        ("llvm/lib/Target/A/A.td", "include \"B/Shared.td\"\n"),
        ("llvm/lib/Target/B/Shared.td", ""),
    ]);
    assert_eq!(sandbox.findings(""), NOTHING);
}

#[test]
fn a_run_line_needs_no_spaces_around_its_operators() {
    for run in ["-DON %/s", "-DON %s; true", "-DON %s>%t", "-DON %s|FileCheck %s", "-DON %s 2>&1 | FileCheck %s"] {
        let sandbox = Sandbox::new(&[("a.td", &format!("// RUN: llvm-tblgen {run}\n#ifndef ON\nbroken\n#endif\n"))]);
        sandbox.run("check").exits(0).prints("Checked 1 file");
    }
}

#[test]
fn an_llvm_that_is_too_old_gets_one_message() {
    let old = "def a { string s = \"x\" ## \"y\"; }\n";
    let sandbox = Sandbox::new(&[
        ("llvm/CMakeLists.txt", "if(NOT DEFINED LLVM_VERSION_MAJOR)\n  set(LLVM_VERSION_MAJOR 10)\nendif()\n"),
        ("llvm/include/llvm/Sound.td", "def a;\n"),
        ("llvm/lib/A.td", old),
        ("llvm/lib/B.td", old),
    ]);
    assert_eq!(sandbox.findings(""), ["llvm/lib/A.td:1 td-unsupported-version"]);
    sandbox.run("check").exits(1).prints("LLVM 10 is too old");
    sandbox.run("check llvm/include").exits(0);
}

#[test]
fn setop_is_an_error_only_in_a_version_that_is_known_to_lack_it() {
    let sandbox = Sandbox::new(&[("a.td", "def op; defvar d = !setop((? 1), op);\n")]);
    assert_eq!(sandbox.findings(""), NOTHING);
    assert_eq!(sandbox.findings("--tablegen-version 22"), ["a.td:1 td-removed-operator"]);
}

#[test]
fn slips_in_a_dependency_or_a_lit_test_are_not_reported() {
    let slip = "class Base { int x; let x = 1; let x = 2; }\n";
    let sandbox = Sandbox::new(&[
        ("work/.git/HEAD", ""),
        ("work/a.td", USER),
        ("work/test.td", &format!("// RUN: llvm-tblgen %s\n{slip}")),
        ("other/lib/IR/Base.td", slip),
    ]);
    assert_eq!(sandbox.findings("work -I other"), NOTHING);
    assert_eq!(sandbox.findings("other"), ["other/lib/IR/Base.td:1 td-duplicate-let"]);
}

#[test]
fn a_definition_is_unused_if_no_root_that_sees_it_names_it() {
    let shared = "class SchedReadWrite;\nclass OfA;\nclass OfB;\nclass Named;\nclass Hidden;\nclass Dead;\n\
                  multiclass Idle { def x; }\ndef Cast1 : SchedReadWrite;\ndef Spare : SchedReadWrite;\n";
    let a = "include \"shared.td\"\ninclude \"Public.td\"\n\
             def : OfA { string s = \"Named\"; SchedReadWrite w = !cast<SchedReadWrite>(\"Cast\" # 1); }\n\
             #ifdef OFF\ndef : Hidden;\n#endif\n";
    let sandbox = Sandbox::new(&[
        ("shared.td", shared),
        ("a.td", a),
        ("b.td", "include \"shared.td\"\ndef : OfB { SchedReadWrite w = Cast1; }\n"),
        ("c.td", "class Dead; def : Dead;\n"),
        ("d.td", "class Name<int n> { string text = \"r\" # n; }\ndef Name<1>.text;\n"),
        ("include/Public.td", "class ForOthers;\n"),
    ]);
    assert_eq!(sandbox.findings(""), NOTHING);
    let expected = [6, 7, 9].map(|line| format!("shared.td:{line} td-unused-definition"));
    assert_eq!(sandbox.findings("--select td-unused-definition"), expected);
}

#[test]
fn diff_says_what_a_change_leaves_unused() {
    let text = "class Narrow;\nclass Wide;\nclass Old;\ndef a : Narrow;\ndef b : Wide;\n";
    let sandbox = Sandbox::new(&[("a.td", text)]);
    sandbox.commit();
    sandbox.write("a.td", text.replace("b : Wide", "b : Narrow") + "class New;\n");
    let report = sandbox.run("diff").exits(0).out;
    assert_eq!(
        Vec::from_iter(report.lines().filter(|it| it.contains("nothing uses"))),
        ["+ nothing uses the class `Wide`"]
    );
    sandbox.write("tdlens.toml", "[rules]\ntd-unused-definition = \"off\"\n");
    assert!(!sandbox.run("diff").exits(0).out.contains("nothing uses"));
}
