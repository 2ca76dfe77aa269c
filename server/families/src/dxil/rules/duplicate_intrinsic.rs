use rustc_hash::FxHashMap;
use tdlens_syntax::rule;

use super::{Context, DraftFinding, Lowering, Operation, Part};

rule! {
    /// One intrinsic is lowered twice.
    ///
    /// LLVM picks the operation by the intrinsic alone. It generates one `case` for each, and two for one intrinsic
    /// do not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Cos : DXILOp<12, unary> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Sin : DXILOp<13, unary> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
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
    /// def Cos : DXILOp<12, unary> {
    ///   let intrinsics = [IntrinSelect<int_cos>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Sin : DXILOp<13, unary> {
    ///   let intrinsics = [IntrinSelect<int_sin>];
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-duplicate-intrinsic", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let operations = cx.model.operations.iter();
    let uses: Vec<_> = operations.flat_map(|op| op.lowerings.iter().map(move |lowering| (op, lowering))).collect();
    let mut keepers = FxHashMap::default();
    for (index, &(op, lowering)) in uses.iter().enumerate() {
        let keeper: &mut usize = keepers.entry(lowering.intrinsic.record).or_insert(index);
        if *keeper != index && claim(op, lowering) > claim(uses[*keeper].0, uses[*keeper].1) {
            *keeper = index;
        }
    }
    for (index, &(op, lowering)) in uses.iter().enumerate() {
        let keeper = keepers[&lowering.intrinsic.record];
        if keeper == index {
            continue;
        }
        let (other, first) = uses[keeper];
        let name = &lowering.intrinsic.name;
        let message = if other.origin.record == op.origin.record {
            format!("`{}` lists the intrinsic `{name}` twice", op.name)
        } else {
            format!("the intrinsic `{name}` is lowered to both `{}` and `{}`", op.name, other.name)
        };
        let finding = DraftFinding::new(&RULE, Part::Intrinsic(lowering.index), message);
        cx.mark_reported(op, [Part::Lowering(lowering.index)]);
        cx.report(op, finding.related(cx.text(other).location(Part::Intrinsic(first.index)), "its other use"));
    }
}

/// Ranks the operations that share an intrinsic: first by whether their types fit it, then by whether their names do.
/// All but the highest are reported.
fn claim(op: &Operation, lowering: &Lowering) -> (bool, bool) {
    let fits = op.overloads().into_iter().any(|overload| lowering.misfits(op, overload).is_empty());
    let name = lowering.intrinsic.name.replace('_', "").to_lowercase();
    (fits && lowering.count() == op.arguments.len(), name.ends_with(&op.name.to_lowercase()))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn reports_the_operation_with_another_name() {
        check(
            &RULE,
            r#"
            def Cos : Unary<12> { let intrinsics = [IntrinSelect<int_sin>]; }
            //                                                   ^^^^^^^ error: both `Cos` and `Sin`
            def Sin : Unary<13> { let intrinsics = [IntrinSelect<int_sin>]; }
            "#,
        );
    }

    #[test]
    fn leaves_two_intrinsics_for_one_operation() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let intrinsics = [IntrinSelect<int_sin>, IntrinSelect<int_cos>, IntrinSelect<int_sin>]; }
            //                                                                                                ^^^^^^^ error: twice
            "#,
        );
    }
}
