use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::overload::Overload;

rule! {
    /// One entry of `overloads` lists an overload twice.
    ///
    /// Both give the same function. Often the second was meant to be another type.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Cos : DXILOp<12, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, HalfTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Cos : DXILOp<12, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-duplicate-overload", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (entry, item, ty) in op.listed_overloads().filter(|(.., ty)| ty.can_be_overload()) {
        let earlier = &op.overloads[entry].items[..item];
        let Some(first) = earlier.iter().position(|it| it.bare() == ty.bare()) else { continue };
        let (text, part) = (cx.text(op), Part::Item(List::Overloads, entry, item));
        let message = format!("`{}` lists the overload `{}` twice", op.name, op.function_name(Overload::of(ty)));
        let safety = if earlier[first] == ty { Safety::Safe } else { Safety::Guess };
        let first = text.location(Part::Item(List::Overloads, entry, first));
        let edits = text.remove(part).filter(|_| first != text.location(part));
        let finding = DraftFinding::new(&RULE, part, message).related(first, "the first");
        cx.report(op, finding.fix("Remove the repeat", safety, edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn looks_within_one_entry() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_0, [HalfTy, HalfTy]>]; }
            //                                                                ^^^^^^ warning: `dx.op.unary.f16` twice
            def B : Unary<401> { let overloads = [Overloads<DXIL1_0, [HalfTy]>, Overloads<DXIL1_2, [HalfTy, FloatTy]>]; }
            "#,
        );
    }

    #[test]
    fn reports_a_shared_list_once() {
        check(
            &RULE,
            r#"
            defvar types = [HalfTy, HalfTy];
            //                      ^^^^^^ warning: twice
            foreach i = 0...2 in def A # i : Unary<!add(400, i)> { let overloads = [Overloads<DXIL1_0, types>]; }
            "#,
        );
    }

    #[test]
    fn removes_the_second() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, HalfTy]>]; }
            "#,
            &[("FloatTy, HalfTy", "FloatTy")],
        );
    }

    #[test]
    fn only_guesses_at_shared_text() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            defvar types = [HalfTy, HalfTy];
            def A : Unary<400> { let overloads = [Overloads<DXIL1_0, types>]; }
            "#,
            &[(", HalfTy", "")],
        );
    }
}
