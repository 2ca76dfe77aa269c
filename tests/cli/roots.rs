//! Finding roots and include folders.

use crate::sandbox::{ERROR, NONE, Sandbox, WARNING};

const ROOT: &str = "class Shape;\ninclude \"part.td\"\n";
const PART: &str = "def Circle : Shape;\n";

#[test]
fn an_included_file_is_checked_within_its_root() {
    let sandbox = Sandbox::new(&[("root.td", ROOT), ("part.td", PART)]);
    for arguments in ["", "part.td", "part.td root.td", "part.td -I ."] {
        sandbox.run(&format!("check {arguments}")).exits(0).prints("2 files in 1 root: no findings");
    }
}

#[test]
fn the_root_may_lie_anywhere_in_the_repository() {
    let root = ROOT.replace("part.td", "parts/round/part.td");
    let sandbox = Sandbox::new(&[(".git/HEAD", ""), ("tools/gen/root.td", &root), ("parts/round/part.td", PART)]);
    assert_eq!(sandbox.findings("parts/round/part.td"), NONE);
}

#[test]
fn a_test_is_the_last_choice_of_root() {
    let root = ROOT.replace("part.td", "include/part.td");
    let sandbox = Sandbox::new(&[(".git/HEAD", ""), ("include/part.td", PART), ("lib/root.td", &root)]);
    sandbox.write("test/a.td", "include \"part.td\"");
    assert_eq!(sandbox.findings("include/part.td"), NONE);
}

#[test]
fn of_the_rest_of_a_root_only_errors_are_shown() {
    let sandbox = Sandbox::new(&[("root.td", &format!("{ROOT}{WARNING}{ERROR}")), ("part.td", PART)]);
    assert_eq!(sandbox.findings("part.td"), ["root.td:5 td-unknown-name"]);
    assert_eq!(sandbox.findings("root.td"), ["root.td:4 td-duplicate-macro", "root.td:5 td-unknown-name"]);
}

#[test]
fn files_of_one_name_are_told_apart() {
    let other = "class Colour;\ninclude \"part.td\"\n";
    let files = [("a/root.td", ROOT), ("a/part.td", PART), ("b/root.td", other), ("b/part.td", "def Red : Colour;\n")];
    assert_eq!(Sandbox::new(&files).findings("a/part.td b/part.td"), NONE);
}

#[test]
fn a_shared_finding_is_printed_once_and_in_a_stable_order() {
    let sandbox = Sandbox::new(&[("shared.td", ERROR)]);
    (0..9).for_each(|n| {
        sandbox.write(format!("root{n}.td"), format!("{}include \"shared.td\"\n{WARNING}", "def;".repeat(n)))
    });
    let mut expected = Vec::from_iter((0..9).map(|n| format!("root{n}.td:3 td-duplicate-macro")));
    expected.push("shared.td:1 td-unknown-name".into());
    assert_eq!(sandbox.findings(""), expected);
    assert_eq!(sandbox.run("check -j1"), sandbox.run("check -j8"));
}

#[test]
fn a_file_behind_a_false_condition_is_still_checked_when_named() {
    let sandbox = Sandbox::new(&[("root.td", "#ifdef NEVER\ninclude \"part.td\"\n#endif\n"), ("part.td", ERROR)]);
    assert_eq!(sandbox.findings("part.td"), ["part.td:1 td-unknown-name"]);
}

#[test]
fn files_that_include_each_other_are_checked() {
    let sandbox = Sandbox::new(&[("a.td", "include \"b.td\"\n"), ("b.td", "include \"a.td\"\n")]);
    sandbox.run("check").exits(1).prints("includes itself");
}

#[test]
fn hidden_and_ignored_folders_are_skipped() {
    let files = [(".gitignore", "build/\n"), ("build/a.td", ERROR), (".cache/a.td", ERROR), ("src/a.td", WARNING)];
    let sandbox = Sandbox::new(&files);
    assert_eq!(sandbox.findings(""), ["src/a.td:2 td-duplicate-macro"]);
    assert_eq!(sandbox.findings("build/a.td"), ["build/a.td:1 td-unknown-name"]);
}

#[test]
fn a_checkout_of_llvm_needs_no_flags() {
    let user = "include \"llvm/Base.td\"\ninclude \"mlir/Op.td\"\ninclude \"Toy/Ops.td\"\ndef A : Base, Op, Toy;\n";
    for (llvm, project) in [("", "mlir/examples/toy/"), ("third_party/llvm-project/", "")] {
        let sandbox = Sandbox::new(&[(".git/HEAD", "")]);
        sandbox.write(format!("{llvm}llvm/include/llvm/Base.td"), "class Base;\n");
        sandbox.write(format!("{llvm}mlir/include/mlir/Op.td"), "class Op;\n");
        sandbox.write(format!("{project}include/Toy/Ops.td"), "class Toy;\n");
        sandbox.write(format!("{project}lib/User.td"), user);
        assert_eq!(sandbox.findings(&format!("{project}lib/User.td")), NONE);
    }
}

#[test]
fn installed_files_of_llvm_need_no_flags() {
    let sandbox = Sandbox::new(&[("llvm-22/llvm/IR/part.td", PART)]);
    sandbox.write("llvm-22/llvm/IR/root.td", ROOT.replace("part.td", "llvm/IR/part.td"));
    assert_eq!(sandbox.findings("llvm-22/llvm/IR/part.td"), NONE);
}

#[test]
fn the_compile_commands_of_a_build_give_include_folders() {
    let files =
        [(".git/HEAD", ""), ("src/a.td", "include \"made.td\"\ndef A : Made;\n"), ("gen/made.td", "class Made;\n")];
    let sandbox = Sandbox::new(&files);
    assert_eq!(sandbox.findings("src"), ["src/a.td:1 td-unresolved-include"]);

    let [root, folder] = ["src/a.td", "gen"].map(|name| sandbox.path(name).display().to_string().replace('\\', "/"));
    let commands = format!("--- !FileInfo:\n  filepath: \"{root}\"\n  includes: \"/absent;{folder}\"\n");
    sandbox.write("far/away/commands.yml", &commands);
    assert_eq!(sandbox.findings("src --compilation-database far/away/commands.yml"), NONE);
    sandbox.write("build-debug/tablegen_compile_commands.yml", &commands);
    assert_eq!(sandbox.findings("src"), NONE);

    sandbox.write("build-debug/tablegen_compile_commands.yml", commands + "--- !FileInfo:\n  includes: [a]\n");
    sandbox.run("check src").exits(2).says("tablegen_compile_commands.yml:5: `includes` must be one string");
}

#[cfg(unix)]
#[test]
fn links_neither_loop_nor_double_a_finding() {
    let sandbox = Sandbox::new(&[("src/a.td", ERROR)]);
    for (target, link) in [("..", "src/up"), ("src/a.td", "b.td"), ("absent.td", "c.td")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!(sandbox.findings(""), ["src/a.td:1 td-unknown-name"]);
}
