//! Finds the TableGen files that a change affects through their text, their includes or their settings.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::vocabulary::word;
use super::{ChangeSet, Project, Search, cmake, config, is_tablegen, version};

impl ChangeSet {
    /// The files of one side whose roots must be checked again. `side` is one of [`ChangeSet::sides`].
    ///
    /// A changed `.td` file counts only if it is below the `paths`. Any other changed file counts if a file below the
    /// `paths` reads it.
    pub fn affected(&self, side: &Project, paths: &[PathBuf], search: &Search) -> Vec<PathBuf> {
        if self.status.is_empty() {
            return Vec::new();
        }
        let listed = self.tops().iter().flat_map(|top| side.files_in(top, search));
        // Walking the repository skips hidden folders, but the user may have named one.
        let named = paths.iter().flat_map(|path| match side.has_folder(path) {
            true => side.files_in(path, search),
            false => Vec::from_iter(Some(path.clone()).filter(|file| is_tablegen(file) && side.has_file(file))),
        });
        let mut files = Vec::from_iter(BTreeSet::from_iter(listed.chain(named)));
        let mut graph = Graph::new(side, search);
        graph.scan(&files);
        let readers = files.par_iter().filter(|file| !graph.is_excluded(file));
        let other = if std::ptr::eq(side, &*self.new) { &self.old } else { &self.new };
        let tracer = Tracer { change: self, side, other, paths };
        let mut affected: BTreeSet<_> = readers.flat_map_iter(|file| tracer.changes_read_by(file)).collect();

        files.retain(|file| tracer.is_named(file));
        affected.extend(tracer.with_new_settings(&files, &graph));
        Vec::from_iter(affected)
    }
}

struct Tracer<'a> {
    change: &'a ChangeSet,
    side: &'a Project,
    other: &'a Project,
    paths: &'a [PathBuf],
}

impl Tracer<'_> {
    fn is_named(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| file.starts_with(path))
    }

    /// Follows the includes of a root. Returns the changed files, and the files with an `include` that resolves to
    /// another file on the other side. A file in a submodule is not the user's, so its includer is returned in its
    /// place.
    fn changes_read_by(&self, root: &Path) -> Vec<PathBuf> {
        let (folders, is_root_named) = (&self.side.settings(root).include_dirs, self.is_named(root));
        let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([root.to_owned()]));
        let mut pending = vec![(root.to_owned(), root.to_owned())];
        while let Some((file, owner)) = pending.pop() {
            let counts = self.is_named(&file) || is_root_named && (file != owner || !is_tablegen(&file));
            let mut is_affected = counts && self.change.is_changed(&file);
            for name in &self.side.files.includes(&file).names {
                let targets = [self.side, self.other].map(|side| side.files.find(name, folders));
                if targets[0] != targets[1] {
                    is_affected |= is_root_named || targets.iter().flatten().chain([&file]).any(|it| self.is_named(it));
                }
                let [target, _] = targets;
                if let Some(target) = target.filter(|target| seen.insert(target.clone())) {
                    let owner = if self.change.submodule_of(&target).is_some() { &owner } else { &target };
                    pending.push((target.clone(), owner.clone()));
                }
            }
            found.extend(is_affected.then_some(owner));
        }
        found
    }

    /// Returns the `files` whose configuration, build files, LLVM version or second source have changed. A second
    /// source is a file that rules compare the records with, such as `opencl-c.h`.
    fn with_new_settings(&self, files: &[PathBuf], graph: &Graph<'_>) -> Vec<PathBuf> {
        let names = [config::FILE_NAME, cmake::FILE_NAME, version::CHECKOUT_FILE];
        let mut sources = FxHashSet::from_iter(graph.view.overrides.config.clone());
        sources.extend(self.change.candidates().filter(|file| names.iter().any(|it| file.ends_with(it))).cloned());
        for file in files {
            sources.extend(graph.view.settings(file).families.extra_inputs().map(Path::to_owned));
        }
        sources.retain(|file| self.change.is_changed(file));

        // A build file or a link can move a root's include folders, and a submodule can bring another version.
        let build_files = Vec::from_iter(sources.iter().filter(|file| file.ends_with(cmake::FILE_NAME)));
        let is_read_otherwise = |file: &Path| {
            let is_below_build_file = || build_files.iter().filter_map(|it| it.parent()).any(|it| file.starts_with(it));
            (self.change.status.has_redirection || is_below_build_file())
                && !self.side.settings(file).reads_like(&self.other.settings(file))
        };
        let is_affected = |file: &&PathBuf| {
            !graph.is_excluded(file)
                && (sources.iter().any(|it| graph.has_settings_from(file, it)) || is_read_otherwise(file))
        };
        files.par_iter().filter(is_affected).cloned().collect()
    }
}

impl Project {
    /// Returns the `candidates` that depend on `source`, which is not a `.td` file but a configuration, a header or the
    /// like.
    pub fn depending_on(&self, source: &Path, candidates: &[PathBuf], search: &Search) -> Vec<PathBuf> {
        let mut graph = Graph::new(self, search);
        graph.scan(candidates);
        // An included file may have any extension.
        let depends = |file: &&PathBuf| graph.has_settings_from(file, source) || graph.closure(file).contains(source);
        candidates.par_iter().filter(depends).cloned().collect()
    }
}

impl Graph<'_> {
    /// Whether the file's settings come from `source`, which may have been deleted.
    fn has_settings_from(&self, file: &Path, source: &Path) -> bool {
        let (settings, name) =
            (self.view.settings(file), source.file_name().and_then(OsStr::to_str).unwrap_or_default());
        let lies_below = |levels: usize| source.ancestors().nth(levels).is_some_and(|folder| file.starts_with(folder));
        // A family is recognised by its classes, so a file that does not define them cannot be the family's table.
        let defines = |class: &str| self.project.files.vocabulary(file).templates.contains(&word(class));
        let readers = settings.families.families_reading(source);
        if !readers.is_empty() {
            readers.iter().any(|family| (family.may_be_table)(&defines))
        } else if let Some(given) =
            self.view.overrides.config.as_ref().filter(|given| *given == source || name == config::FILE_NAME)
        {
            given == source
        } else if source.ends_with(version::CHECKOUT_FILE) {
            lies_below(Path::new(version::CHECKOUT_FILE).iter().count())
        } else if name == cmake::FILE_NAME {
            source.parent().is_some_and(|folder| self.view.hints(folder).roots.contains_key(file))
        } else {
            name == config::FILE_NAME && lies_below(1)
        }
    }
}
