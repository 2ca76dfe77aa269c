//! Describes a result or argument whose type differs between a record and DXIL's table.

use super::model::{Operation, Position};
use super::overload::Overload;
use super::pattern::Pattern;
use super::row::Row;
use super::types::Type;

pub struct Difference {
    pub position: Position,
    pub pattern: Pattern,
    /// The overload in which the two types differ.
    pub overload: Overload,
    pub found: Type,
    pub wanted: Type,
}

impl Difference {
    pub fn message(&self, operation: &Operation, row: &Row) -> String {
        let Difference { position, overload, found, wanted, .. } = *self;
        let name = match position {
            Position::Argument(index) => format!(" ({})", row.arguments[index].name),
            Position::Result => String::new(),
        };
        let function = operation.function_name(overload);
        let mut message =
            format!("in `{function}`, {position}{name} of `{}` is `{found}`, but {row} has `{wanted}`", operation.name);
        for lowering in &operation.lowerings {
            if let Some(misfit) = lowering.misfits(operation, overload).iter().find(|it| it.position == position) {
                message += &format!(", and the intrinsic `{}` {}", lowering.intrinsic.name, misfit.clause());
                break;
            }
        }
        message
    }
}
