//! The text that tree-sitter reads: the well-formed tokens, each in its shortest form.
//!
//! tree-sitter pays for every byte, and the shape of a tree does not depend on names, comments or layout.

use tree_sitter::Node;

use crate::TokenKind::{self, *};
use crate::{Source, Span};

pub(crate) struct Skeleton {
    pub text: Vec<u8>,
    pub tokens: Vec<(TokenKind, Span)>,
    /// For each byte of the text, the index of its token.
    owners: Vec<u32>,
}

impl Skeleton {
    pub fn new(source: &Source, tokens: Vec<(TokenKind, Span)>) -> Skeleton {
        let (mut text, mut owners) = (Vec::with_capacity(tokens.len() * 2), Vec::with_capacity(tokens.len() * 2));
        let mut previous = Semicolon;
        for (index, &(kind, span)) in (0..).zip(&tokens) {
            if could_join(previous, kind) {
                text.push(b' ');
                owners.push(index);
            }
            for &byte in shortest_form(kind, &source.text().as_bytes()[span.range()]) {
                text.push(byte);
                owners.push(index);
            }
            previous = kind;
        }
        Skeleton { text, tokens, owners }
    }

    /// Where a node is in the source.
    pub fn span(&self, node: &Node) -> Span {
        let token_at = |offset: usize| self.tokens[self.owners[offset] as usize].1;
        Span::new(token_at(node.start_byte()).start, token_at(node.end_byte() - 1).end)
    }
}

fn shortest_form(kind: TokenKind, text: &[u8]) -> &[u8] {
    match kind {
        Identifier if !matches!(text, b"append" | b"prepend") => b"X",
        Integer => b"1",
        BinaryInteger => b"0b0",
        StringLiteral => b"\"\"",
        CodeLiteral => b"[{}]",
        DagName => b"$x",
        Operator => b"!x",
        _ => text,
    }
}

/// Whether two tokens could be read as one without a space between them.
fn could_join(left: TokenKind, right: TokenKind) -> bool {
    let is_word = |kind: TokenKind| kind.is_keyword() || matches!(kind, Identifier | Integer | BinaryInteger);
    (left, right) == (LeftBracket, LeftBrace)
        || is_word(right) && (is_word(left) || matches!(left, DagName | Operator | Minus))
}
