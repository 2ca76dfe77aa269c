//! Formatting a document, a range, and a line that is being typed.

use serde_json::{Value, json};

use crate::client::merged;
use crate::workspace::Workspace;

/// Lists the edits of a formatting request as `line:start-end "text"`.
fn edits(text: &str, method: &str, params: Value) -> Vec<String> {
    let workspace = Workspace::new(&[("a.td", text)]);
    let (mut client, document) = workspace.serve("a.td", json!({}));
    let options = json!({ "options": { "tabSize": 8, "insertSpaces": false } });
    let answer = client.ask(&format!("textDocument/{method}"), merged(merged(document.whole(), options), params));
    let describe = |edit: &Value| {
        let (start, end) = (&edit["range"]["start"], &edit["range"]["end"]);
        format!("{}:{}-{} {}", start["line"], start["character"], end["character"], edit["newText"])
    };
    answer.as_array().unwrap().iter().map(describe).collect()
}

fn at(line: u32, character: u32) -> Value {
    json!({ "line": line, "character": character })
}

#[test]
fn edits_are_minimal_and_stay_in_their_range() {
    let text = "/*😀*/ def a:B {\r\n int x = 1;\r\n} \r\n";
    assert_eq!(
        edits(text, "formatting", json!({})),
        [r#"0:12-12 " ""#, r#"0:13-13 " ""#, r#"1:1-1 " ""#, r#"2:1-0 "\r\n""#]
    );
    let range = json!({ "range": { "start": at(1, 0), "end": at(2, 0) } });
    assert_eq!(edits(text, "rangeFormatting", range), [r#"1:1-1 " ""#]);
}

#[test]
fn typing_indents_a_line_and_a_semicolon_tidies_it() {
    let typed = |text, key: &str, position| edits(text, "onTypeFormatting", json!({ "ch": key, "position": position }));
    assert_eq!(typed("class A<int a,\n        int b> {\n          ", "\n", at(2, 10)), [r#"2:0-10 "  ""#]);
    assert_eq!(typed("defvar l = [\n  1\n  ]", "]", at(2, 3)), [r#"2:0-2 """#]);
    assert_eq!(typed("defvar c = [{\n  f();\n  }]", "]", at(2, 4)), [r#"2:0-2 """#]);
    assert_eq!(typed("if 1 then\n  def a;\n  else\n", "\n", at(3, 0)), [r#"2:0-2 """#, r#"3:0-0 "  ""#]);
    assert_eq!(typed("defvar a=1;\ndefvar b =1;", ";", at(1, 12)), [r#"1:10-10 " ""#]);
}

#[test]
fn enter_allows_for_the_brackets_that_the_editor_has_closed() {
    let enter = |text, position| edits(text, "onTypeFormatting", json!({ "ch": "\n", "position": position }));
    assert_eq!(enter("def A : B<1,\n>", at(1, 0)), [r#"1:0-0 "          ""#]);
    assert_eq!(enter("defvar l = [\n  1\n  ]", at(2, 2)), [r#"2:0-2 """#]);
    assert_eq!(enter("let a = 1,\n    b = 2 in {\n      \n    }", at(2, 6)), [r#"2:0-6 "  ""#, r#"3:0-4 """#]);
}
