//! Finds the new column of each piece, row by row.

use std::ops::Range;

use super::continuation::Continuation;
use super::indent::{Indent, indents};
use super::sheet::Sheet;
use super::{STEP, spacing};
use crate::TokenKind;

/// The new column of every piece. The slices and vectors are indexed by piece, except for `unclear`.
pub(super) struct Layout<'a> {
    pub sheet: &'a Sheet<'a>,
    pub aligned: &'a [Option<usize>],
    /// Whether the piece must stay unchanged, because the formatter is switched off there or would damage it.
    is_kept: &'a [bool],
    is_editable: &'a dyn Fn(usize) -> bool,
    pub indents: Vec<Option<Indent>>,
    pub columns: Vec<u32>,
    /// The first pieces of the continuation lines that have no clearly right column.
    pub unclear: Vec<usize>,
    /// Caches the first piece of code after the run of comments that is being placed.
    next_code: Option<usize>,
}

impl<'a> Layout<'a> {
    pub fn new(
        sheet: &'a Sheet<'a>,
        aligned: &'a [Option<usize>],
        is_kept: &'a [bool],
        is_editable: &'a dyn Fn(usize) -> bool,
    ) -> Layout<'a> {
        let (indents, columns) = (indents(sheet, is_editable), sheet.pieces.iter().map(|it| it.column).collect());
        let starts = Vec::from_iter(indents.iter().map(Option::is_some));
        let mut layout =
            Layout { sheet, aligned, is_kept, is_editable, indents, columns, unclear: Vec::new(), next_code: None };
        for rows in sheet.rows.chunk_by(|_, next| !starts[next.start]) {
            layout.place_statement(rows);
        }
        layout
    }

    pub fn shift(&self, index: usize) -> i32 {
        self.columns[index] as i32 - self.sheet.pieces[index].column as i32
    }

    /// Whether the piece is on one of the lines that the user wants formatted.
    pub fn is_wanted(&self, index: usize) -> bool {
        self.is_kept[index] || (self.is_editable)(index)
    }

    /// The new column at which the piece ends. The last line of a multi-line piece does not shift.
    pub fn end_column(&self, index: usize) -> u32 {
        let is_one_line = self.sheet.last_line_indentation(index).is_none();
        self.sheet.pieces[index].end_column.saturating_add_signed(if is_one_line { self.shift(index) } else { 0 })
    }

    /// Places the row that starts a statement or an item, its continuation lines, and the comments that follow.
    fn place_statement(&mut self, rows: &[Range<usize>]) {
        let (pieces, head) = (&self.sheet.pieces, rows[0].start);
        let is_code = |row: &Range<usize>| pieces[row.clone()].iter().any(|it| it.is_code());
        let own_rows = if self.indents[head].is_some() { rows.iter().rposition(is_code).unwrap_or(0) + 1 } else { 0 };
        let mut continuation = None;
        for (position, row) in rows.iter().enumerate().filter(|(_, row)| (self.is_editable)(row.start)) {
            let first = pieces[row.start];
            // The other lines of a block comment would not move with its first.
            let is_long_comment = first.kind.is_comment() && self.sheet.last_line_indentation(row.start).is_some();
            self.columns[row.start] = match self.indents[row.start] {
                _ if !first.is_first => self.column_after_previous(row.start),
                _ if is_long_comment || first.kind == TokenKind::Unknown => first.column,
                Some(indent) => indent.column,
                None if position >= own_rows => self.comment_column(row.start, head),
                None => {
                    let style = *continuation.get_or_insert_with(|| Continuation::of(self, &rows[..own_rows]));
                    let column = style.column(self, &rows[..position], row.start);
                    self.unclear.extend(column.is_none().then_some(row.start));
                    column.unwrap_or(first.column)
                }
            };
            self.space(row.clone());
        }
    }

    /// Places all pieces of a row but the first.
    fn space(&mut self, row: Range<usize>) {
        let pieces = &self.sheet.pieces;
        let (shift, mut start) = (self.shift(row.start), row.start + 1);
        while start < row.end {
            // If padding is kept after an opening bracket, it must also be kept before the closing bracket.
            let pads_bracket = |index: usize| {
                pieces[index - 1].kind.is_opener() && pieces[index].column > pieces[index - 1].end_column
            };
            let anchor = (start..row.end).find(|&index| self.aligned[index].is_some());
            let is_comment = anchor.is_some_and(|it| pieces[it].kind.is_comment());
            let anchor = anchor.map(|it| if !is_comment && (start..=it).any(pads_bracket) { row.end - 1 } else { it });
            let run = start..anchor.map_or(row.end, |anchor| anchor + 1);
            run.clone().for_each(|index| self.columns[index] = self.column_after_previous(index));
            if let Some(anchor) = anchor {
                // The cells of a table stay as they are, since respacing only some rows would look worse. The exception
                // is code before an aligned comment, which is respaced if there is room.
                let column = pieces[anchor].column.saturating_add_signed(shift);
                let has_room = is_comment && self.end_column(anchor - 1) + 1 < column;
                for index in if has_room { anchor..run.end } else { run.clone() } {
                    self.columns[index] = pieces[index].column.saturating_add_signed(shift);
                }
            }
            start = run.end;
        }
    }

    fn column_after_previous(&self, index: usize) -> u32 {
        let pieces = &self.sheet.pieces;
        self.end_column(index - 1)
            + spacing::gap(self.sheet, index).unwrap_or_else(|| pieces[index].column - pieces[index - 1].end_column)
    }

    /// The column for a comment between statements or items. `head` is the first piece of the statement or item above.
    fn comment_column(&mut self, index: usize, head: usize) -> u32 {
        let (pieces, piece) = (&self.sheet.pieces, self.sheet.pieces[index]);
        if self.next_code.is_none_or(|next| next < index) {
            self.next_code = Some(self.sheet.code_from(index).unwrap_or(pieces.len()));
        }
        let next = self.next_code.filter(|&next| next < pieces.len());
        let (next_column, above) = (next.map_or(0, |next| pieces[next].column), index.checked_sub(1));
        match above.filter(|&above| pieces[above].line + 1 == piece.line) {
            Some(above) if pieces[above].kind.is_comment() && pieces[above].column == piece.column => {
                self.columns[above]
            }
            // Code that was commented out, or a banner.
            _ if piece.column == 0 && next_column > 0 => 0,
            // The comment is indented so deeply that it belongs to the statement above.
            Some(above)
                if piece.column > next_column.max(pieces[head].column) + STEP && pieces[above].partner.is_none() =>
            {
                piece.column.saturating_add_signed(self.shift(head))
            }
            _ if next.is_some_and(|next| self.is_kept[next]) => piece.column,
            _ => next.map_or(0, |next| self.indents[next].map_or(piece.column, |indent| indent.comment_column)),
        }
    }
}
