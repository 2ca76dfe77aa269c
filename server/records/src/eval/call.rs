//! Reads operator calls, and checks the types of each operator's operands and result.

use tdlens_syntax::ast::Call;
use tdlens_syntax::{Diagnostic, Fix, NEWER_SYNTAX, Operator, Safety, TableGenVersion};

use super::Machine;
use super::operands::Operands;
use crate::store::{Op, Type, Value, Values};
use crate::{INVALID_OPERANDS, REMOVED_OPERATOR, TYPE_MISMATCH, UNKNOWN_NAME};

impl Machine<'_> {
    pub(super) fn call(&mut self, call: &Call, expected: Option<Type>) -> Value {
        let Some(operator) = call.operator.or_else(|| self.unknown_operator(call)) else {
            // An unknown operator may bind variables of its own, so its operands cannot be checked.
            self.quietly(|machine| {
                call.operands.iter().for_each(|operand| _ = machine.value(operand, Some(Type::UNKNOWN)))
            });
            return Value::POISON;
        };
        let mut operands = Operands { machine: self, call, operator, expected, values: Values::new() };
        let result = operands.header().and_then(|asked| operands.read(asked));
        if operator.declares_variables() {
            let was_quiet = std::mem::replace(&mut operands.machine.is_quiet, true);
            operands.skip_rest();
            operands.machine.is_quiet = was_quiet;
        }
        operands.skip_rest();
        result.unwrap_or(Value::POISON)
    }

    /// Handles an operator name that the parser does not know. Returns the replacement of a removed operator. Reports
    /// the name unless the root's version may still have it.
    fn unknown_operator(&mut self, call: &Call) -> Option<Operator> {
        let (name, location) = (call.name.symbol.as_str(), self.at(call.name.span));
        let change = |to: &str, safety| Fix::replace(format!("Change to `!{to}`"), safety, location, format!("!{to}"));
        let replacement = match name {
            "getop" => Some(Operator::GetDagOp),
            "setop" => Some(Operator::SetDagOp),
            _ => None,
        };
        if replacement.is_some() && self.unit.flags().version.is_none_or(TableGenVersion::has_getop_and_setop) {
            return replacement;
        }
        let nearest = self
            .nearest(name, |_, nearest| Operator::ALL.iter().for_each(|known| nearest.offer(known.name().as_bytes())));
        if let Some(new) = replacement.map(Operator::name) {
            let message = format!("`!{name}` has been removed; `!{new}` replaces it");
            self.report(Diagnostic::new(&REMOVED_OPERATOR, location, message).with_fix(change(new, Safety::Safe)));
        } else if let Some(known) = nearest {
            let message = format!("unknown operator `!{name}`; did you mean `!{known}`?");
            self.report(Diagnostic::new(&UNKNOWN_NAME, location, message).with_fix(change(&known, Safety::Guess)));
        } else {
            let newest = TableGenVersion::NEWEST;
            let message =
                format!("there is no `!{name}` up to {newest}; if a later version has it, its result is not checked");
            if self.is_new_message(None, &message) {
                self.error(&NEWER_SYNTAX, call.name.span, message);
            }
        }
        replacement
    }
}

impl Operands<'_, '_> {
    /// Reads the operands and applies the operator. `asked` is the type written in `<>`.
    fn read(&mut self, asked: Type) -> Option<Value> {
        use Operator::*;
        match self.operator {
            Cast => self.unchecked(asked),
            Repr | ToLower | ToUpper | GetDagOpName => self.unchecked(Type::STRING),
            Not | LogTwo | Initialized => self.unchecked(Type::INT),
            GetDagOp => self.dag_operator(asked),
            Size | Empty => self.measure(),
            Head | Tail | ListFlatten => self.list_part(),
            Isa | Exists | Instances => self.type_query(asked),
            Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => self.uniform(Type::INT, Type::INT),
            StrConcat => self.uniform(Type::STRING, Type::STRING),
            Match => self.uniform(Type::STRING, Type::BIT),
            Con => self.uniform(Type::DAG, Type::DAG),
            Eq | Ne | Lt | Le | Gt | Ge => self.comparison(),
            ListConcat | ListRemove => self.lists(),
            ListSplat => self.splat(),
            Interleave => self.interleave(),
            Range => self.range(),
            Substr | Find => self.search(),
            GetDagArg => self.dag_access(asked),
            GetDagName => self.dag_access(Type::STRING),
            SetDagOp | SetDagOpName => self.dag_access(Type::DAG),
            SetDagArg | SetDagName => self.dag_update(),
            Dag => self.dag(),
            Subst => self.subst(),
            If | Cond => self.choice(),
            Switch => self.switch(),
            Foreach | Filter | Sort => self.map(),
            Foldl => self.foldl(),
        }
    }

