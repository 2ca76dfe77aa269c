//! Converts the types of the analysis to LSP's, in the form that the client supports.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use tdlens_analysis::driver::{Mapping, PublishedFinding};
use tdlens_analysis::features::{FileSpan, Kind};
use tdlens_analysis::lint::UNUSED_DEFINITION;
use tdlens_analysis::project::Problem;
use tdlens_families::markdown;
use tdlens_syntax::{ColumnUnit, Severity, Source, Span};
use tower_lsp::lsp_types::*;

use super::session::Session;

const SOURCE: &str = "tdlens";
pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.tdlens");

/// Each kind that `features::semantic_tokens` gives to a token, in the order of the legend.
const TOKEN_TYPES: [(Kind, SemanticTokenType); 9] = [
    (Kind::Class, SemanticTokenType::CLASS),
    (Kind::Multiclass, SemanticTokenType::MACRO),
    (Kind::Def, SemanticTokenType::ENUM_MEMBER),
    (Kind::Field, SemanticTokenType::PROPERTY),
    (Kind::Parameter, SemanticTokenType::PARAMETER),
    (Kind::Variable, SemanticTokenType::VARIABLE),
    (Kind::TypeAlias, SemanticTokenType::TYPE),
    (Kind::Operator, SemanticTokenType::FUNCTION),
    (Kind::Inactive, SemanticTokenType::COMMENT),
];

pub(super) fn token_legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TOKEN_TYPES.map(|(_, name)| name).into(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION],
    }
}

pub(super) fn token_type(kind: Kind) -> u32 {
    TOKEN_TYPES.iter().take_while(|(known, _)| *known != kind).count() as u32
}

/// Maps a kind to LSP's. Only kinds from the first version of LSP are used, since every client knows them.
pub(super) fn kinds(kind: Kind) -> (SymbolKind, CompletionItemKind) {
    match kind {
        Kind::Class => (SymbolKind::CLASS, CompletionItemKind::CLASS),
        Kind::Multiclass => (SymbolKind::FUNCTION, CompletionItemKind::FUNCTION),
        Kind::Def | Kind::Defm => (SymbolKind::CONSTANT, CompletionItemKind::VALUE),
        Kind::Field => (SymbolKind::FIELD, CompletionItemKind::FIELD),
        Kind::Parameter | Kind::Variable | Kind::LoopVariable => (SymbolKind::VARIABLE, CompletionItemKind::VARIABLE),
        Kind::Defset => (SymbolKind::ARRAY, CompletionItemKind::VARIABLE),
        Kind::TypeAlias => (SymbolKind::INTERFACE, CompletionItemKind::INTERFACE),
        Kind::Block | Kind::Inactive => (SymbolKind::NAMESPACE, CompletionItemKind::MODULE),
        Kind::Operator => (SymbolKind::FUNCTION, CompletionItemKind::FUNCTION),
        Kind::Keyword => (SymbolKind::STRING, CompletionItemKind::KEYWORD),
        Kind::File => (SymbolKind::FILE, CompletionItemKind::FILE),
        Kind::Folder => (SymbolKind::PACKAGE, CompletionItemKind::MODULE),
    }
}

pub(super) fn problem(problem: &Problem) -> Diagnostic {
    let line = problem.line.unwrap_or(1).saturating_sub(1);
    Diagnostic {
        range: Range::new(Position::new(line, 0), Position::new(line + 1, 0)),
        severity: Some(if problem.is_warning { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::ERROR }),
        source: Some(SOURCE.into()),
        message: problem.message.clone(),
        ..Default::default()
    }
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
pub(super) fn symbol(
    name: String,
    kind: Kind,
    location: Location,
    container_name: Option<String>,
) -> SymbolInformation {
    SymbolInformation { name, kind: kinds(kind).0, tags: None, deprecated: None, location, container_name }
}

/// Converts the locations and texts of one response. It caches mappings to the client's current texts, so it must not
/// be reused for a later response.
pub(super) struct Converter<'a> {
    session: &'a Session,
    unit: ColumnUnit,
    /// For each analysed text, the mapping to the client's current text of that file.
    mappings: RefCell<HashMap<*const Source, Rc<Mapping>>>,
}

