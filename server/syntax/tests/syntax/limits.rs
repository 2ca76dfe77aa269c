//! Input at each limit is read, and input past it is refused. Tests run with the default stack of a thread.

use tdlens_syntax::limits::*;
use tdlens_syntax::{INPUT_TOO_LARGE, Unit};

use crate::{load, messages, statements};

fn nested(depth: u32) -> [String; 9] {
    let around = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(depth as usize - 1), close.repeat(depth as usize - 1))
    };
    [
        format!("dump {};", around("[", "0", "]")),
        format!("dump {};", around("(a ", "0", ")")),
        format!("dump {};", around("C<", "0", ">")),
        format!("dump {};", around("!not(", "0", ")")),
        format!("dump {};", around("a # ", "a", "")),
        format!("dump {};", around("", "a", ".b")),
        format!("deftype T = list<{}>;", around("list<", "int", ">")),
        around("let a = 1 in {", "def a;", "}"),
        around("if a then def a; else ", "def a;", ""),
    ]
}

#[track_caller]
fn assert_refused(unit: &Unit) {
    assert!(matches!(unit.diagnostics(), [only] if *only.rule == INPUT_TOO_LARGE), "{:?}", messages(unit));
}

#[test]
fn nesting() {
    let [.., deep_statements, _] = nested(NESTING);
    let both = deep_statements.replace("def a;", &nested(NESTING)[2]);
    for text in nested(NESTING).into_iter().chain([both]) {
        let unit = load(&text);
        assert_eq!((messages(&unit), statements(&unit).len()), (vec![], 1));
    }
    for text in nested(NESTING + 1).into_iter().chain(nested(100_000)) {
        let unit = load(&text);
        assert_refused(&unit);
        assert!(!statements(&unit).is_empty());
    }
}

#[test]
fn file_size() {
    assert_eq!(messages(&load(&" ".repeat(FILE_SIZE))), [""; 0]);
    assert_refused(&load(&" ".repeat(FILE_SIZE + 1)));
}

#[test]
fn a_long_list_or_too_many_tokens_are_refused_before_parsing_and_formatting() {
    let list = format!("defvar a = [{}0];", "0, ".repeat(LIST_LENGTH + 1));
    for (text, message) in [(list, "the list has more than"), ("def;".repeat(FILE_TOKENS / 2 + 1), "tokens")] {
        let unit = load(&text);
        assert_refused(&unit);
        let formatted = tdlens_syntax::format::format(&crate::source("main.td", &text), &|_| true).unwrap();
        assert!(formatted.edits.is_empty() && formatted.errors[0].message.contains(message));
    }
}

fn chain(length: usize, includes_per_file: usize, last: &str) -> std::sync::Arc<Unit> {
    let text = |index| format!("include \"{}\"\n", index + 1).repeat(includes_per_file);
    let files = (0..length).map(|index| (index.to_string(), text(index)));
    let files: Vec<_> = files.chain([(length.to_string(), last.into())]).collect();
    Unit::from_texts(&Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))))
}

#[test]
fn includes() {
    assert_eq!(messages(&chain(INCLUDE_DEPTH, 1, "")), [""; 0]);
    assert_refused(&chain(INCLUDE_DEPTH + 1, 1, ""));
    assert_eq!(messages(&chain(1, INCLUSIONS, "")), [""; 0]);
    assert_refused(&chain(60, 2, ""));
    assert_refused(&chain(1, 200, &" ".repeat(UNIT_SIZE / 128)));
}

#[test]
fn errors_per_file() {
    for line in ["class;\n", "#endif\n", "include \"gone.td\"\n"] {
        let unit = load(&line.repeat(ERRORS_PER_FILE * 2));
        assert_eq!(unit.diagnostics().len(), ERRORS_PER_FILE + 1);
        assert_eq!(*unit.diagnostics()[ERRORS_PER_FILE].rule, INPUT_TOO_LARGE);
    }
}
