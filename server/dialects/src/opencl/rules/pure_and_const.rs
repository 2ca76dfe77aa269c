use tdlens_syntax::rule;

use crate::opencl::context::Context;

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
    let table = cx.table;
    for builtin in cx.each(table.builtins.iter().filter(|it| it.attributes.is_pure && it.attributes.is_const)) {
        let Some(overload) = table.overloads(builtin).next() else { continue };
        cx.report(&RULE, builtin, cx.attributes(builtin), || {
            format!("`{}` is both pure and const", overload.declaration())
        });
    }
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
}
