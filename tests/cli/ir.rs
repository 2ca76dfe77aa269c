//! `tdlens check` on LLVM IR.

use crate::llvm::checkout;
use crate::sandbox::{DXIL, NONE, Run, Sandbox, tdlens, text};

const SHADER: &str = include_str!("../../examples/shader.ll");
const FOUND: [&str; 1] = ["a.ll:6 dxil-call-suffix"];
const MAKE_DOUBLE: &str =
    "; RUN: opt %s | FileCheck %s\n; CHECK: call double @dx.op.makeDouble(i32 101, i32 %a, i32 %b)\n";

#[test]
fn a_named_file_needs_no_flag_and_a_folder_does() {
    let sandbox = Sandbox::new(&[("a.ll", SHADER), ("other.ll", "not IR at all {"), ("a.td", "def A;")]);
    assert_eq!(
        (sandbox.findings("a.ll other.ll"), sandbox.findings("--ir")),
        (FOUND.map(String::from).into(), FOUND.map(String::from).into())
    );
    assert_eq!(sandbox.findings(""), NONE);
    sandbox.run("check --ir").exits(1).prints("Checked 1 file in 1 root, and the dx.op calls of 1 file: 1 error.");
    assert_eq!(sandbox.run("check a.ll --format json").entries()[0]["record"], "IsInf");
    sandbox.run("check a.ll --format sarif").exits(1).prints("dxil-call-suffix");
    sandbox.run("check a.ll --format github").exits(1).prints("::error file=a.ll,line=6");
    for command in ["show", "signatures", "diff"] {
        sandbox.run(&format!("{command} a.ll")).exits(2).says("a.ll is LLVM IR, which only `tdlens check` reads");
    }
}

#[test]
fn a_test_that_expects_an_error_is_checked_only_if_the_user_names_it() {
    let sandbox = Sandbox::new(&[("a.ll", &format!("{SHADER}; RUN: not opt %s 2>&1 | FileCheck %s\n"))]);
    for arguments in ["--ir", "--all-roots a.ll"] {
        sandbox.run(&format!("check {arguments}")).exits(0).prints("Left out 1 lit test");
    }
    assert_eq!(sandbox.findings("a.ll"), FOUND);
}

#[test]
fn changed_takes_the_changed_files_of_ir() {
    let sandbox = Sandbox::new(&[("old.ll", SHADER), ("a.ll", "")]);
    sandbox.commit();
    sandbox.write("a.ll", SHADER);
    assert_eq!(sandbox.findings("--changed HEAD"), NONE);
    assert_eq!(sandbox.findings("--changed HEAD --ir"), FOUND);
    assert_eq!(sandbox.findings("--changed HEAD a.ll old.ll"), FOUND);
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let mended = SHADER.replace("Float.i1", "Float.f32");
    let ways: [fn(&str) -> String; 3] =
        [|it| it.replace('\n', "\r\n"), |it| it.replace('\n', "\r"), |it| format!("\u{feff}{it}")];
    for save in ways {
        let sandbox = Sandbox::new(&[("a.ll", &save(&SHADER.replace("\r\n", "\n")))]);
        assert_eq!(sandbox.findings("--ir"), FOUND);
        sandbox.run("check a.ll --fix").exits(1);
        sandbox.run("check a.ll --fix --unsafe-fixes").exits(0);
        assert_eq!(sandbox.read("a.ll"), save(&mended.replace("\r\n", "\n")));
    }
    let sandbox = Sandbox::new(&[]);
    sandbox.write("a.ll", [SHADER.as_bytes(), b"; caf\xe9\n"].concat());
    assert_eq!(sandbox.findings("--ir"), FOUND);
    sandbox.write("a.ll", Vec::from_iter(format!("\u{feff}{SHADER}").encode_utf16().flat_map(u16::to_le_bytes)));
    sandbox.run("check --ir").exits(1).prints("the file is UTF-16");
}

