use rustc_hash::FxHashSet;
use tdlens_records::{Record, Value};
use tdlens_syntax::{Diagnostic, Span, TokenKind, rule};

use super::Context;
use crate::dollar::find_tokens;
use crate::prose::{code_list, count};
use crate::target::model::{Instruction, Model, Pattern, Role, operands};

rule! {
    /// A pattern's result gives an instruction too few or too many operands.
    ///
    /// An operand with sub-operands takes one value for each, or a single one that has as many. An operand with a default takes
    /// none, unless only such operands follow it. `--gen-dag-isel` stops at any other count.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Pat<(shl GPR:$value, (i32 1)), (ADD GPR:$value)>;
    ///
    /// def : Pat<(i32 (load Address:$place)), (LOAD Address:$place, 0)>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Pat<(shl GPR:$value, (i32 1)), (ADD GPR:$value, GPR:$value)>;
    ///
    /// def : Pat<(i32 (load Address:$place)), (LOAD Address:$place)>;
    ///
    /// def : Pat<(i32 (load GPR:$base)), (LOAD GPR:$base, 0)>;
    /// ```
    pub static RULE = "target-operand-count", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let (model, mut reported, mut pending, mut inputs) = (cx.model, FxHashSet::default(), Vec::new(), Vec::new());
    for &Pattern { record, source, result } in cx.cancellable(&model.patterns) {
        pending.push(result);
        while let Some(node) = pending.pop() {
            let Some(mut parts) = node.dag_parts() else { continue };
            let instruction = parts.next().and_then(|(operator, _)| model.instruction(operator));
            pending.extend(parts.clone().map(|(child, _)| child));
            let Some(instruction) = instruction else { continue };
            let is_variadic = read_inputs(model, instruction, &mut inputs);
            if let Some(needed) = needed(model, &inputs, parts.clone())
                && (parts.len() < needed || parts.len() > needed && !is_variadic)
                && !model.is_turned_off(source)
                && reported.insert(node)
            {
                report(cx, record, instruction.record, &inputs, parts.len(), needed);
            }
        }
    }
}

/// An operand that a pattern fills, and its name.
type Input<'a> = (Role, Value<'a>);

/// Fills `inputs` with the operands that a pattern must supply, and returns whether the instruction is variadic. If the
/// instruction has a pattern of its own, only the operands which that pattern sets count as results.
fn read_inputs<'a>(model: &Model<'a>, instruction: &Instruction<'a>, inputs: &mut Vec<Input<'a>>) -> bool {
    let with_roles = |list| operands(list).map(|(operand, name)| (model.role(operand), name));
    let (is_fixed, [outs, ins]) = (|&(role, _): &Input<'a>| role != Role::VariableOps, instruction.lists);
    inputs.clear();
    inputs.extend(with_roles(outs));
    let results = inputs.iter().copied().filter(is_fixed).count();
    inputs.extend(with_roles(ins));
    let is_variadic = !inputs.iter().all(is_fixed);
    inputs.retain(is_fixed);

    let sets =
        instruction.pattern.iter().filter(|&&tree| model.role(tree) == Role::Set).filter_map(|tree| tree.dag_parts());
    let targets = sets.flat_map(|parts| parts.clone().take(parts.len() - 1).skip(1)).map(|target| model.uncast(target));
    let set = targets.filter(|&(target, _)| model.role(target) != Role::Register).count();
    inputs.drain(..inputs.len().min(if instruction.pattern.is_empty() { results } else { set }));
    is_variadic
}

/// How many values the instruction takes, which depends on how many sub-operands each `given` value fills. `None` if a
/// value is a pattern fragment, for which that number is unknown.
fn needed<'a>(
    model: &Model<'a>,
    inputs: &[Input<'a>],
    given: impl ExactSizeIterator<Item = (Value<'a>, Value<'a>)> + Clone,
) -> Option<usize> {
    let shapes = inputs.iter().map(|&(role, _)| match role {
        Role::Operand { parts, has_default, .. } => (parts, has_default),
        _ => (0, false),
    });
    let optional_from = shapes.len() - shapes.clone().rev().take_while(|&(_, has_default)| has_default).count();
    let mut taken = 0;
    for (index, (parts, has_default)) in shapes.enumerate() {
        if has_default && (index < optional_from || taken >= given.len()) {
            continue;
        }
        let next = given.clone().nth(taken).filter(|_| parts > 1).map(|value| model.role(model.uncast(value).0));
        taken += match next {
            Some(Role::Fragment) => return None,
            Some(Role::Operand { filled, .. }) if filled >= parts => 1,
            Some(_) => parts,
            None => 1,
        };
    }
    Some(taken)
}

fn report(
    cx: &mut Context<'_>,
    pattern: Record<'_>,
    instruction: Record<'_>,
    inputs: &[Input<'_>],
    given: usize,
    needed: usize,
) {
    let (unit, name) = (cx.records.unit(), instruction.name());
    let named = |kind, text: &str| (kind == TokenKind::Identifier && text == name).then(|| Span::of(0..text.len()));
    let written = find_tokens(unit, pattern, "ResultInstrs", named).first().copied();
    let location = written.or_else(|| Some(pattern.trace("ResultInstrs")?.elements().first()?.location()));
    let names = inputs.iter().filter_map(|(_, name)| Some(format!("${}", name.as_str()?)));
    let names =
        Some(code_list(names)).filter(|names| !names.is_empty()).map(|names| format!(": its inputs are {names}"));
    let amount = if given < needed { "few" } else { "many" };
    let message =
        format!("`{name}` is given {}, which is too {amount}{}", count(given, "operand"), names.unwrap_or_default());
    let finding = Diagnostic::new(&RULE, location.unwrap_or(pattern.location()), message);
    cx.add_once(pattern.id(), finding.with_related(instruction.location(), "the instruction"));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn counts_at_any_depth_and_by_sub_operands() {
        check(
            &RULE,
            r#"
            def : Pat<(load GPR:$x), (ADD GPR:$x, (i32 (LOAD GPR:$x)))>;
            //                                          ^^^^ error: given 1 operand, which is too few: its inputs are `$place`
            def : Pat<(null_frag GPR:$x), (ADD $x, $x, $x)>;
            def : Pat<(load GPR:$x), (ADD $x, $x, $x)>;
            //                        ^^^ error: too many
            def : Pat<(load Address:$x), (ADD (LOAD (i32 Address:$x)), (LOAD Memory:$x))>;
            "#,
        );
    }

    #[test]
    fn only_defaults_at_the_end_may_be_given() {
        check(
            &RULE,
            r#"
            def Shifted : Operand<i32>, ComplexPattern<i32, 2, ""> { let MIOperandInfo = (ops GPR, i32imm); }
            def Shift : Inst<(outs GPR:$rd), (ins Shifted:$x), "">;
            def : Pat<(load Shifted:$x), (ADD (Shift Shifted:$x), (Shift R0, 1))>;
            def Flag : OperandWithDefaultOps<i32, (ops 0)>;
            def Flagged : Inst<(outs GPR:$rd), (ins Flag:$first, GPR:$x, Flag:$last), "">;
            def Call : Inst<(outs), (ins GPR:$x, variable_ops), "">;
            def : Pat<(load GPR:$x), (ADD (Flagged $x), (Flagged $x, 1))>;
            def : Pat<(load GPR:$x), (Flagged 1, $x, 1)>;
            //                        ^^^^^^^ error: too many
            def : Pat<(load GPR:$x), (Call $x, 1, 2)>;
            "#,
        );
    }
}
