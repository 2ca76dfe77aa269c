//! Lists and caches the `.td` files of folders and of whole trees.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use dashmap::DashMap;
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::files::Files;
use super::{Search, cached, cmake, is_repository, normalize};

/// A sorted list of files.
type Listing = Arc<[PathBuf]>;

pub(super) struct Listings {
    files: Arc<Files>,
    /// The `.td` files that Git tracks, if this is the work tree of a change. As in a revision, they are listed even if
    /// they are hidden, ignored, or left out by a sparse checkout.
    tracked: Option<Listing>,
    folders: DashMap<PathBuf, Listing>,
    trees: DashMap<PathBuf, Arc<Tree>>,
}

struct Tree {
    files: Listing,
    /// The modification times of the folders and their `.gitignore` files. Checking them costs far less than another
    /// walk.
    stamps: Mutex<FxHashMap<PathBuf, Option<SystemTime>>>,
}

impl Tree {
    /// Whether another walk may find other files.
    fn is_outdated(&self) -> bool {
        let mut stamps = self.stamps.lock();
        let stamped = stamps.iter().map(|(path, known)| (path, known, modified(path)));
        let changed =
            Vec::from_iter(stamped.filter(|(_, known, now)| *known != now).map(|(path, _, now)| (path.clone(), now)));
        // Saving any file can change its folder's time, so only new entries that matter count.
        changed.into_iter().any(|(path, now)| {
            let is_known = |entry: &PathBuf| stamps.contains_key(entry) || self.files.binary_search(entry).is_ok();
            let listed = walker(&path).max_depth(Some(1)).build().flatten().map(DirEntry::into_path);
            let entries = listed.filter(|each| !each.is_symlink() && (is_tablegen(each) || each.is_dir()));
            let is_same = path.is_dir() && entries.chain(ignore_file(&path)).all(|entry| is_known(&entry));
            stamps.insert(path, now);
            !is_same
        })
    }
}

impl Listings {
    pub(super) fn new(files: Arc<Files>, tracked: Option<Vec<PathBuf>>) -> Listings {
        Listings { files, tracked: tracked.map(sorted), folders: DashMap::new(), trees: DashMap::new() }
    }

    /// The files directly in the folder.
    pub(super) fn in_folder(&self, folder: &Path) -> Listing {
        cached(&self.folders, folder, || {
            self.stored(folder, false).unwrap_or_else(|| self.with_tracked(list_folder(folder), folder, false))
        })
    }

    /// The files at any depth, except hidden and ignored files, and the files of submodules and nested repositories.
    pub(super) fn in_tree(&self, top: &Path, search: &Search) -> Listing {
        let list = || match self.stored(top, true) {
            Some(files) => Tree { files, stamps: Mutex::default() },
            None => {
                let tree = walk(top, search);
                Tree { files: self.with_tracked(tree.files, top, true), ..tree }
            }
        };
        let listing = cached(&self.trees, top, || Arc::new(list())).files.clone();
        if search.cancel.load(Ordering::Relaxed) {
            self.trees.remove(top);
        }
        listing
    }

    /// The files of a folder in a revision. `None` if the folder is read from the disk.
    fn stored(&self, folder: &Path, is_deep: bool) -> Option<Listing> {
        let paths = self.files.committed.as_ref()?.list(folder, is_deep)?;
        Some(sorted(self.resolved(paths.iter().filter(|path| is_tablegen(path))).collect()))
    }

    fn with_tracked(&self, listed: Listing, folder: &Path, is_deep: bool) -> Listing {
        let Some(tracked) = &self.tracked else { return listed };
        let from_folder_on = &tracked[tracked.partition_point(|path| path.as_path() < folder)..];
        let below = from_folder_on.iter().take_while(|path| path.starts_with(folder));
        let wanted = below.filter(|path| is_deep || path.parent() == Some(folder));
        let unlisted = wanted.filter(|path| listed.binary_search(path).is_err());
        sorted(self.resolved(unlisted).chain(listed.iter().cloned()).collect())
    }

