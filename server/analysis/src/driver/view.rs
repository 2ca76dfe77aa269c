//! Gives request handlers snapshots of an analysis, which stay valid while the next analysis is computed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tdlens_syntax::{Diagnostic, FileId, Unit};

use super::Driver;
use super::state::{Root, Stage};
use crate::Analysis;

/// How long a request waits for a fresh analysis of a quick root. The wait is nearly always enough, and too short to
/// notice.
const GRACE: Duration = Duration::from_millis(50);
/// How often a waiting request checks whether it was cancelled.
const CANCEL_CHECK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The last complete analysis, which may be of an older text.
    Latest,
    /// The analysis of the newest text, with its findings.
    Fresh,
}

/// An open document in the analysis of its root.
pub struct View {
    pub root: PathBuf,
    pub analysis: Arc<Analysis>,
    pub file: FileId,
    /// Always `Some` with `Need::Fresh`.
    pub findings: Option<Arc<[Diagnostic]>>,
    pub is_fresh: bool,
}

/// An open document in the newest parse of its root.
pub struct Syntax {
    pub unit: Arc<Unit>,
    pub file: FileId,
}

/// The methods that take `cancel` block. They return `None` if `cancel` is set, if the document is not open, or if its
/// analysis has failed.
impl Driver {
    pub fn view(&self, path: &Path, need: Need, cancel: &AtomicBool) -> Option<View> {
        let grace_ends = Instant::now() + GRACE;
        self.wait_for(path, grace_ends, cancel, |root_path, root| {
            let is_fresh = root.stage >= Stage::Evaluated;
            let is_enough = match need {
                Need::Latest => is_fresh || !root.is_quick || Instant::now() >= grace_ends,
                Need::Fresh => root.diagnostics.is_some(),
            };
            let analysis = root.analysis.clone().filter(|_| is_enough)?;
            let file = analysis.unit().find(path)?;
            Some(View { root: root_path.to_owned(), analysis, file, findings: root.diagnostics.clone(), is_fresh })
        })
    }

    /// An evaluation that is newer than the latest view but incomplete, and the offset that it has reached.
    pub fn unfinished_view(&self, path: &Path) -> Option<(View, u32)> {
        let state = self.shared.state.lock();
        let root = state.documents.get(path)?.root.clone()?;
        let (analysis, read) = state.roots.get(&root)?.unfinished.clone()?;
        let is_of_document = analysis.unit().source(read.file).path() == path;
        is_of_document
            .then_some((View { root, analysis, file: read.file, findings: None, is_fresh: false }, read.span.end))
    }

    /// Waits until the document's root is parsed, but not for its evaluation.
    pub fn syntax(&self, path: &Path, cancel: &AtomicBool) -> Option<Syntax> {
        self.wait_for(path, Instant::now(), cancel, |_, root| {
            let unit = root.unit.clone().filter(|_| root.stage >= Stage::Loaded)?;
            Some(Syntax { file: unit.find(path)?, unit })
        })
    }

    pub fn root_of(&self, path: &Path, cancel: &AtomicBool) -> Option<PathBuf> {
        self.wait_for(path, Instant::now(), cancel, |root, _| Some(root.to_owned()))
    }

    /// The last complete analysis of each root in use that has one.
    pub fn analyses(&self) -> Vec<(PathBuf, Arc<Analysis>)> {
        let state = self.shared.state.lock();
        state.roots_in_use().filter_map(|(path, root)| Some((path.clone(), root.analysis.clone()?))).collect()
    }

    /// Waits for the first analysis of each open document, unless some root already has an analysis.
    pub fn wait_for_first_analyses(&self, cancel: &AtomicBool) {
        if self.analyses().is_empty() {
            let documents: Vec<PathBuf> = self.shared.state.lock().documents.keys().cloned().collect();
            for path in documents {
                self.view(&path, Need::Latest, cancel);
            }
        }
    }

    /// Calls `pick` whenever the state changes, and at `ask_again`, until it returns a value or the root's pass has
    /// ended.
    fn wait_for<T>(
        &self,
        path: &Path,
        ask_again: Instant,
        cancel: &AtomicBool,
        pick: impl Fn(&Path, &Root) -> Option<T>,
    ) -> Option<T> {
        let mut state = self.shared.state.lock();
        while !cancel.load(Ordering::Relaxed) {
            let now = Instant::now();
            if let Some(root_path) = &state.documents.get(path)?.root {
                let root = &state.roots[root_path];
                let picked = pick(root_path, root);
                if picked.is_some() || root.stage == Stage::Done && !state.must_place_all && !state.is_placing {
                    return picked;
                }
            }
            self.shared.changed.wait_until(&mut state, if now < ask_again { ask_again } else { now + CANCEL_CHECK });
        }
        None
    }
}
