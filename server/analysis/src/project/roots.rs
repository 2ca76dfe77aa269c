//! Finds the roots that include a file, from include lines alone.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::settings::{View, folder_of};
use super::{Project, Search, remembered};

/// How many folders above a file count as near it.
const NEAR_LEVELS: usize = 3;

const TEST_FOLDERS: [&str; 3] = ["test", "tests", "unittests"];

type FileSet = Arc<FxHashSet<PathBuf>>;

/// The work of checking some files.
pub struct Plan {
    /// Each with the bytes of TableGen that it reaches. They cover all the files, if the preprocessor lets them.
    pub roots: BTreeMap<PathBuf, usize>,
    /// The files and what they include, as opposed to the rest of their roots.
    pub reached: FxHashSet<PathBuf>,
}

impl Project {
    /// The root to analyse the file in: the chosen one, the best one, or the file itself.
    pub fn root_for(&self, file: &Path, search: &Search) -> PathBuf {
        // Include lines say too much, since the preprocessor may turn them off.
        let holds_file = |root: &PathBuf| root == file || self.load(root).is_ok_and(|unit| unit.find(file).is_some());
        let chosen = self.chosen_roots.get(file).map(|root| root.clone()).filter(holds_file);
        let best = || Graph::new(self, search).likely_roots(file).into_iter().find(holds_file);
        chosen.or_else(best).unwrap_or_else(|| file.to_owned())
    }

    /// Best first. A file that nothing includes is its own root.
    pub fn roots_including(&self, file: &Path, search: &Search) -> Vec<PathBuf> {
        let mut graph = Graph::new(self, search);
        graph.scan_near(file);
        graph.scan_project(file);
        graph.roots(file)
    }

    /// The `.td` files below a folder, but for hidden and ignored ones.
    pub fn files_in(&self, folder: &Path, search: &Search) -> Vec<PathBuf> {
        self.listings.in_tree(folder, search).to_vec()
    }

    /// Takes every root among the files, and the best root of each file that those leave out.
    pub fn plan(&self, files: &[PathBuf], search: &Search) -> Plan {
        let mut graph = Graph::new(self, search);
        graph.scan(files);
        let (tops, included): (Vec<_>, Vec<_>) = files.iter().partition(|file| graph.is_root(file));
        let mut plan = Plan { roots: BTreeMap::new(), reached: FxHashSet::default() };
        let mut covered = FxHashMap::default();
        for file in tops.into_iter().chain(included) {
            let root = match covered.get(file) {
                Some(root) if !graph.view.settings(file).is_declared_root => PathBuf::clone(root),
                _ => graph.likely_roots(file).swap_remove(0),
            };
            if !plan.roots.contains_key(&root) {
                covered.extend(graph.closure(&root).iter().map(|each| (each.clone(), root.clone())));
                plan.roots.insert(root.clone(), graph.size(&root));
            }
            graph.reach(file, &root, &mut plan.reached);
        }
        plan
    }
}

/// Who includes whom, among the files scanned so far.
struct Graph<'a> {
    project: &'a Project,
    view: Arc<View>,
    search: &'a Search<'a>,
    scanned: FxHashSet<PathBuf>,
    scanned_folders: FxHashSet<PathBuf>,
    scanned_trees: FxHashSet<PathBuf>,
    /// By the last part of the included path. What it really names depends on the root.
    includers: FxHashMap<OsString, Vec<PathBuf>>,
    closures: DashMap<PathBuf, FileSet>,
}

