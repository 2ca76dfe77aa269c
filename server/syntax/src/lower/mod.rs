//! Lowers tree-sitter's trees to the owned AST.
//!
//! The input is the output of `check`, so the trees have no errors. tree-sitter parses one phrase at a time: a
//! statement, an item, or a value with brackets. Start reading at `skeleton`, which makes and caches those trees. This
//! file walks them with a cursor, and `statement` and `value` build the AST nodes. Each of their methods lowers the
//! node under the cursor and advances to the next sibling.

mod kind;
mod skeleton;
mod statement;
mod value;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::kind::Kind;
use self::skeleton::{Node, SkeletonToken, tree_of};
use crate::ast::{Joining, Name, Statement};
use crate::check::{Category, Hole, WellFormed};
use crate::{Source, Span, Symbol, TokenKind};

/// Lowers the top-level statements in one piece of the text. The holes become `Broken` nodes.
pub(crate) fn lower(source: &Source, text: &WellFormed, piece: Span) -> Vec<Arc<Statement>> {
    Lowerer::new(source, text, piece.start).statements(piece.end)
}

struct Lowerer<'a> {
    source: &'a Source,
    text: &'a WellFormed,
    next_phrase: usize,
    /// The broken statements and items that lowering has not reached yet.
    holes: &'a [Hole],
    cursor: Cursor,
    /// The kind of the node under the cursor, or `None` after the last sibling.
    kind: Option<Kind>,
    span: Span,
    /// The skeletons of the open phrases, concatenated with the outermost first. `spans` holds the source span of each
    /// skeleton token.
    skeletons: Vec<SkeletonToken>,
    spans: Vec<Span>,
    /// A local cache, so that most names need not lock the global symbol table.
    symbols: FxHashMap<&'a str, Symbol>,
    /// Whether the grammar has rejected a phrase of the statement that is being lowered.
    is_disputed: bool,
}

/// A place in the tree of the innermost open phrase.
#[derive(Default)]
struct Cursor {
    nodes: Arc<[Node]>,
    at: usize,
    /// The index after the last sibling.
    end: usize,
    /// The index in `Lowerer::skeletons` at which the phrase's skeleton starts.
    first_token: usize,
}

