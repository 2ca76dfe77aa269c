use tdlens_syntax::rule;

use super::{Context, missing_shader_model};
use crate::dxil::shader_model;
use crate::hlsl::table::Builtin;

rule! {
    /// A function is available in an earlier shader model than its DXIL operation.
    ///
    /// The operation is the one with the function's name, or that of a group such as `WaveMultiPrefixOp`. A function with a
    /// `Body` or a `DetailFunc` may do without the operation, and is not judged.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_dot4add : HLSLBuiltin<"dot4add_u8packed", "__builtin_dot4add"> {
    ///   let Availability = SM6_2;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_dot4add : HLSLBuiltin<"dot4add_u8packed", "__builtin_dot4add"> {
    ///   let Availability = SM6_4;
    /// }
    /// ```
    pub static RULE = "hlsl-early-shader-model", Warning;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let Some(row) = builtin.operation.as_ref().or(builtin.group_operation.as_ref()) else { return };
    let needed = shader_model(row.since);
    // An operation of DXIL 1.0 sets no minimum, because it also implements functions that are older than DXIL.
    let is_early = needed.minor > 0 && builtin.first_shader_model() < Some(needed);
    if is_early && builtin.is_alias && builtin.count() > 0 && !missing_shader_model::applies(builtin) {
        let has =
            builtin.availability.map_or("has no `Availability`".to_owned(), |it| format!("is available from {it}"));
        let message = format!("`{}` {has}, but {row} needs shader model {needed}", builtin.name);
        cx.report(&RULE, builtin, cx.written(builtin, "Availability"), message, cx.set_shader_model(builtin, needed));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::{check, check_fix};

    #[test]
    fn judges_aliases_by_name_and_by_group() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"dot4add_i8packed", "b">;
            //  ^ warning: DXIL's `Dot4AddI8Packed` needs shader model 6.4
            def b : HLSLBuiltin<"dot4add_u8packed"> { let DetailFunc = "emulate"; }
            let IsConvergent = 1, Availability = SM6_0 in {
            //                                   ^^^^^ warning: DXIL's `WaveMultiPrefixOp` needs shader model 6.5
              def c : HLSLBuiltin<"WaveMultiPrefixSum", "b">;
              def d : HLSLBuiltin<"WavePrefixSum", "b">;
            }
            "#,
        );
    }

    #[test]
    fn raises_it() {
        check_fix(
            &RULE,
            r#"def a : HLSLBuiltin<"dot4add_i8packed", "b"> { let Availability = SM6_0; }"#,
            "SM6_0",
            "SM6_4",
        );
    }
}