#[test]
fn comments_baselines_and_settings_silence_a_finding() {
    let comment = "; tdlens: ignore[dxil-call-suffix]";
    let silenced = [
        SHADER.replace("  %infinite =", &format!("  {comment} On purpose.\n\n  ; More.\n  %infinite =")),
        SHADER.replace("%sine)", &format!("%sine) {comment}")),
        format!("{SHADER}; tdlens: ignore-file[dxil-call]\n"),
        MAKE_DOUBLE.replace("; CHECK", &format!("{comment}\n; CHECK")),
    ];
    for text in silenced {
        assert_eq!(Sandbox::new(&[("a.ll", &text)]).findings("a.ll"), NONE, "{text}");
    }
    let sandbox = Sandbox::new(&[("a.ll", &SHADER.replace("%x)\n", &format!("%x) {comment}\n")))]);
    assert_eq!(sandbox.findings("a.ll"), ["a.ll:5 td-unused-suppression", FOUND[0]]);

    sandbox.write("a.ll", SHADER);
    sandbox.run("check --ir --write-baseline base.json").exits(0);
    sandbox.write("a.ll", format!("\n{SHADER}"));
    assert_eq!(sandbox.findings("--ir --baseline base.json"), NONE);
    sandbox.write("tdlens.toml", "exclude = [\"a.ll\"]\n");
    assert_eq!(sandbox.findings("--ir"), NONE);
}

#[test]
fn in_a_checkout_a_finding_leads_to_the_record_and_says_whether_that_is_wrong_too() {
    let table = "llvm/lib/Target/DirectX/DXIL.td";
    let files = [("llvm/include/llvm/empty.h", ""), (table, DXIL), ("t/a.ll", SHADER), ("t/b.ll", MAKE_DOUBLE)];
    let found = Sandbox::new(&files).run("check t --ir --format json").exits(1).entries();
    let places = Vec::from_iter(found.iter().map(|it| (text(&it["related"][0], "file"), &it["related"][0]["line"])));
    assert_eq!(places, [(table, &52.into()), (table, &79.into())]);
    let blames_record = Vec::from_iter(found.iter().map(|it| text(it, "message").contains("has the same mistake")));
    assert_eq!(blames_record, [false, true]);
}

#[test]
fn ir_may_be_larger_than_tablegen() {
    let sandbox =
        Sandbox::new(&[("a.ll", &format!("{SHADER}{}", "; filler, and a long line of it\n".repeat(500_000)))]);
    assert_eq!(sandbox.findings("a.ll"), FOUND);
}

#[test]
fn signatures_takes_the_names_of_ir() {
    let sandbox = Sandbox::new(&[("a.td", DXIL)]);
    for (name, record) in [("13", "Sin"), ("dx.op.isSpecialFloat", "IsInf"), ("@dx.op.makeDouble.f64", "MakeDouble")] {
        let found = sandbox.run(&format!("signatures a.td --format json --name {name}")).entries();
        assert!(!found.is_empty() && found.iter().all(|it| it["record"] == record), "{name}: {found:?}");
    }
    sandbox.run("signatures a.td --missing --name 162").prints("@dx.op.dot2AddHalf.f32");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn generated_tests_have_only_the_mistakes_of_their_records() {
    check_generated_tests("llvm-21", &["Dot2AddHalf"]);
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn generated_tests_of_a_development_branch_are_clean() {
    check_generated_tests("llvm-24", &[]);
}

/// Checks the lit test that `signatures` generates for one LLVM version. `wrong` names the operations whose records
/// give invalid calls.
fn check_generated_tests(version: &str, wrong: &[&str]) {
    let folder = checkout().with_file_name(version);
    let run =
        |flags: &str| Run::of(&mut tdlens(&folder, &format!("signatures llvm/lib/Target/DirectX/DXIL.td {flags}")));
    let test = run("--format lit").exits(0).out;
    let found = |test: &str| Sandbox::new(&[("a.ll", test)]).run("check --ir --format json").entries();
    assert_eq!(Vec::from_iter(found(&test).iter().map(|it| text(it, "record"))), wrong);
    // With every function misspelled, each call has a finding. This shows that no call is skipped.
    assert!(found(&test.replace("@dx.op.", "@dx.op.x")).len() >= test.matches("@dx.op.").count());
    let by_intrinsic = run("--format json --name llvm.dx.dot2add").entries();
    assert_eq!(by_intrinsic[0]["record"], "Dot2AddHalf");
}
