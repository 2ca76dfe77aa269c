//! Handles the outline, folding ranges, selection ranges and include links. They need only the syntax of a document, so
//! they wait for no evaluation.

use tdlens_analysis::driver::Mapping;
use tdlens_analysis::features::{self, FoldKind, OutlineItem};
use tdlens_syntax::Span;
use tower_lsp::lsp_types::*;

use crate::lsp::request::Request;
use crate::lsp::to_proto;

pub fn outline(request: &Request<'_>) -> Option<DocumentSymbolResponse> {
    let (syntax, mapping) = request.syntax()?;
    let items = features::outline(&syntax.unit, syntax.file);
    if request.session.capabilities().has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return Some(DocumentSymbolResponse::Nested(nested(request, &mapping, items)));
    }
    let mut symbols = Vec::new();
    flatten(request, &mapping, items, None, &mut symbols);
    Some(DocumentSymbolResponse::Flat(symbols))
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
fn nested(request: &Request<'_>, mapping: &Mapping, items: Vec<OutlineItem>) -> Vec<DocumentSymbol> {
    // VS Code drops the whole outline if one name is blank or lies outside its symbol.
    let named = items.into_iter().filter(|item| !item.name.trim().is_empty());
    let symbols = named.map(|item| {
        let name_span = mapping.map_span(item.name_span);
        DocumentSymbol {
            name: item.name,
            detail: item.detail,
            kind: to_proto::kinds(item.kind).0,
            tags: None,
            deprecated: None,
            range: request.range(mapping.map_span(item.span).to(name_span)),
            selection_range: request.range(name_span),
            children: Some(nested(request, mapping, item.children)).filter(|children| !children.is_empty()),
        }
    });
    symbols.collect()
}

fn flatten(
    request: &Request<'_>,
    mapping: &Mapping,
    items: Vec<OutlineItem>,
    container: Option<&str>,
    symbols: &mut Vec<SymbolInformation>,
) {
    for item in items {
        let location = Location::new(request.uri.clone(), request.range(mapping.map_span(item.span)));
        symbols.push(to_proto::symbol(item.name.clone(), item.kind, location, container.map(String::from)));
        flatten(request, mapping, item.children, Some(&item.name), symbols);
    }
}

pub fn folds(request: &Request<'_>) -> Option<Vec<FoldingRange>> {
    let (syntax, mapping) = request.syntax()?;
    let new_line = |line: u32| mapping.new.lines().line(mapping.map_span(mapping.old.lines().line_span(line)).start);
    let folds = features::folds(&syntax.unit, syntax.file).into_iter().map(|fold| FoldingRange {
        start_line: new_line(fold.first_line),
        end_line: new_line(fold.last_line),
        kind: match fold.kind {
            FoldKind::Code => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Includes => Some(FoldingRangeKind::Imports),
            FoldKind::Region => Some(FoldingRangeKind::Region),
        },
        ..Default::default()
    });
    Some(folds.collect())
}

pub fn selection_ranges(request: &Request<'_>, positions: &[Position]) -> Option<Vec<SelectionRange>> {
    let (syntax, mapping) = request.syntax()?;
    let chain = |&position: &Position| {
        let offset = request.offset(position);
        let spans = features::selection_ranges(&syntax.unit, syntax.file, mapping.nearest_old(offset));
        let spans = spans.into_iter().rev().map(|span| mapping.map_span(span).to(Span::new(offset, offset)));
        spans.fold(None, |parent, span| {
            Some(SelectionRange { range: request.range(span), parent: parent.map(Box::new) })
        })
    };
    positions.iter().map(chain).collect()
}

pub fn links(request: &Request<'_>) -> Option<Vec<DocumentLink>> {
    let (syntax, mapping) = request.syntax()?;
    let links = features::include_links(&syntax.unit, syntax.file).into_iter().filter_map(|link| {
        let target = request.session.uris.uri(syntax.unit.source(link.target).path())?;
        let range = request.range(mapping.to_new(link.span)?);
        Some(DocumentLink { range, target: Some(target), tooltip: None, data: None })
    });
    Some(links.collect())
}
