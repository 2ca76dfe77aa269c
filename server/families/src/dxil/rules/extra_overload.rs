use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::llvm_type::Range;
use crate::dxil::locate::Text;
use crate::dxil::model::Schema;
use crate::dxil::overload::Overload;
use crate::edit::{self, Edits};

rule! {
    /// An operation has an overload that DXIL lacks.
    ///
    /// LLVM would emit the function instead of refusing the shader, and DXC's validator rejects it. A few
    /// operations, such as `FDot`, have only vector overloads, so no scalar is right for them.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, DoubleTy]>];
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
    pub static RULE = "dxil-extra-overload", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    for (entry, item, ty) in op.listed_overloads().filter(|&(.., ty)| op.position().is_some() && !row.allows(ty)) {
        let (text, part) = (cx.text(op), Part::Item(List::Overloads, entry, item));
        if cx.is_reported(op, part) {
            continue;
        }
        let message = format!(
            "`{}` would be emitted as `{}`, but {row} has only {}",
            op.name,
            op.function_name(Overload::of(ty)),
            row.describe_overloads()
        );
        let finding = DraftFinding::new(&RULE, part, message);
        let siblings = &op.overloads[entry].items;
        let finding = if op.origin.schema == Schema::Mapping {
            finding.fix("Use DXIL's overloads", Safety::Unsafe, narrow(text, row).filter(|_| siblings.len() > 1))
        } else if siblings.iter().any(|&ty| row.allows(ty)) {
            finding.fix("Remove the overload", Safety::Unsafe, text.remove(part))
        } else {
            // An entry in which every type is wrong is one mistake, and gets one finding.
            cx.mark_reported(op, (0..siblings.len()).map(|item| Part::Item(List::Overloads, entry, item)));
            let edits = text.use_items_of(op, row, List::Overloads, entry);
            finding.fix("Use DXIL's overloads", Safety::Unsafe, edits)
        };
        cx.report(op, finding);
    }
}

/// Changes `llvm_anyfloat_ty` to `llvm_halforfloat_ty`, and the like.
fn narrow(text: Text<'_>, row: &Row) -> Edits {
    let traced = text.trace(Part::Item(List::Overloads, 0, 0)).filter(|it| it.is_exact())?;
    let scalars: Vec<_> = row.scalars().map(|it| it.item).collect();
    edit::replace_at(traced.location(), &text.words.def(&Range::record_of(&scalars)?, "LLVMType")?)
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, check_with, fixture, mapping};

    #[test]
    fn points_at_the_type() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, DoubleTy]>]; }
            //                                                                          ^^^^^^^^ error: `dx.op.unary.f64`
            def Cos : Unary<12> { let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty]>]; }
            //                                                         ^^^^^^^ error: only `f16` and `f32`
            def Abs : Unary<6> { let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, DoubleTy]>]; }
            "#,
        );
    }

    #[test]
    fn sees_overloads_that_come_from_the_intrinsic() {
        check_with(
            &mapping(),
            &RULE,
            r#"
            def Sin : DXILOpMapping<13, unary, int_sin>;
            //  ^^^ error: `dx.op.unary.f64`
            "#,
        );
    }

    #[test]
    fn removes_it() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [DoubleTy, HalfTy, FloatTy]>]; }
            "#,
            &[("DoubleTy, ", "")],
        );
    }

    #[test]
    fn replaces_a_list_of_the_wrong_kind() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [Int16Ty, Int32Ty]>]; }
            "#,
            &[("Int16Ty, Int32Ty", "HalfTy, FloatTy")],
        );
    }

    #[test]
    fn no_scalar_is_right_for_an_operation_on_vectors() {
        let source = r#"
            def dot : DXILOpClass;
            def FDot : Op<311, dot> {
              let arguments = [OverloadTy, OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_9, [HalfTy, FloatTy]>];
            //                                     ^^^^^^ error: has only vector overloads, `v<N>f16` and `v<N>f32`
              let stages = [Stages<DXIL1_9, [all_stages]>];
              let attributes = [Attributes<DXIL1_9, [ReadNone]>];
            }
            "#;
        check(&RULE, source);
        assert!(fixture(source).findings()[0].fixes.is_empty());
    }
}
