use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::overloads::distinct_refusals;

rule! {
    /// A builtin is too large to expand, so it is neither listed nor checked.
    ///
    /// A builtin may have 32 types in its signature and stand for 4,096 overloads, and a table for 100,000. In LLVM 24 the
    /// largest builtin stands for 200, and the table for 4,242.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sum : HLSLBuiltin<"sum", "__builtin_sum"> {
    ///   let Args = !listsplat(IntTy, 100);
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sum : HLSLBuiltin<"sum", "__builtin_sum"> {
    ///   let Args = !listsplat(FloatTy, 3);
    /// }
    /// ```
    pub static RULE = "hlsl-expansion-limit", Error;
}

pub fn check(cx: &mut Context<'_>) {
    for (id, excess) in distinct_refusals(cx.records, &cx.model.refused) {
        cx.add(id, Diagnostic::new(&RULE, cx.record(id).location(), excess.to_string()));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn refuses_a_huge_product_and_the_rest_of_a_huge_table() {
        check(
            &RULE,
            r#"
            let VaryingTypes = !listsplat(IntTy, 20000), VaryingVecSizes = !listsplat(2, 20000) in
            def a : HLSLBuiltin<"a", "b">;
            //  ^ error: stands for 400000000 overloads; the limit is 4096
            defvar Many = !foreach(n, !range(1000), HLSLType<"t" # n>);
            let VaryingTypes = Many in foreach n = 0...29 in
            def b#n : HLSLOneArgBuiltin<"b" # n, "b">;
            //  ^ error: past the limit of 100000
            "#,
        );
    }
}
