use tdlens_syntax::{Location, rule};

use super::atomic_value;
use crate::edit::Spot;
use crate::opencl::c_type::Space;
use crate::opencl::context::Context;
use crate::opencl::table::Builtin;

rule! {
    /// A builtin stores through a pointer to `const` or `__constant` memory.
    ///
    /// Such an overload lets a kernel write to memory that it declared read-only. The rule knows `vstore*`, the atomic
    /// functions other than loads, the destination of `async_work_group_*copy`, and the math functions with a second result.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"vstore2", [Void, VectorType<Int, 2>, Size, PointerType<ConstType<Int>, GlobalAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"vstore2", [Void, VectorType<Int, 2>, Size, PointerType<Int, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-const-store", Error;
}

const STORE_THROUGH_FIRST_POINTER: [&str; 8] = [
    "async_work_group_copy",
    "async_work_group_strided_copy",
    "fract",
    "frexp",
    "lgamma_r",
    "modf",
    "remquo",
    "sincos",
];

pub fn stores(name: &str) -> bool {
    let is_atomic = atomic_value::operation(name).is_some_and(|operation| operation != "load");
    name.starts_with("vstore") || is_atomic || STORE_THROUGH_FIRST_POINTER.contains(&name)
}

pub fn check(cx: &mut Context<'_>) {
    for (overload, ()) in cx.overloads_named(|name| stores(name).then_some(())) {
        let mut parameters = overload.types().enumerate().skip(1);
        let Some((position, ty)) = parameters.find(|(_, ty)| ty.pointer.is_some()) else { continue };
        let builtin = overload.builtin;
        let (spot, memory) = if ty.is_const {
            (cx.slot(builtin, position), "const")
        } else if ty.pointer == Some(Space::Constant) {
            (address_space(cx, builtin, position), "__constant")
        } else {
            continue;
        };
        let message = || format!("`{}` stores through a pointer to `{memory}` memory", overload.declaration());
        if cx.report(&RULE, builtin, spot, message).is_some() && ty.is_const {
            cx.note_possible_cause(pointer_for_stores(cx, cx.model.signature(builtin).types[position]));
        }
    }
}

/// Where the pointer's address space was written. A pointer type that is looked up by name gets it from the `defm`.
fn address_space(cx: &Context<'_>, builtin: &Builtin, position: usize) -> Spot {
    cx.wrapper_argument((builtin, position), ("PointerType", 1), |it| it.is_anonymous()).unwrap_or_else(|| {
        let slot = cx.slot(builtin, position);
        cx.defms(builtin).first().filter(|_| !slot.is_exact).map_or(slot, |&defm| Spot::near(defm))
    })
}

/// The location of a named pointer type, if only builtins that store use it.
fn pointer_for_stores(cx: &Context<'_>, index: usize) -> Option<Location> {
    let table = cx.model;
    let record = Some(cx.record(table.types[index].record)).filter(|record| !record.is_anonymous())?;
    let mut users = table.signatures.iter().filter(|it| it.types.contains(&index)).flat_map(|it| cx.users(it));
    users.all(|builtin| stores(table.name(builtin))).then(|| record.location())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_const() {
        check(
            &RULE,
            r#"
                def : Builtin<"vstore2", [Void, VectorType<Int, 2>, Size, PointerType<ConstType<Int>>]>;
                //                                                        ^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: to `const` memory
            "#,
        );
    }

    #[test]
    fn blames_the_address_space_once() {
        check(
            &RULE,
            r#"
                foreach AS = [GlobalAS, ConstantAS] in {
                //                      ^^^^^^^^^^ error: `float fract(float, __constant float *)`
                  def : Builtin<"fract", [FGenTypeN, FGenTypeN, PointerType<FGenTypeN, AS>]>;
                  def : Builtin<"vstore_half", [Void, Float, Size, PointerType<StorageHalf, AS>]>;
                }
            "#,
        );
    }

    #[test]
    fn accepts_what_is_only_read() {
        check(
            &RULE,
            r#"
                def : Builtin<"vload2", [VectorType<Int, 2>, Size, PointerType<ConstType<Int>, ConstantAS>]>;
                def : Builtin<"async_work_group_copy", [Event, PointerType<Int, LocalAS>, PointerType<ConstType<Int>, GlobalAS>]>;
            "#,
        );
    }

    #[test]
    fn blames_the_defm_for_a_pointer_that_is_found_by_name() {
        check(
            &RULE,
            r#"
                foreach AS = [GlobalAS, ConstantAS] in def "Ptr" # AS : PointerType<StorageHalf, AS>;
                multiclass Store<AddressSpace AS> {
                  def : Builtin<"vstore_half", [Void, Float, Size, !cast<Type>("Ptr" # AS)]>;
                  def : Builtin<"vstore_half", [Void, Double, Size, !cast<Type>("Ptr" # AS)]>;
                }
                defm : Store<GlobalAS>;
                defm : Store<ConstantAS>;
                //     ^^^^^ error: to `__constant` memory
            "#,
        );
    }

    #[test]
    fn blames_a_def_that_only_stores_use() {
        check(
            &RULE,
            r#"
                def Target : PointerType<ConstType<StorageHalf>>;
                //  ^^^^^^ error: to `const` memory
                def : Builtin<"vstore_half", [Void, Float, Size, Target]>;
                def : Builtin<"vstore_half", [Void, Double, Size, Target]>;
            "#,
        );
    }
}
