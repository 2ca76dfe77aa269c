//! The formatter. It changes only the spaces and tabs between tokens, and the end of the text. It uses the lexer and
//! the AST, and evaluates nothing. Start reading at `format`.
//!
//! `sheet` splits a file into pieces, which are mostly single tokens, and groups them into rows. `layout` gives each
//! piece a column, with the help of `indent`, `continuation`, `spacing` and `alignment`. `damage` finds the statements
//! that would read worse in that layout, and `write` leaves those statements unchanged.
//!
//! `typing` is independent of these steps. It indents a new line in text that does not parse yet.

mod alignment;
mod continuation;
mod damage;
mod indent;
mod layout;
mod sheet;
mod spacing;
mod typing;
mod write;

use std::sync::Arc;

use crate::lexer::tokens_in;
use crate::{Diagnostic, FileId, Severity, Source, Span, TokenKind, limits};
use sheet::Sheet;
pub use typing::indentation_at;

/// One level of indentation.
const STEP: u32 = 2;
/// Formatting can change which lines are aligned, and so what the next pass does. The result is therefore formatted
/// again until it stops changing, at most this many times.
const MAX_ROUNDS: usize = 8;

pub struct Formatted {
    /// Sorted by position. Each edit lies within one line, except for an edit at the end of the text.
    pub edits: Vec<(Span, String)>,
    /// The syntax errors, whose statements stay as they are.
    pub errors: Vec<Diagnostic>,
}

/// Formats the lines that `is_wanted` accepts, counted from 0. A generated file is left unchanged.
///
/// An `Err` says why the formatter gave up. That is a bug in the formatter, and not a mistake in the text.
pub fn format(source: &Arc<Source>, is_wanted: &dyn Fn(u32) -> bool) -> Result<Formatted, String> {
    if let Some(error) = limits::size_error(source.text(), FileId::ROOT) {
        return Ok(Formatted { edits: Vec::new(), errors: vec![error] });
    }
    // With a wrong directive it is unknown which text is active, and so where a comment or a code block ends.
    let mut errors = sheet::preprocess(source).diagnostics;
    errors.retain(|each| each.severity == Severity::Error);
    if !errors.is_empty() {
        return Ok(Formatted { edits: Vec::new(), errors });
    }
    let first = Sheet::read(source);
    let is_wanted = if first.is_generated() { &|_| false } else { is_wanted };
    settle(first, |sheet| write::text(sheet, is_wanted))
}

/// Rewrites the text until it stays the same.
fn settle(first: Sheet<'_>, rewrite: impl Fn(&Sheet<'_>) -> String) -> Result<Formatted, String> {
    let (mut text, mut before) = (rewrite(&first), first.source.clone());
    for _ in 0..MAX_ROUNDS {
        if text == before.text() {
            let edits = edits(&first, &before).ok_or("the result would differ in more than white space")?;
            return Ok(Formatted { edits, errors: first.errors });
        }
        before = Arc::new(Source::new(before.path().to_owned(), text));
        text = rewrite(&Sheet::read(&before));
    }
    Err(format!("its layout does not settle in {MAX_ROUNDS} rounds"))
}

/// All tokens and comments of the file. Inactive text need not be TableGen, so each inactive region is lexed
/// separately.
fn words(source: &Arc<Source>) -> Vec<(TokenKind, Span)> {
    let text = source.text();
    let inactive = sheet::preprocess(source).inactive;
    let tokens = sheet::tokens_between(text, &inactive, |span| tokens_in(text, span).collect());
    tokens.into_iter().map(|token| (token.kind, sheet::trimmed_span(source, token))).collect()
}

/// The edits that turn the old text into the new. Returns `None` unless both have the same tokens and comments, on the
/// same lines.
fn edits(old: &Sheet<'_>, new: &Arc<Source>) -> Option<Vec<(Span, String)>> {
    let (old, mut edits, mut ends) = (old.source, Vec::new(), [0, 0]);
    if Arc::ptr_eq(old, new) {
        return Some(edits);
    }
    let [before, after] = [old, new].map(|source| {
        let end = source.text().len() as u32;
        Vec::from_iter(words(source).into_iter().chain([(TokenKind::End, Span::new(end, end))]))
    });
    for ((kind, from), (new_kind, to)) in before.into_iter().zip(after) {
        (kind == new_kind && old.slice(from) == new.slice(to)).then_some(())?;
        let (mut start, gaps) =
            (ends[0], [old.slice(Span::new(ends[0], from.start)), new.slice(Span::new(ends[1], to.start))]);
        if kind == TokenKind::End {
            edits.extend(edit(start, gaps));
        } else if gaps[0] != gaps[1] {
            let [lines, new_lines] = gaps.map(|gap| Vec::from_iter(gap.split(['\n', '\r'])));
            (lines.len() == new_lines.len()).then_some(())?;
            for (line, new_line) in lines.into_iter().zip(new_lines) {
                edits.extend(edit(start, [line, new_line]));
                start += line.len() as u32 + 1;
            }
        }
        ends = [from.end, to.end];
    }
    Some(edits)
}

/// The edit that replaces the white space `old` at `start` with `new`, leaving their common prefix alone. An edit never
/// starts or ends between `\r` and `\n`.
fn edit(start: u32, [old, new]: [&str; 2]) -> Option<(Span, String)> {
    let shared = old.bytes().zip(new.bytes()).take_while(|(left, right)| left == right).count();
    let shared = old.get(..shared).map_or(0, |common| common.trim_end_matches('\r').len());
    (old != new).then(|| (Span::new(start + shared as u32, start + old.len() as u32), new[shared..].to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(rewrite: impl Fn(&str) -> String) -> Option<String> {
        let source = Arc::new(Source::new("a.td".into(), "def a;\n".to_owned()));
        settle(Sheet::read(&source), |sheet| rewrite(sheet.source.text())).err()
    }

    #[test]
    fn giving_up_is_an_error() {
        assert_eq!(failure(|_| " def a ;\n".to_owned()), None);
        assert_eq!(failure(|_| "def b;\n".to_owned()).unwrap(), "the result would differ in more than white space");
        assert_eq!(failure(|text| format!(" {text}")).unwrap(), "its layout does not settle in 8 rounds");
    }
}
