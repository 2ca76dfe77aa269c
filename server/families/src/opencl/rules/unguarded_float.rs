use rustc_hash::FxHashMap;
use tdlens_syntax::rule;

use super::{conflicting_types, unknown_extension};
use crate::opencl::c_type::CType;
use crate::opencl::context::Context;
use crate::opencl::language::{FP16, FP64};
use crate::opencl::table::TypeDef;

rule! {
    /// `half` or `double` can be reached without its extension.
    ///
    /// Either the type or the builtin must need `cl_khr_fp16` or `cl_khr_fp64`, or a feature that implies it. Otherwise Clang
    /// offers the overload on devices that lack the type, where it makes other calls ambiguous. A pointer to a scalar `half`
    /// needs nothing.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let MinVersion = CL20 in
    /// def : Builtin<"atomic_clear", [Void, PointerType<Named<"atomic_half">, GlobalAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let MinVersion = CL20, Extension = FunctionExtension<"cl_khr_fp16"> in
    /// def : Builtin<"atomic_clear", [Void, PointerType<Named<"atomic_half">, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-unguarded-float", Error;
}

/// The extension that a type needs, and the text by which to recognise the macros that imply the extension.
fn extension(name: &str) -> Option<(&'static str, &'static str)> {
    match name.strip_prefix("atomic_").unwrap_or(name) {
        "half" => Some((FP16, "fp16")),
        "double" => Some((FP64, "fp64")),
        _ => None,
    }
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    if !table.has_guards {
        return;
    }
    let conflicts = conflicting_types::names(table);
    let is_bare = |def: &TypeDef| {
        let lacks = |(_, mark)| !table.macros(def.macros).any(|name| name.contains(mark));
        // A table for another language needs the extension only if it names the extension somewhere.
        let is_needed = |&(name, _): &(&str, &str)| table.is_opencl_c || table.words.find(name).is_some();
        extension(&table.words[def.ty.name]).filter(is_needed).is_some_and(lacks) && !conflicts.contains(&def.ty.name)
    };
    let is_storage = |ty: CType| &table.words[ty.name] == "half" && ty.pointer.is_some() && ty.width == 1;
    let known = [&RULE, &unknown_extension::RULE];
    let mut causes = FxHashMap::default();
    for (builtin, slot, ()) in cx.slots(&|def| table.elements(def).any(is_bare).then_some(())) {
        let unguarded = table.overloads(builtin).find_map(|overload| {
            let ty = overload.member(slot.position).ty;
            let (extension, mark) = extension(&table.words[ty.name])?;
            let is_fine =
                is_storage(ty) || overload.macros().any(|name| name.contains(mark)) || conflicts.contains(&ty.name);
            (!is_fine).then_some((overload, ty, extension))
        });
        let Some((overload, ty, extension)) = unguarded.filter(|_| !cx.has_finding(&known, builtin)) else { continue };
        let message = || format!("`{}` is offered without `{extension}`", overload.declaration());
        if cx.report(&RULE, builtin, cx.slot(builtin, slot.position), message).is_some() {
            let cause = *causes.entry(ty.name).or_insert_with(|| cx.type_extension(ty.name));
            cx.note_possible_cause(cause);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::PRELUDE;
    use crate::opencl::tests::check;

    #[test]
    fn blames_a_single_use() {
        check(
            &RULE,
            r#"
                def AtomicHalf : Named<"atomic_half">;
                let MinVersion = CL20 in foreach name = ["f", "g"] in
                  def : Builtin<name, [Void, PointerType<AtomicHalf>, AtomicHalf]>;
                //                           ^^^^^^^^^^^^^^^^^^^^^^^ error: is offered without `cl_khr_fp16`
            "#,
        );
    }

    #[test]
    fn blames_the_extension_of_a_type_with_several_uses() {
        check(
            &RULE,
            r#"
                def Fp64 : TypeExtension<"cl_khr_real">;
                //                       ^^^^^^^^^^^^^ error: `void f(atomic_double)` is offered without `cl_khr_fp64`
                let Extension = Fp64 in def AtomicDouble : Named<"atomic_double">;
                def : Builtin<"f", [Void, AtomicDouble]>;
                def : Builtin<"g", [Void, AtomicDouble]>;
            "#,
        );
    }

    #[test]
    fn accepts_a_feature_that_implies_the_extension() {
        check(
            &RULE,
            r#"
                let Extension = FunctionExtension<"__opencl_c_ext_fp16_local_atomic_add"> in
                def : Builtin<"f", [Void, PointerType<Named<"atomic_half">>]>;
            "#,
        );
    }

    #[test]
    fn sees_half_through_a_list_but_allows_a_pointer_to_it() {
        let prelude = PRELUDE.replace(r#"TypeExtension<"cl_khr_fp16">"#, r#"TypeExtension<"">"#);
        let messages = |source: &str| -> Vec<String> {
            crate::testing::Fixture::new(&prelude, source).findings().into_iter().map(|it| it.message).collect()
        };
        assert_eq!(
            messages(r#"def : Builtin<"f", [FGenTypeN, FGenTypeN]>;"#),
            ["`half f(half)` is offered without `cl_khr_fp16`"]
        );
        assert!(messages(r#"def : Builtin<"f", [Void, PointerType<Half>]>;"#).is_empty());
    }
}
