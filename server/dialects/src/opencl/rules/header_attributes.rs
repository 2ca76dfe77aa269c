use tdlens_syntax::rule;

use super::{ignored_effect, mixed_attributes};
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;

rule! {
    /// The table and `opencl-c.h` give an overload different attributes.
    ///
    /// A call is then optimised differently depending on how the builtins are declared.
    /// With this `opencl-c.h`:
    ///
    /// ```c
    /// float __attribute__((overloadable, const)) fabs(float);
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fabs", [Float, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fabs", [Float, Float], Attr.Const>;
    /// ```
    pub static RULE = "opencl-header-attributes", Warning;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    if !cx.model.has_attributes {
        return;
    }
    for &(overload, entry) in cx.each(&comparison.pairs) {
        let builtin = overload.builtin;
        let Some(other) = comparison.contradiction(overload, entry, |it| it.attributes != builtin.attributes) else {
            continue;
        };
        if ![&RULE, &mixed_attributes::RULE, &ignored_effect::RULE].iter().any(|rule| cx.has_finding(rule, builtin)) {
            cx.report(&RULE, builtin, cx.attributes(builtin), || {
                let (declaration, place) = (overload.declaration(), comparison.place(other.line));
                format!("`{declaration}` is {} here, but {} in {place}", builtin.attributes, other.attributes)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn reads_attributes_through_macros() {
        check_with_header(
            &RULE,
            "
                #define __cnfn __attribute__((const))
                int __cnfn f(int);
                int g(int) __attribute__((overloadable, __convergent__));
            ",
            r#"
                def : Builtin<"f", [Int, Int], Attr.Pure>;
                //                             ^^^^^^^^^ warning: is pure here, but const in opencl-c.h:3
                def : Builtin<"g", [Int, Int], Attr.Convergent>;
            "#,
        );
    }
}
