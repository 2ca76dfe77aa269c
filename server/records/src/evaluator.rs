//! Evaluating a unit, at once or step by step with a checkpoint before each step.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_syntax::{Diagnostic, FileId, Unit};

use crate::eval::{Machine, Memo};
use crate::plan::{Plan, Step};
use crate::store::{Checkpoint, Store};
use crate::view::{self, Records};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Keep what each name refers to, which only an editor needs.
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
    let mut evaluator = Evaluator::new(unit, options);
    evaluator.run(Until::End, cancel);
    let is_complete = evaluator.is_complete();
    Records::new(evaluator.unit, evaluator.store, is_complete)
}

/// Evaluates a unit, and after an edit again from the first statement that differs.
pub struct Evaluator {
    unit: Arc<Unit>,
    options: Options,
    plan: Plan,
    store: Store,
    memo: Memo,
    /// The store before each step that is done.
    checkpoints: Vec<Checkpoint>,
}

impl Evaluator {
    pub fn new(unit: Arc<Unit>, options: Options) -> Evaluator {
        let plan = Plan::new(&unit, &Plan::default());
        Evaluator { unit, options, plan, store: Store::new(), memo: Memo::default(), checkpoints: Vec::new() }
    }

    /// Rolls back to the first statement that differs in the new unit.
    pub fn update(&mut self, unit: Arc<Unit>) {
        let plan = Plan::new(&unit, &self.plan);
        self.roll_back(plan.shared_steps(&self.plan));
        (self.unit, self.plan) = (unit, plan);
    }

    fn roll_back(&mut self, steps: usize) {
        if let Some(checkpoint) = self.checkpoints.get(steps) {
            self.store.restore(checkpoint);
            self.checkpoints.truncate(steps);
        }
    }

    /// False if it was cancelled. What is done stays done.
    pub fn run(&mut self, until: Until, cancel: &AtomicBool) -> bool {
        let end = match until {
            Until::Past(file, offset) => self.plan.steps_through(file, offset),
            Until::EndOf(file) => self.plan.steps_through(file, u32::MAX),
            Until::End => self.plan.len(),
        };
        let is_done = self.run_steps(self.checkpoints.len()..end, cancel);
        if !is_done {
            self.roll_back(self.checkpoints.len() - 1);
        }
        is_done
    }

    fn run_steps(&mut self, wanted: Range<usize>, cancel: &AtomicBool) -> bool {
        let mut machine = Machine::new(&mut self.store, &mut self.memo, &self.unit, self.options, cancel);
        for segment in &self.plan.segments {
            let steps = segment.steps.iter().take(wanted.end.saturating_sub(segment.start));
            for step in steps.skip(wanted.start.saturating_sub(segment.start)) {
                self.checkpoints.push(machine.store.checkpoint());
                machine.begin(segment.file, step.header());
                match step {
                    _ if segment.is_shadow => {}
                    Step::Run(statement) => machine.statement(statement),
                    Step::Open(statement) => machine.open(statement),
                    Step::Close(statement) => machine.close(statement),
                    Step::Gap => machine.store.state.is_blind = true,
                }
                if machine.was_cancelled() {
                    return false;
                }
            }
        }
        true
    }

    pub fn is_complete(&self) -> bool {
        self.checkpoints.len() == self.plan.len()
    }

    /// The unit's own, and those of the statements that have been evaluated.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        view::diagnostics(&self.unit, &self.store)
    }

    /// The offset before which the file has been evaluated, or `u32::MAX` if all of it has.
    pub fn reached(&self, file: FileId) -> u32 {
        self.plan.reached(file, self.checkpoints.len())
    }

    /// The records so far. They share all but their newest part with the evaluator, and later edits leave them alone.
    pub fn snapshot(&self) -> Records {
        Records::new(self.unit.clone(), self.store.clone(), self.is_complete())
    }
}
