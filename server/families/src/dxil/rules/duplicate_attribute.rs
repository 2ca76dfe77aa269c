use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::items;

rule! {
    /// One entry of `attributes` lists an attribute twice.
    ///
    /// The second has no effect. Often another attribute was meant.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Tan : DXILOp<14, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone, ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Tan : DXILOp<14, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-duplicate-attribute", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (entry, item, name) in items(op.attribute_entries()) {
        if op.attribute_entries()[entry].items[..item].contains(&name) {
            let part = Part::Item(List::Attributes, entry, item);
            let finding = DraftFinding::new(&RULE, part, format!("`{}` lists `{name}` twice", op.name));
            cx.report(op, finding.fix("Remove the repeat", Safety::Safe, cx.text(op).remove(part)));
        }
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
            def A : Unary<400> { let attributes = [Attributes<DXIL1_0, [ReadNone, ReadNone]>]; }
            //                                                                    ^^^^^^^^ warning: twice
            def B : Unary<401> { let attributes = [Attributes<DXIL1_0, [ReadNone]>, Attributes<DXIL1_2, [ReadNone]>]; }
            "#,
        );
    }

    #[test]
    fn removes_it() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def Tan : DXILOp<14, unary> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone, ReadNone]>];
            }
            "#,
            &[(", ReadNone", "")],
        );
    }
}
