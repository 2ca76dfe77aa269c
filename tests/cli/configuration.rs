//! `tdlens.toml`.

use crate::sandbox::{DXIL, ERROR, NONE, Run, Sandbox, WARNING};

#[test]
fn paths_start_from_the_configuration() {
    let source = "include \"shapes.td\"\n#ifndef ROUND\ndef Square : Missing;\n#endif\n";
    let config = "include-dirs = [\"lib\"]\ndefines = [\"ROUND\"]\n";
    let sandbox = Sandbox::new(&[("tdlens.toml", config), ("src/a.td", source), ("lib/shapes.td", "class Shape;\n")]);
    Run::of(sandbox.command("check a.td").current_dir(sandbox.path("src"))).exits(0);
}

#[test]
fn the_most_exact_severity_wins_and_flags_override_it() {
    let sandbox = Sandbox::new(&[("a.td", WARNING)]);
    sandbox.write("tdlens.toml", "[rules]\ntd-duplicate-macro = \"error\"\ntd = \"off\"\n");
    sandbox.run("check").exits(1).prints("error[td-duplicate-macro]");
    sandbox.run("check --ignore td-duplicate-macro").exits(0);
    sandbox.write("tdlens.toml", "[rules]\ntd-duplicate-macro = \"off\"\n");
    assert_eq!(sandbox.findings(""), NONE);
    assert_eq!(sandbox.findings("--select td-duplicate-macro"), ["a.td:2 td-duplicate-macro"]);
}

#[test]
fn the_nearest_configuration_holds_unless_one_is_named() {
    let (off, error) = ("rules.all = \"off\"\n", "rules.all = \"error\"\n");
    let sandbox =
        Sandbox::new(&[("tdlens.toml", off), ("a.td", WARNING), ("b/tdlens.toml", error), ("b/b.td", WARNING)]);
    assert_eq!(sandbox.findings(""), ["b/b.td:2 td-duplicate-macro"]);
    assert_eq!(sandbox.findings("--config tdlens.toml"), NONE);
}

#[test]
fn excluded_files_are_silent_unless_they_break_a_root() {
    let sandbox = Sandbox::new(&[("tdlens.toml", "exclude = [\"./vendor\", \"*.gen.td\"]\n"), ("src/x.gen.td", ERROR)]);
    sandbox.write("a.td", "include \"vendor/v.td\"\n");
    sandbox.write("vendor/v.td", WARNING);
    assert_eq!(sandbox.findings(""), NONE);
    assert_eq!(sandbox.findings("src/x.gen.td"), NONE);
    sandbox.write("vendor/v.td", ERROR);
    assert_eq!(sandbox.findings(""), ["vendor/v.td:1 td-unknown-name"]);
}

#[test]
fn a_declared_root_is_checked_alone_too() {
    let sandbox = Sandbox::new(&[("all.td", "class Missing;\ninclude \"part.td\"\n"), ("part.td", ERROR)]);
    assert_eq!(sandbox.findings(""), NONE);
    sandbox.write("tdlens.toml", "roots = [\"part.td\"]\n");
    assert_eq!(sandbox.findings(""), ["part.td:1 td-unknown-name"]);
}

#[test]
fn a_broken_configuration_names_its_line_and_key() {
    let sandbox = Sandbox::new(&[("a.td", "def A;\n")]);
    for (config, message) in [
        ("\ninclude_dirs = []", "tdlens.toml:2: unknown key `include_dirs`; did you mean `include-dirs`?"),
        ("defines = \"A\"", "tdlens.toml:1: `defines`: expected a list of strings, found string"),
        ("defines = [\n\"A\",\n\"B=1\"]", "tdlens.toml:3: `defines`: \"B=1\" is not a macro name"),
        ("[rules]\ntd = \"warn\"", "tdlens.toml:2: `rules.td`: expected \"off\", \"info\", \"warning\" or \"error\""),
        ("[rules]\nnonsense = \"off\"", "tdlens.toml:2: unknown rule `nonsense`"),
        ("[rules]\nexclude = []", "tdlens.toml:2: `exclude` must stand above `[rules]`"),
        ("exclude = [\"{a\"]", "tdlens.toml:1: `exclude`: "),
        ("\n\nroots = [a]", "tdlens.toml:3: "),
    ] {
        sandbox.write("tdlens.toml", config);
        assert_eq!(sandbox.run("check").exits(2).says(message).out, "");
    }
    sandbox.write("tdlens.toml", b"# caf\xe9\n");
    sandbox.run("check").exits(2).says("not UTF-8");
}

#[test]
fn a_configuration_saved_on_windows_holds() {
    let sandbox = Sandbox::new(&[("a.td", WARNING), ("tdlens.toml", "\u{feff}[rules]\r\n\ttd = \"off\"\r\n")]);
    assert_eq!(sandbox.findings(""), NONE);
}

#[test]
fn the_table_of_opcodes_can_be_replaced() {
    let table =
        std::fs::read_to_string(crate::sandbox::repository().join("server/families/src/dxil/dxil-ops.tsv")).unwrap();
    let sandbox = Sandbox::new(&[("dxil.td", DXIL), ("ops.tsv", &table.replace("isSpecialFloat", "isOddFloat"))]);
    assert!(!sandbox.run("check").out.contains("isOddFloat"));
    sandbox.run("check --dxil-table ops.tsv").prints("isOddFloat");
    sandbox.write("tdlens.toml", "dxil-table = \"ops.tsv\"\n");
    sandbox.run("check").prints("isOddFloat");
    sandbox.write("ops.tsv", "no table\n");
    sandbox.run("check").exits(2).says("ops.tsv:1: ");
}
