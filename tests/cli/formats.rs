//! Text, JSON, SARIF and GitHub annotations.

use serde_json::json;

use crate::sandbox::{DXIL, ERROR, Run, Sandbox, WARNING, text};

const FIXABLE: &str = "/* \u{1f600} */ def A; // tdlens: ignore[td-syntax-error]\n";

#[test]
fn text_shows_an_excerpt_and_the_fix() {
    let expected = "\
warning[td-unused-suppression]: `td-syntax-error` reports nothing here
 --> a.td:2:27
  |
2 |     def B; // tdlens: ignore[td-syntax-error]
  |                              ^^^^^^^^^^^^^^^
  |
help: Remove the suppression (--fix)
  |
2 -     def B; // tdlens: ignore[td-syntax-error]
2 +     def B;
  |

--fix mends 1 finding.
Checked 1 file in 1 root: 1 warning.
";
    let sandbox = Sandbox::new(&[("a.td", "def A;\n\tdef B; // tdlens: ignore[td-syntax-error]\n")]);
    assert_eq!(sandbox.run("check").out, expected);
}

#[test]
fn colour_is_for_terminals_and_obeys_no_color() {
    let sandbox = Sandbox::new(&[("a.td", ERROR)]);
    let is_coloured = |names: &[&str]| {
        Run::of(sandbox.command("check").envs(names.iter().map(|name| (name, "1")))).out.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn json_has_places_in_characters_and_fixes() {
    let edit = json!({ "file": "a.td", "line": 1, "column": 15, "end_line": 1, "end_column": 50, "text": "" });
    let expected = json!([{
        "rule": "td-unused-suppression", "severity": "warning", "message": "`td-syntax-error` reports nothing here",
        "file": "a.td", "line": 1, "column": 34, "end_line": 1, "end_column": 49, "record": null, "related": [],
        "fixes": [{ "title": "Remove the suppression", "safety": "safe", "edits": [edit] }],
    }]);
    let run = Sandbox::new(&[("a.td", FIXABLE)]).run("check --format json").exits(0);
    assert_eq!((run.json(), run.err), (expected, String::new()));
    assert_eq!(Sandbox::new(&[("a.td", DXIL)]).run("check --format json").json()[0]["record"], "MakeDouble");
}

#[test]
fn sarif_has_rule_help_and_fixes() {
    let log = Sandbox::new(&[("my dir/a#[1].td", FIXABLE)]).run("check --format sarif").exits(0).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!([&log["version"], &result["level"], &run["columnKind"]], ["2.1.0", "warning", "unicodeCodePoints"]);

    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &result["ruleId"]], ["td-unused-suppression"; 2]);
    assert!(text(&rule["help"], "markdown").contains("## Good"));

    let file = json!({ "uri": "my%20dir/a%23%5B1%5D.td", "uriBaseId": "%SRCROOT%" });
    let region = |start, end| json!({ "startLine": 1, "startColumn": start, "endLine": 1, "endColumn": end });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": file, "region": region(34, 49) })
    );
    let replacement = json!({ "deletedRegion": region(15, 50), "insertedContent": { "text": "" } });
    assert_eq!(
        result["fixes"][0]["artifactChanges"],
        json!([{ "artifactLocation": file, "replacements": [replacement] }])
    );
}

#[test]
fn sarif_names_files_from_the_top_of_the_repository_and_doubles_braces() {
    let sandbox = Sandbox::new(&[("top[1]/.git/HEAD", ""), ("top[1]/src/a.td", "assert 0, \"{0}\";\n")]);
    let log = Run::of(sandbox.command("check --format sarif").current_dir(sandbox.path("top[1]/src"))).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert!(text(&run["originalUriBaseIds"]["%SRCROOT%"], "uri").ends_with("/top%5B1%5D/"), "{run}");
    let file = json!({ "uri": "src/a.td", "uriBaseId": "%SRCROOT%" });
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"], file);
    assert!(text(&result["message"], "text").contains("{{0}}"), "{result}");
}

