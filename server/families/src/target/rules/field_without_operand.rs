use tdlens_records::Value;
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::prose::code_list;

rule! {
    /// An instruction's encoding has a field that has no value and is named after no operand.
    ///
    /// The bits of such a field come from the operand of the same name. `--gen-emitter` stops if there is none. In a
    /// target without a code emitter, such as ARC, the build passes and the disassembler ignores those bits. That
    /// target has 23 such instructions, so the rule is off by default.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def PUSH : Inst<(outs), (ins GPR:$src), "push $src"> {
    ///   bits<4> rs;
    ///   bits<8> Inst = { 0b0101, rs };
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def PUSH : Inst<(outs), (ins GPR:$rs), "push $rs"> {
    ///   bits<4> rs;
    ///   bits<8> Inst = { 0b0101, rs };
    /// }
    /// ```
    pub static RULE = "target-field-without-operand", Error, default: false;
}

pub fn check(cx: &mut Context<'_>) {
    if !cx.records.unit().version().matches_operands_by_name() {
        return;
    }
    let (mut operands, mut fields) = (Vec::new(), Vec::new());
    for instruction in cx.cancellable(&cx.model.instructions) {
        let (record, Some(bits)) = (instruction.record, instruction.encoding.and_then(Value::bits)) else { continue };
        fields.clear();
        fields.extend(bits.filter(|bit| bit.is_pending()).filter_map(Value::as_open_field));
        fields.dedup();
        cx.model.read_operand_names(instruction, &mut operands);
        let is_operand = |field: &str| operands.iter().any(|name| name.as_bytes() == Some(field.as_bytes()));
        let lacking = fields.iter().filter(|field| !is_operand(field.as_str()));
        // The emitter ignores a field that is declared with the keyword `field`.
        let Some(field) = lacking.filter_map(|name| record.field(name.as_str())).find(|it| !it.is_marked) else {
            continue;
        };
        if cx.is_reported(record.id(), ()) {
            continue;
        }
        let has_no_field = |operand: &str| fields.iter().all(|field| field.as_str() != operand);
        let unencoded = operands.iter().filter_map(|name| name.as_str()).filter(|name| has_no_field(name));
        let unencoded = code_list(unencoded.map(|name| format!("${name}")));
        let hint = if unencoded.is_empty() { String::new() } else { format!("; no field encodes {unencoded}") };
        let message =
            format!("`{}` encodes the field `{1}` but has no operand `${1}`{hint}", record.name(), field.name);
        // Other instructions share a field that a class declares, so the mistake is more likely in this instruction.
        let is_own = record.statement().covers(field.declaration);
        let mut finding = Diagnostic::new(&RULE, if is_own { field.declaration } else { record.location() }, message);
        if !is_own {
            finding = finding.with_related(field.declaration, "the field");
        }
        cx.add_once(record.id(), finding);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn a_field_needs_an_operand_unless_it_has_a_value_or_is_not_encoded() {
        check(
            &RULE,
            r#"
            class R<dag inputs> : Inst<(outs), inputs, ""> { bits<3> rs; bit wide; bits<4> spare; bits<4> Inst = { wide, rs }; }
            def A : R<(ins GPR:$src, i32imm:$wide)>;
            //  ^ error: encodes the field `rs` but has no operand `$rs`; no field encodes `$src`
            def B : R<(ins GPR:$rs)>;
            //  ^ error: the field `wide`
            def C : R<(ins (Memory $rs, $wide):$place)>;
            def D : R<(ins)> { let rs = 0; let wide = 1; }
            def E : R<(ins)> { let isPseudo = true; }
            "#,
        );
    }
}