impl<'a> Converter<'a> {
    pub(super) fn new(session: &'a Session) -> Converter<'a> {
        Converter { session, unit: session.capabilities().column_unit(), mappings: RefCell::default() }
    }

    pub(super) fn range(&self, source: &Source, span: Span) -> Range {
        let position = |offset| {
            let position = source.position(offset, self.unit);
            Position::new(position.line, position.column)
        };
        Range::new(position(span.start), position(span.end))
    }

    /// The location of `place` in the newest text of its file. `None` if an edit has removed the place.
    pub(super) fn location(&self, place: &FileSpan) -> Option<Location> {
        let mapping = self.mapping(&place.source);
        let range = self.range(&mapping.new, mapping.surviving(place.span)?);
        Some(Location::new(self.session.uris.uri(place.source.path())?, range))
    }

    fn mapping(&self, source: &Arc<Source>) -> Rc<Mapping> {
        let mut mappings = self.mappings.borrow_mut();
        let mapping = mappings.entry(Arc::as_ptr(source)).or_insert_with(|| {
            let open = self.session.driver.document(source.path());
            Rc::new(Mapping::new(source.clone(), open.map_or_else(|| source.clone(), |(newest, _)| newest)))
        });
        mapping.clone()
    }

    /// Sends Markdown if the client supports it, or else plain text. `formats` is the JSON pointer to the client's list
    /// of formats for the feature.
    pub(super) fn markup(&self, markdown: String, formats: &str) -> MarkupContent {
        if self.session.capabilities().lists(formats, MarkupKind::Markdown) {
            MarkupContent { kind: MarkupKind::Markdown, value: markdown }
        } else {
            MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) }
        }
    }

    /// Converts a finding. Its positions refer to the analysed text, and are not mapped to a newer one.
    pub(super) fn diagnostic(&self, finding: &PublishedFinding) -> Diagnostic {
        let declares =
            |feature| self.session.capabilities().has(&format!("/textDocument/{feature}/relatedInformation"));
        let takes_related = !finding.related.is_empty() && (declares("publishDiagnostics") || declares("diagnostic"));
        let related = finding.related.iter().filter(|_| takes_related).filter_map(|(place, message)| {
            let location =
                Location::new(self.session.uris.uri(place.source.path())?, self.range(&place.source, place.span));
            Some(DiagnosticRelatedInformation { location, message: message.clone() })
        });
        let is_faded = *finding.rule == UNUSED_DEFINITION && self.session.capabilities().fades_text();
        Diagnostic {
            tags: is_faded.then(|| vec![DiagnosticTag::UNNECESSARY]),
            range: self.range(&finding.place.source, finding.place.span),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                // A hint stays out of the editor's list of problems.
                Severity::Info if is_faded => DiagnosticSeverity::HINT,
                Severity::Info => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(finding.rule.name.into())),
            source: Some(SOURCE.into()),
            message: finding.message.clone(),
            related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
            ..Default::default()
        }
    }
}

/// Converts Markdown to plain text. It removes only code fences and backslash escapes, since the rest reads well as it
/// is.
fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for (part, is_code_block) in markdown::split_at_fences(markdown) {
        let lines = Vec::from_iter(part.lines());
        if is_code_block {
            lines[1..lines.len() - 1].iter().for_each(|line| text.extend([line, "\n"]));
            continue;
        }
        let mut characters = lines.iter().flat_map(|line| line.chars().chain(['\n'])).peekable();
        while let Some(character) = characters.next() {
            let escaped = characters.next_if(|next| character == '\\' && next.is_ascii_punctuation());
            text.push(escaped.unwrap_or(character));
        }
    }
    text
}
