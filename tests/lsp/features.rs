//! Tests that the result of each feature reaches the client in LSP's form. The content of the results is tested beside
//! each feature.

use serde_json::{Value, json};

use crate::client::{Client, merged};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover};

const SHAPES: &str = "// Has corners.\nclass Shape<int corners, string label = \"\"> {\n  int Corners = corners;\n}\n";
const ROOT: &str = "include \"shapes.td\"
/*é😀*/ def Square : Shape<4> {
  let Corners = 4;
}
foreach i = [5, 6] in
  def Polygon#i : Shape<i>;
";

fn serve(capabilities: Value) -> (Workspace, Client, Document) {
    let workspace = Workspace::new(&[("root.td", ROOT), ("shapes.td", SHAPES)]);
    let (client, document) = workspace.serve("root.td", capabilities);
    (workspace, client, document)
}

/// The range from the cursor to the end of `place`.
fn range(document: &Document, place: &str) -> Value {
    let start = document.offset(place);
    document.range_of(start..start + place.rsplit('|').next().unwrap().len())
}

fn each<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items.iter().map(|item| item.pointer(pointer).unwrap_or(&Value::Null)).collect()
}

#[test]
fn names_lead_to_their_places() {
    let (workspace, mut client, document) = serve(json!({ "textDocument": { "definition": { "linkSupport": true } } }));
    let links = client.ask("textDocument/definition", document.at("Sha|pe<4"));
    assert_eq!(links[0]["originSelectionRange"], range(&document, "Shape"));
    assert_eq!(links[0]["targetUri"], workspace.uri("shapes.td"));
    assert_eq!(links[0]["targetSelectionRange"]["start"], json!({ "line": 1, "character": 6 }));

    for (with_declaration, count) in [(true, 3), (false, 2)] {
        let params = merged(document.at("Sha|pe<4"), json!({ "context": { "includeDeclaration": with_declaration } }));
        assert_eq!(each(&client.ask("textDocument/references", params), "/uri").len(), count);
    }
    let highlights = client.ask("textDocument/documentHighlight", document.at("Cor|ners"));
    assert_eq!(highlights, json!([{ "range": range(&document, "Corners"), "kind": 3 }]));
    assert_eq!(client.ask("textDocument/documentLink", document.whole())[0]["target"], workspace.uri("shapes.td"));
    assert_eq!(client.ask("workspace/symbol", json!({ "query": "Polygon6" }))[0]["name"], "Polygon6");
}

#[test]
fn the_type_hierarchy_can_be_walked_both_ways() {
    let (_workspace, mut client, document) = serve(json!({}));
    let items = client.ask("textDocument/prepareTypeHierarchy", document.at("Squ|are"));
    let above = client.ask("typeHierarchy/supertypes", json!({ "item": items[0] }));
    assert_eq!(each(&above, "/name"), ["Shape"]);
    let below = client.ask("typeHierarchy/subtypes", json!({ "item": above[0] }));
    assert!(each(&below, "/name").contains(&&json!("Square")), "{below}");
}

#[test]
fn completion_and_signature_help_work_in_text_that_was_just_typed() {
    let (_workspace, mut client, mut document) = serve(json!({}));
    client.settled(&document);
    client.replace(&mut document, "Shape<i>;\n|", "/*😀*/ def New : Sha");
    let items = client.ask("textDocument/completion", document.at("New : Sha|"))["items"].take();
    let shape = items.as_array().unwrap().iter().find(|item| item["label"] == "Shape").unwrap();
    assert_eq!(shape["textEdit"]["range"], range(&document, "New : |Sha"));
    assert!(!shape["textEdit"]["newText"].as_str().unwrap().contains('$'), "this client knows no snippets: {shape}");

    client.replace(&mut document, "New : Sha|", "pe<3, ");
    let help = client.ask("textDocument/signatureHelp", document.at("Shape<3, |"));
    assert_eq!(help["activeParameter"], 1);
    assert!(help["signatures"][0]["parameters"][1]["label"].as_str().unwrap().contains("string label"), "{help}");
}

#[test]
fn the_structure_of_a_document_is_given() {
    let capabilities = json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } });
    let (_workspace, mut client, document) = serve(capabilities);
    let outline = client.ask("textDocument/documentSymbol", document.whole());
    assert_eq!(outline[0]["selectionRange"], range(&document, "Square"));
    assert!(each(&client.ask("textDocument/foldingRange", document.whole()), "/startLine").contains(&&json!(1)));
    let params = merged(document.whole(), json!({ "positions": [document.position("Cor|ners")] }));
    let selection = client.ask("textDocument/selectionRange", params);
    assert_eq!(selection[0]["range"], range(&document, "Corners"));
    assert!(selection[0]["parent"].is_object());
}

