//! `records`, `signatures`, `explain` and `completions`.

use serde_json::json;

use crate::sandbox::{DXIL, ERROR, OPENCL, Sandbox, text};

#[test]
fn records_prints_json_or_nothing() {
    let sandbox =
        Sandbox::new(&[("a.td", "def A { int n = 1; }\ndump \"hello\";\n"), ("b.td", ERROR), ("dxil.td", DXIL)]);
    let run = sandbox.run("records a.td").exits(0).says("hello");
    assert_eq!([&run.json()["A"]["n"], &run.json()["A"]["!locs"]], [&json!(1), &json!(["a.td:1"])]);
    assert_eq!(sandbox.run("records b.td").exits(1).says("b.td:1:14").out, "");
    assert_eq!(sandbox.run("records dxil.td").exits(0).err, "");
}

#[test]
fn records_looks_in_the_working_folder_first() {
    let sandbox =
        Sandbox::new(&[("src/a.td", "include \"b.td\"\n"), ("src/b.td", "def Near;\n"), ("b.td", "def Here;\n")]);
    sandbox.run("records src/a.td").prints("Here");
    sandbox.run("records src/a.td -Isrc").prints("Here");
}

#[cfg(unix)]
#[test]
fn records_names_a_link_as_it_was_given() {
    let sandbox = Sandbox::new(&[("real.td", "def A;\n")]);
    std::os::unix::fs::symlink("real.td", sandbox.path("link.td")).unwrap();
    sandbox.run("records link.td").prints("\"link.td:1\"");
}

#[test]
fn an_included_file_leads_to_its_root() {
    let (schema, last) = DXIL.split_at(DXIL.find("def MakeDouble").unwrap());
    let sandbox = Sandbox::new(&[("root.td", &format!("{schema}include \"part.td\"\n")), ("part.td", last)]);
    sandbox.run("records part.td").exits(1).says("part.td is part of root.td");
    assert_eq!(declarations(&sandbox, "part.td"), ["declare double @dx.op.makeDouble(i32, i32, i32)"]);
}

#[track_caller]
fn declarations(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let entries = sandbox.run(&format!("signatures --format json {arguments}")).exits(0).entries();
    entries.iter().map(|each| text(each, "declaration").to_owned()).collect()
}

#[test]
fn signatures_of_dxil_can_be_filtered() {
    let sandbox = Sandbox::new(&[("dxil.td", DXIL)]);
    let float = "declare i1 @dx.op.isSpecialFloat.f32(i32, float)";
    sandbox.run("signatures dxil.td").exits(0).prints(float);
    assert_eq!(declarations(&sandbox, "dxil.td").len(), 7);
    assert_eq!(declarations(&sandbox, "dxil.td --name IsInf,Sin").len(), 4);
    assert_eq!(declarations(&sandbox, "dxil.td --name IsInf --dxil-version 1.1"), [float]);

    let missing = sandbox.run("signatures dxil.td --missing --format json").entries();
    assert_eq!(["Tan", "Sin"].map(|name| missing.iter().any(|each| each["record"] == name)), [true, false]);
    let first = &sandbox.run("signatures dxil.td --name IsInf --format json").json()[0];
    assert!(first["file"] == "dxil.td" && first["line"].as_u64() > Some(1), "{first}");
}

#[test]
fn signatures_of_dxil_say_what_is_wrong_and_what_has_no_test() {
    let sandbox = Sandbox::new(&[("dxil.td", DXIL)]);
    sandbox
        .run("signatures dxil.td --name MakeDouble")
        .exits(0)
        .prints("; tdlens check calls this wrong: `MakeDouble`");
    let entries = sandbox.run("signatures dxil.td --name MakeDouble --format json").json();
    assert_eq!(entries[0]["errors"][0], "dxil-missing-suffix");
    let run = sandbox.run("signatures dxil.td --name Sin --format lit").exits(0);
    assert_eq!(run.err, "note: no test for `Sin`: the record names no intrinsic for the test to call\n");
    sandbox.run("signatures dxil.td --name Absent --format lit").exits(0).says("no signature matches");
}

