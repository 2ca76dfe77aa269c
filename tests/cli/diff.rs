//! `tdlens diff`: the sides that it reads from Git, and what it prints.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::json;

use crate::llvm::checkout;
use crate::sandbox::{ERROR, NONE, OPENCL, Run, Sandbox, text};

const SHARED: &str = "class Reg<int n> {\n  int Number = n;\n  int Size = 32;\n}\n";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new(&[
        ("include/shared.td", SHARED),
        ("a/a.td", "include \"shared.td\"\ninclude \"part.td\"\ndef A : Reg<1>;\n"),
        ("a/part.td", "def : Reg<10>;\ndef : Reg<11>;\ndef : Reg<12>;\n"),
        ("b/b.td", "include \"shared.td\"\ndef B : Reg<2>;\n"),
        ("c/c.td", ERROR),
    ]);
    sandbox.commit();
    sandbox
}

/// Lists the entries of a diff as `change file:line`.
#[track_caller]
fn entries(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let all = sandbox.run(&format!("diff --format json {arguments}")).exits(0).entries();
    all.iter()
        .map(|it| format!("{} {}:{}", text(it, "change"), text(it, "file").replace('\\', "/"), it["line"]))
        .collect()
}

#[test]
fn a_refactoring_is_no_change() {
    let sandbox = repository();
    assert_eq!(sandbox.run("diff --exit-code").exits(0).out, "no change\n");
    sandbox.write(
        "include/shared.td",
        format!("// Registers.\r\ndefvar word = 32;\r\n{}", SHARED.replace("= 32", "= word")),
    );
    assert_eq!(sandbox.run("diff --exit-code").exits(0).out, "no change\n");
}

#[test]
fn json_has_each_record_of_each_root_that_includes_the_file() {
    let sandbox = repository();
    sandbox.write("include/shared.td", SHARED.replace("32", "64"));
    let all = sandbox.run("diff --format json --exit-code").exits(1).entries();
    let field =
        json!({ "name": "Size", "old": "32", "new": "64", "parts": [], "file": "include/shared.td", "line": 3 });
    let expected = json!({
        "root": "b/b.td", "kind": "record", "change": "changed", "name": "B", "file": "b/b.td", "line": 2, "fields": [field]
    });
    assert_eq!((all.len(), &all[4]), (5, &expected));
    assert_eq!(entries(&sandbox, "b/b.td"), ["changed b/b.td:2"]);
    sandbox.run("diff").exits(0).prints("5 records changed\n\n=== a/a.td\n\n4 records changed");
}

#[test]
fn files_may_be_added_deleted_and_renamed() {
    let sandbox = repository();
    fs::rename(sandbox.path("b/b.td"), sandbox.path("b/moved.td")).unwrap();
    fs::remove_file(sandbox.path("a/part.td")).unwrap();
    sandbox.write("a/piece.td", "def : Reg<10>;\ndef : Reg<21>;\ndef : Reg<12>;\n");
    sandbox.write("a/a.td", sandbox.read("a/a.td").replace("part", "piece"));
    assert_eq!(entries(&sandbox, ""), ["changed a/piece.td:2"]);
    sandbox.commit();

    fs::remove_dir_all(sandbox.path("b")).unwrap();
    sandbox.write("d/d.td", "include \"../a/a.td\"\n\n\ndef D : Reg<4>;\n");
    sandbox.write("tdlens.toml", "include-dirs = [\"a\"]\nexclude = [\"c\"]\n");
    assert_eq!(entries(&sandbox, ""), ["removed b/moved.td:2", "added d/d.td:4"]);
    assert_eq!(entries(&sandbox, "b/moved.td"), ["removed b/moved.td:2"]);
}

#[test]
fn a_deleted_root_does_not_take_the_records_that_another_root_has() {
    let sandbox = repository();
    sandbox.write("b/b.td", "include \"shared.td\"\ndef B : Reg<2>;\ndef Own : Reg<3>;\n");
    sandbox.write("b/twin.td", "include \"shared.td\"\ninclude \"../a/part.td\"\ndef Twin : Reg<3>;\n");
    sandbox.commit();
    fs::remove_file(sandbox.path("b/twin.td")).unwrap();
    assert_eq!(entries(&sandbox, ""), ["removed b/twin.td:3"]);

    fs::remove_file(sandbox.path("b/b.td")).unwrap();
    sandbox.write("a/a.td", sandbox.read("a/a.td") + "def B : Reg<2>;\n");
    assert_eq!(entries(&sandbox, ""), ["added a/a.td:4", "removed b/b.td:3", "removed b/twin.td:3"]);
}

