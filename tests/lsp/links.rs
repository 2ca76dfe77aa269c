//! Tests the links from a hover, a preview or a code action to the files that it mentions.

use serde_json::{Value, json};

use crate::client::merged;
use crate::workspace::{Workspace, hover};

const CLASSES: &str = "class S<int n> {\n  int x = n;\n}\n";
const USES: &str =
    "include \"my classes.td\"\nmulticlass M<int m> { def rr : S<m>; }\ndefm A : M<7>;\ndefvar v = Arr;\n";

fn workspace() -> Workspace {
    Workspace::new(&[("my classes.td", CLASSES), ("a.td", USES)])
}

fn line(location: &Value) -> u64 {
    location["range"]["start"]["line"].as_u64().unwrap()
}

#[test]
fn each_place_in_a_hover_is_a_link_unless_the_client_cannot_show_one() {
    let workspace = workspace();
    let markdown = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
    let (mut client, document) = workspace.serve("a.td", markdown);
    let link = |name: &str, line: u32| format!("[`{name}:{line}`](<{}#L{line}>)", workspace.uri(name));
    assert!(hover(&mut client, &document, "|S<m>").contains(&link("my classes.td", 1)));
    let record = hover(&mut client, &document, "= A|rr");
    assert!(record.contains(&format!("`def rr` ({})", link("a.td", 2))), "{record}");
    assert!(record.ends_with(&format!("int x = 7; // a.td:3\n```\n\n{}\n", link("a.td", 3))), "{record}");

    let plain = json!({ "textDocument": { "hover": { "contentFormat": ["plaintext"] } } });
    let (mut client, document) = workspace.serve("a.td", plain);
    assert!(!hover(&mut client, &document, "= A|rr").contains("file:"));
}

#[test]
fn a_preview_has_links_definitions_and_trails() {
    let workspace = workspace();
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let text = client.ask("tdlens/preview", document.at("= A|rr"))["text"].clone();
    assert_eq!(text, "def Arr : S { // a.td:3\n  int x = 7; // a.td:3\n}\n");
    let at = |line: u32, character: u32| {
        merged(document.whole(), json!({ "text": text, "position": { "line": line, "character": character } }))
    };
    let links = client.ask("tdlens/previewLinks", at(0, 0));
    assert_eq!((&links[1]["target"], line(&links[1])), (&json!(format!("{}#L3", document.uri)), 1));
    let field = client.ask("tdlens/previewDefinition", at(1, 6));
    assert_eq!((&field[0]["uri"], line(&field[0])), (&json!(workspace.uri("my classes.td")), 1));
    assert_eq!(client.ask("tdlens/previewDefinition", at(99, 99)), json!([]));

    let trail = client.ask("tdlens/why", at(1, 6));
    assert_eq!(trail["title"], "Arr.x = 7");
    assert_eq!(Vec::from_iter(trail["steps"].as_array().unwrap().iter().map(|it| line(&it["location"]))), [1, 1, 2, 2]);
}

#[test]
fn a_field_of_several_records_asks_for_one() {
    let workspace = Workspace::new(&[("a.td", "foreach i = [1, 2] in def a#i { int x = i; }")]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert_eq!(client.ask("tdlens/why", document.at("int |x"))["records"], json!(["a1", "a2"]));
    let of = |record: &str| merged(document.at("int |x"), json!({ "record": record }));
    assert_eq!(client.ask("tdlens/why", of("a2"))["title"], "a2.x = 2");
    assert_eq!(client.request("tdlens/why", of("a3"))["error"]["message"], "there is no record a3");
}

#[test]
fn implementation_leads_from_a_class_to_its_defs_in_other_files() {
    let workspace = workspace();
    let (mut client, document) = workspace.serve("my classes.td", json!({}));
    let found = client.ask("textDocument/implementation", document.at("class |S"));
    assert_eq!((&found[0]["uri"], line(&found[0])), (&json!(workspace.uri("a.td")), 1));
}

#[test]
fn a_lit_test_goes_into_its_folder_even_if_that_is_absent_and_is_then_shown() {
    let table = "llvm/lib/Target/DirectX/DXIL.td";
    let text = concat!(
        include_str!("../../server/families/src/intrinsic/prelude.td"),
        include_str!("../../server/families/src/dxil/prelude.td"),
        include_str!("../editors/lowered.td"),
    );
    let workspace = Workspace::new(&[(table, text)]);
    let capabilities = json!({
        "workspace": { "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] } },
        "window": { "showDocument": { "support": true } },
    });
    let (mut client, document) = workspace.serve(table, capabilities);
    let range = json!({ "start": document.position("def S|in"), "end": document.position("def S|in") });
    let params = merged(document.whole(), json!({ "range": range, "context": { "diagnostics": [] } }));
    let actions = client.ask("textDocument/codeAction", params);
    let action = actions.as_array().unwrap().iter().find(|it| it["title"] == "Write the lit test Sin.ll").unwrap();
    client.ask("workspace/executeCommand", action["command"].clone());
    assert_eq!(client.next("window/showDocument")["params"]["uri"], workspace.uri("llvm/test/CodeGen/DirectX/Sin.ll"));
}
