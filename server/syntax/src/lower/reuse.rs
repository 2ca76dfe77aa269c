//! Takes over the statements that an edit did not touch.

use std::sync::Arc;

use super::Version;
use crate::ast::Statement;
use crate::{Shift, Span, TokenKind};

/// The result of lowering the text before an edit.
pub(crate) struct Earlier<'a> {
    old: &'a Version,
    statements: &'a [Arc<Statement>],
    /// In the new text. Outside it, the text and its active tokens are the same as before.
    changed: Span,
    growth: i32,
}

impl<'a> Earlier<'a> {
    pub fn new(old: &'a Version, statements: &'a [Arc<Statement>], new: &Version) -> Earlier<'a> {
        let (old_text, new_text) = (old.source.text().as_bytes(), new.source.text().as_bytes());
        let (same_start, same_end) = common_ends(old_text, new_text);
        let growth = new_text.len() as i32 - old_text.len() as i32;

        // Equal text can still have other tokens: a comment or an `#ifdef` may have been opened before it.
        let (old_tokens, new_tokens) = (&old.skeleton.tokens, &new.skeleton.tokens);
        let is_moved = |old: &(TokenKind, Span), new| (old.0, old.1.shifted(growth)) == new;
        let before = old_tokens.iter().zip(new_tokens).take_while(|(old, new)| old == new).last();
        let behind = old_tokens.iter().rev().zip(new_tokens.iter().rev()).take_while(|(old, new)| is_moved(old, **new));
        let start = before.map_or(0, |(_, (_, span))| span.end).min(same_start as u32);
        let end = behind.last().map_or(u32::MAX, |(_, (_, span))| span.start).max((new_text.len() - same_end) as u32);
        Earlier { old, statements, changed: Span::new(start, end), growth }
    }

    /// The statement that now has this span, if the edit did not touch it and it had no errors.
    pub(super) fn statement_at(&self, span: Span) -> Option<Arc<Statement>> {
        let distance = if span.end <= self.changed.start {
            0
        } else if span.start >= self.changed.end {
            self.growth
        } else {
            return None;
        };
        let (span, holes) = (span.shifted(-distance), &self.old.holes);
        let next_hole = holes.get(holes.partition_point(|hole| hole.span.start < span.start));
        if next_hole.is_some_and(|hole| hole.span.start < span.end) {
            return None;
        }
        find(self.statements, span).map(|found| if distance == 0 { found.clone() } else { found.shifted(distance) })
    }
}

fn find(statements: &[Arc<Statement>], span: Span) -> Option<&Arc<Statement>> {
    let around = statements.get(statements.partition_point(|each| each.span.end <= span.start))?;
    if around.span == span {
        return Some(around);
    }
    around.blocks().find_map(|block| find(&block.statements, span))
}

/// How many bytes two texts share at their start, and how many of the others at their end.
pub(crate) fn common_ends(old: &[u8], new: &[u8]) -> (usize, usize) {
    let start = shared(old.as_chunks::<64>().0.iter(), new.as_chunks().0.iter()) * 64;
    let start = start + shared(old[start..].iter(), new[start..].iter());
    let (old, new) = (&old[start..], &new[start..]);
    let end = shared(old.as_rchunks::<64>().1.iter().rev(), new.as_rchunks().1.iter().rev()) * 64;
    (start, end + shared(old[..old.len() - end].iter().rev(), new[..new.len() - end].iter().rev()))
}

fn shared<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}
