use tdlens_syntax::{Diagnostic, rule};

use super::atomic_value;
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;

rule! {
    /// The table and `opencl-c.h` give an overload different results.
    ///
    /// The result is no part of the mangled name, so both link against the same function, and one of them reads it wrongly.
    /// With this `opencl-c.h`:
    ///
    /// ```c
    /// int __attribute__((overloadable)) ilogb(float);
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"ilogb", [Long, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"ilogb", [Int, Float]>;
    /// ```
    pub static RULE = "opencl-header-result", Warning;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    let (overloads, others) =
        comparison.contradictions(|overload, it| Some(it.result) != comparison.translate(overload.member(0).ty));
    for (&overload, other) in cx.cancellable(overloads.iter().zip(others)) {
        let builtin = overload.builtin;
        if cx.has_finding(&[&atomic_value::RULE], builtin) {
            continue;
        }
        let (declaration, result) = (overload.declaration(), other.result.spell(&comparison.header.words));
        if let Some(line) = cx.header_line(other.line).filter(|_| comparison.is_isolated(overload, &overloads)) {
            let message = format!("this returns `{result}`, but the table has `{declaration}`");
            cx.report_in_header(Diagnostic::new(&RULE, line, message), Some(builtin));
        } else {
            let message = || format!("`{declaration}` returns `{result}` in {}", comparison.header.place(other.line));
            let related = cx.in_header(other.line);
            if let Some(finding) = cx.report(&RULE, builtin, cx.slot(builtin, 0), message) {
                finding.related.extend(related);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn reports_the_result_once() {
        check_with_header(
            &RULE,
            "
                int2 f(float2); int2 g(float2);
            ",
            r#"
                foreach name = ["f", "g"] in
                  def : Builtin<name, [Int, VectorType<Float, 2>]>;
                //                     ^^^ warning: `int f(float2)` returns `int2` in opencl-c.h:2
            "#,
        );
    }

    #[test]
    fn compares_only_what_exists_together() {
        check_with_header(
            &RULE,
            "
                #if __OPENCL_C_VERSION__ >= 200 || defined __OPENCL_CPP_VERSION__
                #define RESULT long
                #else
                #define RESULT int
                #endif
                RESULT f(int);
            ",
            r#"
                let MaxVersion = CL20 in def : Builtin<"f", [Int, Int]>;
                let MinVersion = CL20 in def : Builtin<"f", [Long, Int]>;
            "#,
        );
    }
}
