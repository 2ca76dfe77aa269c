//! Reads and caches files from the disk or from a revision. The unsaved text of an open document, its overlay, takes
//! precedence.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use dashmap::DashMap;
use tdlens_syntax::{Source, limits, scan_includes, tokens};

use super::committed::{Committed, PathState};
use super::git::Kind;
use super::lit::LitTest;
use super::vocabulary::Vocabulary;
use super::{Problem, cached, is_ir};

/// Larger files are refused without being read.
pub(super) const MAX_FILE_BYTES: u64 = limits::FILE_SIZE as u64;

/// The canonical name of a file: absolute, with links and `..` resolved. The file need not exist.
pub fn normalize(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = absolute.ancestors().find_map(|start| Some((dunce::canonicalize(start).ok()?, start)));
    let Some((mut normal, start)) = existing else { return absolute };
    for component in absolute.components().skip(start.components().count()) {
        match component {
            Component::ParentDir => _ = normal.pop(),
            name => normal.push(name),
        }
    }
    normal
}

/// Whether the folder is the top of a Git work tree, which may be a linked one or a submodule.
pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// Reads a regular file of bounded size. A pipe or a device could block or never end, so it is not even opened.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }));
    }
    let (mut bytes, limit) = (Vec::new(), if is_ir(path) { limits::IR_FILE_SIZE as u64 } else { MAX_FILE_BYTES });
    if metadata.len() <= limit {
        bytes.reserve_exact(metadata.len() as usize);
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

pub(super) fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    Folder,
    /// The path exists, but reading it will fail and give the reason.
    Unreadable,
    File {
        size: u64,
        modified: Option<SystemTime>,
    },
}

impl State {
    fn of(path: &Path) -> State {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => State::Folder,
            Ok(metadata) if metadata.is_file() => {
                State::File { size: metadata.len(), modified: metadata.modified().ok() }
            }
            Ok(_) => State::Unreadable,
            Err(_) if path.is_symlink() => State::Unreadable,
            Err(_) => State::Missing,
        }
    }
}

/// What the search for roots needs to know of a file.
#[derive(Default)]
pub(super) struct Includes {
    pub(super) names: Vec<String>,
    /// Whether the file starts with an include, after any comments.
    pub(super) opens_file: bool,
    pub(super) file_size: usize,
    pub(super) test: Option<LitTest>,
}

impl Includes {
    fn of(source: &Source) -> Arc<Includes> {
        if is_ir(source.path()) {
            return Arc::default();
        }
        let (text, test) = (source.text(), LitTest::read(source.text(), source.path()));
        let first = tokens(text).find(|token| !token.kind.is_comment()).map(|token| &text[token.span.range()]);
        let opens_file = first == Some("include");
        Arc::new(Includes { names: scan_includes(text), opens_file, file_size: text.len(), test })
    }
}

struct Overlay {
    source: Arc<Source>,
    includes: Arc<Includes>,
    vocabulary: Arc<OnceLock<Arc<Vocabulary>>>,
}

#[derive(Default)]
pub(super) struct Files {
    /// Replaces the work tree with a revision, or supplies the files that a sparse checkout leaves out.
    pub(super) committed: Option<Committed>,
    overlays: DashMap<PathBuf, Overlay>,
    /// The state of every path that was accessed, including missing ones, so that any change that matters can be
    /// noticed.
    states: DashMap<PathBuf, State>,
    normal_paths: DashMap<PathBuf, PathBuf>,
    // An entry of these three caches is valid only while its file is in the state that it was read in.
    sources: DashMap<PathBuf, (State, Result<Arc<Source>, String>)>,
    includes: DashMap<PathBuf, (State, Arc<Includes>)>,
    vocabularies: DashMap<PathBuf, (State, Arc<Vocabulary>)>,
}

impl Files {
    pub(super) fn of(committed: Committed) -> Files {
        Files { committed: Some(committed).filter(|it| !it.is_empty()), ..Files::default() }
    }

    /// Sets a file's unsaved text. Returns the includes of the previous overlay, if any, and of the new one.
    pub(super) fn set_overlay(&self, source: Arc<Source>) -> (Option<Arc<Includes>>, Arc<Includes>) {
        let (path, includes) = (source.path().to_owned(), Includes::of(&source));
        let overlay = Overlay { source, includes: includes.clone(), vocabulary: Arc::default() };
        (self.overlays.insert(path, overlay).map(|before| before.includes), includes)
    }

    pub(super) fn remove_overlay(&self, path: &Path) {
        self.overlays.remove(path);
        self.forget(path);
    }

    pub(super) fn unsaved_paths(&self) -> Vec<PathBuf> {
        self.overlays.iter().map(|entry| entry.key().clone()).collect()
    }

    pub(super) fn is_folder(&self, path: &Path) -> bool {
        self.state(path) == State::Folder
    }

    pub(super) fn is_file(&self, path: &Path) -> bool {
        matches!(self.state(path), State::File { .. })
    }

    /// Whether the path is a submodule in a revision. Looking inside it needs the submodule's own objects.
    pub(super) fn is_stored_submodule(&self, path: &Path) -> bool {
        matches!(self.entry(path), PathState::Stored(_, object) if object.kind == Kind::Submodule)
    }

