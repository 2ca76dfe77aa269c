//! Which `.td` files there are.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use dashmap::DashMap;
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::committed::{Committed, Entry};
use super::files::Files;
use super::{Search, cmake, normalize, remembered};

/// Sorted.
type Listing = Arc<[PathBuf]>;

pub(super) struct Listings {
    files: Arc<Files>,
    folders: DashMap<PathBuf, Listing>,
    trees: DashMap<PathBuf, Arc<Tree>>,
}

struct Tree {
    files: Listing,
    /// When each folder and each of their `.gitignore` files was last changed. Looking at those costs far less than
    /// another walk.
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
            let mut entries = listed
                .filter(|each| !each.is_symlink() && (is_tablegen(each) || each.is_dir()))
                .chain(ignore_file(&path));
            let is_same = path.is_dir() && entries.all(|entry| is_known(&entry));
            stamps.insert(path, now);
            !is_same
        })
    }
}

impl Listings {
    pub(super) fn new(files: Arc<Files>) -> Listings {
        Listings { files, folders: DashMap::new(), trees: DashMap::new() }
    }

    /// The files directly in the folder.
    pub(super) fn in_folder(&self, folder: &Path) -> Listing {
        remembered(&self.folders, folder, || match self.committed(folder) {
            Some((committed, id)) => {
                let entries = id.map(|id| committed.folder(&id)).unwrap_or_default();
                committed_listing(committed, folder, entries.keys().map(|name| folder.join(name)))
            }
            None => list_folder(folder),
        })
    }

    /// The files at any depth, but for hidden and ignored ones.
    pub(super) fn in_tree(&self, top: &Path, search: &Search) -> Listing {
        let list = || match self.committed(top) {
            Some((committed, _)) => Tree {
                files: committed_listing(committed, top, committed.revision.files().into_iter()),
                stamps: Mutex::default(),
            },
            None => walk(top, search),
        };
        let listing = remembered(&self.trees, top, || Arc::new(list())).files.clone();
        if search.cancel.load(Ordering::Relaxed) {
            self.trees.remove(top);
        }
        listing
    }

    /// The revision and the folder's id there, unless the folder is read from the disk.
    fn committed(&self, folder: &Path) -> Option<(&Committed, Option<String>)> {
        let id = match self.files.entry(folder) {
            Entry::OnDisk => return None,
            Entry::Folder(id) => Some(id),
            _ => None,
        };
        Some((self.files.committed.as_ref()?, id))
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

pub(super) fn is_tablegen(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "td")
}

/// Everything in a folder that is not hidden.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|entry| entry.path())
}

fn list_folder(folder: &Path) -> Listing {
    listing(entries(folder).filter(|path| is_tablegen(path)))
}

fn walker(top: &Path) -> WalkBuilder {
    // An exported tree still has its .gitignore files, but those above it are someone else's.
    let in_repository = top.ancestors().any(|folder| folder.join(".git").exists());
    WalkBuilder::new(top).require_git(in_repository).parents(in_repository).clone()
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

/// Keeps the `.td` files below the folder that are not hidden there.
fn committed_listing(committed: &Committed, folder: &Path, paths: impl Iterator<Item = PathBuf>) -> Listing {
    let is_visible = |below: &Path| below.iter().all(|name| !name.as_encoded_bytes().starts_with(b"."));
    let wanted = paths.filter(|path| is_tablegen(path) && path.strip_prefix(folder).is_ok_and(is_visible));
    let located = wanted.map(|path| committed.locate(&path));
    sorted(located.filter(|(_, entry)| matches!(entry, Entry::File(_))).map(|(path, _)| path).collect())
}

fn sorted(mut files: Vec<PathBuf>) -> Listing {
    files.sort();
    files.dedup();
    files.into()
}
