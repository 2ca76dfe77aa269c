use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation};
use crate::dxil::model::Position;
use crate::dxil::overload::Overload;
use crate::dxil::types::Type;
use crate::edit;

rule! {
    /// An overload does not fit the place of `OverloadTy`.
    ///
    /// Structs such as `ResRetFloatTy` are results. For an argument LLVM passes their element, so the record says
    /// something else than it does. Overloads of a result should all be of one shape.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def BufferStore : DXILOp<69, bufferStore> {
    ///   let arguments = [HandleTy, Int32Ty, Int32Ty, OverloadTy, OverloadTy, OverloadTy, OverloadTy, Int8Ty];
    ///   let result = VoidTy;
    ///   let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def BufferStore : DXILOp<69, bufferStore> {
    ///   let arguments = [HandleTy, Int32Ty, Int32Ty, OverloadTy, OverloadTy, OverloadTy, OverloadTy, Int8Ty];
    ///   let result = VoidTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy, Int16Ty, Int32Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-misplaced-overload", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let (text, overloads) = (cx.text(op), cx.valid_overload_items(op));
    let shape = |ty: &Type| std::mem::discriminant(ty);
    if op.position() == Some(Position::Result) {
        let like = |ty: &Type| overloads.iter().filter(|(_, other)| shape(other) == shape(ty)).count();
        let Some((_, usual)) = overloads.iter().rev().max_by_key(|(_, ty)| like(ty)) else { return };
        if let Some(&(part, ty)) = overloads.iter().find(|(_, ty)| shape(ty) != shape(usual)) {
            let message = format!("`{}` returns `{ty}` in this overload, but `{usual}` in another", op.name);
            cx.report(op, DraftFinding::new(&RULE, part, message));
        }
        return;
    }
    let structs: Vec<_> = overloads.into_iter().filter(|(_, ty)| !matches!(ty, Type::Scalar(_))).collect();
    let Some(&(part, ty)) = structs.first() else { return };
    let element = |ty| op.concrete(Type::Overload, Overload::of(ty));
    let message = format!(
        "`{}` lists the struct `{}` as the overload of an argument, but LLVM would pass `{}`",
        op.name,
        ty.record().unwrap_or_default(),
        element(ty)
    );
    let edits = edit::all(structs.iter().map(|&(part, ty)| text.replace(part, text.words.ty(element(ty)))));
    cx.report(op, DraftFinding::new(&RULE, part, message).fix("List the element types", Safety::Safe, edits));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_structs_for_an_argument_once() {
        check(
            &RULE,
            r#"
            def BufferStore : DXILOp<69, bufferStore> {
              let arguments = [HandleTy, Int32Ty, Int32Ty, OverloadTy, OverloadTy, OverloadTy, OverloadTy, Int8Ty];
              let result = VoidTy;
              let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
            //                                     ^^^^^^^^^^^^ warning: would pass `half`
              let stages = [Stages<DXIL1_0, [all_stages]>];
            }
            "#,
        );
    }

    #[test]
    fn reports_a_result_of_another_shape() {
        check(
            &RULE,
            r#"
            let result = OverloadTy in {
              def A : Op<400> { let overloads = [Overloads<DXIL1_0, [HalfTy, ResRetFloatTy, ResRetInt32Ty]>]; }
            //                                                       ^^^^^^ warning: returns `half`
              def B : Op<401> { let overloads = [Overloads<DXIL1_0, [ResRetFloatTy, ResRetInt32Ty]>]; }
            }
            "#,
        );
    }

    #[test]
    fn lists_the_elements() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def BufferStore : DXILOp<69, bufferStore> {
              let arguments = [HandleTy, Int32Ty, Int32Ty, OverloadTy, OverloadTy, OverloadTy, OverloadTy, Int8Ty];
              let result = VoidTy;
              let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
            }
            "#,
            &[("ResRet", ""), ("ResRet", ""), ("ResRet", ""), ("ResRet", "")],
        );
    }
}
