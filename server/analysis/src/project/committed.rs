//! Presents files that are stored in Git as if they were in the work tree: the files of a revision, or the files that a
//! sparse checkout leaves out. Only the folders on the way to a file are read.
//!
//! Files that Git does not store are read from the disk: ignored files, nested repositories, and everything outside the
//! repository.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::FxHashMap;

use super::git::{Kind, Object, Objects, Revision};
use super::{cached, is_repository, normalize};

/// The most symbolic links that are followed in a row, since links may form a cycle.
const MAX_LINKS: usize = 8;

/// What is at a path.
#[derive(Clone)]
pub(super) enum PathState {
    Missing,
    OnDisk,
    /// A folder of the work tree whose files a sparse checkout leaves out, in part or in full.
    SparseFolder,
    Stored(Arc<Objects>, Object),
}

struct Checkout {
    objects: Arc<Objects>,
    /// The id of the revision's tree, or `None` for the work tree.
    tree: Option<String>,
    /// The tree on the other side of the change, or `None` if that is the work tree.
    other_tree: Option<String>,
}

#[derive(Default)]
pub(super) struct Committed {
    /// Keyed by the top folder of each repository.
    checkouts: BTreeMap<PathBuf, Checkout>,
    /// The files that sparse checkouts leave out, and the folders above them.
    left_out: FxHashMap<PathBuf, PathState>,
    located: DashMap<PathBuf, (PathBuf, PathState)>,
    submodules: DashMap<PathBuf, PathState>,
    /// A message about the first object that Git could not supply. Once it is set, no result can be trusted.
    absent: OnceLock<String>,
}

impl Committed {
    /// `other` is the other side of the change, unless that is the work tree.
    pub(super) fn add_revision(&mut self, revision: &Revision, other: Option<&Revision>) -> Result<(), String> {
        let objects = Arc::new(Objects::new(revision.repository.clone())?);
        let (tree, other_tree) = (Some(revision.tree.clone()), other.map(|other| other.tree.clone()));
        self.checkouts.insert(revision.top().to_owned(), Checkout { objects, tree, other_tree });
        Ok(())
    }

