//! The preview, the changes and the choice of a root, with our own requests and with standard ones.

use std::fs;

use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

use crate::client::{Client, merged};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover, rules};

const IS_INF: &str = "declare i1 @dx.op.isSpecialFloat.f32(i32, float)";

fn without_extensions(capabilities: Value) -> Value {
    merged(capabilities, json!({ "experimental": null }))
}

fn text(preview: &Value) -> &str {
    preview["text"].as_str().unwrap_or_else(|| panic!("no preview: {preview}"))
}

#[test]
fn the_preview_has_the_language_of_what_it_shows() {
    let loops = "foreach i = [1, 2] in def Item#i { int n = i; }\n";
    let cases = [
        (example("dxil.td"), "def Is|Inf", "llvm", IS_INF),
        (example("opencl.td"), "\"get_glo|bal_id\"", "opencl", "get_global_id(uint)"),
        (example("hlsl.td"), "def square|_root", "hlsl", "half2x2 sqrt(half2x2);  // shader model 6.2"),
        (loops.into(), "for|each", "tablegen", "def Item2"),
    ];
    for (source, place, language, expected) in cases {
        let workspace = Workspace::new(&[("a.td", &source)]);
        let (mut client, document) = workspace.serve("a.td", json!({}));
        for params in [document.at(place), document.whole()] {
            let preview = client.ask("tdlens/preview", params);
            assert_eq!(preview["language"], language);
            assert!(text(&preview).contains(expected), "{preview}");
        }
    }
}

