use tdlens_syntax::rule;

use super::conflicting_types;
use crate::groups::group_by;
use crate::opencl::context::Context;

rule! {
    /// A scalar or atomic type has the `QualType` of another.
    ///
    /// The name is only what the generated header prints. Clang declares its builtins with the C++ expression, so a `half`
    /// that is `Context.FloatTy` makes every half overload a second float one.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def UShort : Type<"ushort", QualType<"Context.ShortTy">>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def UShort : Type<"ushort", QualType<"Context.UnsignedShortTy">>;
    /// ```
    pub static RULE = "opencl-wrong-ast-type", Error;
}

/// OpenCL's scalars, each with its member of Clang's `ASTContext`.
const SCALARS: &[(&str, &str)] = &[
    ("bool", "BoolTy"),
    ("char", "CharTy"),
    ("uchar", "UnsignedCharTy"),
    ("short", "ShortTy"),
    ("ushort", "UnsignedShortTy"),
    ("int", "IntTy"),
    ("uint", "UnsignedIntTy"),
    ("long", "LongTy"),
    ("ulong", "UnsignedLongTy"),
    ("half", "HalfTy"),
    ("float", "FloatTy"),
    ("double", "DoubleTy"),
    ("void", "VoidTy"),
];

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let conflicts = conflicting_types::names(table);
    // Wrappers come after the type that they wrap.
    for def in group_by(&table.types, |def| def.ty.name).into_iter().map(|defs| defs[0]) {
        let (name, Some(expression)) = (&table.words[def.ty.name], def.expression) else { continue };
        let scalar = name.trim_start_matches("atomic_").trim_start_matches("__");
        let mut members = table.words[expression].split(|character: char| !character.is_ascii_alphanumeric());
        if let Some((_, expected)) = SCALARS.iter().find(|&&(known, _)| known == scalar)
            && let Some((other, found)) = members.find_map(|member| SCALARS.iter().find(|&&(_, known)| known == member))
            && found != expected
            && !conflicts.contains(&def.ty.name)
        {
            let message = format!("`{name}` is made of `{found}`, which is `{other}`; it should be `{expected}`");
            cx.report_def(&RULE, def.record, cx.field(def.record, "QTExpr"), message);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_the_definition_and_not_its_wrappers() {
        check(
            &RULE,
            r#"
                def AtomicUInt : Type<"atomic_uint", QualType<"Context.getAtomicType(Context.IntTy)">>;
                //                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: should be `UnsignedIntTy`
                def Pointer : PointerType<AtomicUInt>;
            "#,
        );
    }

    #[test]
    fn trusts_members_and_names_that_it_does_not_know() {
        check(
            &RULE,
            r#"
                def UChar : Type<"uchar", QualType<"Context.Char8Ty">>;
                def Handle : Type<"handle_t", QualType<"Context.IntTy">>;
            "#,
        );
    }
}
