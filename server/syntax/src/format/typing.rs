//! The indentation of a line that is being typed. The text above it seldom parses, so this reads only tokens.
//!
//! `editors/nvim/lua/tdlens/indent.lua` follows the same rules, because Neovim cannot wait for the server.

use super::STEP;
use super::sheet::{indentation, width};
use crate::TokenKind::{self, *};
use crate::{Source, Span, tokens};

/// One level of nesting: the file, a body in braces, or a bracket. All numbers are columns.
#[derive(Default)]
struct Level {
    is_body: bool,
    /// The column for the level's closing bracket.
    outer: u32,
    /// The column for the next statement or element, once an earlier one has set it.
    inner: Option<u32>,
    /// The indentation of the unfinished statement's first line, and whether that statement can have a body.
    head: Option<(u32, bool)>,
    /// The indentation of the unfinished statement's latest continuation line.
    continued: Option<u32>,
    /// The indentation of the latest `if`, which an `else` lines up with.
    last_if: u32,
    /// The level is a dag whose only token so far is its operator, as in `(ins`.
    has_only_operator: bool,
}

/// The column where the line should start. Returns `None` to leave the line as it is: inside a comment, or inside a
/// code block except on the line after `[{` and on a line that starts with `}]`.
///
/// `is_new` means that Enter has just put the cursor at the start of the line. After a comma, the user is then about to
/// type another element, and a closing bracket on the line is one that the editor has added.
pub fn indentation_at(source: &Source, line: u32, is_new: bool) -> Option<u32> {
    let (lines, mut levels) = (source.lines(), vec![Level { is_body: true, inner: Some(0), ..Level::default() }]);
    let own = lines.line_span(line);
    let text = source.slice(own).trim_start();
    let (mut previous, mut row, mut indent) = (End, Span::default(), 0);
    for token in tokens(source.text()).take_while(|token| token.span.start < own.start) {
        let is_first = previous == End || token.span.start > row.end;
        if is_first {
            row = lines.line_span(lines.line(token.span.start));
            indent = indentation(source.slice(row));
        }
        if token.span.end > own.start || token.flaw.is_some() && matches!(token.kind, CodeLiteral | BlockComment) {
            let is_next = lines.line(token.span.start) + 1 == line;
            let column = if text.starts_with("}]") { Some(indent) } else { is_next.then_some(indent + STEP) };
            return column.filter(|_| token.kind == CodeLiteral);
        }
        if !token.kind.is_comment() && !source.slice(row).trim_start().starts_with('#') {
            let column = || width(source.slice(Span::new(row.start, token.span.start)));
            read(&mut levels, (previous, token.kind), is_first, indent, column);
            previous = token.kind;
        }
    }
    let (level, first) = (levels.last()?, tokens(text).next().map_or(End, |token| token.kind));
    Some(match level.head {
        _ if first == Directive => 0,
        _ if first.is_closer() && !(is_new && previous == Comma) => level.outer,
        _ if first == Else => level.last_if,
        Some((head, _)) if first == LeftBrace => head,
        Some((head, _)) if matches!(previous, In | Then | Else) => head + STEP,
        Some((head, _)) => level.continued.unwrap_or(head + 2 * STEP),
        None => level.inner.filter(|_| !level.has_only_operator).unwrap_or(level.outer + STEP),
    })
}

fn read(
    levels: &mut Vec<Level>,
    (previous, kind): (TokenKind, TokenKind),
    is_first: bool,
    indent: u32,
    column: impl Fn() -> u32,
) {
    let starts_statement =
        matches!(kind, Class | Def | Defm | Defset | Defvar | Foreach | If | Include | Let | Multiclass);
    // A new statement or a `;` closes any brackets that a half-typed line above has left open.
    while (starts_statement || kind == Semicolon) && levels.last().is_some_and(|level| !level.is_body) {
        levels.pop();
    }
    if kind.is_closer() {
        let closes_body = levels.len() > 1 && levels.pop().is_some_and(|closed| closed.is_body);
        if closes_body && let Some(level) = levels.last_mut() {
            level.head = None;
        }
        return;
    }
    let Some(level) = levels.last_mut() else { return };
    let follows_header = matches!(previous, In | Then | Else);
    if !level.is_body {
        level.has_only_operator = previous == LeftParen && kind == Identifier && !is_first;
        level.inner = if is_first { Some(indent) } else { level.inner.or_else(|| Some(column())) };
    } else if level.head.is_none() || starts_statement || kind == Else {
        if is_first && !follows_header && kind != Else {
            level.inner = Some(indent);
        }
        // A statement that starts within a line belongs to the line of the one before it.
        let start = level.head.filter(|_| !is_first).map_or(indent, |(head, _)| head);
        (level.head, level.continued) = (Some((start, matches!(kind, Class | Def | Defset | Multiclass))), None);
        level.last_if = if kind == If { start } else { level.last_if };
    } else if is_first {
        level.continued = Some(indent);
    }
    if kind == Semicolon || previous == Include {
        level.head = None;
    } else if kind.is_opener() {
        let owner = level.head.filter(|&(_, has_body)| kind == LeftBrace && (has_body || follows_header));
        let outer = owner.map_or(indent, |(head, _)| head);
        levels.push(Level { is_body: owner.is_some(), outer, ..Level::default() });
    }
}
