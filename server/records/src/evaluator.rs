//! Evaluating a unit, at once or step by step with a checkpoint before each step.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tdlens_syntax::{Diagnostic, FileId, Unit};

use crate::eval::{Machine, Memo};
use crate::plan::{Plan, Position, Step};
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
    checkpoints: Vec<(Position, Checkpoint)>,
    next: Position,
}

impl Evaluator {
    pub fn new(unit: Arc<Unit>, options: Options) -> Evaluator {
        let plan = Plan::new(&unit, &Plan::default());
        Evaluator {
            unit,
            options,
            plan,
            store: Store::new(),
            memo: Memo::default(),
            checkpoints: Vec::new(),
            next: Position::default(),
        }
    }

    /// Rolls back to the first statement that differs in the new unit.
    pub fn update(&mut self, unit: Arc<Unit>) {
        let plan = Plan::new(&unit, &self.plan);
        let is_same_language = unit.version() == self.unit.version();
        self.roll_back(if is_same_language { plan.first_difference(&self.plan) } else { Position::default() });
        (self.unit, self.plan) = (unit, plan);
    }

    fn roll_back(&mut self, to: Position) {
        let kept = self.checkpoints.partition_point(|&(position, _)| position < to);
        if let Some((_, checkpoint)) = self.checkpoints.get(kept) {
            self.store.restore(checkpoint);
            self.checkpoints.truncate(kept);
        }
        self.next = self.next.min(to);
    }

    /// False if it was cancelled. What is done stays done.
    pub fn run(&mut self, until: Until, cancel: &AtomicBool) -> bool {
        let end = match until {
            Until::Past(file, offset) => self.plan.after(file, offset),
            Until::EndOf(file) => self.plan.after(file, u32::MAX),
            Until::End => self.plan.end(),
        };
        let is_done = self.run_to(end, cancel);
        if !is_done {
            self.roll_back(self.next);
        }
        is_done
    }

    fn run_to(&mut self, end: Position, cancel: &AtomicBool) -> bool {
        let mut machine = Machine::new(&mut self.store, &mut self.memo, &self.unit, self.options, cancel);
        while let Some(segment) = self.plan.segments.get(self.next.segment) {
            let Some(step) = segment.steps().get(self.next.step).filter(|_| !segment.is_shadow) else {
                self.next = Position::start_of(self.next.segment + 1);
                continue;
            };
            if self.next >= end {
                break;
            }
            self.checkpoints.push((self.next, machine.store.checkpoint()));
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

    pub fn is_complete(&self) -> bool {
        self.next >= self.plan.end()
    }

    /// The unit's own, and those of the statements that have been evaluated.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        view::diagnostics(&self.unit, &self.store)
    }

    /// The offset before which the file has been evaluated, or `u32::MAX` if all of it has.
    pub fn reached(&self, file: FileId) -> u32 {
        self.plan.reached(file, self.next)
    }

    /// The records so far. They share all but their newest part with the evaluator, and later edits leave them alone.
    pub fn snapshot(&self) -> Records {
        Records::new(self.unit.clone(), self.store.clone(), self.is_complete())
    }
}
