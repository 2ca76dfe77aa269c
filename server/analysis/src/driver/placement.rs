//! Finds the root of each open document, and notices changes on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tdlens_syntax::{Severity, Unit};

use super::state::State;
use super::{Driver, Event, Shared, Task, catch_panic, worker};
use crate::project::Search;

/// How often the disk is polled. Some editors watch no files, and no editor watches files outside its workspace.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

pub(super) fn run(shared: Arc<Shared>) {
    while let Some(must_refresh) = wait_for_work(&shared) {
        if must_refresh {
            catch_panic(|| shared.refresh());
        }
        let pending: Vec<PathBuf> = shared.update(|state| {
            let all = std::mem::take(&mut state.must_place_all);
            let documents = state.documents.iter().filter(|(_, document)| all || document.root.is_none());
            let mut documents: Vec<_> = documents.collect();
            documents.sort_by_key(|(_, document)| document.root.is_some());
            documents.into_iter().map(|(path, _)| path.clone()).collect()
        });
        for path in pending {
            let was_chosen = shared.state.lock().with_chosen_root.contains(&path);
            let root = catch_panic(|| root_of(&shared, &path, was_chosen)).unwrap_or_else(|| path.clone());
            shared.update(|state| assign(&shared, state, &path, root));
        }
        shared.update(|state| state.is_placing = false);
    }
}

/// Blocks until there is work, and returns whether to poll the disk first. Returns `None` once the driver is dropped.
fn wait_for_work(shared: &Shared) -> Option<bool> {
    let next_refresh = Instant::now() + REFRESH_INTERVAL;
    let mut state = shared.state.lock();
    while !state.is_stopped {
        if state.overrides.is_none() || state.documents.is_empty() {
            shared.changed.wait(&mut state);
            continue;
        }
        let must_refresh = std::mem::take(&mut state.must_refresh) || Instant::now() >= next_refresh;
        if must_refresh || state.must_place_all || state.documents.values().any(|document| document.root.is_none()) {
            state.is_placing = true;
            return Some(must_refresh);
        }
        shared.changed.wait_until(&mut state, next_refresh);
    }
    None
}

/// Chooses the root of a document, and prefers a root that is already in use. A user who follows a definition into an
/// included file thus stays in the same root, which needs no search and no second evaluation.
fn root_of(shared: &Shared, path: &Path, was_chosen: bool) -> PathBuf {
    let best_for = |file: &Path| {
        shared.search(Task::FindRoots, &AtomicBool::new(false), |search| shared.project.root_for(file, search))
    };
    if was_chosen || !path.is_absolute() {
        return best_for(path);
    }
    let (current, in_use) = {
        let state = shared.state.lock();
        let current = state.documents.get(path).and_then(|document| document.root.clone());
        (current, state.roots_in_use().map(|(root, _)| root.clone()).collect::<Vec<_>>())
    };
    let load = |root: &PathBuf| (root != path).then(|| shared.project.load(root).ok()).flatten();
    let preferred = match current {
        // A root with a syntax error may have stopped including the document only until the error is fixed.
        Some(current) => Some(current).filter(|root| {
            let is_broken = |unit: &Unit| unit.diagnostics().iter().any(|each| each.severity == Severity::Error);
            load(root).is_some_and(|unit| unit.find(path).is_some() || is_broken(&unit))
                && best_for(root) == *root
                && (shared.project.is_trusted_root(root) || best_for(path) == path)
        }),
        None => in_use.into_iter().find(|root| {
            load(root).is_some_and(|unit| unit.find(path).is_some()) && shared.project.is_trusted_root(root)
        }),
    };
    preferred.unwrap_or_else(|| best_for(path))
}

fn assign(shared: &Arc<Shared>, state: &mut State, path: &Path, root: PathBuf) {
    // The user may have chosen another root since this root was found. The next round then places the document.
    let is_outdated = state.must_place_all && state.with_chosen_root.contains(path);
    let Some(document) = state.documents.get_mut(path) else { return };
    if is_outdated || state.is_stopped || document.root.as_ref() == Some(&root) {
        return;
    }
    document.root = Some(root.clone());
    let entry = state.roots.entry(root.clone()).or_insert_with(|| {
        shared.spawn("evaluator", |shared| worker::run(&shared, root));
        Default::default()
    });
    entry.expires = None;
    entry.invalidate();
    state.retire_unused_roots();
    state.publish(&shared.listener);
}

impl Shared {
    /// Runs `find` and sends its progress to the listener. A search that reports no progress sends no event.
    fn search<T>(&self, task: Task, cancel: &AtomicBool, find: impl FnOnce(&Search<'_>) -> T) -> T {
        let has_begun = AtomicBool::new(false);
        let progress = |done, total| {
            has_begun.store(true, Ordering::Relaxed);
            (self.listener)(Event::Working { task: task.clone(), done, total });
        };
        let found = find(&Search { progress: &progress, cancel });
        if has_begun.into_inner() {
            (self.listener)(Event::Finished(task));
        }
        found
    }
}

impl Driver {
    /// The roots that include the file, best first. This may search the whole project.
    pub fn roots_including(&self, path: &Path, cancel: &AtomicBool) -> Vec<PathBuf> {
        self.with_progress(Task::FindRoots, cancel, |search| self.project().roots_including(path, search))
    }

    /// Runs `work` and sends its progress to the listener.
    pub fn with_progress<T>(&self, task: Task, cancel: &AtomicBool, work: impl FnOnce(&Search<'_>) -> T) -> T {
        self.shared.search(task, cancel, work)
    }
}