#[test]
fn an_hlsl_builtin_has_a_lens_a_grid_and_findings_as_it_is_edited() {
    let workspace = Workspace::new(&[("a.td", &example("hlsl.td"))]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    assert_eq!(rules(&client.settled(&document)), [""; 0]);
    let lenses = client.ask("textDocument/codeLens", document.whole());
    assert_eq!(lenses[0]["command"]["title"], "Show 14 overloads");
    for place in ["def square|_root", "\"sq|rt\"", "defvar Re|als", "let VaryingTypes = Re|als"] {
        let text = hover(&mut client, &document, place);
        assert!(text.contains("| `half` | `half2` `half3` `half4` | `half2x2` `half3x3` `half4x4` | 6.2 |"), "{text}");
        assert!(text.lines().count() < 30, "{text}");
    }
    client.replace(&mut document, "[HalfTy, |FloatTy", "DoubleTy");
    assert_eq!(rules(&client.settled(&document))[0], "hlsl-double-overload");
}

#[test]
fn the_preview_is_of_the_newest_text() {
    let workspace = Workspace::new(&[("a.td", &example("dxil.td"))]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    client.settled(&document);
    client.replace(&mut document, "[HalfTy, |FloatTy", "DoubleTy");
    let preview = client.ask("tdlens/preview", document.at("def Is|Inf"));
    assert!(text(&preview).contains("isSpecialFloat.f64") && !text(&preview).contains("unary"), "{preview}");
}

#[test]
fn the_changes_follow_the_unsaved_text_and_the_last_commit() {
    let workspace = Workspace::new(&[("a.td", "def a { int x = 1; }\n")]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let title = |changes: &Value| changes["title"].as_str().unwrap().to_owned();
    assert!(title(&client.ask("tdlens/diff", document.whole())).starts_with("Cannot compare a.td with HEAD: "));
    workspace.commit();
    assert_eq!(text(&client.ask("tdlens/diff", document.whole())), "no change\n");

    client.replace(&mut document, "= |1", "2");
    let changes = client.ask("workspace/executeCommand", json!({ "command": "tdlens.diff" }));
    assert!(text(&changes).starts_with("1 record changed\n\n`a` changed (a.td:1)\n- x = 1\n+ x = 2\n"), "{changes}");
    client.replace(&mut document, "= |2", "two");
    let broken = client.ask("tdlens/diff", document.whole());
    assert!(title(&broken).contains("has errors") && text(&broken) == text(&changes), "{broken}");

    client.replace(&mut document, "= |two", "2");
    workspace.write("a.td", "def a { int x = 2; }\n");
    workspace.commit();
    assert_eq!(text(&client.ask("tdlens/diff", document.whole())), "no change\n");
    client.process.wait().unwrap();
}

#[cfg(unix)]
#[test]
fn showing_the_changes_runs_no_command_of_the_repository() {
    let workspace = Workspace::new(&[("a.td", "include \"new.td\"\n"), (".gitignore", "new.td\n"), ("new.td", "")]);
    workspace.commit();
    let config = std::fs::read_to_string(workspace.path(".git/config")).unwrap();
    workspace.write(".git/config", format!("{config}[core]\nfsmonitor = \"touch ran; false\"\n"));
    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert_eq!(text(&client.ask("tdlens/diff", document.whole())), "no change\n");
    assert!(!workspace.path("ran").exists());
}

fn lens_command(client: &mut Client, document: &Document, place: &str) -> Value {
    let lenses = client.ask("textDocument/codeLens", document.whole());
    let on_line = |lens: &&Value| lens["range"]["start"]["line"] == document.position(place)["line"];
    lenses.as_array().unwrap().iter().find(on_line).unwrap_or_else(|| panic!("{lenses}"))["command"].clone()
}

#[test]
fn a_lens_opens_the_preview_in_any_client() {
    let workspace = Workspace::new(&[("a.td", &example("dxil.td"))]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert_eq!(lens_command(&mut client, &document, "def IsInf")["command"], "tdlens.showPreview");

    let capabilities = without_extensions(json!({ "window": { "showDocument": { "support": true } } }));
    let (mut client, document) = workspace.serve("a.td", capabilities);
    let command = lens_command(&mut client, &document, "def IsInf");
    assert!(text(&client.ask("workspace/executeCommand", command)).contains(IS_INF));
    let shown = client.next("window/showDocument");
    let path = Url::parse(shown["params"]["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains(IS_INF));
    assert_eq!(client.all("tdlens/didAnalyze").count(), 0);

    client.process.wait().unwrap();
    assert!(!path.exists());
}

#[test]
fn a_client_that_cannot_show_documents_is_told_where_the_preview_is() {
    let workspace = Workspace::new(&[("a.td", &example("dxil.td"))]);
    let (mut client, document) = workspace.serve("a.td", without_extensions(json!({})));
    let command = lens_command(&mut client, &document, "def IsInf");
    client.ask("workspace/executeCommand", command);
    let message = client.next("window/showMessage")["params"]["message"].take();
    let path = message.as_str().unwrap().strip_prefix("The preview is in ").unwrap();
    assert!(fs::read_to_string(path).unwrap().contains(IS_INF));
    client.process.wait().unwrap();
}

#[test]
fn a_wrong_command_is_refused() {
    let mut client = Client::start(&Workspace::new(&[]).folder);
    for (command, arguments, code) in [
        ("tdlens.nope", json!([]), -32602),
        ("tdlens.preview", json!([7]), -32602),
        ("tdlens.preview", json!([]), -32803),
    ] {
        let response =
            client.request("workspace/executeCommand", json!({ "command": command, "arguments": arguments }));
        assert_eq!(response["error"]["code"], code, "{response}");
    }
}

fn two_roots() -> Workspace {
    Workspace::new(&[
        ("good.td", "class Shape;\ninclude \"part.td\"\n"),
        ("lacking.td", "// It is larger, and has no class of that name.\ninclude \"part.td\"\n"),
        ("other.td", "def Other;\n"),
        ("part.td", "def Square : Shape;\n"),
    ])
}

#[test]
fn the_root_can_be_chosen_and_left_to_the_server_again() {
    let workspace = two_roots();
    let (mut client, document) = workspace.serve("part.td", json!({}));
    let (good, lacking) = (workspace.uri("good.td"), workspace.uri("lacking.td"));
    assert_eq!(client.ask("tdlens/roots", document.whole()), json!({ "current": good, "roots": [good, lacking] }));

    for (choice, current, expected) in [(json!(lacking), &lacking, &["td-unknown-name"][..]), (Value::Null, &good, &[])]
    {
        client.ask("tdlens/setRoot", merged(document.whole(), json!({ "root": choice })));
        assert_eq!(client.ask("tdlens/roots", document.whole())["current"], *current);
        client.diagnostics_until(&document.uri, |found| rules(found) == expected);
    }

    let refused =
        client.request("tdlens/setRoot", merged(document.whole(), json!({ "root": workspace.uri("other.td") })));
    assert!(refused["error"]["message"].as_str().unwrap().contains("does not include"), "{refused}");
}

#[test]
fn a_lens_names_the_root_and_asks_for_another() {
    let workspace = two_roots();
    let (mut client, document) = workspace.serve("part.td", without_extensions(json!({})));
    let command = lens_command(&mut client, &document, "def Square");
    assert_eq!(command["title"], "Root: good.td");

    let id = client.send_request("workspace/executeCommand", command);
    let question = client.next("window/showMessageRequest");
    assert_eq!(question["params"]["actions"], json!([{ "title": "good.td" }, { "title": "lacking.td" }]));
    client.send(json!({ "id": question["id"], "result": { "title": "lacking.td" } }));
    client.response(&id);
    assert_eq!(lens_command(&mut client, &document, "def Square")["title"], "Root: lacking.td");
}
