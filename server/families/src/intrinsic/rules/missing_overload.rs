use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Safety, Severity, rule};

use super::{Context, element};
use crate::intrinsic::Intrinsic;
use crate::prose::count;

rule! {
    /// A type refers to an overloaded type that the intrinsic does not have.
    ///
    /// The number in `LLVMMatchType` and its kin counts only the overloaded types, such as `llvm_anyint_ty`. The first
    /// is number 0, and results come before parameters. If the mistake also causes an error inside `Intrinsics.td`, this
    /// finding replaces that error.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_mix : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>, LLVMMatchType<1>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_mix : Intrinsic<[llvm_anyfloat_ty], [LLVMMatchType<0>, LLVMMatchType<0>]>;
    /// ```
    pub static RULE = "intrinsic-missing-overload", Error;
}

pub fn check(cx: &mut Context<'_>, intrinsic: &Intrinsic, ids: &[RecordId]) {
    for (position, ty) in intrinsic.types.iter().enumerate() {
        let Some(number) = ty.numbers().into_iter().find(|&it| intrinsic.position_of(it).is_none()) else { continue };
        let overloads = intrinsic.numbered().count();
        let has = match overloads {
            0 => "has no overloaded type".to_owned(),
            1 => "has only number 0".to_owned(),
            _ => format!("has only {}, from 0", count(overloads, "overloaded type")),
        };
        for &id in ids {
            let record = cx.record(id);
            let spot = match position.checked_sub(intrinsic.result_count) {
                Some(index) => element(record, "ParamTypes", index),
                None => element(record, "RetTypes", position),
            };
            let (place, name) = (intrinsic.describe_position(position), record.name());
            let message = format!("{place} of `{name}` refers to overloaded type {number}, but the intrinsic {has}");
            let mut finding = Diagnostic::new(&RULE, spot.location, message);
            let (written, wrong) = (cx.records.unit().text(spot.location), format!("<{number}"));
            if overloads == 1 && written.matches(&wrong).count() == 1 {
                finding.fixes.extend(spot.replace(&written.replace(&wrong, "<0"), Safety::Guess));
            }
            cx.add_once(id, finding);
        }
    }
}

/// Removes the evaluation errors of the reported records. Up to LLVM 22, a wrong number makes the classes that encode
/// the types fail, far from the mistake.
pub fn supersede(td_errors: &mut Vec<Diagnostic>, findings: &[Diagnostic]) {
    for finding in findings.iter().filter(|it| it.rule.name == RULE.name && it.severity == Severity::Error) {
        let is_evaluation = |error: &Diagnostic| EVALUATION.iter().any(|rule| rule.name == error.rule.name);
        td_errors.retain(|error| !(is_evaluation(error) && error.record == finding.record));
    }
}

static EVALUATION: [&tdlens_syntax::Rule; 3] =
    [&tdlens_records::FAILED_OPERATION, &tdlens_records::INVALID_RANGE, &tdlens_records::UNRESOLVED_VALUE];

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn counts_only_overloaded_types() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[llvm_i32_ty], [llvm_anyint_ty, LLVMMatchType<1>]>;
            //                                                    ^^^^^^^^^^^^^^^^ error: has only number 0
            def int_b : Intrinsic<[LLVMVectorElementType<0>], [llvm_v4f32_ty]>;
            //                     ^^^^^^^^^^^^^^^^^^^^^^^^ error: the result of `int_b`
            def int_c : Intrinsic<[LLVMMatchType<1>], [llvm_any_ty, llvm_anyptr_ty]>;
            def int_d : Intrinsic<[llvm_any_ty], [LLVMScalarOrSameVectorWidth<0, LLVMMatchType<2>>]>;
            //                                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: type 2
            "#,
        );
    }
}
