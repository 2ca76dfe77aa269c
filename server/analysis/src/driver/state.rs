//! The state that the driver's threads share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tdlens_syntax::{Diagnostic, Location, Unit};

use super::document::Document;
use super::publish::{FindingsByFile, Published};
use crate::Analysis;
use crate::project::{Overrides, Problem};

/// How long a root outlives its last document. Editors close one file of a target just before they open the next.
const LINGER: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct State {
    /// `None` until the driver is configured.
    pub(super) overrides: Option<Overrides>,
    pub(super) documents: BTreeMap<PathBuf, Document>,
    /// The open C++ files. They have no root, and their text is read only when a request is about them.
    pub(super) unanalysed: BTreeMap<PathBuf, Document>,
    pub(super) with_chosen_root: BTreeSet<PathBuf>,
    /// Each root has a worker thread, and only that worker removes the root.
    pub(super) roots: BTreeMap<PathBuf, Root>,
    pub(super) published: Published,
    pub(super) must_refresh: bool,
    /// Whether all documents must be placed again, including those that already have a root.
    pub(super) must_place_all: bool,
    pub(super) is_placing: bool,
    pub(super) is_stopped: bool,
}

/// How far the worker has come with the newest text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    #[default]
    Outdated,
    Loading,
    Loaded,
    Evaluated,
    /// The pass has ended, with or without success.
    Done,
}

#[derive(Default)]
pub(super) struct Root {
    pub(super) stage: Stage,
    /// Cancels the running pass. It is set when the root is invalidated, and cleared when the next pass starts.
    pub(super) cancel: Arc<AtomicBool>,
    /// The file and offset of the last keystroke, until evaluation has passed it.
    pub(super) unanswered_edit: Option<(PathBuf, u32)>,
    pub(super) unit: Option<Arc<Unit>>,
    /// The last complete analysis.
    pub(super) analysis: Option<Arc<Analysis>>,
    /// A snapshot of an evaluation that has passed an edit but has not ended, and the part of the edited file that it
    /// has read.
    pub(super) unfinished: Option<(Arc<Analysis>, Location)>,
    /// Whether the first analysis was so fast that a request should wait briefly for each later one.
    pub(super) is_quick: bool,
    /// The findings of `analysis`, if the stage is `Done` and nothing failed.
    pub(super) diagnostics: Option<Arc<[Diagnostic]>>,
    /// The findings to show, which may come from a partial evaluation.
    pub(super) findings: Option<FindingsByFile>,
    pub(super) problems: Vec<Problem>,
    /// When to free the root. `None` while a document uses it.
    pub(super) expires: Option<Instant>,
}

impl Root {
    pub(super) fn invalidate(&mut self) {
        self.stage = Stage::Outdated;
        self.diagnostics = None;
        self.cancel.store(true, Ordering::Relaxed);
    }

    fn may_read(&self, path: &Path) -> bool {
        let reads = |unit: &Arc<Unit>| {
            let is_companion = unit.companion().is_some_and(|file| unit.source(file).path() == path);
            unit.find(path).is_some() || is_companion || unit.has_unread_include()
        };
        self.stage == Stage::Loading || self.unit.as_ref().is_none_or(reads)
    }
}

impl State {
    pub(super) fn invalidate_all(&mut self) {
        self.must_place_all = true;
        self.roots.values_mut().for_each(Root::invalidate);
    }

    pub(super) fn invalidate_readers_of(&mut self, path: &Path) {
        let current = self.roots.values_mut().filter(|root| root.stage != Stage::Outdated);
        current.filter(|root| root.may_read(path)).for_each(Root::invalidate);
    }

    pub(super) fn roots_in_use(&self) -> impl Iterator<Item = (&PathBuf, &Root)> {
        self.roots.iter().filter(|(_, root)| root.expires.is_none())
    }

    pub(super) fn documents_of<'a>(&'a self, root: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Document)> {
        self.documents.iter().filter(move |(_, document)| document.root.as_deref() == Some(root))
    }

    /// Schedules the roots without documents to be freed. Only the roots that were left last linger, so browsing
    /// through many targets does not accumulate them.
    pub(super) fn retire_unused_roots(&mut self) {
        let is_unused = |path: &&PathBuf| self.documents_of(path).next().is_none();
        let unused: Vec<PathBuf> = self.roots_in_use().map(|(path, _)| path).filter(is_unused).cloned().collect();
        if unused.is_empty() {
            return;
        }
        let now = Instant::now();
        for (path, root) in &mut self.roots {
            if unused.contains(path) {
                (root.expires, root.unanswered_edit, root.findings) = (Some(now + LINGER), None, None);
                root.invalidate();
            } else if root.expires.is_some() {
                root.expires = Some(now);
            }
        }
    }
}
