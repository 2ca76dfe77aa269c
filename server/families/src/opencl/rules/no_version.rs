use tdlens_syntax::rule;

use crate::opencl::context::Context;
use crate::opencl::language::version;

rule! {
    /// No version of OpenCL has the builtin.
    ///
    /// `MinVersion` is the first version with it and `MaxVersion` the first without it, so the first must be the lower.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let MinVersion = CL12, MaxVersion = CL12 in
    /// def : Builtin<"legacy", [Void]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let MinVersion = CL12, MaxVersion = CL20 in
    /// def : Builtin<"legacy", [Void]>;
    /// ```
    pub static RULE = "opencl-no-version", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for builtin in cx.cancellable(table.builtins.iter().filter(|it| it.versions.min >= it.versions.max)) {
        let Some(overload) = table.overloads(builtin).next() else { continue };
        let (min, max) = (version(builtin.versions.min), version(builtin.versions.max));
        cx.report(&RULE, builtin, cx.field(builtin.record, "MaxVersion"), || {
            format!("no version has `{}`: it starts with OpenCL {min} and ends before {max}", overload.declaration())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_one_let_once() {
        check(
            &RULE,
            r#"
                let MinVersion = CL20 in let MaxVersion = CL12 in {
                //                                        ^^^^ error: starts with OpenCL 2.0 and ends before 1.2
                  def : Builtin<"f", [Void]>;
                  def : Builtin<"g", [Void]>;
                }
            "#,
        );
    }

    #[test]
    fn the_end_is_exclusive() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Void]> { let MaxVersion = CL10; }
                //                                            ^^^^ error: no version has `void f()`
            "#,
        );
    }

    #[test]
    fn accepts_open_ends() {
        check(
            &RULE,
            r#"
                let MinVersion = CLAll, MaxVersion = CLAll in def : Builtin<"f", [Void]>;
            "#,
        );
    }
}
