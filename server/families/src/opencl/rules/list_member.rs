use tdlens_syntax::rule;

use crate::opencl::c_type::CType;
use crate::opencl::context::Context;

rule! {
    /// A member of a generic type's list is not a plain type.
    ///
    /// Of each member Clang takes only the base type and the extension. It drops a width, a pointer or a qualifier without a
    /// word, and a generic type in the list makes code that does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Quads : GenericType<"Quads", TypeList<[VectorType<Int, 4>, VectorType<Float, 4>]>, Vec1>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Quads : GenericType<"Quads", TypeList<[Int, Float]>, IntList<"Vec4", [4]>>;
    /// ```
    pub static RULE = "opencl-list-member", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for generic in cx.cancellable(&table.generics) {
        let is_plain = |&index: &usize| {
            let def = &table.types[index];
            def.generic.is_none() && CType { access: None, ..def.ty } == CType::plain(def.ty.name)
        };
        let Some(position) = generic.elements.iter().position(|index| !is_plain(index)) else { continue };
        let (record, def) = (cx.record(generic.record), &table.types[generic.elements[position]]);
        let (written, name) = (def.ty.spell(&table.words), &table.words[def.ty.name]);
        let message = match def.generic {
            Some(_) => format!("the generic type `{name}` cannot be an element type of `{}`", record.name()),
            None => format!("in `{}`, Clang reads `{written}` as plain `{name}`", record.name()),
        };
        cx.report_def(&RULE, generic.record, cx.list_entry(generic, "TypeList", position), message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_wrappers_and_generic_types() {
        check(
            &RULE,
            r#"
                def A : GenericType<"A", TypeList<[Float, VectorType<Int, 4>]>, Vec1>;
                //                                        ^^^^^^^^^^^^^^^^^^ error: reads `int4` as plain `int`
                def B : GenericType<"B", TypeList<[Int, FGenTypeN]>, Vec1>;
                //                                      ^^^^^^^^^ error: cannot be an element type of `B`
            "#,
        );
    }
}
