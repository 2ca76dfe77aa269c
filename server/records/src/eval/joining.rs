//! Evaluates `let append` and `let prepend`.

use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Diagnostic, Operator};

use super::Machine;
use crate::store::{Assignment, FieldDeclaration, Op, Origin, Run, Slot, Type, Value};
use crate::{INVALID_RANGE, TYPE_MISMATCH};

impl Machine<'_> {
    /// Turns a `let append` or `let prepend` into a plain assignment, for a field that currently holds `earlier`.
    pub(super) fn joined(
        &mut self,
        earlier: Slot,
        field: &FieldDeclaration,
        joining: Joining,
        assignment: &Assignment,
    ) -> Assignment {
        let plain = |value| Assignment { value, bits: Run::default(), ..*assignment };
        let word = joining.word();
        if assignment.bits.len() > 0 {
            let message = format!("`let {word}` cannot take a bit range");
            return plain(self.report(Diagnostic::new(&INVALID_RANGE, assignment.location, message)));
        }
        let operator = match field.ty {
            _ if earlier.value == Value::UNSET => return *assignment,
            Type::UNKNOWN => return plain(Value::POISON),
            Type::STRING => Operator::StrConcat,
            Type::DAG => Operator::Con,
            ty if self.store.element_type(ty).is_some() => Operator::ListConcat,
            ty => {
                let (name, ty) = (field.name, self.store.type_name(ty));
                let message = format!("`let {word}` needs a list, string or dag, and `{name}` is `{ty}`");
                let error = Diagnostic::new(&TYPE_MISMATCH, assignment.location, message);
                return plain(self.report(error.with_related(self.store.location(field.origin), "declared here")));
            }
        };
        // llvm-tblgen does not check the type of what is added.
        let parts = joining.ordered(earlier.value, assignment.value);
        let join = |machine: &mut Self| machine.apply(Op::Bang(operator), field.ty, &parts);
        let value = self.with_culprit(assignment.origin, join);
        // A `let ... in` adds to a different value in each record, so each result gets an origin of its own.
        let origin = Origin(self.store.origins.push(self.store.written(assignment.origin)));
        self.store.joins.insert(origin, (earlier.origin, joining));
        Assignment { origin, ..plain(value) }
    }
}
