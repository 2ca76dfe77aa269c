//! The rules for operations, one to a file. Start with `RULES`, which gives their order and how each is called. A rule
//! reports through [`Context`], and imports the types that most rules need from this module.

mod conflicting_signatures;
mod confused_overload;
mod contradictory_attributes;
mod contradictory_stages;
mod duplicate_attribute;
mod duplicate_intrinsic;
mod duplicate_lowering;
mod duplicate_opcode;
mod duplicate_overload;
mod duplicate_version;
mod early_overload;
mod early_stage;
mod early_version;
mod extra_overload;
mod fewer_overloads;
mod fewer_stages;
mod forbidden_stage;
mod intrinsic_arity;
mod intrinsic_constant;
mod intrinsic_index;
mod intrinsic_memory;
mod intrinsic_no_effect;
mod intrinsic_not_convergent;
mod intrinsic_not_scalarizable;
mod intrinsic_overloaded_argument;
mod intrinsic_overloads;
mod intrinsic_types;
mod invalid_constant;
mod invalid_overload;
mod late_version;
mod list_limit;
mod llvm_type;
mod misplaced_overload;
mod missing_overloads;
mod missing_result;
mod missing_stages;
mod missing_suffix;
mod needless_suffix;
mod redundant_stage;
mod replaced_overloads;
mod reserved_opcode;
mod unknown_class;
mod unknown_overload;
mod unreadable_schema;
mod unused_overloads;
mod version_mismatch;
mod void_argument;
mod wrong_arguments;
mod wrong_attributes;
mod wrong_class;
mod wrong_opcode;
mod wrong_result;

pub use llvm_type::supersede;
use tdlens_syntax::{Diagnostic, Rule, Severity};

use super::context::{Context, DraftFinding};
use super::locate::Part;
use super::lowering::Lowering;
use super::model::{List, Operation};
use super::overload::Overload;
use super::row::Row;
use crate::engine::rules_of;

