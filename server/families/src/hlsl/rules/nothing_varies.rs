use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::Builtin;

rule! {
    /// A builtin has several types or shapes, and no argument that takes them.
    ///
    /// The generator writes the same parameters once for each type and shape.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let Args = [FloatTy];
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let Args = [Varying];
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    pub static RULE = "hlsl-nothing-varies", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let varies = builtin.arguments.iter().any(|slot| slot.takes_element() || slot.takes_shape());
    if !varies && builtin.count() > 1 && !cx.is_reported(builtin.record, ()) {
        let (name, count) = (&builtin.name, builtin.count());
        let message = format!("no argument of `{name}` varies, so its {count} overloads have the same parameters");
        cx.mark_reported(builtin.record, [()]);
        cx.report(&RULE, builtin, cx.written(builtin, "Args"), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn shapes_repeat_a_function_too() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"a", "b"> { let Args = [IntTy]; let VaryingVecSizes = [2, 3]; }
            //                                         ^^^^^^^ error: its 3 overloads
            def b : HLSLBuiltin<"b", "b"> { let VaryingTypes = [FloatTy]; let VaryingScalar = 1; }
            "#,
        );
    }
}
