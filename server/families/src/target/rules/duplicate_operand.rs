use tdlens_syntax::rule;

use super::Context;
use crate::dollar::duplicate_name;

rule! {
    /// Two operands of an instruction have the same name.
    ///
    /// llvm-tblgen's generators stop at it. To tie an input to a result, give it a name of its own and a constraint.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def INC : Inst<(outs GPR:$rd), (ins GPR:$rd), "inc $rd">;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let Constraints = "$src = $rd" in
    /// def INC : Inst<(outs GPR:$rd), (ins GPR:$src), "inc $rd">;
    /// ```
    pub static RULE = "target-duplicate-operand", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let mut names = Vec::new();
    for instruction in cx.cancellable(&cx.model.instructions) {
        cx.model.read_operand_names(instruction, &mut names);
        let repeated = (1..names.len()).find(|&index| names[..index].contains(&names[index]));
        if let Some(name) = repeated.and_then(|index| names[index].as_str()) {
            let record = instruction.record;
            let message = format!("`{}` has two operands named `${name}`", record.name());
            cx.mark_reported(record.id(), [()]);
            cx.add_once(record.id(), duplicate_name(&RULE, cx.records.unit(), record, &name, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn points_at_the_second_name_and_hides_what_follows_from_it() {
        check(
            &RULE,
            r#"
            def A : Inst<(outs GPR:$rd), (ins GPR:$a, GPR:$a), "a $rd, $a, $b">;
            //                                            ^^ error: `A` has two operands named `$a`
            def B : Inst<(outs GPR:$b), (ins (Memory $b, $o):$m), "">;
            //                                       ^^ error: two operands named `$b`
            def C : Inst<(outs GPR:$a, variable_ops), (ins Memory:$base, variable_ops), "">;
            "#,
        );
    }
}
