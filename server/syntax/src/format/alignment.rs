//! Finds the pieces that the author has aligned in columns.

use super::sheet::{Piece, Sheet};
use super::spacing;
use crate::TokenKind;

/// How many rows above and below a piece are searched for a piece that it is aligned with.
const NEAR_ROWS: usize = 12;
/// The search distance for rows that start with the same kind of token in the same column as the piece's own row. The
/// entries of a table may take many rows each.
const FAR_ROWS: usize = 60;
/// The search distance for a gap that is one space too wide inside a bracket, or one too narrow. Such a gap is more
/// often the author's habit than an alignment.
const NEXT_ROWS: usize = 2;

/// For each piece, the nearest other one that it lines up with because one of the two has extra spaces.
pub(super) fn aligned(sheet: &Sheet<'_>) -> Vec<Option<usize>> {
    let (Sheet { pieces, rows, .. }, mut aligned) = (sheet, vec![None::<usize>; sheet.pieces.len()]);
    for (position, row) in rows.iter().enumerate() {
        for index in row.clone().skip(1) {
            let (left, own) = (pieces[index - 1], pieces[index]);
            let (gap, usual) = (own.column - left.end_column, spacing::gap(sheet, index).unwrap_or(1));
            let is_squeezed = gap < usual && (left.kind == TokenKind::Comma || own.kind == TokenKind::Colon);
            if gap <= usual && !is_squeezed {
                continue;
            }
            let reach = match gap {
                2.. => FAR_ROWS,
                _ if own.kind == TokenKind::Colon || own.kind.is_opener() => NEAR_ROWS,
                _ => NEXT_ROWS,
            };
            for other_position in
                (position.saturating_sub(reach)..rows.len().min(position + reach + 1)).filter(|&it| it != position)
            {
                let other_row = rows[other_position].clone();
                let start = |piece: Piece| (piece.kind, piece.column);
                if other_position.abs_diff(position) > NEAR_ROWS
                    && start(pieces[other_row.start]) != start(pieces[row.start])
                {
                    continue;
                }
                let before_end =
                    pieces[other_row.clone()].partition_point(|it| it.column < own.end_column.max(own.column + 1));
                let overlaps =
                    |&other: &usize| pieces[other].end_column > own.column || pieces[other].column == own.column;
                for other in (other_row.start..other_row.start + before_end).rev().take_while(overlaps) {
                    if other > 0 && line_up([left, own], [pieces[other - 1], pieces[other]]) {
                        for (own, other) in [(index, other), (other, index)] {
                            aligned[own] = aligned[own].into_iter().chain([other]).min_by_key(|it| it.abs_diff(own));
                        }
                    }
                }
            }
        }
    }
    aligned
}

/// Whether two pieces are aligned. Each argument holds a piece's predecessor and then the piece. The two pieces must
/// start in the same column, and either be of the same kind or follow the same kind of token. Numbers and names may end
/// in the same column instead.
fn line_up([before, own]: [Piece; 2], [before_other, other]: [Piece; 2]) -> bool {
    let (gap, follows_same) = (own.column - before.end_column, before.kind == before_other.kind && !other.is_first);
    let is_word = |piece: Piece| piece.kind.spelling().is_none() && !piece.kind.is_comment();
    match gap {
        _ if own.column != other.column => {
            let misses_by_one = gap > 2 && own.column.abs_diff(other.column) == 1 && own.line.abs_diff(other.line) == 1;
            let ends_with_it = own.end_column == other.end_column && (gap > 0 || own.kind == TokenKind::Integer);
            follows_same && (ends_with_it && is_word(own) && is_word(other) || misses_by_one && own.kind == other.kind)
        }
        // The widest cell of a column may touch the next one.
        0 => other.kind == own.kind && before_other.end_column < other.column && !other.is_first,
        // Two rows with the same stray space are no table.
        1 => {
            let is_mark = own.kind.is_closer() || matches!(own.kind, TokenKind::Colon | TokenKind::Comma);
            is_mark && own.kind == other.kind && before_other.end_column == other.column
        }
        _ => own.kind == other.kind || follows_same,
    }
}
