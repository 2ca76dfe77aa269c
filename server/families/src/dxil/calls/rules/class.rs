use tdlens_syntax::{Safety, rule};

use super::{Case, Mistake};
use crate::dxil::calls::fit::Fit;

rule! {
    /// A call's `dx.op` function belongs to another operation class than its opcode.
    ///
    /// The types of the call tell whether the name or the opcode is the mistake. If they suit both, an editor offers
    /// both changes, and `--fix` makes neither.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %max = call float @dx.op.unary.f32(i32 35, float %a, float %b)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %max = call float @dx.op.binary.f32(i32 35, float %a, float %b)
    /// ```
    pub static RULE = "dxil-call-class", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    let (row, call) = (fit.row, case.call);
    let (class, suffix) = call.class_and_suffix();
    // A `CHECK` line may give only the start of a name.
    let is_class_complete = call.is_name_complete || suffix.is_some();
    if class == row.class || !is_class_complete && row.class.starts_with(class) {
        return None;
    }
    let (function, rivals) = (fit.function().filter(|_| fit.is_sound()), case.rivals());
    let start = format!("opcode {} is `{}`", row.opcode, row.name);
    if !fit.is_sound() && !rivals.is_empty() {
        let mut message = format!("{start}, of class `{}`, but the function is of class `{class}`", row.class);
        if let [rival] = rivals[..] {
            message += &format!(", which has opcode {}", rival.opcode);
        }
        let mistake = Mistake { span: call.operands.first()?.span, ..case.mistake_in_name(message) };
        return Some(mistake.with_fix(case.opcode_fix(Safety::Unsafe)));
    }
    let message = match &function {
        Some(function) => format!("{start}, whose function is `{function}`"),
        None => format!("{start}, whose class is `{}`", row.class),
    };
    let safety = if rivals.is_empty() { Safety::Unsafe } else { Safety::Guess };
    let rename = function.filter(|_| call.is_name_complete).and_then(|name| case.functions.rename(call, &name, safety));
    Some(case.mistake_in_name(message).with_fix(rename).with_fix(case.opcode_fix(Safety::Guess)))
}
