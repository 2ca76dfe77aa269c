use tdlens_syntax::rule;

use crate::opencl::context::Context;
use crate::opencl::table::ZipFault;

rule! {
    /// The result stands for several types, but for fewer than a parameter.
    ///
    /// A short list of parameter types repeats. A list of results does not: Clang reads past its end.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"length", [FGenType1, FGenTypeN]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"length", [Float, GenTypeFloatVecAndScalar]>;
    /// ```
    pub static RULE = "opencl-short-result", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for signature in &table.signatures {
        let Some(ZipFault::ShortResult { longest }) = signature.fault else { continue };
        let results = table.member_count(table.type_at(signature, 0));
        let (result, parameter) = (cx.type_name(signature, 0), cx.type_name(signature, longest));
        for builtin in cx.users(signature) {
            cx.report(&RULE, builtin, cx.slot(builtin, 0), || {
                format!(
                    "the result `{result}` stands for {results} types but `{parameter}` for {}, so Clang reads out of bounds for `{}`",
                    signature.shapes.len(),
                    table.overload(builtin, results).declaration()
                )
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_the_first_overload_without_a_result() {
        check(
            &RULE,
            r#"
                def : Builtin<"length", [FGenType1, FGenTypeN]>;
                //                       ^^^^^^^^^ error: out of bounds for `float length(float2)`
            "#,
        );
    }

    #[test]
    fn accepts_one_result_for_all() {
        check(
            &RULE,
            r#"
                def : Builtin<"any", [Int, SGenTypeN]>;
            "#,
        );
    }
}
