use tdlens_syntax::{Safety, rule};

use crate::opencl::c_type::STORAGE_HALF;
use crate::opencl::context::Context;
use crate::opencl::table::TypeDef;
use crate::overloads::MAX_BUILTIN_OVERLOADS;

rule! {
    /// The storage-only `__half` is passed or returned by value.
    ///
    /// `__half` needs no extension because it only stands behind pointers. A half value needs `cl_khr_fp16`, which the type
    /// `Half` carries.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"vload_half", [StorageHalf, Size, PointerType<ConstType<StorageHalf>, GlobalAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"vload_half", [Float, Size, PointerType<ConstType<StorageHalf>, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-storage-half-value", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    // `opencl-invalid-vector` reports vectors of the storage-only half.
    let is_scalar = |def: &TypeDef| {
        (0..table.member_count(def).min(MAX_BUILTIN_OVERLOADS)).all(|index| table.member(def, index).ty.width == 1)
    };
    for (builtin, slot, index) in cx.slots(&|def| table.find_non_pointer(def, STORAGE_HALF).filter(|_| is_scalar(def)))
    {
        let spot = cx.slot(builtin, slot.position);
        let fix = cx.change_type(spot, "half", Safety::Guess).filter(|_| slot.def.generic.is_none());
        let message = || {
            let declaration = table.overload(builtin, index).declaration();
            format!("the storage-only `{STORAGE_HALF}` may only stand behind a pointer: `{declaration}`")
        };
        if let Some(finding) = cx.report(&RULE, builtin, spot, message) {
            finding.fixes.extend(fix);
            cx.note_possible_cause(cx.element(slot.def, index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn reports_values_but_no_pointers() {
        check(
            &RULE,
            r#"
                def Stored : GenericType<"Stored", TypeList<[Float, StorageHalf]>, Vec1>;
                def : Builtin<"f", [StorageHalf, PointerType<StorageHalf>]>;
                //                  ^^^^^^^^^^^ error: `__half f(__private __half *)`
                def : Builtin<"g", [Void, Stored, PointerType<Stored>]>;
                //                        ^^^^^^ error: `void g(__half, __private __half *)`
            "#,
        );
    }

    #[test]
    fn offers_the_real_half() {
        check_fix(&RULE, Safety::Guess, r#"def : Builtin<"f", [StorageHalf]>;"#, r#"def : Builtin<"f", [Half]>;"#);
    }

    #[test]
    fn blames_a_list_that_several_builtins_use() {
        check(
            &RULE,
            r#"
                def Stored : GenericType<"Stored", TypeList<[Float, StorageHalf]>, Vec1>;
                //                                                  ^^^^^^^^^^^ error: `void f(__half)`
                def : Builtin<"f", [Void, Stored]>;
                def : Builtin<"g", [Void, Stored]>;
            "#,
        );
    }
}
