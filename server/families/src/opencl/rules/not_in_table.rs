use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::RecordId;
use tdlens_syntax::rule;

use crate::edit;
use crate::groups::group_by;
use crate::opencl::c_type::CType;
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;
use crate::opencl::gaps::{self, Gap};
use crate::opencl::header::HeaderOverload;
use crate::opencl::table::{Overload, TypeDef};

rule! {
    /// `opencl-c.h` has an overload that the table lacks.
    ///
    /// A kernel that uses it builds only when it includes the header. The finding stands at the most similar overload of the
    /// table. A vendor's extension that the table leaves out altogether is left to `opencl-extension-not-in-table`.
    /// The fix adds builtins, with the table's generic types where they fit exactly. With this `opencl-c.h`:
    ///
    /// ```c
    /// float __attribute__((overloadable)) sqrt(float);
    /// float2 __attribute__((overloadable)) sqrt(float2);
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// foreach n = [1, 2] in
    ///   def : Builtin<"sqrt", [VectorType<Float, n>, VectorType<Float, n>]>;
    /// ```
    pub static RULE = "opencl-not-in-table", Warning;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    let gaps = gaps::find(cx, comparison, false);
    let lists = short_lists(cx, comparison, &gaps);
    let groups = group_by(lists.into_iter().zip(gaps), |(list, gap)| {
        (*list, gap.omission, origin(cx, gap).filter(|_| gap.omission.is_none()))
    });
    let start = cx.findings.len();
    for group in cx.cancellable(groups) {
        let (lists, gaps): (Vec<_>, Vec<_>) = group.into_iter().unzip();
        gaps::report(cx, comparison, &RULE, "", &gaps);
        cx.note_possible_cause(lists[0].and_then(|list| Some(cx.record(list).trace("List")?.location())));
    }
    edit::join_crowded_insertions(&mut cx.findings[start..]);
}

fn origin(cx: &Context<'_>, gap: &Gap<'_>) -> Option<(u32, usize)> {
    gap.neighbour.map(|(builtin, _)| cx.origin(builtin))
}

