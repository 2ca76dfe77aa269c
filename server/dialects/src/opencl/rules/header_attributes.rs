use tdlens_syntax::{Diagnostic, rule};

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
    let (overloads, others) = comparison.contradictions(|overload, it| it.attributes != overload.builtin.attributes);
    for (&overload, other) in cx.each(overloads.iter().zip(others)) {
        let builtin = overload.builtin;
        if [&mixed_attributes::RULE, &ignored_effect::RULE].iter().any(|rule| cx.has_finding(rule, builtin)) {
            continue;
        }
        let (declaration, ours, theirs) = (overload.declaration(), builtin.attributes, other.attributes);
        if let Some(line) = cx.header_line(other.line).filter(|_| comparison.is_alone(overload, &overloads)) {
            let message = format!("`{declaration}` is {theirs} here, but {ours} in the table");
            cx.report_in_header(Diagnostic::new(&RULE, line, message), Some(builtin));
        } else {
            let message =
                || format!("`{declaration}` is {ours} here, but {theirs} in {}", comparison.place(other.line));
            let related = cx.in_header(other.line);
            cx.report(&RULE, builtin, cx.attributes(builtin), message)
                .into_iter()
                .zip(related)
                .for_each(|(it, place)| it.related.push(place));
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
                int __cnfn __attribute__((overloadable)) f(int);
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
