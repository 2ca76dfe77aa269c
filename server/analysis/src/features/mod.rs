//! The editor's features, such as hover, completion and rename. Each is a pure function of an analysis and a place in
//! it, and has its own file or folder. They know no LSP, and reach other files only through `project`.
//!
//! Offsets and spans count bytes in the text that was analysed. The exceptions are completion and signature help, which
//! work in the newest text. The features that take a `Unit` need no evaluation.
//!
//! Start with `definition.rs`, a typical small feature. The features share `resolve.rs`, which finds what is at a
//! position, and `describe.rs` and `values.rs`, which turn declarations and values into text.

mod actions;
mod completion;
mod context;
mod definition;
pub(crate) mod describe;
mod dollar_names;
mod elsewhere;
mod expansion;
mod file_renames;
mod folding;
mod hierarchy;
mod hover;
mod implementation;
mod inlay_hints;
mod language_help;
mod lenses;
mod links;
mod matching;
mod mentions;
mod outline;
mod preview;
mod references;
mod rename;
pub(crate) mod resolve;
mod search_extent;
mod selection;
mod semantic_tokens;
pub mod show;
mod signature_help;
mod symbols;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod trail;
pub(crate) mod value_origin;
pub(crate) mod values;

use std::path::Path;
use std::sync::Arc;

pub use actions::{ActionKind, CodeAction, code_actions};
pub use completion::{Completion, Completions, completions};
pub use definition::{Definition, definition};
pub use elsewhere::{ExternalName, Spellings, external_name_at, external_uses};
pub use file_renames::{MovedIncludes, MovedPath};
pub use folding::{Fold, FoldKind, folds};
pub use hierarchy::{HierarchyItem, hierarchy_item, subtypes, supertypes};
pub use hover::{Hover, hover};
pub use implementation::implementations;
pub use inlay_hints::{HintKind, InlayHint, inlay_hints};
pub use lenses::{CodeLens, code_lenses};
pub use links::{Link, include_links};
pub use mentions::{Mention, definition_in_preview, mentioned_places};
pub use outline::{OutlineItem, outline};
pub use preview::{Preview, preview, preview_title};
pub use references::{Highlight, highlights, references};
pub use rename::{prepare_rename, rename};
pub use selection::selection_ranges;
pub use semantic_tokens::{SemanticToken, semantic_tokens};
pub use signature_help::{SignatureHelp, signature_help};
pub use symbols::{WorkspaceSymbol, workspace_symbols};
use tdlens_syntax::{Location, Source, Span, Unit};
pub use trail::FieldChoice;

/// What a name or other text stands for, for icons and colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    Class,
    Multiclass,
    Def,
    Defm,
    Field,
    Parameter,
    Variable,
    LoopVariable,
    Defset,
    TypeAlias,
    Block,
    Operator,
    #[default]
    Keyword,
    File,
    Folder,
    /// Text that the preprocessor switches off. Only semantic tokens have this kind.
    Inactive,
}

/// A span together with its file's text. Unlike a `Location`, it is valid outside the root that it came from.
#[derive(Clone)]
pub struct FileSpan {
    pub source: Arc<Source>,
    pub span: Span,
}

impl FileSpan {
    pub fn new(unit: &Unit, at: Location) -> FileSpan {
        FileSpan { source: unit.source(at.file).clone(), span: at.span }
    }

    fn key(&self) -> (&Path, Span) {
        (self.source.path(), self.span)
    }
}

/// Edits to one file: in order, not overlapping, and with the file's own line endings.
#[derive(Clone)]
pub struct FileEdits {
    pub source: Arc<Source>,
    /// Each span with the text that replaces it.
    pub edits: Vec<(Span, String)>,
}

impl FileEdits {
    /// The file's text after the edits.
    fn applied(&self) -> String {
        crate::lint::apply_edits(self.source.text(), &self.edits).expect("the edits are in order and do not overlap")
    }
}
