//! Files that move, or that have several names.

use serde_json::{Value, json};

use crate::workspace::Workspace;

/// The new text of each edit, by the name of its file.
fn edits_for_move(from: &str, to: &str) -> Vec<String> {
    let workspace = Workspace::new(&[
        ("tdlens.toml", "include-dirs = [\"include\"]\n"),
        ("include/lib/base.td", "class Base;\n"),
        ("one/root.td", "include \"lib/base.td\"\ninclude \"part.td\"\n"),
        ("one/part.td", "def part : Base;\n"),
        ("two/root.td", "include \"lib/base.td\"\n"),
    ]);
    let (mut client, _document) = workspace.serve("one/root.td", json!({}));
    let files = json!([{ "oldUri": workspace.uri(from), "newUri": workspace.uri(to) }]);
    let edit = client.ask("workspace/willRenameFiles", json!({ "files": files }));
    let describe =
        |(uri, edits): (&String, &Value)| format!("{} {}", &uri[workspace.uri("").len() + 1..], edits[0]["newText"]);
    let mut edits: Vec<_> = edit["changes"].as_object().into_iter().flatten().map(describe).collect();
    edits.sort();
    edits
}

#[test]
fn includes_follow_a_file_or_folder_that_moves() {
    let in_both = |path| ["one", "two"].map(|folder| format!("{folder}/root.td \"{path}\""));
    assert_eq!(edits_for_move("include/lib/base.td", "include/core.td"), in_both("core.td"));
    assert_eq!(edits_for_move("include/lib", "include/library"), in_both("library/base.td"));
    assert_eq!(edits_for_move("one/part.td", "one/sub/piece.td"), ["one/root.td \"sub/piece.td\""]);
    assert_eq!(edits_for_move("one/part.td", "include/lib/part.td"), ["one/root.td \"lib/part.td\""]);
}

#[test]
fn includes_stay_if_they_still_hold_or_cannot_be_mended() {
    assert!(edits_for_move("one", "first").is_empty());
    assert!(edits_for_move("one/part.td", "../outside.td").is_empty());
}

#[cfg(unix)]
#[test]
fn diagnostics_under_a_files_earlier_uri_are_cleared() {
    let workspace = Workspace::new(&[("root.td", "include \"part.td\"\n"), ("part.td", "def a : Unknown;\n")]);
    std::os::unix::fs::symlink(workspace.path("part.td"), workspace.path("link")).unwrap();
    let (mut client, _root) = workspace.serve("root.td", json!({}));
    client.diagnostics_until(&workspace.uri("part.td"), |found| found.len() == 1);
    let linked = client.open(&workspace.path("link"));
    assert_eq!(client.settled(&linked).len(), 1);
    client.diagnostics_until(&workspace.uri("part.td"), <[_]>::is_empty);
}

#[test]
fn a_path_in_the_settings_may_start_with_the_workspace_variable() {
    let workspace = Workspace::new(&[("src/a.td", "include \"b.td\"\n"), ("vendor/b.td", "")]);
    let (mut client, document) = workspace.serve("src/a.td", json!({}));
    assert_eq!(client.settled(&document).len(), 1);
    let settings = json!({ "tdlens": { "includeDirs": ["${workspaceFolder}/vendor"] } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.diagnostics_until(&document.uri, <[_]>::is_empty);
}
