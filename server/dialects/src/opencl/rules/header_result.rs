use tdlens_syntax::rule;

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
    let header = comparison.header;
    for &(overload, entry) in cx.each(&comparison.pairs) {
        let (builtin, result) = (overload.builtin, comparison.translate(overload.member(0).ty));
        let Some(other) = comparison.contradiction(overload, entry, |it| Some(it.result) != result) else { continue };
        if !cx.has_finding(&atomic_value::RULE, builtin) {
            cx.report(&RULE, builtin, cx.slot(builtin, 0), || {
                let (result, place) = (other.result.spell(&header.words), comparison.place(other.line));
                format!("`{}` returns `{result}` in {place}", overload.declaration())
            });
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
