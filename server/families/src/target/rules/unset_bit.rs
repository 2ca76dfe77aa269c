use tdlens_records::Value;
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::prose::list;
use crate::query;

rule! {
    /// Nothing sets a bit of a real instruction's encoding.
    ///
    /// The assembler writes a 0 there, and the disassembler takes either value. Some architectures want that for their
    /// reserved bits, and LLVM has thousands of such instructions, so the rule is off by default. Bits beyond the
    /// instruction's `Size` do not count, nor does an instruction that sets no bit at all.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def HALT : Inst<(outs), (ins), "halt"> {
    ///   bits<8> Inst;
    ///   let Inst{6...0} = 5;
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def HALT : Inst<(outs), (ins), "halt"> {
    ///   bits<8> Inst;
    ///   let Inst{7...0} = 5;
    /// }
    /// ```
    pub static RULE = "target-unset-bit", Warning, default: false;
}

pub fn check(cx: &mut Context<'_>) {
    for instruction in cx.cancellable(&cx.model.instructions) {
        let record = instruction.record;
        let Some(mut bits) = instruction.encoding.and_then(Value::as_bits) else { continue };
        if !bits.iter().any(|bit| bit.is_unset()) || query::flag(record, "isCodeGenOnly") {
            continue;
        }
        if let Some(bytes @ 1..) = record.get("Size").and_then(Value::as_int) {
            bits.truncate((bytes as usize).saturating_mul(8));
        }
        let unset = Vec::from_iter((0..bits.len()).rev().filter(|&index| bits[index].is_unset()));
        if unset.is_empty() || unset.len() == bits.len() {
            continue;
        }
        let describe = |run: &[usize]| match run {
            [high, .., low] => format!("{high}...{low}"),
            _ => run[0].to_string(),
        };
        let runs = Vec::from_iter(unset.chunk_by(|high, low| *high == low + 1).map(describe));
        let noun = if unset.len() == 1 { "bit" } else { "bits" };
        let message = format!("nothing sets {noun} {} of the encoding of `{}`", list(&runs), record.name());
        cx.add_once(record.id(), Diagnostic::new(&RULE, record.location(), message));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::target::check;

    #[test]
    fn names_the_bits_within_the_size_that_neither_a_value_nor_an_operand_sets() {
        check(
            &RULE,
            r#"
            class R : Inst<(outs), (ins GPR:$rs), ""> { int Size = 1; bits<16> Inst; bits<2> rs; let Inst{1...0} = rs; }
            def A : R { let Inst{3} = 1; }
            //  ^ warning: nothing sets bits 7...4 and 2 of the encoding of `A`
            def B : R { let Inst{7...2} = 1; }
            def C : R { let isPseudo = true; }
            def D : Inst<(outs), (ins), ""> { bits<8> Inst; }
            "#,
        );
    }
}
