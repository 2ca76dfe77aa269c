use tdlens_records::{Record, TYPE_MISMATCH, Traced};
use tdlens_syntax::{Diagnostic, Edit, Fix, Location, Safety, Severity, rule};

use super::Context;
use crate::dxil::llvm_type::LlvmType;
use crate::dxil::locate::Text;
use crate::dxil::model::{Origin, Schema};
use crate::dxil::types::Type;
use crate::prose::commas;
use crate::{edit, query};

rule! {
    /// An operation uses an LLVM type where a DXIL type belongs.
    ///
    /// LLVM's types cannot express a handle or a `ResRet`, so operations are written in DXIL's own. This finding
    /// takes the place of TableGen's type error. In the older schemas, which have only LLVM's types, it is info.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def IsNaN : DXILOp<8, isSpecialFloat> {
    ///   let arguments = [OverloadTy];
    ///   let result = llvm_i1_ty;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def IsNaN : DXILOp<8, isSpecialFloat> {
    ///   let arguments = [OverloadTy];
    ///   let result = Int1Ty;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_9, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-llvm-type", Error;
}

/// The most findings that offer the fix for the whole file. The number is limited because each copy of that fix holds
/// every edit.
const MAX_WITH_FILE_FIX: usize = 200;

/// One written LLVM type.
struct Use<'a> {
    origin: Origin,
    traced: Traced<'a>,
    record: Record<'a>,
    is_overload: bool,
}

pub fn check(cx: &mut Context<'_>) {
    let old = cx.model.operations.iter().map(|op| op.origin).filter(|origin| origin.schema != Schema::DxilTypes);
    let mut uses = Vec::new();
    for origin in old.chain(cx.model.unreadable.iter().map(|it| it.origin)) {
        let text = Text::new(cx.records, origin);
        let entries = query::traced_elements(text.record, "overloads");
        let overloads = entries.iter().filter_map(|entry| entry.field("overload_types")).map(|it| (it, true));
        let signature = ["arguments", "result", "OpTypes"].into_iter().filter_map(|field| text.record.trace(field));
        for (traced, is_overload) in signature.map(|it| (it, false)).chain(overloads) {
            let elements = traced.elements();
            for traced in if elements.is_empty() { vec![traced] } else { elements } {
                let record = llvm_record(&traced).filter(|_| text.is_own(traced.location()));
                uses.extend(record.map(|record| Use { origin, traced, record, is_overload }));
            }
        }
    }
    let findings: Vec<_> = uses.iter().map(|it| finding(cx, it)).collect();
    let safe = findings.iter().flat_map(|it| &it.fixes).filter(|fix| fix.safety == Safety::Safe);
    let everywhere = edit::all(safe.map(|fix| Some(fix.edits.clone()))).unwrap_or_default();
    for (index, (it, mut finding)) in uses.iter().zip(findings).enumerate() {
        if index < MAX_WITH_FILE_FIX && !finding.fixes.is_empty() {
            let edits: Vec<Edit> =
                everywhere.iter().filter(|it| it.location.file == finding.location.file).cloned().collect();
            if edits.len() > 1 {
                finding.fixes.extend(edit::fix("Use DXIL types in the whole file", Safety::Safe, Some(edits)));
            }
        }
        cx.add_once(it.origin.record, finding);
    }
}

/// Removes the TableGen type errors that this rule's findings replace.
pub fn supersede(td_errors: &mut Vec<Diagnostic>, findings: &[Diagnostic]) {
    let errors = findings.iter().filter(|it| it.rule.name == RULE.name && it.severity == Severity::Error);
    let places: Vec<Location> = errors.map(|it| it.location).collect();
    td_errors
        .retain(|error| error.rule.name != TYPE_MISMATCH.name || !places.iter().any(|&it| error.location.covers(it)));
}

/// The LLVM type in a value, or in the value or list that TableGen refused there.
fn llvm_record<'a>(traced: &Traced<'a>) -> Option<Record<'a>> {
    let value = traced.value().rejected().unwrap_or(traced.value());
    let values = value.as_list().unwrap_or_else(|| vec![value]);
    values.into_iter().filter_map(|it| it.as_record()).find(|record| record.is_a("LLVMType"))
}

