use tdlens_syntax::rule;

use super::Context;
use super::conflicting_implementations::FIELDS;
use crate::hlsl::table::Builtin;
use crate::query;

rule! {
    /// A builtin has no `Builtin`, `Body` or `DetailFunc`.
    ///
    /// The generator writes an alias of nothing, which does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_abort : HLSLBuiltin<"abort">;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_abort : HLSLBuiltin<"abort", "__builtin_abort">;
    /// ```
    pub static RULE = "hlsl-missing-implementation", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let record = cx.record(builtin.record);
    if FIELDS.into_iter().all(|field| query::text(record, field).is_empty()) {
        let message = format!("`{}` needs a `Builtin`, a `Body` or a `DetailFunc`", builtin.name);
        cx.report(&RULE, builtin, record.location(), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn any_of_the_three_will_do() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"a">;
            //  ^ error: needs a `Builtin`
            def b : HLSLBuiltin<"b"> { let DetailFunc = "d"; }
            "#,
        );
    }
}
