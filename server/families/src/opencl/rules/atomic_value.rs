use tdlens_syntax::{Safety, rule};

use crate::opencl::context::Context;

rule! {
    /// An atomic function takes or returns another type than its atomic holds.
    ///
    /// The operands, the expected value and the result of an operation on an `atomic_T` are all `T`. The exception is that
    /// `ptrdiff_t` is added to and subtracted from `atomic_intptr_t` and `atomic_uintptr_t`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let MinVersion = CL20 in
    /// def : Builtin<"atomic_store", [Void, PointerType<VolatileType<AtomicInt>, GlobalAS>, AtomicInt]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let MinVersion = CL20 in
    /// def : Builtin<"atomic_store", [Void, PointerType<VolatileType<AtomicInt>, GlobalAS>, Int]>;
    /// ```
    pub static RULE = "opencl-atomic-value", Error;
}

const OPERATIONS: &[&str] = &[
    "add",
    "sub",
    "and",
    "or",
    "xor",
    "min",
    "max",
    "inc",
    "dec",
    "xchg",
    "cmpxchg",
    "init",
    "load",
    "store",
    "exchange",
    "compare_exchange_weak",
    "compare_exchange_strong",
];

/// The operation of one of the standard's atomic functions: `add` for `atom_add` and `atomic_fetch_add_explicit`.
pub fn operation(name: &str) -> Option<&str> {
    let rest = name.strip_prefix("atomic_").or_else(|| name.strip_prefix("atom_"))?;
    let operation = rest.trim_start_matches("fetch_").trim_end_matches("_explicit");
    OPERATIONS.contains(&operation).then_some(operation)
}

pub fn check(cx: &mut Context<'_>) {
    let words = &cx.model.words;
    for (overload, operation) in cx.overloads_named(operation) {
        let Some(object) = overload.types().nth(1).filter(|ty| ty.pointer.is_some()) else { continue };
        let atomic = &words[object.name];
        let value = atomic.strip_prefix("atomic_").unwrap_or(atomic);
        let takes_offset = matches!(operation, "add" | "sub") && matches!(value, "intptr_t" | "uintptr_t");
        let returns_value = !matches!(operation, "init" | "store") && !operation.starts_with("compare_");
        for (position, ty) in overload.types().enumerate() {
            let name = &words[ty.name];
            let is_exempt = match position {
                0 => !returns_value,
                1 => true,
                _ => name.starts_with("memory_") || (takes_offset && name == "ptrdiff_t"),
            };
            if is_exempt || (name == value && ty.width == object.width) {
                continue;
            }
            let builtin = overload.builtin;
            let pointee = cx.wrapper_argument((builtin, position), ("PointerType", 0), |it| it.is_anonymous());
            let spot = pointee.unwrap_or_else(|| cx.slot(builtin, position));
            // `atomic_int` in place of `int` is surely the mistake. With any other type, the pointer may be wrong instead.
            let safety = if name == atomic { Safety::Unsafe } else { Safety::Guess };
            let fix = cx.change_type(spot, value, safety).filter(|_| ty.pointer.is_none() || pointee.is_some());
            let message = || {
                format!("the value of `{atomic}` is `{value}`, not `{}`: `{}`", ty.base(words), overload.declaration())
            };
            if let Some(finding) = cx.report(&RULE, builtin, spot, message) {
                finding.fixes.extend(fix);
            }
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn follows_the_type_into_a_defm() {
        check(
            &RULE,
            r#"
                multiclass Explicit<string name, list<Type> types> {
                  def : Builtin<name, types>;
                  def : Builtin<name # "_explicit", !listconcat(types, [Named<"memory_order">])>;
                }
                let MinVersion = CL20 in
                defm : Explicit<"atomic_store", [Void, PointerType<AtomicFloat>, AtomicFloat]>;
                //                                                               ^^^^^^^^^^^ error: is `float`, not `atomic_float`
            "#,
        );
    }

    #[test]
    fn checks_results_expected_values_and_the_older_functions() {
        check(
            &RULE,
            r#"
                let MinVersion = CL20 in {
                  def : Builtin<"atomic_load", [UInt, PointerType<AtomicInt>]>;
                //                              ^^^^ error: not `uint`
                  def : Builtin<"atomic_compare_exchange_weak", [Bool, PointerType<AtomicInt>, PointerType<Long>, Int]>;
                //                                                                                         ^^^^ error: not `long`
                }
                def : Builtin<"atom_add", [Int, PointerType<Int, GlobalAS>, Long]>;
                //                                                          ^^^^ error: not `long`
            "#,
        );
    }

    #[test]
    fn accepts_an_offset_only_for_addition() {
        check(
            &RULE,
            r#"
                let MinVersion = CL20 in {
                  def : Builtin<"atomic_fetch_add", [UIntPtr, PointerType<AtomicUIntPtr>, PtrDiff]>;
                  def : Builtin<"atomic_fetch_or", [UIntPtr, PointerType<AtomicUIntPtr>, PtrDiff]>;
                //                                                                       ^^^^^^^ error: not `ptrdiff_t`
                  def : Builtin<"atomic_acme_count", [Size, PointerType<AtomicInt>]>;
                }
            "#,
        );
    }

    #[test]
    fn unwraps_the_value() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"def : Builtin<"atomic_init", [Void, PointerType<AtomicInt>, AtomicInt]>;"#,
            r#"def : Builtin<"atomic_init", [Void, PointerType<AtomicInt>, Int]>;"#,
        );
    }
}
