//! Evaluates statements and writes the results into a [`Store`]. It uses the syntax tree and `store`, and knows nothing
//! of edits. Each file adds methods to [`Machine`]. Start at [`Machine::statement`].
//!
//! An expression becomes a value when it is read, with variables standing for parameters, fields and loop variables
//! (`expr`, `call`). Variables are substituted later (`resolve`), and each operator is applied as soon as its operands
//! allow (`fold`). The order of all this is visible in the numbers of anonymous records, so it follows llvm-tblgen's.

mod arguments;
mod binder;
mod body;
mod call;
mod check;
mod choice;
mod class;
mod defm;
mod draft;
mod expand;
mod explain;
mod expr;
mod finish;
mod fold;
mod joining;
mod literal;
mod lost;
mod operands;
mod repeated;
mod report;
mod resolve;
mod rounds;
mod scope;
mod slice;
mod statement;
mod substitution;
mod suggest;
mod template;
mod types;

use std::sync::atomic::{AtomicBool, Ordering};

use report::{Culprit, WorkItem};
pub use resolve::Memo;
use tdlens_syntax::{FileId, Location, Span, Symbol, Unit};

use template::Template;

use crate::store::{Deferred, Draft, Origin, RecordId, Store, Type, Value};
use crate::{Options, limits};

/// How many steps pass between two checks of the limits and of the cancel flag.
const STEPS_PER_CHECK: u64 = 2048;

/// The evaluator's state within one top-level statement. Everything that outlives the statement is in the store.
pub struct Machine<'a> {
    pub store: &'a mut Store,
    unit: &'a Unit,
    options: Options,
    cancel: &'a AtomicBool,
    memo: &'a mut Memo,
    /// The symbol `NAME`.
    name_symbol: Symbol,
    file: FileId,
    /// The innermost statement that is being read.
    statement: Location,
    /// The class or def that is being read.
    record: Option<Draft>,
    /// The bits of each field that `let`s are setting in parts, by the field's position. Interning the whole value
    /// after each `let` would take quadratic time and memory.
    open_bits: Vec<(usize, Vec<Value>)>,
    /// The class or multiclass that is being read.
    template: Option<Template>,
    /// The variables of the operators, such as `!foreach`, that are being read.
    iterators: Vec<Symbol>,
    /// A stack with the deferred statements of each open loop. An open multiclass has the bottom entry.
    waiting: Vec<Vec<Deferred>>,
    /// The records whose fields are being resolved, in order of their ids.
    finishing: Vec<(RecordId, Draft)>,
    /// What is being worked on, outermost first. Diagnostics get their location and context from this stack.
    work_items: Vec<WorkItem>,
    /// The expression that is being evaluated, to which a failure points.
    culprit: Option<Culprit>,
    /// Counts the references that were left unresolved because they are cyclic.
    cycles: u64,
    steps: u64,
    next_check: u64,
    depth: usize,
    waiting_bytes: usize,
    /// Suppresses diagnostics inside broken code, where they would only be consequences of a reported mistake.
    is_quiet: bool,
    /// Whether a repaired class, multiclass, def or defm is being read.
    is_guessing: bool,
    /// The `!cast` or `!exists` that is being applied, if references are kept.
    lookup: Option<Location>,
    /// A small cache that deduplicates [`Store::reads`], since a statement reads a few records over and over.
    recent_reads: [Option<RecordId>; 32],
    /// Whether evaluation was cancelled or has passed a limit.
    is_stopped: bool,
}

