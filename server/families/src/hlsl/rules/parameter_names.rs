use tdlens_syntax::{Diagnostic, Severity, rule};

use super::Context;
use crate::groups::group_by;
use crate::hlsl::table::Builtin;
use crate::prose::count;
use crate::query;

rule! {
    /// `ParamNames` has too few names, too many, or one name twice.
    ///
    /// The generator makes up the missing names, as `p1`, and drops the extra ones; that is a warning. A repeated name does
    /// not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def hlsl_pow : HLSLBuiltin<"pow", "__builtin_pow"> {
    ///   let Args = [FloatTy, FloatTy];
    ///   let ParamNames = ["x", "x"];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def hlsl_pow : HLSLBuiltin<"pow", "__builtin_pow"> {
    ///   let Args = [FloatTy, FloatTy];
    ///   let ParamNames = ["x", "y"];
    /// }
    /// ```
    pub static RULE = "hlsl-parameter-names", Error;
}

pub fn check(cx: &mut Context<'_>, builtin: &Builtin) {
    let (record, wanted) = (cx.record(builtin.record), builtin.arguments.len());
    let given = query::elements(record, "ParamNames").count();
    let names = query::elements(record, "ParamNames").take(wanted).enumerate();
    // The generator replaces an empty name with a generated one, so empty names cannot clash.
    let names = names.filter_map(|(index, name)| Some((index, name.as_str().filter(|name| !name.is_empty())?)));
    if let Some(alike) = group_by(names, |(_, name)| name.clone()).iter().find(|alike| alike.len() > 1) {
        let (index, name) = &alike[1];
        let at = query::traced_element(record, "ParamNames", *index).map_or(record.location(), |it| it.location());
        cx.report(&RULE, builtin, at, format!("`{}` has two parameters named `{name}`", builtin.name), None);
    } else if given != 0 && given != wanted {
        let message =
            format!("`{}` has {} and {}", builtin.name, count(wanted, "argument"), count(given, "parameter name"));
        let finding = Diagnostic::new(&RULE, cx.written(builtin, "ParamNames"), message);
        cx.add_once(builtin.record, finding.with_severity(Severity::Warning));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::hlsl::tests::check;

    #[test]
    fn counts_and_compares_the_names() {
        check(
            &RULE,
            r#"
            let Args = [FloatTy, FloatTy] in {
              def a : HLSLBuiltin<"a", "b"> { let ParamNames = ["x"]; }
            //                                                 ^^^^^ warning: 2 arguments and 1 parameter name
              def b : HLSLBuiltin<"b", "b"> { let ParamNames = ["x", "y", "x"]; }
            //                                                 ^^^^^^^^^^^^^^^ warning: 3 parameter names
              def c : HLSLBuiltin<"c", "b"> { let ParamNames = ["x", "x"]; }
            //                                                       ^^^ error: named `x`
              def d : HLSLBuiltin<"d", "b"> { let ParamNames = ["", ""]; }
            }
            "#,
        );
    }
}
