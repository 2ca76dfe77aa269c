//! After any sequence of edits, the editor shows what `tdlens check` finds from scratch.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{Client, PUBLISH, tdlens};
use crate::document::Document;
use crate::workspace::{Workspace, example, hover};

const ROOT: &str = r#"#define WIDE
include "schema.td"
class Item<int n> { int N = n; assert !lt(n, 9), "too large"; }
multiclass Pair<int n> { def _a : Item<n>; def _b : Item<!add(n, 1)>; }
include "operations.td"
let N = 1 in {
  foreach i = 0...2 in defm P#i : Pair<i>;
#ifdef WIDE
  def Wide : Item<P1_b.N>;
#else
  def Narrow : Item<Sin.OpCode>;
#endif
}
defset list<Item> Last = { def : Item<3>; }
include "schema.td"
"#;

const INSERTIONS: &[&str] = &[
    "q",
    "é",
    "9",
    ";",
    ",",
    "\"",
    "{",
    "}",
    "<",
    "/*",
    "// ",
    "\n",
    "\n#define WIDE\n",
    "\n#ifdef WIDE\n",
    "\n#endif\n",
    "\ninclude \"operations.td\"\n",
    "\ndef Late : Item<10>;\n",
    "\ndefm Late : Pair<8>;\n",
    "\n// tdlens: ignore[td-unknown-name]\n",
];

/// A place to edit, and the text to put there.
fn random_edit(random: &mut Rng, text: &str) -> (Range<usize>, String) {
    let boundaries: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
    let index = random.usize(..boundaries.len());
    let at = boundaries[index];
    let line =
        text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
    match random.u8(..6) {
        0 => (at..boundaries[(index + random.usize(1..6)).min(boundaries.len() - 1)], String::new()),
        1 => (line, String::new()),
        2 => (line.end..line.end, text[line].to_owned()),
        3 => (line.start..line.start, random.choice(INSERTIONS).unwrap().to_string()),
        _ => (at..at, random.choice(INSERTIONS).unwrap().to_string()),
    }
}

/// One line for each finding that `tdlens check` has in a file.
fn checked(findings: &Value, name: &str) -> BTreeSet<String> {
    let own = findings.as_array().unwrap().iter().filter(|each| each["file"] == name);
    own.map(|each| {
        let place = ["line", "column", "end_line", "end_column"].map(|key| each[key].as_u64().unwrap() - 1);
        format!("{place:?} {} {} {}", each["severity"].as_str().unwrap(), each["rule"], each["message"])
    })
    .collect()
}

fn published(diagnostics: &Value) -> BTreeSet<String> {
    let lines = diagnostics.as_array().unwrap().iter().map(|each| {
        let place = ["/start/line", "/start/character", "/end/line", "/end/character"];
        let place = place.map(|pointer| each["range"].pointer(pointer).unwrap().as_u64().unwrap());
        let severity = ["error", "warning", "info"][each["severity"].as_u64().unwrap() as usize - 1];
        format!("{place:?} {severity} {} {}", each["code"], each["message"])
    });
    lines.collect()
}

fn edit_and_compare(seed: u64) {
    let example = example("dxil.td");
    let (schema, operations) = example.split_at(example.find("def IsInf").unwrap());
    let schema = format!("#ifndef SCHEMA\n#define SCHEMA\n{schema}#endif\n");
    let files = [("root.td", ROOT), ("schema.td", &schema), ("operations.td", operations)];
    let workspace = Workspace::new(&files);
    let mut client = Client::start(&workspace.folder);
    let mut documents: Vec<Document> = files.iter().map(|(name, _)| client.open(&workspace.path(name))).collect();
    let mut random = Rng::with_seed(seed);

    for round in 0..40 {
        for _ in 0..random.usize(1..5) {
            let index = random.usize(..files.len());
            let document = &mut documents[index];
            if random.u8(..3) == 0 {
                document.text = files[index].1.to_owned();
                client.change(document, json!([{ "text": document.text }]));
            } else {
                let (bytes, text) = random_edit(&mut random, &document.text);
                client.edit(document, bytes, &text);
            }
            // Wait only half of the time, so that some edits arrive in the middle of an analysis.
            if random.bool() {
                client.settled(document);
            }
        }
        files.iter().zip(&documents).for_each(|((name, _), document)| workspace.write(name, &document.text));
        let output = tdlens(&["check", "--format=json", "root.td"]).current_dir(&workspace.folder).output().unwrap();
        let findings: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));

        client.until(|client| {
            for ((name, _), document) in files.iter().zip(&documents) {
                // A file whose include line is broken is analysed alone.
                let is_included = *client.analysed_in(document)? == workspace.uri("root.td");
                let (shown, expected) =
                    (published(&client.last(PUBLISH, &document.uri)?["diagnostics"]), checked(&findings, name));
                if shown != expected && (is_included || !expected.is_empty()) {
                    return Err(format!("seed {seed}, round {round}, {name}: {shown:#?} is not {expected:#?}"));
                }
            }
            Ok(())
        });
    }
}

