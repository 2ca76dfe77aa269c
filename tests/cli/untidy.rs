//! Tests realistic checkouts, which have lit tests, leftover files, generated files and missing dependencies.

use crate::sandbox::{ERROR, NONE, Sandbox, text};

const TARGET: &str = "class Register;\ninclude \"Registers.td\"\n";
const REGISTERS: &str = "def R0 : Register;\ndef R1 : Register;\n";

fn many_registers(prefix: &str) -> String {
    (0..12).map(|n| format!("def {prefix}{n} : Register;\n")).collect()
}

#[track_caller]
fn only_message(sandbox: &Sandbox, arguments: &str) -> String {
    let entries = sandbox.run(&format!("check --format json {arguments}")).entries();
    assert_eq!(entries.len(), 1, "{entries:#?}");
    text(&entries[0], "message").to_owned()
}

#[test]
fn cmake_names_the_root_although_a_wrapper_includes_it() {
    let sandbox = Sandbox::new(&[("Target.td", TARGET), ("Registers.td", REGISTERS)]);
    sandbox.write("Tables.td", format!("include \"Target.td\"\n{ERROR}"));
    assert_eq!(sandbox.findings("Registers.td"), ["Tables.td:2 td-unknown-name"]);
    sandbox.write("CMakeLists.txt", "# It's a comment (\r\nset(LLVM_TARGET_DEFINITIONS\r\n  \"Target.td\")\r\n");
    assert_eq!(sandbox.findings("Registers.td"), NONE);
}

#[test]
fn cmake_gives_include_folders() {
    let sandbox = Sandbox::new(&[("docs/Manual.td", "include \"Options.td\"\n"), ("driver/Options.td", "")]);
    assert_eq!(sandbox.findings("docs"), ["docs/Manual.td:1 td-unresolved-include"]);
    sandbox
        .write("docs/CMakeLists.txt", "tablegen(out.rst -I${CMAKE_CURRENT_SOURCE_DIR}/../driver SOURCE Manual.td)\n");
    assert_eq!(sandbox.findings("docs"), NONE);
}

#[test]
fn a_root_that_uses_the_file_beats_one_that_only_includes_it() {
    let sandbox = Sandbox::new(&[(".git/HEAD", ""), ("include/part.td", "def Used;\ndef Renamed;\n")]);
    sandbox.write("include/all.td", "include \"part.td\"\n");
    sandbox.write("lib/user.td", "include \"part.td\"\ndefvar both = [Used, Original];\n");
    assert_eq!(sandbox.findings("include/part.td"), ["lib/user.td:2 td-unknown-name"]);
}

#[test]
fn a_fragment_gets_one_note_and_a_small_file_its_error() {
    let sandbox = Sandbox::new(&[("Target.td", TARGET), ("Registers.td", REGISTERS)]);
    sandbox.write("Old.td", many_registers("X") + &"def : Gone;\n".repeat(30));
    sandbox.write("New.td", "def Y : Register;\n");
    assert_eq!(sandbox.findings(""), ["New.td:1 td-unknown-name", "Old.td:1 td-unincluded-file"]);
    sandbox.run("check Old.td").exits(0).prints("nothing includes this file").prints("Target.td");
    sandbox.write("tdlens.toml", "roots = [\"Old.td\"]\n");
    sandbox.run("check Old.td").exits(1);
}

#[test]
fn a_copy_is_never_the_root_of_healthy_files() {
    for copy in ["Info_BACKUP_123.td", "Info copy.td"] {
        let info = "include \"Registers.td\"\ndef SP : Register;\n";
        let target = TARGET.replace("Registers", "Info");
        let sandbox =
            Sandbox::new(&[("Target.td", &target), ("Info.td", info), ("Registers.td", REGISTERS), (copy, info)]);
        assert_eq!(sandbox.findings("Registers.td"), NONE);
        assert_eq!(sandbox.findings(""), [format!("{copy}:1 td-unincluded-file")]);
    }
}

#[test]
fn a_lit_test_takes_its_flags_from_its_run_line() {
    let test = "// RUN: llvm-tblgen -I %p/../far/away \\\n// RUN:   -DGOOD %s | FileCheck %s\n\
                // RUN: not llvm-tblgen %s\ninclude \"base.td\"\n#ifndef GOOD\ndef A : Missing;\n#endif\n";
    let sandbox = Sandbox::new(&[("test/a.td", test), ("far/away/base.td", "")]);
    assert_eq!(sandbox.findings("test"), NONE);
}

