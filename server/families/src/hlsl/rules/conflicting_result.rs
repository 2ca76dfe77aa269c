use tdlens_syntax::rule;

use super::{Context, duplicate_overload};
use crate::hlsl::table::Builtin;

rule! {
    /// Two overloads differ only in their result.
    ///
    /// The generated header does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sign : HLSLOneArgBuiltin<"sign", "__builtin_sign"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// def hlsl_sign_int : HLSLOneArgBuiltin<"sign", "__builtin_sign"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let ReturnType = VaryingShape<IntTy>;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sign : HLSLOneArgBuiltin<"sign", "__builtin_sign"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let ReturnType = VaryingShape<IntTy>;
    /// }
    /// ```
    pub static RULE = "hlsl-conflicting-result", Error;
}

pub fn check(cx: &mut Context<'_>, builtins: &[&Builtin]) {
    for (earlier, later) in duplicate_overload::pairs(builtins, |one, other| one.result() != other.result()) {
        let message = format!("`{}` differs from `{}` only in its result", later.declaration(), earlier.declaration());
        duplicate_overload::report(cx, &RULE, (earlier, later), message);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn sees_it_within_one_builtin() {
        check(
            &RULE,
            r#"
            let Args = [VaryingShape<IntTy>] in
            def a : HLSLOneArgBuiltin<"a", "b"> { let VaryingTypes = [HalfTy, FloatTy]; }
            //                                                       ^^^^^^^^^^^^^^^^^ error: `float a(int)` differs from `half a(int)`
            "#,
        );
    }
}
