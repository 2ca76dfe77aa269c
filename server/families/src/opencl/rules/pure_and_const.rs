use tdlens_syntax::{Location, rule};

use crate::opencl::context::Context;
use crate::opencl::table::Builtin;

rule! {
    /// A builtin is both pure and const.
    ///
    /// A pure function may read memory and a const one may not. Clang attaches both attributes and acts on the stronger.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fabs", [FGenTypeN, FGenTypeN], [1, 1, 0]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fabs", [FGenTypeN, FGenTypeN], Attr.Const>;
    /// ```
    pub static RULE = "opencl-pure-and-const", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for builtin in cx.cancellable(table.builtins.iter().filter(|it| it.attributes.is_pure && it.attributes.is_const)) {
        let Some(overload) = table.overloads(builtin).next() else { continue };
        let message = || format!("`{}` is both pure and const", overload.declaration());
        if cx.report(&RULE, builtin, cx.attributes(builtin), message).is_some() {
            cx.note_possible_cause(named_list(cx, builtin));
        }
    }
}

/// The field of the def `Attr` that holds the builtin's list of attributes.
fn named_list(cx: &Context<'_>, builtin: &Builtin) -> Option<Location> {
    let list = cx.record(builtin.record).argument(cx.records.class("Builtin")?, 2)?;
    cx.records.def("Attr")?.fields().into_iter().find(|field| field.value == list).map(|field| field.set_at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn points_at_the_attributes() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int], [1, 1, 0]>;
                //                        ^^^^^^^^^ error: `int f()` is both pure and const
            "#,
        );
    }

    #[test]
    fn sees_a_let() {
        check(
            &RULE,
            r#"
                let IsPure = 1 in def : Builtin<"f", [Int], Attr.Const>;
                //                ^^^ error: both
            "#,
        );
    }

    #[test]
    fn blames_a_named_list_once() {
        let prelude = crate::opencl::PRELUDE.replace("Const = [0, 1, 0]", "Const = [1, 1, 0]");
        let source = r#"def : Builtin<"f", [Int], Attr.Const>; def : Builtin<"g", [Int], Attr.Const>;"#;
        let fixture = crate::testing::Fixture::new(&prelude, source);
        let findings = fixture.findings();
        assert_eq!(
            findings.iter().map(|it| fixture.records.unit().text(it.location)).collect::<Vec<_>>(),
            ["[1, 1, 0]"]
        );
    }
}
