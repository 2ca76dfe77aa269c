//! Translates between the client's URIs and the paths under which the driver knows files.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use parking_lot::RwLock;
use tdlens_analysis::project::normalize;
use tower_lsp::lsp_types::Url;

#[derive(Default)]
pub(super) struct Uris {
    /// From the path that a URI spells, whatever its percent-encoding, so that an edit needs no disk access.
    open: DashMap<PathBuf, PathBuf>,
    /// Answers repeat the client's own spelling. It is kept after closing, for the message that clears diagnostics.
    spellings: DashMap<PathBuf, Url>,
    /// The workspace folders, with links resolved and as the client names them.
    folders: RwLock<Vec<(PathBuf, PathBuf)>>,
}

/// A URI that is no file becomes a relative path.
fn literal(uri: &Url) -> PathBuf {
    let file = if uri.scheme() == "file" { uri.to_file_path().ok() } else { None };
    file.unwrap_or_else(|| uri.as_str().into())
}

/// Looks at the disk.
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
            // One file under two names is two buffers, whose edits must not mix. The later one stands alone.
            path = uri.as_str().into();
        }
        self.open.insert(literal(uri), path.clone());
        self.spellings.insert(path.clone(), uri.clone());
        path
    }

    pub(super) fn close(&self, uri: &Url) -> Option<PathBuf> {
        self.open.remove(&literal(uri)).map(|(_, path)| path)
    }

    /// `None` unless the document is open.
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
