use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::Builtin;
use crate::prose::code_list;

rule! {
    /// A function varies over a signed integer type, and none of its builtins takes the unsigned one.
    ///
    /// A call with an unsigned argument is then converted to another type, or is ambiguous.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_max : HLSLOneArgBuiltin<"max", "__builtin_max"> {
    ///   let VaryingTypes = [IntTy, FloatTy];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_max : HLSLOneArgBuiltin<"max", "__builtin_max"> {
    ///   let VaryingTypes = [IntTy, UIntTy, FloatTy];
    /// }
    /// ```
    pub static RULE = "hlsl-missing-unsigned", Warning;
}

const SIGNED_AND_UNSIGNED: [(&str, &str); 3] = [("int16_t", "uint16_t"), ("int", "uint"), ("int64_t", "uint64_t")];

pub fn check(cx: &mut Context<'_>, builtins: &[&Builtin]) {
    let takes = |builtin: &Builtin, name: &str| builtin.parameter_elements().any(|element| &*element.name == name);
    let varies_over =
        |builtin: &Builtin, name| takes(builtin, name) && builtin.types.iter().any(|it| &*it.name == name);
    let missing = Vec::from_iter(SIGNED_AND_UNSIGNED.into_iter().filter(|&(signed, unsigned)| {
        builtins.iter().any(|it| varies_over(it, signed)) && !builtins.iter().any(|it| takes(it, unsigned))
    }));
    if let Some(builtin) = builtins.iter().find(|it| missing.iter().any(|&(signed, _)| varies_over(it, signed))) {
        let (signed, unsigned): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
        let message = format!("`{}` takes {}, but not {}", builtin.name, code_list(signed), code_list(unsigned));
        cx.report(&RULE, builtin, cx.written(builtin, "VaryingTypes"), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn looks_at_all_builtins_of_a_function() {
        check(
            &RULE,
            r#"
            def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [IntTy, Int64Ty]; }
            //                                                       ^^^^^^^^^^^^^^^^ warning: takes `int64_t`, but not `uint64_t`
            def a2 : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [UIntTy, UInt16Ty]; }
            def b : HLSLBuiltin<"b", "b"> { let Args = [IntTy]; }
            def c : HLSLOneArgBuiltin<"c", "b"> { let VaryingTypes = [IntTy]; }
            def c2 : HLSLOneArgBuiltin<"c", "b">;
            //  ^^ error[hlsl-missing-types]
            "#,
        );
    }
}