    pub(super) fn add_sparse_checkout(&mut self, base: &Revision, files: Vec<(PathBuf, Object)>) -> Result<(), String> {
        let objects = Arc::new(Objects::new(base.repository.clone())?);
        for (path, object) in files {
            for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(base.top())) {
                if self.left_out.insert(folder.to_owned(), PathState::SparseFolder).is_some() {
                    break;
                }
            }
            self.left_out.insert(path, PathState::Stored(objects.clone(), object));
        }
        self.checkouts.insert(base.top().to_owned(), Checkout { objects, tree: None, other_tree: None });
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.checkouts.is_empty()
    }

    /// A message about the first object that Git could not supply, if any.
    pub(super) fn absent(&self) -> Option<&String> {
        self.absent.get()
    }

    /// Resolves links and `..` in the path. Returns the resolved path and what is there, which is never a link.
    pub(super) fn locate(&self, path: &Path) -> (PathBuf, PathState) {
        cached(&self.located, path, || self.follow(path, MAX_LINKS))
    }

    pub(super) fn read(&self, path: &Path, objects: &Objects, id: &str) -> io::Result<Vec<u8>> {
        objects.read(id).unwrap_or_else(|| Err(io::Error::other(self.note_absent(path, objects).clone())))
    }

    /// The paths in a folder of a revision, at any depth if `is_deep`. `None` if the folder is read from the disk.
    pub(super) fn list(&self, folder: &Path, is_deep: bool) -> Option<Vec<PathBuf>> {
        let (folder, entry) = self.locate(folder);
        let (objects, id) = match self.enter(&folder, entry) {
            PathState::OnDisk | PathState::SparseFolder => return None,
            PathState::Stored(objects, Object { kind: Kind::Folder, id }) => (objects, id),
            PathState::Stored(..) | PathState::Missing => return Some(Vec::new()),
        };
        let own = || Some(objects.tree(&id)?.keys().map(PathBuf::from).collect());
        let names = if is_deep { objects.files(&id) } else { own() };
        if names.is_none() {
            self.note_absent(&folder, &objects);
        }
        Some(names.into_iter().flatten().map(|name| folder.join(name)).collect())
    }

    fn note_absent(&self, path: &Path, objects: &Objects) -> &String {
        let repository = &objects.repository;
        self.absent.get_or_init(|| repository.explain_absent(&format!("a version of {}", self.name_of(path))))
    }

    fn name_of(&self, path: &Path) -> String {
        let below_top = self.checkout(path).and_then(|(top, _)| path.strip_prefix(top).ok());
        below_top.filter(|name| *name != Path::new("")).unwrap_or(path).display().to_string()
    }

    /// The innermost checkout that holds the path.
    fn checkout(&self, path: &Path) -> Option<(&PathBuf, &Checkout)> {
        self.checkouts.iter().rfind(|(top, _)| path.starts_with(top))
    }

    fn follow(&self, path: &Path, links: usize) -> (PathBuf, PathState) {
        let Some((top, checkout)) = self.checkout(path) else {
            let normal = normalize(path);
            let is_inside = self.checkout(&normal).is_some();
            return if is_inside { self.follow(&normal, links) } else { (normal, PathState::OnDisk) };
        };
        let Some(parent) = path.parent().filter(|_| path != top) else {
            let stored = |id| PathState::Stored(checkout.objects.clone(), Object { kind: Kind::Folder, id });
            return (top.clone(), checkout.tree.clone().map_or(PathState::SparseFolder, stored));
        };
        let follow = |path: &Path| if links == MAX_LINKS { self.locate(path) } else { self.follow(path, links) };
        let (folder, around) = follow(parent);
        let Some(Component::Normal(name)) = path.components().next_back() else {
            return follow(folder.parent().unwrap_or(&folder));
        };
        let here = folder.join(name);
        // A link or `..` may have led elsewhere, even into another repository.
        if folder != parent && !matches!(around, PathState::Missing) {
            return follow(&here);
        }
        let follow_link = |target: Option<PathBuf>| match (target, links.checked_sub(1)) {
            (Some(target), Some(links)) => self.follow(&folder.join(target), links),
            _ => (here.clone(), PathState::Missing),
        };
        let entry = match self.enter(&folder, around) {
            PathState::OnDisk => PathState::OnDisk,
            PathState::SparseFolder => self.left_out.get(&here).cloned().unwrap_or(PathState::OnDisk),
            PathState::Stored(objects, Object { kind: Kind::Folder, id }) => {
                let tree = objects.tree(&id);
                if tree.is_none() {
                    self.note_absent(&folder, &objects);
                }
                match tree.and_then(|tree| tree.get(name).cloned()) {
                    Some(object) => PathState::Stored(objects, object),
                    None => state_outside_tree(&here, &objects),
                }
            }
            PathState::Stored(..) => PathState::Missing,
            PathState::Missing => state_outside_tree(&here, &checkout.objects),
        };
        match entry {
            PathState::OnDisk if here.is_symlink() => follow_link(here.read_link().ok()),
            PathState::Stored(objects, Object { kind: Kind::Link, id }) => {
                follow_link(self.read(&here, &objects, &id).ok().map(|it| String::from_utf8_lossy(&it).as_ref().into()))
            }
            entry => (here, entry),
        }
    }

    /// Turns a submodule into the folder of its commit. Any other entry stays as it is.
    fn enter(&self, path: &Path, entry: PathState) -> PathState {
        let (PathState::Stored(outer, Object { kind: Kind::Submodule, id }), Some((_, checkout))) =
            (&entry, self.checkout(path))
        else {
            return entry;
        };
        cached(&self.submodules, path, || {
            let other_tree = checkout.other_tree.as_deref();
            let has_moved = outer.submodule_commit(path, other_tree).as_ref() != Some(id);
            if !has_moved && !is_repository(path) {
                return PathState::OnDisk;
            }
            let stored = || {
                let repository = outer.submodule(path, checkout.tree.as_deref()?)?;
                let id = repository.resolve(&format!("{id}^{{tree}}"))?;
                let objects = Arc::new(Objects::new(repository.into()).ok()?);
                Some(PathState::Stored(objects, Object { kind: Kind::Folder, id }))
            };
            // Two revisions that agree on the commit can share whatever is checked out.
            stored().or((!has_moved && other_tree.is_some()).then_some(PathState::OnDisk)).unwrap_or_else(|| {
                let name = self.name_of(path);
                _ = self.absent.set(format!(
                    "the submodule {name} has moved, and the objects of its commit {id:.12} are absent; \
                     check the submodule out, and run `git -C {name} fetch origin {id}`"
                ));
                PathState::Missing
            })
        })
    }
}

/// What a revision has at a path that its tree lacks.
fn state_outside_tree(path: &Path, objects: &Objects) -> PathState {
    let is_nested_repository = || is_repository(path) && objects.submodule_commit(path, None).is_none();
    let is_outside_git = || path.ends_with(".git") || is_nested_repository() || objects.repository.ignores(path);
    if path.exists() && is_outside_git() { PathState::OnDisk } else { PathState::Missing }
}
