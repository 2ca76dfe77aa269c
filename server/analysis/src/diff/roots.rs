//! The roots that a change may bear on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::edits::pair_files;
use super::{NEW, OLD};
use crate::project::{Project, Request, Revision, Search, Workload};

/// A project before and after a change.
pub struct Sides {
    pub projects: [Project; 2],
    base: Revision,
    /// `None` for the work tree.
    head: Option<Revision>,
}

/// One root's path on each side that has it.
pub struct Pair {
    pub paths: [Option<PathBuf>; 2],
    pub workload: Workload,
}

impl Sides {
    pub fn new(work_tree: Project, base: Revision, head: Option<Revision>) -> Result<Sides, String> {
        let old = work_tree.at(base.clone())?;
        let new = head.clone().map(|head| work_tree.at(head)).transpose()?.unwrap_or(work_tree);
        Ok(Sides { projects: [old, new], base, head })
    }

    /// By its new path, or else its old: the best root of each file, and all roots of what has changed in each folder.
    pub fn roots(
        &self,
        files: &[PathBuf],
        folders: &[PathBuf],
        search: &Search,
    ) -> Result<BTreeMap<PathBuf, Pair>, String> {
        let [old, new] = &self.projects;
        let must_look = !folders.is_empty() || files.iter().any(|file| old.has_file(file) != new.has_file(file));
        let changed = if must_look { self.base.changed_files(self.head.as_ref())? } else { Vec::new() };
        let is_gone = |file: &PathBuf| old.has_file(file) && !new.has_file(file);
        let mut roots = BTreeMap::new();
        // What the new side still has is found there. The old one is searched only for the rest.
        for (side, project) in [(NEW, new), (OLD, old)] {
            let own = |all: &[PathBuf]| Vec::from_iter(all.iter().filter(|it| side == NEW || is_gone(it)).cloned());
            let (mut named, causes) = (own(files), own(&changed));
            named.retain(|file| project.has_file(file));
            let searched = folders.iter().filter(|_| !causes.is_empty());
            let candidates = Vec::from_iter(searched.flat_map(|folder| project.files_in(folder, search)));
            let mut affected = project.affected_by(&causes, &candidates, search);
            affected.retain(|file| !project.settings(file).policy.excludes(file));
            roots.extend(project.plan(Request { files: &named, named: &named, all_roots: false }, search).roots);
            roots.extend(project.plan(Request { files: &affected, named: &[], all_roots: true }, search).roots);
        }
        let renames = self.renames(&changed);
        let mut pairs = BTreeMap::new();
        for (root, workload) in roots {
            let renamed = renames.iter().find(|paths| paths.contains(&root)).cloned();
            let paths = renamed
                .map_or_else(|| [old, new].map(|it| it.has_file(&root).then(|| root.clone())), |it| it.map(Some));
            pairs.insert(paths[NEW].clone().unwrap_or(root), Pair { paths, workload });
        }
        Ok(pairs)
    }

    /// The old and the new path of each TableGen file that has moved.
    fn renames(&self, changed: &[PathBuf]) -> Vec<[PathBuf; 2]> {
        let is_tablegen = |file: &&PathBuf| file.extension().is_some_and(|extension| extension == "td");
        let [gone, added] = [OLD, NEW].map(|side| {
            let lone = changed.iter().filter(is_tablegen).filter(|file| !self.projects[1 - side].has_file(file));
            Vec::from_iter(lone.filter_map(|file| self.projects[side].source(file).ok()))
        });
        pair_files(&gone, &added).into_iter().map(|pair| pair.map(|it| Path::to_owned(it.path()))).collect()
    }
}
