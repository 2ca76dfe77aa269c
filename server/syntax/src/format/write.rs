//! Writes the pieces out, line by line.

use std::ops::Range;

use super::indent::{Indent, indents};
use super::sheet::{Piece, Sheet};
use super::{alignment, spacing};
use crate::TokenKind;
use crate::lexer::BYTE_ORDER_MARK;

/// How many rows above a continuation line are searched for what it is aligned with.
const REACH: usize = 64;

pub(super) fn text(sheet: &Sheet<'_>, is_wanted: &dyn Fn(u32) -> bool) -> String {
    let is_editable = |index: usize| !sheet.pieces[index].is_off && is_wanted(sheet.pieces[index].line);
    let mut writer = Writer {
        sheet,
        indents: indents(sheet, &is_editable),
        aligned: alignment::aligned(sheet),
        columns: sheet.pieces.iter().map(|piece| piece.column).collect(),
        statement_row: 0,
        next_code: None,
    };
    for (position, row) in sheet.rows.iter().enumerate() {
        if writer.indents[row.start].is_some() {
            writer.statement_row = position;
        }
        if is_editable(row.start) {
            writer.lay_out(position, row.clone());
        }
    }
    writer.finish(is_wanted)
}

struct Writer<'a> {
    sheet: &'a Sheet<'a>,
    indents: Vec<Option<Indent>>,
    aligned: Vec<bool>,
    /// The new column of each piece.
    columns: Vec<u32>,
    /// The last row that started a statement.
    statement_row: usize,
    /// The first piece behind the run of comments that is being written.
    next_code: Option<usize>,
}

