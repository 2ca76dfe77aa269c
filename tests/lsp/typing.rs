//! Tests the help that the server gives on a line that is still being typed.

use serde_json::json;

use crate::client::{Client, errors, has_error_on, merged};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover};

#[test]
fn a_trigger_character_opens_a_list_only_where_the_line_cannot_end() {
    let text = "include \"inc.td\"\n/* a comment */\ndefvar v = bag.n;\nforeach i = 0...v in def;\n";
    let workspace = Workspace::new(&[("a.td", text), ("inc.td", "def bag { int n = 0; }")]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    // VS Code may repeat the request of a trigger character (2) as if the user had asked (1).
    for kind in [2, 1] {
        let first_labels = ["include \"|", "bag.|", "inc.td\"|", "*/|", "0...|"].map(|place| {
            let params = merged(document.at(place), json!({ "context": { "triggerKind": kind } }));
            client.ask("textDocument/completion", params)["items"][0]["label"].clone()
        });
        assert_eq!(first_labels, [json!("a.td"), json!("n"), json!(null), json!(null), json!(null)]);
    }
}

#[test]
fn a_whole_operation_is_a_snippet_that_ends_in_its_doc() {
    let workspace = Workspace::new(&[("a.td", &(example("dxil.td") + "def Acos\n"))]);
    let snippets = json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
    let (mut client, document) = workspace.serve("a.td", snippets);
    let at = json!({ "position": document.position_of(document.text.len() - 1) });
    let item = client.ask("textDocument/completion", merged(document.whole(), at))["items"][0].take();
    assert_eq!(item["label"], "Acos");
    let text = item["textEdit"]["newText"].as_str().unwrap();
    assert!(item["insertTextFormat"] == 2 && text.contains("let Doc = \"$0\";") && text.ends_with("\n\\}"), "{item}");
}

#[test]
fn a_new_def_is_known_as_soon_as_the_diagnostics_below_it_are() {
    // The slow statement is added by an edit, so its evaluation is still running when the requests arrive.
    let workspace = Workspace::new(&[("a.td", "class C;\n")]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    client.settled(&document);
    let slow = "foreach i = 0...999 in foreach j = 0...999 in def r#i#_#j;\n";
    client.edit(&mut document, 9..9, &format!("def Fresh : C;\ndefvar v = [Fresh];\n{slow}"));
    client.replace(&mut document, "[Fresh|]", ", Fre]");
    let place = document.position(", Fre");
    client.diagnostics_until(&document.uri, |found| has_error_on(found, &place));

    assert!(hover(&mut client, &document, "[Fr|esh").contains("def Fresh : C"));
    let targets = client.ask("textDocument/definition", document.at("[Fr|esh"));
    assert_eq!(targets[0]["range"]["start"], document.position("def |Fresh"));
    assert_eq!(client.ask("textDocument/completion", document.at(", Fre|"))["items"][0]["label"], "Fresh");
}

#[test]
fn whole_operations_are_offered_while_a_pass_is_under_way() {
    let workspace = Workspace::new(&[("a.td", &example("dxil.td"))]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    client.settled(&document);
    let (end, slow) = (document.text.len(), "foreach i = 0...999 in foreach j = 0...999 in def r#i#_#j;\n");
    client.edit(&mut document, end..end, &format!("def typed;\n{slow}"));
    client.replace(&mut document, "def |typed;", "Acos");
    let place = document.position("def Acos|\n");
    client.diagnostics_until(&document.uri, |found| has_error_on(found, &place));
    assert_eq!(client.ask("textDocument/completion", document.at("def Acos|\n"))["items"][0]["label"], "Acos");
}

/// Types each statement key by key on a new line at the start of `anchor`. Names to look up are marked with `@`.
pub fn type_statements(client: &mut Client, document: &mut Document, anchor: &str, statements: &[&str]) {
    let known = client.settled(document);
    let start = document.offset(anchor);
    client.edit(document, start..start, "\n");
    let line = document.position_of(start)["line"].take();
    for statement in statements {
        let (mut end, mut names) = (start, Vec::new());
        for key in statement.chars() {
            if key == '@' {
                names.push(end);
                continue;
            }
            client.edit(document, end..end, &key.to_string());
            end += 1;
            let (found, typed) = (client.settled(document), &document.text[start..end]);
            let is_broken = found.iter().any(|each| each["code"] == "td-syntax-error");
            assert!(!is_broken || found.len() <= known.len() + 1, "after `{typed}`: {found:#?}");
            let outside = errors(&found).into_iter().filter(|each| each["range"]["start"]["line"] != line);
            assert!(outside.count() <= errors(&known).len() + 1, "after `{typed}`: {found:#?}");
            let is_finished = |&&name: &&usize| document.text[name..end].contains(|c: char| " ,<>[]():;#.".contains(c));
            for &name in names.iter().filter(is_finished) {
                let at = merged(document.whole(), json!({ "position": document.position_of(name) }));
                let targets = client.ask("textDocument/definition", at);
                assert!(targets[0].is_object(), "after `{typed}`, at {}", name - start);
            }
        }
        client.edit(document, start..end, "");
    }
}

#[test]
fn each_finished_name_has_a_definition_after_every_key() {
    let text = "class C<int n, list<C> l = []> { int x = n; }\ndef a : C<1>;\nmulticlass M<C c> { def _m : C<c.x>; }\n\
                def last : C<2, [a]>;\n";
    let workspace = Workspace::new(&[("a.td", text)]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let statements = [
        "def lastly : @C<@a.@x, [@a, @C<1>]> { let @x = !add(@a.@x, 1); @C other = @a; }",
        "class D<@C c, int m = @c.@x> : @C<@m> { defvar v = [@c]; }",
        "let x = @a.@x in def b : @C<2>;",
        "foreach i = [@a, @a] in { defm n # @i.@x : @M<@i>; }",
        "multiclass N<@C c> : @M<@c> { defm _n : @M<@c>; }",
        "if !eq(@a.@x, 1) then { def b : @C<1>; } else { def d : @C<2>; }",
        "defset list<@C> all = { def b : @C<1>; }",
        "assert !cond(@a.@x: 1), \"message\";",
    ];
    type_statements(&mut client, &mut document, "def last", &statements);
}

#[test]
fn an_opcode_finds_its_operation_which_brings_the_definitions_that_it_needs() {
    let workspace = Workspace::new(&[("a.td", &(example("dxil.td") + "def 47\n"))]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let item = client.ask("textDocument/completion", document.at("def 47|"))["items"][0].take();
    assert_eq!((&item["label"], &item["filterText"]), (&json!("Fma"), &json!("47")));
    let edits = item["additionalTextEdits"].as_array().unwrap().iter().chain([&item["textEdit"]]).rev();
    let changes = edits.map(|edit| json!({ "range": edit["range"], "text": edit["newText"] }));
    client.change(&mut document, changes.collect());
    assert!(client.settled(&document).iter().all(|each| each["message"].as_str().unwrap().contains("MakeDouble")));
}
