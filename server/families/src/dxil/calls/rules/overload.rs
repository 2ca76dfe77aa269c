use tdlens_syntax::rule;

use super::{Case, Mistake};
use crate::dxil::calls::fit::Fit;

rule! {
    /// A call uses an overload that its operation does not have in any version.
    ///
    /// DXC's validator rejects it. Convert the value, or use an operation for that type.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %sine = call double @dx.op.unary.f64(i32 13, double %x)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %sine = call float @dx.op.unary.f32(i32 13, float %x)
    /// ```
    pub static RULE = "dxil-call-overload", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    let mut message = format!("{} has no overload for `{}`", case.subject(fit.row), fit.unsupported_type()?);
    if case.rows().len() == 1 && fit.row.dimensions.len() == 1 {
        message += &format!(", only {}", fit.row.describe_overloads());
        if fit.row.scalars().next().is_some() && !fit.row.vectors().is_empty() {
            message += ", and vectors of 2 to 1024 of them";
        }
    }
    Some(case.mistake_in_name(message))
}