#[test]
fn names_and_kinds_filter_the_report_and_the_exit_code() {
    let sandbox = repository();
    sandbox.write("a/part.td", "def : Reg<11>;\ndef : Reg<12>;\ndef : Reg<10>;\n");
    let moved = sandbox.run("diff --exit-code --format json").exits(1).entries();
    assert_eq!((moved.len(), text(&moved[0], "kind"), &moved[0]["line"]), (1, "order", &json!(3)));
    assert_eq!(sandbox.run("diff --exit-code --ignore-order").exits(0).out, "no change\n");
    assert_eq!(sandbox.run("diff --exit-code --kind record").exits(0).out, "the filters leave out all changes\n");

    sandbox.write("b/b.td", sandbox.read("b/b.td").replace("<2>", "<3>"));
    assert_eq!(entries(&sandbox, "--kind record,order"), ["changed a/part.td:3", "changed b/b.td:2"]);
    assert_eq!(entries(&sandbox, "--kind order"), ["changed a/part.td:3"]);
    assert_eq!(entries(&sandbox, "--name A,B*"), ["changed b/b.td:2"]);
    assert_eq!(entries(&sandbox, "--name Reg"), ["changed a/part.td:3"]);
    sandbox.run("diff --exit-code --ignore-order").exits(1);
    sandbox.run("diff --name [").exits(2).says("unclosed character class");
}

#[test]
fn two_revisions_are_compared_whatever_the_work_tree_holds() {
    let sandbox = repository();
    sandbox.write("a/part.td", sandbox.read("a/part.td") + "def New : Reg<13>;\n");
    sandbox.commit();
    assert_eq!(entries(&sandbox, ""), NONE);
    fs::remove_dir_all(sandbox.path("include")).unwrap();
    fs::remove_file(sandbox.path("a/a.td")).unwrap();
    let index = fs::read(sandbox.path(".git/index")).unwrap();
    assert_eq!(entries(&sandbox, "--base HEAD~1 --head HEAD"), ["added a/part.td:4"]);
    assert_eq!(entries(&sandbox, "--base HEAD --head HEAD~1 a/part.td"), ["removed a/part.td:4"]);
    assert_eq!(fs::read(sandbox.path(".git/index")).unwrap(), index);
}

