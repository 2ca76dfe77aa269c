use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::model::Schema;

rule! {
    /// An operation has `overloads` and no `OverloadTy`.
    ///
    /// A call then has no overloaded type, and LLVM refuses it for not being in the list. An entry without types is a
    /// warning: it only keeps the operation from earlier versions, which is what `stages` is for.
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
    let typed = op.overloads.iter().filter(|entry| !entry.items.is_empty()).map(|entry| entry.version).min();
    let first =
        op.versions(List::Overloads).into_iter().min().filter(|&it| Some(it) > op.start(List::Stages).map(|it| it.1));
    let effect = match (typed, first) {
        _ if op.is_always_refused() => "LLVM refuses every call".to_owned(),
        (Some(version), _) if op.origin.schema == Schema::DxilTypes => {
            format!("LLVM refuses every call in DXIL {version}")
        }
        (None, Some(version)) => format!("all they do is to keep it from versions before DXIL {version}"),
        _ => format!("`dx.op.{}` gets no suffix", op.class),
    };
    let message = format!("`{}` has `overloads` and no `OverloadTy`, so {effect}", op.name);
    let safety = if op.row.is_some() { Safety::Unsafe } else { Safety::Guess };
    let finding = DraftFinding::new(&RULE, Part::List(List::Overloads), message)
        .warning_if(op.listed_overloads().next().is_none())
        .fix("Remove `overloads`", safety, cx.text(op).unset("overloads"));
    cx.mark_reported(op, (0..op.overloads.len()).map(|entry| Part::Version(List::Overloads, entry)));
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
            //                                ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ error: LLVM refuses every call
            def B : Op<401> { let overloads = [Overloads<DXIL1_0, []>]; }
            //                                ^^^^^^^^^^^^^^^^^^^^^^^^ warning: `dx.op.future` gets no suffix
            def D : Op<403> { let overloads = [Overloads<DXIL1_4, []>]; }
            //                                ^^^^^^^^^^^^^^^^^^^^^^^^ warning: from versions before DXIL 1.4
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
