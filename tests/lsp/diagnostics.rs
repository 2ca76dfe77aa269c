//! Diagnostics follow the unsaved text.

use serde_json::{Value, json};

use crate::client::{Client, PUBLISH, has_error_on};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover, rules};

/// Runs the main use case: hover over an operation, give another one a duplicate opcode, and undo that. The document
/// must have an operation with opcode 12.
pub fn preview_and_break_an_operation(client: &mut Client, document: &mut Document) {
    let before = client.settled(document);
    let line = document.position("def Sin ");
    assert!(!has_error_on(&before, &line));
    let text = hover(client, document, "def Is|Inf");
    assert!(text.contains("declare i1 @dx.op.isSpecialFloat.f32(i32, float)"), "{text}");

    client.replace(document, "def Sin : DXILOp<|13", "12");
    let broken = client.settled(document);
    assert!(has_error_on(&broken, &line), "{broken:?}");

    client.replace(document, "def Sin : DXILOp<|12", "13");
    assert_eq!(client.settled(document), before);
}

#[test]
fn the_example_is_previewed_and_checked_while_it_is_edited() {
    let workspace = Workspace::new(&[("dxil.td", &example("dxil.td"))]);
    let (mut client, mut document) = workspace.serve("dxil.td", json!({}));
    preview_and_break_an_operation(&mut client, &mut document);
}

#[test]
fn a_finding_of_the_second_phase_moves_with_its_text_and_never_flickers() {
    let workspace = Workspace::new(&[("dxil.td", &example("dxil.td"))]);
    let (mut client, mut document) = workspace.serve("dxil.td", json!({}));
    let [finding] = &client.settled(&document)[..] else { panic!("the example has one mistake") };
    client.received.clear();

    client.replace(&mut document, "|def IsInf", "def Early : Nope;\ndef IsInf");
    client.settled(&document);
    let first = client.next(PUBLISH)["params"]["diagnostics"].take();
    let first = first.as_array().unwrap();
    assert_eq!(rules(first), ["td-unknown-name", finding["code"].as_str().unwrap()]);
    assert_eq!(first[1]["range"]["start"]["line"], finding["range"]["start"]["line"].as_u64().unwrap() + 1);
}

/// A root whose evaluation takes far longer than any response takes to arrive.
const SLOW_ROOT: &str = "include \"part.td\"
foreach i = 0...999 in foreach j = 0...999 in def Slow#i#_#j : Shape { int n = !foldl(0, !range(j), a, b, !add(a, b, i)); }
";

#[test]
fn an_edit_is_answered_and_requests_are_served_while_the_root_is_evaluated() {
    let part = "class Shape;\ndef Square : Shape;\n";
    let workspace = Workspace::new(&[("root.td", "include \"part.td\"\n"), ("part.td", part)]);
    let (mut client, mut root) = workspace.serve("root.td", json!({}));
    let mut part = client.open(&workspace.path("part.td"));
    client.settled(&part);

    let quick = root.text.clone();
    client.replace(&mut root, &quick, SLOW_ROOT);
    client.replace(&mut part, "|def Square", "def Early : Nope;\ndef Square");
    client.diagnostics_until(&part.uri, |found| rules(found) == ["td-unknown-name"]);
    let answer = client.ask("textDocument/hover", part.at("Squ|are"));
    assert_eq!(answer["range"]["start"], part.position("Square"));
    let outline = client.ask("textDocument/documentSymbol", part.whole());
    assert_eq!(outline[1]["name"], "Early");

    // A rename needs the fresh result, and an edit drops the work on the old text.
    let rename = client.send_request("textDocument/prepareRename", part.at("Squ|are"));
    client.notify("$/cancelRequest", json!({ "id": rename }));
    assert_eq!(client.response(&rename)["error"]["code"], -32800);
    assert!(client.analysed_in(&part).is_err());
    client.replace(&mut root, SLOW_ROOT, &quick);
    assert_eq!(client.settled(&root), [] as [Value; 0]);
}

