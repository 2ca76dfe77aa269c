//! Has one test for each way in which a server on tower-lsp 0.20 would go wrong without a workaround.

use serde_json::{Value, json};

use crate::client::Client;
use crate::workspace::{Workspace, hover, rules};

const CANCELLED: i64 = -32800;

fn workspace() -> Workspace {
    Workspace::new(&[("a.td", "class Shape;\ndef Square : Shape;\n")])
}

#[test]
fn exit_ends_the_process_while_stdin_stays_open() {
    for (shuts_down, code) in [(true, 0), (false, 1)] {
        let workspace = workspace();
        let (mut client, document) = workspace.serve("a.td", json!({}));
        client.settled(&document);
        if shuts_down {
            client.send(json!({ "id": "last", "method": "shutdown" }));
        }
        client.send(json!({ "method": "exit" }));
        // Take stdin to keep it open, since `wait` would close it.
        let _stdin = client.process.stdin.take();
        assert_eq!(client.process.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn the_end_of_stdin_ends_the_process() {
    let workspace = workspace();
    let (mut client, _document) = workspace.serve("a.td", json!({}));
    assert_eq!(client.process.wait().unwrap().code(), Some(1));
}

#[test]
fn shutdown_takes_null_or_empty_params() {
    for params in [Value::Null, json!({})] {
        let mut client = Client::start(&workspace().folder);
        assert_eq!(client.ask("shutdown", params), Value::Null);
        assert_eq!(client.request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32600);
    }
}

/// Starts a handler that waits for the user. Returns the ids of the request and of the server's question.
fn start_waiting_handler(client: &mut Client) -> (Value, Value) {
    let id = client.send_request("workspace/executeCommand", json!({ "command": "tdlens.setRoot" }));
    (id, client.next("window/showMessageRequest")["id"].take())
}

#[test]
fn a_handler_that_awaits_the_client_can_be_cancelled() {
    let workspace = workspace();
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let (id, question) = start_waiting_handler(&mut client);
    client.notify("$/cancelRequest", json!({ "id": id }));
    assert_eq!(client.response(&id)["error"]["code"], CANCELLED);
    client.send(json!({ "id": question, "result": null }));
    assert!(hover(&mut client, &document, "Squ|are").contains("Square"));
}

#[test]
fn busy_handlers_block_neither_requests_nor_cancellation() {
    let workspace = workspace();
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let busy: Vec<Value> = (0..20).map(|_| start_waiting_handler(&mut client).0).collect();
    assert!(hover(&mut client, &document, "Squ|are").contains("Square"));
    for id in busy.iter().rev() {
        client.notify("$/cancelRequest", json!({ "id": id }));
        assert_eq!(client.response(id)["error"]["code"], CANCELLED);
    }
}

#[test]
fn edits_and_requests_keep_their_order() {
    let workspace = workspace();
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let name: String = ('a'..='z').cycle().take(200).collect();
    let mut asked = Vec::new();
    for letter in name.chars() {
        let end = document.offset(" : Shape");
        client.edit(&mut document, end..end, &letter.to_string());
        asked.push((
            client.send_request("textDocument/definition", document.at(": |Shape")),
            document.position(": |Shape"),
        ));
    }
    for (id, position) in asked {
        assert_eq!(client.response(&id)["result"][0]["range"]["start"], document.position("Shape"), "at {position}");
    }
    client.settled(&document);
    assert_eq!(client.ask("textDocument/documentSymbol", document.whole())[1]["name"], format!("Square{name}"));
}

/// Only a debug build can be asked to panic.
#[cfg(debug_assertions)]
#[test]
fn a_panic_in_a_handler_costs_one_answer() {
    let workspace = workspace();
    let (mut client, document) = workspace.serve("a.td", json!({}));
    for in_background in [false, true] {
        let response = client.request("tdlens/debug/panic", json!({ "inBackground": in_background }));
        assert_eq!(response["error"]["code"], -32603);
        assert!(hover(&mut client, &document, "Squ|are").contains("Square"));
    }
}

#[test]
fn a_client_that_pulls_diagnostics_is_told_to_pull_again() {
    let workspace = Workspace::new(&[("a.td", "include \"b.td\"\ndef Square : Shape;\n"), ("b.td", "class Shape;\n")]);
    let capabilities =
        json!({ "textDocument": { "diagnostic": {} }, "workspace": { "diagnostics": { "refreshSupport": true } } });
    let (mut client, document) = workspace.serve("a.td", capabilities);
    assert_eq!(client.ask("textDocument/diagnostic", document.whole())["items"], json!([]));

    client.open_text(&workspace.uri("b.td"), "class Other;\n");
    let refresh = client.next("workspace/diagnostic/refresh");
    assert!(refresh.get("params").is_none(), "JSON-RPC has no null params: {refresh}");
    let report = client.ask("textDocument/diagnostic", document.whole());
    assert_eq!(rules(report["items"].as_array().unwrap()), ["td-unknown-name"]);
    assert_eq!(client.all(crate::client::PUBLISH).count(), 0);
}

#[test]
fn type_hierarchy_is_among_the_capabilities() {
    let mut client = Client::spawn(&mut crate::client::tdlens(&["lsp", "--stdio"]));
    let capabilities = client.initialize(&workspace().folder, json!({}));
    assert_eq!(capabilities["typeHierarchyProvider"], true);
    assert_eq!(capabilities["textDocumentSync"]["change"], 2);
}