impl<'a> Lowerer<'a> {
    fn new(source: &'a Source, text: &'a WellFormed, start: u32) -> Lowerer<'a> {
        let holes = &text.holes[text.holes.partition_point(|hole| hole.span.start < start)..];
        let next_phrase = text.phrases.partition_point(|it| text.tokens[it.start as usize].span.start < start);
        let (cursor, kind, span, skeletons, spans, symbols, is_disputed) = Default::default();
        Lowerer { source, text, next_phrase, holes, cursor, kind, span, skeletons, spans, symbols, is_disputed }
    }

    fn repair<T>(&self, hole: &'a Hole, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut lowerer = Lowerer::new(self.source, hole.repair.as_ref()?, 0);
        let lowered = lowerer.phrase(lower);
        (!lowerer.is_disputed).then_some(lowered)
    }

    /// Whether another phrase starts before the offset `end`. Skips the phrases that were cut out.
    fn has_phrase_before(&mut self, end: u32) -> bool {
        while let Some(phrase) = self.text.phrases.get(self.next_phrase) {
            let first = self.text.tokens[phrase.start as usize];
            if first.span.start >= end || !first.is_cut() {
                return first.span.start < end;
            }
            self.next_phrase += 1;
        }
        false
    }

    /// Lowers the next phrase, and leaves the cursor where it was.
    fn phrase<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let (index, first_token) = (self.next_phrase, self.skeletons.len());
        let phrase = self.text.phrases[index];
        self.add_skeleton(index);
        let nodes = tree_of(phrase.category, &self.skeletons[first_token..]);
        self.is_disputed |= nodes.is_empty();
        let cursor = Cursor { at: 0, end: nodes.len(), nodes, first_token };
        let outer = (std::mem::replace(&mut self.cursor, cursor), self.kind, self.span);
        self.next_phrase += 1;
        self.load_node();
        let lowered = lower(self);
        (self.cursor, self.kind, self.span) = outer;
        self.next_phrase = phrase.next as usize;
        self.skeletons.truncate(first_token);
        self.spans.truncate(first_token);
        lowered
    }

    /// Lowers the inner phrase for which the current node is a placeholder.
    fn inner_phrase<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.has_phrase_before(self.span.end);
        let lowered = self.phrase(lower);
        self.advance();
        lowered
    }

    /// Appends the skeleton of a phrase. The statements and items between braces are left out entirely, so that bodies
    /// of any length share one skeleton.
    fn add_skeleton(&mut self, index: usize) {
        let WellFormed { tokens, phrases, .. } = self.text;
        let (phrase, mut inner_index) = (phrases[index], index + 1);
        let mut at = phrase.start as usize;
        while inner_index < phrase.next as usize {
            let inner = phrases[inner_index];
            if tokens[inner.start as usize].is_cut() {
                inner_index += 1;
                continue;
            }
            self.add_tokens(at..inner.start as usize);
            let element = match (inner.category, self.skeletons.last()) {
                (Category::Value, _) => Some(SkeletonToken::Value),
                (_, Some(SkeletonToken::Token(TokenKind::LeftBrace))) => None,
                _ => Some(SkeletonToken::Statement),
            };
            (at, inner_index) = (inner.end as usize, inner.next as usize);
            self.skeletons.extend(element);
            self.spans.extend(element.map(|_| tokens[inner.start as usize].span.to(tokens[at - 1].span)));
        }
        self.add_tokens(at..phrase.end as usize);
    }

    fn add_tokens(&mut self, range: std::ops::Range<usize>) {
        for token in self.text.tokens[range].iter().filter(|token| !token.is_cut()) {
            let is_mode = token.kind == TokenKind::Identifier
                && matches!(self.skeletons.last(), Some(SkeletonToken::Token(TokenKind::Let | TokenKind::Comma)))
                && Joining::from_word(self.source.slice(token.span)).is_some();
            self.skeletons.push(if is_mode { SkeletonToken::Mode } else { SkeletonToken::Token(token.kind) });
            self.spans.push(token.span);
        }
    }

    /// Updates `kind` and `span` after the cursor has moved.
    fn load_node(&mut self) {
        let Cursor { nodes, at, end, first_token } = &self.cursor;
        self.kind = nodes[..*end].get(*at).map(|node| {
            let [first, last] =
                [node.first_token, node.last_token].map(|element| self.spans[first_token + element as usize]);
            self.span = Span::new(first.start, last.end);
            node.kind
        });
    }

    fn advance(&mut self) {
        if self.kind.is_some() {
            self.cursor.at = self.cursor.nodes[self.cursor.at].end as usize;
            self.load_node();
        }
    }

    /// Lowers the children of the node.
    fn inside<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.kind.is_none() {
            return lower(self);
        }
        let (own_end, outer_end) = (self.cursor.nodes[self.cursor.at].end as usize, self.cursor.end);
        (self.cursor.at, self.cursor.end) = (self.cursor.at + 1, own_end);
        self.load_node();
        let lowered = lower(self);
        (self.cursor.at, self.cursor.end) = (own_end, outer_end);
        self.load_node();
        lowered
    }

    /// The skeleton tokens that the current node covers.
    fn node_skeleton(&self) -> &[SkeletonToken] {
        let Node { first_token, last_token, .. } = self.cursor.nodes[self.cursor.at];
        &self.skeletons[self.cursor.first_token..][first_token as usize..=last_token as usize]
    }

    fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    fn optional<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.kind.is_some().then(|| lower(self))
    }

    fn all<T>(&mut self, accept: impl Fn(Kind) -> bool, mut lower: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        let nodes = &self.cursor.nodes[..self.cursor.end];
        let siblings = std::iter::successors(nodes.get(self.cursor.at), |node| nodes.get(node.end as usize));
        let count = siblings.take_while(|node| accept(node.kind)).count();
        (0..count).map(|_| lower(self)).collect()
    }

    fn rest<T>(&mut self, lower: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        self.all(|_| true, lower)
    }

    fn text(&mut self) -> &'a str {
        let text = self.source.slice(self.span);
        self.advance();
        text
    }

    fn bytes(&mut self) -> Cow<'a, [u8]> {
        let bytes = self.source.bytes(self.span);
        self.advance();
        bytes
    }

    fn symbol(&mut self, text: &'a str) -> Symbol {
        *self.symbols.entry(text).or_insert_with(|| Symbol::new(text))
    }

    /// An identifier, or a `$name` or `!name` without its sign.
    fn name(&mut self) -> Name {
        let (span, text) = (self.span, self.text());
        Name { symbol: self.symbol(text.strip_prefix(['$', '!']).unwrap_or(text)), span }
    }

    /// The next hole, if it starts before both the next phrase and `end`.
    fn hole_before(&mut self, end: u32) -> Option<&'a Hole> {
        let (hole, rest) = self.holes.split_first().filter(|(hole, _)| hole.span.start < end)?;
        if self.has_phrase_before(hole.span.start) {
            return None;
        }
        self.holes = rest;
        Some(hole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ast::{Reading, StatementKind};

    #[test]
    fn a_statement_that_only_the_grammar_rejects_is_marked() {
        let text = "def a { int b = [1]; }\ndef c;";
        let source = Source::new("a.td".into(), text.to_owned());
        let mut checked = crate::check::check(&source, &[]).well_formed;
        checked.tokens.iter_mut().find(|it| it.kind == TokenKind::RightBracket).unwrap().kind = TokenKind::RightParen;
        let statements = lower(&source, &checked, Span::of(0..text.len()));
        assert!(matches!(&statements[0].kind, StatementKind::Broken(it) if it.reading == Reading::Disputed));
        assert_eq!(source.slice(statements[0].span), "def a { int b = [1]; }");
        assert!(matches!(statements[1].kind, StatementKind::Def(_)));
    }
}
