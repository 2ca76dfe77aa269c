//! Arithmetic and comparison.

use tdlens_syntax::Operator::{self, *};

use crate::eval::Machine;
use crate::store::Value;

impl Machine<'_> {
    pub(super) fn arithmetic(&mut self, operator: Operator, left: Value, right: Value) -> Option<Value> {
        let (left, right) = (self.store.to_int(left)?, self.store.to_int(right)?);
        let result = match operator {
            Add => left.wrapping_add(right),
            Sub => left.wrapping_sub(right),
            Mul => left.wrapping_mul(right),
            Div if right == 0 => return self.failure(format!("`!div` divides {left} by zero")),
            Div if left.checked_div(right).is_none() => {
                return self.failure(format!("`!div` of {left} by -1 overflows"));
            }
            Div => left / right,
            And => left & right,
            Or => left | right,
            Xor => left ^ right,
            _ if !(0..64).contains(&right) => {
                return self.failure(format!("`!{}` shifts by {right}, which is not from 0 to 63", operator.name()));
            }
            Shl => left << right,
            Sra => left >> right,
            _ => (left as u64 >> right) as i64,
        };
        Some(self.store.int(result))
    }

    pub(super) fn logarithm(&mut self, operand: Value) -> Option<Value> {
        let number = self.store.to_int(operand)?;
        match number.checked_ilog2() {
            Some(logarithm) => Some(self.store.int(logarithm.into())),
            None => self.failure(format!("`!logtwo` needs a positive number, not {number}")),
        }
    }

    pub(super) fn compare(&self, operator: Operator, left: Value, right: Value) -> Option<bool> {
        let store = &self.store;
        let order = (store.to_int(left).and_then(|left| Some(left.cmp(&store.to_int(right)?))))
            .or_else(|| Some(store.as_string(left)?.cmp(store.as_string(right)?)))
            .or_else(|| Some(left.as_record()?.cmp(&right.as_record()?)).filter(|_| matches!(operator, Eq | Ne)))?;
        Some(match operator {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Lt => order.is_lt(),
            Le => order.is_le(),
            Gt => order.is_gt(),
            _ => order.is_ge(),
        })
    }
}
