use tdlens_records::{Class, Record};
use tdlens_syntax::rule;

use crate::edit::Spot;
use crate::opencl::context::Context;

rule! {
    /// A pointer to a pointer.
    ///
    /// A type is a pointer or it is not, so the inner level and its address space are lost.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"swap", [Void, PointerType<PointerType<Int, GlobalAS>, PrivateAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"swap", [Void, PointerType<Int, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-nested-pointer", Error;
}

pub fn check<'a>(cx: &mut Context<'a>) {
    let table = cx.model;
    let Some(pointer) = cx.records.class("PointerType") else { return };
    let others = ["ConstType", "VolatileType", "VectorType"].into_iter().filter_map(|name| cx.records.class(name));
    let wrappers: Vec<Class<'a>> = [pointer].into_iter().chain(others).collect();
    let is_nested = |record: Record<'a>| {
        let inner = |record: &Record<'a>| wrappers.iter().find_map(|&class| record.argument(class, 0))?.as_record();
        std::iter::successors(Some(record), inner).filter(|layer| layer.derives_from(pointer)).nth(1).is_some()
    };
    let slots = cx.slots(&|def| (def.ty.pointer.is_some() && is_nested(cx.record(def.record))).then_some(()));
    for (builtin, slot, ()) in slots {
        let record = cx.record(slot.def.record);
        let spot = if record.is_anonymous() { cx.slot(builtin, slot.position) } else { Spot::near(record.location()) };
        cx.report(&RULE, builtin, spot, || {
            format!("a pointer has only one level, so Clang declares `{}`", table.overload(builtin, 0).declaration())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn looks_through_qualifiers_and_defs() {
        check(
            &RULE,
            r#"
                def Inner : PointerType<Int, LocalAS>;
                def : Builtin<"f", [Void, PointerType<ConstType<Inner>>]>;
                //                        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `void f(const __private int *)`
                def Outer : PointerType<Inner, GlobalAS>;
                //  ^^^^^ error: only one level
                foreach name = ["g", "h"] in def : Builtin<name, [Void, Outer]>;
                def : Builtin<"k", [Void, ConstType<Inner>]>;
            "#,
        );
    }
}
