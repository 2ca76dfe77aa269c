//! Roots, settings and changes on disk.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, merged, tdlens};
use crate::document::{Document, uri};
use crate::workspace::{Workspace, rules};

const USES_LIBRARY: &[(&str, &str)] =
    &[("src/a.td", "include \"shapes.td\"\ndef Square : Shape;\n"), ("vendor/shapes.td", "class Shape;\n")];

fn becomes_clean(client: &mut Client, document: &Document) {
    client.diagnostics_until(&document.uri, <[Value]>::is_empty);
}

fn comes_to_have(client: &mut Client, document: &Document, rule: &str) {
    client.diagnostics_until(&document.uri, |found| rules(found) == [rule]);
}

#[test]
fn an_included_file_is_analysed_in_its_root_from_the_start() {
    let root = "class Shape;\ninclude \"parts/square.td\"\n";
    let workspace = Workspace::new(&[("root.td", root), ("parts/square.td", "def Square : Shape;\n")]);
    let (mut client, document) = workspace.serve("parts/square.td", json!({}));
    client.settled(&document);
    assert_eq!(*client.analysed_in(&document).unwrap(), workspace.uri("root.td"));
    assert!(client.all(crate::client::PUBLISH).all(|each| each["params"]["diagnostics"] == json!([])));
    assert_eq!(client.ask("textDocument/definition", document.at("Sha|pe"))[0]["uri"], workspace.uri("root.td"));
}

#[test]
fn a_file_follows_the_include_line_that_holds_it() {
    let workspace = Workspace::new(&[("root.td", "class Shape;\n"), ("square.td", "def Square : Shape;\n")]);
    let (mut client, square) = workspace.serve("square.td", json!({}));
    comes_to_have(&mut client, &square, "td-unknown-name");
    let mut root = client.open(&workspace.path("root.td"));
    client.replace(&mut root, ";\n|", "include \"square.td\"\n");
    becomes_clean(&mut client, &square);
    client.replace(&mut root, "include \"square.td\"\n", "");
    comes_to_have(&mut client, &square, "td-unknown-name");
}

