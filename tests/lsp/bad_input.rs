//! Tests that the server answers any message, however malformed, and keeps running.

use serde_json::{Value, json};

use crate::client::{Client, errors, merged, tdlens};
use crate::document::Document;
use crate::workspace::{Workspace, hover, rules};

const SHAPES: &str = "class Shape;\ndef Square : Shape;\n";

const BROKEN: &str = r#"// é😀
include "missing.td"
#ifdef NEVER
not TableGen
#endif
class A<int n, list<string> l = ["😀"]> { int x = !add(n, 1); bits<2> b = {0, ?}; }
multiclass M<int k> { def _a : A<k>; defm _b : Nope<; }
foreach i = [1, 2] in defm X#i : M<i>;
def B : A<n = 1, > { let x = X1_a.x; let y = ; dag d = (B 1:$a
let x = !foreach(e, [1], e. in {
defvar v = !cast<A>("é
def : A<1> { code c = [{ /*
"#;

const AT_A_POSITION: &[&str] = &[
    "textDocument/hover",
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/definition",
    "textDocument/references",
    "textDocument/documentHighlight",
    "textDocument/prepareTypeHierarchy",
    "textDocument/prepareRename",
    "textDocument/rename",
    "textDocument/selectionRange",
    "textDocument/codeAction",
    "textDocument/inlayHint",
    "textDocument/semanticTokens/range",
    "tdlens/preview",
];

const OF_THE_DOCUMENT: &[&str] = &[
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/documentLink",
    "textDocument/semanticTokens/full",
    "textDocument/codeLens",
    "tdlens/roots",
];

/// Parameters that suit every method.
fn params(uri: &str, position: &Value) -> Value {
    json!({
        "textDocument": { "uri": uri },
        "position": position,
        "positions": [position],
        "range": { "start": position, "end": position },
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "newName": "Renamed",
    })
}

/// Asserts that each request gets a result. A rename may also be refused.
fn ask_all(client: &mut Client, methods: &[&str], document: &Document, position: &Value) {
    let ids: Vec<_> =
        methods.iter().map(|method| client.send_request(method, params(&document.uri, position))).collect();
    for (method, id) in methods.iter().zip(ids) {
        let response = client.response(&id);
        let is_refusal = method.ends_with("ename") && response["error"]["code"] == -32803;
        assert!(response.get("result").is_some() || is_refusal, "{method} at {position}: {response}");
    }
}

#[test]
fn a_malformed_message_gets_an_error() {
    let workspace = Workspace::new(&[("a.td", SHAPES)]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let bodies = [
        ("{ not json", Value::Null, -32700),
        ("", Value::Null, -32700),
        ("[1, 2]", Value::Null, -32600),
        (r#"{"jsonrpc": "2.0", "id": "a"}"#, json!("a"), -32600),
        (r#"{"jsonrpc": "2.0", "id": "b", "method": 7}"#, json!("b"), -32600),
        (r#"{"jsonrpc": "2.0", "id": "c", "method": "no/such"}"#, json!("c"), -32601),
        (r#"{"jsonrpc": "2.0", "id": "d", "method": "$/noSuch"}"#, json!("d"), -32601),
        (r#"{"jsonrpc": "2.0", "id": "e", "method": "textDocument/hover", "params": {}}"#, json!("e"), -32602),
    ];
    for (body, id, code) in bodies {
        client.send_body(body);
        assert_eq!(client.response(&id)["error"]["code"], code, "{body}");
    }
    client.write(b"Content-Length: many\r\n\r\n{\"\xff\": 1}");
    assert_eq!(client.response(&Value::Null)["error"]["code"], -32700);
    client.notify("textDocument/didChange", json!({ "textDocument": 1 }));
    client.send(json!({ "id": 999, "result": "to a question that was never asked" }));
    assert!(hover(&mut client, &document, "Squ|are").contains("Square"));
}

#[test]
fn a_request_before_initialize_is_refused() {
    let mut client = Client::spawn(&mut tdlens(&["lsp"]));
    assert_eq!(client.request("workspace/symbol", json!({ "query": "" }))["error"]["code"], -32002);
    assert_eq!(client.initialize(&Workspace::new(&[]).folder, json!({}))["hoverProvider"], true);
}

#[test]
fn an_edit_with_half_a_surrogate_pair_is_applied() {
    let workspace = Workspace::new(&[("a.td", SHAPES)]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    document.version += 1;
    let change = json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": {
        "textDocument": { "uri": document.uri, "version": document.version },
        "contentChanges": [{ "text": "/*HALF*/ def A : B;" }],
    } });
    client.send_body(&change.to_string().replace("HALF", "\\ud83d"));
    assert_eq!(client.settled(&document)[0]["range"]["start"], json!({ "line": 0, "character": 14 }));
}

#[test]
fn a_position_out_of_range_means_the_end() {
    let workspace = Workspace::new(&[("a.td", SHAPES)]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    for (line, character) in [(0, 999), (999, 0), (u32::MAX, u32::MAX)] {
        ask_all(&mut client, AT_A_POSITION, &document, &json!({ "line": line, "character": character }));
    }
    let far = json!({ "line": 999, "character": 999 });
    client.change(&mut document, json!([{ "range": { "start": far, "end": far }, "text": "def Late : Nope;" }]));
    assert_eq!(client.settled(&document)[0]["range"]["start"], json!({ "line": 2, "character": 11 }));
}

#[test]
fn a_document_that_is_not_open_gets_null() {
    let workspace = Workspace::new(&[("a.td", SHAPES), ("closed.td", SHAPES)]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    for uri in [workspace.uri("closed.td"), workspace.uri("missing.td"), "untitled:Never".into()] {
        let mut unknown = Document { uri, text: SHAPES.into(), version: 1 };
        client.replace(&mut unknown, "Square", "Circle");
        for method in AT_A_POSITION.iter().chain(OF_THE_DOCUMENT) {
            assert_eq!(client.ask(method, params(&unknown.uri, &unknown.position("Shape"))), Value::Null, "{method}");
        }
        client.close(unknown);
    }
    assert!(hover(&mut client, &document, "Squ|are").contains("Square"));
}

#[test]
fn an_untitled_document_is_analysed_and_finds_the_workspace() {
    let workspace = Workspace::new(&[("shapes.td", SHAPES)]);
    let mut client = Client::start(&workspace.folder);
    let document = client.open_text("untitled:Untitled-1", "include \"shapes.td\"\ndef A : Shape;\ndef B : Nope;\n");
    assert_eq!(rules(&client.settled(&document)), ["td-unknown-name"]);
    assert_eq!(client.ask("textDocument/definition", document.at("Sha|pe"))[0]["uri"], workspace.uri("shapes.td"));
    let rename = client.ask("textDocument/rename", merged(document.at("def |A"), json!({ "newName": "C" })));
    assert_eq!(rename["changes"][&document.uri][0]["newText"], "C");
    ask_all(&mut client, OF_THE_DOCUMENT, &document, &document.position("Shape"));
}

#[test]
fn every_request_is_answered_at_every_position_of_a_broken_file() {
    let workspace = Workspace::new(&[("a.td", BROKEN)]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert!(errors(&client.settled(&document)).len() > 3);
    ask_all(&mut client, OF_THE_DOCUMENT, &document, &document.position("class"));
    for (line, text) in BROKEN.split('\n').enumerate() {
        // This includes the positions between the halves of a surrogate pair.
        for character in 0..=text.encode_utf16().count() {
            ask_all(&mut client, AT_A_POSITION, &document, &json!({ "line": line, "character": character }));
        }
    }
}

#[test]
fn every_request_is_answered_while_a_broken_file_is_typed() {
    let workspace = Workspace::new(&[("a.td", "")]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    for (offset, character) in BROKEN.char_indices() {
        client.edit(&mut document, offset..offset, &character.to_string());
        let cursor = document.position_of(document.text.len());
        ask_all(&mut client, &[AT_A_POSITION, OF_THE_DOCUMENT].concat(), &document, &cursor);
        assert_eq!(client.all("window/showMessage").next(), None, "after {:?}", document.text);
        client.received.clear();
    }
}
