//! The statements of a file, which are built while the evaluator is busy with earlier files.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, Weak};
use std::{fmt, iter};

use parking_lot::Mutex;

use crate::ast::Statement;

pub(crate) type Build = Box<dyn FnOnce() -> Vec<Arc<Statement>> + Send>;

type Lazy = LazyLock<Vec<Arc<Statement>>, Build>;

/// The top-level statements of a file, as a slice. The first reader builds what no other thread has started on.
pub struct Statements {
    all: Lazy,
    pieces: Vec<Weak<Lazy>>,
}

impl Statements {
    pub(crate) fn from_pieces(pieces: impl Iterator<Item = Build>) -> Statements {
        let pieces: Vec<_> = pieces.map(|build| Arc::new(Lazy::new(build))).collect();
        let weak = pieces.iter().map(Arc::downgrade).collect();
        let join = move || {
            // Other threads work from the front, so going backwards waits for them only once.
            pieces.iter().rev().for_each(|piece| _ = LazyLock::force(piece));
            pieces.iter().flat_map(|piece| piece.iter().cloned()).collect()
        };
        Statements { all: Lazy::new(Box::new(join)), pieces: weak }
    }
}

/// Builds the pieces of these files on the thread pool, in order.
pub(crate) fn build_ahead<'a>(files: impl Iterator<Item = &'a Statements>) {
    let pieces = Vec::from_iter(files.flat_map(|file| file.pieces.iter().cloned()));
    // The evaluator is the slower of the two, so it keeps a core to itself.
    let builders = (rayon::current_num_threads() - 1).min(pieces.len());
    let queue = Arc::new(Mutex::new(pieces.into_iter()));
    for queue in iter::repeat_n(queue, builders) {
        rayon::spawn_fifo(move || {
            for piece in iter::from_fn(|| queue.lock().next()) {
                // A panic here would end the process. The reader gets it again, and can recover.
                _ = catch_unwind(AssertUnwindSafe(|| piece.upgrade().map(|piece| _ = LazyLock::force(&piece))));
            }
        });
    }
}

impl Default for Statements {
    fn default() -> Statements {
        Statements::from_pieces(iter::empty())
    }
}

impl Deref for Statements {
    type Target = [Arc<Statement>];

    fn deref(&self) -> &[Arc<Statement>] {
        &self.all
    }
}

impl PartialEq for Statements {
    fn eq(&self, other: &Statements) -> bool {
        **self == **other
    }
}

impl Eq for Statements {}

impl fmt::Debug for Statements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
