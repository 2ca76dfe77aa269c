use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::Builtin;

rule! {
    /// A builtin has `VaryingTypes` and no shape, so it declares nothing.
    ///
    /// The shapes are `VaryingScalar`, `VaryingVecSizes`, `VaryingLongVector` and `VaryingMatDims`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_clip : HLSLBuiltin<"clip", "__builtin_clip"> {
    ///   let Args = [Varying];
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_clip : HLSLBuiltin<"clip", "__builtin_clip"> {
    ///   let Args = [Varying];
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let VaryingScalar = 1;
    /// }
    /// ```
    pub static RULE = "hlsl-missing-shape", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    if builtin.shapes.is_empty() {
        let message = format!(
            "`{}` gets no overload here: set `VaryingScalar`, `VaryingVecSizes`, `VaryingLongVector` or `VaryingMatDims`",
            builtin.name
        );
        cx.mark_reported(builtin.record, [()]);
        cx.report(&RULE, builtin, cx.written(builtin, "VaryingVecSizes"), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn any_shape_will_do() {
        check(
            &RULE,
            r#"
            let Args = [Varying], VaryingTypes = [FloatTy] in {
              def a : HLSLBuiltin<"a", "b">;
            //    ^ error: gets no overload
              def b : HLSLBuiltin<"b", "b"> { let VaryingLongVector = 1; }
            }
            "#,
        );
    }
}
