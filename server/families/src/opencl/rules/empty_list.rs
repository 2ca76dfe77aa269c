use tdlens_syntax::rule;

use crate::edit::Spot;
use crate::opencl::context::Context;

rule! {
    /// A signature, or a list of a generic type, is empty.
    ///
    /// A signature needs at least its result. Clang's generators crash on an empty list or write code that does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"flush", []>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"flush", [Void]>;
    /// ```
    pub static RULE = "opencl-empty-list", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for signature in table.signatures.iter().filter(|signature| signature.types.is_empty()) {
        for builtin in cx.users(signature) {
            cx.report(&RULE, builtin, cx.field(builtin.record, "Signature"), || {
                format!("the signature of `{}` is empty; it needs at least the result type", table.name(builtin))
            });
        }
    }
    for generic in cx.cancellable(&table.generics) {
        let record = cx.record(generic.record);
        let lists =
            [("TypeList", "element type", generic.elements.len()), ("VectorList", "width", generic.widths.len())];
        for (field, noun, _) in lists.into_iter().filter(|&(.., length)| length == 0) {
            let list = record.trace(field).and_then(|traced| traced.field("List"));
            let spot = list.map_or(Spot::near(record.location()), |list| Spot::of(&list));
            let message = format!("this list is empty, so `{}` has no {noun}", record.name());
            cx.report_def(&RULE, generic.record, spot, message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_a_signature() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", []>;
                //                 ^^ error: the signature of `f` is empty
            "#,
        );
    }

    #[test]
    fn reports_a_list_once_for_all_its_uses() {
        check(
            &RULE,
            r#"
                def None : TypeList<[]>;
                //                  ^^ error: `A` has no element type
                def A : GenericType<"A", None, Vec1>;
                def B : GenericType<"B", None, VecNoScalar>;
                def : Builtin<"f", [A, FGenTypeN]>;
                def C : GenericType<"C", TLFloat, IntList<"NoWidth", []>>;
                //                                                   ^^ error: `C` has no width
            "#,
        );
    }
}
