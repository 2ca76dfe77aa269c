//! Converts LSP's types to those of the analysis.

use tdlens_analysis::driver::Change;
use tdlens_syntax::Position;
use tower_lsp::lsp_types as lsp;

pub(super) fn position(position: lsp::Position) -> Position {
    Position { line: position.line, column: position.character }
}

pub(super) fn change(change: lsp::TextDocumentContentChangeEvent) -> Change {
    Change { range: change.range.map(|range| (position(range.start), position(range.end))), text: change.text }
}
