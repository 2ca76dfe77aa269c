//! What DXIL demands of operations beyond their types: constant operands, and convergence.

use std::sync::LazyLock;

use super::opcode::Opcode;
use super::row::Row;
use crate::prose::{code_list, commas};

/// The constant operands. The data comes from the operation database of Microsoft's DirectXShaderCompiler.
static CONSTANTS: LazyLock<Vec<Constant>> =
    LazyLock::new(|| include_str!("dxil-operands.tsv").lines().skip(1).filter_map(Constant::parse).collect());

/// The operations that take derivatives. They compare neighbouring pixels, so it matters which lanes reach them
/// together.
const TAKE_DERIVATIVES: [&str; 11] = [
    "CalculateLOD",
    "DerivCoarseX",
    "DerivCoarseY",
    "DerivFineX",
    "DerivFineY",
    "Sample",
    "SampleBias",
    "SampleCmp",
    "SampleCmpBias",
    "WriteSamplerFeedback",
    "WriteSamplerFeedbackBias",
];

/// The one barrier flag that is not a fence, and the two fences that exclude each other.
const SYNC_FLAG: &str = "SyncThreadGroup";
const EXCLUSIVE_FENCES: [&str; 2] = ["UAVFenceGlobal", "UAVFenceThreadGroup"];

/// An operand that must be a constant.
pub struct Constant {
    opcode: Opcode,
    pub operand: &'static str,
    pub is_flags: bool,
    /// The named values or flags. Empty if the operand may be any number.
    pub values: Vec<(&'static str, i64)>,
}

impl Row {
    pub fn constant(&self, argument: usize) -> Option<&'static Constant> {
        let name = &self.arguments.get(argument)?.name;
        CONSTANTS.iter().find(|it| it.opcode == self.opcode && it.operand == name)
    }
}

/// Whether the operations of a class work across the lanes of a wave or a quad.
pub fn is_across_lanes(class: &str) -> bool {
    class.starts_with("wave") || class.starts_with("quad")
}

/// Why the intrinsics of an operation must be convergent, worded to follow the operation's name in a message.
pub fn convergence(class: &str, row: Option<&Row>) -> Option<String> {
    let kind = ["wave", "quad", "barrier"].into_iter().find(|kind| class.starts_with(kind));
    let takes_derivatives = row.is_some_and(|row| TAKE_DERIVATIVES.contains(&row.name.as_str()));
    kind.map(|kind| format!("is a {kind} operation")).or(takes_derivatives.then(|| "takes derivatives".to_owned()))
}

impl Constant {
    fn parse(line: &'static str) -> Option<Constant> {
        let cells: Vec<_> = line.split('\t').collect();
        let value = |text: &'static str| text.split_once('=').and_then(|(name, it)| Some((name, it.parse().ok()?)));
        let values = cells.get(4).into_iter().flat_map(|cell| cell.split_whitespace()).filter_map(value).collect();
        let [opcode, _, operand, kind, ..] = cells[..] else { return None };
        Some(Constant { opcode: opcode.parse().ok()?, operand, is_flags: kind == "flags", values })
    }

    pub fn is_enum(&self) -> bool {
        !self.is_flags && !self.values.is_empty()
    }

    fn flags_in(&self, value: i64) -> impl Iterator<Item = (&'static str, i64)> {
        self.values.iter().copied().filter(move |(_, flag)| value & flag != 0)
    }

    /// The name of a value, such as `Max` or `SyncThreadGroup | TGSMFence`. `None` for a value without a name.
    pub fn name(&self, value: i64) -> Option<String> {
        if !self.is_flags {
            return self.values.iter().find(|&&(_, known)| known == value).map(|&(name, _)| name.to_owned());
        }
        let (names, flags): (Vec<_>, Vec<_>) = self.flags_in(value).unzip();
        (value != 0 && flags.iter().sum::<i64>() == value).then(|| names.join(" | "))
    }

    /// What is wrong with a value, worded to follow "which" in a message. `None` for a valid value.
    pub fn objection_to(&self, value: i64) -> Option<String> {
        let has = |name: &str| self.flags_in(value).any(|(flag, _)| flag == name);
        let is_barrier = self.values.iter().any(|&(name, _)| name == SYNC_FLAG);
        if self.values.is_empty() {
            None
        } else if self.name(value).is_none() && !(self.is_flags && value == 0) {
            Some(format!("is {} {}", if self.is_flags { "no union of" } else { "none of" }, self.choices()))
        } else if is_barrier && self.flags_in(value).all(|(flag, _)| flag == SYNC_FLAG) {
            Some("has no fence, and a barrier needs one".to_owned())
        } else {
            (is_barrier && EXCLUSIVE_FENCES.into_iter().all(has))
                .then(|| format!("has both {}", code_list(EXCLUSIVE_FENCES)))
        }
    }

    /// Lists the named values for a message: "`Sum` = 0, `Product` = 1".
    pub fn choices(&self) -> String {
        commas(self.values.iter().map(|(name, value)| format!("`{name}` = {value}")))
    }

    /// The valid values. For flags, these are all the unions that are allowed.
    pub fn allowed(&self) -> impl Iterator<Item = i64> {
        let last =
            self.values.iter().fold(0, |last, &(_, value)| if self.is_flags { last | value } else { last.max(value) });
        (0..=last).filter(|&value| self.objection_to(value).is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::super::DxilTable;
    use super::*;

    #[test]
    fn every_fact_is_about_an_operation_of_the_table() {
        let table = DxilTable::built_in();
        let found = table.rows().flat_map(|row| (0..row.arguments.len()).filter_map(|index| row.constant(index)));
        assert_eq!(found.count(), include_str!("dxil-operands.tsv").lines().count() - 1);
        assert!(TAKE_DERIVATIVES.iter().all(|name| table.rows().any(|row| row.name == *name)));
    }
}