#[test]
fn the_job_summary_has_all_findings_as_text() {
    let source = WARNING.repeat(8) + "assert 0, \"<b>|[x](y)\";\n";
    let sandbox = Sandbox::new(&[("a.td", &source), ("summary.md", "Earlier.\n")]);
    Run::of(sandbox.command("check --format github").env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md"))).exits(1);
    let summary = sandbox.read("summary.md");
    let rows = Vec::from_iter(summary.lines().filter(|line| line.contains("`a.td:")));
    assert!(summary.starts_with("Earlier.\n") && rows.len() == 16, "{summary}");
    assert!(rows[0].starts_with("| error | `a.td:17` |") && rows[0].contains(r"\<b\>\|\[x\](y)"), "{summary}");
}

#[test]
fn github_names_files_from_the_workspace() {
    let sandbox = Sandbox::new(&[("src/a,b.td", WARNING)]);
    let mut command = sandbox.command("check --format github");
    let run = Run::of(command.current_dir(sandbox.path("src")).env("GITHUB_WORKSPACE", sandbox.path("")));
    let start = "::warning file=src/a%2Cb.td,line=2,endLine=2,col=9,endColumn=14,title=tdlens (td-duplicate-macro)::";
    assert!(run.out.starts_with(&format!("{start}src/a,b.td:2:9: ")), "{}", run.out);
}

#[test]
fn a_repository_below_the_workspace_names_files_from_its_own_top() {
    let sandbox = Sandbox::new(&[("checkout/src/a.td", WARNING)]);
    sandbox.commit_in("checkout");
    for folder in ["", "checkout", "checkout/src"] {
        let run = |format| {
            let mut command = sandbox.command(&format!("check --format {format}"));
            Run::of(command.current_dir(sandbox.path(folder)).env("GITHUB_WORKSPACE", sandbox.path("")))
        };
        run("github").prints("::warning file=src/a.td,");
        run("sarif").prints("\"uri\": \"src/a.td\"");
    }
}

#[test]
fn no_line_of_a_record_or_a_patch_is_a_command_to_a_runner() {
    let source = "def  A {\n  code C = [{\n::error::x\n  ::Add-Mask title=y::z\n::mlir::Value v;\n}];\n}\n";
    let sandbox = Sandbox::new(&[("a.td", source)]);
    let shown = sandbox.run("show a.td").exits(0).out;
    assert_eq!(Vec::from_iter(shown.lines().map(str::trim).filter(|it| it.starts_with("::"))), ["::mlir::Value v;"]);
    assert!(sandbox.run("fmt --diff").prints("\n ::error::x\n").out.starts_with("::stop-commands::"));
}

#[test]
fn source_text_and_paths_cannot_act_on_a_terminal_or_a_runner() {
    let active = "\x1b[2J \u{9b}0m \u{202e} ##[error]x %0A";
    let source = format!("assert 0, \"{active}\\n::error::made up\"; /* {active}\n::error::made up */ def A : B;\n");
    let name = if cfg!(unix) { "a\x1b[1m\n::error::b.td" } else { "a.td" };
    let sandbox = Sandbox::new(&[(name, &source)]);
    for format in ["text", "json", "sarif", "github"] {
        let out = sandbox.run(&format!("check --format {format}")).exits(1).out;
        assert!(!out.contains(['\x1b', '\u{9b}', '\u{202e}']) && !out.contains("##["), "{out}");
        let commands = out.lines().filter(|line| line.trim_start().starts_with("::")).count();
        assert_eq!(commands, if format == "github" { 2 } else { 0 }, "{out}");
    }
    sandbox.run("check --format github").prints("%250A%0A::error::made up");
    let finding = &sandbox.run("check --format json").json()[0];
    assert!(finding["file"] == name && text(finding, "message").contains(active), "{finding}");
}
