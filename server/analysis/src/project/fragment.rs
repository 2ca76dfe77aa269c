//! Recognises fragments: files that were written to be included, but that nothing includes.
//!
//! A fragment and a root with a mistake both use classes that they lack. The difference is that a fragment has a host:
//! a root nearby that has those classes.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdlens_records::{Records, UNKNOWN_NAME};
use tdlens_syntax::TableGenVersion;

use super::change::OldSide;
use super::graph::Graph;
use super::vocabulary::{Word, word};
use super::{Project, Search, cached};
use crate::lint::UncheckedRoot;

/// With fewer uses of another root's classes, a file may be new and merely lack an include.
const FRAGMENT_USES: usize = 10;

/// The classes that a file lacks and a root nearby has.
struct MissingClasses {
    host: PathBuf,
    most_used: String,
    /// The number of uses of these classes in the files that the host does not include.
    own_uses: usize,
}

/// `git mergetool` leaves `X_BACKUP_123.td` and three more beside `X.td`.
pub(super) fn is_merge_copy(file: &Path) -> bool {
    let mut words = file.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default().rsplit('_');
    words.next().is_some_and(|number| number.parse::<u32>().is_ok())
        && words.next().is_some_and(|side| ["BACKUP", "BASE", "LOCAL", "REMOTE"].contains(&side))
}

fn shares_most(own: &FxHashSet<Word>, other: &FxHashSet<Word>) -> bool {
    own.intersection(other).count() * 2 > own.len()
}

impl Project {
    /// Whether the files that the root includes can be checked in it. This is false for a fragment, and for a test that
    /// is meant to fail.
    pub fn is_trusted_root(&self, root: &Path) -> bool {
        Graph::new(self, &Search::quiet()).is_trusted(root)
    }

    /// Why the errors of this root should not be shown, or `None` if they should.
    pub fn unchecked_reason(&self, records: &Records) -> Option<UncheckedRoot> {
        let root = records.unit().root_path();
        if !records.has_errors() {
            return None;
        }
        if let Some(version) = records.unit().flags().version.filter(|&it| it < TableGenVersion::OLDEST_READABLE) {
            return Some(UncheckedRoot::TooOld(version));
        }
        if self.settings(root).is_known_root {
            return None;
        }
        if is_merge_copy(root) {
            return Some(UncheckedRoot::MergeCopy);
        }
        if records.unit().has_unread_include() || records.diagnostics().iter().all(|each| *each.rule != UNKNOWN_NAME) {
            return None;
        }
        Graph::new(self, &Search::quiet()).fragment(root)
    }
}

impl Graph<'_> {
    pub(super) fn fragment(&self, root: &Path) -> Option<UncheckedRoot> {
        let MissingClasses { host, most_used, own_uses } = self.missing_classes(root)?;
        (own_uses >= FRAGMENT_USES || self.is_copy(root, &host)).then_some(UncheckedRoot::Part { host, most_used })
    }

    pub(super) fn is_trusted(&self, root: &Path) -> bool {
        cached(&self.trusted_roots, root, || {
            !is_merge_copy(root) && !self.is_test_that_need_not_build(root) && self.missing_classes(root).is_none()
        })
    }

    fn missing_classes(&self, root: &Path) -> Option<MissingClasses> {
        if self.view.settings(root).is_known_root {
            return None;
        }
        let (files, defined) = (&self.project.files, self.templates(root));
        let mut missing = Vec::new();
        for file in self.closure(root).iter() {
            let vocabulary = files.vocabulary(file);
            let unknown = vocabulary.parents.iter().filter(|(name, _)| !defined.contains(&word(name)));
            missing.extend(unknown.map(|(name, &uses)| (uses, name.to_string(), file.clone())));
        }
        let all_uses = Some(missing.iter().map(|(uses, ..)| uses).sum::<usize>()).filter(|&uses| uses > 0)?;

        let folders = self.view.near_folders(root).into_iter().map(|folder| self.project.listings.in_folder(folder));
        let mut neighbours = Vec::from_iter(folders.flat_map(|listing| listing.to_vec()));
        neighbours.retain(|each| each != root && !is_merge_copy(each) && files.includes(each).test.is_none());
        if neighbours.iter().any(|each| self.closure(each).contains(root)) {
            return None;
        }
        let supplied_by = |host: &Path| {
            let templates = self.templates(host);
            Vec::from_iter(missing.iter().filter(|(_, name, _)| templates.contains(&word(name))))
        };
        let count = |supplied: &[&(usize, String, PathBuf)]| supplied.iter().map(|(uses, ..)| uses).sum::<usize>();
        // An old fragment may also use classes that are gone.
        let enough = all_uses.div_ceil(2).min(FRAGMENT_USES);
        let includers = |host: &Path| neighbours.iter().filter(|other| self.closure(other).contains(host)).count();
        let best =
            neighbours.iter().map(|host| (host, supplied_by(host))).filter(|(_, supplied)| count(supplied) >= enough);
        let (host, mut supplied) = best.min_by_key(|(host, supplied)| {
            (Reverse(count(supplied)), !self.view.settings(host).is_known_root, includers(host), self.size(host))
        })?;
        if self.was_root(root) {
            return None;
        }
        let most_used = supplied.iter().max()?.1.clone();
        supplied.retain(|(_, _, file)| !self.closure(host).contains(file));
        Some(MissingClasses { host: host.clone(), most_used, own_uses: count(&supplied) })
    }

    /// Whether the file was a root before the change that is being judged, under this name or under a deleted one.
    /// A root that has lost its `include` looks just like a fragment.
    fn was_root(&self, file: &Path) -> bool {
        let Some(OldSide { project, deleted }) = &self.project.old_side else { return false };
        let search = Search::quiet();
        let mut before = Graph::new(project, &search);
        let old_names = match project.has_file(file) {
            true => vec![file],
            false => {
                let own = self.contents(file);
                deleted.iter().filter(|old| shares_most(&own, &before.contents(old))).map(PathBuf::as_path).collect()
            }
        };
        old_names.into_iter().any(|old| before.likely_roots(old)[0] == old && before.fragment(old).is_none())
    }

    /// Whether most of what the file defines and includes is also in one of the files that the host includes.
    fn is_copy(&self, file: &Path, host: &Path) -> bool {
        let own = self.contents(file);
        let is_original = |other: &PathBuf| shares_most(&own, &self.contents(other));
        self.closure(host).iter().filter(|other| *other != host && other.parent() == file.parent()).any(is_original)
    }

    /// The names that the file defines and includes.
    fn contents(&self, file: &Path) -> FxHashSet<Word> {
        let mut words = self.project.files.vocabulary(file).defined.clone();
        words.extend(self.project.files.includes(file).names.iter().map(|name| word(name)));
        words
    }

    fn templates(&self, root: &Path) -> FxHashSet<Word> {
        let (files, closure) = (&self.project.files, self.closure(root));
        let vocabularies: Vec<_> = closure.par_iter().map(|file| files.vocabulary(file)).collect();
        vocabularies.iter().flat_map(|each| &each.templates).copied().collect()
    }
}