fn finding(cx: &Context<'_>, it: &Use<'_>) -> Diagnostic {
    let text = Text::new(cx.records, it.origin);
    let location = it.traced.location();
    let (types, is_certain) = match LlvmType::read(it.record) {
        Some(LlvmType::Any(range)) if it.is_overload => {
            (range.scalars().iter().copied().map(Type::Scalar).collect(), false)
        }
        Some(LlvmType::Pointer) => (vec![Type::Handle], false),
        ty => (Vec::from_iter(ty.and_then(LlvmType::in_operation)), true),
    };
    let written = if it.record.is_anonymous() { cx.records.unit().text(location).into() } else { it.record.name() };
    let advice = match &types[..] {
        [] => "for which DXIL has no type".to_owned(),
        _ => format!("whose DXIL type is `{}`", commas(types.iter().filter_map(|ty| ty.record()))),
    };
    let message = format!("`{}` uses the LLVM type `{written}`, {advice}", text.record.name());
    let mut finding = Diagnostic::new(&RULE, location, message);
    if it.traced.value().rejected().is_none() {
        return finding.with_severity(Severity::Info);
    }
    let names: Option<Vec<String>> = types.iter().map(|&ty| text.words.ty(ty)).collect();
    let is_alone = it.traced.is_exact() && it.traced.value().rejected().is_some_and(|it| it.as_record().is_some());
    if let Some(new) = names.filter(|names| is_alone && !names.is_empty()).map(commas) {
        // A `defvar` may also serve an intrinsic, where the LLVM type is right.
        let safety = if is_certain && text.record.statement().covers(location) { Safety::Safe } else { Safety::Guess };
        finding = finding.with_fix(Fix::replace(format!("Change to `{new}`"), safety, location, new));
    }
    finding
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix, check_with, fixture, mapping};

    #[test]
    fn replaces_the_type_error() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let result = llvm_i1_ty; }
            //                             ^^^^^^^^^^ error: whose DXIL type is `Int1Ty`
            def B : Op<401> { let arguments = [llvm_any_ty, Int8Ty, LLVMMatchType<0>]; }
            //                                 ^^^^^^^^^^^ error: `OverloadTy`
            //                                                      ^^^^^^^^^^^^^^^^ error: `OverloadTy`
            def C : Unary<402> { let overloads = [Overloads<DXIL1_0, [llvm_half_ty, llvm_float_ty]>]; }
            //                                                        ^^^^^^^^^^^^ error: `HalfTy`
            //                                                                      ^^^^^^^^^^^^^ error: `FloatTy`
            def D : Op<403> { let arguments = [llvm_v4f32_ty]; }
            //                                 ^^^^^^^^^^^^^ error: DXIL has no type
            def E : Op<404> { let arguments = !listsplat(llvm_i8_ty, 3); }
            //                                           ^^^^^^^^^^ error: `Int8Ty`
            "#,
        );
    }

    #[test]
    fn leaves_other_type_errors() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let result = pixel; }
            //                             ^^^^^ error[td-type-mismatch]:
            "#,
        );
    }

    #[test]
    fn is_info_in_the_older_schemas() {
        check_with(
            &mapping(),
            &RULE,
            r#"
            def Sin : DXILOpMapping<13, unary, int_sin, [llvm_halforfloat_ty, LLVMMatchType<0>]>;
            //                                           ^^^^^^^^^^^^^^^^^^^ info: `OverloadTy`
            //                                                                ^^^^^^^^^^^^^^^^ info: `OverloadTy`
            def int_abs : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>], [IntrNoMem]>;
            def Abs : DXILOpMapping<6, unary, int_abs>;
            "#,
        );
    }

    #[test]
    fn changes_one_use() {
        check_fix(
            &RULE,
            Safety::Safe,
            r#"
            def A : Op<400> { let result = llvm_i1_ty; }
            "#,
            &[("llvm_i1_ty", "Int1Ty")],
        );
    }

    #[test]
    fn changes_the_whole_file() {
        let source = "def A : Op<400> { let result = llvm_i1_ty; }\ndef B : Op<401> { let arguments = [llvm_i8_ty]; }";
        let broken = fixture(source);
        let fixed = broken.fixed(&broken.findings()[1].fixes[1]);
        assert_eq!(fixed, source.replace("llvm_i1_ty", "Int1Ty").replace("llvm_i8_ty", "Int8Ty"));
    }
}
