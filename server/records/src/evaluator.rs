//! Evaluates a unit, either at once or step by step. A checkpoint before each step lets an edit roll back and replay.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_syntax::{Diagnostic, FileId, Location, Unit};

use crate::eval::{Machine, Memo};
use crate::kept::KeptPrefix;
use crate::plan::{Plan, Position, Step};
use crate::store::{Arena, Checkpoint, Relocation, Rewind, StatementOutput, Store};
use crate::view::{self, Records};

/// A cancellation flag that is never set, for work that always runs to its end.
pub static NEVER: AtomicBool = AtomicBool::new(false);

/// Amending relocates the whole root. If less than an eighth of the records remain to be made, a replay is quicker.
const AMENDING_THRESHOLD: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Whether to record what each name refers to. Only an editor needs that.
    pub references: bool,
}

/// How far to evaluate.
#[derive(Clone, Copy, Debug)]
pub enum Until {
    /// Through the statement at this offset.
    Past(FileId, u32),
    EndOf(FileId),
    End,
}

/// The result is incomplete if `cancel` was set.
pub fn evaluate(unit: Arc<Unit>, options: Options, cancel: &AtomicBool) -> Records {
    Evaluator::new(unit, options).finish(cancel)
}

/// Evaluates a unit incrementally. When it is given another unit, it keeps the results of the statements that both
/// units start with, even if their text is at other locations. The other unit may be an edited version of the same
/// root, or a different root.
pub struct Evaluator {
    unit: Arc<Unit>,
    store: Store,
    memo: Memo,
    history: History,
    next: Position,
    shared_prefix: Option<SharedPrefix>,
}

/// What [`Evaluator::sharing`] has kept of another root.
#[derive(Clone, Copy)]
pub struct SharedPrefix {
    /// The index of the other root among the roots that were offered.
    pub root: usize,
    /// How many records, counted from the first, are the same in both roots.
    pub records: usize,
}

/// The steps that produced a store and their checkpoints, which is all that a rollback needs.
#[derive(Clone, Default)]
pub(crate) struct History {
    options: Options,
    plan: Arc<Plan>,
    /// For each finished step, the checkpoint of the store before it.
    checkpoints: Arena<Checkpoint>,
}

impl History {
    /// What one step added to the store. `None` if the step has not been run.
    fn output<'a>(&self, store: &'a Store, step: u32, statement: Location) -> Option<StatementOutput<'a>> {
        let to = self.checkpoints.get(step + 1).copied().unwrap_or_else(|| store.checkpoint());
        Some(StatementOutput { store, from: *self.checkpoints.get(step)?, to, statement })
    }
}

impl Evaluator {
    pub fn new(unit: Arc<Unit>, options: Options) -> Evaluator {
        let history = History { options, plan: Arc::new(Plan::new(&unit, &Plan::default())), ..History::default() };
        Evaluator {
            unit,
            store: Store::new(),
            memo: Memo::default(),
            history,
            next: Position::default(),
            shared_prefix: None,
        }
    }

