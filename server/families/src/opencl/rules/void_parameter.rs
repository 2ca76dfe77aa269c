use tdlens_syntax::rule;

use crate::opencl::context::Context;

rule! {
    /// A parameter has the type `void`.
    ///
    /// Clang declares a real parameter of that type, which no call can match. A function without parameters lists only its
    /// result.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"get_work_dim", [UInt, Void]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"get_work_dim", [UInt]>;
    /// ```
    pub static RULE = "opencl-void-parameter", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let slots = cx.slots(&|def| table.find_non_pointer(def, "void"));
    for (builtin, slot, index) in slots.filter(|(_, slot, _)| slot.position > 0) {
        let message = || format!("`void` is no parameter type: `{}`", table.overload(builtin, index).declaration());
        if cx.report(&RULE, builtin, cx.slot(builtin, slot.position), message).is_some() {
            cx.note_possible_cause(cx.element(slot.def, index));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_it_directly_and_through_a_list() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int, Void]>;
                //                       ^^^^ error: `int f(void)`
                def Any : GenericType<"Any", TypeList<[Int, Void]>, Vec1>;
                def : Builtin<"g", [Int, Int, Any]>;
                //                            ^^^ error: `int g(int, void)`
            "#,
        );
    }

    #[test]
    fn accepts_a_result_and_a_pointer() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Void, PointerType<Void, GlobalAS>]>;
            "#,
        );
    }
}
