//! The statements of a file, which are built while the evaluator is busy with earlier files.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock, Weak};
use std::{fmt, iter};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::ast::{ItemKind, Statement, StatementKind};
use crate::{Span, Symbol};

pub(crate) type Build = Box<dyn FnOnce() -> Vec<Arc<Statement>> + Send>;

type Lazy = LazyLock<Vec<Arc<Statement>>, Build>;

/// The value of each `defvar` that is not at the top level, by its scope and its name.
type LocalVariables = FxHashMap<(Span, Symbol), Span>;

/// The top-level statements of a file, which dereference to a slice. They are lowered lazily, in pieces. The first
/// reader lowers the pieces that no background thread has started on.
pub struct Statements {
    all: Lazy,
    pieces: Vec<Weak<Lazy>>,
    local_variables: OnceLock<LocalVariables>,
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
        Statements { all: Lazy::new(Box::new(join)), pieces: weak, local_variables: OnceLock::new() }
    }

    /// The span of the value of the `defvar` called `name` in a scope. A scope is the span of a whole class or def, or
    /// of a block.
    pub fn local_variable(&self, scope: Span, name: Symbol) -> Option<Span> {
        let all = self.local_variables.get_or_init(|| {
            let mut all = LocalVariables::default();
            self.iter().for_each(|statement| add_local_variables(statement, &mut all));
            all
        });
        all.get(&(scope, name)).copied()
    }
}

fn add_local_variables(statement: &Statement, all: &mut LocalVariables) {
    for item in statement.items() {
        if let ItemKind::Defvar(defvar) = &item.kind {
            all.entry((statement.span, defvar.name.symbol)).or_insert(defvar.value.span);
        }
    }
    for (block, scope) in statement.blocks().filter_map(|block| Some((block, block.span()?))) {
        for inner in &block.statements {
            match &inner.kind {
                StatementKind::Defvar(defvar) => {
                    _ = all.entry((scope, defvar.name.symbol)).or_insert(defvar.value.span)
                }
                _ => add_local_variables(inner, all),
            }
        }
    }
}

/// Builds the pieces of these files on the thread pool, in order.
pub(crate) fn build_ahead<'a>(files: impl Iterator<Item = &'a Statements>) {
    let pieces = Vec::from_iter(files.flat_map(|file| file.pieces.iter().cloned()));
    // Evaluation is slower than lowering, so leave one core to the evaluator.
    let builders = (rayon::current_num_threads() - 1).min(pieces.len());
    let queue = Arc::new(Mutex::new(pieces.into_iter()));
    for queue in iter::repeat_n(queue, builders) {
        rayon::spawn_fifo(move || {
            for piece in iter::from_fn(|| queue.lock().next()) {
                // A panic on the pool would end the process. The thread that reads the piece panics again, and can
                // recover.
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

impl fmt::Debug for Statements {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