/// For each gap, the `TypeList` or `IntList` that has probably lost an entry. Such a list leaves gaps in several
/// statements, and in most of the functions that use it.
fn short_lists(cx: &Context<'_>, comparison: &Comparison<'_>, gaps: &[Gap<'_>]) -> Vec<Option<RecordId>> {
    let table = cx.model;
    let candidates: Vec<_> = gaps.iter().map(|gap| lists_without(cx, comparison, gap.entry)).collect();
    let is_cause = |list: RecordId| {
        let explained = gaps.iter().zip(&candidates).filter(|(_, it)| it.contains(&list));
        let (names, origins): (FxHashSet<_>, FxHashSet<_>) =
            explained.map(|(gap, _)| (gap.entry.name, origin(cx, gap))).unzip();
        let has_list = |def| [Axis::Elements, Axis::Widths].iter().any(|axis| axis.list(cx, def) == Some(list));
        let has_list: Vec<bool> = table.types.iter().map(has_list).collect();
        let uses_list = |builtin| table.signature(builtin).types.iter().any(|&index| has_list[index]);
        let users = table.overload_sets.iter().filter(|set| table.builtins_at(&set.builtins).any(uses_list));
        origins.len() > 1 && names.len() * 2 > users.count()
    };
    let mut known = FxHashMap::default();
    let mut is_cause = |list: &RecordId| *known.entry(*list).or_insert_with(|| is_cause(*list));
    candidates.iter().map(|lists| lists.iter().copied().find(&mut is_cause)).collect()
}

/// One of the two lists of a generic type.
#[derive(Clone, Copy)]
enum Axis {
    Elements,
    Widths,
}

impl Axis {
    /// The list, if the type has one with several entries.
    fn list(self, cx: &Context<'_>, def: &TypeDef) -> Option<RecordId> {
        let generic = &cx.model.generics[def.generic?];
        let (field, length) = match self {
            Axis::Elements => ("TypeList", generic.elements.len()),
            Axis::Widths => ("VectorList", generic.widths.len()),
        };
        Some(cx.record(generic.record).get(field).filter(|_| length > 1)?.as_record()?.id())
    }

    /// Splits a type's name, such as `float4`, into the part that this list chooses and the rest.
    fn split(self, name: &str) -> (&str, &str) {
        let (element, width) = name.split_at(name.trim_end_matches(|last: char| last.is_ascii_digit()).len());
        match self {
            Axis::Elements => (element, width),
            Axis::Widths => (width, element),
        }
    }
}

/// The lists that would make an overload of the same name match the entry, if they had one more type or width.
fn lists_without(cx: &Context<'_>, comparison: &Comparison<'_>, entry: &HeaderOverload) -> Vec<RecordId> {
    let (table, header) = (cx.model, comparison.header);
    let wanted = &header.parameter_lists[entry.parameters];
    let would_yield = |overload: Overload<'_>, axis: Axis| {
        let defs = table.signature(overload.builtin).types[1..].iter().map(|&index| &table.types[index]);
        let (position, list) = defs.clone().enumerate().find_map(|(at, def)| Some((at, axis.list(cx, def)?)))?;
        let (lost, _) = axis.split(&header.words[wanted.get(position)?.name]);
        let agrees = |((ty, def), &theirs): ((CType, _), &CType)| match axis.list(cx, def) {
            None => comparison.translate(ty) == Some(theirs),
            Some(_) => {
                axis.split(&header.words[theirs.name]) == (lost, axis.split(&ty.base(&table.words)).1)
                    && CType { name: theirs.name, width: 1, ..ty.unqualified() } == theirs
            }
        };
        let fits = defs.len() == wanted.len() && overload.types().skip(1).zip(defs).zip(wanted).all(agrees);
        fits.then_some(list)
    };
    let overloads = comparison.table_overloads(entry.name);
    let lists = overloads.flat_map(|it| [Axis::Elements, Axis::Widths].map(|axis| would_yield(it, axis))).flatten();
    BTreeSet::from_iter(lists).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn stands_at_the_most_similar_overload() {
        check_with_header(
            &RULE,
            "
                int f(int, int);
                int f(read_only image2d_t);
                int f(write_only image2d_t);
            ",
            r#"
                def : Builtin<"f", [Int, Int, Int]>;
                def : Builtin<"f", [Int, ImageType<Image2d, "RO">]>;
                //                       ^^^^^^^^^^^^^^^^^^^^^^^^ warning: lacks `int f(__write_only image2d_t)` (opencl-c.h:4)
            "#,
        );
    }

    #[test]
    fn a_missing_name_stands_where_the_header_has_it() {
        check_with_header(
            &RULE,
            "
                int f(); int g(); int h(int); int h(long); int k();
            ",
            r#"
                def : Builtin<"f", [Int]>;
                def : Builtin<"g", [Int]>;
             // ^^^ warning: lacks `int h(int)` (opencl-c.h:2) (likewise 1 more overload)
                def : Builtin<"k", [Int]>;
            "#,
        );
    }

    #[test]
    fn leaves_out_whole_vendor_extensions_only() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_acme_dot
                int acme_dot(int);
                int acme_dot(long);
                #endif
                #ifdef cl_acme_cross
                int acme_cross(int);
                #endif
            ",
            r#"
                let Extension = FunctionExtension<"cl_acme_dot"> in
                def : Builtin<"acme_dot", [Int, Int]>;
             // ^^^ info[opencl-extension-not-in-table]: `cl_acme_cross`
                //                              ^^^ warning: lacks `int acme_dot(long)` (opencl-c.h:4)
            "#,
        );
    }

    #[test]
    fn is_silent_while_the_table_has_errors() {
        check_with_header(
            &RULE,
            "
                int f(int); int f(long);
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
                def : Builtin<"f", [Int, Lung]>;
                //                       ^^^^ error[td-unknown-name]: Lung
            "#,
        );
    }

    #[test]
    fn what_only_cpp_has_is_no_vendor_extension() {
        check_with_header(
            &RULE,
            "
                #ifdef cl_acme
                int acme_f(int);
                #endif
                int f(int);
                #ifdef __OPENCL_CPP_VERSION__
                int f(long);
                #endif
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
                //                       ^^^ warning: lacks `int f(long)`
             // ^^^ info[opencl-extension-not-in-table]: `cl_acme`
            "#,
        );
    }

    #[test]
    fn blames_a_list_that_several_builtins_use() {
        check_with_header(
            &RULE,
            "
                void f(char); void f(int); void f(long);
                void g(char); void g(int); void g(long);
                void h(long2, long); void h(char, char); void h(int, int); void h(long, long);
            ",
            r#"
                def Some : GenericType<"Some", TypeList<[Char, Int]>, Vec1>;
                //                                      ^^^^^^^^^^^ warning: lacks `void f(long)` (opencl-c.h:2) (likewise 2 more overloads)
                def : Builtin<"f", [Void, Some]>;
                def : Builtin<"g", [Void, Some]>;
                def : Builtin<"h", [Void, VectorType<Long, 2>, Long]>;
                def : Builtin<"h", [Void, Some, Some]>;
            "#,
        );
    }

    #[test]
    fn a_standard_extension_that_the_table_never_names_is_one_finding() {
        check_with_header(
            &RULE,
            "
                int f(int); int g(int);
                #ifdef cl_khr_wide
                int f(long); int g(long);
                #endif
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
                //                       ^^^ warning: lacks `int f(long)` (opencl-c.h:4) (likewise 1 more overload)
                def : Builtin<"g", [Int, Int]>;
            "#,
        );
    }

    #[test]
    fn a_list_that_serves_most_of_its_builtins_is_not_blamed() {
        check_with_header(
            &RULE,
            "
                #define BOTH(name) void name(char); void name(int);
                BOTH(f) BOTH(g) BOTH(h) BOTH(k)
                void f(long); void g(long);
            ",
            r#"
                def Some : GenericType<"Some", TypeList<[Char, Int]>, Vec1>;
                def : Builtin<"f", [Void, Some]>;
                //                        ^^^^ warning: lacks `void f(long)`
                def : Builtin<"g", [Void, Some]>;
                //                        ^^^^ warning: lacks `void g(long)`
                foreach name = ["h", "k"] in def : Builtin<name, [Void, Some]>;
            "#,
        );
    }

    #[test]
    fn blames_a_list_of_widths_too() {
        check_with_header(
            &RULE,
            "
                void f(int2, int); void f(int3, int); void f(int4, int);
                void g(int2); void g(int3); void g(int4);
            ",
            r#"
                def Some : GenericType<"Some", TypeList<[Int]>, IntList<"Few", [2, 3]>>;
                //                                                             ^^^^^^ warning: (likewise 1 more overload)
                def : Builtin<"f", [Void, Some, Int]>;
                def : Builtin<"g", [Void, Some]>;
            "#,
        );
    }
}
