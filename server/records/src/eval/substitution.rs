//! The two sources of values for variables: a list of bindings, and the fields of a record that is being finished.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Machine;
use super::resolve::{Pass, Source, Stage};
use crate::store::{Shape, Value, Var, flags};

#[derive(Clone, Copy)]
enum Progress {
    Unread,
    Reading,
    Read(Value),
}

/// Values for parameters or loop variables. One value may refer to another, as a default does to earlier parameters.
/// That is resolved only on first use, so that an unused default makes no anonymous record.
pub struct Bindings {
    entries: SmallVec<[(Var, Value, Progress); 8]>,
    pass: Pass<'static>,
}

impl Bindings {
    /// A later binding hides an earlier one.
    pub fn new(machine: &mut Machine<'_>, bindings: &[(Var, Value)], stage: Stage) -> Bindings {
        let mask = bindings.iter().fold(0, |mask, (var, _)| mask | var.flag());
        let progress = |value| if bindings.len() == 1 { Progress::Read(value) } else { Progress::Unread };
        let entries = bindings.iter().map(|&(var, value)| (var, value, progress(value))).collect();
        Bindings { entries, pass: machine.new_pass(mask, stage) }
    }
}

impl Source for Bindings {
    fn pass(&self) -> Pass<'static> {
        self.pass
    }

    fn look_up(&mut self, machine: &mut Machine<'_>, var: Var) -> Option<Value> {
        let position = self.entries.iter().rposition(|entry| entry.0 == var)?;
        let (_, value, progress) = self.entries[position];
        match progress {
            _ if !value.is_pending() => Some(value),
            Progress::Read(resolved) => Some(resolved),
            Progress::Reading => machine.cycle(),
            Progress::Unread => {
                self.entries[position].2 = Progress::Reading;
                let resolved = machine.substitute(self, value);
                self.entries[position].2 = Progress::Read(resolved);
                Some(resolved)
            }
        }
    }
}

/// The fields of the innermost record that is being finished.
pub struct Fields {
    frame: usize,
    shape: Arc<Shape>,
    progress: Vec<Progress>,
    /// An anonymous name that was taken, and the name that the record has instead.
    renaming: Option<(Value, Value)>,
    pass: Pass<'static>,
}

impl Fields {
    pub fn new(machine: &mut Machine<'_>, renaming: Option<(Value, Value)>) -> Fields {
        let frame = machine.finishing.len() - 1;
        let shape = machine.finishing[frame].1.shape.clone();
        let pass = Pass { keeps_unset_bits: true, ..machine.new_pass(flags::NAMES, Stage::FINAL) };
        Fields { frame, progress: vec![Progress::Unread; shape.fields().len()], shape, renaming, pass }
    }
}

impl Source for Fields {
    fn pass(&self) -> Pass<'static> {
        self.pass
    }

    fn look_up(&mut self, machine: &mut Machine<'_>, var: Var) -> Option<Value> {
        let position = self.shape.position(var.name)?;
        let slot = machine.finishing[self.frame].1.slots[position];
        match self.progress[position] {
            Progress::Read(resolved) => Some(resolved),
            Progress::Reading => machine.cycle(),
            Progress::Unread if !slot.value.is_pending() => (slot.value != Value::UNSET).then_some(slot.value),
            Progress::Unread => {
                self.progress[position] = Progress::Reading;
                let resolved = machine.substitute_written(self, slot.value, slot.origin);
                self.progress[position] = Progress::Read(resolved);
                Some(resolved)
            }
        }
    }

    fn rename(&self, anonymous: Value) -> Option<Value> {
        self.renaming.filter(|&(old, _)| old == anonymous).map(|(_, new)| new)
    }
}
