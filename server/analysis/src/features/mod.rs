//! Editor features: pure functions of an analysis and a place in it. They know no LSP and do no I/O.
//!
//! Offsets and spans are bytes of the text that was analysed. The exceptions are completion and signature help, which
//! work in the newest text, and the features that take a `Unit`, which need no evaluation.

// The signatures come first; each body moves to its own file as it is written.
#![allow(unused_variables)]

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_syntax::{Diagnostic, FileId, Location, Source, Span, Unit};

use crate::Analysis;

/// What a name stands for, for icons and colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    Keyword,
    File,
    Folder,
    Snippet,
}

/// A span that means the same in every root.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// Edits to one file: in order, not overlapping, and with the file's own line endings.
#[derive(Clone)]
pub struct FileEdits {
    pub source: Arc<Source>,
    pub edits: Vec<TextEdit>,
}
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

pub struct Definition {
    pub origin: Span,
    pub targets: Vec<Location>,
}
pub fn definition(analysis: &Analysis, file: FileId, offset: u32) -> Option<Definition> {
    None
}

/// `others` are further roots to search.
pub fn references(
    analysis: &Analysis,
    file: FileId,
    offset: u32,
    others: &[&Analysis],
    with_declaration: bool,
) -> Vec<Place> {
    Vec::new()
}

pub struct Highlight {
    pub span: Span,
    pub is_write: bool,
}
pub fn highlights(analysis: &Analysis, file: FileId, offset: u32) -> Vec<Highlight> {
    Vec::new()
}

/// The error is the reason, worded for the user.
pub fn prepare_rename(analysis: &Analysis, file: FileId, offset: u32) -> Result<Span, String> {
    Err(String::new())
}
/// `units_including` loads every root that includes a file. They are evaluated here.
pub fn rename(
    analysis: &Analysis,
    file: FileId,
    offset: u32,
    new_name: &str,
    units_including: &dyn Fn(&Path) -> Vec<Arc<Unit>>,
    cancel: &AtomicBool,
) -> Result<Vec<FileEdits>, String> {
    Err(String::new())
}

pub struct Hover {
    pub span: Span,
    pub markdown: String,
}
pub fn hover(analysis: &Analysis, file: FileId, offset: u32) -> Option<Hover> {
    None
}

/// `items` are best first, and each replaces `replace`. If `incomplete`, ask again at the next keystroke.
#[derive(Default)]
pub struct Completions {
    pub replace: Span,
    pub items: Vec<Completion>,
    pub incomplete: bool,
}
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// What the typed text is matched against, if not the label.
    pub filter: Option<String>,
    /// The plain text to insert, if not the label.
    pub text: Option<String>,
    /// What to insert where the editor knows snippets.
    pub snippet: Option<String>,
}
/// `offset` is in `current`. `list_folder("llvm/IR/")` names the `.td` files and the folders (with a closing `/`) that an
/// include finds there.
pub fn completions(
    analysis: &Analysis,
    file: FileId,
    current: &Source,
    offset: u32,
    list_folder: &dyn Fn(&str) -> Vec<String>,
) -> Completions {
    Completions::default()
}

/// `parameters` are bytes of `label`. `documentation` is Markdown.
pub struct SignatureHelp {
    pub label: String,
    pub parameters: Vec<Span>,
    pub active: Option<usize>,
    pub documentation: Option<String>,
}
pub fn signature_help(analysis: &Analysis, current: &Source, offset: u32) -> Option<SignatureHelp> {
    None
}

pub struct OutlineItem {
    pub name: String,
    pub kind: Kind,
    pub detail: Option<String>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<OutlineItem>,
}
pub fn outline(unit: &Unit, file: FileId) -> Vec<OutlineItem> {
    Vec::new()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Includes,
    Region,
}
/// Lines count from 0. The first stays visible and the last is hidden.
pub struct Fold {
    pub first_line: u32,
    pub last_line: u32,
    pub kind: FoldKind,
}
pub fn folds(unit: &Unit, file: FileId) -> Vec<Fold> {
    Vec::new()
}

/// Innermost first, and never empty.
pub fn selection_ranges(unit: &Unit, file: FileId, offset: u32) -> Vec<Span> {
    vec![Span::new(offset, offset)]
}

pub struct Link {
    pub span: Span,
    pub target: FileId,
}
pub fn include_links(unit: &Unit, file: FileId) -> Vec<Link> {
    Vec::new()
}

pub struct WorkspaceSymbol {
    pub name: String,
    pub kind: Kind,
    pub container: Option<String>,
    pub place: Place,
}
pub fn workspace_symbols(analyses: &[&Analysis], query: &str) -> Vec<WorkspaceSymbol> {
    Vec::new()
}

/// `kind` is `Class`, `Multiclass` or `Def`. With `name` it identifies the item.
pub struct HierarchyItem {
    pub name: String,
    pub kind: Kind,
    pub detail: Option<String>,
    pub location: Location,
    pub statement: Location,
}
pub fn hierarchy_item(analysis: &Analysis, file: FileId, offset: u32) -> Option<HierarchyItem> {
    None
}
pub fn supertypes(analysis: &Analysis, kind: Kind, name: &str) -> Vec<HierarchyItem> {
    Vec::new()
}
pub fn subtypes(analysis: &Analysis, kind: Kind, name: &str) -> Vec<HierarchyItem> {
    Vec::new()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Class,
    Multiclass,
    Def,
    Field,
    Parameter,
    Variable,
    TypeAlias,
    Operator,
    Inactive,
}
/// In order, not overlapping, and each on one line.
pub struct SemanticToken {
    pub span: Span,
    pub class: TokenClass,
    pub is_declaration: bool,
}
pub fn semantic_tokens(analysis: &Analysis, file: FileId, within: Span) -> Vec<SemanticToken> {
    Vec::new()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HintKind {
    ParameterName,
    ExpansionCount,
}
/// A parameter name stands before what it describes, and a count behind it.
pub struct InlayHint {
    pub offset: u32,
    pub label: String,
    pub kind: HintKind,
}
pub fn inlay_hints(analysis: &Analysis, file: FileId, within: Span) -> Vec<InlayHint> {
    Vec::new()
}

/// Opens the preview at `span.start`.
pub struct CodeLens {
    pub span: Span,
    pub title: String,
}
pub fn code_lenses(analysis: &Analysis, file: FileId) -> Vec<CodeLens> {
    Vec::new()
}

pub struct Preview {
    pub title: String,
    pub language: &'static str,
    pub text: String,
}
pub fn preview(analysis: &Analysis, file: FileId, offset: Option<u32>) -> Option<Preview> {
    None
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    FixAll,
}
/// `findings` index the findings that the action resolves.
pub struct CodeAction {
    pub title: String,
    pub kind: ActionKind,
    pub is_preferred: bool,
    pub findings: Vec<usize>,
    pub edits: Vec<FileEdits>,
}
pub fn code_actions(analysis: &Analysis, file: FileId, selection: Span, findings: &[Diagnostic]) -> Vec<CodeAction> {
    Vec::new()
}
