//! Turns the active text of one file into its AST: checks the text, parses it with tree-sitter, and lowers the trees.

use std::sync::Arc;

use crate::check::{Checked, check};
use crate::lower::lower;
use crate::statements::Build;
use crate::{Diagnostic, Feature, Source, Span, Statements};

/// A file is lowered in pieces of about this many bytes, so that a large one spreads over the cores.
const PIECE_SIZE: u32 = 32 << 10;

#[derive(Default)]
pub(crate) struct Parsed {
    pub statements: Arc<Statements>,
    /// The strings of the `include` statements.
    pub includes: Vec<Span>,
    /// The syntax that not every version has.
    pub features: Vec<(Feature, Span)>,
    pub diagnostics: Vec<Diagnostic>,
    pub is_cut_short: bool,
}

/// Finds the errors and the includes at once, and leaves the statements to be built when they are needed.
pub(crate) fn parse(source: &Arc<Source>, hidden: &[Span]) -> Parsed {
    let Checked { well_formed, statement_ends, includes, features, diagnostics, is_cut_short } = check(source, hidden);
    let shared = Arc::new((source.clone(), well_formed));
    let pieces = pieces(&statement_ends).into_iter().map(|piece| -> Build {
        let shared = shared.clone();
        Box::new(move || lower(&shared.0, &shared.1, piece))
    });
    Parsed { statements: Arc::new(Statements::from_pieces(pieces)), includes, features, diagnostics, is_cut_short }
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
