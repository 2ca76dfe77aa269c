use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, List, Operation, Part, Row};
use crate::dxil::model::Position;
use crate::dxil::overload::Overload;
use crate::dxil::pattern::Pattern;
use crate::dxil::types::Type;
use crate::edit;

rule! {
    /// An operation is not overloaded, and DXIL's is.
    ///
    /// DXIL puts a suffix on the name even where there is only one overload. LLVM adds it only if the result or an
    /// argument is `OverloadTy`, and DXC's validator does not know the name without it. Some experimental operations
    /// have several suffixes, which no record can give.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def MakeDouble : DXILOp<101, makeDouble> {
    ///   let arguments = [Int32Ty, Int32Ty];
    ///   let result = DoubleTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def MakeDouble : DXILOp<101, makeDouble> {
    ///   let arguments = [Int32Ty, Int32Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [DoubleTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-missing-suffix", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    if row.dimensions.len() > 1 {
        return report_dimensions(cx, op, row);
    }
    if op.position().is_some() || op.result.is_none() {
        return;
    }
    let is_paired = |position| position == Position::Result || op.arguments.len() == row.arguments.len();
    let is_overloaded = |position| is_paired(position) && row.pattern(position).is_some_and(Pattern::is_overloaded);
    let fixed: Vec<_> = op.types().filter(|&(position, _)| is_overloaded(position)).collect();
    let Some(&(last, written)) = fixed.last() else { return };
    if fixed.iter().any(|&(position, ty)| ty.is_unknown() || cx.is_reported(op, Part::Type(position))) {
        return;
    }
    let text = cx.text(op);
    let changes: Vec<_> = fixed.iter().map(|&(position, _)| (position, Type::Overload)).collect();
    let overloads = op.listed_overloads().next().is_none().then(|| text.set_list(op, row, List::Overloads));
    let edits = edit::all([text.retype(op, &changes)].into_iter().chain(overloads));
    let edits = edits.filter(|_| row.obstacle().is_none());
    let wanted = if row.allows(written) && written.element().is_some() {
        format!("`{}`", row.declaration(Overload::of(written)).name())
    } else {
        row.function_names()
    };
    let effect = if op.is_always_refused() {
        "refuses every call".to_owned()
    } else {
        format!("would emit `dx.op.{}`", op.class)
    };
    let message = format!("`{}` has no `OverloadTy`, so LLVM {effect} where DXIL wants {wanted}", op.name);
    let part = Part::Type(if last == Position::Result { last } else { fixed[0].0 });
    cx.report(op, DraftFinding::new(&RULE, part, message).fix("Overload it as DXIL does", Safety::Unsafe, edits));
}

/// A record gives at most one suffix, so none of its types can be compared with those of such an operation.
fn report_dimensions(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let part = Part::Type(op.position().unwrap_or(Position::Result));
    let is_understood = !cx.is_reported(op, part) && !op.has_unknown_type();
    cx.mark_reported(op, op.types().map(|(position, _)| Part::Type(position)));
    cx.mark_overloads_reported(op);
    if let Some(example) = row.overloads().first().filter(|_| is_understood) {
        let message = format!(
            "LLVM gives `{}` at most one suffix, but {row} has {}, as in `{}`",
            op.name,
            row.dimensions.len(),
            row.declaration(example.item).name()
        );
        cx.report(op, DraftFinding::new(&RULE, part, message));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn says_both_names() {
        check(
            &RULE,
            r#"
            def MakeDouble : DXILOp<101, makeDouble> {
              let arguments = [Int32Ty, Int32Ty];
              let result = DoubleTy;
            //             ^^^^^^^^ error: `dx.op.makeDouble` where DXIL wants `dx.op.makeDouble.f64`
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn is_the_only_finding_with_overloads_left() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let arguments = [FloatTy]; let result = FloatTy; }
            //                                                            ^^^^^^^ error: `dx.op.unary.f32`
            "#,
        );
    }

    #[test]
    fn leaves_the_right_record() {
        check(
            &RULE,
            r#"
            def MakeDouble : DXILOp<101, makeDouble> {
              let arguments = [Int32Ty, Int32Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [DoubleTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
        );
    }

    #[test]
    fn puts_the_overloads_back() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def MakeDouble : DXILOp<101, makeDouble> {
              let arguments = [Int32Ty, Int32Ty];
              let result = DoubleTy;
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("DoubleTy;", "OverloadTy;\n              let overloads = [Overloads<DXIL1_0, [DoubleTy]>];")],
        );
    }

    #[test]
    fn rewrites_a_splat_and_an_empty_entry() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Dot4AddI8Packed : DXILOp<163, dot4AddPacked> {
              let arguments = !listsplat(Int32Ty, 3);
              let result = Int32Ty;
              let overloads = [Overloads<DXIL1_0, []>];
              let stages = [Stages<DXIL1_4, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[
                ("= Int32Ty", "= OverloadTy"),
                ("!listsplat(Int32Ty, 3)", "[OverloadTy, Int32Ty, Int32Ty]"),
                ("DXIL1_0, []", "DXIL1_4, [Int32Ty]"),
            ],
        );
    }

    #[test]
    fn is_the_only_finding_where_dxil_has_several_suffixes() {
        check(
            &RULE,
            r#"
            def DXIL1_10 : Version<1, 10>;
            def linAlgConvert : DXILOpClass;
            def LinAlgConvert : DXILOp<0x8000001E, linAlgConvert> {
              let arguments = [OverloadTy, Int32Ty, Int32Ty];
            //                 ^^^^^^^^^^ error: has 2, as in `dx.op.linAlgConvert.v<N>f16.v<N>f16`
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_10, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_10, [all_stages]>];
            }
            "#,
        );
    }
}