    /// Reads one operand without checking its type. With an operand of the wrong type, the call stays unresolved.
    fn unchecked(&mut self, result: Type) -> Option<Value> {
        self.any(None);
        self.apply(result)
    }

    fn dag_operator(&mut self, asked: Type) -> Option<Value> {
        let Some(written) = &self.call.ty else { return self.unchecked(Type::ANY_RECORD) };
        if self.machine.store.classes_of(asked).is_none() {
            let message = "the operator of a dag is a record, so its type is a class";
            return self.error(&TYPE_MISMATCH, written.span, message);
        }
        self.unchecked(asked)
    }

    fn measure(&mut self) -> Option<Value> {
        self.such_that(None, "a list, string or dag", |machine, ty| {
            ty.filter(|&ty| matches!(ty, Type::STRING | Type::DAG) || machine.store.element_type(ty).is_some())
        })?;
        self.apply(Type::INT)
    }

    fn list_part(&mut self) -> Option<Value> {
        let (ty, mut element) = self.list(None)?;
        let store = &mut *self.machine.store;
        let flat = if store.element_type(element).is_some() { element } else { ty };
        if let Some(elements) = store.as_list(self.values[0]) {
            let Some(first) = elements.first().and_then(|&first| store.type_of(first)) else {
                return self.refuse(0, "a list with a first element");
            };
            element = first;
        }
        let result = match self.operator {
            Operator::Head => element,
            Operator::Tail => store.list_type(element),
            _ => flat,
        };
        self.apply(result)
    }

    fn type_query(&mut self, asked: Type) -> Option<Value> {
        match self.operator {
            Operator::Isa => _ = self.any(None),
            _ if self.has_more() => self.exactly(Type::STRING, false)?,
            _ => self.values.push(self.machine.store.string(b".*", false)),
        }
        let result = if self.operator == Operator::Instances { self.machine.store.list_type(asked) } else { Type::INT };
        Some(self.machine.apply_asking(Op::Bang(self.operator), asked, result, &self.values))
    }

    fn uniform(&mut self, operand: Type, result: Type) -> Option<Value> {
        self.yields(result)?;
        while self.has_more() {
            self.like(operand)?;
        }
        Some(self.nest(result))
    }

    /// `!add(a, b, c)` is `!add(a, !add(b, c))`.
    fn nest(&mut self, ty: Type) -> Value {
        let op = Op::Bang(self.operator);
        let nested = self.values.iter().rev().copied().reduce(|right, left| self.machine.apply(op, ty, &[left, right]));
        nested.unwrap_or(Value::POISON)
    }

    fn comparison(&mut self) -> Option<Value> {
        self.yields(Type::BIT)?;
        let takes_records = matches!(self.operator, Operator::Eq | Operator::Ne);
        let wanted = if takes_records { "a number, string or record" } else { "a number or string" };
        let left = self.such_that(None, wanted, |machine, ty| {
            let is_record = |ty| takes_records && machine.store.classes_of(ty).is_some();
            ty.filter(|&ty| ty == Type::STRING || machine.store.converts(ty, Type::INT) || is_record(ty))
        })?;
        self.like(left)?;
        self.apply(Type::BIT)
    }

    fn lists(&mut self) -> Option<Value> {
        let mut ty = match self.expected {
            Some(expected) => self.like(expected)?,
            None => self.list(None)?.0,
        };
        while self.has_more() {
            ty = self.like(ty)?;
        }
        Some(self.nest(ty))
    }

