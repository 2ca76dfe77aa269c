//! Keeps the analyses of open documents up to date while they are edited. It loads roots through `project` and gets
//! their findings from `lint`. Start with [`Driver`], and then read `Worker::pass`.
//!
//! One thread finds a root for each document (`placement`), and one thread per root evaluates it (`worker`). They share
//! one `State` under one lock, which is never held during I/O or evaluation. Events are sent under that lock, so an
//! older result cannot follow a newer one.

mod document;
mod mapping;
mod placement;
mod publish;
mod report;
mod state;
mod view;
mod worker;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use parking_lot::{Condvar, Mutex};
use tdlens_syntax::{ColumnUnit, Source};

pub use document::Change;
use document::Document;
pub use mapping::Mapping;
pub use publish::PublishedFinding;
use state::State;
pub use view::{Need, Syntax, View};

use crate::project::{Overrides, Problem, Project, is_ir};

/// A notification from the driver to its listener. Events arrive in order.
pub enum Event {
    /// All findings of one file. `version` is `None` for a file that is not open.
    Findings {
        path: PathBuf,
        version: Option<i32>,
        findings: Arc<[PublishedFinding]>,
    },
    /// All problems in the configuration of the roots in use.
    Problems(Vec<Problem>),
    /// The root is completely analysed, for these documents in these versions.
    Analyzed {
        root: PathBuf,
        documents: Vec<(PathBuf, i32)>,
    },
    /// A panic stopped the analysis of this root. The analysis starts from scratch at the next change.
    Failed(PathBuf),
    /// A root has been freed, so the listener may return memory to the system. Unlike the other events, this one is
    /// sent with no lock held, from the thread that evaluated the root.
    Freed,
    /// Slow work begins or advances.
    Working {
        task: Task,
        done: usize,
        total: usize,
    },
    Finished(Task),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    FindRoots,
    FindReferences,
    Rename,
    Load(PathBuf),
}

/// Owns the open documents and the threads that analyse them.
///
/// Paths must be normalized with `project::normalize`. A document that is not a file, such as an untitled buffer,
/// has a relative path.
pub struct Driver {
    shared: Arc<Shared>,
}

struct Shared {
    project: Project,
    state: Mutex<State>,
    changed: Condvar,
    /// The listener must not block, since it is called with the state locked.
    listener: Box<dyn Fn(Event) + Send + Sync>,
}

impl Driver {
    /// Nothing is analysed until `configure` is called, so that no finding rests on missing settings.
    pub fn new(listener: impl Fn(Event) + Send + Sync + 'static) -> Driver {
        let shared = Arc::new(Shared {
            project: Project::new(Overrides::default()),
            state: Mutex::default(),
            changed: Condvar::new(),
            listener: Box::new(listener),
        });
        shared.spawn("placement", placement::run);
        Driver { shared }
    }

    pub fn project(&self) -> &Project {
        &self.shared.project
    }

    pub fn configure(&self, overrides: Overrides) {
        self.shared.update(|state| {
            if state.overrides.as_ref() != Some(&overrides) {
                self.project().set_overrides(overrides.clone());
                state.overrides = Some(overrides);
                state.invalidate_all();
            }
        });
    }

    pub fn open(&self, path: &Path, text: String, version: i32) {
        let document = Document::new(path.to_owned(), text, version);
        self.shared.update(|state| {
            state.must_place_all |= self.project().set_text(document.source.clone());
            state.must_refresh = true;
            state.documents.insert(path.to_owned(), document);
            state.invalidate_readers_of(path);
        });
    }

    /// Keeps the text of a document that is not analysed, such as a C++ file.
    pub fn open_unanalysed(&self, path: &Path, text: String, version: i32) {
        self.shared.state.lock().unanalysed.insert(path.to_owned(), Document::new(path.to_owned(), text, version));
    }

    pub fn is_analysed(&self, path: &Path) -> bool {
        self.shared.state.lock().documents.contains_key(path)
    }

    pub fn change(&self, path: &Path, changes: Vec<Change>, unit: ColumnUnit, version: i32) {
        self.shared.update(|state| {
            if let Some(document) = state.unanalysed.get_mut(path) {
                return document.apply(changes, unit, version);
            }
            let Some(document) = state.documents.get_mut(path) else { return };
            let before = document.source.clone();
            document.apply(changes, unit, version);
            state.must_place_all |= self.project().set_text(document.source.clone());
            if let Some(root) = document.root.as_ref().and_then(|root| state.roots.get_mut(root)) {
                let offset = Mapping::new(before, document.source.clone()).last_change().unwrap_or(0);
                root.unanswered_edit = Some((path.to_owned(), offset));
                root.invalidate();
            }
            state.invalidate_readers_of(path);
        });
    }

    pub fn close(&self, path: &Path) {
        self.shared.update(|state| {
            let was_analysed = state.unanalysed.remove(path).is_none();
            state.documents.remove(path);
            if state.unanalysed.is_empty() && !state.documents.keys().any(|other| is_ir(other)) {
                self.project().forget_consulted();
            }
            if !was_analysed {
                return;
            }
            self.project().close(path);
            (state.must_refresh, state.must_place_all) = (true, true);
            state.invalidate_readers_of(path);
            state.retire_unused_roots();
            state.publish(&self.shared.listener);
        });
    }

    /// Takes note that the files were created, changed or deleted.
    pub fn files_changed(&self, paths: &[PathBuf]) {
        self.project().files_changed(paths);
        self.shared.update(State::invalidate_all);
    }

    /// Looks for changes on disk that nobody has reported.
    pub fn refresh(&self) {
        self.shared.refresh();
    }

    /// Sets the root that a document is analysed in. `None` lets the driver choose again. The choice is kept after the
    /// document closes.
    pub fn choose_root(&self, path: &Path, root: Option<PathBuf>) {
        self.shared.update(|state| {
            if root.is_some() {
                state.with_chosen_root.insert(path.to_owned());
            } else {
                state.with_chosen_root.remove(path);
            }
            self.project().choose_root(path, root);
            state.must_place_all = true;
            if let Some(document) = state.documents.get_mut(path) {
                document.root = None;
            }
            state.retire_unused_roots();
        });
    }

    /// The newest text of an open document, and its version.
    pub fn document(&self, path: &Path) -> Option<(Arc<Source>, i32)> {
        let state = self.shared.state.lock();
        state.documents.get(path).or(state.unanalysed.get(path)).map(|it| (it.source.clone(), it.version))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.shared.update(|state| {
            state.is_stopped = true;
            state.invalidate_all();
        });
    }
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock());
        self.changed.notify_all();
        result
    }

    fn refresh(&self) {
        if self.project.refresh() {
            self.update(State::invalidate_all);
        }
    }

    fn spawn(self: &Arc<Shared>, name: &str, body: impl FnOnce(Arc<Shared>) + Send + 'static) {
        let shared = self.clone();
        let builder = thread::Builder::new().name(name.into()).stack_size(crate::STACK_SIZE);
        builder.spawn(move || body(shared)).expect("cannot start a thread");
    }
}

/// Returns `None` if `work` panics. The panic hook has logged the cause by then.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
