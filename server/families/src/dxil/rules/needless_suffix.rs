use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Operation, Part, Row};
use crate::dxil::types::Type;
use crate::edit;

rule! {
    /// An operation is overloaded, and DXIL's is not.
    ///
    /// With `OverloadTy` among its types the function's name gets a suffix, and DXC's validator does not know that
    /// name.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Discard : DXILOp<82, discard> {
    ///   let arguments = [OverloadTy];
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
    pub static RULE = "dxil-needless-suffix", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, row: &Row) {
    let (Some(position), None) = (op.position(), row.position()) else { return };
    let text = cx.text(op);
    let example = op.overloads().into_iter().find(|it| it.suffix().is_some());
    let emitted = example.map_or_else(|| "with a suffix".to_owned(), |it| format!("as `{}`", op.function_name(it)));
    let message = format!("`{}` would be emitted {emitted}, but {row} is plain `dx.op.{}`", op.name, row.class);
    let overloaded: Vec<_> = op.types().filter(|&(_, ty)| ty == Type::Overload).map(|(position, _)| position).collect();
    let changes: Option<Vec<_>> = overloaded.iter().map(|&it| Some((it, row.pattern(it)?.written()))).collect();
    let unset = (!op.overloads.is_empty()).then(|| text.unset("overloads"));
    let edits = changes.and_then(|changes| edit::all([text.retype(op, &changes)].into_iter().chain(unset)));
    cx.mark_reported(op, overloaded.into_iter().map(Part::Type));
    cx.mark_overloads_reported(op);
    let finding = DraftFinding::new(&RULE, Part::Type(position), message);
    cx.report(op, finding.fix("Use DXIL's fixed types", Safety::Unsafe, edits));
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
            def Discard : DXILOp<82, discard> {
              let arguments = [OverloadTy];
            //                 ^^^^^^^^^^ error: as `dx.op.discard.i1`
              let result = VoidTy;
              let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }

    #[test]
    fn leaves_a_plain_operation() {
        check(
            &RULE,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [Int1Ty];
              let result = VoidTy;
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
        );
    }

    #[test]
    fn takes_the_overloads_away() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Discard : DXILOp<82, discard> {
              let arguments = [OverloadTy];
              let result = VoidTy;
              let overloads = [Overloads<DXIL1_0, [Int1Ty]>];
              let stages = [Stages<DXIL1_0, [pixel]>];
            }
            "#,
            &[("OverloadTy", "Int1Ty"), ("  let overloads = [Overloads<DXIL1_0, [Int1Ty]>];\n            ", "")],
        );
    }
}
