//! One file's active text to its AST: checked, parsed by tree-sitter, and lowered.

use std::cell::RefCell;
use std::sync::Arc;

use tree_sitter::{InputEdit, Parser, Point, Tree};

use crate::check::{Checked, check};
use crate::lower::{Earlier, Version, common_ends, lower};
use crate::skeleton::Skeleton;
use crate::statements::Build;
use crate::{Diagnostic, Feature, Source, Span, Statements};

/// A file that keeps no tree is parsed in pieces of about this many bytes. A tree is some thirty times the size of its
/// text, so small ones stay in the processor's cache, and the pieces of a large file spread over the cores.
const PIECE_SIZE: u32 = 8 << 10;

#[derive(Default)]
pub(crate) struct Parsed {
    pub statements: Arc<Statements>,
    pub has_statements: bool,
    /// The strings of the `include` statements.
    pub includes: Vec<Span>,
    /// The syntax that not every version has.
    pub features: Vec<(Feature, Span)>,
    pub diagnostics: Vec<Diagnostic>,
    pub is_cut_short: bool,
}

impl Parsed {
    fn new(statements: Arc<Statements>, checked: Checked) -> Parsed {
        let Checked { statement_ends, includes, features, diagnostics, is_cut_short, .. } = checked;
        Parsed { statements, has_statements: !statement_ends.is_empty(), includes, features, diagnostics, is_cut_short }
    }
}

/// What the last parse of an open file leaves for the next.
pub(crate) struct Document {
    version: Version,
    tree: Tree,
    pub statements: Arc<Statements>,
}

/// Finds the errors and the includes at once, and leaves the statements to be built when they are needed.
pub(crate) fn parse(source: &Arc<Source>, hidden: &[Span]) -> Parsed {
    let checked = check(source, hidden);
    let pieces = pieces(&checked.statement_ends).into_iter().map(|piece| -> Build {
        let source = source.clone();
        let tokens = starting_in(piece, &checked.tokens, |(_, span)| span.start).to_vec();
        let holes = starting_in(piece, &checked.holes, |hole| hole.span.start).to_vec();
        Box::new(move || {
            let version = Version { skeleton: Skeleton::new(&source, tokens), source, holes };
            lower(&version, &run_parser(&version.skeleton.text, None), None)
        })
    });
    Parsed::new(Arc::new(Statements::from_pieces(pieces)), checked)
}

/// Gives the same as `parse`, but reuses the document's tree and statements, and brings it up to date.
pub(crate) fn reparse(source: &Arc<Source>, hidden: &[Span], document: &mut Option<Document>) -> Parsed {
    let mut checked = check(source, hidden);
    // The second inclusion of a guarded file must not replace the tree of the first.
    if checked.statement_ends.is_empty() {
        return Parsed::new(Arc::default(), checked);
    }
    let skeleton = Skeleton::new(source, std::mem::take(&mut checked.tokens));
    let version = Version { source: source.clone(), skeleton, holes: std::mem::take(&mut checked.holes) };
    let tree = match document {
        Some(old) if old.version.skeleton.text == version.skeleton.text => old.tree.clone(),
        Some(old) => {
            old.tree.edit(&difference(&old.version.skeleton.text, &version.skeleton.text));
            run_parser(&version.skeleton.text, Some(&old.tree))
        }
        None => run_parser(&version.skeleton.text, None),
    };
    let earlier = document.as_ref().map(|old| Earlier::new(&old.version, &old.statements, &version));
    let statements = Arc::new(Statements::from(lower(&version, &tree, earlier)));
    *document = Some(Document { version, tree, statements: statements.clone() });
    Parsed::new(statements, checked)
}

fn pieces(statement_ends: &[u32]) -> Vec<Span> {
    let mut pieces: Vec<Span> = Vec::new();
    for &end in statement_ends {
        match pieces.last_mut() {
            Some(last) if last.end - last.start < PIECE_SIZE => last.end = end,
            last => {
                let start = last.map_or(0, |last| last.end);
                pieces.push(Span::new(start, end));
            }
        }
    }
    pieces
}

fn starting_in<T>(piece: Span, sorted: &[T], start: impl Fn(&T) -> u32) -> &[T] {
    let count_before = |offset| sorted.partition_point(|each| start(each) < offset);
    &sorted[count_before(piece.start)..count_before(piece.end)]
}

fn run_parser(text: &[u8], old_tree: Option<&Tree>) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_td::LANGUAGE.into()).expect("the grammar's ABI is supported");
            RefCell::new(parser)
        };
    }
    let tree = PARSER.with_borrow_mut(|parser| parser.parse(text, old_tree));
    let tree = tree.expect("the parser has a language and no time limit");
    debug_assert!(!tree.root_node().has_error(), "the grammar accepts all that passes the check");
    tree
}

/// One edit that turns the old skeleton into the new. A skeleton is one line.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let (start, same_end) = common_ends(old, new);
    let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: Point::new(0, start),
        old_end_position: Point::new(0, old_end),
        new_end_position: Point::new(0, new_end),
    }
}
