//! `tdlens fmt`.

use std::fs::{self, File};

use tdlens_analysis::project::{Overrides, Project, Search};
use tdlens_syntax::tokens;

use crate::llvm::checkout;
use crate::sandbox::{Run, Sandbox};

const UNTIDY: &str = "def a:B{\r\nint x=1;\r\n}";
const TIDY: &str = "def a : B {\r\n  int x = 1;\r\n}\r\n";

#[test]
fn it_rewrites_a_folder_but_for_what_is_excluded() {
    let sandbox = Sandbox::new(&[
        ("a.td", UNTIDY),
        ("b/b.td", TIDY),
        ("old.td", UNTIDY),
        ("tdlens.toml", "exclude = [\"old.td\"]"),
    ]);
    assert_eq!(sandbox.run("fmt --check").exits(1).says("1 of 2 files would change").out, "a.td\n");
    sandbox.run("fmt --diff").exits(1).prints("-int x=1;\r\n").prints("+  int x = 1;\r\n");
    assert_eq!(sandbox.read("a.td"), UNTIDY);
    sandbox.run("fmt").exits(0);
    assert_eq!([sandbox.read("a.td"), sandbox.read("old.td")], [TIDY, UNTIDY]);
    sandbox.run("fmt --check").exits(0);
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = Sandbox::new(&[("a.td", UNTIDY)]);
    let piped = |arguments| Run::of(sandbox.command(arguments).stdin(File::open(sandbox.path("a.td")).unwrap()));
    assert_eq!(piped("fmt -"), Run { code: 0, out: TIDY.into(), err: String::new() });
    piped("fmt --check -").exits(1);
    piped("fmt - a.td").exits(2);
}

#[test]
fn changed_touches_only_the_lines_that_differ() {
    let sandbox = Sandbox::new(&[("a.td", "def a:B;\ndef b:B;\n"), ("same.td", UNTIDY)]);
    sandbox.commit();
    sandbox.write("a.td", "def a:B;\r\ndef added:B;\r\ndef b:B;\r\n");
    sandbox.write("new.td", UNTIDY);
    sandbox.run("fmt --changed HEAD").exits(0);
    assert_eq!(
        ["a.td", "same.td", "new.td"].map(|it| sandbox.read(it)),
        ["def a:B;\r\ndef added : B;\r\ndef b:B;\r\n", UNTIDY, TIDY]
    );
}

#[test]
fn a_syntax_error_exits_1_and_another_encoding_2() {
    let sandbox = Sandbox::new(&[("a.td", "def a:B;\ndef b:;\n")]);
    sandbox.run("fmt").exits(1).says("a.td:2:");
    assert_eq!(sandbox.read("a.td"), "def a : B;\ndef b:;\n");
    sandbox.write("latin.td", b"def a:B; // \xe9\n");
    sandbox.run("fmt latin.td").exits(2).says("cannot format latin.td: it is not UTF-8");
    assert_eq!(fs::read(sandbox.path("latin.td")).unwrap(), b"def a:B; // \xe9\n");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn llvm_changes_little_and_only_once() {
    let (checkout, mut lines, mut changed) = (checkout(), 0, 0);
    let sandbox = Sandbox::copy_of(&checkout);
    sandbox.run("fmt").exits(0);
    sandbox.run("fmt --check").exits(0);
    for file in Project::new(Overrides::default()).files_in(&checkout, &Search::quiet()) {
        let [old, new] = [file.clone(), sandbox.path(file.strip_prefix(&checkout).unwrap())]
            .map(|it| fs::read_to_string(it).unwrap());
        let words =
            |text: &str| Vec::from_iter(tokens(text).map(|token| text[token.span.range()].trim_end().to_owned()));
        assert!(words(&old) == words(&new), "{}", file.display());
        lines += old.lines().count();
        changed += old.lines().zip(new.lines()).filter(|(old, new)| old != new).count();
    }
    assert!(changed > 0 && changed * 20 <= lines, "{changed} of {lines}");
}

#[test]
#[ignore = "needs TDLENS_LLVM"]
fn the_tables_get_their_indentation_back() {
    for file in ["llvm/lib/Target/DirectX/DXIL.td", "clang/lib/Sema/OpenCLBuiltins.td"] {
        let old = fs::read_to_string(checkout().join(file)).unwrap();
        let sandbox =
            Sandbox::new(&[("a.td", &String::from_iter(old.lines().map(|line| format!("{}\n", line.trim_start()))))]);
        sandbox.run("fmt").exits(0);
        let (new, indent) = (sandbox.read("a.td"), |line: &str| line.len() - line.trim_start().len());
        let is_statement =
            |line: &str| indent(line) > 0 && tokens(line).next().is_some_and(|token| token.kind.is_keyword());
        let pairs = Vec::from_iter(old.lines().zip(new.lines()).filter(|(old, _)| is_statement(old)));
        let restored = pairs.iter().filter(|(old, new)| indent(old) == indent(new)).count();
        assert!(restored * 100 >= pairs.len() * 85, "{file}: {restored} of {}", pairs.len());
    }
}
