//! Finds the roots that a change may affect.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::edits::pair_files;
use super::{NEW, OLD};
use crate::project::{ChangeSet, Project, Request, Search, Workload, is_tablegen};

/// One root's path on each side that has it.
pub struct Pair {
    pub paths: [Option<PathBuf>; 2],
    pub workload: Workload,
}

#[derive(Default)]
pub struct Roots {
    /// Keyed by the root's new path, or by its old path if it was deleted.
    pub pairs: BTreeMap<PathBuf, Pair>,
    /// The lit tests that are not compared, because they are meant to fail.
    pub left_out: BTreeSet<PathBuf>,
}

/// Returns the best root of each of the `files`, and all roots of the files that have changed in the `folders`.
pub fn roots(change: &ChangeSet, files: &[PathBuf], folders: &[PathBuf], search: &Search) -> Roots {
    let ([old, new], mut found, mut workloads) = (change.sides(), Roots::default(), BTreeMap::new());
    let affected = |side| if folders.is_empty() { Vec::new() } else { change.affected(side, folders, search) };
    let mut add = |side: &Project, named: &[PathBuf], affected: &[PathBuf]| {
        workloads.extend(side.plan(Request { files: named, named, all_roots: false }, search).roots);
        let plan = side.plan(Request { files: affected, named: &[], all_roots: true }, search);
        workloads.extend(plan.roots);
        found.left_out.extend(plan.left_out);
    };
    let (kept_files, gone_files): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| new.has_file(file));
    let (affected_now, lone_files) = (affected(new), change.deleted_and_added());
    // Searching the old revision is slow. It can find other roots only if the include graph has changed.
    let may_have_other_roots = !lone_files[OLD].is_empty()
        || affected_now.iter().any(|file| change.has_new_includes(file) || !is_tablegen(file));
    add(old, &gone_files, &if may_have_other_roots { affected(old) } else { Vec::new() });
    add(new, &kept_files, &affected_now);

    let renames = renames(change, &lone_files);
    for (root, workload) in workloads {
        let renamed = renames.iter().find(|paths| paths.contains(&root)).cloned();
        let paths =
            renamed.map_or_else(|| [old, new].map(|it| it.has_file(&root).then(|| root.clone())), |it| it.map(Some));
        found.pairs.insert(paths[NEW].clone().unwrap_or(root), Pair { paths, workload });
    }
    found
}

/// The old and the new path of each renamed TableGen file.
fn renames(change: &ChangeSet, lone_files: &[Vec<PathBuf>; 2]) -> Vec<[PathBuf; 2]> {
    if lone_files.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let [gone, added] = [OLD, NEW]
        .map(|side| Vec::from_iter(lone_files[side].iter().filter_map(|file| change.sides()[side].source(file).ok())));
    pair_files(&gone, &added).into_iter().map(|pair| pair.map(|it| Path::to_owned(it.path()))).collect()
}
