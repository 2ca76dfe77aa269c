use tdlens_syntax::{Safety, rule};

use super::{Case, Mistake};
use crate::dxil::calls::profile::ShaderModel;
use crate::dxil::calls::read::Value;
use crate::dxil::calls::written::Written;
use crate::dxil::types::{Scalar, Type};

rule! {
    /// A call has no opcode of DXIL as its first argument.
    ///
    /// The opcode must be a constant of type `i32`. A number that the table of opcodes lacks may belong to a newer
    /// operation, so it is reported only in a shader model that is older than the table's newest.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %id = call i32 @dx.op.threadId.i32(i32 293, i32 0)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
    /// ```
    pub static RULE = "dxil-call-opcode", Error;
}

pub(super) fn check<'a>(case: &Case<'a>) -> Option<Mistake<'a>> {
    let call = case.call;
    let Some(first) = call.operands.first() else {
        return call.is_count_exact.then(|| Mistake::new(call.name_span, format!("`{}` lacks its opcode", call.name)));
    };
    if let Some((ty, span)) = first.ty.filter(|&(ty, _)| ty != Written::Plain(Type::Scalar(Scalar::I32))) {
        return Some(Mistake::new(span, format!("the first argument must be the opcode, an `i32`, but is `{ty}`")));
    }
    if first.value == Value::Variable && !call.is_declaration {
        return Some(Mistake::new(first.span, "the opcode must be a constant".to_owned()));
    }
    let opcode = call.opcode().filter(|&opcode| case.table.row(opcode).is_none())?;
    let message = if case.table.is_reserved(opcode) {
        format!("opcode {opcode} is reserved, and no operation has it")
    } else if !opcode.is_experimental() && !(0..=0xFFFF).contains(&opcode.number()) {
        format!("{opcode} cannot be an opcode of DXIL")
    } else {
        let newest = case.table.rows().map(|row| row.since).max()?;
        let version = case.targets.iter().filter_map(|it| it.profile.version).find(|&version| version < newest)?;
        format!("{} has no operation with opcode {opcode}", ShaderModel(version))
    };
    Some(Mistake::new(first.span, message).with_fix(case.opcode_fix(Safety::Unsafe)))
}
