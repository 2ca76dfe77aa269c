//! Handles the requests that lead from a name to locations: definition, references, implementations, highlights,
//! workspace symbols and the type hierarchy.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use serde::{Deserialize, Serialize};
use tdlens_analysis::Analysis;
use tdlens_analysis::driver::Task;
use tdlens_analysis::features::{self, FileSpan, HierarchyItem, Kind, Spellings};
use tower_lsp::lsp_types::*;

use crate::lsp::request::Request;
use crate::lsp::session::Session;
use crate::lsp::to_proto::{self, Converter};

pub fn definition(request: &Request<'_>, position: Position) -> Option<GotoDefinitionResponse> {
    let (origin, places) = match request.find_at(position, features::definition) {
        Some((snapshot, found)) => {
            let places = found.targets.iter().map(|&at| FileSpan::new(snapshot.analysis().unit(), at));
            (snapshot.mapping.to_new(found.origin)?, places.collect())
        }
        None => request.external_name_at(position).map(|spelled| (spelled.span, spelled.definitions()))?,
    };
    let (origin, targets) = (request.range(origin), places.iter().filter_map(|it| request.convert.location(it)));
    if !request.session.capabilities().has("/textDocument/definition/linkSupport") {
        return Some(GotoDefinitionResponse::Array(targets.collect()));
    }
    let links = targets.map(|target| LocationLink {
        origin_selection_range: Some(origin),
        target_uri: target.uri,
        target_range: target.range,
        target_selection_range: target.range,
    });
    Some(GotoDefinitionResponse::Link(links.collect()))
}

pub fn references(request: &Request<'_>, position: Position, with_declaration: bool) -> Option<Vec<Location>> {
    let (snapshot, offset) = request.snapshot_at(position)?;
    let loaded = request.session.driver.analyses();
    let others: Vec<&Analysis> =
        loaded.iter().filter(|(root, _)| *root != snapshot.view.root).map(|(_, analysis)| &**analysis).collect();
    let places = request.session.driver.with_progress(Task::FindReferences, request.cancel, |search| {
        let (at, units_including) = ((snapshot.file(), offset), |path: &Path| request.units_including(path));
        let (analysis, project) = (snapshot.analysis(), request.session.driver.project());
        let mut places = features::references(analysis, at, with_declaration, &others, &units_including, search);
        places.extend(features::external_uses(project, analysis, at, Spellings::All, search));
        places
    });
    Some(places.iter().filter_map(|place| request.convert.location(place)).collect())
}

pub fn implementations(request: &Request<'_>, position: Position) -> Option<GotoDefinitionResponse> {
    let (snapshot, offset) = request.snapshot_at(position)?;
    let loaded = request.session.driver.analyses();
    let others = loaded.iter().filter(|(root, _)| *root != snapshot.view.root).map(|(_, analysis)| &**analysis);
    let places = features::implementations(snapshot.analysis(), snapshot.file(), offset, &Vec::from_iter(others));
    Some(GotoDefinitionResponse::Array(places.iter().filter_map(|place| request.convert.location(place)).collect()))
}

pub fn highlights(request: &Request<'_>, position: Position) -> Option<Vec<DocumentHighlight>> {
    let (snapshot, offset) = request.snapshot_at(position)?;
    let highlights =
        features::highlights(snapshot.analysis(), snapshot.file(), offset).into_iter().filter_map(|each| {
            let kind = if each.is_write { DocumentHighlightKind::WRITE } else { DocumentHighlightKind::READ };
            Some(DocumentHighlight { range: request.range(snapshot.mapping.to_new(each.span)?), kind: Some(kind) })
        });
    Some(highlights.collect())
}

pub fn workspace_symbols(session: &Session, query: &str, cancel: &AtomicBool) -> Vec<SymbolInformation> {
    session.driver.wait_for_first_analyses(cancel);
    let loaded = session.driver.analyses();
    let analyses: Vec<&Analysis> = loaded.iter().map(|(_, analysis)| &**analysis).collect();
    let convert = Converter::new(session);
    let symbols = features::workspace_symbols(&analyses, query).into_iter();
    symbols
        .filter_map(|each| Some(to_proto::symbol(each.name, each.kind, convert.location(&each.place)?, each.container)))
        .collect()
}

/// The `data` of a type hierarchy item. Together with the item's name, it identifies the record in a later analysis.
#[derive(Serialize, Deserialize)]
struct Origin {
    root: PathBuf,
    kind: usize,
}

const HIERARCHY_KINDS: [Kind; 3] = [Kind::Class, Kind::Multiclass, Kind::Def];

pub fn hierarchy(request: &Request<'_>, position: Position) -> Option<Vec<TypeHierarchyItem>> {
    let (snapshot, offset) = request.snapshot_at(position)?;
    let item = features::hierarchy_item(snapshot.analysis(), snapshot.file(), offset)?;
    Some(vec![hierarchy_item(&request.convert, snapshot.analysis(), snapshot.view.root.clone(), item)?])
}

/// `find` is `features::supertypes` or `features::subtypes`.
pub fn relatives(
    session: &Session,
    item: TypeHierarchyItem,
    find: fn(&Analysis, Kind, &str) -> Vec<HierarchyItem>,
) -> Option<Vec<TypeHierarchyItem>> {
    let origin: Origin = serde_json::from_value(item.data?).ok()?;
    let (root, analysis) = session.driver.analyses().into_iter().find(|(root, _)| *root == origin.root)?;
    let convert = Converter::new(session);
    let found = find(&analysis, *HIERARCHY_KINDS.get(origin.kind)?, &item.name);
    Some(found.into_iter().filter_map(|each| hierarchy_item(&convert, &analysis, root.clone(), each)).collect())
}

fn hierarchy_item(
    convert: &Converter<'_>,
    analysis: &Analysis,
    root: PathBuf,
    item: HierarchyItem,
) -> Option<TypeHierarchyItem> {
    let name = convert.location(&FileSpan::new(analysis.unit(), item.location))?;
    let whole = if item.statement.covers(item.location) { item.statement } else { item.location };
    let origin = Origin { root, kind: HIERARCHY_KINDS.iter().position(|kind| *kind == item.kind)? };
    Some(TypeHierarchyItem {
        name: item.name,
        kind: to_proto::kinds(item.kind).0,
        tags: None,
        detail: Some(item.detail),
        uri: name.uri,
        range: convert.location(&FileSpan::new(analysis.unit(), whole))?.range,
        selection_range: name.range,
        data: serde_json::to_value(origin).ok(),
    })
}
