//! Handles semantic tokens, inlay hints and code lenses, which the editor requests by itself and draws over the text.

use std::sync::atomic::Ordering;

use serde_json::json;
use tdlens_analysis::driver::Need;
use tdlens_analysis::features::{self, HintKind};
use tdlens_syntax::Span;
use tower_lsp::lsp_types::*;

use super::commands;
use crate::lsp::progress::file_name;
use crate::lsp::request::{Request, Snapshot};
use crate::lsp::to_proto;

/// The snapshot to decorate from. A client that supports refresh requests gets the latest one at once, even if it is
/// outdated. Any other client would keep outdated decorations, so it waits for a fresh snapshot.
fn snapshot(request: &Request<'_>, feature: &str) -> Option<Snapshot> {
    let session = request.session;
    if !session.can_refresh(feature) {
        return request.snapshot(Need::Fresh);
    }
    let snapshot = request.snapshot(Need::Latest)?;
    if !snapshot.view.is_fresh {
        session.has_stale_decorations.store(true, Ordering::Relaxed);
        // A newer analysis may have finished just before the flag was set. Then no event will trigger the refresh.
        if request.snapshot(Need::Latest).is_some_and(|newer| newer.view.is_fresh) {
            session.refresh_decorations();
        }
    }
    Some(snapshot)
}

pub fn semantic_tokens(request: &Request<'_>, range: Option<Range>) -> Option<SemanticTokens> {
    let snapshot = snapshot(request, "semanticTokens")?;
    let within = range.map_or(snapshot.mapping.old.span(), |range| snapshot.span(request, range));
    let mut previous = Position::default();
    let data =
        features::semantic_tokens(snapshot.analysis(), snapshot.file(), within).into_iter().filter_map(|token| {
            let Range { start, end } = request.range(snapshot.mapping.to_new(token.span)?);
            let before = std::mem::replace(&mut previous, start);
            Some(SemanticToken {
                delta_line: start.line - before.line,
                delta_start: start.character - if start.line == before.line { before.character } else { 0 },
                length: end.character.saturating_sub(start.character),
                token_type: to_proto::token_type(token.kind),
                token_modifiers_bitset: token.is_declaration.into(),
            })
        });
    Some(SemanticTokens { result_id: None, data: data.collect() })
}

pub fn inlay_hints(request: &Request<'_>, range: Range) -> Option<Vec<InlayHint>> {
    let wanted = request.session.decorations();
    let snapshot = snapshot(request, "inlayHint")?;
    let hints = features::inlay_hints(snapshot.analysis(), snapshot.file(), snapshot.span(request, range));
    let hints = hints.into_iter().filter(|hint| {
        if hint.kind == HintKind::ExpansionCount { wanted.expansion_counts } else { wanted.parameter_names }
    });
    let hints = hints.filter_map(|hint| {
        let is_name = hint.kind == HintKind::ParameterName;
        Some(InlayHint {
            position: request.range(snapshot.mapping.to_new(Span::new(hint.offset, hint.offset))?).start,
            label: hint.label.into(),
            kind: is_name.then_some(InlayHintKind::PARAMETER),
            padding_left: Some(!is_name),
            padding_right: Some(is_name),
            text_edits: None,
            tooltip: None,
            data: None,
        })
    });
    Some(hints.collect())
}

pub fn code_lenses(request: &Request<'_>) -> Option<Vec<CodeLens>> {
    if !request.session.decorations().code_lens {
        return Some(Vec::new());
    }
    let snapshot = snapshot(request, "codeLens")?;
    let has_extensions = request.session.capabilities().has_extensions();
    let lens = |range, title, command: &str, arguments| CodeLens {
        range,
        command: Some(Command::new(title, command.into(), Some(arguments))),
        data: None,
    };
    let mut lenses = Vec::new();
    // Our own plugins have a better place to show the root than a lens.
    if !has_extensions && snapshot.view.root != request.path() {
        let title = format!("Root: {}", file_name(&snapshot.view.root));
        lenses.push(lens(Range::default(), title, commands::SET_ROOT, vec![json!(request.uri)]));
    }
    let preview = if has_extensions { commands::SHOW_PREVIEW } else { commands::PREVIEW };
    for found in features::code_lenses(snapshot.analysis(), snapshot.file()) {
        if let Some(span) = snapshot.mapping.surviving(found.span) {
            let range = request.range(span);
            lenses.push(lens(range, found.title, preview, vec![json!(request.uri), json!(range.start)]));
        }
    }
    Some(lenses)
}
