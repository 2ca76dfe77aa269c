//! Handles hover, completion and signature help.

use tdlens_analysis::features::{self, Completion};
use tdlens_syntax::{ColumnUnit, Span};
use tower_lsp::lsp_types::*;

use super::previews;
use crate::lsp::request::Request;
use crate::lsp::to_proto;

pub fn hover(request: &Request<'_>, position: Position) -> Option<Hover> {
    let (span, mut markdown, analysis) = match request.find_at(position, features::hover) {
        Some((snapshot, hover)) => (snapshot.mapping.to_new(hover.span)?, hover.markdown, snapshot.view.analysis),
        None => {
            request.external_name_at(position).map(|spelled| (spelled.span, spelled.markdown(), spelled.analysis))?
        }
    };
    if request.session.capabilities().shows_links_in_hover() {
        markdown = previews::with_links(request, &analysis, &markdown);
    }
    Some(Hover {
        range: Some(request.range(span)),
        contents: HoverContents::Markup(request.convert.markup(markdown, "/textDocument/hover/contentFormat")),
    })
}

/// The characters at which an editor asks for completions by itself.
pub const COMPLETION_TRIGGERS: [&str; 5] = ["!", ".", "\"", "/", "$"];

pub fn completion(request: &Request<'_>, position: Position) -> Option<CompletionResponse> {
    let snapshot = request.newest_up_to(position)?;
    let list_folder = |folder: &str| request.session.driver.project().list_includes(&snapshot.view.root, folder);
    let offset = request.offset(position);
    let found = features::completions(snapshot.analysis(), snapshot.file(), &request.text, offset, &list_folder);
    // Detect a trigger character from the text, since the request's trigger kind is unreliable. When another completion
    // provider starts up, VS Code repeats a pending request as if the user had invoked it.
    let before = request.text.slice(Span::new(0, offset));
    let is_triggered = COMPLETION_TRIGGERS.iter().any(|trigger| before.ends_with(trigger));
    if is_triggered && !found.may_open_unasked {
        return None;
    }
    let range = request.range(found.replace);
    let line_above = request.text.lines().line_span(range.start.line.saturating_sub(1)).end;
    let items = found.items.into_iter().enumerate().map(|(rank, mut item)| {
        let additions = std::mem::take(&mut item.additions).into_iter().map(|(offset, text)| {
            // A definition must come before its use.
            let mapped = offset.and_then(|old| snapshot.mapping.to_new(Span::new(old, old)));
            let offset = mapped.map_or(line_above, |new| new.start.min(line_above));
            TextEdit::new(request.range(Span::new(offset, offset)), text)
        });
        let additional_text_edits = Some(additions.collect::<Vec<_>>()).filter(|edits| !edits.is_empty());
        CompletionItem { additional_text_edits, ..completion_item(request, item, rank, range) }
    });
    Some(CompletionResponse::List(CompletionList { is_incomplete: found.incomplete, items: items.collect() }))
}

fn completion_item(request: &Request<'_>, item: Completion, rank: usize, range: Range) -> CompletionItem {
    let takes_snippets = request.session.capabilities().has("/textDocument/completion/completionItem/snippetSupport");
    let snippet = item.snippet.filter(|_| takes_snippets);
    let formats = "/textDocument/completion/completionItem/documentationFormat";
    let markup = item.documentation.map(|text| request.convert.markup(text, formats));
    CompletionItem {
        kind: Some(to_proto::kinds(item.kind).1),
        detail: item.detail,
        documentation: markup.map(Documentation::MarkupContent),
        sort_text: Some(format!("{rank:05}")),
        filter_text: item.filter,
        insert_text_format: snippet.is_some().then_some(InsertTextFormat::SNIPPET),
        text_edit: Some(TextEdit::new(range, snippet.or(item.text).unwrap_or_else(|| item.label.clone())).into()),
        label: item.label,
        ..Default::default()
    }
}

pub fn signature_help(request: &Request<'_>, position: Position) -> Option<SignatureHelp> {
    let snapshot = request.newest_up_to(position)?;
    let help = features::signature_help(snapshot.analysis(), &request.text, request.offset(position))?;
    let (capabilities, information) =
        (request.session.capabilities(), "/textDocument/signatureHelp/signatureInformation");
    let takes_offsets = capabilities.has(&format!("{information}/parameterInformation/labelOffsetSupport"));
    let column = |offset: u32| {
        let before = &help.label[..offset as usize];
        match capabilities.column_unit() {
            ColumnUnit::Utf8 => offset,
            ColumnUnit::Utf16 => before.encode_utf16().count() as u32,
            ColumnUnit::Char => before.chars().count() as u32,
        }
    };
    let parameter = |span: &Span| ParameterInformation {
        label: if takes_offsets {
            ParameterLabel::LabelOffsets([column(span.start), column(span.end)])
        } else {
            ParameterLabel::Simple(help.label[span.range()].to_owned())
        },
        documentation: None,
    };
    let parameters = Some(help.parameters.iter().map(parameter).collect());
    let formats = format!("{information}/documentationFormat");
    let documentation =
        help.documentation.map(|text| Documentation::MarkupContent(request.convert.markup(text, &formats)));
    Some(SignatureHelp {
        // Without an index, clients would mark the first parameter.
        active_parameter: Some(help.active.unwrap_or(help.parameters.len()) as u32),
        active_signature: Some(0),
        signatures: vec![SignatureInformation { label: help.label, documentation, parameters, active_parameter: None }],
    })
}
