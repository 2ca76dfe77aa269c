use tdlens_syntax::{Fix, Safety, rule};

use super::{Case, Mistake, here};
use crate::dxil::calls::fit::{Fit, Misfit};
use crate::dxil::calls::read::Value;
use crate::dxil::calls::written::Written;
use crate::dxil::model::Position;
use crate::dxil::types::Type;
use crate::prose::{commas, count};

rule! {
    /// A call differs from its operation in the number or the types of its arguments, or in its result.
    ///
    /// The function type must be that of the overload. The order of the arguments, and their names, are shown on hover.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %value = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i32 1, i32 undef)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %value = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 1, i32 undef)
    /// ```
    pub static RULE = "dxil-call-types", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    if !fit.has_right_arity() {
        return Some(wrong_count(case, fit));
    }
    let (Misfit { position, span, found, wanted }, subject) = (fit.misfit()?, case.subject(fit.row));
    let place = match position {
        Position::Result => format!("the result of {subject}"),
        Position::Argument(index) => format!("`{}` of {subject}", fit.row.arguments[index].name),
    };
    let message = match wanted {
        Some(wanted) => format!("{place} must be `{wanted}`, not `{found}`"),
        None => format!("{place} cannot be `{found}`"),
    };
    let fix = wanted.filter(|&wanted| can_retype(fit, position, wanted));
    let fix = fix.map(|ty| Fix::replace(format!("Change to `{ty}`"), Safety::Unsafe, here(span), ty.to_string()));
    let name = case.call.name;
    Some(Mistake::new(span, message).with_fix(fix).made_by(move |record| {
        record.declarations().iter().filter(|(_, it)| it.name() == name).any(|(_, it)| {
            let ty = if let Position::Argument(index) = position { it.arguments.get(index) } else { Some(&it.result) };
            ty.is_some_and(|&ty| Written::Plain(ty) == found)
        })
    }))
}

fn wrong_count<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Mistake<'a> {
    let (parameters, written) = (&fit.row.arguments, case.call.count.saturating_sub(1));
    let wanted = count(parameters.len(), "argument");
    let mut message = format!("{} takes {wanted} after the opcode, not {written}", case.subject(fit.row));
    if !parameters.is_empty() {
        message += &format!(": {}", commas(parameters.iter().map(|it| format!("`{}`", it.name))));
    }
    Mistake::new(case.call.name_span, message).made_by(move |record| record.arguments.len() == written)
}

/// Whether a fix may change the type at a position. It may in a declaration or a `CHECK` line. In an instruction, a
/// value gets its type from its definition, so only an integer literal that fits the new type can be retyped.
fn can_retype(fit: &Fit<'_>, position: Position, wanted: Written<'_>) -> bool {
    let value = match position {
        Position::Argument(index) => fit.call.arguments(fit.row.arguments.len()).nth(index).map(|it| it.value),
        Position::Result => None,
    };
    match (value, wanted) {
        (Some(Value::Integer(number)), Written::Plain(Type::Scalar(scalar))) => {
            !scalar.is_float() && scalar.bits() > 1 && i128::from(number).abs() < 1 << (scalar.bits() - 1)
        }
        (Some(Value::Integer(_)), _) => false,
        _ => fit.call.is_declaration || fit.call.check_prefix.is_some(),
    }
}
