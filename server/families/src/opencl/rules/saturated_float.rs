use rustc_hash::FxHashSet;
use tdlens_syntax::rule;

use super::suffix_mismatch;
use crate::opencl::context::Context;

rule! {
    /// A `_sat` conversion to a floating type.
    ///
    /// OpenCL has saturated conversions to integer types only, so no library implements the function.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"convert_float_sat", [Float, Int], Attr.Const>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"convert_int_sat", [Int, Float], Attr.Const>;
    /// ```
    pub static RULE = "opencl-saturated-float", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let is_saturated = |name: &str| {
        let (element, _) = suffix_mismatch::conversion_target(name)?;
        (matches!(element, "float" | "double" | "half") && name.split('_').any(|part| part == "sat")).then_some(())
    };
    let mut origins = FxHashSet::default();
    for (overload, ()) in cx.overloads_named(is_saturated) {
        // The scalar and the vector conversions are usually two statements in one loop.
        if origins.insert(cx.origin(overload.builtin)) {
            cx.report(&RULE, overload.builtin, cx.field(overload.builtin.record, "Name"), || {
                format!("only conversions to integer types saturate, so OpenCL has no `{}`", overload.declaration())
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_one_loop_once() {
        check(
            &RULE,
            r#"
                foreach type = [Int, Float, Half] in foreach sat = ["", "_sat"] in {
                  def : Builtin<"convert_" # type.Name # sat, [type, Int]>;
                //              ^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: has no `float convert_float_sat(int)`
                  def : Builtin<"convert_" # type.Name # 2 # sat # "_rte", [VectorType<type, 2>, VectorType<Int, 2>]>;
                }
            "#,
        );
    }
}
