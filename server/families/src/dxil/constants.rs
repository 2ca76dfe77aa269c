//! Hints and completions for the constant arguments of an operation, such as the `2` in
//! `IntrinSelect<int_dx_wave_reduce_max, [IntrinArgIndex<0>, IntrinArgI8<2>]>`, which DXIL calls `Max`.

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
    /// The named values that DXIL allows for an argument. `None` if the argument need not be constant, or if the record
    /// and DXIL differ in their number of arguments.
    pub fn constant(&self, argument: usize) -> Option<&'static Constant> {
        self.row_of_same_arity()?.constant(argument)
    }

    /// Names the value of a constant argument, as in `op: Max`.
    pub fn constant_label(&self, argument: usize, value: i64) -> Option<String> {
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
    let (text, constant) = (operation.constant_label(argument, value)?, operation.constant(argument)?);
    let location = Text::new(records, operation.origin).trace(Part::Select(lowering.index, argument))?.location();
    let documentation = format!("{}, of {}", code(&text), constant.choices());
    Some(Label { location, text, documentation })
}

/// The values that fit at the cursor in `IntrinSelect<intrinsic, [..., IntrinArgI8<CURSOR`.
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

/// Finds the file's `defvar` for a value of a constant. A `defvar` named `PREFIX_SUFFIX` with that value fits if:
///
/// - `PREFIX` is the operand's name, as in `BarrierMode_...` for `barrierMode`; or
/// - `SUFFIX` is the value's name, as in `WaveOpKind_Max`, and each other value has a `defvar` with the same `PREFIX`.
pub fn variable_for(records: &Records, constant: &Constant, value: i64) -> Option<String> {
    let number = |name: &str| records.globals().find(|it| it.name == name).and_then(|it| it.value.as_int());
    let fits = |name: &&str| {
        let Some((prefix, suffix)) = name.rsplit_once('_') else { return false };
        let names_all =
            || constant.values.iter().all(|&(name, value)| number(&format!("{prefix}_{name}")) == Some(value));
        prefix.eq_ignore_ascii_case(constant.operand) || constant.name(value).as_deref() == Some(suffix) && names_all()
    };
    records.globals().filter(|it| it.value.as_int() == Some(value)).map(|it| it.name).find(fits).map(String::from)
}
