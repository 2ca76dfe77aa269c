use tdlens_syntax::rule;

use crate::opencl::c_type::{self, STORAGE_HALF};
use crate::opencl::context::Context;
use crate::opencl::read;
use crate::opencl::table::{Generic, TypeDef};

rule! {
    /// A vector type that OpenCL does not have.
    ///
    /// A vector has 2, 3, 4, 8 or 16 elements, and the width 1 means a scalar. Only the integer types of a fixed size and
    /// the floating types have vectors. Clang's generator accepts other vectors, but its header then does not compile.
    /// A table that is not
    /// for OpenCL C may also have the widths of its own `IntList`s, and vectors of any type but `void`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"get_ids", [VectorType<Size, 3>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"get_ids", [VectorType<UInt, 3>]>;
    /// ```
    pub static RULE = "opencl-invalid-vector", Error;
}

const WIDTHS: [i64; 6] = [1, 2, 3, 4, 8, 16];

/// The types that have no vectors. An unknown type is assumed to have them.
const WITHOUT_VECTORS: &[&str] = &[
    "bool",
    "void",
    "size_t",
    "ptrdiff_t",
    "intptr_t",
    "uintptr_t",
    "sampler_t",
    "event_t",
    "clk_event_t",
    "queue_t",
    "reserve_id_t",
    "ndrange_t",
    "cl_mem_fence_flags",
    "clk_profiling_info",
    "memory_order",
    "memory_scope",
    STORAGE_HALF,
];

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let lists = if table.is_opencl_c { Vec::new() } else { read::instances(cx.records, "IntList") };
    let declared = lists.into_iter().filter_map(read::list).flatten().filter_map(|width| width.as_int());
    let widths: Vec<i64> = WIDTHS.into_iter().chain(declared.filter(|&width| width > 0)).collect();
    for generic in cx.cancellable(&table.generics) {
        check_generic(cx, generic, &widths);
    }
    let is_bad_width = |def: &TypeDef| match def.written_width {
        // Images and generic types have no width of their own.
        0 => cx.record(def.record).is_a("VectorType"),
        width => !widths.contains(&width),
    };
    // Each wrong type comes with whether its width is the mistake, as opposed to its element type.
    let slots = cx.slots(&|def| {
        if is_bad_width(def) { Some(true) } else { (def.ty.width > 1 && lacks_vectors(cx, def)).then_some(false) }
    });
    for (builtin, slot, is_width) in slots {
        let width = is_width.then(|| cx.wrapper_argument((builtin, slot.position), ("VectorType", 1), |_| true));
        let spot = width.flatten().unwrap_or_else(|| cx.slot(builtin, slot.position));
        cx.report(&RULE, builtin, spot, || {
            let reason =
                if is_width { bad_width(slot.def.written_width) } else { no_vectors(&table.words[slot.def.ty.name]) };
            format!("{reason}: `{}`", table.overload(builtin, 0).declaration())
        });
    }
}

fn check_generic(cx: &mut Context<'_>, generic: &Generic, widths: &[i64]) {
    let (table, record) = (cx.model, cx.record(generic.record));
    let elements = generic.elements.iter().map(|&index| &table.types[index]);
    let Some(first) = elements.clone().next() else { return };
    let message = |reason: String, element: &TypeDef, width: i64| {
        format!("{reason}, but `{}` stands for `{}{width}`", record.name(), &table.words[element.ty.name])
    };
    if let Some(index) = generic.widths.iter().position(|width| !widths.contains(width)) {
        let spot = cx.list_entry(generic, "VectorList", index);
        let width = generic.widths[index];
        cx.report_def(&RULE, generic.record, spot, message(bad_width(width), first, width));
    }
    if let Some(&width) = generic.widths.iter().find(|&&width| width > 1)
        && let Some((index, element)) =
            elements.enumerate().find(|(_, def)| def.generic.is_none() && lacks_vectors(cx, def))
    {
        let (spot, reason) = (cx.field(generic.record, "TypeList"), no_vectors(&table.words[element.ty.name]));
        if cx.report_def(&RULE, generic.record, spot, message(reason, element, width)).is_some() {
            cx.note_possible_cause(Some(cx.list_entry(generic, "TypeList", index).location));
        }
    }
}

fn lacks_vectors(cx: &Context<'_>, def: &TypeDef) -> bool {
    let name = &cx.model.words[def.ty.name];
    let opencl_has_none = WITHOUT_VECTORS.contains(&name) || name.starts_with("atomic_") || c_type::is_image(name);
    def.is_abstract || name == "void" || cx.model.is_opencl_c && opencl_has_none
}

fn bad_width(width: i64) -> String {
    format!("a vector has 2, 3, 4, 8 or 16 elements, not {width}")
}

fn no_vectors(name: &str) -> String {
    format!("there are no vectors of `{name}`")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn points_at_the_width() {
        check(
            &RULE,
            r#"
                foreach n = [4, 5] in
                //              ^ error: not 5: `void f(__global int5 *)`
                  def : Builtin<"f", [Void, PointerType<VectorType<Int, n>, GlobalAS>]>;
                def : Builtin<"g", [VectorType<Int, 0>]>;
                //                                  ^ error: not 0
            "#,
        );
    }

    #[test]
    fn reports_elements_without_vectors() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [VectorType<Size, 2>]>;
                //                  ^^^^^^^^^^^^^^^^^^^ error: no vectors of `size_t`: `size_t2 f()`
                def : Builtin<"g", [VectorType<FGenType1, 2>]>;
                //                  ^^^^^^^^^^^^^^^^^^^^^^^^ error: no vectors of `FGenType1`
            "#,
        );
    }

    #[test]
    fn checks_generic_types() {
        check(
            &RULE,
            r#"
                def Odd : IntList<"Odd", [1, 7]>;
                //                           ^ error: `A` stands for `float7`
                def A : GenericType<"A", TLFloat, Odd>;
                def B : GenericType<"B", TLSignedInts, Odd>;
                def C : GenericType<"C", TypeList<[Int, Bool]>, VecAndScalar>;
                //                       ^^^^^^^^^^^^^^^^^^^^^ error: `C` stands for `bool2`
            "#,
        );
    }

    #[test]
    fn trusts_the_types_of_a_fork() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [VectorType<Named<"bfloat">, 4>, VectorType<Size, 1>]>;
            "#,
        );
    }
}