#[test]
fn the_parts_of_a_split_test_are_files_of_their_own() {
    let runs = ["one", "two"].map(|part| format!("// RUN: llvm-tblgen %t/{part}.td\n")).concat();
    let test = format!(
        "// RUN: split-file %s %t\n{runs}// RUN: not llvm-tblgen %t/bad.td\n//--- base.td\nclass C;\n\
         //--- one.td\ninclude \"base.td\"\ndef A : C;\ndef B;\n//--- bad.td\ndef (;\n\
         //--- two.td\ninclude \"base.td\"\ndef A : C;\n"
    );
    let sandbox = Sandbox::new(&[("a.td", &test)]);
    assert_eq!(sandbox.findings(""), NONE);
    sandbox.write("a.td", test + "defvar other = B;\n");
    assert_eq!(sandbox.findings(""), ["a.td:16 td-unknown-name"]);
}

#[test]
fn a_folder_check_leaves_out_tests_that_cannot_build_and_says_so() {
    let sandbox = Sandbox::new(&[
        ("fails.td", "// RUN: not llvm-tblgen %s 2>&1 | FileCheck %s\ninclude \"Inputs/wrong.td\"\n"),
        ("rewritten.td", "// RUN: sed s/@/x/ %s | llvm-tblgen\ndef @;\n"),
        ("Inputs/wrong.td", ERROR),
        ("good.td", "// RUN: llvm-tblgen %s\ndef A;\n"),
    ]);
    sandbox.run("check").exits(0).prints("Left out 2 lit tests");
    assert_eq!(sandbox.findings("fails.td"), ["Inputs/wrong.td:1 td-unknown-name"]);
}

#[test]
fn a_generated_include_is_a_note_until_a_build_has_it() {
    let sandbox = Sandbox::new(&[
        (".git/HEAD", ""),
        ("mlir/include/Omp/Ops.td", "include \"Omp/Made.td\"\ndef A : Made, Typo;\n"),
    ]);
    sandbox.write("mlir/include/Omp/CMakeLists.txt", "mlir_tablegen(Made.td --gen-directive-decl)\n");
    sandbox.run("check").exits(0).prints("is generated; build first");
    sandbox.write("build/CMakeCache.txt", "");
    sandbox.write("build/tools/mlir/include/Omp/Made.td", "class Made;\n");
    assert!(only_message(&sandbox, "mlir").contains("`Typo`"));
}

#[test]
fn a_file_included_twice_is_one_error_at_the_second_include() {
    let sandbox = Sandbox::new(&[("root.td", "include \"Target.td\"\ninclude \"Target.td\"\n"), ("Target.td", TARGET)]);
    sandbox.write("Registers.td", many_registers("R") + "multiclass M { def \"m\" # NAME; }\ndefm A : M;\n");
    assert_eq!(sandbox.findings(""), ["root.td:2 td-duplicate-name"]);
    sandbox.run("check").exits(1).prints("Target.td is included a second time");
}

#[test]
fn an_absent_dependency_is_summed_up_in_text_alone() {
    let sandbox = Sandbox::new(&[]);
    (0..4).for_each(|n| sandbox.write(format!("op{n}.td"), "include \"mlir/IR/OpBase.td\"\ndef A : Op;\n"));
    let run = sandbox.run("check").exits(1).prints("`mlir/` is missing, for 4 includes in 4 files").prints("-I DIR");
    assert_eq!(run.out.matches("cannot find").count(), 1);
    assert_eq!(sandbox.findings("").len(), 4);
}

#[test]
fn a_name_that_is_defined_later_says_where() {
    let sandbox = Sandbox::new(&[
        ("root.td", "def POP16r;\ndefvar x = NOT16r;\ninclude \"b.td\"\n"),
        ("b.td", "\ndef NOT16r;\n"),
    ]);
    assert!(only_message(&sandbox, "").starts_with("`NOT16r` is defined later, on line 2 of b.td"));
}

#[test]
fn an_unresolved_include_suggests_a_near_name() {
    let sandbox = Sandbox::new(&[("lib/Target/Registers.td", "")]);
    for typo in ["Target/Regsiters.td", "Traget/Registers.td", "Target/Registers.inc"] {
        sandbox.write("lib/root.td", format!("include \"{typo}\"\n"));
        assert!(only_message(&sandbox, "lib/root.td").ends_with("did you mean \"Target/Registers.td\"?"), "{typo}");
    }
}
