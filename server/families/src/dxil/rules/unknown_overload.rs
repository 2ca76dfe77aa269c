use tdlens_syntax::rule;

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::Schema;
use crate::dxil::types::Type;
use crate::engine::MAX_RELATED;
use crate::groups::group_by;

rule! {
    /// A type in `overloads` needs a case in LLVM's generator.
    ///
    /// `getOverloadKindStr` in `DXILEmitter.cpp` knows the overloads by the names of their records, and has no default.
    /// For a new name `--gen-dxil-operation` crashes, or allows an unrelated overload. Each type is reported once. If
    /// your generator has the case, suppress the finding. tdlens shows the suffix of a type that it does not know as
    /// `?`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Float4Ty : DXILOpParamType;
    /// def New : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy, Float4Ty]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-unknown-overload", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let operations = cx.model.operations.iter().filter(|op| op.origin.schema == Schema::DxilTypes);
    let uses = operations.flat_map(|op| {
        let lacking = op.listed_overloads().filter(|&(.., ty)| ty.can_be_overload() && !has_case(ty));
        lacking.map(move |(entry, item, ty)| (op, Part::Item(List::Overloads, entry, item), ty))
    });
    let uses: Vec<(&Operation, Part, Type)> = uses.filter(|&(op, part, _)| !cx.is_reported(op, part)).collect();
    for uses in group_by(uses, |&(.., ty)| ty) {
        let (op, part, ty) = uses[0];
        let message = format!(
            "LLVM's generator needs a case for the overload `{}`, in `getOverloadKindStr` of DXILEmitter.cpp",
            ty.record().unwrap_or_default()
        );
        let mut finding = DraftFinding::new(&RULE, part, message);
        for &(other, part, _) in uses[1..].iter().take(MAX_RELATED) {
            finding = finding.related(cx.text(other).location(part), "also listed here");
        }
        cx.report(op, finding);
    }
}

/// Whether the generators of LLVM 21 to 24 know the type as an overload.
fn has_case(ty: Type) -> bool {
    match ty {
        Type::Scalar(_) => true,
        Type::ResRet(element) | Type::CBufRet(element) => element.bits() >= 16,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn reports_each_type_once_and_nothing_else() {
        check(
            &RULE,
            r#"
            foreach name = ["Float4Ty", "Half4Ty", "ResRetInt8Ty"] in def name : DXILOpParamType;
            def Sin : Unary<13> { let overloads = [Overloads<DXIL1_0, [FloatTy, Float4Ty, Half4Ty]>]; }
            //                                                                  ^^^^^^^^ warning: `Float4Ty`
            //                                                                            ^^^^^^^ warning: `Half4Ty`
            def Cos : Unary<12> { let overloads = [Overloads<DXIL1_0, [FloatTy, Float4Ty]>]; }
            def A : Op<400> { let result = OverloadTy; let overloads = [Overloads<DXIL1_0, [ResRetInt8Ty]>]; }
            //                                                                              ^^^^^^^^^^^^ warning: needs a case
            def B : Op<401, binary> { let arguments = [Float4Ty]; }
            "#,
        );
    }
}
