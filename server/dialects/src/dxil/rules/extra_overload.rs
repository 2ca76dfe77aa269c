use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::llvm_type::Range;
use crate::dxil::locate::{Part, Text};
use crate::dxil::model::{List, Operation, Schema};
use crate::dxil::table::Row;
use crate::edit::{self, Edits};
use crate::prose::code_list;

rule! {
    /// An operation has an overload that DXIL lacks.
    ///
    /// LLVM would emit the function instead of refusing the shader, and DXC's validator rejects it.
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
        if cx.is_blamed(op, part) {
            continue;
        }
        let message = format!(
            "`{}` would be emitted as `{}`, but {row} has only {}",
            op.name,
            op.function_name(Some(ty)),
            code_list(row.allowed().iter().filter_map(|ty| ty.suffix()))
        );
        let finding = Finding::new(&RULE, part, message);
        let siblings = &op.overloads[entry].items;
        let finding = if op.origin.schema == Schema::Mapping {
            finding.fix("Use DXIL's overloads", Safety::Unsafe, narrow(text, row).filter(|_| siblings.len() > 1))
        } else if siblings.iter().any(|&ty| row.allows(ty)) {
            finding.fix("Remove the overload", Safety::Unsafe, text.remove(part))
        } else {
            // A list of the wrong kind is one mistake.
            cx.blame(op, (0..siblings.len()).map(|item| Part::Item(List::Overloads, entry, item)));
            let edits = text.replace(Part::Items(List::Overloads, entry), text.words.items_of(row, List::Overloads));
            finding.fix("Use DXIL's overloads", Safety::Unsafe, edits)
        };
        cx.report(op, finding);
    }
}

/// Changes `llvm_anyfloat_ty` to `llvm_halforfloat_ty`, and the like.
fn narrow(text: Text<'_>, row: &Row) -> Edits {
    let traced = text.trace(Part::Item(List::Overloads, 0, 0)).filter(|it| it.is_exact())?;
    edit::replace_at(traced.location(), &text.words.def(&Range::record_of(row.allowed())?, "LLVMType")?)
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, check_with, mapping};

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
}
