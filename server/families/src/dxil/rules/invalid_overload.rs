use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};

rule! {
    /// A type in `overloads` cannot be an overload.
    ///
    /// Only scalars and the structs that hold one kind of scalar, such as `ResRetFloatTy`, have a suffix. LLVM's
    /// generator has no case for any other type: it crashes, or allows an unrelated overload instead.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, HandleTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-invalid-overload", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (entry, item, ty) in op.listed_overloads().filter(|(.., ty)| !ty.can_be_overload()) {
        let part = Part::Item(List::Overloads, entry, item);
        let name = ty.record().unwrap_or_default();
        let message = format!("`{name}` has no suffix, so it cannot be an overload of `{}`", op.name);
        let edits =
            cx.text(op).remove(part).filter(|_| op.overloads[entry].items.iter().any(|ty| ty.can_be_overload()));
        cx.report(op, DraftFinding::new(&RULE, part, message).fix(format!("Remove `{name}`"), Safety::Unsafe, edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_types_without_a_suffix() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_0, [VoidTy, OverloadTy, ResBindTy, Int8Ty]>]; }
            //                                                        ^^^^^^ error: `VoidTy`
            //                                                                ^^^^^^^^^^ error: no suffix
            //                                                                            ^^^^^^^^^ error: no suffix
            "#,
        );
    }

    #[test]
    fn leaves_a_type_that_it_does_not_know() {
        check(
            &RULE,
            r#"
            def NewTy : DXILOpParamType;
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, NewTy]>]; }
            //                                                                          ^^^^^ warning[dxil-unknown-overload]:
            "#,
        );
    }

    #[test]
    fn keeps_comments() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_0, [HandleTy /* a */, FloatTy]>]; }
            "#,
            &[("HandleTy /* a */,", " /* a */")],
        );
    }
}