    /// Keeps the regular files. A link counts as its target.
    fn resolved<'a>(&self, paths: impl Iterator<Item = &'a PathBuf>) -> impl Iterator<Item = PathBuf> {
        paths.map(|path| self.files.normalize(path)).filter(|path| self.files.is_file(path))
    }

    pub(super) fn changed_folders(&self) -> Vec<PathBuf> {
        let known: Vec<_> = self.folders.iter().map(|entry| (entry.key().clone(), entry.value().clone())).collect();
        let folders = known.into_iter().filter(|(folder, files)| list_folder(folder) != *files);
        let trees: Vec<_> = self.trees.iter().map(|entry| (entry.key().clone(), entry.value().clone())).collect();
        let trees = trees.into_iter().filter(|(_, tree)| tree.is_outdated());
        folders.map(|(folder, _)| folder).chain(trees.map(|(top, _)| top)).collect()
    }

    pub(super) fn forget(&self, changed: &[PathBuf]) {
        self.folders.clear();
        // Walking a checkout is slow, and saving a file that is already listed is no reason for it.
        let only_edited = |tree: &Tree, path: &PathBuf| {
            path.is_file() && (tree.files.binary_search(path).is_ok() || path.ends_with(cmake::FILE_NAME))
        };
        self.trees.retain(|top, tree| changed.iter().all(|path| !path.starts_with(top) || only_edited(tree, path)));
    }
}

pub fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "td")
}

/// Whether the file is LLVM IR, in which only the `dx.op` calls are read.
pub fn is_ir(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "ll")
}

/// Everything in a folder that is not hidden.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path())
}

fn list_folder(folder: &Path) -> Listing {
    listing(entries(folder).filter(|path| is_tablegen(path)))
}

pub(super) fn is_nested_repository(folder: &Path) -> bool {
    is_repository(folder) && folder.ancestors().skip(1).any(is_repository)
}

pub(super) fn walker(top: &Path) -> WalkBuilder {
    // A tree outside Git still obeys its own `.gitignore` files, but those above it belong to another project.
    let in_repository = top.ancestors().any(is_repository);
    // Submodules and nested repositories are other projects too. Repositories in a plain folder are walked, since they
    // may be the user's own.
    let is_foreign = |entry: &DirEntry| {
        entry.depth() > 0 && entry.file_type().is_some_and(|kind| kind.is_dir()) && is_nested_repository(entry.path())
    };
    let mut builder = WalkBuilder::new(top);
    builder.require_git(in_repository).parents(in_repository).filter_entry(move |entry| !is_foreign(entry));
    builder
}

fn walk(top: &Path, search: &Search) -> Tree {
    (search.progress)(0, 0);
    let (found, stamps) = (Mutex::new(Vec::new()), Mutex::new(FxHashMap::default()));
    walker(top).build_parallel().run(|| {
        Box::new(|entry| {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_dir()) => {
                    for path in ignore_file(entry.path()).into_iter().chain([entry.into_path()]) {
                        let time = modified(&path);
                        stamps.lock().insert(path, time);
                    }
                }
                Ok(entry) if is_tablegen(entry.path()) => found.lock().push(entry.into_path()),
                _ => {}
            }
            if search.cancel.load(Ordering::Relaxed) { WalkState::Quit } else { WalkState::Continue }
        })
    });
    Tree { files: listing(found.into_inner().into_iter()), stamps }
}

fn ignore_file(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(".gitignore")).filter(|path| path.exists())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// Keeps the regular files. A link counts as its target.
fn listing(paths: impl Iterator<Item = PathBuf>) -> Listing {
    let resolved = paths.map(|path| if path.is_symlink() { normalize(&path) } else { path });
    sorted(resolved.filter(|path| path.is_file()).collect())
}

fn sorted(mut files: Vec<PathBuf>) -> Listing {
    files.sort();
    files.dedup();
    files.into()
}
