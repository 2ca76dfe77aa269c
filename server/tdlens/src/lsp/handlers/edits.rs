//! Handles pulled diagnostics and the requests that change files: rename, code actions and moving files. They all work
//! on the newest text, never on an outdated analysis.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use serde_json::json;
use tdlens_analysis::driver::{Need, PublishedFinding, Task};
use tdlens_analysis::features::{self, ActionKind, FileEdits, FileSpan, MovedIncludes, MovedPath, Spellings};
use tdlens_analysis::project::Search;
use tdlens_families::NewFile;
use tdlens_families::prose::{count, list};
use tdlens_syntax::{Source, Span};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::commands;
use crate::lsp::progress::file_name;
use crate::lsp::request::{Request, refusal};
use crate::lsp::session::Session;
use crate::lsp::to_proto::{self, Converter};
use crate::lsp::uris;

pub fn diagnostics(request: &Request<'_>) -> Option<Vec<Diagnostic>> {
    let snapshot = request.snapshot(Need::Fresh)?;
    let findings =
        snapshot.view.findings.as_deref()?.iter().map(|each| PublishedFinding::new(snapshot.analysis().unit(), each));
    let own = findings.filter(|finding| finding.place.source.path() == request.path());
    Some(own.map(|finding| request.convert.diagnostic(&finding)).collect())
}

pub fn prepare_rename(request: &Request<'_>, position: Position) -> Result<Option<PrepareRenameResponse>> {
    let Some(snapshot) = request.exact_snapshot()? else { return Ok(None) };
    let span =
        features::prepare_rename(snapshot.analysis(), snapshot.file(), request.offset(position)).map_err(refusal)?;
    Ok(Some(PrepareRenameResponse::Range(request.range(span))))
}

pub fn rename(request: &Request<'_>, position: Position, new_name: &str) -> Result<Option<WorkspaceEdit>> {
    let driver = &request.session.driver;
    // Edits for a text that has since changed on disk would damage the file.
    driver.refresh();
    let Some(snapshot) = request.exact_snapshot()? else { return Ok(None) };
    let units_including = |path: &Path| request.units_including(path);
    let offset = request.offset(position);
    let (analysis, file) = (snapshot.analysis(), snapshot.file());
    let (edit, stale) = driver.with_progress(Task::Rename, request.cancel, |search| {
        let edits = features::rename(analysis, file, offset, new_name, &units_including, search).map_err(refusal)?;
        let find = || features::external_uses(driver.project(), analysis, (file, offset), Spellings::OfItsName, search);
        let stale = if edits.is_empty() { Vec::new() } else { find() };
        Ok::<_, Error>((workspace_edit(request.session, edits)?, stale))
    })?;
    warn_of_stale_names(request, &stale);
    Ok(Some(edit))
}

/// Warns that C++ or IR files still use the old name. The message names a few files, and the log lists them all with a
/// line number.
fn warn_of_stale_names(request: &Request<'_>, places: &[FileSpan]) {
    let top = request.session.driver.project().top(request.path()).unwrap_or_default();
    let files = Vec::from_iter(places.chunk_by(|a, b| a.source.path() == b.source.path()).map(|all| &all[0]));
    if files.is_empty() {
        return;
    }
    let names = Vec::from_iter(files.iter().map(|it| file_name(it.source.path())));
    let start =
        format!("Rename changes only TableGen names. The old name is still spelled in {}", count(files.len(), "file"));
    request.session.show(MessageType::WARNING, format!("{start}: {}. The log has their paths.", list(&names)));
    let line = |FileSpan { source, span }: &&FileSpan| {
        let path = source.path().strip_prefix(&top).unwrap_or(source.path());
        format!("\n  {}:{}", path.display(), source.lines().line(span.start) + 1)
    };
    request.session.log(format!("{start}:{}", String::from_iter(files.iter().map(line))));
}

/// Updates the includes of files that are about to be moved or renamed. The client applies the edits before the move.
pub fn follow_moves(session: &Session, files: Vec<FileRename>, cancel: &AtomicBool) -> Result<Option<WorkspaceEdit>> {
    let (driver, project) = (&session.driver, session.driver.project());
    driver.refresh();
    let path = |uri: &str| Some(uris::resolved(&uri.parse().ok()?));
    let moves = files.iter().filter_map(|it| Some(MovedPath { from: path(&it.old_uri)?, to: path(&it.new_uri)? }));
    let moves: Vec<_> = moves.collect();
    let files = moves.iter().flat_map(|MovedPath { from, .. }| {
        if from.is_dir() { project.files_in(from, &Search { cancel, ..Search::quiet() }) } else { vec![from.clone()] }
    });
    let roots: BTreeSet<_> = files.flat_map(|file| driver.roots_including(&file, cancel)).collect();
    let mut includes = MovedIncludes::default();
    for (root, unit) in roots.iter().filter_map(|root| Some((root, project.load(root).ok()?))) {
        includes.add_root(&unit, &project.settings(root), &moves);
    }
    project.sweep();
    let edits = includes.into_edits();
    (!edits.is_empty()).then(|| workspace_edit(session, edits)).transpose()
}

