//! Parses skeletons with tree-sitter, and caches the trees. A skeleton is the token kinds of one phrase, without names,
//! layout or inner phrases.
//!
//! The shape of a tree depends on none of those details. So most phrases have the same skeleton as an earlier phrase,
//! and reuse its tree.

use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use tree_sitter::{Parser, Tree, TreeCursor};

use super::kind::{KINDS, Kind};
use crate::TokenKind::{self, *};
use crate::check::Category;

/// The cache is cleared when its skeletons hold more tokens than this. All of LLVM needs fewer.
const MAX_CACHED_TOKENS: usize = 1 << 20;

/// One element of a skeleton.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SkeletonToken {
    Token(TokenKind),
    /// `append` or `prepend`, which are keywords only in some places.
    Mode,
    /// A placeholder for an inner value that is a phrase of its own.
    Value,
    /// A placeholder for a statement that is a body without braces.
    Statement,
}

/// A node of a flattened tree. The nodes are stored in pre-order, without those that lowering ignores.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub kind: Kind,
    pub first_token: u32,
    pub last_token: u32,
    /// The index after the node's last descendant.
    pub end: u32,
}

type Trees = DashMap<Box<[SkeletonToken]>, Arc<[Node]>, FxBuildHasher>;

/// The flattened tree for a skeleton, starting with the phrase's own node. It is empty if the grammar rejects the
/// phrase.
pub(super) fn tree_of(category: Category, skeleton: &[SkeletonToken]) -> Arc<[Node]> {
    static BY_CATEGORY: LazyLock<[Trees; 3]> = LazyLock::new(Default::default);
    static CACHED_TOKENS: AtomicUsize = AtomicUsize::new(0);
    let trees = &BY_CATEGORY[category as usize];
    if let Some(cached) = trees.get(skeleton) {
        return cached.clone();
    }
    if CACHED_TOKENS.fetch_add(skeleton.len(), Ordering::Relaxed) > MAX_CACHED_TOKENS {
        CACHED_TOKENS.store(0, Ordering::Relaxed);
        BY_CATEGORY.iter().for_each(DashMap::clear);
    }
    trees.entry(skeleton.into()).insert(parse(category, skeleton)).clone()
}

fn parse(category: Category, skeleton: &[SkeletonToken]) -> Arc<[Node]> {
    let (before, after) = match category {
        Category::Statement => ("", ""),
        Category::Item => ("def{", "}"),
        Category::Value => ("dump ", ";"),
    };
    // `owners` maps each byte of the text to the index of its skeleton token.
    let (mut text, mut owners) = (before.to_owned(), vec![0; before.len()]);
    for (index, element) in (0..).zip(skeleton) {
        if could_join(&text, element.spelling()) {
            text.push(' ');
        }
        text += element.spelling();
        owners.resize(text.len(), index);
    }
    let tree = run_parser(&(text + after));
    if tree.root_node().has_error() {
        return Arc::default();
    }
    let mut nodes = Vec::new();
    if let Some(own) = tree.root_node().named_descendant_for_byte_range(before.len(), owners.len()) {
        flatten(&mut own.walk(), skeleton, &owners, &mut nodes);
    }
    nodes.into()
}

fn flatten(cursor: &mut TreeCursor<'_>, skeleton: &[SkeletonToken], owners: &[u32], nodes: &mut Vec<Node>) {
    let (node, index) = (cursor.node(), nodes.len());
    let kind = KINDS.get(usize::from(node.kind_id())).copied().unwrap_or(Kind::Ignored);
    if kind == Kind::Ignored {
        return;
    }
    let Some(&[first_token, .., last_token] | &[first_token @ last_token]) = owners.get(node.byte_range()) else {
        return;
    };
    let is_inner = first_token == last_token
        && matches!(skeleton[first_token as usize], SkeletonToken::Value | SkeletonToken::Statement);
    nodes.push(Node { kind: if is_inner { Kind::Phrase } else { kind }, first_token, last_token, end: 0 });
    if first_token < last_token && cursor.goto_first_child() {
        flatten(cursor, skeleton, owners, nodes);
        while cursor.goto_next_sibling() {
            flatten(cursor, skeleton, owners, nodes);
        }
        cursor.goto_parent();
    }
    nodes[index].end = nodes.len() as u32;
}

fn run_parser(text: &str) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_td::LANGUAGE.into()).expect("the grammar's ABI is supported");
            RefCell::new(parser)
        };
    }
    PARSER.with_borrow_mut(|parser| parser.parse(text, None)).expect("the parser has a language and no time limit")
}

impl SkeletonToken {
    /// The shortest text that lexes as this token, because tree-sitter's time grows with every byte.
    fn spelling(self) -> &'static str {
        match self {
            SkeletonToken::Token(Integer) => "1",
            SkeletonToken::Token(BinaryInteger) => "0b0",
            SkeletonToken::Token(StringLiteral) => "\"\"",
            SkeletonToken::Token(CodeLiteral) => "[{}]",
            SkeletonToken::Token(DagName) => "$x",
            SkeletonToken::Token(Operator) => "!x",
            SkeletonToken::Token(kind) => kind.spelling().unwrap_or("X"),
            SkeletonToken::Mode => "append",
            SkeletonToken::Value => "?",
            SkeletonToken::Statement => "def;",
        }
    }
}

/// Whether the two could be read as one token without a space between them.
fn could_join(left: &str, right: &str) -> bool {
    let is_word = |character: char| character.is_ascii_alphanumeric();
    left.ends_with('[') && right == "{"
        || right.starts_with(is_word) && (left.ends_with(is_word) || left.ends_with('-'))
}
