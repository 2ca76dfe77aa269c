use tdlens_syntax::rule;

use crate::opencl::c_type::STORAGE_HALF;
use crate::opencl::context::Context;
use crate::opencl::language::FP16;

rule! {
    /// `vload_half` or `vstore_half` points to the half that needs `cl_khr_fp16`.
    ///
    /// These functions exist so that devices without the extension can keep halves in memory. With a pointer to `Half` instead
    /// of the storage-only `__half`, Clang hides them on exactly those devices.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"vload_half", [Float, Size, PointerType<ConstType<Half>, GlobalAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"vload_half", [Float, Size, PointerType<ConstType<StorageHalf>, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-guarded-storage-half", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let stems = ["vload_half", "vloada_half", "vstore_half", "vstorea_half"];
    for (overload, ()) in cx.overloads_named(|name| stems.iter().any(|stem| name.starts_with(stem)).then_some(())) {
        let needs_fp16 = |position: &usize| table.macros(overload.member(*position).macros).any(|name| name == FP16);
        let mut guarded = (0..overload.types().len()).filter(needs_fp16);
        // An overload that also takes a half value needs the extension anyway.
        let (Some(position), None) = (guarded.next(), guarded.next()) else { continue };
        if overload.member(position).ty.pointer.is_some() {
            // If the pointer type is a named def, the mistake is in that def.
            let is_def = !cx.record(table.type_at(table.signature(overload.builtin), position).record).is_anonymous();
            let pointee =
                is_def.then(|| cx.wrapper_argument((overload.builtin, position), ("PointerType", 0), |_| true));
            let spot = pointee.flatten().unwrap_or_else(|| cx.slot(overload.builtin, position));
            cx.report(&RULE, overload.builtin, spot, || {
                let shown = overload.declaration();
                format!("`{shown}` is hidden without `{FP16}`; it should point to the storage-only `{STORAGE_HALF}`")
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_only_the_storage_functions() {
        check(
            &RULE,
            r#"
                foreach name = ["vstore_half", "vstore_half_rte"] in
                  def : Builtin<name, [Void, Float, Size, PointerType<Half, GlobalAS>]>;
                //                                        ^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: is hidden without `cl_khr_fp16`
                def : Builtin<"vload2", [VectorType<Half, 2>, Size, PointerType<Half, GlobalAS>]>;
            "#,
        );
    }

    #[test]
    fn blames_a_named_pointer() {
        check(
            &RULE,
            r#"
                foreach AS = [GlobalAS, LocalAS] in {
                  def "HalfPtr" # AS : PointerType<Half, AS>;
                //                                 ^^^^ warning: is hidden without `cl_khr_fp16`
                }
                def : Builtin<"vstore_half", [Void, Float, Size, HalfPtrGlobalAS]>;
                def : Builtin<"vload_half", [Float, Size, !cast<Type>("HalfPtr" # LocalAS)]>;
            "#,
        );
    }
}