    /// Starts from a snapshot of the other root that shares the longest prefix of statements with this unit.
    pub fn sharing<'a>(unit: Arc<Unit>, options: Options, others: impl IntoIterator<Item = &'a Records>) -> Evaluator {
        let fresh = Evaluator::new(unit.clone(), options);
        let shared =
            |History { plan, checkpoints, .. }: &History| fresh.history.plan.shared_with(plan, checkpoints.len()).0;
        let suitable = others.into_iter().enumerate().filter(|(_, other)| other.history.options == options);
        let best = suitable.map(|(root, other)| (shared(&other.history), root, other)).max_by_key(|&(steps, ..)| steps);
        let Some((1.., root, other)) = best else { return fresh };
        let (store, history) = (Store::clone(&other.store), History::clone(&other.history));
        let mut evaluator = Evaluator { unit: other.unit().clone(), store, history, ..fresh };
        evaluator.shared_prefix = Some(SharedPrefix { root, records: evaluator.update(unit).records as usize });
        evaluator
    }

    pub fn shared_prefix(&self) -> Option<SharedPrefix> {
        self.shared_prefix
    }

    /// Rolls back to the first statement that differs in the new unit.
    pub fn update(&mut self, unit: Arc<Unit>) -> KeptPrefix {
        let was_complete = self.is_complete();
        let plan = Plan::new(&unit, &self.history.plan);
        let done = if unit.version() == self.unit.version() { self.history.checkpoints.len() } else { 0 };
        let (shared, relocation) = plan.shared_with(&self.history.plan, done);
        self.roll_back(shared);
        // Whether an error is reported as a file included twice depends on which file includes which. If that has
        // changed, the steps from the first error on must run again.
        if self.store.state.errors > 0 && !has_same_includers(&self.unit, &unit, &relocation) {
            let sound = self.history.checkpoints.iter().take_while(|before| before.state.errors == 0);
            self.roll_back(sound.count() as u32 - 1);
        }
        self.store.relocate(&relocation);
        self.next = plan.after_steps(self.history.checkpoints.len());
        self.history.plan = Arc::new(plan);
        let is_unchanged = was_complete && self.is_complete() && self.history.checkpoints.len() == done;
        let units = [std::mem::replace(&mut self.unit, unit.clone()), unit];
        KeptPrefix { records: self.store.records.len(), is_unchanged, units, relocation }
    }

    fn roll_back(&mut self, kept_steps: u32) {
        let checkpoints = &mut self.history.checkpoints;
        if kept_steps < checkpoints.len() {
            self.store.restore(&checkpoints[kept_steps]);
            checkpoints.rewind(kept_steps);
        }
    }

    /// Evaluates up to the given point. Returns false if it was cancelled, in which case the finished steps are kept.
    pub fn run(&mut self, until: Until, cancel: &AtomicBool) -> bool {
        let end = match until {
            Until::Past(file, offset) => self.history.plan.after(file, offset),
            Until::EndOf(file) => self.history.plan.after(file, u32::MAX),
            Until::End => self.history.plan.end(),
        };
        let is_done = self.run_to(end, cancel);
        if !is_done {
            self.roll_back(self.history.checkpoints.len() - 1);
        }
        is_done
    }

    fn run_to(&mut self, end: Position, cancel: &AtomicBool) -> bool {
        let mut machine = Machine::new(&mut self.store, &mut self.memo, &self.unit, self.history.options, cancel);
        while let Some(segment) = self.history.plan.segments.get(self.next.segment) {
            let Some(step) = segment.steps().get(self.next.step).filter(|_| !segment.is_shadow) else {
                self.next = Position::start_of(self.next.segment + 1);
                continue;
            };
            if self.next >= end {
                break;
            }
            self.history.checkpoints.push(machine.store.checkpoint());
            machine.begin(segment.file, step.header());
            match step {
                Step::Run(statement) => machine.statement(statement),
                Step::Open(statement) => machine.open(statement),
                Step::Close(statement) => machine.close(statement),
                Step::Gap => machine.store.state.has_unread_include = true,
                Step::Part(_) => machine.store.begin_part(),
            }
            if machine.was_cancelled() {
                return false;
            }
            self.next.step += 1;
        }
        true
    }

    /// Computes the records of the whole root without running the remaining steps, by patching a copy of `earlier`.
    ///
    /// Returns `None` unless `earlier` is complete and differs in at most one statement, this evaluator has run that
    /// statement, and no later statement depends on the difference.
    pub fn amend(&self, earlier: &Records) -> Option<Records> {
        let (History { options, plan, checkpoints }, own) = (&*earlier.history, &self.history);
        let records = earlier.store.records.len();
        let ahead = records - checkpoints.get(own.checkpoints.len())?.records();
        let is_comparable = options.references && own.options == *options && earlier.is_complete();
        if !is_comparable || earlier.unit().version() != self.unit.version() || ahead < records / AMENDING_THRESHOLD {
            return None;
        }
        let mut edited = None;
        let (shared, relocation) = own.plan.shared_across_edits(plan, checkpoints.len(), |step, [before, now]| {
            let (old, new) =
                (earlier.history.output(&earlier.store, step, before)?, own.output(&self.store, step, now)?);
            let spans = (edited.is_none() && new.is_like(&old)).then(|| new.relocations_from(&old).collect())?;
            edited = Some((old, new));
            Some(spans)
        });
        let is_whole = shared == checkpoints.len() && own.plan.after_steps(shared) == own.plan.end();
        if !is_whole || !has_same_includers(earlier.unit(), &self.unit, &relocation) {
            return None;
        }
        let mut store = Store::clone(&earlier.store);
        match edited {
            Some((old, new)) => new.replace(&old, &mut store, &relocation)?,
            None => store.relocate(&relocation),
        }
        // An amended store cannot be rolled back. With an empty history, no evaluator will start from it.
        Some(Records::new(self.unit.clone(), store, History::default(), true))
    }

    pub fn is_complete(&self) -> bool {
        self.next >= self.history.plan.end()
    }

    /// The diagnostics of the unit itself and of the statements that have been evaluated.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        view::diagnostics(&self.unit, &self.store)
    }

    /// The offset before which the file has been evaluated, or `u32::MAX` if all of it has.
    pub fn reached(&self, file: FileId) -> u32 {
        self.history.plan.reached(file, self.next)
    }

    /// A snapshot of the records so far. It shares most of its memory with the evaluator, but later edits do not affect
    /// it.
    pub fn snapshot(&self) -> Records {
        Records::new(self.unit.clone(), self.store.clone(), self.history.clone(), self.is_complete())
    }

    /// The result is incomplete if `cancel` was set.
    pub fn finish(mut self, cancel: &AtomicBool) -> Records {
        let is_complete = self.run(Until::End, cancel);
        Records::new(self.unit, self.store, self.history, is_complete)
    }
}

/// Whether each kept file has the same id, path and chain of including files in both units.
fn has_same_includers(old: &Unit, new: &Unit, relocation: &Relocation) -> bool {
    fn lineage(unit: &Unit, file: FileId) -> impl Iterator<Item = (FileId, &Path)> {
        unit.include_chain(file).map(|include| include.file).chain([file]).map(|id| (id, unit.source(id).path()))
    }
    relocation.files().all(|(before, now)| lineage(old, before).eq(lineage(new, now)))
}