/// How a rule is called: once for the whole model, or once for each operation or lowering.
enum Check {
    WholeModel(fn(&mut Context<'_>)),
    Each(fn(&mut Context<'_>, &Operation)),
    /// Called for each operation that has a row in DXIL's table.
    AgainstDxil(fn(&mut Context<'_>, &Operation, &Row)),
    /// Called for each lowering that has not been reported as a whole.
    EachLowering(fn(&mut Context<'_>, &Operation, &Lowering)),
}

use Check::*;

/// Rules for causes come before rules for their effects, because a rule skips a part that an earlier rule has reported.
static RULES: &[(&Rule, Check)] = &[
    (&llvm_type::RULE, WholeModel(llvm_type::check)),
    (&list_limit::RULE, WholeModel(list_limit::check)),
    (&unreadable_schema::RULE, WholeModel(unreadable_schema::check)),
    (&duplicate_opcode::RULE, Each(duplicate_opcode::check)),
    (&unknown_class::RULE, Each(unknown_class::check)),
    (&reserved_opcode::RULE, Each(reserved_opcode::check)),
    (&wrong_opcode::RULE, Each(wrong_opcode::check)),
    (&wrong_class::RULE, Each(wrong_class::check)),
    (&missing_result::RULE, Each(missing_result::check)),
    (&void_argument::RULE, Each(void_argument::check)),
    (&missing_stages::RULE, Each(missing_stages::check)),
    (&duplicate_version::RULE, Each(duplicate_version::check)),
    (&invalid_overload::RULE, Each(invalid_overload::check)),
    (&duplicate_overload::RULE, Each(duplicate_overload::check)),
    (&needless_suffix::RULE, AgainstDxil(needless_suffix::check)),
    (&missing_suffix::RULE, AgainstDxil(missing_suffix::check)),
    (&confused_overload::RULE, AgainstDxil(confused_overload::check)),
    (&missing_overloads::RULE, Each(missing_overloads::check)),
    (&unused_overloads::RULE, Each(unused_overloads::check)),
    (&extra_overload::RULE, AgainstDxil(extra_overload::check)),
    (&wrong_arguments::RULE, AgainstDxil(wrong_arguments::check)),
    (&wrong_result::RULE, AgainstDxil(wrong_result::check)),
    (&replaced_overloads::RULE, Each(replaced_overloads::check)),
    (&contradictory_stages::RULE, Each(contradictory_stages::check)),
    (&forbidden_stage::RULE, AgainstDxil(forbidden_stage::check)),
    (&redundant_stage::RULE, Each(redundant_stage::check)),
    (&early_version::RULE, AgainstDxil(early_version::check)),
    (&early_stage::RULE, AgainstDxil(early_stage::check)),
    (&version_mismatch::RULE, Each(version_mismatch::check)),
    (&contradictory_attributes::RULE, Each(contradictory_attributes::check)),
    (&duplicate_attribute::RULE, Each(duplicate_attribute::check)),
    (&wrong_attributes::RULE, AgainstDxil(wrong_attributes::check)),
    (&conflicting_signatures::RULE, WholeModel(conflicting_signatures::check)),
    (&duplicate_intrinsic::RULE, WholeModel(duplicate_intrinsic::check)),
    (&intrinsic_index::RULE, EachLowering(intrinsic_index::check)),
    (&intrinsic_arity::RULE, EachLowering(intrinsic_arity::check)),
    (&intrinsic_constant::RULE, EachLowering(intrinsic_constant::check)),
    (&invalid_constant::RULE, EachLowering(invalid_constant::check)),
    (&duplicate_lowering::RULE, Each(duplicate_lowering::check)),
    (&intrinsic_overloads::RULE, Each(intrinsic_overloads::check)),
    (&intrinsic_types::RULE, EachLowering(intrinsic_types::check)),
    (&intrinsic_overloaded_argument::RULE, EachLowering(intrinsic_overloaded_argument::check)),
    (&intrinsic_memory::RULE, EachLowering(intrinsic_memory::check)),
    (&intrinsic_not_convergent::RULE, EachLowering(intrinsic_not_convergent::check)),
    (&intrinsic_no_effect::RULE, EachLowering(intrinsic_no_effect::check)),
    (&intrinsic_not_scalarizable::RULE, EachLowering(intrinsic_not_scalarizable::check)),
    (&early_overload::RULE, AgainstDxil(early_overload::check)),
    (&fewer_overloads::RULE, AgainstDxil(fewer_overloads::check)),
    (&fewer_stages::RULE, AgainstDxil(fewer_stages::check)),
    (&late_version::RULE, AgainstDxil(late_version::check)),
    (&misplaced_overload::RULE, Each(misplaced_overload::check)),
    (&unknown_overload::RULE, WholeModel(unknown_overload::check)),
];

pub fn all() -> Vec<&'static Rule> {
    rules_of(RULES)
}

/// Whether a finding means that LLVM emits something else than DXIL has, or nothing at all.
pub fn makes_calls_wrong(finding: &Diagnostic) -> bool {
    finding.severity == Severity::Error || finding.rule.name == wrong_opcode::RULE.name
}

/// Whether a finding is only about the versions and stages in which an operation is offered.
pub fn is_about_availability(finding: &Diagnostic) -> bool {
    let rules = [&forbidden_stage::RULE, &early_version::RULE, &early_stage::RULE, &early_overload::RULE];
    rules.iter().any(|rule| rule.name == finding.rule.name)
}

/// Whether a finding about an operation holds for one of its overloads. Most hold for all of them.
pub fn concerns(finding: &Diagnostic, op: &Operation, overload: Overload) -> bool {
    let since = op.row.as_ref().and_then(|row| row.since_of(overload));
    match finding.rule.name {
        name if name == extra_overload::RULE.name => since.is_none(),
        name if name == early_overload::RULE.name => op.periods(overload).iter().any(|it| Some(it.first) < since),
        name => name != invalid_overload::RULE.name,
    }
}

/// Runs the enabled rules. Rules that check one operation at a time skip the operations for which `is_judged` is false.
pub fn check(mut cx: Context<'_>, is_judged: &dyn Fn(&Operation) -> bool) -> Vec<Diagnostic> {
    cx.run(RULES, |cx, check| {
        let operations = cx.cancellable(&cx.model.operations).filter(|op| is_judged(op));
        match check {
            WholeModel(check) => check(cx),
            Each(check) => operations.for_each(|op| check(cx, op)),
            AgainstDxil(check) => {
                for (op, row) in operations.filter_map(|op| Some((op, op.row.as_ref()?))) {
                    check(cx, op, row);
                }
            }
            EachLowering(check) => {
                for (op, lowering) in operations.flat_map(|op| op.lowerings.iter().map(move |it| (op, it))) {
                    if !cx.is_reported(op, Part::Lowering(lowering.index)) {
                        check(cx, op, lowering);
                    }
                }
            }
        }
    });
    cx.finish()
}