#[test]
fn random_edits_end_in_the_findings_of_check() {
    (0..8).for_each(edit_and_compare);
}

#[test]
fn a_new_comment_silences_documents_and_moves_what_follows() {
    let workspace = Workspace::new(&[("a.td", "class A<int n>;\nclass B<int m>;\ndef x : A<1>;\n")]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    assert_eq!(client.settled(&document).len(), 2);
    client.edit(&mut document, 0..0, "// The first.\n// tdlens: ignore[td-unused-template-argument]\n");
    let starts: Vec<_> = client.settled(&document).into_iter().map(|each| each["range"]["start"].clone()).collect();
    assert_eq!(starts, [document.position("int |m")]);
    assert!(hover(&mut client, &document, "x : |A").contains("The first."));
}

#[test]
fn an_edit_inside_an_instruction_is_judged_and_shown_with_all_below_it() {
    let classes = include_str!("../../server/families/src/target/classes.td");
    let toy = include_str!("../../server/families/src/target/toy.td");
    let below =
        "foreach i = 0...99 in def Copy#i : Inst<(outs), (ins), \"\">;\ndef Last : Inst<(outs), (ins), \"$x\">;\n";
    let workspace = Workspace::new(&[("a.td", &format!("{classes}{toy}{below}"))]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let starts = |found: Vec<Value>| Vec::from_iter(found.into_iter().map(|each| each["range"]["start"].clone()));
    assert_eq!(starts(client.settled(&document)), [document.position("\"|$x\"")]);

    let at = document.offset("\"add $rd, $l|hs");
    client.edit(&mut document, at..at, "eft_");
    assert_eq!(starts(client.settled(&document)), [document.position("|$left_"), document.position("\"|$x\"")]);
    assert!(hover(&mut client, &document, "def A|DD").contains("$left_hs"));
    assert!(hover(&mut client, &document, "def L|ast").contains("$x"));

    client.replace(&mut document, "\"$x\"", "ADD.AsmString");
    let found = client.settled(&document);
    assert!(found.iter().any(|each| each["message"].as_str().unwrap().starts_with("`Last` has no operand `$rd`")));
}

#[test]
fn findings_about_lets_follow_comments_and_end_with_their_cause() {
    let workspace = Workspace::new(&[
        ("tdlens.toml", "[rules]\ntd-overridden-let = \"warning\"\n"),
        ("a.td", "class A { int x = 0; }\nlet x = 1 in def a : A { let x = 2; }\n"),
    ]);
    let (mut client, mut document) = workspace.serve("a.td", json!({}));
    let assert_marked = |client: &mut Client, document: &Document, text: &str| {
        let start = document.text.find(text).unwrap();
        let [finding] = &client.settled(document)[..] else { panic!("not one finding in {}", document.text) };
        assert_eq!(finding["range"], document.range_of(start..start + text.len()));
    };
    assert_marked(&mut client, &document, "x = 1");
    client.edit(&mut document, 0..0, "// Above.\n");
    assert_marked(&mut client, &document, "x = 1");
    client.replace(&mut document, "x = 1", "x /* inside */ = 1");
    assert_marked(&mut client, &document, "x /* inside */ = 1");

    // Without the last statement, `def c`, the new `let` would have a finding too.
    let end = document.text.len();
    client.edit(&mut document, end..end, "let x = 3 in class B : A;\ndef b : B { let x = 4; }\ndef c : B;\n");
    assert_marked(&mut client, &document, "x /* inside */ = 1");
    client.replace(&mut document, "def c : B;\n", "");
    assert_eq!(client.settled(&document).len(), 2);
    let end = document.text.len();
    client.edit(&mut document, end..end, "def c : B;\n");
    assert_marked(&mut client, &document, "x /* inside */ = 1");
}
