use rustc_hash::FxHashMap;
use tdlens_syntax::rule;

use super::{Context, DraftFinding, Operation, Part};
use crate::dxil::declaration::Declaration;
use crate::dxil::model::Position;
use crate::dxil::overload::Overload;

rule! {
    /// Two operations give one `dx.op` name different signatures.
    ///
    /// A module can declare a function only once, so a shader that uses both is invalid. Operations of one class must
    /// agree on their types.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def First : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Second : DXILOp<401, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = Int32Ty;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def First : DXILOp<400, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// def Second : DXILOp<401, future> {
    ///   let arguments = [OverloadTy];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-conflicting-signatures", Error;
}

pub fn check(cx: &mut Context<'_>) {
    // An operation that has a row in DXIL's table comes first, so that a conflict is reported at the other operation.
    let mut operations: Vec<&Operation> = cx.model.operations.iter().filter(|op| !has_finding(cx, op)).collect();
    operations.sort_by_key(|op| op.row.is_none());
    let mut declared: FxHashMap<_, (&Operation, Declaration<'_>)> = FxHashMap::default();
    for op in operations {
        let overloads = cx.valid_overloads(op).into_iter();
        for overload in overloads.filter(|it| (*it == Overload::NONE) == op.position().is_none()) {
            let Some(ours) = op.declaration(overload) else { continue };
            let Some((first, theirs)) = declared.get(&(ours.class, ours.overload)) else {
                declared.insert((ours.class, ours.overload), (op, ours));
                continue;
            };
            let Some(part) = difference(&ours, theirs) else { continue };
            let message = format!("`{}` would be emitted as `{ours}`, but `{}` as `{theirs}`", op.name, first.name);
            let finding = DraftFinding::new(&RULE, part, message);
            cx.report(op, finding.related(cx.text(first).location(part), format!("the signature of `{}`", first.name)));
            break;
        }
    }
}

fn has_finding(cx: &Context<'_>, op: &Operation) -> bool {
    let mut parts = op.types().map(|(position, _)| Part::Type(position)).chain([Part::Class, Part::Arguments]);
    parts.any(|part| cx.is_reported(op, part))
}

fn difference(ours: &Declaration<'_>, theirs: &Declaration<'_>) -> Option<Part> {
    if ours.arguments.len() != theirs.arguments.len() {
        return Some(Part::Arguments);
    }
    let index = ours.types().zip(theirs.types()).position(|(ours, theirs)| ours.differs_from(theirs))?;
    Some(Part::Type(index.checked_sub(1).map_or(Position::Result, Position::Argument)))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn shows_both_declarations() {
        check(
            &RULE,
            r#"
            def A : Unary<400>;
            def B : Unary<401> { let result = Int1Ty; }
            //                                ^^^^^^ error: but `A` as `declare half @dx.op.unary.f16(i32, half)`
            "#,
        );
    }

    #[test]
    fn reports_the_one_that_dxil_does_not_know() {
        check(
            &RULE,
            r#"
            def A : Unary<400> { let arguments = [OverloadTy, Int8Ty]; }
            //                                   ^^^^^^^^^^^^^^^^^^^^ error: but `Sin`
            def Sin : Unary<13>;
            "#,
        );
    }

    #[test]
    fn leaves_other_suffixes() {
        check(
            &RULE,
            r#"
            def A : Unary<400>;
            def B : Unary<401> { let result = Int1Ty; let overloads = [Overloads<DXIL1_0, [Int32Ty]>]; }
            def C : Op<402, unary>;
            "#,
        );
    }
}
