//! Which version of TableGen a root has.

use crate::sandbox::{NONE, Sandbox};

const SORT: &str = "defvar sorted = !sort(n, [2, 1], n);\n";
const ANGLED: &str = "class C { bits<4> b = 0; }\nlet b<1-0> = 1 in def x : C;\nlet b<3> = 1 in def y : C;\n";

fn checkout(version: u32) -> String {
    format!(
        "# LLVM_VERSION_MAJOR 3 was long ago.\nif(NOT DEFINED LLVM_VERSION_MAJOR)\r\n  set(LLVM_VERSION_MAJOR {version})\r\nendif()\n"
    )
}

#[test]
fn without_a_version_all_syntax_is_accepted() {
    assert_eq!(Sandbox::new(&[("a.td", &format!("{SORT}{ANGLED}"))]).findings(""), NONE);
}

#[test]
fn the_nearest_checkout_tells_the_version() {
    let sandbox = Sandbox::new(&[
        ("cmake/Modules/LLVMVersion.cmake", &checkout(19)),
        ("lib/a.td", SORT),
        ("next/cmake/Modules/LLVMVersion.cmake", &checkout(30)),
        ("next/lib/a.td", SORT),
    ]);
    assert_eq!(sandbox.findings(""), ["lib/a.td:1 td-newer-syntax"]);
    sandbox.run("records lib/a.td").exits(1).says("`!sort` needs LLVM 23 or later, and this is LLVM 19");
}

#[test]
fn an_include_folder_tells_the_version() {
    let sandbox = Sandbox::new(&[
        ("own/a.td", SORT),
        ("old/cmake/Modules/LLVMVersion.cmake", &checkout(22)),
        ("old/llvm/include/b.td", ""),
        ("installed/llvm/Config/llvm-config.h", "/* Major version */\n#define LLVM_VERSION_MAJOR 21\n"),
        ("new/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 23\n"),
    ]);
    assert_eq!(sandbox.findings("own/a.td -I old/llvm/include"), ["own/a.td:1 td-newer-syntax"]);
    assert_eq!(sandbox.findings("own/a.td -I installed -I new"), ["own/a.td:1 td-newer-syntax"]);
    assert_eq!(sandbox.findings("own/a.td -I new -I installed"), NONE);
}

#[test]
fn the_flag_comes_before_the_configuration_and_that_before_the_checkout() {
    let sandbox = Sandbox::new(&[("cmake/Modules/LLVMVersion.cmake", &checkout(22)), ("a.td", SORT)]);
    for value in ["23", "\"24\"", "\"23.1.0\""] {
        sandbox.write("tdlens.toml", format!("tablegen-version = {value}"));
        assert_eq!(sandbox.findings(""), NONE);
    }
    assert_eq!(sandbox.findings("--tablegen-version 22"), ["a.td:1 td-newer-syntax"]);
    sandbox.run("check --tablegen-version main").exits(2).says("expected a version of LLVM such as 24");
    sandbox.write("tdlens.toml", "\ntablegen-version = true");
    sandbox.run("check").exits(2).says("tdlens.toml:2: `tablegen-version`: expected a version");
}

#[test]
fn the_fix_puts_outer_bits_in_braces() {
    let sandbox = Sandbox::new(&[("a.td", ANGLED)]);
    assert_eq!(sandbox.findings("--tablegen-version 23"), ["a.td:2 td-removed-syntax", "a.td:3 td-removed-syntax"]);
    let before = sandbox.run("records a.td --tablegen-version 22").exits(0);
    sandbox.run("check --fix --tablegen-version 23").exits(0);
    assert_eq!(sandbox.run("records a.td --tablegen-version 23"), before);
}

#[test]
fn llvm_21_still_has_getop() {
    let sandbox = Sandbox::new(&[("a.td", "def op;\ndefvar d = !setop((? 1), !getop((op)));\n")]);
    assert_eq!(sandbox.findings("--tablegen-version 21"), NONE);
    assert_eq!(sandbox.findings("--tablegen-version 22"), ["a.td:2 td-removed-operator"; 2]);
}
