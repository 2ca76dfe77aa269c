//! Writes the pieces out in their new columns.

use super::layout::Layout;
use super::sheet::Sheet;
use super::{alignment, damage};
use crate::TokenKind;
use crate::lexer::BYTE_ORDER_MARK;

/// Returns the formatted text. The layout is repeated until it damages nothing, each time leaving unchanged the
/// statements that the previous layout would damage.
pub(super) fn text(sheet: &Sheet<'_>, is_wanted: &dyn Fn(u32) -> bool) -> String {
    let aligned = alignment::aligned(sheet);
    let mut is_kept = Vec::from_iter(sheet.pieces.iter().map(|piece| piece.is_off));
    loop {
        let is_editable = |index: usize| !is_kept[index] && is_wanted(sheet.pieces[index].line);
        let layout = Layout::new(sheet, &aligned, &is_kept, &is_editable);
        let mut damaged = damage::damaged_statements(&layout);
        damaged.retain(|pieces| is_kept[pieces.clone()].contains(&false));
        if damaged.is_empty() {
            return write(&layout, &is_editable, is_wanted);
        }
        damaged.into_iter().for_each(|pieces| is_kept[pieces].fill(true));
    }
}

fn write(layout: &Layout<'_>, is_editable: &dyn Fn(usize) -> bool, is_wanted: &dyn Fn(u32) -> bool) -> String {
    let (source, pieces) = (layout.sheet.source, &layout.sheet.pieces);
    let old = source.text();
    let mut offset = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let mut text = old[..offset].to_owned();
    for (index, piece) in pieces.iter().enumerate() {
        let gap = old.get(offset..piece.span.start as usize).unwrap_or_default();
        let (lines, before) = gap.split_at(gap.trim_end_matches([' ', '\t']).len());
        push_trimmed(&mut text, lines, |back| !piece.is_off && is_wanted(piece.line - back));
        let (old_start, new_start) =
            if piece.is_first { (0, 0) } else { (pieces[index - 1].end_column, layout.end_column(index - 1)) };
        let width = layout.columns[index].saturating_sub(new_start);
        // A tab is kept only if the gap has not shifted or changed width, and never as the indentation of a statement.
        let is_respaced = layout.indents[index].is_some() && is_editable(index) && piece.kind != TokenKind::Unknown;
        if width == piece.column - old_start && old_start == new_start && !is_respaced {
            text += before;
        } else {
            text.extend(std::iter::repeat_n(' ', width as usize));
        }
        text += source.slice(piece.span);
        offset = piece.span.end as usize;
    }
    let (rest, last_line) = (&old[offset..], source.lines().line(offset as u32));
    let is_kept =
        pieces.last().is_some_and(|last| last.is_off && !last.kind.is_comment() || layout.sheet.is_open_ended());
    let first_ending = ["\r\n", "\n", "\r"].into_iter().find(|it| rest.trim_start_matches([' ', '\t']).starts_with(it));
    let ending = if pieces.is_empty() { "" } else { first_ending.unwrap_or(source.line_ending()) };
    if is_kept {
        return text + rest;
    }
    // Remove the blank lines at the end, as far as they are among the lines to format.
    let start_of = |line| if line < source.lines().len() { source.lines().line_span(line).start } else { u32::MAX };
    let mut lines = (last_line..source.lines().len()).filter(|&line| (start_of(line) as usize) < old.len());
    let Some(last_kept) = lines.rfind(|&line| !is_wanted(line)) else { return text + ending };
    let (above, own) = (start_of(last_kept) as usize, old.len().min(start_of(last_kept + 1) as usize));
    push_trimmed(&mut text, &old[offset..above.max(offset)], |back| is_wanted(last_kept - back));
    text + &old[above.max(offset)..own]
}

/// Appends white space that ends with a line ending, and strips the trailing spaces from the lines that `may_trim`
/// accepts. `may_trim` gets a line's distance from the line after `lines`.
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
