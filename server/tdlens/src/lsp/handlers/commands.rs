//! Handles the preview, the diff and the choice of a root. Each is offered as a `tdlens/*` request for our plugins, and
//! as a `workspace/executeCommand` command for any other client.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use dashmap::DashMap;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tdlens_analysis::diff::Side;
use tdlens_analysis::driver::Need;
use tdlens_analysis::features::{self, Preview};
use tdlens_analysis::project::normalize;
use tempfile::TempDir;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::request::{ApplyWorkspaceEdit, ShowDocument, ShowMessageRequest};
use tower_lsp::lsp_types::*;

use crate::lsp::request::{Snapshot, about, refusal};
use crate::lsp::session::Session;
use crate::lsp::transport::ask;
use crate::lsp::uris;

pub const PREVIEW: &str = "tdlens.preview";
pub const SET_ROOT: &str = "tdlens.setRoot";
const DIFF: &str = "tdlens.diff";
/// Opens the file that a code action has written, if that is not the document in which the action was requested.
pub const SHOW_FILE: &str = "tdlens.showFile";
pub const ALL: [&str; 4] = [PREVIEW, SET_ROOT, DIFF, SHOW_FILE];
/// Applies the edit of a code action, for clients that accept only commands as code actions.
pub const APPLY_EDIT: &str = "tdlens.applyEdit";
/// A command that the client executes itself. It is sent only to clients that support our extensions.
pub const SHOW_PREVIEW: &str = "tdlens.showPreview";

#[derive(Serialize)]
pub struct Roots {
    current: Url,
    roots: Vec<Url>,
}

/// The parameters of `tdlens/preview`, `tdlens/diff`, `tdlens/roots` and `tdlens/setRoot`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocumentIdentifier,
    pub position: Option<Position>,
    pub root: Option<Url>,
}

pub async fn preview(session: &Arc<Session>, uri: Url, position: Option<Position>) -> Result<Option<Preview>> {
    about(session, uri, move |request| {
        let Some(snapshot) = request.snapshot(Need::Fresh) else { return Ok(None) };
        let offset = position.map(|position| snapshot.mapping.nearest_old(request.offset(position)));
        Ok(features::preview(snapshot.analysis(), snapshot.file(), offset))
    })
    .await
}

pub async fn diff(session: &Arc<Session>, uri: Url) -> Result<Option<Preview>> {
    about(session, uri, move |request| {
        let Some(Snapshot { view, .. }) = request.snapshot(Need::Fresh) else { return Ok(None) };
        let new = Side { analysis: &view.analysis, findings: view.findings.as_deref().unwrap_or_default() };
        Ok(Some(request.session.changes.show(request.session.driver.project(), new, request.cancel)))
    })
    .await
}

pub async fn roots(session: &Arc<Session>, uri: Url) -> Result<Option<Roots>> {
    about(session, uri, |request| {
        let (driver, uris) = (&request.session.driver, &request.session.uris);
        let Some(current) = driver.root_of(request.path(), request.cancel) else { return Ok(None) };
        let mut roots = driver.roots_including(request.path(), request.cancel);
        if !roots.contains(&current) {
            roots.push(current.clone());
        }
        let roots = roots.iter().filter_map(|root| uris.uri(root)).collect();
        Ok(uris.uri(&current).map(|current| Roots { current, roots }))
    })
    .await
}

pub async fn set_root(session: &Arc<Session>, uri: Url, root: Option<Url>) -> Result<Value> {
    let not_open = refusal(format!("{uri} is not open"));
    let done = about(session, uri, move |request| {
        let (driver, path) = (&request.session.driver, request.path());
        let root = root.as_ref().map(uris::resolved);
        if let Some(root) = &root
            && driver.project().load(root).map_err(refusal)?.find(path).is_none()
        {
            return Err(refusal(format!("{} does not include {}", root.display(), path.display())));
        }
        driver.choose_root(path, root);
        Ok(Some(Value::Null))
    });
    done.await?.ok_or(not_open)
}

