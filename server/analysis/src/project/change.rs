//! Models a change for all commands that need one: its two sides, and the files that differ between them.
//!
//! `git::lines` finds the lines of a file that differ, and `affected` finds the TableGen files that the change affects.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::committed::Committed;
use super::git::{Repository, Revision, Since, Status};
use super::{Overrides, Project, cached, is_tablegen};

/// The files that a search for roots reads in every folder.
const SEARCHED_FILES: [&str; 3] = ["*.td", "*CMakeLists.txt", "*tdlens.toml"];

/// The old side of a change. The new side needs it to tell a root that has lost an include from a fragment.
pub(super) struct OldSide {
    pub(super) project: Arc<Project>,
    /// The `.td` files that only the old side has.
    pub(super) deleted: Vec<PathBuf>,
}

/// A project before and after a change, which may span several repositories.
pub struct ChangeSet {
    pub old: Arc<Project>,
    pub new: Arc<Project>,
    /// For each repository, the old revision and then the new one, unless the change ends in the work tree.
    pub revisions: Vec<(Revision, Option<Revision>)>,
    /// The combined status of all repositories.
    pub(super) status: Status,
    compared: DashMap<PathBuf, bool>,
}

impl ChangeSet {
    /// The change of the repositories that hold the paths. It ends at `head`, or else in the work tree.
    pub fn new(overrides: Overrides, paths: &[PathBuf], since: Since<'_>, head: Option<&str>) -> Result<Self, String> {
        let (mut before, mut after, mut all) = (Committed::default(), Committed::default(), Status::default());
        let mut revisions = Vec::new();
        for repository in Repository::holding(paths)?.into_iter().map(Arc::new) {
            let base = Revision::base(&repository, since, head)?;
            let head = head.map(|name| Revision::named(&repository, name)).transpose()?;
            let mut status = base.status(head.as_ref())?;
            before.add_revision(&base, head.as_ref())?;
            if let Some(head) = &head {
                after.add_revision(head, Some(&base))?;
            } else if !status.left_out.is_empty() {
                if repository.is_partial_clone && !status.is_empty() {
                    base.prefetch(&SEARCHED_FILES)?;
                }
                after.add_sparse_checkout(&base, std::mem::take(&mut status.left_out))?;
            }
            all.append(status);
            revisions.push((base, head));
        }

        let repositories = revisions.iter().map(|(base, _)| base.top().to_owned()).collect();
        let tracked = Some(std::mem::take(&mut all.tracked));
        let mut new = Project { repositories, ..Project::of(after, tracked, overrides) };
        let old = Arc::new(new.beside(before));
        let deleted = all.changed.iter().filter(|file| is_tablegen(file) && !new.has_file(file)).cloned().collect();
        new.old_side = Some(OldSide { project: old.clone(), deleted });
        Ok(ChangeSet { old, new: Arc::new(new), revisions, status: all, compared: DashMap::new() })
    }

    /// The old side, then the new.
    pub fn sides(&self) -> [&Project; 2] {
        [&self.old, &self.new]
    }

    /// The top folders of the repositories.
    pub fn tops(&self) -> &[PathBuf] {
        &self.new.repositories
    }

    /// Fails if Git could not supply an object of either side. Call this after the work and before any result is shown.
    pub fn require_objects(&self) -> Result<(), String> {
        self.sides().into_iter().try_for_each(Project::require_objects)
    }

    /// The `.td` files that only the old side has, and those that only the new one has.
    pub fn deleted_and_added(&self) -> [Vec<PathBuf>; 2] {
        let sides = self.sides();
        [0, 1].map(|side| {
            let is_lone = |file: &&PathBuf| sides[side].has_file(file) && !sides[1 - side].has_file(file);
            let mut files =
                Vec::from_iter(self.status.changed.iter().filter(|it| is_tablegen(it)).filter(is_lone).cloned());
            files.sort();
            files
        })
    }

    /// Whether a file's `include` or `RUN:` lines have changed, which may change which files are roots.
    pub fn has_new_includes(&self, file: &Path) -> bool {
        self.is_changed(file) && {
            let [old, new] = self.sides().map(|side| side.files.includes(file));
            old.names != new.names || old.test != new.test
        }
    }

    /// The paths that may differ, except those inside submodules.
    pub(super) fn candidates(&self) -> impl Iterator<Item = &PathBuf> {
        self.status.changed.iter().chain(&self.status.suspected)
    }

    pub(super) fn is_changed(&self, file: &Path) -> bool {
        // Git may convert line endings when it checks a file out.
        let text = |side: &Project| side.files.read(file).ok().map(|bytes| without_carriage_returns(&bytes));
        let differs = || cached(&self.compared, file, || text(&self.old) != text(&self.new));
        self.status.changed.contains(file) || self.is_suspected(file) && differs()
    }

    fn is_suspected(&self, file: &Path) -> bool {
        self.status.suspected.contains(file) || self.submodule_of(file).is_some()
    }

    /// The submodule that holds the file, unless the user has named a path in it.
    pub(super) fn submodule_of(&self, file: &Path) -> Option<&PathBuf> {
        let own_top = self.tops().iter().rfind(|top| file.starts_with(top))?;
        self.status.submodules.iter().find(|top| file.starts_with(top) && !own_top.starts_with(top))
    }
}

fn without_carriage_returns(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split(|&byte| byte == b'\n');
    Vec::from_iter(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))).join(&b'\n')
}
