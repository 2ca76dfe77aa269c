use tdlens_syntax::{Safety, rule};

use super::{Context, DraftFinding, Lowering, Operation, Part};
use crate::dxil::locate::Text;
use crate::dxil::lowering::Select;
use crate::dxil::model::Position;
use crate::dxil::types::Type;
use crate::edit::{self, Edits};

rule! {
    /// A constant in `arg_selects` does not fit its argument.
    ///
    /// `IntrinArgI8` and `IntrinArgI32` make a constant of exactly that width, which LLVM does not convert. A value
    /// too large for the width is cut off.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI32<1>]>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI8<1>]>];
    ///   let arguments = [OverloadTy, Int8Ty];
    ///   let result = OverloadTy;
    ///   let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    ///   let attributes = [Attributes<DXIL1_0, [ReadNone]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-constant", Error;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    for (place, &select) in lowering.selects.iter().enumerate() {
        let Select::Constant(scalar, value) = select else { continue };
        let (ty, position) = (Type::Scalar(scalar), Position::Argument(place));
        if let Some(wanted) = other_type(cx, op, lowering, place, ty) {
            let part = Part::Select(lowering.index, place);
            let message = format!(
                "{position} of `{}` is `{wanted}`, but the constant for the intrinsic `{}` is `{ty}`",
                op.name, lowering.intrinsic.name
            );
            let edits = rename(cx.text(op), part, wanted).filter(|_| op.arguments[place] == wanted);
            let finding = DraftFinding::new(&RULE, part, message);
            cx.report(op, finding.fix(format!("Pass an `{wanted}`"), Safety::Unsafe, edits));
        } else if !(-(1i128 << (scalar.bits() - 1))..1 << scalar.bits()).contains(&value.into()) {
            let message = format!("the constant {value} for {position} of `{}` does not fit an `{ty}`", op.name);
            cx.report(op, DraftFinding::new(&RULE, Part::SelectValue(lowering.index, place), message));
        }
    }
}

/// The type of an argument in the first overload where that type is not `ty`.
fn other_type(cx: &Context<'_>, op: &Operation, lowering: &Lowering, index: usize, ty: Type) -> Option<Type> {
    if lowering.count() != op.arguments.len() || cx.is_reported(op, Part::Type(Position::Argument(index))) {
        return None;
    }
    let mut types = cx.valid_overloads(op).into_iter().map(|overload| op.concrete(op.arguments[index], overload));
    types.find(|&it| it != Type::Overload && it.differs_from(ty))
}

/// Changes the class of a constant and keeps its argument.
fn rename(text: Text<'_>, part: Part, wanted: Type) -> Edits {
    let class = format!("IntrinArg{}", wanted.suffix()?.to_uppercase());
    text.words.records.class(&class)?;
    let location = text.exact(part)?;
    let written = text.words.records.unit().text(location);
    let arguments = written.get(written.find('<')?..).filter(|_| written.starts_with("IntrinArg"))?;
    edit::replace_at(location, &format!("{class}{arguments}"))
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn reports_the_width_and_the_range() {
        check(
            &RULE,
            r#"
            def A : Unary<400> {
              let intrinsics = [
                IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI32<1>, IntrinArgI8<256>]>,
            //                                            ^^^^^^^^^^^^^^^ error: is `i8`, but the constant
            //                                                                         ^^^ error: does not fit
                IntrinSelect<int_cos, [IntrinArgIndex<0>, IntrinArgI8<255>, IntrinArgI8<-128>]>
              ];
              let arguments = [OverloadTy, Int8Ty, Int8Ty];
            }
            "#,
        );
    }

    #[test]
    fn changes_the_width() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"
            def New : DXILOp<400, future> {
              let intrinsics = [IntrinSelect<int_sin, [IntrinArgIndex<0>, IntrinArgI32<1>]>];
              let arguments = [OverloadTy, Int8Ty];
              let result = OverloadTy;
              let overloads = [Overloads<DXIL1_0, [HalfTy, FloatTy]>];
              let stages = [Stages<DXIL1_0, [all_stages]>];
              let attributes = [Attributes<DXIL1_0, [ReadNone]>];
            }
            "#,
            &[("IntrinArgI32", "IntrinArgI8")],
        );
    }
}
