//! Applies operators to their operands. Start at [`Machine::fold`], which dispatches to one file for each kind of
//! operand. Each function returns `None` if an operand is not known yet, and the call then stays a pending value.

mod dag;
mod list;
mod number;
mod record;
mod regex;
mod string;

use tdlens_syntax::Operator;

use super::Machine;
use super::resolve::Stage;
use crate::FAILED_OPERATION;
use crate::store::{Head, Op, Type, Value};

impl Machine<'_> {
    /// Applies an operator that has just been read.
    pub(super) fn apply(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.apply_asking(op, Type::UNKNOWN, ty, operands)
    }

    pub(super) fn apply_asking(&mut self, op: Op, asked: Type, ty: Type, operands: &[Value]) -> Value {
        let in_record = self.record.is_some() || !self.iterators.is_empty();
        self.apply_at(Stage { in_record, is_final: false }, op, asked, ty, operands)
    }

    /// The result, or else the call itself as a pending value.
    pub(super) fn apply_at(&mut self, stage: Stage, op: Op, asked: Type, ty: Type, operands: &[Value]) -> Value {
        let needed = match op {
            // A concatenation with poison is kept, because the known parts of a def's name tell which names are lost.
            Op::Bang(Operator::StrConcat) => &[],
            Op::Bang(Operator::If) => &operands[..1],
            Op::Bang(Operator::ListSplat) => &operands[1..],
            _ => operands,
        };
        if needed.iter().any(|&operand| self.store.is_poison(operand)) {
            return Value::POISON;
        }
        let folded = self.fold(stage, op, asked, ty, operands);
        folded.unwrap_or_else(|| self.store.intern(Head::Op(op, asked), ty, operands))
    }

    fn fold(&mut self, stage: Stage, op: Op, asked: Type, ty: Type, operands: &[Value]) -> Option<Value> {
        use Operator::*;
        let operand = |position: usize| operands.get(position).copied().unwrap_or(Value::UNSET);
        let (first, second, third) = (operand(0), operand(1), operand(2));
        let operator = match op {
            Op::Element => return self.element(first, second),
            Op::Slice => return self.select(first, second),
            Op::Through => return self.through(first, second),
            Op::Bang(operator) => operator,
        };
        match operator {
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => self.arithmetic(operator, first, second),
            Eq | Ne | Lt | Le | Gt | Ge => self.compare(operator, first, second).map(Value::bit),
            Not => self.store.to_int(first).map(|number| self.truth(number == 0)),
            LogTwo => self.logarithm(first),
            If => self.store.to_int(first).map(|condition| if condition != 0 { second } else { third }),
            Cond => self.cond(operands, ty),
            // A `!switch` is turned into a `!cond` when it is read.
            Switch => None,
            Initialized => (!first.is_pending()).then(|| self.truth(first != Value::UNSET)),
            Size => self.length(first).map(|length| self.store.int(length as i64)),
            Empty => self.length(first).map(|length| self.truth(length == 0)),

            StrConcat => self.concatenate(first, second),
            Interleave => self.interleave(first, second),
            ToLower | ToUpper => self.change_case(operator, first),
            Substr => self.substring(first, second, third),
            Find => self.find(first, second, third),
            Subst => self.subst(first, second, third, ty),
            Repr => self.repr(first),
            Match => self.matches(first, second),

            Head => self.store.as_list(first)?.first().copied(),
            Tail => self.tail(first),
            ListConcat => self.list_concat(first, second),
            ListSplat => self.splat(first, second, ty),
            ListRemove => self.list_remove(first, second),
            ListFlatten => self.flatten(first),
            Range => self.range(first, second, third),
            Foreach if self.store.as_dag(second).is_some() => self.map_dag(stage, first, second, third),
            Foreach => self.map(stage, first, second, third, ty),
            Filter => self.filter(stage, first, second, third, ty),
            Sort => self.sort(stage, first, second, third, ty),
            Foldl => self.foldl(stage, operands),

            Con => self.con(first, second),
            Dag => self.build_dag(first, second, third),
            GetDagOp => self.dag_operator(first, ty),
            GetDagOpName => Some(self.store.as_dag(first)?[1]),
            GetDagArg | GetDagName => self.dag_argument(operator, first, second, ty),
            SetDagOp | SetDagOpName => self.set_dag_operator(operator, first, second),
            SetDagArg | SetDagName => self.set_dag_argument(operator, first, second, third),

            Cast => self.cast(stage, first, ty),
            Isa => self.isa(first, asked).map(|truth| self.truth(truth)),
            Exists => self.exists(stage, first, asked),
            Instances => self.instances(stage, first, asked, ty),
        }
    }

    /// A truth value as an `int`.
    fn truth(&mut self, truth: bool) -> Value {
        self.store.int(truth.into())
    }

    fn length(&self, value: Value) -> Option<usize> {
        let store = &self.store;
        let arguments = || store.as_dag(value).map(|items| items.len() / 2 - 1);
        store.as_list(value).map(<[_]>::len).or_else(|| store.as_string(value).map(<[_]>::len)).or_else(arguments)
    }

    fn cond(&mut self, cases: &[Value], ty: Type) -> Option<Value> {
        for case in cases.chunks(2) {
            if self.store.to_int(case[0])? != 0 {
                return self.store.convert(case[1], ty).or_else(|| self.store.cast(case[1], ty));
            }
        }
        self.failure("`!cond` has no true case")
    }

    fn failure(&mut self, message: impl Into<String>) -> Option<Value> {
        Some(self.fail(&FAILED_OPERATION, message))
    }
}
