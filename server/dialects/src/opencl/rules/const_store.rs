use tdlens_syntax::rule;

use super::atomic_value;
use crate::opencl::c_type::Space;
use crate::opencl::context::Context;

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
        let Some((position, ty)) = overload.types().enumerate().skip(1).find(|(_, ty)| ty.pointer.is_some()) else {
            continue;
        };
        let builtin = overload.builtin;
        let (spot, memory) = if ty.is_const {
            (None, "const")
        } else if ty.pointer == Some(Space::Constant) {
            (cx.wrapper_argument((builtin, position), ("PointerType", 1), |it| it.is_anonymous()), "__constant")
        } else {
            continue;
        };
        cx.report(&RULE, builtin, spot.unwrap_or_else(|| cx.slot(builtin, position)), || {
            format!("`{}` stores through a pointer to `{memory}` memory", overload.declaration())
        });
    }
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
}
