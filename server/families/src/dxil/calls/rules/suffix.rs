use tdlens_syntax::{Safety, rule};

use super::{Case, Mistake};
use crate::dxil::calls::fit::Fit;
use crate::dxil::types::Type;

rule! {
    /// The name of a function lacks the suffix of its overload, or has another.
    ///
    /// DXC's validator works the overload out from the types, and knows the function only under that name. The suffix
    /// is there even if the operation has only one overload. It follows the overloaded type, which need not be the
    /// result.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %inf = call i1 @dx.op.isSpecialFloat.i1(i32 9, float %x)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %inf = call i1 @dx.op.isSpecialFloat.f32(i32 9, float %x)
    /// ```
    pub static RULE = "dxil-call-suffix", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    let (row, call) = (fit.row, case.call);
    let (class, suffix) = call.class_and_suffix();
    if class != row.class || fit.unsupported_type().is_some() {
        return None;
    }
    let start = match call.opcode() {
        Some(opcode) => format!("opcode {opcode} is `{}`, whose function", row.name),
        None => format!("for these types, the function of {}", case.subject(row)),
    };
    let Some(function) = fit.function() else {
        // The overload is unknown. A struct's suffix can be any name, but any other valid suffix would have been
        // recognised.
        let takes_struct =
            row.dimensions.iter().flatten().any(|it| matches!(it.item, Type::OwnStruct | Type::OwnStructPointer));
        let is_wrong = call.is_name_complete && (suffix.is_none() || !takes_struct);
        let example = || row.declaration(row.main_overloads()[0].item).name();
        return is_wrong
            .then(|| case.mistake_in_name(format!("{start} ends with its overload, as `{}` does", example())));
    };
    if function == call.name || !call.is_name_complete && function.starts_with(call.name) {
        return None;
    }
    // In real code other instructions depend on the types, so the suffix is the likelier mistake. In a pattern, a type
    // is as easily mistyped as the suffix.
    let safety = if call.check_prefix.is_some() && fit.is_tied_with_name() { Safety::Guess } else { Safety::Unsafe };
    let fix = call.is_name_complete.then(|| case.functions.rename(call, &function, safety)).flatten();
    Some(case.mistake_in_name(format!("{start} is `{function}`")).with_fix(fix))
}