impl Writer<'_> {
    fn shift(&self, index: usize) -> i32 {
        self.columns[index] as i32 - self.sheet.pieces[index].column as i32
    }

    /// A piece of several lines ends where it did.
    fn end_column(&self, index: usize) -> u32 {
        let piece = self.sheet.pieces[index];
        let is_one_line = self.sheet.pieces.get(index + 1).is_none_or(|next| next.line == piece.line);
        piece.end_column.saturating_add_signed(if is_one_line { self.shift(index) } else { 0 })
    }

    fn lay_out(&mut self, position: usize, row: Range<usize>) {
        let pieces = &self.sheet.pieces;
        let first = pieces[row.start];
        self.columns[row.start] =
            if first.is_first { self.indentation(position, row.start) } else { self.behind_last(row.start) };
        let (shift, mut start) = (self.shift(row.start), row.start + 1);
        while start < row.end {
            // A space that stays inside one bracket needs that inside the other.
            let pads_bracket = |index: usize| {
                pieces[index - 1].kind.is_opener() && pieces[index].column > pieces[index - 1].end_column
            };
            let anchor = (start..row.end).find(|&index| self.aligned[index]);
            let is_comment = anchor.is_some_and(|it| pieces[it].kind.is_comment());
            let anchor = anchor.map(|it| if !is_comment && (start..=it).any(pads_bracket) { row.end - 1 } else { it });
            let run = start..anchor.map_or(row.end, |anchor| anchor + 1);
            run.clone().for_each(|index| self.columns[index] = self.behind_last(index));
            if let Some(anchor) = anchor {
                // The cells of a table stay as they are, since mending some rows and not others would look worse.
                // Only a column of comments leaves room for that.
                let column = pieces[anchor].column.saturating_add_signed(shift);
                let has_room = is_comment && self.end_column(anchor - 1) + 1 < column;
                for index in if has_room { anchor..run.end } else { run.clone() } {
                    self.columns[index] = pieces[index].column.saturating_add_signed(shift);
                }
            }
            start = run.end;
        }
    }

    fn behind_last(&self, index: usize) -> u32 {
        let pieces = &self.sheet.pieces;
        self.end_column(index - 1)
            + spacing::gap(self.sheet, index).unwrap_or_else(|| pieces[index].column - pieces[index - 1].end_column)
    }

    fn indentation(&mut self, position: usize, index: usize) -> u32 {
        let piece = self.sheet.pieces[index];
        // The other lines of a block comment would not move with its first.
        let is_fixed =
            piece.kind == TokenKind::BlockComment && self.sheet.source.slice(piece.span).contains(['\n', '\r']);
        match self.indents[index] {
            _ if is_fixed || piece.kind == TokenKind::Unknown => piece.column,
            Some(indent) => indent.column,
            None if piece.kind.is_comment() => self.comment(position, index),
            None => self.continuation(position, piece),
        }
    }

    /// It moves with the piece above that it is aligned with, or else with its statement.
    fn continuation(&self, position: usize, piece: Piece) -> u32 {
        let Sheet { rows, pieces, .. } = self.sheet;
        let above = rows[self.statement_row.max(position.saturating_sub(REACH))..position].iter().rev();
        let partners = above.filter_map(|row| {
            Some(row.start + pieces[row.clone()].binary_search_by_key(&piece.column, |it| it.column).ok()?)
        });
        // Nobody aligns a line with the bracket behind a name.
        let mut partners = partners.filter(|&it| {
            pieces[it].is_first || pieces[it].kind != TokenKind::Less && pieces[it - 1].kind != TokenKind::Operator
        });
        piece.column.saturating_add_signed(self.shift(partners.next().unwrap_or(rows[self.statement_row].start)))
    }

    fn comment(&mut self, position: usize, index: usize) -> u32 {
        let (pieces, piece) = (&self.sheet.pieces, self.sheet.pieces[index]);
        if self.next_code.is_none_or(|next| next < index) {
            self.next_code = Some(self.sheet.code_from(index).unwrap_or(pieces.len()));
        }
        let next = self.next_code.filter(|&next| next < pieces.len());
        let Some(indent) = next.map_or(Some(Indent { column: 0, comment_column: 0 }), |next| self.indents[next]) else {
            return self.continuation(position, piece);
        };
        let (next_column, above) = (next.map_or(0, |next| pieces[next].column), index.checked_sub(1));
        let above = above.filter(|&above| pieces[above].line + 1 == piece.line);
        match above {
            Some(above) if pieces[above].kind.is_comment() && pieces[above].column == piece.column => {
                self.columns[above]
            }
            // Code that was commented out, or a banner.
            _ if piece.column == 0 && next_column > 0 => 0,
            // It goes on with the statement above.
            Some(above)
                if piece.column
                    > next_column.max(pieces[self.sheet.rows[self.statement_row].start].column) + super::STEP
                    && pieces[above].partner.is_none() =>
            {
                self.continuation(position, piece)
            }
            _ => indent.comment_column,
        }
    }

    fn finish(self, is_wanted: &dyn Fn(u32) -> bool) -> String {
        let (source, pieces) = (self.sheet.source, &self.sheet.pieces);
        let old = source.text();
        let mut offset = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut text = old[..offset].to_owned();
        for (index, piece) in pieces.iter().enumerate() {
            let gap = old.get(offset..piece.span.start as usize).unwrap_or_default();
            let (lines, before) = gap.split_at(gap.trim_end_matches([' ', '\t']).len());
            push_trimmed(&mut text, lines, |back| !piece.is_off && is_wanted(piece.line - back));
            let (old_start, new_start) =
                if piece.is_first { (0, 0) } else { (pieces[index - 1].end_column, self.end_column(index - 1)) };
            let width = self.columns[index].saturating_sub(new_start);
            // A tab stays only where nothing has moved it, and not as the indentation of a statement.
            let is_mended = self.indents[index].is_some()
                && !piece.is_off
                && is_wanted(piece.line)
                && piece.kind != TokenKind::Unknown;
            if width == piece.column - old_start && old_start == new_start && !is_mended {
                text += before;
            } else {
                text.extend(std::iter::repeat_n(' ', width as usize));
            }
            text += source.slice(piece.span);
            offset = piece.span.end as usize;
        }
        let (rest, last_line) = (&old[offset..], source.lines().line(offset as u32));
        let is_kept =
            pieces.last().is_some_and(|last| last.is_off && !last.kind.is_comment() || self.sheet.is_open_ended());
        let first_ending =
            ["\r\n", "\n", "\r"].into_iter().find(|it| rest.trim_start_matches([' ', '\t']).starts_with(it));
        let ending = if pieces.is_empty() { "" } else { first_ending.unwrap_or(source.line_ending()) };
        if is_kept {
            return text + rest;
        }
        // Blank lines at the end go, but only those that are wanted.
        let start_of = |line| if line < source.lines().len() { source.lines().line_span(line).start } else { u32::MAX };
        let mut lines = (last_line..source.lines().len()).filter(|&line| (start_of(line) as usize) < old.len());
        let Some(last_kept) = lines.rfind(|&line| !is_wanted(line)) else { return text + ending };
        let (above, own) = (start_of(last_kept) as usize, old.len().min(start_of(last_kept + 1) as usize));
        push_trimmed(&mut text, &old[offset..above.max(offset)], |back| is_wanted(last_kept - back));
        text + &old[above.max(offset)..own]
    }
}

/// Adds white space that ends with a line ending. `may_trim` gets how many lines before the next one a line is.
fn push_trimmed(text: &mut String, lines: &str, may_trim: impl Fn(u32) -> bool) {
    if !lines.contains([' ', '\t']) {
        return text.push_str(lines);
    }
    let mut left = (lines.matches(['\n', '\r']).count() - lines.matches("\r\n").count()) as u32;
    let mut parts = lines.split_inclusive(['\n', '\r']).peekable();
    while let Some(part) = parts.next() {
        // Spaces between a lone `\r` and a `\n` keep two line endings apart.
        let is_between = text.ends_with('\r') && part.ends_with('\n');
        text.push_str(if may_trim(left) && !is_between { part.trim_start_matches([' ', '\t']) } else { part });
        left -= u32::from(!(part.ends_with('\r') && parts.peek() == Some(&"\n")));
    }
}
