use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::lowering::Select;
use crate::prose::count;

rule! {
    /// An `IntrinArgIndex` names an argument that the intrinsic lacks.
    ///
    /// Indices count from 0. LLVM would read past the operands of the call.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Sin : DXILOp<13, unary> {
    ///   let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<1>]>];
    ///   let arguments = [OverloadTy];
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
    /// def Sin : DXILOp<13, unary> {
    ///   let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>]>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-index", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    let parameters = lowering.intrinsic.parameters.len();
    for (place, &select) in lowering.selects.iter().enumerate() {
        let Select::Index(index) = select else { continue };
        if usize::try_from(index).is_ok_and(|index| index < parameters) {
            continue;
        }
        let message = format!(
            "`{}` selects index {index}, but the intrinsic `{}` has {}",
            op.name,
            lowering.intrinsic.name,
            count(parameters, "argument")
        );
        let finding = DraftFinding::new(&RULE, Part::SelectValue(lowering.index, place), message);
        cx.report(op, finding.change(cx.text(op), (parameters == 1).then(|| "0".to_owned()), Safety::Unsafe));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn points_at_the_index() {
        check(
            &RULE,
            r#"
            def A : Unary<400> {
              let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgIndex<1>, IntrinArgIndex<-1>]>];
            //                                                                           ^ error: `int_sin` has 1 argument
            //                                                                                              ^^ error: index -1
              let arguments = !listsplat(OverloadTy, 3);
            }
            "#,
        );
    }

    #[test]
    fn takes_the_only_argument() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : DXILOp<13, unary> {
              let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<3>]>];
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("<3>", "<0>")],
        );
    }
}
