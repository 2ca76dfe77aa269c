//! The indentation of the lines that continue a statement or an item.

use std::ops::Range;

use super::STEP;
use super::layout::Layout;
use crate::{Span, TokenKind};

/// How many rows above a continuation line are searched for what it is aligned with.
const REACH: usize = 64;
/// A line that is indented further than this from its statement was probably meant to line up with something.
const DEEPEST_HANGING: u32 = 8;

/// How all continuation lines of one statement or item are indented.
#[derive(Clone, Copy)]
pub(super) enum Continuation {
    /// No continuation line is indented, so each gets the column that it would get while typing.
    Indent,
    /// The lines keep their columns, because only the statement's first line was out of place.
    Stay,
    /// Each line shifts with the piece that it is aligned with, or else with the line that opens its bracket.
    Follow,
}

impl Continuation {
    /// Chooses how to indent the rows of one statement or item. The first row must have been placed already.
    pub fn of(layout: &Layout<'_>, rows: &[Range<usize>]) -> Continuation {
        let (sheet, head) = (layout.sheet, rows[0].start);
        let (old, new) = (sheet.pieces[head].column, layout.columns[head]);
        let starts = rows[1..].iter().map(|row| sheet.pieces[row.start]).filter(|piece| piece.is_first);
        let (closers, others): (Vec<_>, Vec<_>) = starts.partition(|piece| piece.kind.is_closer());
        let code_ends = (head..rows[rows.len() - 1].end).filter_map(|index| sheet.last_line_indentation(index));
        let leftmost_closer = closers.iter().map(|piece| piece.column).chain(code_ends).min();
        let has_own_layout = others.iter().any(|piece| piece.column > old);
        let hangs_at_old_column = has_own_layout && old == new + STEP && others[0].column == old;
        let is_in_place = leftmost_closer.map_or(hangs_at_old_column, |column| column == new);
        if old != new && is_in_place && others.iter().all(|piece| piece.column > new) {
            Continuation::Stay
        } else if others.iter().any(|it| it.is_code()) && others.iter().all(|piece| piece.column <= old) {
            Continuation::Indent
        } else {
            Continuation::Follow
        }
    }

    /// The column for the piece `index`, which starts the row after the rows `above`. `None` if no column is clearly
    /// right.
    pub fn column(self, layout: &Layout<'_>, above: &[Range<usize>], index: usize) -> Option<u32> {
        let (piece, head) = (layout.sheet.pieces[index], above[0].start);
        let line = layout.sheet.source.lines().line_span(piece.line);
        match self {
            // The author's tabs may have had any width.
            _ if layout.sheet.source.slice(Span::new(line.start, piece.span.start)).contains('\t') => None,
            Continuation::Indent => Some(usual_column(layout, head, index)),
            Continuation::Stay => match aligned_with(layout, above, index) {
                Some(other) if other != head && layout.shift(other) != 0 => None,
                _ => Some(piece.column),
            },
            // Code that was commented out.
            Continuation::Follow if piece.kind.is_comment() && piece.column == 0 => Some(0),
            Continuation::Follow => match aligned_with(layout, above, index) {
                Some(other) => piece.column.checked_add_signed(layout.shift(other)),
                None => hanging(layout, above, index),
            },
        }
    }
}

/// The default column of a continuation line: below the first element in its bracket, or one level in from the line
/// that opens the bracket.
fn usual_column(layout: &Layout<'_>, head: usize, index: usize) -> u32 {
    let (sheet, piece) = (layout.sheet, layout.sheet.pieces[index]);
    let Some(bracket) = piece.bracket else { return layout.columns[head] + 2 * STEP };
    let opening_line = layout.columns[sheet.row_of(bracket).start];
    // The operator of a dag is no element.
    let last_before_elements = bracket + usize::from(sheet.pieces[bracket].kind == TokenKind::LeftParen);
    match piece.kind.is_closer() {
        true => opening_line,
        false if sheet.has_follower(bracket) && sheet.has_follower(last_before_elements) => layout.columns[bracket + 1],
        false => opening_line + STEP,
    }
}

/// The nearest piece above that starts in the same column, leaving out pieces that may do so by chance.
fn aligned_with(layout: &Layout<'_>, above: &[Range<usize>], index: usize) -> Option<usize> {
    let (pieces, piece) = (&layout.sheet.pieces, layout.sheet.pieces[index]);
    let mut in_column = above.iter().rev().take(REACH).filter_map(|row| {
        Some(row.start + pieces[row.clone()].binary_search_by_key(&piece.column, |it| it.column).ok()?)
    });
    let starts_part = |other: usize| {
        use TokenKind::*;
        let is_mark = matches!(pieces[other].kind, Colon | Equals | Paste) && pieces[other].kind == piece.kind;
        is_mark || matches!(pieces[other - 1].kind, Colon | Comma | Equals | Let | Paste)
    };
    in_column.find(|&other| {
        let is_sibling = pieces[other].bracket == piece.bracket;
        pieces[other].is_first
            || piece.bracket == Some(other) && (piece.kind.is_closer() || piece.kind == TokenKind::Comma)
            || is_sibling && (piece.bracket.is_some() || starts_part(other))
            || pieces[other].kind.is_comment() && piece.kind.is_comment()
    })
}

/// A line that is aligned with nothing moves with the line that opens its bracket.
fn hanging(layout: &Layout<'_>, above: &[Range<usize>], index: usize) -> Option<u32> {
    let (sheet, piece, head) = (layout.sheet, layout.sheet.pieces[index], above[0].start);
    let opener = piece.bracket.unwrap_or(above[0].end - 1);
    let line_start = sheet.row_of(opener).start.max(head);
    let column = piece.column.checked_add_signed(layout.shift(line_start))?;
    let is_shallow = piece.column <= sheet.pieces[line_start].column + DEEPEST_HANGING;
    let moves_as_one = layout.shift(opener) == layout.shift(line_start);
    // A line left of its own statement says nothing about where it belongs.
    let is_outside = piece.column < sheet.pieces[head].column && layout.shift(head) != 0;
    (!is_outside && (is_shallow || moves_as_one || column == usual_column(layout, head, index))).then_some(column)
}
