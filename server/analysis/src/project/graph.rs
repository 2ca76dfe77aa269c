//! The include graph of a project, built from include lines without parsing.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::settings::{View, folder_of};
use super::{Project, Search, cached};

type FileSet = Arc<FxHashSet<PathBuf>>;

/// The include graph of the files that have been scanned so far.
pub(super) struct Graph<'a> {
    pub(super) project: &'a Project,
    pub(super) view: Arc<View>,
    search: &'a Search<'a>,
    pub(super) scanned: FxHashSet<PathBuf>,
    /// The folders whose own files have been scanned.
    scanned_folders: FxHashSet<PathBuf>,
    /// The folders that have been scanned with all below them.
    scanned_trees: FxHashSet<PathBuf>,
    /// The includers of each file name. Only the name is the key, because the file that an include finds depends on the
    /// root.
    includers: FxHashMap<OsString, Vec<PathBuf>>,
    closures: DashMap<PathBuf, FileSet>,
    /// Caches whether a root can stand alone, as opposed to being a fragment. `fragment.rs` decides that.
    pub(super) trusted_roots: DashMap<PathBuf, bool>,
}

impl<'a> Graph<'a> {
    pub(super) fn new(project: &'a Project, search: &'a Search<'a>) -> Graph<'a> {
        let (scanned, scanned_folders, scanned_trees, includers, closures, trusted_roots) = Default::default();
        let view = project.view();
        Graph { project, view, search, scanned, scanned_folders, scanned_trees, includers, closures, trusted_roots }
    }

    /// Scans the folder of the file, the few folders above it, and the unsaved documents.
    pub(super) fn scan_near(&mut self, file: &Path) {
        for folder in self.view.near_folders(file) {
            if self.scanned_folders.insert(folder.to_owned()) {
                self.add(&self.project.listings.in_folder(folder), &|_, _| {});
            }
        }
        self.add(&self.project.files.unsaved_paths(), &|_, _| {});
    }

    /// Scans the whole project that the file belongs to, and the folders that the user has given.
    pub(super) fn scan_project(&mut self, file: &Path) {
        let (view, layout) = (self.view.clone(), self.view.layout(file));
        if folder_of(file).is_some() {
            let tops = layout.searched_trees().chain(&view.overrides.folders).chain(&self.project.repositories);
            tops.for_each(|top| self.scan_tree(top));
        }
    }

    /// Finds the includers that file names alone do not show: those that reach a file through a symbolic link, or through
    /// a file that a scan skips, such as an `.inc` or a hidden one.
    pub(super) fn link_indirect_includers(&mut self) {
        let closures: Vec<_> = self.scanned.par_iter().map(|file| (file, self.closure(file))).collect();
        for (includer, closure) in closures {
            for name in closure.iter().filter(|file| *file != includer).filter_map(|file| file.file_name()) {
                self.includers.entry(name.to_owned()).or_default().push(includer.clone());
            }
        }
    }

    pub(super) fn scan_tree(&mut self, top: &Path) {
        if self.scanned_trees.insert(top.to_owned()) {
            self.scan(&self.project.listings.in_tree(top, self.search));
        }
    }

    pub(super) fn scan(&mut self, files: &[PathBuf]) {
        self.add(files, self.search.progress);
    }

    /// Reads the include lines of the files that are not in the graph yet, and adds them.
    fn add(&mut self, files: &[PathBuf], progress: &(dyn Fn(usize, usize) + Sync)) {
        let (store, cancel) = (&self.project.files, self.search.cancel);
        let new: Vec<_> = files.iter().filter(|file| !self.scanned.contains(*file)).collect();
        let unread: Vec<_> = new.iter().filter(|file| !store.is_scanned(file)).collect();
        let done = AtomicUsize::new(0);
        unread.par_iter().filter(|_| !cancel.load(Ordering::Relaxed)).for_each(|file| {
            store.includes(file);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, unread.len());
        });
        for file in new.into_iter().take_while(|_| !cancel.load(Ordering::Relaxed)) {
            self.scanned.insert(file.clone());
            for name in store.includes(file).names.iter().filter_map(|name| Path::new(name).file_name()) {
                self.includers.entry(name.to_owned()).or_default().push(file.clone());
            }
        }
    }

    pub(super) fn is_root(&self, file: &Path) -> bool {
        let includes_file = |other: &PathBuf| other != file && self.closure(other).contains(file);
        !self.includers_by_name(file).iter().any(includes_file)
    }

    /// The file itself, and each file that includes it, directly or not. Each is tried as a root, since the root decides
    /// which include folders are searched.
    pub(super) fn holders(&self, file: &Path) -> Vec<PathBuf> {
        let mut found = FxHashSet::from_iter([file]);
        let mut pending = vec![file];
        while let Some(next) = pending.pop() {
            pending.extend(self.includers_by_name(next).iter().map(PathBuf::as_path).filter(|each| found.insert(each)));
        }
        found.into_iter().filter(|each| self.closure(each).contains(file)).map(Path::to_owned).collect()
    }

    fn includers_by_name(&self, file: &Path) -> &[PathBuf] {
        self.includers.get(file.file_name().unwrap_or(OsStr::new(""))).map_or(&[], Vec::as_slice)
    }

    /// The root and all files that it includes, directly or not, in any branch of the preprocessor.
    pub(super) fn closure(&self, root: &Path) -> FileSet {
        cached(&self.closures, root, || {
            let mut reached = FxHashSet::default();
            self.reach(root, root, &mut reached);
            Arc::new(reached)
        })
    }

    /// Adds `file` to `reached`, with all files that it includes when the include folders of `root` are used.
    pub(super) fn reach(&self, file: &Path, root: &Path, reached: &mut FxHashSet<PathBuf>) {
        let (files, settings) = (&self.project.files, self.view.settings(root));
        let mut seen = FxHashSet::from_iter([file.to_owned()]);
        let mut pending = vec![file.to_owned()];
        while let Some(next) = pending.pop() {
            let includes = files.includes(&next);
            let found = includes.names.iter().filter_map(|name| files.find(name, &settings.include_dirs));
            pending.extend(found.filter(|each| seen.insert(each.clone())));
        }
        reached.extend(seen);
    }

    /// Whether the file is a lit test that is meant to fail, or that another program rewrites first.
    pub(super) fn is_test_that_need_not_build(&self, file: &Path) -> bool {
        self.project.files.includes(file).test.as_ref().is_some_and(|test| !test.must_build)
    }

    /// The bytes of the root and of all that it includes.
    pub(super) fn size(&self, root: &Path) -> usize {
        self.size_of(&self.closure(root))
    }

    pub(super) fn size_of(&self, files: &FxHashSet<PathBuf>) -> usize {
        files.iter().map(|file| self.project.files.includes(file).file_size).sum()
    }
}
