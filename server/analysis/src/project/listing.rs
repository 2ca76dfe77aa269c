//! Which `.td` files there are.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use dashmap::DashMap;
use ignore::{WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::{Search, normalize, remembered};

/// Sorted.
type Listing = Arc<[PathBuf]>;

#[derive(Default)]
pub(super) struct Listings {
    folders: DashMap<PathBuf, Listing>,
    trees: DashMap<PathBuf, Listing>,
}

impl Listings {
    /// The files directly in the folder.
    pub(super) fn in_folder(&self, folder: &Path) -> Listing {
        remembered(&self.folders, folder, || list_folder(folder))
    }

    /// The files at any depth, but for hidden and ignored ones.
    pub(super) fn in_tree(&self, top: &Path, search: &Search) -> Listing {
        let listing = remembered(&self.trees, top, || walk(top, search));
        if search.cancel.load(Ordering::Relaxed) {
            self.trees.remove(top);
        }
        listing
    }

    pub(super) fn changed_folders(&self) -> Vec<PathBuf> {
        let known: Vec<_> = self.folders.iter().map(|entry| (entry.key().clone(), entry.value().clone())).collect();
        known.into_iter().filter(|(folder, files)| list_folder(folder) != *files).map(|(folder, _)| folder).collect()
    }

    pub(super) fn forget(&self, changed: &[PathBuf]) {
        self.folders.clear();
        // Walking a checkout is slow, and saving a file that is already listed is no reason for it.
        let only_edited = |files: &Listing, path: &PathBuf| files.binary_search(path).is_ok() && path.is_file();
        self.trees.retain(|top, files| changed.iter().all(|path| !path.starts_with(top) || only_edited(files, path)));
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

fn walk(top: &Path, search: &Search) -> Listing {
    (search.progress)(0, 0);
    // An exported tree still has its .gitignore files, but those above it are someone else's.
    let in_repository = top.ancestors().any(|folder| folder.join(".git").exists());
    let found = Mutex::new(Vec::new());
    WalkBuilder::new(top).require_git(in_repository).parents(in_repository).build_parallel().run(|| {
        Box::new(|entry| {
            if let Some(entry) = entry.ok().filter(|entry| is_tablegen(entry.path())) {
                found.lock().push(entry.into_path());
            }
            if search.cancel.load(Ordering::Relaxed) { WalkState::Quit } else { WalkState::Continue }
        })
    });
    listing(found.into_inner().into_iter())
}

/// Keeps the regular files. A link counts as its target.
fn listing(paths: impl Iterator<Item = PathBuf>) -> Listing {
    let resolved = paths.map(|path| if path.is_symlink() { normalize(&path) } else { path });
    let mut files: Vec<_> = resolved.filter(|path| path.is_file()).collect();
    files.sort();
    files.dedup();
    files.into()
}
