use tdlens_syntax::{Safety, rule};

use crate::dxil::context::{Context, Finding};
use crate::dxil::locate::Part;
use crate::dxil::model::{List, Operation};

rule! {
    /// An operation has `overloads` and no `OverloadTy`.
    ///
    /// The list has no effect on the name, which gets no suffix. An entry without types is a warning.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int1Ty];
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [pixel]>];
    /// }
    /// ```
    pub static RULE = "dxil-unused-overloads", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    // Where DXIL has a suffix, the mistake is in the types.
    let wants_suffix = op.row.as_ref().is_some_and(|row| row.position().is_some());
    if op.overloads.is_empty() || op.position().is_some() || op.result.is_none() || wants_suffix {
        return;
    }
    let message = format!(
        "`{}` has `overloads` and no `OverloadTy`, so LLVM would emit `dx.op.{}` without a suffix",
        op.name, op.class
    );
    let safety = if op.row.is_some() { Safety::Unsafe } else { Safety::Guess };
    let finding = Finding::new(&RULE, Part::List(List::Overloads), message)
        .warning_if(op.listed_overloads().next().is_none())
        .fix("Remove `overloads`", safety, cx.text(op).unset("overloads"));
    cx.report(op, finding);
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn says_what_llvm_would_emit() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let overloads = [Overloads<DXIL1_0, [HalfTy]>]; }
            //                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: `dx.op.future` without a suffix
            def B : Op<401> { let overloads = [Overloads<DXIL1_0, []>]; }
            //                                ^^^^^^^^^^^^^^^^^^^^^^^^ warning: no `OverloadTy`
            def C : Op<402> { let overloads = []; }
            "#,
        );
    }

    #[test]
    fn removes_the_field() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"
            def A : Op<400> { let overloads = [Overloads<DXIL1_0, [HalfTy]>]; }
            "#,
            &[(" let overloads = [Overloads<DXIL1_0, [HalfTy]>];", "")],
        );
    }
}
