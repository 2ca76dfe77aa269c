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

/// Values for parameters or loop variables. One value may refer to another, as a default may refer to earlier
/// parameters. Such a value is resolved only on first use, so that an unused default makes no anonymous record.
pub struct Bindings<'a> {
    entries: &'a [(Var, Value)],
    /// How far each entry has been resolved. It stays empty until an entry that may refer to others is read.
    progress: SmallVec<[Progress; 16]>,
    pass: Pass<'static>,
}

impl<'a> Bindings<'a> {
    /// A later binding hides an earlier one.
    #[inline]
    pub fn new(machine: &mut Machine<'_>, entries: &'a [(Var, Value)], stage: Stage) -> Bindings<'a> {
        let mask = entries.iter().fold(0, |mask, (var, _)| mask | var.flag());
        Bindings { entries, progress: SmallVec::new(), pass: machine.new_pass(mask, stage) }
    }

    #[inline(never)]
    fn read(&mut self, machine: &mut Machine<'_>, position: usize) -> Option<Value> {
        if self.progress.is_empty() {
            self.progress.resize(self.entries.len(), Progress::Unread);
        }
        match self.progress[position] {
            Progress::Read(resolved) => Some(resolved),
            Progress::Reading => machine.cycle(),
            Progress::Unread => {
                let value = self.entries[position].1;
                self.progress[position] = Progress::Reading;
                let resolved = machine.descend(|machine| machine.substitute(self, value));
                self.progress[position] = Progress::Read(resolved);
                Some(resolved)
            }
        }
    }
}

impl Source for Bindings<'_> {
    fn pass(&self) -> Pass<'static> {
        self.pass
    }

    fn look_up(&mut self, machine: &mut Machine<'_>, var: Var) -> Option<Value> {
        let position = self.entries.iter().rposition(|entry| entry.0.name == var.name && entry.0.owner == var.owner)?;
        let value = self.entries[position].1;
        if value.is_pending() && self.entries.len() > 1 { self.read(machine, position) } else { Some(value) }
    }
}

/// The fields of the innermost record that is being finished.
pub struct Fields {
    frame: usize,
    shape: Arc<Shape>,
    progress: Vec<Progress>,
    /// If the record's anonymous name was already taken: that name, and the name that the record has instead.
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
                let resolved = machine.descend(|machine| machine.substitute_written(self, slot.value, slot.origin));
                self.progress[position] = Progress::Read(resolved);
                Some(resolved)
            }
        }
    }

    fn rename(&self, anonymous: Value) -> Option<Value> {
        self.renaming.filter(|&(old, _)| old == anonymous).map(|(_, new)| new)
    }
}