impl<'a> Machine<'a> {
    pub fn new(
        store: &'a mut Store,
        memo: &'a mut Memo,
        unit: &'a Unit,
        options: Options,
        cancel: &'a AtomicBool,
    ) -> Machine<'a> {
        Machine {
            store,
            unit,
            options,
            cancel,
            memo,
            name_symbol: Symbol::new("NAME"),
            file: FileId::ROOT,
            statement: Location::default(),
            record: None,
            open_bits: Vec::new(),
            template: None,
            iterators: Vec::new(),
            waiting: Vec::new(),
            finishing: Vec::new(),
            work_items: Vec::new(),
            culprit: None,
            cycles: 0,
            steps: 0,
            next_check: 0,
            depth: 0,
            waiting_bytes: 0,
            is_quiet: false,
            is_guessing: false,
            lookup: None,
            recent_reads: Default::default(),
            is_stopped: false,
        }
    }

    /// Begins a top-level statement.
    pub fn begin(&mut self, file: FileId, span: Span) {
        (self.file, self.statement) = (file, Location { file, span });
        (self.steps, self.next_check, self.waiting_bytes) = (0, 0, 0);
        self.recent_reads = Default::default();
        self.is_stopped = self.store.state.is_halted;
    }

    /// Whether the statement was cut short by the request to cancel, and must be rolled back.
    pub fn was_cancelled(&self) -> bool {
        self.is_stopped && !self.store.state.is_halted
    }

    fn at(&self, span: Span) -> Location {
        Location { file: self.file, span }
    }

    /// Adds an origin that has no enclosing item or statement.
    fn origin_at(&mut self, span: Span) -> Origin {
        self.store.add_origin(self.at(span), span)
    }

    /// Counts steps of work. Returns false if evaluation must stop.
    #[inline]
    fn tick(&mut self, steps: usize) -> bool {
        self.steps += steps as u64;
        if self.steps >= self.next_check {
            self.check_limits();
        }
        !self.is_stopped
    }

    #[cold]
    fn check_limits(&mut self) {
        self.next_check = self.steps + STEPS_PER_CHECK;
        if self.cancel.load(Ordering::Relaxed) {
            self.is_stopped = true;
        } else if self.steps > limits::STATEMENT_STEPS {
            self.exceed(format!("one statement takes more than {} steps", limits::STATEMENT_STEPS));
        } else if self.store.bytes() + self.waiting_bytes > limits::MEMORY {
            self.exceed(format!("the records take more than {} MiB", limits::MEMORY >> 20));
        }
    }

    /// Whether a list or dag may have so many elements. If not, reports the limit and stops evaluation.
    fn admits_length(&mut self, length: u64) -> bool {
        if length > limits::LIST_LENGTH as u64 {
            self.exceed(format!("{length} elements are more than the {} of one list", limits::LIST_LENGTH));
        }
        !self.is_stopped
    }

    fn admits_string(&mut self, length: usize) -> bool {
        if length > limits::STRING_LENGTH {
            self.exceed(format!("a string is longer than {} MiB", limits::STRING_LENGTH >> 20));
        }
        !self.is_stopped
    }

    fn admits_width(&mut self, width: u64) -> bool {
        if width > limits::BITS_WIDTH as u64 {
            self.exceed(format!("{width} bits are more than the {} of one value", limits::BITS_WIDTH));
        }
        !self.is_stopped
    }

    fn new_string(&mut self, bytes: &[u8], is_code: bool) -> Value {
        if self.admits_string(bytes.len()) && self.tick(bytes.len() / 16) {
            self.store.string(bytes, is_code)
        } else {
            Value::POISON
        }
    }

    /// `ty` is the type of the whole list.
    fn new_list(&mut self, ty: Type, elements: &[Value]) -> Value {
        let list = self.store.list(ty, elements);
        self.admitted(list, elements.len())
    }

    fn new_dag(&mut self, items: &[Value]) -> Value {
        let dag = self.store.dag(items);
        self.admitted(dag, items.len() / 2)
    }

    fn admitted(&mut self, value: Value, length: usize) -> Value {
        if self.store.size(value) as usize > limits::VALUE_SIZE {
            self.exceed(format!("a value has more than {} elements and bytes in all", limits::VALUE_SIZE));
        }
        if self.admits_length(length as u64) && self.tick(length) { value } else { Value::POISON }
    }

    fn quietly<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_quiet = std::mem::replace(&mut self.is_quiet, true);
        let result = run(self);
        self.is_quiet = was_quiet;
        result
    }
}
