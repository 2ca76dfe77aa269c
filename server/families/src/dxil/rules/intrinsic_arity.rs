use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::prose::count;

rule! {
    /// An intrinsic passes another number of arguments than its operation takes.
    ///
    /// LLVM hands the intrinsic's arguments, or those that `arg_selects` lists, to the `dx.op` call as they are. For
    /// an intrinsic that takes vectors it is a warning, as it works only while C++ code splits them.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI8<0>]>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-arity", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    if lowering.count() == op.arguments.len() || cx.is_reported(op, Part::Arguments) {
        return;
    }
    let is_direct = lowering.selects.is_empty();
    let has_vectors = is_direct && lowering.intrinsic.takes_vectors();
    let (part, source) = match is_direct {
        true => (Part::Intrinsic(lowering.index), "the intrinsic"),
        false => (Part::Selects(lowering.index), "the selection from the intrinsic"),
    };
    let message = format!(
        "`{}` takes {}, but {source} `{}` passes {}",
        op.name,
        count(op.arguments.len(), "argument"),
        lowering.intrinsic.name,
        if has_vectors { count(lowering.count(), "vector") } else { lowering.count().to_string() }
    );
    let finding = DraftFinding::new(&RULE, part, message).warning_if(has_vectors);
    cx.report(op, finding.related(cx.records.record(lowering.intrinsic.record).location(), "the intrinsic"));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn counts_after_the_selection() {
        check(
            &RULE,
            r#"
            let arguments = [OverloadTy, Int8Ty] in {
              def A : Unary<400> { let intrinsics = [IntrinSelect<int_sin>]; }
            //                                                    ^^^^^^^ error: takes 2 arguments, but the intrinsic `int_sin` passes 1
              def B : Unary<401> { let intrinsics = [IntrinSelect<int_cos, [IntrinArgIndex<0>]>]; }
            //                                                             ^^^^^^^^^^^^^^^^^^^ error: the selection
            }
            "#,
        );
    }

    #[test]
    fn leaves_added_constants() {
        check(
            &RULE,
            r#"
            def New : DXILOp<400, future> {
              let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI8<0>]>];
              let arguments = [OverloadTy, Int8Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn warns_of_vectors() {
        check(
            &RULE,
            r#"
            def int_dot : Intrinsic<[LLVMVectorElementType<0>], [llvm_anyfloat_ty, LLVMMatchType<0>], [IntrNoMem]>;
            def Dot2 : Unary<54, dot2> {
              let intrinsics = [IntrinSelect<int_dot>];
            //                               ^^^^^^^ warning: passes 2 vectors
              let arguments = !listsplat(OverloadTy, 4);
            }
            "#,
        );
    }
}
