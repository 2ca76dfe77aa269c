use tdlens_records::Value;
use tdlens_syntax::rule;

use super::Context;
use crate::dollar::{declared_names, unknown_name};
use crate::target::assembly;
use crate::target::model::{Instruction, Model, Role};
use crate::words::leading_name;

rule! {
    /// An instruction's assembly string, constraints or pattern names an operand that it lacks.
    ///
    /// The operands are those of `OutOperandList` and `InOperandList`. llvm-tblgen's generators stop at any other name.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def NEG : Inst<(outs GPR:$rd), (ins GPR:$src), "neg $dst, $src">;
    ///
    /// let Constraints = "$source = $rd" in
    /// def INC : Inst<(outs GPR:$rd), (ins GPR:$src), "inc $rd">;
    ///
    /// def TWICE : Inst<(outs GPR:$rd), (ins GPR:$src), "twice $rd, $src", [(set GPR:$rd, (add GPR:$src, GPR:$scr))]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def NEG : Inst<(outs GPR:$rd), (ins GPR:$src), "neg $rd, $src">;
    ///
    /// let Constraints = "$src = $rd" in
    /// def INC : Inst<(outs GPR:$rd), (ins GPR:$src), "inc $rd">;
    ///
    /// def TWICE : Inst<(outs GPR:$rd), (ins GPR:$src), "twice $rd, $src", [(set GPR:$rd, (add GPR:$src, GPR:$src))]>;
    /// ```
    pub static RULE = "target-unknown-operand", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let (model, mut declared, mut used, mut printed) = (cx.model, Vec::new(), Vec::new(), String::new());
    for instruction in cx.cancellable(&model.instructions) {
        if cx.is_reported(instruction.record.id(), ()) {
            continue;
        }
        model.read_operand_names(instruction, &mut declared);
        let is_unknown = |name: &&str| !declared.iter().any(|known| known.as_bytes() == Some(name.as_bytes()));
        let [text, constraints] =
            [instruction.assembly, instruction.constraints].map(|it| it.and_then(Value::as_str).unwrap_or_default());

        for &variant in &model.variants {
            assembly::select_variant(&text, variant, &mut printed);
            for name in assembly::operands(&printed).filter(is_unknown) {
                report(cx, instruction, "AsmString", name);
            }
        }
        for name in constraints.split('$').skip(1).map(leading_name).filter(|it| !it.is_empty()).filter(is_unknown) {
            report(cx, instruction, "Constraints", name);
        }
        used.clear();
        instruction.pattern.iter().for_each(|&tree| collect_unknown(model, tree, &declared, &mut used));
        for name in used.iter().filter_map(|name| name.as_str()) {
            report(cx, instruction, "Pattern", &name);
        }
    }
}

/// Appends the names in a pattern that should be operands but are not declared. The name of a register that a `set`
/// writes need not be an operand.
fn collect_unknown<'a>(model: &Model<'a>, tree: Value<'a>, declared: &[Value<'a>], names: &mut Vec<Value<'a>>) {
    let Some(parts) = tree.dag_parts() else { return };
    // All operands of a `set` but the last are its destinations.
    let destinations = if model.role(tree) == Role::Set { 1..parts.len() - 1 } else { 0..0 };
    for (index, (part, name)) in parts.enumerate() {
        if destinations.contains(&index) && model.role(model.uncast((part, name)).0) == Role::Register {
            continue;
        }
        if !name.is_unset() && !declared.contains(&name) && model.role(part) != Role::SourceValue {
            names.push(name);
        }
        collect_unknown(model, part, declared, names);
    }
}

fn report(cx: &mut Context<'_>, Instruction { record, .. }: &Instruction<'_>, field: &str, name: &str) {
    let complaint = format!("`{}` has no operand `${name}`", record.name());
    let finding = unknown_name(&RULE, (cx.records.unit(), *record, field), name, &declared_names(*record), complaint);
    cx.mark_reported(record.id(), [()]);
    cx.add_once(record.id(), finding);
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn points_into_the_literal_that_has_the_name() {
        check(
            &RULE,
            r#"
            def A : Inst<(outs GPR:$rd), (ins GPR:$src), "a\t$rd, ${scr:x}">;
            //                                                    ^^^^^ error: no operand `$scr`; did you mean `$src`?
            class Named<string tail> : Inst<(outs GPR:$rd), (ins GPR:$src), !strconcat("op $rd, ", tail)>;
            foreach i = [1, 2] in def B#i : Named<"$other">;
            //                                     ^^^^^^ error: it has `$rd` and `$src`
            let Constraints = "@earlyclobber $dst,$src = $rd" in def C : Named<"">;
            //                               ^^^^ error: `C` has no operand
            def D : Inst<(outs GPR:$rd), (ins), "", [(set GPR:$r, (i32 1))]>;
            //                                                ^^ error: did you mean `$rd`?
            def E : Inst<(outs), (ins variable_ops:$rest), "e $rest">;
            //                                                ^^^^^ error: `E` has no operand `$rest`
            "#,
        );
    }

    #[test]
    fn leaves_alone_what_llvm_accepts() {
        check(
            &RULE,
            r#"
            def A : Inst<(outs), (ins (Memory $b, $o):$m, variable_ops), "a $$x $m {|$unprinted}"> { let Constraints = "$m.base = $b"; }
            def B : Inst<(outs), (ins), "", [(null_frag GPR:$off)]>;
            def C : Inst<(outs), (ins), "", [(set R0:$flags, (load srcvalue:$value))]>;
            def D : Inst<(outs GPR:$d), (ins), "d {$d {x} $d|{y} $other}", [(set GPR:$d, (i32 R0:$f), (imm))]>;
            "#,
        );
    }
}
