use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::entry_before;
use crate::dxil::overload::Overload;
use crate::dxil::types::Type;
use crate::prose::{code_list, commas};

rule! {
    /// A later entry of `overloads` has none of the types of the one before it.
    ///
    /// Entries do not add up. LLVM uses only the newest one that is not above the target version, so the earlier
    /// overloads are lost from then on.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_2, [HalfTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_2, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-replaced-overloads", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    if op.position().is_none() || cx.is_list_reported(op, List::Overloads) {
        return;
    }
    for (index, entry) in op.overloads.iter().enumerate().filter(|(_, entry)| !entry.items.is_empty()) {
        let Some(before) = entry_before(&op.overloads, entry.version) else { continue };
        let keeps_a_type = before.items.iter().any(|old| entry.items.iter().any(|new| old.bare() == new.bare()));
        if before.items.is_empty() || keeps_a_type {
            continue;
        }
        let (text, part) = (cx.text(op), Part::Items(List::Overloads, index));
        let lost = Vec::from_iter(before.items.iter().map(|&ty| op.function_name(Overload::of(ty))));
        let message = format!(
            "`{}` loses {} in DXIL {}, as entries of `overloads` do not add up",
            op.name,
            code_list(&lost),
            entry.version
        );
        // Baselines have stored an overload of unknown suffix under the name of its record.
        let stored = before.items.iter().zip(&lost).map(|(ty, function)| match ty {
            Type::Unknown(name) => format!("dx.op.{}.{name}", op.class),
            _ => function.clone(),
        });
        let names: Option<Vec<_>> = before.items.iter().map(|&ty| text.words.ty(ty)).collect();
        let edits = text.append(part, names.map(commas));
        let finding = DraftFinding::new(&RULE, part, message).listing(stored);
        cx.report(op, finding.fix("Repeat the earlier overloads", Safety::Guess, edits));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn leaves_an_entry_that_repeats_some() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let overloads = [Overloads<DXIL1_2, [HalfTy]>, Overloads<DXIL1_0, [FloatTy]>]; }
            //                                                       ^^^^^^^^ warning: `dx.op.unary.f32` in DXIL 1.2
            def B : Unary<401> { let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_2, [HalfTy, FloatTy]>]; }
            "#,
        );
    }

    #[test]
    fn repeats_them() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            def New : DXILOp<400, future> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [FloatTy]>, Overloads<DXIL1_2, [HalfTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("[HalfTy]", "[HalfTy, FloatTy]")],
        );
    }
}