pub fn code_actions(
    request: &Request<'_>,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Result<Option<CodeActionResponse>> {
    let Some(snapshot) = request.exact_snapshot()? else { return Ok(None) };
    let (capabilities, findings) =
        (request.session.capabilities(), snapshot.view.findings.as_deref().unwrap_or_default());
    let is_wanted = |kind: &CodeActionKind| {
        let is_within =
            |asked: &CodeActionKind| format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()));
        only.is_none_or(|only| only.iter().any(is_within))
    };
    let selection = snapshot.span(request, range);
    let mut actions = Vec::new();
    for action in features::code_actions(snapshot.analysis(), snapshot.file(), selection, findings) {
        let kind = match action.kind {
            ActionKind::QuickFix => CodeActionKind::QUICKFIX,
            ActionKind::FixAll => to_proto::FIX_ALL,
            ActionKind::Generate => CodeActionKind::REFACTOR,
        };
        if !is_wanted(&kind) {
            continue;
        }
        if let Some(reason) = action.obstacle {
            if capabilities.has("/textDocument/codeAction/disabledSupport") && capabilities.has_action_literals() {
                let (title, disabled) = (action.title, Some(CodeActionDisabled { reason }));
                actions.push(CodeAction { title, kind: Some(kind), disabled, ..Default::default() }.into());
            }
            continue;
        }
        let (edit, elsewhere) = match action.new_file.map(|file| file_creation(request, file)) {
            Some(Some((edit, uri))) => (edit, Some(Location::new(uri, Range::default()))),
            Some(None) => continue,
            None => {
                // Editors run "fix all" on saving, which must not take the user elsewhere.
                let elsewhere = first_edit_outside(request, &action.edits).filter(|_| kind != to_proto::FIX_ALL);
                (workspace_edit(request.session, action.edits)?, elsewhere)
            }
        };
        if !capabilities.has_action_literals() {
            let arguments = [json!(edit)].into_iter().chain(elsewhere.map(|at| json!(at)));
            actions.push(Command::new(action.title, commands::APPLY_EDIT.into(), Some(arguments.collect())).into());
            continue;
        }
        let resolved =
            action.findings.iter().map(|&index| PublishedFinding::new(snapshot.analysis().unit(), &findings[index]));
        actions.push(CodeActionOrCommand::CodeAction(CodeAction {
            title: action.title,
            kind: Some(kind),
            diagnostics: Some(resolved.map(|finding| request.convert.diagnostic(&finding)).collect()),
            edit: Some(edit),
            command: elsewhere
                .map(|at| Command::new("Show the file".into(), commands::SHOW_FILE.into(), Some(vec![json!(at)]))),
            is_preferred: action.is_preferred.then_some(true),
            ..Default::default()
        }));
    }
    // Editors without code lenses, such as Helix and Kate, have no other way to preview the code at the cursor.
    let lacks_lenses = capabilities.has("/textDocument/codeAction") && !capabilities.has("/textDocument/codeLens");
    if lacks_lenses
        && is_wanted(&CodeActionKind::SOURCE)
        && let Some(title) = features::preview_title(snapshot.analysis(), snapshot.file(), selection.start)
    {
        let (title, arguments) = (format!("Preview {title}"), vec![json!(request.uri), json!(range.start)]);
        actions.push(Command::new(title, commands::PREVIEW.into(), Some(arguments)).into());
    }
    Ok(Some(actions))
}

fn first_edit_outside(request: &Request<'_>, files: &[FileEdits]) -> Option<Location> {
    let FileEdits { source, edits } = files.iter().find(|file| file.source.path() != request.path())?;
    request.convert.location(&FileSpan { source: source.clone(), span: edits.first()?.0 })
}

/// The edit that creates a file, and the file's URI. `None` if the client cannot create files or the file exists.
fn file_creation(request: &Request<'_>, file: NewFile) -> Option<(WorkspaceEdit, Url)> {
    let Request { session, .. } = request;
    session.capabilities().lists("/workspace/workspaceEdit/resourceOperations", "create").then_some(())?;
    let uri = session.uris.uri(&session.driver.project().place_for(request.path(), file.folder, &file.name)?)?;
    let creation = ResourceOp::Create(CreateFile { uri: uri.clone(), options: None, annotation_id: None });
    let content = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version: None },
        edits: vec![OneOf::Left(TextEdit::new(Range::default(), file.text))],
    };
    let operations = vec![DocumentChangeOperation::Op(creation), DocumentChangeOperation::Edit(content)];
    Some((WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..Default::default() }, uri))
}

/// Whether a byte order mark or text that may not be UTF-8 precedes the offset on its line. The editor decodes a closed
/// file in its own way, so it may count such characters differently.
fn has_uncertain_column(source: &Source, offset: u32) -> bool {
    let line = source.lines().line_span(source.lines().line(offset));
    let before = source.slice(Span::new(line.start, offset));
    line.start == 0 && before.starts_with('\u{feff}') || !source.is_utf8() && !before.is_ascii()
}

/// Fails if one of the documents has been edited since the edits were computed.
fn workspace_edit(session: &Session, files: Vec<FileEdits>) -> Result<WorkspaceEdit> {
    let convert = Converter::new(session);
    let mut documents = Vec::new();
    for FileEdits { source, edits } in files {
        let (open, path) = (session.driver.document(source.path()), source.path().display());
        if open.as_ref().is_some_and(|(newest, _)| newest.text() != source.text()) {
            return Err(Error::new(ErrorCode::ContentModified));
        }
        if open.is_none() && edits.iter().any(|(span, _)| has_uncertain_column(&source, span.end)) {
            return Err(refusal(format!("open {path} first: it has a byte order mark or text that is not UTF-8")));
        }
        let uri = session.uris.uri(source.path()).ok_or_else(|| refusal(format!("{path} has no URI")))?;
        let edits = edits.into_iter().map(|(span, text)| TextEdit::new(convert.range(&source, span), text));
        documents.push((uri, open.map(|(_, version)| version), edits.collect::<Vec<_>>()));
    }
    if !session.capabilities().has("/workspace/workspaceEdit/documentChanges") {
        return Ok(WorkspaceEdit::new(documents.into_iter().map(|(uri, _, edits)| (uri, edits)).collect()));
    }
    let versioned = documents.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    Ok(WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(versioned.collect())), ..Default::default() })
}
