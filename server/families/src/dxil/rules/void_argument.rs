use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part};
use crate::dxil::model::Position;
use crate::dxil::types::Type;

rule! {
    /// An argument is `VoidTy`.
    ///
    /// No function of LLVM IR can take `void`. An operation without arguments has an empty list.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def WaveGetLaneIndex : DXILOp<111, waveGetLaneIndex> {
    ///   let arguments = [VoidTy];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def WaveGetLaneIndex : DXILOp<111, waveGetLaneIndex> {
    ///   let arguments = [];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadOnly]>];
    /// }
    /// ```
    pub static RULE = "dxil-void-argument", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    for (index, _) in op.arguments.iter().enumerate().filter(|&(_, &ty)| ty == Type::Void) {
        let (text, position) = (cx.text(op), Position::Argument(index));
        let message = format!("argument {} of `{}` is `void`, which no function can take", index + 1, op.name);
        let finding = DraftFinding::new(&RULE, Part::Type(position), message);
        let finding = match op.row_of_same_arity() {
            Some(row) => finding.change(text, text.words.ty(row.arguments[index].pattern.written()), Safety::Unsafe),
            None => {
                let safety = if op.row.is_some() || op.arguments.len() == 1 { Safety::Unsafe } else { Safety::Guess };
                cx.mark_reported(op, [Part::Arguments]);
                finding.fix("Remove the argument", safety, text.remove(Part::Type(position)))
            }
        };
        cx.report(op, finding);
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn leaves_a_void_result() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let arguments = [Int8Ty, VoidTy]; let result = VoidTy; }
            //                                         ^^^^^^ error: argument 2
            "#,
        );
    }

    #[test]
    fn is_the_only_finding() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let arguments = [VoidTy]; }
            //                                     ^^^^^^ error: `void`
            "#,
        );
    }

    #[test]
    fn removes_it_with_its_comma() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def A : Op<400> { let arguments = [VoidTy,]; }
            "#,
            &[("VoidTy,", "")],
        );
    }

    #[test]
    fn gives_the_type_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Sin : Unary<13> { let arguments = [VoidTy]; }
            "#,
            &[("VoidTy", "OverloadTy")],
        );
    }
}