pub async fn execute(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<Option<Value>> {
    let uri = || {
        let named_or_last = argument(&params, 0)?.or_else(|| session.last_used.lock().clone());
        named_or_last.ok_or_else(|| refusal("no TableGen document is open"))
    };
    match params.command.as_str() {
        PREVIEW => {
            let preview = preview(session, uri()?, argument(&params, 1)?).await?;
            match &preview {
                Some(preview) => show_preview(session, uri()?, preview)?,
                None => session.show(MessageType::INFO, "There is nothing to preview here".into()),
            }
            Ok(Some(json!(preview)))
        }
        DIFF => {
            let changes = diff(session, uri()?).await?;
            match &changes {
                Some(changes) if changes.text.is_empty() => session.show(MessageType::INFO, changes.title.clone()),
                Some(changes) => show_preview(session, uri()?, changes)?,
                None => session.show(MessageType::INFO, "The document is not open".into()),
            }
            Ok(Some(json!(changes)))
        }
        APPLY_EDIT => {
            let edit = argument(&params, 0)?.ok_or_else(|| Error::invalid_params("there is no edit to apply"))?;
            ask::<ApplyWorkspaceEdit>(&session.client, ApplyWorkspaceEditParams { label: None, edit }).await?;
            argument(&params, 1)?.into_iter().for_each(|written| show_file(session, written));
            Ok(None)
        }
        SHOW_FILE => {
            show_file(session, argument(&params, 0)?.ok_or_else(|| refusal("there is no file to show"))?);
            Ok(None)
        }
        SET_ROOT if params.arguments.len() > 1 => set_root(session, uri()?, argument(&params, 1)?).await.map(Some),
        SET_ROOT => ask_for_root(session, uri()?).await.map(Some),
        unknown => Err(Error::invalid_params(format!("unknown command {unknown:?}"))),
    }
}

fn argument<T: DeserializeOwned>(params: &ExecuteCommandParams, index: usize) -> Result<Option<T>> {
    let value = params.arguments.get(index).unwrap_or(&Value::Null);
    Option::<T>::deserialize(value)
        .map_err(|error| Error::invalid_params(format!("argument {} of {}: {error}", index + 1, params.command)))
}

async fn ask_for_root(session: &Arc<Session>, uri: Url) -> Result<Value> {
    let found = roots(session, uri.clone()).await?.ok_or_else(|| refusal(format!("{uri} is not open")))?;
    let folders = session.uris.folders();
    let title = |root: &Url| {
        let path = uris::resolved(root);
        folders.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(&path).display().to_string()
    };
    let actions =
        found.roots.iter().map(|root| MessageActionItem { title: title(root), properties: Default::default() });
    let question = ShowMessageRequestParams {
        typ: MessageType::INFO,
        message: format!("Choose the root to analyse this file in. Now it is {}.", title(&found.current)),
        actions: Some(actions.collect()),
    };
    let answer = ask::<ShowMessageRequest>(&session.client, question).await?;
    match answer.and_then(|answer| found.roots.into_iter().find(|root| title(root) == answer.title)) {
        Some(root) => set_root(session, uri, Some(root)).await,
        None => Ok(Value::Null),
    }
}

fn show_file(session: &Session, Location { uri, range }: Location) {
    if session.capabilities().has("/window/showDocument/support") {
        let selection = Some(Range::new(range.start, range.start));
        session.tell::<ShowDocument>(ShowDocumentParams { uri, external: None, take_focus: Some(true), selection });
    } else {
        session.show(MessageType::INFO, format!("The action has written to {}", uris::resolved(&uri).display()));
    }
}

fn show_preview(session: &Session, source: Url, preview: &Preview) -> Result<()> {
    let path = session.preview_files.write(source, preview);
    let path = path.map_err(|error| refusal(format!("cannot write the preview: {error}")))?;
    if !session.capabilities().has("/window/showDocument/support") {
        session.show(MessageType::INFO, format!("The preview is in {}", path.display()));
        return Ok(());
    }
    let uri = Url::from_file_path(path).map_err(|()| refusal("the folder for temporary files has no absolute path"))?;
    session.tell::<ShowDocument>(ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None });
    Ok(())
}

/// The temporary files in which `window/showDocument` shows previews. Each preview gets a new file, because editors do
/// not reload a file that they have open.
#[derive(Default)]
pub struct PreviewFiles {
    folder: Mutex<Option<TempDir>>,
    /// For each file, the document that it previews.
    sources: DashMap<PathBuf, Url>,
}

impl PreviewFiles {
    fn write(&self, source: Url, preview: &Preview) -> io::Result<PathBuf> {
        let mut slot = self.folder.lock();
        let folder = match slot.take() {
            Some(folder) => folder,
            None => TempDir::with_prefix("tdlens-")?,
        };
        let folder = slot.insert(folder).path();
        let extension = match preview.language {
            "llvm" => "ll",
            "opencl" => "cl",
            "hlsl" => "hlsl",
            "diff" => "diff",
            _ => "td",
        };
        let path = folder.join(format!("preview-{}.{extension}", self.sources.len() + 1));
        fs::write(&path, &preview.text)?;
        self.sources.insert(normalize(&path), source);
        Ok(path)
    }

    /// If the file is a preview, returns the URI of the previewed document and the text of the preview.
    pub fn find(&self, path: &Path) -> Option<(Url, String)> {
        Some((self.sources.get(path)?.clone(), fs::read_to_string(path).unwrap_or_default()))
    }

    pub fn remove_all(&self) {
        self.folder.lock().take();
    }
}
