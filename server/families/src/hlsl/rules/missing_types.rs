use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::{Builtin, Slot};

rule! {
    /// A builtin uses `Varying` or `VaryingElemType`, and has no `VaryingTypes`.
    ///
    /// The generator writes prototypes with empty type names.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin">;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    pub static RULE = "hlsl-missing-types", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    if builtin.types.is_empty() && builtin.slots().any(Slot::takes_element) {
        let message = format!("`{}` has a varying type, but `VaryingTypes` is empty", builtin.name);
        cx.mark_reported(builtin.record, [()]);
        cx.report(&RULE, builtin, cx.written(builtin, "VaryingTypes"), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn a_shape_alone_needs_no_types() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"a", "b"> { let ReturnType = VaryingElemType; let VaryingTypes = []; }
            //                                                                                   ^^ error: is empty
            def b : HLSLBuiltin<"b", "b"> { let Args = [VaryingShape<FloatTy>]; let VaryingVecSizes = [2]; }
            "#,
        );
    }
}
