//! Exit codes, flags and bad input.

use std::process::Stdio;

use crate::sandbox::{ERROR, NONE, Run, Sandbox, WARNING};

#[test]
fn exit_code_follows_the_worst_finding() {
    let sandbox = Sandbox::new(&[("clean.td", "def A;\n"), ("warning.td", WARNING), ("error.td", ERROR)]);
    assert_eq!(sandbox.run("check clean.td --deny-warnings").exits(0).out, "Checked 1 file in 1 root: no findings.\n");
    sandbox.run("check warning.td").exits(0);
    sandbox.run("check warning.td --deny-warnings").exits(1);
    sandbox.run("check error.td").exits(1);
    assert!(sandbox.run("check").exits(1).out.ends_with("Checked 3 files in 3 roots: 1 error, 1 warning.\n"));
}

#[test]
fn what_cannot_be_done_exits_with_2() {
    let sandbox = Sandbox::new(&[("a.td", "def A;\n")]);
    for command in ["check", "records", "signatures"] {
        sandbox.run(&format!("{command} absent.td")).exits(2).says("cannot read absent.td");
        sandbox.run(&format!("{command} a.td -DA=1")).exits(2).says("not a macro name");
    }
    sandbox.run("records .").exits(2).says("it is a folder");
    sandbox.run("check --select td-syntax-eror").exits(2).says("did you mean `td-syntax-error`?");
    sandbox.run("check --unsafe-fixes").exits(2);
    sandbox.run("check --diff --format json").exits(2);
    sandbox.run("check --opencl-header absent.h").exits(2).says("absent.h: cannot read the OpenCL header");
    sandbox.run("").exits(2).says("Usage");
}

#[test]
fn takes_flags_as_llvm_tblgen_does() {
    let source = "include \"shapes.td\"\n#ifndef ROUND\ndef Square : Missing;\n#endif\ndef Circle : Shape;\n";
    let sandbox = Sandbox::new(&[("src/a.td", source), ("lib/shapes.td", "class Shape;\n")]);
    assert_eq!(sandbox.findings("src/a.td -DROUND"), ["src/a.td:1 td-unresolved-include"]);
    assert_eq!(sandbox.findings("src/a.td -Ilib"), ["src/a.td:3 td-unknown-name"]);
    assert_eq!(sandbox.findings("src/a.td -Ilib -DROUND"), NONE);
    assert_eq!(sandbox.findings("-I lib -D ROUND src/a.td"), NONE);
}

#[test]
fn selects_and_ignores_rules() {
    let sandbox = Sandbox::new(&[("a.td", &format!("{WARNING}{ERROR}"))]);
    let (warning, error) = ("a.td:2 td-duplicate-macro", "a.td:3 td-unknown-name");
    assert_eq!(sandbox.findings("--ignore td-duplicate-macro"), [error]);
    assert_eq!(sandbox.findings("--select dxil,opencl-*"), [error]);
    assert_eq!(sandbox.findings("--ignore all --select td-duplicate-macro"), [warning]);
    assert_eq!(sandbox.findings("--select td --ignore td-unknown-name"), [warning]);
}

#[test]
fn a_folder_without_tablegen_is_no_error() {
    Sandbox::new(&[("a.txt", ERROR)]).run("check").exits(0).prints("no TableGen file");
}

#[test]
fn an_unreadable_file_does_not_hide_the_others() {
    let sandbox = Sandbox::new(&[("a.td", ERROR)]);
    std::fs::File::create(sandbox.path("huge.td")).unwrap().set_len(1 << 30).unwrap();
    sandbox.run("check").exits(2).prints("td-unknown-name").says("huge.td: it is larger than the limit of 12 MiB");
}

#[test]
fn files_as_users_save_them_give_the_same_findings() {
    let sandbox = Sandbox::new(&[]);
    for (ending, comment) in [("\r\n", &b"\t"[..]), ("\r", b""), ("\n", b"caf\xe9"), ("\n", "\u{1f600}".as_bytes())] {
        let rest = format!("\n{WARNING}{ERROR}").replace('\n', ending);
        sandbox.write("a.td", [b"// ", comment, rest.as_bytes()].concat());
        assert_eq!(sandbox.findings(""), ["a.td:3 td-duplicate-macro", "a.td:4 td-unknown-name"]);
        sandbox.run("check").exits(1).prints("a.td:4:14").prints("4 | def Broken : Missing;\n");
    }
    sandbox.write("a.td", b"\xff\xfed\0e\0f\0 \0A\0;\0");
    sandbox.run("check").exits(1).prints("UTF-16");
}

#[test]
fn every_start_of_a_file_is_drawn_in_every_format() {
    let source =
        "\u{feff}class A<int n = 1> {\r\n\tcode c = [{ \u{e9}\u{301} }]; /* \u{4e16} */\n}\n#ifdef X\ndef : A<\"\0\">;";
    let sandbox = Sandbox::new(&[]);
    (0..=source.len()).for_each(|end| sandbox.write(format!("{end}.td"), &source.as_bytes()[..end]));
    for format in ["text", "json", "sarif", "github"] {
        sandbox.run(&format!("check --format {format}")).exits(1);
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nested = |depth| format!("defvar x = {}1{};\n", "!add(1, ".repeat(depth), ")".repeat(depth));
    let sandbox = Sandbox::new(&[("allowed.td", &nested(490)), ("refused.td", &nested(100_000))]);
    assert_eq!(sandbox.findings(""), ["refused.td:1 td-input-too-large"]);
    sandbox.run("check").exits(1).prints("refused.td:1:");
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let sandbox = Sandbox::new(&[("a.td", ERROR), ("b.td", "def B;\n")]);
    for (arguments, code) in [("check", 1), ("check --format sarif", 1), ("records b.td", 0), ("completions zsh", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(Run::of(sandbox.command(arguments).stdout(writer).stderr(Stdio::piped())).exits(code).err, "");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_failure() {
    let sandbox = Sandbox::new(&[("a.td", "def A;\n")]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(sandbox.command("records a.td").stdout(full)).exits(2).says("cannot write the output");
}
