//! Names the constants in `arg_selects` for the editor, and offers their values.

use tdlens_records::Records;
use tdlens_syntax::Location;

use super::locate::{Part, Text};
use super::lowering::{Lowering, Select};
use super::model::{Model, Operation};
use super::opcode::Opcode;
use super::operands::Constant;
use crate::markdown::code;
use crate::{ArgumentSite, Label, ValueCompletion};

impl Operation {
    /// The constant that DXIL requires as an argument. `None` also if the record and DXIL differ in their number of
    /// arguments.
    pub fn constant(&self, argument: usize) -> Option<&'static Constant> {
        self.row_of_same_arity()?.constant(argument)
    }

    /// Names the value of a constant argument, as in `op: Max`.
    pub fn name_constant(&self, argument: usize, value: i64) -> Option<String> {
        let constant = self.constant(argument)?;
        Some(format!("{}: {}", constant.operand, constant.name(value)?))
    }
}

pub fn labels(model: &Model, records: &Records, within: Location) -> Vec<Label> {
    let mut labels = Vec::new();
    for operation in &model.operations {
        for lowering in operation.lowerings.iter().filter(|it| it.count() == operation.arguments.len()) {
            labels.extend((0..lowering.selects.len()).filter_map(|it| label(records, operation, lowering, it)));
        }
    }
    labels.retain(|it| it.location.file == within.file);
    labels.retain(|it| it.location.span.start <= within.span.end && within.span.start <= it.location.span.end);
    // A loop can give one location a different label in each iteration. Keep a label only if all iterations agree.
    labels.sort_by_key(|label| label.location);
    let agreeing = labels.chunk_by(|a, b| a.location == b.location).filter(|all| all.iter().all(|it| *it == all[0]));
    agreeing.map(|all| all[0].clone()).collect()
}

fn label(records: &Records, operation: &Operation, lowering: &Lowering, argument: usize) -> Option<Label> {
    let Select::Constant(_, value) = lowering.selects[argument] else { return None };
    let (text, constant) = (operation.name_constant(argument, value)?, operation.constant(argument)?);
    let location = Text::new(records, operation.origin).trace(Part::Select(lowering.index, argument))?.location();
    let documentation = format!("{}, of {}", code(&text), constant.choices());
    Some(Label { location, text, documentation })
}

pub fn completions(model: &Model, records: &Records, site: &ArgumentSite<'_>) -> Vec<ValueCompletion> {
    let constant = || {
        let [.., (Some("IntrinSelect"), 1), (None, argument), (Some(class), 0)] = site.brackets[..] else {
            return None;
        };
        let is_constant = site.field == "intrinsics" && class != "IntrinArgIndex";
        model.table.row(Opcode::new(site.record.get("OpCode")?.as_int()?)).filter(|_| is_constant)?.constant(argument)
    };
    let Some(constant) = constant() else { return Vec::new() };
    let completion = |value| {
        let (name, variable) = (constant.name(value)?, variable_for(records, constant, value));
        let detail = format!("{}: {name} = {value}", constant.operand);
        let text = variable.clone().unwrap_or(value.to_string());
        Some(ValueCompletion { text, label: variable.unwrap_or(name), detail })
    };
    constant.allowed().filter_map(completion).collect()
}

/// Finds the file's `defvar` for a value of a constant. Either its prefix is the operand's name (`BarrierMode_...` for
/// `barrierMode`), or it ends in the value's name (`..._Max`) and every other value has a `defvar` with that prefix
/// too.
pub fn variable_for(records: &Records, constant: &Constant, value: i64) -> Option<String> {
    let number = |name: &str| records.globals().find(|it| it.name == name).and_then(|it| it.value.as_int());
    let fits = |name: &&str| {
        let Some((prefix, own)) = name.rsplit_once('_') else { return false };
        let is_whole =
            || constant.values.iter().all(|&(name, value)| number(&format!("{prefix}_{name}")) == Some(value));
        prefix.eq_ignore_ascii_case(constant.operand) || constant.name(value).as_deref() == Some(own) && is_whole()
    };
    records.globals().filter(|it| it.value.as_int() == Some(value)).map(|it| it.name).find(fits).map(String::from)
}
