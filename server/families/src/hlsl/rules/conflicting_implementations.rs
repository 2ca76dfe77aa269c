use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::table::Builtin;
use crate::prose::code_list;
use crate::query;

rule! {
    /// A builtin has more than one of `DetailFunc`, `Body` and `Builtin`.
    ///
    /// The generator takes the first of the three in that order, and drops the others.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    ///   let Body = "return p0;";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy];
    /// }
    /// ```
    pub static RULE = "hlsl-conflicting-implementations", Error;
}

/// The fields that implement a builtin. The generator uses the first that is set.
pub const FIELDS: [&str; 3] = ["DetailFunc", "Body", "Builtin"];

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let record = cx.record(builtin.record);
    let set: Vec<&str> = FIELDS.into_iter().filter(|field| !query::text(record, field).is_empty()).collect();
    if let [winner, _, ..] = set[..] {
        let message =
            format!("`{}` has a `{winner}`, so the generator drops its {}", builtin.name, code_list(&set[1..]));
        cx.report(&RULE, builtin, cx.written(builtin, winner), message, None);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn names_what_is_dropped() {
        check(
            &RULE,
            r#"
            def a : HLSLBuiltin<"a", "b"> { let Body = "c"; let DetailFunc = "d"; }
            //                                                               ^^^ error: drops its `Body` and `Builtin`
            "#,
        );
    }
}
