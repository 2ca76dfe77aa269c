//! Translates between the client's URIs and the paths under which the driver knows files.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use parking_lot::RwLock;
use tdlens_analysis::project::normalize;
use tower_lsp::lsp_types::Url;

#[derive(Default)]
pub(super) struct Uris {
    /// For each open document, maps the literal path of its URI to the driver's path. The key does not depend on
    /// percent-encoding, and a lookup needs no disk access.
    open: DashMap<PathBuf, PathBuf>,
    /// The URI with which the client opened each path, so that responses use the same spelling. An entry outlives its
    /// document, for the message that clears the diagnostics.
    spellings: DashMap<PathBuf, Url>,
    /// Each workspace folder twice: with symbolic links resolved, and as the client names it.
    folders: RwLock<Vec<(PathBuf, PathBuf)>>,
}

/// The path that a URI spells, without any disk access. A URI that names no file becomes a relative path.
fn literal(uri: &Url) -> PathBuf {
    let file = if uri.scheme() == "file" { uri.to_file_path().ok() } else { None };
    file.unwrap_or_else(|| uri.as_str().into())
}

/// The path of a URI with symbolic links resolved, which needs disk access.
pub(super) fn resolved(uri: &Url) -> PathBuf {
    let path = literal(uri);
    if path.is_absolute() { normalize(&path) } else { path }
}

impl Uris {
    pub(super) fn open(&self, uri: &Url) -> PathBuf {
        if let Some(path) = self.path(uri) {
            return path;
        }
        let mut path = resolved(uri);
        if self.open.iter().any(|other| *other.value() == path) {
            // A file that is open under two names has two buffers, whose edits must not mix. The second buffer gets its
            // URI as its path, and is analysed as a separate file.
            path = uri.as_str().into();
        }
        self.open.insert(literal(uri), path.clone());
        self.spellings.insert(path.clone(), uri.clone());
        path
    }

    pub(super) fn close(&self, uri: &Url) -> Option<PathBuf> {
        self.open.remove(&literal(uri)).map(|(_, path)| path)
    }

    /// The driver's path for an open document. `None` if the document is not open.
    pub(super) fn path(&self, uri: &Url) -> Option<PathBuf> {
        self.open.get(&literal(uri)).map(|path| path.clone())
    }

    pub(super) fn uri(&self, path: &Path) -> Option<Url> {
        if let Some(uri) = self.spellings.get(path) {
            return Some(uri.clone());
        }
        let folders = self.folders.read();
        let inside = folders.iter().find_map(|(real, named)| Some(named.join(path.strip_prefix(real).ok()?)));
        Url::from_file_path(inside.as_deref().unwrap_or(path)).ok()
    }

    pub(super) fn change_folders(&self, added: &[Url], removed: &[Url]) {
        let mut folders = self.folders.write();
        folders.retain(|(_, named)| !removed.iter().chain(added).any(|uri| literal(uri) == *named));
        folders.extend(added.iter().map(|uri| (resolved(uri), literal(uri))).filter(|(real, _)| real.is_absolute()));
    }

    pub(super) fn folders(&self) -> Vec<PathBuf> {
        self.folders.read().iter().map(|(real, _)| real.clone()).collect()
    }
}