#[test]
fn unsaved_text_wins_over_the_disk_until_it_is_closed() {
    let workspace = Workspace::new(&[("a.td", USES_LIBRARY[0].1), ("shapes.td", "class Shape;\n")]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    becomes_clean(&mut client, &document);
    let unsaved = client.open_text(&workspace.uri("shapes.td"), "class Other;\n");
    comes_to_have(&mut client, &document, "td-unknown-name");
    client.close(unsaved);
    becomes_clean(&mut client, &document);
}

#[test]
fn changes_on_disk_count_whether_or_not_the_client_reports_them() {
    for is_watching in [true, false] {
        let workspace = Workspace::new(&[("a.td", USES_LIBRARY[0].1)]);
        let capabilities = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": is_watching } } });
        let (mut client, document) = workspace.serve("a.td", capabilities);
        let report = |client: &mut Client, kind: u8| {
            if is_watching {
                let changes = json!({ "changes": [{ "uri": workspace.uri("shapes.td"), "type": kind }] });
                client.notify("workspace/didChangeWatchedFiles", changes);
            }
        };
        comes_to_have(&mut client, &document, "td-unresolved-include");
        workspace.write("shapes.td", "class Shape;\n");
        report(&mut client, 1);
        becomes_clean(&mut client, &document);
        workspace.write("shapes.td", "class Another;\n");
        report(&mut client, 2);
        comes_to_have(&mut client, &document, "td-unknown-name");
        fs::remove_file(workspace.path("shapes.td")).unwrap();
        report(&mut client, 3);
        comes_to_have(&mut client, &document, "td-unresolved-include");
        assert_eq!(client.all("client/registerCapability").count(), usize::from(is_watching));
    }
}

#[test]
fn a_broken_configuration_names_its_line_and_key_until_it_is_mended() {
    let workspace = Workspace::new(USES_LIBRARY);
    workspace.write("tdlens.toml", "# Where the library is.\ninclude-dirs = 3\n");
    let (mut client, document) = workspace.serve("src/a.td", json!({}));
    let problem = client.diagnostics_until(&workspace.uri("tdlens.toml"), |found| found.len() == 1).remove(0);
    assert_eq!(problem["range"]["start"]["line"], 1);
    assert!(problem["message"].as_str().unwrap().contains("include-dirs"), "{problem}");
    comes_to_have(&mut client, &document, "td-unresolved-include");

    workspace.write("tdlens.toml", "include-dirs = [\"vendor\"]\n");
    becomes_clean(&mut client, &document);
    client.diagnostics_until(&workspace.uri("tdlens.toml"), <[Value]>::is_empty);
}

#[test]
fn settings_are_fetched_before_the_first_analysis_and_after_a_change() {
    let workspace = Workspace::new(USES_LIBRARY);
    let (mut client, document) = workspace.serve("src/a.td", json!({ "workspace": { "configuration": true } }));
    client.settings = json!({ "includeDirs": ["vendor"] });
    assert_eq!(client.settled(&document), [] as [Value; 0]);
    client.settings = json!({ "includeDirs": [] });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": null }));
    comes_to_have(&mut client, &document, "td-unresolved-include");
}

#[test]
fn pushed_settings_lie_over_the_initialization_options() {
    let workspace = Workspace::new(USES_LIBRARY);
    workspace.write("src/a.td", "include \"shapes.td\"\n#ifdef BROKEN\ndef A : Nope;\n#endif\n");
    let mut client = Client::spawn(&mut tdlens(&["lsp"]));
    client.initialize(&workspace.folder, json!({ "initializationOptions": { "includeDirs": ["vendor"] } }));
    let document = client.open(&workspace.path("src/a.td"));
    assert_eq!(client.settled(&document), [] as [Value; 0]);

    let settings = json!({ "tdlens": { "defines": ["BROKEN"], "codeLens": "no" } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    comes_to_have(&mut client, &document, "td-unknown-name");
    let complaint = client.next("window/showMessage");
    assert!(complaint["params"]["message"].as_str().unwrap().contains("tdlens.codeLens"), "{complaint}");
}

#[test]
fn the_version_follows_the_checkout_and_the_setting() {
    let version = "cmake/Modules/LLVMVersion.cmake";
    let workspace =
        Workspace::new(&[("a.td", "defvar l = !sort(x, [1], x);\n"), (version, "set(LLVM_VERSION_MAJOR 22)")]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    comes_to_have(&mut client, &document, "td-newer-syntax");
    let set = |client: &mut Client, value: Value| {
        let settings = json!({ "tdlens": { "tablegenVersion": value } });
        client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    };
    set(&mut client, json!(23));
    becomes_clean(&mut client, &document);
    set(&mut client, json!("auto"));
    comes_to_have(&mut client, &document, "td-newer-syntax");
    workspace.write(version, "set(LLVM_VERSION_MAJOR 24) # another branch");
    becomes_clean(&mut client, &document);
}

#[test]
fn the_flags_of_tblgen_lsp_server_are_understood() {
    let workspace = Workspace::new(USES_LIBRARY);
    let (file, includes) = (json!(workspace.path("src/a.td")), json!(workspace.path("vendor")));
    workspace.write("commands.yml", format!("--- !FileInfo:\n  filepath: {file}\n  includes: {includes}\n"));
    workspace.write("other.yml", "--- !FileInfo:\n  filepath: other.td\n  includes: other\n");
    let databases =
        ["absent.yml", "", "other.yml", "commands.yml"].map(|it| format!("--tablegen-compilation-database={it}"));
    let like_vscode_mlir = format!("{} --log=verbose --pretty --input-style standard", databases.join(" "));
    for flag in ["lsp --tablegen-extra-dir=vendor", &databases[3], &like_vscode_mlir] {
        let mut client = Client::spawn(tdlens(&[]).args(flag.split(' ')).current_dir(&workspace.folder));
        client.initialize(&workspace.folder, json!({}));
        let document = client.open(&workspace.path("src/a.td"));
        assert_eq!(client.settled(&document), [] as [Value; 0], "{flag}");
        assert!(client.received.iter().all(|message| message["method"] != "window/showMessage"), "{flag}");
    }
}

#[test]
fn a_new_workspace_folder_is_searched_for_roots() {
    let library = Workspace::new(&[("square.td", "def Square : Shape;\n")]);
    let user = Workspace::new(&[("root.td", &format!("class Shape;\ninclude {}\n", json!(library.path("square.td"))))]);
    let (mut client, document) = library.serve("square.td", json!({}));
    comes_to_have(&mut client, &document, "td-unknown-name");

    let folders = json!([{ "uri": uri(&user.folder), "name": "user" }]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": { "added": folders, "removed": [] } }));
    becomes_clean(&mut client, &document);
}

#[test]
fn the_search_for_roots_shows_progress() {
    let workspace = Workspace::new(&[("far/away/root.td", "include \"part.td\"\n"), ("part.td", "def A;\n")]);
    let (mut client, _document) = workspace.serve("part.td", json!({ "window": { "workDoneProgress": true } }));
    shows_progress(&mut client, "Finding TableGen roots");
}

#[test]
fn a_rename_in_several_roots_shows_progress() {
    let user = "include \"part.td\"\ndef : A;\n";
    let workspace = Workspace::new(&[("one.td", user), ("two.td", user), ("part.td", "class A;\n")]);
    let (mut client, part) = workspace.serve("part.td", json!({ "window": { "workDoneProgress": true } }));
    let edit = client.ask("textDocument/rename", merged(part.at("class |A"), json!({ "newName": "B" })));
    assert_eq!(edit["changes"].as_object().unwrap().len(), 3);
    shows_progress(&mut client, "Renaming");
}

fn shows_progress(client: &mut Client, title: &str) {
    client.until(|client| {
        let steps: Vec<&Value> = client.all("$/progress").map(|message| &message["params"]).collect();
        let begin = steps.iter().find(|step| step["value"]["title"] == title).ok_or("no begin")?;
        let has_ended = steps.iter().any(|step| step["token"] == begin["token"] && step["value"]["kind"] == "end");
        has_ended.then_some(()).ok_or("no end".into())
    });
}

#[test]
fn a_file_keeps_its_root_while_its_include_line_is_broken() {
    let root = "class Shape;\ninclude \"square.td\"\n";
    let workspace = Workspace::new(&[("root.td", root), ("square.td", "def Square : Shape;\n")]);
    let (mut client, square) = workspace.serve("square.td", json!({}));
    client.settled(&square);
    let mut root = client.open(&workspace.path("root.td"));
    for (whole, broken) in [("square.td", "sqare.td"), ("include", "/* include")] {
        client.replace(&mut root, whole, broken);
        assert_eq!(client.settled(&root).len(), 1, "{broken}");
        let roots = client.ask("tdlens/roots", json!({ "textDocument": { "uri": square.uri } }));
        assert_eq!(roots["current"], root.uri);
        client.replace(&mut root, broken, whole);
        assert_eq!(client.settled(&root), [] as [Value; 0]);
    }
    assert!(
        client
            .all(crate::client::PUBLISH)
            .all(|each| { each["params"]["uri"] != square.uri || each["params"]["diagnostics"] == json!([]) })
    );
}

#[test]
fn without_watchers_a_new_subfolder_and_a_changed_gitignore_are_noticed() {
    let root = "class Shape;\ninclude \"square.td\"\n";
    for is_ignored_first in [false, true] {
        let workspace = Workspace::new(&[("square.td", "def Square : Shape;\n"), ("far/other.td", "")]);
        if is_ignored_first {
            workspace.write(".gitignore", "away/\n");
            workspace.write("far/away/root.td", root);
        }
        let (mut client, square) = workspace.serve("square.td", json!({}));
        comes_to_have(&mut client, &square, "td-unknown-name");
        let (name, text) = if is_ignored_first { (".gitignore", "") } else { ("far/away/root.td", root) };
        workspace.write(name, text);
        becomes_clean(&mut client, &square);
    }
}

#[test]
fn an_untitled_document_finds_the_includes_of_llvm() {
    let workspace = Workspace::new(&[("llvm/include/llvm/IR/Base.td", "class Base;\n")]);
    let mut client = Client::start(&workspace.folder);
    let document = client.open_text("untitled:Untitled-1", "include \"llvm/IR/Base.td\"\ndef A : Base;\n");
    assert_eq!(client.settled(&document), [] as [Value; 0]);
}
