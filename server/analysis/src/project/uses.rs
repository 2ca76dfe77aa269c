//! Finds out whether any file uses a name, from tokens alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdlens_syntax::{Location, Unit};

use super::graph::Graph;
use super::vocabulary::{Word, word};
use super::{Project, Search, cached};

impl Project {
    /// Whether the file lies in a folder named `include`, from which other projects may include it.
    pub(crate) fn is_library(&self, file: &Path) -> bool {
        let top = self.top(file).unwrap_or_default();
        file.strip_prefix(top).is_ok_and(|inside| inside.iter().any(|folder| folder == "include"))
    }

    /// Keeps the definitions whose name is used neither in the unit nor in any other root that includes their file.
    pub(crate) fn retain_unused<T>(&self, unit: &Unit, definitions: &mut Vec<T>, name_of: impl Fn(&T) -> Location) {
        if definitions.is_empty() {
            return;
        }
        let paths = Vec::from_iter(unit.files().map(|(_, file)| file.source.path()));
        let own: Vec<_> = paths.par_iter().map(|path| self.files.vocabulary(path)).collect();
        let search = Search::quiet();
        let mut graph = Graph::new(self, &search);
        definitions.retain(|definition| {
            let at = name_of(definition);
            let name = word(unit.text(at));
            // Most names are used in the file that defines them or in the next few.
            let (earlier, later) = own.split_at(at.file.index());
            if later.iter().chain(earlier).any(|vocabulary| vocabulary.uses(name)) {
                return false;
            }
            let others = graph.files_sharing_a_root(paths[at.file.index()]);
            others.iter().all(|other| !self.files.vocabulary(other).uses(name))
        });
    }

    /// Returns a predicate for the names that an edited or dropped file of the root has stopped using. `None` if there
    /// is no such name.
    pub(crate) fn lost_uses(&self, before: &Project, [old, new]: [&Unit; 2]) -> Option<impl Fn(&str) -> bool + use<>> {
        let (kept, mut lost) =
            (FxHashSet::from_iter(new.files().map(|(_, it)| it.source.path())), FxHashSet::<Word>::default());
        for source in old.files().map(|(_, file)| &file.source) {
            let path = source.path();
            let is_kept = kept.contains(path);
            if !is_kept || self.source(path).is_ok_and(|now| now.text() != source.text()) {
                let now = if is_kept { self.files.vocabulary(path) } else { Arc::default() };
                lost.extend(before.files.vocabulary(path).used.iter().filter(|&&name| !now.uses(name)));
            }
        }
        (!lost.is_empty()).then_some(move |name: &str| lost.contains(&word(name)))
    }
}

impl Graph<'_> {
    /// The files of all roots that include `file`.
    fn files_sharing_a_root(&mut self, file: &Path) -> Arc<[PathBuf]> {
        let view = self.view.clone();
        cached(&view.caches.files_sharing_a_root, file, || {
            self.scan_near(file);
            match view.layout(file).private_part(file) {
                Some(part) => self.scan_tree(&part),
                None => self.scan_project(file),
            }
            let closures = Vec::from_iter(self.holders(file).iter().map(|holder| self.closure(holder)));
            FxHashSet::from_iter(closures.iter().flat_map(|closure| closure.iter())).into_iter().cloned().collect()
        })
    }
}
