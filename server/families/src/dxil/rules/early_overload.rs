use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Row};
use crate::dxil::early::EarlyItems;
use crate::dxil::overload::Overload;
use crate::dxil::types::{Scalar, Type};
use crate::prose::code_list;

rule! {
    /// An operation offers an overload before DXIL has it.
    ///
    /// Some overloads arrive later than their operation, such as 64-bit atomics in DXIL 1.6 and integer samples in 1.7.
    /// LLVM would emit the call for earlier versions too, and DXC's validator rejects it. For `half` in `IsInf` and its
    /// class this is info: LLVM 24 lists that overload from DXIL 1.0, and C++ code replaces such calls before 1.9.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def AtomicBinOp : DXILOp<78, atomicBinOp> {
    ///   let arguments = [HandleTy, Int32Ty, Int32Ty, Int32Ty, Int32Ty, OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def AtomicBinOp : DXILOp<78, atomicBinOp> {
    ///   let arguments = [HandleTy, Int32Ty, Int32Ty, Int32Ty, Int32Ty, OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int32Ty]>, Overloads<DXIL1_6, [Int32Ty, Int64Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-early-overload", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    if op.position().is_none() || op.stages.is_none() {
        return;
    }
    for (index, entry) in op.overloads.iter().enumerate() {
        let Some(early) = EarlyItems::find(cx, op, List::Overloads, index) else { continue };
        let types = early.items(|item| entry.items[item]);
        let functions = early.items(|item| op.function_name(Overload::of(entry.items[item])));
        let is_avoided = row.class == "isSpecialFloat" && types.iter().all(|it| it.item == Type::Scalar(Scalar::F16));
        let message = format!(
            "`{}` offers {} from DXIL {}, but {row} {}{}",
            op.name,
            code_list(functions.iter().map(|it| &it.item)),
            early.start,
            early.describe_versions(&functions),
            if is_avoided { ", so C++ code must replace earlier calls" } else { "" }
        );
        let safety = if is_avoided { Safety::Guess } else { Safety::Unsafe };
        let finding = DraftFinding::new(&RULE, early.part, message).info_if(is_avoided);
        let finding = finding.listing(functions.iter().map(|it| &it.item));
        cx.report(op, finding.fix("Offer each overload from the version that has it", safety, early.edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, check_with, faults, mapping, prelude};
    use crate::testing::Fixture;

    const SAMPLE: &str = r#"
            def Sample : Op<60, sample> {
              let arguments = [HandleTy, HandleTy] # !listsplat(FloatTy, 4) # !listsplat(Int32Ty, 3) # [FloatTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [ResRetHalfTy, ResRetFloatTy, ResRetInt16Ty, ResRetInt32Ty]>];
            //                                                                  ^^^^^^^^^^^^^ error: `dx.op.sample.i16` and `dx.op.sample.i32` from DXIL 1.0, but DXIL's `Sample` only from 1.7
              let stages = [Stages<DXIL1_0, [pixel]>, Stages<DXIL1_6, [amplification, compute, library, mesh, node, pixel]>];
              let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
            }
            "#;

    #[test]
    fn splits_the_entry() {
        check(&RULE, SAMPLE);
        let split = "[ResRetHalfTy, ResRetFloatTy]>,\n                               Overloads<DXIL1_7, [ResRetHalfTy,";
        check_fix(&RULE, Safety::Unsafe, SAMPLE, &[("[ResRetHalfTy,", split)]);
    }

    #[test]
    fn leaves_an_operation_that_starts_late_enough() {
        let late = SAMPLE.replace("DXIL1_0", "DXIL1_7").replace("DXIL1_6", "DXIL1_8");
        assert_eq!(faults(&Fixture::new(&prelude(), &late)), [""; 0]);
    }

    #[test]
    fn half_in_a_test_for_special_values_is_info() {
        check(
            &RULE,
            r#"
            def IsInf : Unary<9, isSpecialFloat> {
              let result = Int1Ty;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
            //                                     ^^^^^^ info: only from 1.9, so C++ code must replace earlier calls
            }
            "#,
        );
    }

    #[test]
    fn the_fix_defines_a_version_that_the_file_lacks() {
        let source = "def IsInf : Unary<9, isSpecialFloat> {
            let result = Int1Ty;
            let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
        }";
        let before = Fixture::new("", &(prelude().replace("0...9", "0...8") + source));
        let after = before.fixed(&before.findings()[0].fixes[0]);
        assert!(after.contains("\ndef DXIL1_9 : Version<1, 9>;\n") && Fixture::new("", &after).findings().is_empty());
    }

    #[test]
    fn leaves_a_schema_without_versions() {
        let source = "
            def int_a : Intrinsic<[llvm_i1_ty], [llvm_halforfloat_ty], [IntrNoMem]>;
            def IsInf : DXILOpMapping<9, isSpecialFloat, int_a>;";
        check_with(&mapping(), &RULE, source);
    }
}
