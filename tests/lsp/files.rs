//! Tests files that are moved, that have several names, or that are not TableGen.

use serde_json::{Value, json};

use crate::client::merged;
use crate::workspace::{Workspace, hover};

/// The new text of each edit, by the name of its file.
fn edits_for_move(from: &str, to: &str) -> Vec<String> {
    let workspace = Workspace::new(&[
        ("tdlens.toml", "include-dirs = [\"include\"]\n"),
        ("include/lib/base.td", "class Base;\n"),
        ("one/root.td", "include \"lib/base.td\"\ninclude \"part.td\"\n"),
        ("one/part.td", "def part : Base;\n"),
        ("two/root.td", "include \"lib/base.td\"\n"),
    ]);
    let mut client = crate::client::Client::start(&workspace.folder);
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
    // Only tdlens searches the top of this project, so the build would not find "two/part.td".
    assert!(edits_for_move("one/part.td", "two/part.td").is_empty());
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

#[test]
fn a_saved_list_of_extensions_is_read_again() {
    let table = "class Type { string Name = \"int\"; int VecWidth = 1; }\ndef Int : Type;\n\
                 class FunctionExtension<string s> { string ExtName = s; }\n\
                 class Builtin { string Name = \"f\"; list<Type> Signature = [Int]; FunctionExtension Extension; }\n\
                 let Extension = FunctionExtension<\"cl_acme_new\"> in def : Builtin;\n";
    let list = "clang/include/clang/Basic/OpenCLExtensions.def";
    let workspace = Workspace::new(&[
        ("a.td", table),
        (list, "OPENCL_EXTENSION(cl_khr_fp16, true, 100)\n"),
        ("clang/lib/Headers/opencl-c-base.h", "#define A\n"),
    ]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert_eq!(client.settled(&document)[0]["code"], "opencl-undefined-extension");
    std::fs::write(workspace.path(list), "OPENCL_EXTENSION(cl_acme_new, false, 100)\n").unwrap();
    client.diagnostics_until(&document.uri, <[_]>::is_empty);
}

#[test]
fn a_saved_header_is_compared_again_and_shows_its_own_mistakes() {
    let header = "#define __ovld __attribute__((overloadable))\nint __ovld f(int);\n";
    let classes = "class Type<string n> { string Name = n; int VecWidth = 1; }\ndef Int : Type<\"int\">;\ndef Long : Type<\"long\">;\n\
                   class Builtin<string n, list<Type> s> { string Name = n; list<Type> Signature = s; }\n";
    let table = format!("{classes}def : Builtin<\"f\", [Int, Int]>;\ndef : Builtin<\"f\", [Long, Long]>;\n");
    let workspace =
        Workspace::new(&[("a.td", &table), ("opencl-c.h", header), ("tdlens.toml", "opencl-header = \"opencl-c.h\"")]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let found = client.settled(&document);
    let params = merged(document.whole(), json!({ "range": found[0]["range"], "context": { "diagnostics": [] } }));
    let header_uri = workspace.uri("opencl-c.h");
    let edits = client.ask("textDocument/codeAction", params)[0]["edit"]["changes"][&header_uri].take();
    assert_eq!(edits[0]["newText"], "\nlong __ovld f(long);");

    assert!(hover(&mut client, &document, "\"|f\"").contains("int f(int);\nlong f(long);"));
    assert_eq!(client.ask("tdlens/preview", document.at("\"|f\""))["title"], "f (2 overloads)");

    std::fs::write(workspace.path("opencl-c.h"), format!("{header}long f(long);\n")).unwrap();
    client.diagnostics_until(&document.uri, <[_]>::is_empty);
    let found = client.diagnostics_until(&header_uri, |found| !found.is_empty());
    assert_eq!(
        (&found[0]["code"], &found[0]["range"]["start"]["line"]),
        (&json!("opencl-not-overloadable"), &json!(2))
    );
}
