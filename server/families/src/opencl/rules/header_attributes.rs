use rustc_hash::FxHashMap;
use tdlens_syntax::{Diagnostic, Related, rule};

use super::{ignored_effect, mixed_attributes};
use crate::engine::MAX_RELATED;
use crate::groups::{distinct, group_by};
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;
use crate::opencl::header::Declaration;
use crate::opencl::table::Overload;

rule! {
    /// The table and `opencl-c.h` give an overload different attributes.
    ///
    /// A call is then optimised differently depending on how the builtins are declared. If the builtins of a whole
    /// extension differ in the same way, that is one finding. If only one prototype is unlike its neighbours, the finding is
    /// in the header. With this `opencl-c.h`:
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
    let (overloads, in_header) = comparison.contradictions(|overload, it| it.attributes != overload.builtin.attributes);
    let mut in_table = Vec::new();
    for (&overload, other) in cx.cancellable(overloads.iter().zip(in_header)) {
        let builtin = overload.builtin;
        if cx.has_finding(&[&mixed_attributes::RULE, &ignored_effect::RULE], builtin) {
            continue;
        }
        if let Some(line) = cx.header_line(other.line).filter(|_| comparison.is_isolated(overload, &overloads)) {
            let (declaration, ours, theirs) = (overload.declaration(), builtin.attributes, other.attributes);
            let message = format!("`{declaration}` is {theirs} here, but {ours} in the table");
            cx.report_in_header(Diagnostic::new(&RULE, line, message), Some(builtin));
        } else {
            in_table.push((overload, other));
        }
    }
    for alike in group_by(in_table, |(overload, other)| (overload.builtin.attributes, other.attributes)) {
        let ours = alike[0].0.builtin.attributes;
        let extensions = cx.shared_extensions(alike.iter().map(|(it, _)| it.builtin), |it| it.attributes == ours);
        let mut places = FxHashMap::default();
        let groups = group_by(alike, |(Overload { builtin, .. }, _)| {
            let place = *places.entry(builtin.record).or_insert_with(|| cx.attributes(builtin).location);
            // The key is the extension if all its builtins differ alike, and otherwise the place of the attributes.
            extensions.get(&builtin.record).ok_or(place)
        });
        groups.iter().for_each(|group| report(cx, comparison, group));
    }
}

fn report(cx: &mut Context<'_>, comparison: &Comparison<'_>, group: &[(Overload<'_>, &Declaration)]) {
    let (first, other) = group[0];
    let spot = cx.attributes(first.builtin);
    let builtins = group.chunk_by(|a, b| a.0.builtin.record == b.0.builtin.record).take(MAX_RELATED);
    let places = distinct(builtins.map(|run| cx.attributes(run[0].0.builtin).location));
    let others = places[1..].iter().map(|&location| Related { location, message: "also here".to_owned() });
    let related = cx.in_header(other.line).into_iter().chain(others);
    // The message is set below, in a form whose count can grow when findings are merged.
    let finding = cx.report_group(&RULE, first.builtin, spot, String::new());
    finding.add_parts(group[1..].iter().map(|(overload, _)| overload.name())).related.extend(related);

    let (ours, theirs, place) = (first.builtin.attributes, other.attributes, comparison.header.place(other.line));
    let message = format!("`{}` is {ours} here, but {theirs} in {place}", first.declaration());
    cx.set_counting_message(vec![(message, group.len())]);
    group.iter().for_each(|(overload, _)| cx.mark_reported(overload.builtin.record, [RULE.name]));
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

    #[test]
    fn a_whole_extension_is_one_finding_and_a_part_of_one_is_not() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_one_a
                int f(int); int g(int);
                #endif
                #ifdef cl_two_b
                int h(int); int k(int); int __attribute__((const)) m(int);
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"cl_one_a"> in {
                  def : Builtin<"f", [Int, Int], Attr.Const>;
                  //                             ^^^^^^^^^^ warning: in opencl-c.h:3 (likewise 1 more overload)
                  def : Builtin<"g", [Int, Int], Attr.Const>;
                }
                let Extension = FunctionExtension<"cl_two_b"> in {
                  def : Builtin<"h", [Int, Int], Attr.Const>;
                  //                             ^^^^^^^^^^ warning: `int h(int)`
                  def : Builtin<"k", [Int, Int], Attr.Const>;
                  //                             ^^^^^^^^^^ warning: `int k(int)`
                  def : Builtin<"m", [Int, Int], Attr.Const>;
                }
            "#,
        );
    }
}