#[test]
fn an_ignored_include_serves_both_sides_and_one_with_another_extension_counts() {
    let root = "include \"build/made.td\"\ninclude \"list.inc\"\n";
    let sandbox =
        Sandbox::new(&[(".gitignore", "build\n"), ("build/made.td", "class C;"), ("a.td", root), ("list.inc", "")]);
    sandbox.commit();
    sandbox.write("list.inc", "def X : C;\n");
    assert_eq!(entries(&sandbox, ""), ["added list.inc:1"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_as_it_was() {
    let sandbox =
        Sandbox::new(&[("a.td", "include \"in/x.td\"\n"), ("one/x.td", "def X;\n"), ("two/x.td", "def Y;\n")]);
    std::os::unix::fs::symlink("one", sandbox.path("in")).unwrap();
    sandbox.commit();
    fs::remove_file(sandbox.path("in")).unwrap();
    std::os::unix::fs::symlink("two", sandbox.path("in")).unwrap();
    assert_eq!(entries(&sandbox, "a.td"), ["added two/x.td:1", "removed one/x.td:1"]);
}

#[test]
fn it_says_why_it_cannot_compare() {
    let sandbox = repository();
    Sandbox::new(&[("a.td", "")]).run("diff").exits(2).says("not a git repository");
    sandbox.run("diff --base nonesuch").exits(2).says("Git knows no revision `nonesuch`");
    sandbox.run("diff nothing.td").exits(2).says("nothing.td exists on neither side");
    sandbox.write("b/b.td", ERROR);
    sandbox.write("c/c.td", "def Mended;\n");
    let run = sandbox.run("diff").exits(2).says("b/b.td has TableGen errors in the work tree: b/b.td:1: ");
    assert_eq!(run.says("c/c.td has TableGen errors in HEAD").out, "");
}

#[test]
fn overloads_are_grouped_by_function() {
    let sandbox = Sandbox::new(&[("a.td", &OPENCL.replace("Double, Half]", "Double]"))]);
    sandbox.commit();
    sandbox.write("a.td", OPENCL.replace("let MinVersion = CL12", "let MinVersion = CL20"));
    let run = sandbox.run("diff").prints("`Reals` gained `Half`: 53 overloads of `cos`, `sin`, `sqrt`, … added (a.td:");
    let run =
        run.prints("`popcount`: 12 overloads changed (a.td:").prints("- min_version = 1.2\n+ min_version = 2.0\n");
    assert!(!run.out.contains("record"), "{}", run.out);
    sandbox.run("diff --format markdown").prints("<details><summary>Signatures (2)</summary>\n\n```diff\n");
}

#[test]
fn source_text_stays_text() {
    let sandbox = repository();
    sandbox.write("b/b.td", "def \"\x1b[2J\\n::error::x\" { string s = \"##[error]\"; }\n");
    for format in ["text", "json", "markdown"] {
        let out = sandbox.run(&format!("diff --format {format}")).exits(0).out;
        assert!(!out.contains('\x1b') && !out.contains("\n::") && !out.contains("##["), "{out}");
    }
}

/// The names and declarations that the second version adds, and those that it removes.
fn signature_changes(versions: [&str; 2], folders: &[&str], root: &str) -> [BTreeSet<(String, String)>; 2] {
    let sandbox = Sandbox::new(&[]);
    for version in versions {
        for folder in folders {
            _ = fs::remove_dir_all(sandbox.path(folder));
            sandbox.copy(&checkout().with_file_name(version).join(folder), folder);
        }
        sandbox.commit();
    }
    let mut all = sandbox.run(&format!("diff --base HEAD~1 --format json {root}")).exits(0).entries();
    all.retain(|entry| entry["kind"] == "signature");
    ["added", "removed"].map(|change| {
        let entries = all.iter().filter(|entry| entry["change"] == change);
        entries.map(|entry| (text(entry, "name").into(), text(entry, "declaration").into())).collect()
    })
}

fn gained_and_lost<T: Ord + Clone>([old, new]: [BTreeSet<T>; 2]) -> [BTreeSet<T>; 2] {
    [&new - &old, &old - &new]
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn dxil_changes_as_the_expected_declarations_do() {
    let expected = ["20", "21"].map(|version| {
        let table = fs::read_to_string(
            crate::sandbox::repository().join(format!("server/families/src/dxil/tests/expected/dxil-{version}.tsv")),
        )
        .unwrap();
        table.lines().filter_map(|line| line.split_once('\t')).map(|(name, it)| (name.into(), it.into())).collect()
    });
    let folders = ["llvm/include", "llvm/lib/Target/DirectX"];
    let found = signature_changes(["llvm-20", "llvm-21"], &folders, "llvm/lib/Target/DirectX/DXIL.td");
    assert!(found.iter().all(|set| !set.is_empty()));
    assert_eq!(found, gained_and_lost(expected));
}

#[test]
#[ignore = "needs TDLENS_LLVM and clang-tblgen-22"]
fn opencl_changes_as_the_headers_of_clang_tblgen_do() {
    let (versions, root) = (["llvm-19", "llvm-21"], "clang/lib/Sema/OpenCLBuiltins.td");
    let bare = |prototype: &str| -> String {
        let words = prototype.trim_end_matches(';').split_whitespace();
        words.filter(|word| !["__ovld", "__cnfn", "__purefn", "__conv"].contains(word)).collect()
    };
    let expected = versions.map(|version| {
        let table = checkout().with_file_name(version).join(root);
        let header = Run::of(Command::new("clang-tblgen-22").arg("--gen-clang-opencl-builtin-header").arg(table)).out;
        header.lines().filter(|line| line.contains(" __ovld ") && !line.starts_with('#')).map(bare).collect()
    });
    let found = signature_changes(versions, &["clang/lib/Sema"], root);
    assert!(!found[0].is_empty());
    assert_eq!(found.map(|set| set.iter().map(|it| bare(&it.1)).collect::<BTreeSet<_>>()), gained_and_lost(expected));
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn in_x86_one_pattern_is_one_record_and_a_renamed_class_one_entry() {
    let sandbox = Sandbox::new(&[]);
    ["llvm/include", "llvm/lib/Target/X86"].iter().for_each(|folder| sandbox.copy(&checkout().join(folder), folder));
    sandbox.commit();
    let file = "llvm/lib/Target/X86/X86InstrCompiler.td";
    let before = sandbox.read(file);
    sandbox.write(file, format!("def : Pat<(i32 12345), (MOV32ri 12345)>;\n{before}"));
    assert_eq!(entries(&sandbox, ""), [format!("added {file}:1")]);

    sandbox.write(file, before);
    for entry in fs::read_dir(sandbox.path("llvm/lib/Target/X86")).unwrap() {
        let path = entry.unwrap().path();
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("X86Inst<", "X86Instruction<")).unwrap();
    }
    sandbox.run("diff").prints("class `X86Inst` renamed to `X86Instruction`, in ").prints("1 class renamed\n\n");
}
