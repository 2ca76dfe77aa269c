use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::{Builtin, Slot};

rule! {
    /// A 16-bit type in `VaryingShape` gets no guard, or no shader model.
    ///
    /// The generator looks for 16-bit types everywhere but in `VaryingShape`. So a 16-bit integer stands outside
    /// `__HLSL_ENABLE_16_BIT`, where it does not exist, and native `half` is offered before shader model 6.2.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_narrow : HLSLOneArgBuiltin<"narrow", "__builtin_narrow"> {
    ///   let VaryingTypes = [UIntTy];
    ///   let ReturnType = VaryingShape<UInt16Ty>;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_narrow : HLSLOneArgBuiltin<"narrow", "__builtin_narrow"> {
    ///   let VaryingTypes = [UInt16Ty];
    ///   let Args = [VaryingShape<UIntTy>];
    /// }
    /// ```
    pub static RULE = "hlsl-unguarded-type", Warning;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    for (position, slot) in builtin.slots().enumerate() {
        let Slot::VaryingShape(element) = slot else { continue };
        let (overload, lack) = if element.is_16_bit {
            (builtin.overloads().find(|it| !it.is_guarded()), "stand under `__HLSL_ENABLE_16_BIT`")
        } else {
            (builtin.overloads().find(|it| it.shader_model() < element.shader_model()), "ask for shader model 6.2")
        };
        if let Some(overload) = overload.filter(|_| !cx.is_reported(builtin.record, ())) {
            let (declaration, ty) = (overload.declaration(), &element.name);
            let message =
                format!("`{declaration}` does not {lack}, because the generator overlooks `{ty}` in `VaryingShape`");
            let at = cx.slots(builtin).get(position).map_or(cx.record(builtin.record).location(), |it| it.location());
            cx.report(&RULE, builtin, at, message, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn another_type_or_a_shader_model_may_cover_it() {
        check(
            &RULE,
            r#"
            let ReturnType = VaryingShape<HalfTy> in {
            //               ^^^^^^^^^^^^^^^^^^^^ warning: `half a(float)` does not ask for shader model 6.2
              def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [HalfTy, FloatTy]; }
            }
            let ReturnType = VaryingShape<HalfTy>, Availability = SM6_2 in
              def b : HLSLOneArgBuiltin<"b", "b"> { let VaryingTypes = [FloatTy]; }
            let ReturnType = VaryingShape<Int16Ty> in
              def c : HLSLOneArgBuiltin<"c", "b"> { let VaryingTypes = [UInt16Ty]; }
            "#,
        );
    }
}
