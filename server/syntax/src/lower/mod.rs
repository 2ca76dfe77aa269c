//! A tree-sitter tree to the owned AST.
//!
//! The text has passed the check, so the tree has no errors. Each method lowers the node under the cursor and moves on
//! to the next sibling.

mod kind;
mod reuse;
mod statement;
mod value;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tree_sitter::{Tree, TreeCursor};

use self::kind::{KINDS, Kind};
pub(crate) use self::reuse::{Earlier, common_ends};
use crate::ast::{Name, Statement};
use crate::check::Hole;
use crate::skeleton::Skeleton;
use crate::{Source, Span, Symbol};

/// A text, or a piece of one, as it has passed the check.
pub(crate) struct Version {
    pub source: Arc<Source>,
    pub skeleton: Skeleton,
    pub holes: Vec<Hole>,
}

/// The tree is that of the skeleton. The holes become `Broken` nodes.
pub(crate) fn lower(version: &Version, tree: &Tree, earlier: Option<Earlier>) -> Vec<Arc<Statement>> {
    let Version { source, skeleton, holes } = version;
    let (cursor, symbols) = (tree.walk(), FxHashMap::default());
    let (kind, span) = (None, Span::default());
    let mut lowerer = Lowerer { source, skeleton, cursor, kinds: &KINDS, kind, span, holes, earlier, symbols };
    if lowerer.cursor.goto_first_child() {
        lowerer.settle();
    }
    lowerer.statements(u32::MAX)
}

struct Lowerer<'a> {
    source: &'a Source,
    skeleton: &'a Skeleton,
    cursor: TreeCursor<'a>,
    kinds: &'a [Kind],
    /// Of the node under the cursor. `None` behind the last sibling.
    kind: Option<Kind>,
    span: Span,
    /// Those that are still ahead.
    holes: &'a [Hole],
    earlier: Option<Earlier<'a>>,
    /// Spares most names the lock of the shared table.
    symbols: FxHashMap<&'a str, Symbol>,
}

impl<'a> Lowerer<'a> {
    /// Stops at the first node from the cursor on that is not ignored.
    fn settle(&mut self) {
        loop {
            let node = self.cursor.node();
            let kind = self.kinds.get(usize::from(node.kind_id())).copied().unwrap_or(Kind::Ignored);
            if kind != Kind::Ignored {
                self.span = self.skeleton.span(&node);
                self.kind = Some(kind);
                return;
            }
            if !self.cursor.goto_next_sibling() {
                self.kind = None;
                return;
            }
        }
    }

    fn advance(&mut self) {
        if self.kind.take().is_some() && self.cursor.goto_next_sibling() {
            self.settle();
        }
    }

    /// Lowers the children of the node.
    fn inside<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let kind = self.kind.take();
        let has_children = kind.is_some() && self.cursor.goto_first_child();
        if has_children {
            self.settle();
        }
        let lowered = lower(self);
        if has_children {
            self.cursor.goto_parent();
        }
        self.kind = kind;
        self.advance();
        lowered
    }

    fn is(&self, kind: Kind) -> bool {
        self.kind == Some(kind)
    }

    fn optional<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.kind.is_some().then(|| lower(self))
    }

    fn all<T>(&mut self, accept: impl Fn(Kind) -> bool, mut lower: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        let mut lowered = Vec::new();
        while self.kind.is_some_and(&accept) {
            lowered.push(lower(self));
        }
        lowered.into()
    }

    fn rest<T>(&mut self, lower: impl FnMut(&mut Self) -> T) -> Box<[T]> {
        self.all(|_| true, lower)
    }

    fn text(&mut self) -> &'a str {
        let text = self.source.slice(self.span);
        self.advance();
        text
    }

    fn symbol(&mut self, text: &'a str) -> Symbol {
        *self.symbols.entry(text).or_insert_with(|| Symbol::new(text))
    }

    /// An identifier, or a `$name` or `!name` without its sign.
    fn name(&mut self) -> Name {
        let (span, text) = (self.span, self.text());
        Name { symbol: self.symbol(text.trim_start_matches(['$', '!'])), span }
    }

    /// The next hole, if it starts before both the node and `end`.
    fn hole_before(&mut self, end: u32) -> Option<Hole> {
        let end = if self.kind.is_some() { end.min(self.span.start) } else { end };
        let (hole, rest) = self.holes.split_first().filter(|(hole, _)| hole.span.start < end)?;
        self.holes = rest;
        Some(*hole)
    }
}