#[test]
fn decorations_follow_the_settings() {
    let (_workspace, mut client, document) = serve(json!({ "workspace": { "inlayHint": { "refreshSupport": true } } }));
    let tokens = client.ask("textDocument/semanticTokens/full", document.whole());
    let (declared_def, class) = ([1, 12, 6, 2, 1], [0, 9, 5, 0, 0]);
    assert_eq!(tokens["data"].as_array().unwrap()[..10], [declared_def, class].concat()[..]);

    let params = merged(document.whole(), json!({ "range": document.range_of(0..ROOT.len()) }));
    let hints = client.ask("textDocument/inlayHint", params.clone());
    assert!(each(&hints, "/position").contains(&&document.position("Shape<|4")), "{hints}");
    assert_eq!(each(&client.ask("textDocument/codeLens", document.whole()), "/range/start/line"), [4]);

    let settings = json!({ "inlayHints": { "parameterNames": false, "expansionCounts": false }, "codeLens": false });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "tdlens": settings } }));
    client.next("workspace/inlayHint/refresh");
    assert_eq!(client.ask("textDocument/inlayHint", params), json!([]));
    assert_eq!(client.ask("textDocument/codeLens", document.whole()), json!([]));
}

#[test]
fn rename_gives_versioned_edits_or_a_reason() {
    let (workspace, mut client, document) =
        serve(json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } }));
    assert_eq!(client.ask("textDocument/prepareRename", document.at("Sha|pe<4")), range(&document, "Shape"));
    let params = |name: &str| merged(document.at("Sha|pe<4"), json!({ "newName": name }));
    let edit = client.ask("textDocument/rename", params("Figure"));
    let mut files = each(&edit["documentChanges"], "/textDocument");
    files.sort_by_key(|file| file["uri"].as_str());
    let (open, closed) = (json!({ "uri": document.uri, "version": document.version }), workspace.uri("shapes.td"));
    assert_eq!(files, [&open, &json!({ "uri": closed, "version": null })]);
    assert_eq!(client.request("textDocument/rename", params("no name"))["error"]["code"], -32803);
}

#[test]
fn rename_refuses_to_guess_the_columns_of_a_closed_file_that_is_not_utf8() {
    let (workspace, mut client, document) = serve(json!({}));
    client.settled(&document);
    workspace.write("shapes.td", b"/* \xe9\xa9 */ class Shape<int corners> { int Corners = corners; }\n");
    let response =
        client.request("textDocument/rename", merged(document.at("Sha|pe<4"), json!({ "newName": "Figure" })));
    assert!(response["error"]["message"].as_str().unwrap().contains("UTF-8"), "{response}");
}

#[test]
fn a_quick_fix_mends_its_finding() {
    let (_workspace, mut client, mut document) = serve(json!({}));
    client.replace(&mut document, "Square : |Shape", "Shapee");
    let [finding] = &client.settled(&document)[..] else { panic!("one mistake is one finding") };
    let context = json!({ "diagnostics": [finding], "only": ["quickfix"] });
    let params = merged(document.whole(), json!({ "range": finding["range"], "context": context }));
    let actions = client.ask("textDocument/codeAction", params);
    assert!(each(&actions, "/kind").iter().all(|kind| *kind == "quickfix"));
    assert_eq!(actions[0]["diagnostics"], json!([finding]));
    let edit = actions[0]["edit"]["changes"][&document.uri][0].clone();
    client.change(&mut document, json!([{ "range": edit["range"], "text": edit["newText"] }]));
    assert_eq!(client.settled(&document), [] as [Value; 0]);
}

/// What a Markdown renderer would treat as markup: the lines outside fences, without their escaped characters.
fn unprotected(markdown: &str) -> String {
    let (mut rest, mut fence) = (String::new(), None);
    for line in markdown.lines() {
        let ticks = line.len() - line.trim_start_matches('`').len();
        match fence {
            None if ticks >= 3 => fence = Some(ticks),
            Some(opening) if ticks >= opening => fence = None,
            Some(_) => {}
            None => {
                let mut characters = line.chars();
                while let Some(character) = characters.next() {
                    match character {
                        '\\' => _ = characters.next(),
                        plain => rest.push(plain),
                    }
                }
            }
        }
    }
    rest
}

#[test]
fn text_from_the_source_stays_text_in_a_hover() {
    let markup = "![image](x.png) <b>bold</b> *starred*";
    let source = format!("// {markup}\n// ```\n// {markup}\ndef A {{ code c = [{{\n```\n{markup}\n}}]; }}\n");
    let workspace = Workspace::new(&[("a.td", &source)]);

    let (mut client, document) = workspace.serve("a.td", json!({}));
    let markdown = hover(&mut client, &document, "def |A");
    assert!(markdown.contains("starred"), "{markdown}");
    for live in ["[image]", "<b>", "*starred*"] {
        assert!(!unprotected(&markdown).contains(live), "{markdown}");
    }

    let (mut client, document) =
        workspace.serve("a.td", json!({ "textDocument": { "hover": { "contentFormat": ["plaintext"] } } }));
    let plain = hover(&mut client, &document, "def |A");
    assert!(plain.contains(markup) && !plain.contains("\\*"), "{plain}");
}

#[test]
fn the_class_of_a_nameless_builtin_shows_its_prototypes() {
    let workspace = Workspace::new(&[("a.td", &example("opencl.td"))]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    client.settled(&document);
    let page = hover(&mut client, &document, "Buil|tin<\"get_global_id\"");
    assert!(page.contains("class Builtin<") && page.contains("size_t get_global_id(uint);"), "{page}");
    assert!(!hover(&mut client, &document, "Pointer|Type<RealN, space>").contains("fract"));
}
