//! Ranks the roots that include a file, to find the best root to analyse it in.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::fragment::is_merge_copy;
use super::graph::Graph;
use super::{Project, Search, is_ir};

const TEST_FOLDERS: [&str; 3] = ["test", "tests", "unittests"];

impl Project {
    /// The root to analyse the file in: the chosen one, the best one, or the file itself.
    pub fn root_for(&self, file: &Path, search: &Search) -> PathBuf {
        if is_ir(file) {
            return file.to_owned();
        }
        // The preprocessor may disable an include line, so a root is loaded to confirm that it has the file.
        let holds_file = |root: &PathBuf| root == file || self.load(root).is_ok_and(|unit| unit.find(file).is_some());
        let chosen = self.chosen_roots.get(file).map(|root| root.clone()).filter(holds_file);
        let best = || Graph::new(self, search).likely_roots(file).into_iter().find(holds_file);
        chosen.or_else(best).unwrap_or_else(|| file.to_owned())
    }

    /// The roots that include the file, best first. A file that nothing includes is its own root.
    pub fn roots_including(&self, file: &Path, search: &Search) -> Vec<PathBuf> {
        let mut graph = Graph::new(self, search);
        graph.scan_near(file);
        graph.scan_project(file);
        graph.roots(file)
    }

    /// The `.td` files below a folder, except hidden and ignored ones.
    pub fn files_in(&self, folder: &Path, search: &Search) -> Vec<PathBuf> {
        self.listings.in_tree(folder, search).to_vec()
    }
}

impl Graph<'_> {
    /// Like [`Project::roots_including`], but in an LLVM checkout it looks no further than it has to.
    pub(super) fn likely_roots(&mut self, file: &Path) -> Vec<PathBuf> {
        if self.view.settings(file).is_known_root {
            return vec![file.to_owned()];
        }
        self.scan_near(file);
        let layout = self.view.layout(file);
        match layout.private_part(file) {
            Some(part) => {
                // A nearby root that includes LLVM's public files is taken to be complete, so the search can stop.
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

    /// The roots of the file among the scanned files, best first. The list is never empty.
    pub(super) fn roots(&self, file: &Path) -> Vec<PathBuf> {
        let mut roots = self.unordered_roots(file);
        let nearness = |root: &Path| root.iter().zip(file).take_while(|(ours, theirs)| ours == theirs).count();
        // The first sort key. A root of a later class never wins over a root of an earlier class.
        let class = |root: &Path| {
            let settings = self.view.settings(root);
            // Tests are small, and often wrong on purpose.
            let is_in_tests =
                root.iter().skip(nearness(root)).any(|folder| TEST_FOLDERS.iter().any(|name| folder == *name));
            let is_test = is_in_tests || root != file && self.project.files.includes(root).test.is_some();
            let is_avoided =
                (settings.policy.excludes(root), is_merge_copy(root), self.is_test_that_need_not_build(root), is_test);
            (is_avoided, root != file, !settings.is_declared_root)
        };
        roots.sort_by_cached_key(|root| {
            (class(root), !self.view.settings(root).is_known_root, Reverse(nearness(root)), self.size(root))
        });
        if roots.len() > 1 && roots[0] != file {
            let mut trusted = (0..roots.len()).filter(|&index| self.is_trusted(&roots[index])).peekable();
            let first = trusted.peek().copied().unwrap_or(0);
            let mut peers = trusted.take_while(|&index| class(&roots[index]) == class(&roots[first]));
            let best = peers.find(|&index| self.uses(&roots[index], file)).unwrap_or(first);
            roots[..=best].rotate_right(1);
        }
        roots
    }

    /// The roots of the file among the scanned files, unranked. The list is never empty.
    pub(super) fn unordered_roots(&self, file: &Path) -> Vec<PathBuf> {
        let holders = self.holders(file);
        let mut roots: BTreeSet<_> =
            holders.iter().filter(|each| self.is_root_among(each, &holders)).cloned().collect();
        let libraries: Vec<_> = roots.iter().flat_map(|root| self.leading_libraries(root)).collect();
        roots.extend(libraries.into_iter().filter(|library| holders.contains(library)));
        // Include folders can differ so that each holder is included by another.
        if roots.is_empty() { vec![file.to_owned()] } else { Vec::from_iter(roots) }
    }

    /// Whether the rest of the root names something that the file defines, so that a change to the file can break it.
    fn uses(&self, root: &Path, file: &Path) -> bool {
        let (files, mut own) = (&self.project.files, Default::default());
        self.reach(file, root, &mut own);
        let (vocabulary, closure) = (files.vocabulary(file), self.closure(root));
        let uses_file = |other: &&PathBuf| files.vocabulary(other).uses_any(&vocabulary.defined);
        !vocabulary.defined.is_empty() && Vec::from_iter(closure.difference(&own)).par_iter().any(uses_file)
    }

    /// Whether the file is known to be a root, or is included by none of the others except in a cycle.
    fn is_root_among(&self, file: &Path, others: &[PathBuf]) -> bool {
        let own = self.closure(file);
        self.view.settings(file).is_known_root
            || others.iter().all(|other| own.contains(other) || !self.closure(other).contains(file))
    }

    /// The public files of LLVM that a root includes before anything else. Each is complete in itself, so for the files
    /// that it includes it is a cheaper and more natural root than a target.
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
}
