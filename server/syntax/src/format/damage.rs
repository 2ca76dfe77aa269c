//! Finds the statements that would read worse after formatting than before, so that they can be left unchanged.

use std::ops::Range;
use std::sync::Arc;

use super::layout::Layout;
use super::{STEP, indent, spacing};
use crate::ast::Statement;
use crate::visit::{Node, path_to};
use crate::{Span, TokenKind};

/// LLVM's limit on the length of a line.
const LINE_WIDTH: u32 = 80;
/// The most lines from one row of a table to the next.
const TABLE_ROW_HEIGHT: u32 = 3;

/// The pieces of each statement that the layout would damage.
pub(super) fn damaged_statements(layout: &Layout<'_>) -> Vec<Range<usize>> {
    let pieces = &layout.sheet.pieces;
    // In a file without any indentation, a long line does less harm than a body that stays flat.
    let may_overflow = indent::has_lost_indentation(layout.sheet);
    let is_damaged = |&index: &usize| {
        !may_overflow && overflows(layout, index)
            || strands_lines(layout, index)
            || unbalances_padding(layout, index)
            || leaves_column(layout, index)
            || splits_body(layout, index)
    };
    let mut damaged = Vec::from_iter((0..pieces.len()).filter(is_damaged).chain(layout.unclear.iter().copied()));
    damaged.extend(partly_fixed_tables(layout));
    damaged.sort_unstable();
    let mut found: Vec<Range<usize>> = Vec::new();
    for index in damaged {
        if found.last().is_none_or(|last| !last.contains(&index)) {
            let span = statements_to_keep(layout, index);
            let [start, end] = [span.start, span.end].map(|at| pieces.partition_point(|it| it.span.start < at));
            found.push(layout.sheet.row_of(start).start..layout.sheet.row_of(end - 1).end);
        }
    }
    found
}

fn overflows(layout: &Layout<'_>, index: usize) -> bool {
    let (sheet, piece) = (layout.sheet, layout.sheet.pieces[index]);
    let ends_line = sheet.pieces.get(index + 1).is_none_or(|next| next.is_first);
    ends_line && piece.end_column <= LINE_WIDTH && layout.end_column(index) > LINE_WIDTH
}

/// Whether a multi-line code block or comment would be left misaligned. Its contents never change, so its later lines
/// cannot shift with the first.
fn strands_lines(layout: &Layout<'_>, index: usize) -> bool {
    let (sheet, piece) = (layout.sheet, layout.sheet.pieces[index]);
    let Some(last_line) = sheet.last_line_indentation(index).filter(|_| piece.kind != TokenKind::Unknown) else {
        return false;
    };
    let line_start = sheet.row_of(index).start;
    let has_text_on_first_line = !sheet.text(index)[2..].trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
    let hangs_from_bracket = has_text_on_first_line || last_line >= piece.column && !piece.is_first;
    layout.shift(index) != 0 && hangs_from_bracket
        || layout.shift(line_start) != 0 && layout.columns[line_start] != last_line
}

/// Whether `[ 1, 2 ]` would keep the space inside one of its brackets only.
fn unbalances_padding(layout: &Layout<'_>, closer: usize) -> bool {
    let (sheet, pieces) = (layout.sheet, &layout.sheet.pieces);
    let Some(opener) = pieces[closer].bracket.filter(|&it| pieces[closer].kind.is_closer() && sheet.has_follower(it))
    else {
        return false;
    };
    let was_padded = |index: usize| pieces[index].is_first || pieces[index].column > pieces[index - 1].end_column;
    let is_padded = |index: usize| pieces[index].is_first || layout.columns[index] > layout.end_column(index - 1);
    was_padded(opener + 1) && was_padded(closer) && is_padded(opener + 1) != is_padded(closer)
}

/// Whether the piece would move out of a column that it shares with a neighbouring line.
fn leaves_column(layout: &Layout<'_>, index: usize) -> bool {
    let pieces = &layout.sheet.pieces;
    let neighbour = layout.aligned[index].filter(|&other| pieces[other].line.abs_diff(pieces[index].line) == 1);
    neighbour.is_some_and(|other| layout.shift(index) != 0 && layout.shift(index) != layout.shift(other))
}

