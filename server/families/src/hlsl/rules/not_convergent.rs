use tdlens_syntax::rule;

use super::Context;
use crate::dxil::convergence;
use crate::hlsl::operation::lane_group;
use crate::hlsl::table::Builtin;

rule! {
    /// A wave, quad or barrier function lacks `IsConvergent`.
    ///
    /// What such a function does depends on which lanes reach it together, and its prototype should say so. The rule goes by
    /// the function's name, and by the DXIL operation of that name.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sync : HLSLBuiltin<"GroupMemoryBarrier", "__builtin_sync">;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sync : HLSLBuiltin<"GroupMemoryBarrier", "__builtin_sync"> {
    ///   let IsConvergent = 1;
    /// }
    /// ```
    pub static RULE = "hlsl-not-convergent", Warning;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let kind = lane_group(&builtin.name).or(builtin.name.contains("MemoryBarrier").then_some("barrier"));
    let of_operation = || {
        let row = builtin.operation.as_deref()?;
        Some(format!("has the name of {row}, which {}", convergence(&row.class, Some(row))?))
    };
    let reason = kind.map(|kind| format!("is a {kind} function")).or_else(of_operation);
    if let Some(reason) = reason.filter(|_| !builtin.is_convergent) {
        let message = format!("`{}` {reason}, but lacks `IsConvergent`", builtin.name);
        cx.report(&RULE, builtin, cx.written(builtin, "IsConvergent"), message, cx.set(builtin, "IsConvergent", "1"));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::{check, check_fix};

    #[test]
    fn goes_by_the_name_and_the_operation() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"QuadAny", "b"> { let Availability = SM6_0; }
            //  ^ warning: is a quad function
            def b : HLSLBuiltin<"Barrier", "b">;
            //  ^ warning: has the name of DXIL's `Barrier`
            def c : HLSLBuiltin<"Quadratic", "b">;
            "#,
        );
    }

    #[test]
    fn sets_the_bit() {
        check_fix(&RULE, r#"def a : HLSLBuiltin<"AllMemoryBarrier", "b"> { let IsConvergent = 0; }"#, "= 0", "= 1");
    }
}
