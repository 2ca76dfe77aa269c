//! Handles formatting of a document, of a range and while typing. It reads only the document's own text, so it waits
//! for no analysis.

use std::sync::Arc;

use tdlens_analysis::lint::apply_edits;
use tdlens_syntax::format::{format, indentation_at};
use tdlens_syntax::{Source, Span};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::request::{Request, refusal};

/// The characters that trigger formatting while typing. The first is LSP's required `firstTriggerCharacter`.
pub const TRIGGERS: [&str; 7] = ["\n", ";", "{", "}", "]", ")", ">"];

/// The edits that format the lines that the range touches, or the whole document if there is no range.
pub fn edits(request: &Request<'_>, range: Option<Range>) -> Result<Vec<TextEdit>> {
    let last = |Range { start, end }| end.line - u32::from(end.character == 0 && end.line > start.line);
    let is_wanted = |line| range.is_none_or(|range| (range.start.line..=last(range)).contains(&line));
    let formatted = format(&request.text, &is_wanted).map_err(|why| refusal(format!("cannot format: {why}")))?;
    Ok(formatted.edits.into_iter().map(|(span, text)| TextEdit::new(request.range(span), text)).collect())
}

/// Formats after a key. `;` formats its line, and a bracket at the start of a line reindents that line. Enter indents
/// the new line, an `else` on the line above, and a closing bracket that the editor has pushed to the line below.
pub fn on_type(request: &Request<'_>, position: Position, typed: &str) -> Option<Vec<TextEdit>> {
    let (text, line) = (&request.text, request.text.lines().line_span(position.line));
    let before = text.slice(Span::new(line.start, request.offset(position)));
    if typed == ";" {
        // Leave the text after the cursor alone: the user may be about to type in the space there.
        let mut edits = edits(request, Some(Range::new(position, position))).ok()?;
        edits.retain(|edit| edit.range.start < position);
        return Some(edits);
    }
    let (mut text, mut edits) = (text.clone(), Vec::new());
    let trimmed = |number: u32| request.text.slice(request.text.lines().line_span(number)).trim();
    let above = position.line.checked_sub(1).filter(|_| typed == "\n");
    let is_between_brackets = trimmed(position.line).is_empty()
        && above.is_some_and(|above| trimmed(above).ends_with(['{', '[', '(', '<']))
        && trimmed(position.line + 1).starts_with(['}', ']', ')', '>']);
    let numbers = [
        above.filter(|&above| trimmed(above).starts_with("else")),
        [typed.trim(), "}]"].contains(&before.trim()).then_some(position.line),
        is_between_brackets.then_some(position.line + 1),
    ];
    for number in numbers.into_iter().flatten() {
        let is_new = typed == "\n" && number == position.line;
        let line = text.lines().line_span(number);
        let width = (text.slice(line).len() - text.slice(line).trim_start_matches([' ', '\t']).len()) as u32;
        let old = Span::new(line.start, line.start + width);
        let new = " ".repeat(indentation_at(&text, number, is_new)? as usize);
        if text.slice(old) != new {
            edits.push(TextEdit::new(Range::new(Position::new(number, 0), Position::new(number, width)), new.clone()));
            text = Arc::new(Source::new(text.path().to_owned(), apply_edits(text.text(), &[(old, new)])?));
        }
    }
    Some(edits)
}