    pub(super) fn exists(&self, path: &Path) -> bool {
        self.state(path) != State::Missing
    }

    pub(super) fn normalize(&self, path: &Path) -> PathBuf {
        match &self.committed {
            Some(committed) => committed.locate(path).0,
            None => cached(&self.normal_paths, path, || normalize(path)),
        }
    }

    /// The file that an include names.
    pub(super) fn find(&self, include: &str, folders: &[PathBuf]) -> Option<PathBuf> {
        self.find_as_named(include, folders).map(|path| self.normalize(&path))
    }

    pub(super) fn find_as_named(&self, include: &str, folders: &[PathBuf]) -> Option<PathBuf> {
        folders.iter().map(|folder| folder.join(include)).find(|path| match self.state(path) {
            State::Folder => false,
            State::Missing => !self.overlays.is_empty() && self.overlays.contains_key(&self.normalize(path)),
            State::File { .. } | State::Unreadable => true,
        })
    }

    /// The error is the reason alone, without the path.
    pub(super) fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        if let Some(overlay) = self.overlays.get(path) {
            return Ok(overlay.source.clone());
        }
        self.current(&self.sources, path, || match self.read(path) {
            Ok(bytes) => Ok(Arc::new(Source::from_bytes(path.to_owned(), bytes))),
            Err(error) => Err(error.to_string()),
        })
    }

    /// Reads a file that settings come from. `what` names its role in the message if it cannot be read.
    pub(super) fn settings_source(&self, path: &Path, what: &str) -> Result<Arc<Source>, Problem> {
        self.source(path).map_err(|why| Problem::new(path, None, format!("cannot read the {what}: {why}")))
    }

    /// Scans the file's include lines. The text is not cached, because a search scans far more files than are ever
    /// loaded.
    pub(super) fn includes(&self, path: &Path) -> Arc<Includes> {
        if let Some(overlay) = self.overlays.get(path) {
            return overlay.includes.clone();
        }
        self.current(&self.includes, path, || if is_ir(path) { Arc::default() } else { self.scan(path, Includes::of) })
    }

    pub(super) fn vocabulary(&self, path: &Path) -> Arc<Vocabulary> {
        let of = |source: &Source| Arc::new(Vocabulary::of(source.text()));
        // The next keystroke must not wait for this, so the map's lock is released first.
        if let Some((source, known)) = self.overlays.get(path).map(|it| (it.source.clone(), it.vocabulary.clone())) {
            return known.get_or_init(|| of(&source)).clone();
        }
        self.current(&self.vocabularies, path, || self.scan(path, of))
    }

    pub(super) fn is_scanned(&self, path: &Path) -> bool {
        self.includes.contains_key(path) || self.overlays.contains_key(path)
    }

    pub(super) fn forget(&self, path: &Path) {
        self.states.remove(path);
        self.sources.remove(path);
        self.includes.remove(path);
        self.vocabularies.remove(path);
    }

    /// Checks the state of every known path again, and returns the paths that changed.
    pub(super) fn revalidate(&self) -> Vec<PathBuf> {
        let known: Vec<_> = self.states.iter().map(|entry| (entry.key().clone(), *entry.value())).collect();
        let changed: Vec<_> =
            known.into_iter().filter(|(path, state)| State::of(path) != *state).map(|(path, _)| path).collect();
        for path in &changed {
            self.forget(path);
            self.normal_paths.remove(path);
        }
        changed
    }

    pub(super) fn sweep(&self) {
        self.sources.retain(|_, (_, source)| source.as_ref().is_ok_and(|source| Arc::strong_count(source) > 1));
    }

    fn state(&self, path: &Path) -> State {
        cached(&self.states, path, || match self.entry(path) {
            PathState::OnDisk => State::of(path),
            PathState::Stored(_, object) if object.kind == Kind::File => State::File { size: 0, modified: None },
            PathState::Stored(..) | PathState::SparseFolder => State::Folder,
            PathState::Missing => State::Missing,
        })
    }

    fn entry(&self, path: &Path) -> PathState {
        self.committed.as_ref().map_or(PathState::OnDisk, |committed| committed.locate(path).1)
    }

    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match (self.entry(path), &self.committed) {
            (PathState::Stored(objects, object), Some(committed)) if object.kind == Kind::File => {
                committed.read(path, &objects, &object.id)
            }
            (PathState::OnDisk, _) => read_file(path),
            _ => Err(io::Error::other("the revision has no such file")),
        }
    }

    /// Summarizes a file without caching its text. A file that cannot be read gives the default summary.
    fn scan<T: Default>(&self, path: &Path, summarize: impl FnOnce(&Source) -> T) -> T {
        self.read(path).map(|bytes| summarize(&Source::from_bytes(path.to_owned(), bytes))).unwrap_or_default()
    }

    fn current<V: Clone>(&self, cache: &DashMap<PathBuf, (State, V)>, path: &Path, read: impl FnOnce() -> V) -> V {
        let state = self.state(path);
        cache.remove_if(path, |_, (read_in, _)| *read_in != state);
        cached(cache, path, || (state, read())).1
    }
}
