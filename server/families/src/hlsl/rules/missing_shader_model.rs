use tdlens_syntax::rule;

use super::Context;
use crate::Version;
use crate::dxil::shader_model;
use crate::hlsl::operation::lane_group;
use crate::hlsl::table::Builtin;

rule! {
    /// A wave or quad function does not ask for shader model 6.0 or later.
    ///
    /// These functions came with shader model 6.0. Without `Availability`, the header offers them to every shader model.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_across : HLSLOneArgBuiltin<"QuadReadAcrossX", "__builtin_across"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let IsConvergent = 1;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_across : HLSLOneArgBuiltin<"QuadReadAcrossX", "__builtin_across"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let IsConvergent = 1;
    ///   let Availability = SM6_0;
    /// }
    /// ```
    pub static RULE = "hlsl-missing-shader-model", Warning;
}

const FIRST_WITH_WAVES: Version = Version::new(6, 0);

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let Some(kind) = lane_group(&builtin.name).filter(|_| applies(builtin)) else { return };
    let operation = builtin.operation.as_ref().or(builtin.group_operation.as_ref());
    let needed = operation.map_or(FIRST_WITH_WAVES, |row| shader_model(row.since));
    let has = builtin.availability.map_or("has no `Availability`".to_owned(), |it| format!("is available from {it}"));
    let message = format!("`{}` is a {kind} function and needs shader model {needed}, but {has}", builtin.name);
    cx.report(&RULE, builtin, cx.written(builtin, "Availability"), message, cx.set_shader_model(builtin, needed));
}

pub fn applies(builtin: &Builtin) -> bool {
    lane_group(&builtin.name).is_some() && builtin.first_shader_model() < Some(FIRST_WITH_WAVES)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::{check, check_fix};

    #[test]
    fn a_16_bit_integer_brings_its_own() {
        check(
            &RULE,
            r#"
            let IsConvergent = 1 in {
              def a : HLSLOneArgBuiltin<"WaveActiveSum", "b"> { let VaryingTypes = [HalfTy]; }
            //    ^ warning: needs shader model 6.0
              def b : HLSLOneArgBuiltin<"WaveActiveSum", "b"> { let VaryingTypes = [UInt16Ty]; }
            }
            "#,
        );
    }

    #[test]
    fn takes_the_shader_model_of_the_group() {
        check_fix(
            &RULE,
            r#"def a : HLSLBuiltin<"WaveMultiPrefixSum", "b"> { let IsConvergent = 1; }"#,
            "1;",
            "1; let Availability = SM6_5;",
        );
    }
}
