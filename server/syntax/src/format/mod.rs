//! The formatter. It changes only the spaces and tabs between tokens, and the end of the text.
//!
//! `sheet` reads a file into rows of pieces. `layout` gives each piece a column, with the help of `indent`,
//! `continuation`, `spacing` and `alignment`. `damage` finds the statements that would then read worse, and `write`
//! leaves them alone. Apart from all that, `typing` indents a new line of text that does not parse yet.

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
/// A change can make two lines line up, or no longer, so the result is formatted again until it stays.
const MOST_ROUNDS: usize = 8;

pub struct Formatted {
    /// In order, and each within one line but for one at the end of the text.
    pub edits: Vec<(Span, String)>,
    /// The syntax errors, whose statements stay as they are.
    pub errors: Vec<Diagnostic>,
}

/// Only the lines that `is_wanted` takes are changed. They count from 0. A generated file has none.
///
/// The error says why the formatter has given up, which is a defect of its own and not of the text.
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
    for _ in 0..MOST_ROUNDS {
        if text == before.text() {
            let edits = edits(&first, &before).ok_or("the result would differ in more than white space")?;
            return Ok(Formatted { edits, errors: first.errors });
        }
        before = Arc::new(Source::new(before.path().to_owned(), text));
        text = rewrite(&Sheet::read(&before));
    }
    Err(format!("its layout does not settle in {MOST_ROUNDS} rounds"))
}

/// Text that the preprocessor skips need not be TableGen, so it is split up apart from the rest.
fn words(source: &Arc<Source>) -> Vec<(TokenKind, Span)> {
    let text = source.text();
    let inactive = sheet::preprocess(source).inactive;
    let tokens = sheet::tokens_between(text, &inactive, |span| tokens_in(text, span).collect());
    tokens.into_iter().map(|token| (token.kind, sheet::trimmed_span(source, token))).collect()
}

/// `None` unless both have the same tokens and comments, on the same lines.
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

/// Without the white space that both start with. No edit may end between `\r` and `\n`.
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