#[test]
fn older_diagnostics_never_follow_newer_ones() {
    let workspace = Workspace::new(&[("a.td", "class A;\n")]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let opened = document.version;
    for number in 0..150 {
        let end = document.text.len();
        client.edit(&mut document, end..end, &format!("def D{number} : Missing{number};\n"));
        if number % 10 == 0 {
            client.diagnostics_until(&document.uri, |found| found.len() > number);
        }
    }
    client.settled(&document);
    let published: Vec<&Value> = client.all(PUBLISH).map(|message| &message["params"]).collect();
    assert!(published.is_sorted_by_key(|each| each["version"].as_i64().unwrap()));
    for each in published {
        let mistakes = each["version"].as_i64().unwrap() - opened;
        assert!(each["diagnostics"].as_array().unwrap().len() as i64 <= mistakes, "{each}");
    }
    assert_eq!(client.settled(&document).len(), 150);
}

#[test]
fn columns_count_in_the_encoding_that_the_client_names() {
    let workspace = Workspace::new(&[("a.td", "class A;\r\n/*é😀*/ def B : A;\r\n")]);
    for (encoding, column) in [("utf-8", 19), ("utf-16", 16), ("utf-32", 15)] {
        let (mut client, mut document) =
            workspace.serve("a.td", json!({ "general": { "positionEncodings": [encoding] } }));
        let at = |character| json!({ "line": 1, "character": character });
        client.change(&mut document, json!([{ "range": { "start": at(column), "end": at(column) }, "text": "Not" }]));
        assert_eq!(client.settled(&document)[0]["range"], json!({ "start": at(column), "end": at(column + 4) }));
    }
}

#[test]
fn a_document_is_known_by_its_path_and_answered_in_its_own_spelling() {
    let workspace = Workspace::new(&[("root.td", "include \"a+b.td\"\ndef B : A;\n"), ("a+b.td", "")]);
    let (mut client, root) = workspace.serve("root.td", json!({}));
    let part = client.open_text(&workspace.uri("a+b.td").replace('+', "%2B"), "class A;\n");
    client.settled(&part);
    assert_eq!(client.settled(&root), [] as [Value; 0]);
    assert_eq!(client.ask("textDocument/definition", root.at(": |A"))[0]["uri"], part.uri);
}

#[test]
fn closing_the_last_document_clears_all_files_of_its_root() {
    let workspace = Workspace::new(&[("root.td", "include \"part.td\"\ndef A : X;\n"), ("part.td", "def B : Y;\n")]);
    let (mut client, document) = workspace.serve("root.td", json!({}));
    let uris = [document.uri.clone(), workspace.uri("part.td")];
    for uri in &uris {
        client.diagnostics_until(uri, |found| found.len() == 1);
    }
    client.close(document);
    for uri in &uris {
        client.diagnostics_until(uri, <[Value]>::is_empty);
    }
}

#[test]
fn findings_that_outlast_an_edit_are_those_of_the_new_text() {
    let class = "class Instruction<string text> {\n  dag OutOperandList = (ins);\n  dag InOperandList = (ins 1:$a);\n  \
                 list<dag> Pattern = [];\n  string AsmString = text;\n}\n";
    let text = format!("def ins;\n{class}def A : Instruction<\"$a\">;\ndef Other;\n");
    let workspace = Workspace::new(&[("a.td", &text)]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    for (place, new, lines) in [
        ("|Other", "Another", vec![]),
        ("\"$|a\"", "b\"", vec![7]),
        ("|Another", "Other", vec![7]),
        ("|def ins;", "// Moved.\ndef ins;", vec![8]),
        ("|def Other;", "def C : Instruction<\"$c\">;", vec![8, 9]),
        ("|def C : Instruction<\"$c\">;", "", vec![8]),
        ("1:$|a", "b", vec![]),
    ] {
        client.replace(&mut document, place, new);
        let found = client.settled(&document);
        assert_eq!(Vec::from_iter(found.iter().map(|it| it["range"]["start"]["line"].clone())), lines, "{new}");
    }
}

#[test]
fn a_client_that_can_fade_text_gets_the_unused_definitions_as_hints() {
    let workspace = Workspace::new(&[("a.td", "class Idle;\n")]);
    let fading = json!({ "textDocument": { "publishDiagnostics": { "tagSupport": { "valueSet": [1] } } } });
    let (mut client, mut document) = workspace.serve("a.td", fading);
    let found = client.settled(&document);
    assert_eq!((found.len(), &found[0]["severity"], &found[0]["tags"]), (1, &json!(4), &json!([1])));
    client.replace(&mut document, "Idle;|", " def : Idle;");
    assert!(client.settled(&document).is_empty());

    let (mut client, document) = workspace.serve("a.td", json!({}));
    assert!(client.settled(&document).is_empty());
}