impl<'a> Graph<'a> {
    fn new(project: &'a Project, search: &'a Search<'a>) -> Graph<'a> {
        let (scanned, scanned_folders, scanned_trees, includers, closures) = Default::default();
        Graph { project, view: project.view(), search, scanned, scanned_folders, scanned_trees, includers, closures }
    }

    /// Like [`Project::roots_including`], but in an LLVM checkout it looks no further than it has to.
    fn likely_roots(&mut self, file: &Path) -> Vec<PathBuf> {
        if self.view.settings(file).is_declared_root {
            return vec![file.to_owned()];
        }
        self.scan_near(file);
        let layout = self.view.layout(file);
        match layout.private_part(file) {
            Some(part) => {
                // What builds on LLVM's public files and is not included by its neighbours is complete.
                let near = self.roots(file);
                if self.closure(&near[0]).iter().any(|each| layout.is_public(each)) {
                    return near;
                }
                self.scan_tree(&part);
            }
            None => self.scan_project(file),
        }
        self.roots(file)
    }

    fn scan_near(&mut self, file: &Path) {
        let layout = self.view.layout(file);
        let inside = |folder: &&Path| layout.top.as_ref().is_none_or(|top| folder.starts_with(top));
        for folder in folder_of(file).into_iter().flat_map(Path::ancestors).take(1 + NEAR_LEVELS).take_while(inside) {
            if self.scanned_folders.insert(folder.to_owned()) {
                self.add(&self.project.listings.in_folder(folder), &|_, _| {});
            }
        }
        self.add(&self.project.files.unsaved_paths(), &|_, _| {});
    }

    fn scan_project(&mut self, file: &Path) {
        let (view, layout) = (self.view.clone(), self.view.layout(file));
        if folder_of(file).is_some() {
            layout.top.iter().chain(&view.overrides.folders).for_each(|top| self.scan_tree(top));
        }
    }

    fn scan_tree(&mut self, top: &Path) {
        if self.scanned_trees.insert(top.to_owned()) {
            self.scan(&self.project.listings.in_tree(top, self.search));
        }
    }

    fn scan(&mut self, files: &[PathBuf]) {
        self.add(files, self.search.progress);
    }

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

    /// Best first, and never empty.
    fn roots(&self, file: &Path) -> Vec<PathBuf> {
        let holders = self.holders(file);
        let mut roots: BTreeSet<_> = holders.iter().filter(|each| self.heads(each, &holders)).cloned().collect();
        let libraries: Vec<_> = roots.iter().flat_map(|root| self.leading_libraries(root)).collect();
        roots.extend(libraries.into_iter().filter(|library| holders.contains(library)));

        let mut roots = Vec::from_iter(roots);
        roots.sort_by_cached_key(|root| {
            let settings = self.view.settings(root);
            let nearness = root.iter().zip(file).take_while(|(ours, theirs)| ours == theirs).count();
            // Tests are small, and often wrong on purpose.
            let is_test = root.iter().skip(nearness).any(|folder| TEST_FOLDERS.iter().any(|name| folder == *name));
            let is_avoided = (settings.policy.excludes(root), is_test);
            (is_avoided, root != file, !settings.is_declared_root, Reverse(nearness), self.size(root))
        });
        // Include folders can differ so that each holder is included by another.
        if roots.is_empty() { vec![file.to_owned()] } else { roots }
    }

    fn is_root(&self, file: &Path) -> bool {
        let includes_file = |other: &PathBuf| other != file && self.closure(other).contains(file);
        !self.named_by(file).iter().any(includes_file)
    }

    /// The file, and those that would reach it if they were roots.
    fn holders(&self, file: &Path) -> Vec<PathBuf> {
        let mut found = FxHashSet::from_iter([file]);
        let mut pending = vec![file];
        while let Some(next) = pending.pop() {
            pending.extend(self.named_by(next).iter().map(PathBuf::as_path).filter(|each| found.insert(each)));
        }
        found.into_iter().filter(|each| self.closure(each).contains(file)).map(Path::to_owned).collect()
    }

    fn named_by(&self, file: &Path) -> &[PathBuf] {
        self.includers.get(file.file_name().unwrap_or(OsStr::new(""))).map_or(&[], Vec::as_slice)
    }

    /// Whether the file is declared a root, or is included by none of the others except in a cycle.
    fn heads(&self, file: &Path, others: &[PathBuf]) -> bool {
        let own = self.closure(file);
        self.view.settings(file).is_declared_root
            || others.iter().all(|other| own.contains(other) || !self.closure(other).contains(file))
    }

    /// The public files of LLVM that a root includes before all else. They are complete in themselves, so they are
    /// cheaper and more natural roots for their own parts than some target is.
    fn leading_libraries(&self, root: &Path) -> Vec<PathBuf> {
        let (files, settings, layout) = (&self.project.files, self.view.settings(root), self.view.layout(root));
        let mut chain = vec![root.to_owned()];
        while let Some(includes) = chain.last().map(|last| files.includes(last)).filter(|each| each.opens_file) {
            match includes.names.first().and_then(|name| files.find(name, &settings.include_dirs)) {
                Some(first) if !chain.contains(&first) => chain.push(first),
                _ => break,
            }
        }
        chain.retain(|each| layout.is_public(each) && each.parent() != root.parent());
        chain
    }

    /// The root and all that it includes, in any branch of the preprocessor.
    fn closure(&self, root: &Path) -> FileSet {
        remembered(&self.closures, root, || {
            let mut reached = FxHashSet::default();
            self.reach(root, root, &mut reached);
            Arc::new(reached)
        })
    }

    /// Adds `file` and what it includes when it is part of `root`.
    fn reach(&self, file: &Path, root: &Path, reached: &mut FxHashSet<PathBuf>) {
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

    fn size(&self, root: &Path) -> usize {
        self.closure(root).iter().map(|file| self.project.files.includes(file).file_size).sum()
    }
}
