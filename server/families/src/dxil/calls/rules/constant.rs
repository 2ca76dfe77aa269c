use tdlens_syntax::rule;

use super::{Case, Mistake};
use crate::dxil::calls::fit::Fit;
use crate::dxil::calls::profile::LIBRARY;
use crate::dxil::calls::read::Value;
use crate::dxil::lowering::{Lowering, Select};
use crate::dxil::operands::Constant;

rule! {
    /// An argument that DXIL wants as a constant is a variable, or has a value without a meaning.
    ///
    /// Such an argument chooses what the operation does, as the kind of a wave operation and the fences of a barrier
    /// do.
    ///
    /// ## Bad
    ///
    /// ```llvm
    /// %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 4, i8 0)
    /// ```
    ///
    /// ## Good
    ///
    /// ```llvm
    /// %sum = call i32 @dx.op.waveActiveOp.i32(i32 119, i32 %x, i8 0, i8 0)
    /// ```
    pub static RULE = "dxil-call-constant", Error;
}

pub(super) fn check<'a>(case: &Case<'a>, fit: &Fit<'a>) -> Option<Mistake<'a>> {
    let arguments = case.call.arguments(fit.row.arguments.len()).filter(|_| fit.has_right_arity());
    arguments.enumerate().find_map(|(index, argument)| {
        let constant = fit.row.constant(index)?;
        let place = || format!("`{}` of {}", constant.operand, case.subject(fit.row));
        match argument.value {
            Value::Variable => Some(Mistake::new(argument.span, format!("{} must be a constant", place()))),
            Value::Integer(value) => {
                let objection = constant.objection_to(value).or_else(|| objection_of_stage(case, constant, value))?;
                let is_same = move |select: &Select| matches!(select, Select::Constant(_, it) if *it == value);
                let mistake = Mistake::new(argument.span, format!("{} is {value}, which {objection}", place()));
                let passes_it = move |lowering: &Lowering| lowering.selects.get(index).is_some_and(is_same);
                Some(mistake.made_by(move |record| record.lowerings.iter().any(passes_it)))
            }
            Value::Unknown => None,
        }
    })
}

/// Objects to a barrier in a stage without thread groups, where only the global fence is allowed.
fn objection_of_stage(case: &Case<'_>, constant: &Constant, value: i64) -> Option<String> {
    const GLOBAL_FENCE: &str = "UAVFenceGlobal";
    const WITH_GROUPS: [&str; 5] = ["amplification", "compute", LIBRARY, "mesh", "node"];
    constant.values.iter().find(|&&(name, global)| name == GLOBAL_FENCE && value != global)?;
    let stage = case.targets.iter().filter_map(|it| it.stage).find(|stage| !WITH_GROUPS.contains(stage))?;
    Some(format!("needs a thread group; the stage `{stage}` has only `{GLOBAL_FENCE}`"))
}
