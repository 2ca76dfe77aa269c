use tdlens_syntax::{Safety, Symbol, rule};

use super::{Context, DraftFinding, List, Operation, Part};
use crate::dxil::types::Type;

rule! {
    /// An operation's attributes contradict each other or its result.
    ///
    /// `ReadNone` and `ReadOnly` exclude each other, also across versions, because attributes add up. `NoReturn` with
    /// a result is a warning, and so is `ReadNone` or `ReadOnly` without one, as such a call is dead code.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Tan : DXILOp<14, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone, ReadOnly]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Tan : DXILOp<14, unary> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-contradictory-attributes", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation) {
    let part = |(entry, item)| Part::Item(List::Attributes, entry, item);
    let text = cx.text(op);
    if let (Some(none), Some(only)) = (op.attribute("ReadNone"), op.attribute("ReadOnly")) {
        let (wrong, name, safety) = match op.row.as_ref().and_then(|row| row.attribute).map(Symbol::as_str) {
            Some("ReadNone") => (only, "ReadOnly", Safety::Unsafe),
            Some("ReadOnly") => (none, "ReadNone", Safety::Unsafe),
            _ if none < only => (only, "ReadOnly", Safety::Guess),
            _ => (none, "ReadNone", Safety::Guess),
        };
        let message = format!("`{}` is both `ReadNone` and `ReadOnly`", op.name);
        let finding = DraftFinding::new(&RULE, part(wrong), message);
        return cx.report(op, finding.fix(format!("Remove `{name}`"), safety, text.remove(part(wrong))));
    }
    // If DXIL has the operation, other rules compare it with DXIL's and tell whether the attribute or the result is
    // wrong.
    let Some(result) = op.result.filter(|_| op.row.is_none()) else { return };
    let (names, clash): (&[&str], _) = match result {
        Type::Void => (&["ReadNone", "ReadOnly"], "returns nothing, so a call does nothing"),
        _ => (&["NoReturn"], "has a result"),
    };
    for (name, place) in names.iter().filter_map(|name| Some((name, op.attribute(name)?))) {
        let message = format!("`{}` is `{name}` and {clash}", op.name);
        cx.report(op, DraftFinding::new(&RULE, part(place), message).warning_if(true));
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn adds_up_versions() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let attributes = [Attributes<DXIL1_0, [ReadOnly]>, Attributes<DXIL1_6, [ReadNone]>]; }
            //                                                                                           ^^^^^^^^ error: both
            "#,
        );
    }

    #[test]
    fn compares_with_the_result() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let attributes = [Attributes<DXIL1_0, [NoReturn]>]; }
            //                                                          ^^^^^^^^ warning: has a result
            def B : Op<401> { let attributes = [Attributes<DXIL1_0, [ReadNone]>]; }
            //                                                       ^^^^^^^^ warning: returns nothing
            def C : Op<402> { let attributes = [Attributes<DXIL1_0, [NoReturn, NoDuplicate]>]; }
            "#,
        );
    }

    #[test]
    fn keeps_the_one_of_dxil() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def Tan : DXILOp<14, unary> {
              let arguments = [OverloadTy];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadOnly, ReadNone]>];
            }
            "#,
            &[("ReadOnly, ", "")],
        );
    }
}