#[test]
fn a_version_that_a_spreadsheet_shortened_is_one_warning_at_its_line() {
    let table = include_str!("../../server/families/src/dxil/dxil-ops.tsv").replace("\t1.10\t", "\t1.1\t");
    let sandbox = Sandbox::new(&[("dxil.td", DXIL), ("ops.tsv", &table)]);
    let run = sandbox.run("check dxil.td --dxil-table ops.tsv").exits(1).prints("dxil-missing-suffix");
    assert_eq!(run.says("warning: ops.tsv:314: ").err.matches("turns 1.10 into 1.1").count(), 1);
    sandbox.run("signatures dxil.td --dxil-table ops.tsv").exits(0).says("turns 1.10 into 1.1");
}

#[test]
fn signatures_of_opencl_can_be_filtered() {
    let sandbox = Sandbox::new(&[("cl.td", OPENCL)]);
    let all = declarations(&sandbox, "cl.td");
    let halves = declarations(&sandbox, "cl.td --type half");
    assert!(!halves.is_empty() && halves.len() < all.len() && halves.iter().all(|each| each.contains("half")));
    let without = declarations(&sandbox, "cl.td --cl-ext -cl_khr_fp16");
    assert!(!without.is_empty() && without.len() < all.len());
    assert_eq!(declarations(&sandbox, "cl.td --cl-std CL1.2"), declarations(&sandbox, "cl.td --cl-std 1.2"));
    sandbox.run("signatures cl.td --name absent").exits(0).says("no signature matches");
}

#[test]
fn signatures_says_why_there_are_none() {
    let sandbox =
        Sandbox::new(&[("plain.td", "def A;\n"), ("broken.td", &format!("{DXIL}{ERROR}")), ("cl.td", OPENCL)]);
    sandbox.run("signatures plain.td").exits(2).says("no table of DXIL operations, OpenCL builtins or HLSL builtins");
    assert_eq!(sandbox.run("signatures broken.td").exits(1).says("td-unknown-name").out, "");
    sandbox.run("signatures cl.td --missing").exits(2).says("this one is OpenCL");
    sandbox.run("signatures cl.td --cl-std 1.7").exits(2).says("expected one of 1.0, 1.1, 1.2, 2.0, 3.0, 3.1");
}

#[test]
fn explain_describes_and_lists() {
    let sandbox = Sandbox::new(&[]);
    sandbox.run("explain td-duplicate-macro").exits(0).prints("# td-duplicate-macro (warning)\n").prints("## Bad");
    sandbox.run("explain").exits(0).prints("A macro is defined twice.").prints("\nopencl-");
    assert!(sandbox.run("explain dxil").exits(0).out.lines().all(|line| line.starts_with("dxil-")));
    sandbox.run("explain nonsense").exits(2).says("unknown rule");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Sandbox::new(&[]).run(&format!("completions {shell}")).exits(0).prints("write-baseline");
    }
}

#[test]
fn the_manual_has_every_flag() {
    let manual = std::fs::read_to_string(crate::sandbox::repository().join("docs/command-line.md")).unwrap();
    for command in ["check", "signatures", "records", "lsp"] {
        let help = Sandbox::new(&[]).run(&format!("{command} --help")).exits(0).out;
        let flags = help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help");
        flags.for_each(|flag| assert!(manual.contains(flag), "{command} {flag}"));
    }
}

#[test]
fn a_lit_test_is_for_dxil_only() {
    let sandbox = Sandbox::new(&[("dxil.td", DXIL), ("opencl.td", OPENCL)]);
    sandbox.run("signatures dxil.td --format lit").exits(0).says("no test for `IsInf`");
    sandbox.run("signatures opencl.td --format lit").exits(2).says("are for DXIL tables");
}
