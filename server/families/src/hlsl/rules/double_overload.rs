use tdlens_syntax::rule;

use super::Context;
use crate::hlsl::operation::suffixes;
use crate::hlsl::table::Builtin;
use crate::prose::{code_list, commas};
use crate::query;

rule! {
    /// A function takes `double`, and the DXIL operation of its name does not.
    ///
    /// A function with a `Body` or a `DetailFunc` may convert its arguments, and is not judged.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_sin : HLSLOneArgBuiltin<"sin", "__builtin_sin"> {
    ///   let VaryingTypes = [HalfTy, FloatTy, DoubleTy];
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
    pub static RULE = "hlsl-double-overload", Warning;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let Some(row) = builtin.operation.as_ref().filter(|_| builtin.is_alias) else { return };
    let Some(double) = builtin.parameter_elements().find(|element| &*element.name == "double") else { return };
    let known = suffixes(row);
    if known.is_empty() || known.iter().any(|suffix| suffix == "f64") {
        return;
    }
    let message = format!("`{}` takes `double`, but {row} has only {}", builtin.name, code_list(known));
    let listed = query::elements(cx.record(builtin.record), "VaryingTypes").filter_map(|value| value.as_record());
    let (doubles, others): (Vec<_>, Vec<_>) = listed.partition(|record| record.id() == double.record);
    // The fix writes a new list instead of editing the old one, because other builtins may share that list and need its
    // `double`.
    let can_be_written = !doubles.is_empty() && !others.is_empty() && others.iter().all(|it| !it.is_anonymous());
    let fix = cx.set(builtin, "VaryingTypes", &format!("[{}]", commas(others.iter().map(|record| record.name()))));
    let at = cx.written(builtin, if doubles.is_empty() { "Args" } else { "VaryingTypes" });
    cx.report(&RULE, builtin, at, message, fix.filter(|_| can_be_written));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::{check, check_fix};

    #[test]
    fn judges_only_aliases_of_an_operation_without_double() {
        check(
            &RULE,
            r#"
            defvar Reals = [HalfTy, FloatTy, DoubleTy];
            def a : HLSLOneArgBuiltin<"sqrt", "b"> { let VaryingTypes = Reals; }
            //                                                          ^^^^^ warning: has only `f16` and `f32`
            def b : HLSLBuiltin<"cos", "b"> { let Args = [DoubleTy]; }
            //                                           ^^^^^^^^^^ warning: DXIL's `Cos`
            def c : HLSLOneArgBuiltin<"saturate", "b"> { let VaryingTypes = Reals; }
            def d : HLSLOneArgBuiltin<"tan", ""> { let VaryingTypes = Reals; let DetailFunc = "narrowed"; }
            "#,
        );
    }

    #[test]
    fn leaves_a_shared_list_alone() {
        check_fix(
            &RULE,
            r#"defvar L = [HalfTy, DoubleTy]; def a : HLSLOneArgBuiltin<"sin", "b"> { let VaryingTypes = L; }"#,
            "= L;",
            "= [HalfTy];",
        );
    }
}
