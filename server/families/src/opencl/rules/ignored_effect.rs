use tdlens_syntax::rule;

use super::{atomic_value, const_store, pure_and_const};
use crate::opencl::context::Context;
use crate::opencl::table::Overload;

rule! {
    /// An attribute denies what the builtin does.
    ///
    /// The optimiser removes an unused call to a pure or const function, and moves a call to a const one past stores. So a
    /// builtin that returns nothing, stores or is atomic can be neither, and one that loads or reads an image cannot be const.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fract", [FGenTypeN, FGenTypeN, PointerType<FGenTypeN, GlobalAS>], Attr.Const>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fract", [FGenTypeN, FGenTypeN, PointerType<FGenTypeN, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-ignored-effect", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let void = table.words.find("void");
    let returns_nothing = |overload: Overload<'_>| {
        let result = overload.member(0).ty;
        Some(result.name) == void && result.pointer.is_none()
    };
    for set in cx.cancellable(&table.overload_sets) {
        let name = set.name.as_str();
        let writes = const_store::stores(name) || atomic_value::operation(name).is_some();
        let reads = name.starts_with("vload") || name.starts_with("read_image");
        let builtins = table.builtins_at(&set.builtins);
        for builtin in builtins.filter(|it| it.attributes.is_pure || it.attributes.is_const) {
            let Some(overload) = table.overloads(builtin).next() else { continue };
            let (effect, risk) = if returns_nothing(overload) {
                ("returns nothing", "removed")
            } else if writes {
                ("has an effect on memory", "removed")
            } else if reads && builtin.attributes.is_const {
                ("reads memory", "moved past a store")
            } else {
                continue;
            };
            if !cx.has_finding(&[&pure_and_const::RULE], builtin) {
                cx.report(&RULE, builtin, cx.attributes(builtin), || {
                    let (declaration, attributes) = (overload.declaration(), builtin.attributes);
                    format!("`{declaration}` {effect} but is {attributes}, so a call may be {risk}")
                });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_stores_loads_and_procedures() {
        check(
            &RULE,
            r#"
                foreach name = ["modf", "sincos"] in
                  def : Builtin<name, [Float, Float, PointerType<Float>], Attr.Pure>;
                //                                                        ^^^^^^^^^ warning: has an effect on memory but is pure
                def : Builtin<"vload_half", [Float, Size, PointerType<StorageHalf>], Attr.Const>;
                //                                                                   ^^^^^^^^^^ warning: reads memory
                def : Builtin<"flush", [Void], Attr.Const>;
                //                             ^^^^^^^^^^ warning: returns nothing
            "#,
        );
    }

    #[test]
    fn accepts_a_pure_load_and_a_pointer_that_is_not_followed() {
        check(
            &RULE,
            r#"
                def : Builtin<"vload_half", [Float, Size, PointerType<StorageHalf>], Attr.Pure>;
                def : Builtin<"to_private", [PointerType<Void>, PointerType<Void>], Attr.Const>;
            "#,
        );
    }
}
