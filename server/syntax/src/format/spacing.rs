//! Decides the spacing between two pieces on one line, where no alignment has to be preserved.

use super::sheet::Sheet;
use crate::TokenKind::*;

/// The number of spaces before a piece. `None` leaves the gap as it is.
pub(super) fn gap(sheet: &Sheet<'_>, index: usize) -> Option<u32> {
    let pieces = &sheet.pieces;
    let [.., left, right] = &pieces[..=index] else { return None };
    let has_gap = left.span.end < right.span.start;
    // Tells a named argument from a parameter's default. Only a parameter has a type before its name.
    let names_argument = |equals: usize| {
        pieces[equals].bracket.is_some()
            && equals.checked_sub(2).is_some_and(|it| matches!(pieces[it].kind, Less | Comma))
    };
    let is_spaced = match (left.kind, right.kind) {
        (_, LineComment) if !has_gap => true,
        (Unknown | BlockComment, _) | (_, Unknown | BlockComment | LineComment) => return None,
        (LeftBrace, RightBrace) => has_gap,
        _ if left.partner.is_some() || right.partner.is_some() => right.kind != Semicolon,
        (_, Comma | Semicolon) => false,
        // Without the space, `[{` would open a code block.
        (LeftBracket, LeftBrace) | (RightBrace, RightBracket) => has_gap,
        (LeftParen | LeftBracket | Less, _) | (_, RightParen | RightBracket | Greater) => false,
        (Comma | Semicolon, _) => true,
        (_, Equals) if names_argument(index) => has_gap,
        (Equals, _) if names_argument(index - 1) => pieces[index - 2].span.end < left.span.start,
        (Equals, _) | (_, Equals) => true,
        (Colon, DagName) => false,
        (_, Colon) if pieces.get(index + 1).is_some_and(|next| next.kind == DagName) => false,
        (Colon, _) => true,
        (_, Colon) => right.bracket.is_none() || has_gap,
        (Identifier, Less) => has_gap && sheet.spaces_arguments,
        (_, Less) | (Operator, LeftParen) => false,
        (Greater, Identifier) => true,
        (kind, _) | (_, kind) if kind.is_keyword() && !matches!(kind, True | False) => true,
        _ => has_gap,
    };
    Some(is_spaced.into())
}
