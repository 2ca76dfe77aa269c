//! One file's active text to its AST: checked, parsed by tree-sitter, and lowered.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use tree_sitter::{InputEdit, Parser, Point, Tree};

use crate::ast::Statement;
use crate::check::{Checked, Hole, check};
use crate::lower::{Earlier, lower};
use crate::{Diagnostic, Source, Span};

/// A file that keeps no tree is parsed in pieces of about this many bytes. A tree is some thirty times the size of its
/// text, so small ones stay in the processor's cache, and the pieces of a large file spread over the cores.
const PIECE_SIZE: u32 = 16 << 10;

#[derive(Default)]
pub(crate) struct Parsed {
    pub statements: Arc<[Arc<Statement>]>,
    /// The strings of the `include` statements.
    pub includes: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
    pub is_cut_short: bool,
}

impl Parsed {
    fn new(statements: Arc<[Arc<Statement>]>, checked: Checked) -> Parsed {
        let Checked { includes, diagnostics, is_cut_short, .. } = checked;
        Parsed { statements, includes, diagnostics, is_cut_short }
    }
}

/// What the last parse of an open file leaves for the next.
pub(crate) struct Document {
    input: Vec<u8>,
    tree: Tree,
    holes: Vec<Hole>,
    statements: Arc<[Arc<Statement>]>,
}

impl Document {
    /// Adopts equal statements that units already hold.
    pub fn sharing(self, parsed: &Parsed) -> Document {
        Document { statements: parsed.statements.clone(), ..self }
    }
}

pub(crate) fn parse(source: &Source, hidden: &[Span]) -> Parsed {
    let checked = check(source, hidden);
    let parse_piece = |piece: &Span| {
        let tokens = &checked.tokens[starting_in(*piece, &checked.tokens, |token| token.start)];
        let holes = &checked.holes[starting_in(*piece, &checked.holes, |hole| hole.span.start)];
        let tree = run_parser(&parser_input(source, *piece, tokens), None);
        lower(source, &tree, piece.start, holes, None)
    };
    let statements = match pieces(&checked.statement_ends).as_slice() {
        [piece] => parse_piece(piece),
        pieces => pieces.par_iter().with_max_len(1).flat_map_iter(parse_piece).collect(),
    };
    Parsed::new(statements.into(), checked)
}

/// Gives the same as `parse`, but reuses the document's tree and statements, and brings it up to date.
pub(crate) fn reparse(source: &Source, hidden: &[Span], document: &mut Option<Document>) -> Parsed {
    let checked = check(source, hidden);
    // The second inclusion of a guarded file must not replace the tree of the first.
    if checked.statement_ends.is_empty() {
        return Parsed::new(Arc::default(), checked);
    }
    let input = parser_input(source, Span::of(0..source.text().len()), &checked.tokens);
    let earlier = document.as_mut().map(|old| {
        let edit = difference(&old.input, &input);
        old.tree.edit(&edit);
        (&old.tree, Earlier { statements: &old.statements, holes: &old.holes, edit })
    });
    let (old_tree, earlier) = earlier.unzip();
    let tree = run_parser(&input, old_tree);
    let statements: Arc<[_]> = lower(source, &tree, 0, &checked.holes, earlier).into();
    *document = Some(Document { input, tree, holes: checked.holes.clone(), statements: statements.clone() });
    Parsed::new(statements, checked)
}

fn pieces(statement_ends: &[u32]) -> Vec<Span> {
    let mut pieces = vec![Span::default()];
    for &end in statement_ends {
        let last = pieces.len() - 1;
        match pieces[last] {
            piece if piece.end - piece.start < PIECE_SIZE => pieces[last].end = end,
            piece => pieces.push(Span::new(piece.end, end)),
        }
    }
    pieces
}

fn starting_in<T>(piece: Span, sorted: &[T], start: impl Fn(&T) -> u32) -> Range<usize> {
    sorted.partition_point(|each| start(each) < piece.start)..sorted.partition_point(|each| start(each) < piece.end)
}

/// The piece with spaces for all but these tokens.
fn parser_input(source: &Source, piece: Span, tokens: &[Span]) -> Vec<u8> {
    let (text, mut input) = (&source.text().as_bytes()[piece.range()], vec![b' '; piece.range().len()]);
    for token in tokens {
        let range = (token.start - piece.start) as usize..(token.end - piece.start) as usize;
        input[range.clone()].copy_from_slice(&text[range]);
    }
    input
}

fn run_parser(input: &[u8], old_tree: Option<&Tree>) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_td::LANGUAGE.into()).expect("the grammar's ABI is supported");
            RefCell::new(parser)
        };
    }
    PARSER.with_borrow_mut(|parser| parser.parse(input, old_tree)).expect("the parser has a language and no time limit")
}

/// One edit that turns the old text into the new.
fn difference(old: &[u8], new: &[u8]) -> InputEdit {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let same_end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (old_end, new_end) = (old.len() - same_end, new.len() - same_end);
    InputEdit {
        start_byte: start,
        old_end_byte: old_end,
        new_end_byte: new_end,
        start_position: end_point(&old[..start]),
        old_end_position: end_point(&old[..old_end]),
        new_end_position: end_point(&new[..new_end]),
    }
}

fn end_point(text: &[u8]) -> Point {
    let line_start = memchr::memrchr(b'\n', text).map_or(0, |index| index + 1);
    Point { row: memchr::memchr_iter(b'\n', text).count(), column: text.len() - line_start }
}
