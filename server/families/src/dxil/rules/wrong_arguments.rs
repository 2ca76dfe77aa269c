use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part, Row};
use crate::dxil::model::Position;
use crate::prose::{commas, count};

rule! {
    /// An operation's arguments are not those of DXIL's.
    ///
    /// DXC's validator rejects a `dx.op` function that is declared with other parameters. Each overload is compared,
    /// so `OverloadTy` may stand for a type that happens to be the only overload.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [Int32Ty];
    ///   let result = VoidTy;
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
    pub static RULE = "dxil-wrong-arguments", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    if op.arguments.len() == row.arguments.len() {
        check_types(cx, op, row);
    } else if !cx.is_reported(op, Part::Arguments) {
        report_count(cx, op, row);
    }
}

fn report_count(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let names = commas(row.arguments.iter().map(|argument| &argument.name));
    let wanted = if names.is_empty() { "none".to_owned() } else { format!("{} ({names})", row.arguments.len()) };
    let mut message = format!("`{}` has {}, but {row} takes {wanted}", op.name, count(op.arguments.len(), "argument"));
    if let Some(lowering) = op.lowerings.iter().find(|it| it.count() != op.arguments.len()) {
        message += &format!(", and the intrinsic `{}` passes {}", lowering.intrinsic.name, lowering.count());
    }
    let text = cx.text(op);
    let edits = text.set("arguments", text.words.arguments_of(row));
    let finding = DraftFinding::new(&RULE, Part::Arguments, message);
    cx.report(op, finding.fix("Use DXIL's arguments", Safety::Unsafe, edits));
}

/// Reports all wrong argument types in one finding, because two swapped arguments are one mistake.
fn check_types(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let overloads = cx.valid_overloads(op);
    let differences =
        (0..op.arguments.len()).filter_map(|index| cx.difference(op, row, Position::Argument(index), &overloads));
    let differences: Vec<_> = differences.collect();
    let Some(first) = differences.first() else { return };
    let text = cx.text(op);
    let mut finding = DraftFinding::new(&RULE, Part::Type(first.position), first.message(op, row));
    for other in &differences[1..] {
        finding =
            finding.related(text.location(Part::Type(other.position)), format!("DXIL has `{}` here", other.wanted));
    }
    let changes: Vec<_> = differences.iter().map(|it| (it.position, it.pattern.written())).collect();
    cx.mark_reported(op, differences.iter().map(|it| Part::Type(it.position)));
    cx.report(op, finding.fix("Use DXIL's argument types", Safety::Unsafe, text.retype(op, &changes)));
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_the_count_with_the_intrinsic() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> {
              let intrinsics = [IntrinSelect<int_sin>];
              let arguments = [OverloadTy, OverloadTy];
            //                ^^^^^^^^^^^^^^^^^^^^^^^^ error: takes 1 (value), and the intrinsic `int_sin` passes 1
            }
            "#,
        );
    }

    #[test]
    fn reports_a_type_that_is_wrong_in_one_overload() {
        check(
            &RULE,
            r#"
            def Sin : Unary<13> { let arguments = [FloatTy]; }
            //                                     ^^^^^^^ error: `float`, but DXIL's `Sin` has `half`
            "#,
        );
    }

    #[test]
    fn leaves_a_type_that_it_does_not_know() {
        check(
            &RULE,
            r#"
            def NewTy : DXILOpParamType;
            def Discard : DXILOp<82, discard> {
              let arguments = [NewTy];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }

    #[test]
    fn mends_swapped_arguments_at_once() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def AnnotateHandle : DXILOp<216, annotateHandle> {
              let arguments = [ResPropsTy, HandleTy];
              let result = HandleTy;
              let stages = [Stages<DXIL1_6, [all_stages]>];
              let attributes = [Attributes<DXIL1_6, [ReadNone]>];
            }
            "#,
            &[("ResPropsTy, HandleTy", "HandleTy, ResPropsTy")],
        );
    }

    #[test]
    fn mends_the_count() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
            &[("[]", "[Int1Ty]")],
        );
    }
}