    fn splat(&mut self) -> Option<Value> {
        let element = self.typed(None)?;
        let ty = self.machine.store.list_type(element);
        let expected_element = self.expected.and_then(|expected| self.machine.store.element_type(expected));
        if let Some(expected) = expected_element.filter(|&expected| !self.machine.store.converts(element, expected)) {
            // As in a written list, only the element is wrong.
            self.values[0] = self.machine.mismatch(self.location(0), expected, self.values[0]);
            self.exactly(Type::INT, false)?;
            return self.apply(self.expected?);
        }
        self.yields(ty)?;
        self.exactly(Type::INT, false)?;
        self.apply(ty)
    }

    fn interleave(&mut self) -> Option<Value> {
        self.yields(Type::STRING)?;
        self.such_that(None, "a list of strings or numbers", |machine, ty| {
            ty.filter(|&ty| ty == Type::STRING_LIST || machine.store.converts(ty, Type::INT_LIST))
        })?;
        self.exactly(Type::STRING, false)?;
        self.apply(Type::STRING)
    }

    fn range(&mut self) -> Option<Value> {
        // llvm-tblgen does not look at the expected type here, and an empty range converts to any list.
        let first = self.such_that(None, "`int` or a list", |machine, ty| {
            ty.filter(|&ty| ty == Type::INT || machine.store.element_type(ty).is_some())
        })?;
        if first != Type::INT && self.has_more() {
            let message = "`!range` of a list takes no other operand";
            return self.error(&INVALID_OPERANDS, self.call.operands[1].span, message);
        }
        while self.has_more() {
            self.exactly(Type::INT, false)?;
        }
        let [zero, one] = [0, 1].map(|number| self.machine.store.int(number));
        let operands = match self.values[..] {
            [list] if first != Type::INT => {
                [zero, self.machine.apply(Op::Bang(Operator::Size), Type::INT, &[list]), one]
            }
            [end] => [zero, end, one],
            [start, end] => [start, end, one],
            _ => return self.apply(Type::INT_LIST),
        };
        Some(self.machine.apply(Op::Bang(Operator::Range), Type::INT_LIST, &operands))
    }

    fn search(&mut self) -> Option<Value> {
        let (result, second, default) = match self.operator {
            Operator::Substr => (Type::STRING, Type::INT, i64::MAX),
            _ => (Type::INT, Type::STRING, 0),
        };
        self.yields(result)?;
        self.exactly(Type::STRING, true)?;
        self.exactly(second, true)?;
        if self.has_more() {
            self.exactly(Type::INT, true)?;
        } else {
            self.values.push(self.machine.store.int(default));
        }
        self.apply(result)
    }

    fn dag_access(&mut self, result: Type) -> Option<Value> {
        self.yields(result)?;
        self.like(Type::DAG)?;
        match self.operator {
            Operator::GetDagName => self.like(Type::INT),
            Operator::SetDagOp => self.like(Type::ANY_RECORD),
            Operator::SetDagOpName => self.like(Type::STRING),
            _ => self.such_that(None, "an index or a name", |machine, ty| {
                ty.filter(|&ty| ty == Type::STRING || machine.store.converts(ty, Type::INT))
            }),
        }?;
        self.apply(result)
    }

    fn dag_update(&mut self) -> Option<Value> {
        self.any(None);
        self.such_that(None, "an index or a name", |_, ty| ty.filter(|&ty| matches!(ty, Type::INT | Type::STRING)))?;
        match self.operator {
            Operator::SetDagName => self.exactly(Type::STRING, true)?,
            _ => _ = self.any(None),
        }
        self.apply(Type::DAG)
    }

    fn dag(&mut self) -> Option<Value> {
        self.any(None);
        self.such_that(None, "a list or `?`", |machine, ty| {
            ty.is_none_or(|ty| machine.store.element_type(ty).is_some()).then_some(())
        })?;
        self.exactly(Type::STRING_LIST, self.values[1] != Value::UNSET)?;
        self.apply(Type::DAG)
    }

    fn subst(&mut self) -> Option<Value> {
        self.any(None);
        self.any(self.expected);
        let ty = self.typed(self.expected)?;
        self.apply(ty)
    }
}
