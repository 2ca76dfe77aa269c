use tdlens_syntax::rule;

use crate::opencl::context::Context;
use crate::opencl::interner::Id;
use crate::opencl::table::{Builtin, Table};

rule! {
    /// Two type lists of a signature need different extensions at the same position.
    ///
    /// When an extension is off, Clang drops its types from each list before it zips them. If one list loses an element and
    /// the other does not, all later pairs shift.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Exponent : GenericType<"Exponent", TypeList<[Int, Long, Short]>, Vec1>;
    /// def : Builtin<"scale", [FGenType1, FGenType1, Exponent]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// foreach pair = [[Float, Int], [Double, Long], [Half, Short]] in
    ///   def : Builtin<"scale", [pair[0], pair[0], pair[1]]>;
    /// ```
    pub static RULE = "opencl-shifted-pairs", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for signature in table.signatures.iter().filter(|it| it.fault.is_none() && it.shapes.len() > 1) {
        let elements = |position: usize| table.extent(table.type_at(signature, position)).0;
        let mut lists = (0..signature.types.len()).filter(|&position| elements(position) > 1);
        let Some(first) = lists.next() else { continue };
        for position in lists.filter(|&position| signature.types[position] != signature.types[first]) {
            for builtin in cx.users(signature) {
                let difference = |index: usize| {
                    let overload = table.overload(builtin, index);
                    let (ours, theirs) = (overload.member(position).macros, overload.member(first).macros);
                    let name =
                        only_in(table, builtin, ours, theirs).or_else(|| only_in(table, builtin, theirs, ours))?;
                    Some((overload, name))
                };
                let Some((overload, name)) = (0..elements(first)).find_map(difference) else { continue };
                let (one, other) = (cx.type_name(signature, first), cx.type_name(signature, position));
                cx.report(&RULE, builtin, cx.slot(builtin, position), || {
                    format!(
                        "in `{}`, only one of `{one}` and `{other}` needs `{name}`, so their pairs shift when it is off",
                        overload.declaration()
                    )
                });
            }
        }
    }
}

/// A macro that `list` has and `other` lacks. The builtin's own macros are ignored: they are on wherever it exists.
fn only_in<'a>(table: &'a Table, builtin: &Builtin, list: Id, other: Id) -> Option<&'a str> {
    table.macros(list).find(|&name| !table.macros(other).chain(table.macros(builtin.macros)).any(|it| it == name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn compares_extensions_position_by_position() {
        check(
            &RULE,
            r#"
                def Swapped : GenericType<"Swapped", TypeList<[Float, Half, Double]>, Vec1>;
                def : Builtin<"f", [FGenType1, Swapped]>;
                //                             ^^^^^^^ error: in `double f(half)`, only one of
            "#,
        );
    }

    #[test]
    fn ignores_extensions_that_the_builtin_needs() {
        check(
            &RULE,
            r#"
                def Bits : GenericType<"Bits", TypeList<[Int, Long, Short]>, Vec1>;
                let Extension = FunctionExtension<"cl_khr_fp16 cl_khr_fp64"> in
                def : Builtin<"f", [FGenType1, Bits]>;
            "#,
        );
    }
}
