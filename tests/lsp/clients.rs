//! Tests that each client gets the features that it has declared, and no others.

use std::fs;

use serde_json::{Value, json};

use crate::client::{Client, merged, tdlens};
use crate::document::Document;
use crate::workspace::{Workspace, example};

/// What Eglot 1.17 sends in Emacs 30, without the keys that the server never reads.
fn eglot() -> Value {
    json!({
        "clientInfo": { "name": "Eglot", "version": "1.17.30" },
        "capabilities": {
            "workspace": {
                "applyEdit": true,
                "workspaceEdit": { "documentChanges": true },
                "didChangeWatchedFiles": { "dynamicRegistration": true },
                "configuration": true,
            },
            "textDocument": {
                "hover": { "contentFormat": ["plaintext"] },
                "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix", "source"] } } },
                "publishDiagnostics": { "relatedInformation": false },
            },
            "window": { "showDocument": { "support": true }, "workDoneProgress": true },
            "general": { "positionEncodings": ["utf-32", "utf-8", "utf-16"] },
            "experimental": {},
        },
    })
}

/// Kate has neither code lenses nor `showDocument`.
fn kate() -> Value {
    let kinds = json!({ "valueSet": ["quickfix", "refactor", "source"] });
    json!({ "capabilities": {
        "textDocument": {
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "hover": { "contentFormat": ["markdown", "plaintext"] },
            "codeAction": { "codeActionLiteralSupport": { "codeActionKind": kinds } },
            "publishDiagnostics": { "relatedInformation": true },
        },
        "window": { "workDoneProgress": true },
    } })
}

fn bare() -> Value {
    json!({ "capabilities": {} })
}

/// Starts the server with no arguments, as nvim-lspconfig starts tblgen-lsp-server.
fn serve(workspace: &Workspace, params: Value) -> (Client, Document) {
    let mut client = Client::spawn(&mut tdlens(&[]));
    client.initialize_with_only(&workspace.folder, params);
    let document = client.open(&workspace.path("a.td"));
    (client, document)
}

fn actions(client: &mut Client, document: &Document, place: &str) -> Vec<Value> {
    let cursor = document.offset(place);
    let params = json!({ "range": document.range_of(cursor..cursor), "context": { "diagnostics": [] } });
    serde_json::from_value(client.ask("textDocument/codeAction", merged(document.whole(), params))).unwrap()
}

#[test]
fn values_that_lsp_leaves_open_are_accepted() {
    let unusual = json!({ "trace": "compact", "capabilities": {
        "textDocument": {
            "foldingRange": { "foldingRangeKind": { "valueSet": ["comment", "custom"] } },
            "hover": { "contentFormat": ["html", "markdown"] },
        },
        "workspace": { "workspaceEdit": { "resourceOperations": ["copy"], "failureHandling": "retry" } },
        "window": [],
    } });
    let workspace = Workspace::new(&[("a.td", "def A;\n")]);
    let (mut client, document) = serve(&workspace, unusual);
    assert_eq!(client.ask("textDocument/hover", document.at("|A"))["contents"]["kind"], "markdown");
}

#[test]
fn markdown_and_related_places_must_be_declared() {
    let workspace = Workspace::new(&[("a.td", "def A;\ndef A;\n")]);
    for (params, kind, has_related) in
        [(kate(), "markdown", true), (eglot(), "plaintext", false), (bare(), "plaintext", false)]
    {
        let (mut client, document) = serve(&workspace, params);
        let diagnostics = client.diagnostics_until(&document.uri, |found| !found.is_empty());
        assert_eq!(diagnostics[0].get("relatedInformation").is_some(), has_related);
        assert_eq!(client.ask("textDocument/hover", document.at("|A"))["contents"]["kind"], kind);
    }
}

#[test]
fn a_fix_is_a_command_without_literals() {
    let workspace = Workspace::new(&[("a.td", "class Shape;\ndef A : Shap;\n")]);
    let (mut client, document) = serve(&workspace, bare());
    let all = actions(&mut client, &document, ": Sh|ap");
    assert!(all.iter().all(|action| action["command"] == "tdlens.applyEdit"), "{all:?}");
    client.send_request("workspace/executeCommand", all[0].clone());
    assert_eq!(client.next("workspace/applyEdit")["params"]["edit"]["changes"][&document.uri][0]["newText"], "Shape");
}

#[test]
fn the_preview_is_a_code_action_without_lenses() {
    let workspace = Workspace::new(&[("a.td", &example("dxil.td"))]);
    for (params, answer) in [(eglot(), "window/showDocument"), (kate(), "window/showMessage")] {
        let (mut client, document) = serve(&workspace, params);
        let preview =
            actions(&mut client, &document, "def Is|Inf").into_iter().find(|it| it["command"] == "tdlens.preview");
        client.ask("workspace/executeCommand", preview.unwrap());
        let shown = client.next(answer)["params"].take();
        let path = match shown["uri"].as_str() {
            Some(uri) => uri.parse::<url::Url>().unwrap().to_file_path().unwrap(),
            None => shown["message"].as_str().unwrap().strip_prefix("The preview is in ").unwrap().into(),
        };
        assert!(fs::read_to_string(path).unwrap().contains("@dx.op.isSpecialFloat.f32"));
        client.process.wait().unwrap();
    }
}

#[test]
fn eglot_watches_no_folder_and_still_sees_a_change() {
    let workspace = Workspace::new(&[("a.td", "include \"b.td\"\ndef A : B;\n"), ("b.td", "")]);
    let (mut client, document) = serve(&workspace, eglot());
    client.diagnostics_until(&document.uri, |found| !found.is_empty());
    workspace.write("b.td", "class B;\n");
    client.diagnostics_until(&document.uri, <[Value]>::is_empty);
    assert_eq!(client.all("client/registerCapability").count(), 0);
}