/// Whether a body starts on the line of its brace, and its next line would move away from that start.
fn splits_body(layout: &Layout<'_>, brace: usize) -> bool {
    let (sheet, pieces) = (layout.sheet, &layout.sheet.pieces);
    let closer = pieces[brace].partner.filter(|_| sheet.has_follower(brace)).unwrap_or(brace);
    let next_line = (brace + 2..closer).find(|&index| pieces[index].is_first && layout.indents[index].is_some());
    next_line.is_some_and(|next| {
        layout.shift(next) != layout.shift(brace + 1) && pieces[next].column > layout.columns[next] + STEP
    })
}

/// Finds the tables that would be only partly respaced, and returns the first piece of each row that would change. A
/// table is a run of rows with pieces in common columns. If alignment prevents fixing one of its gaps, the other gaps
/// stay as they are too.
fn partly_fixed_tables(layout: &Layout<'_>) -> Vec<usize> {
    let (sheet, pieces) = (layout.sheet, &layout.sheet.pieces);
    let is_cell = |index: usize| layout.aligned[index].is_some() && pieces[index].is_code();
    let gap = |index: usize| layout.columns[index] - layout.end_column(index - 1);
    let is_flawed = |index: usize| {
        spacing::gap(sheet, index).is_some_and(|usual| gap(index) < usual || gap(index) > usual && !is_cell(index))
    };
    let is_respaced = |index: usize| gap(index) != pieces[index].column - pieces[index - 1].end_column;
    let rows = Vec::from_iter(
        sheet.rows.iter().filter(|&row| layout.is_wanted(row.start) && row.clone().skip(1).any(is_cell)),
    );
    let tables = rows.chunk_by(|above, row| pieces[row.start].line <= pieces[above.start].line + TABLE_ROW_HEIGHT);
    let flawed = tables.filter(|table| table.iter().any(|&row| row.clone().skip(1).any(is_flawed)));
    flawed.flatten().filter(|&&row| row.clone().skip(1).any(is_respaced)).map(|row| row.start).collect()
}

/// The span to leave unchanged for a damaged piece. It covers the piece's statement, and the neighbouring statements
/// that would otherwise be formatted differently from it.
fn statements_to_keep(layout: &Layout<'_>, index: usize) -> Span {
    let (sheet, own) = (layout.sheet, layout.sheet.pieces[index].span);
    let line_start =
        |statement: &Statement| sheet.starting_at(statement.span.start).filter(|&first| sheet.pieces[first].is_first);
    // Search from the start of the row, because a trailing comment lies outside the span of its statement.
    let offset = sheet.pieces[sheet.row_of(index).start].span.start;
    let statements = path_to(&sheet.statements, offset).into_iter().filter_map(Node::as_statement);
    let around = Vec::from_iter(statements.filter_map(|statement| Some((statement, line_start(statement)?))));
    // If a wrongly indented statement is left unchanged, the whole body that holds it is left unchanged too.
    let moved = around.iter().position(|&(_, first)| layout.shift(first) != 0);
    let Some(depth) = moved.map(|depth| depth.saturating_sub(1)).or(around.len().checked_sub(1)) else { return own };
    let (kept, first) = around[depth];
    let blocks = around[..depth].last().into_iter().flat_map(|(parent, _)| parent.blocks());
    let mut bodies = blocks.map(|block| &block.statements[..]).chain([&sheet.statements[..]]);
    let place = bodies.find_map(|body| Some((body, body.binary_search_by_key(&kept.span, |it| it.span).ok()?)));
    let Some((siblings, position)) = place else { return kept.span.to(own) };

    let line = |offset| sheet.source.lines().line(offset);
    let belong_together = |pair: &&[Arc<Statement>]| {
        let has_column = |it: &Arc<Statement>| {
            line_start(it).is_some_and(|start| sheet.pieces[start].column == sheet.pieces[first].column)
        };
        line(pair[0].span.end) + 1 >= line(pair[1].span.start) || moved == Some(0) && pair.iter().all(has_column)
    };
    let before = siblings[..=position].windows(2).rev().take_while(belong_together);
    let after = siblings[position..].windows(2).take_while(belong_together);
    before.chain(after).flatten().fold(kept.span.to(own), |all, neighbour| all.to(neighbour.span))
}
