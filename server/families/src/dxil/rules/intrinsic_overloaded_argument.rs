use tdlens_records::Record;
use tdlens_syntax::{Safety, rule};

use super::{Context, Lowering, Operation, Part};
use crate::dxil::llvm_type::{LlvmType, Range};
use crate::dxil::model::Position;
use crate::dxil::types::{Scalar, Type};
use crate::edit::{self, Edits};
use crate::intrinsic::{Intrinsic, IrType};
use crate::query::traced_element;

rule! {
    /// An intrinsic is overloaded on an argument for which its operation takes one type.
    ///
    /// LLVM converts nothing when it lowers a call, so any other type gives a call that does not match its function,
    /// and the compiler aborts. An overloaded type that a result of the intrinsic follows is left alone: that is how an
    /// intrinsic accepts vectors of the operation's type.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_step : Intrinsic<[llvm_i32_ty], [llvm_anyint_ty]>;
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_step>];
    ///   let arguments = [Int8Ty];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_step : Intrinsic<[llvm_i32_ty], [llvm_i8_ty]>;
    /// def New : DXILOp<400, future> {
    ///   let intrinsics = [IntrinSelect<int_step>];
    ///   let arguments = [Int8Ty];
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-intrinsic-overloaded-argument", Warning;
}

pub fn check(cx: &mut Context<'_>, op: &Operation, lowering: &Lowering) {
    if lowering.count() != op.arguments.len() || cx.is_reported(op, Part::Intrinsic(lowering.index)) {
        return;
    }
    let record = cx.records.record(lowering.intrinsic.record);
    for (argument, &ty) in op.arguments.iter().enumerate() {
        let (Type::Scalar(scalar), Some(source)) = (ty, lowering.source(argument)) else { continue };
        let LlvmType::Any(range) = lowering.intrinsic.parameters[source] else { continue };
        let position = Position::Argument(argument);
        if range == Range::Vector || !range.admits(ty) || cx.is_reported(op, Part::Type(position)) {
            continue;
        }
        let Some(intrinsic) = Intrinsic::read(record) else { return };
        let follows = |&it: &usize| origin_of(&intrinsic, it) == Some(intrinsic.result_count + source);
        // The positions of the intrinsic's types that are derived from this overloaded parameter.
        let followers: Vec<usize> = (0..intrinsic.types.len()).filter(follows).collect();
        let reaches_overload = |(index, &ty): (usize, &Type)| {
            ty == Type::Overload
                && lowering.source(index).is_some_and(|it| followers.contains(&(intrinsic.result_count + it)))
        };
        let reaches_result = followers.iter().any(|&it| it < intrinsic.result_count);
        if reaches_result || op.arguments.iter().enumerate().any(reaches_overload) {
            continue;
        }
        let message = format!(
            "the intrinsic `{}` may pass {} of any type as {position}, but `{}` takes only `{ty}`",
            lowering.intrinsic.name,
            range.description(),
            op.name
        );
        let edits = narrow(cx, record, &intrinsic, source, scalar);
        let finding = cx.finding_at_intrinsic(&RULE, lowering, message);
        // The intrinsic loses a suffix of its name, so its callers in C++ and in tests must change too.
        return cx.report(op, finding.fix(format!("Make the intrinsic take `{ty}`"), Safety::Guess, edits));
    }
}

/// For a derived type, the position of the overloaded type that it is derived from.
fn origin_of(intrinsic: &Intrinsic, position: usize) -> Option<usize> {
    let IrType::Derived { number, .. } = intrinsic.types[position] else { return None };
    intrinsic.position_of(number)
}

/// Gives a parameter a fixed type, unless that would change what an `LLVMMatchType` refers to.
fn narrow(cx: &Context<'_>, record: Record<'_>, intrinsic: &Intrinsic, parameter: usize, scalar: Scalar) -> Edits {
    let mut origins = (0..intrinsic.types.len()).filter_map(|it| origin_of(intrinsic, it));
    origins.all(|origin| origin < intrinsic.result_count + parameter).then_some(())?;
    let traced = traced_element(record, "ParamTypes", parameter).filter(|it| it.is_exact())?;
    let name = format!("llvm_{}_ty", scalar.name());
    cx.records.def(&name)?;
    edit::replace_at(traced.location(), &name).filter(|_| record.statement().covers(traced.location()))
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Safety;

    use super::RULE;
    use crate::dxil::tests::{check, check_fix};

    #[test]
    fn leaves_a_handle_and_a_type_that_carries_a_length() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[], [llvm_any_ty, llvm_anyint_ty]>;
            def A : Op<400> { let intrinsics = [IntrinSelect<int_a>]; let arguments = [HandleTy, Int8Ty]; }
            //                                               ^^^^^ warning: an integer of any type as argument 2, but `A` takes only `i8`
            def int_b : Intrinsic<[LLVMScalarOrSameVectorWidth<0, llvm_float_ty>], [llvm_anyint_ty]>;
            def B : Op<401, binary> { let intrinsics = [IntrinSelect<int_b>]; let arguments = [Int32Ty]; let result = FloatTy; }
            def int_c : Intrinsic<[], [llvm_anyfloat_ty]>;
            def C : Unary<402> { let intrinsics = [IntrinSelect<int_c>]; let result = VoidTy; let attributes = []; }
            "#,
        );
    }

    #[test]
    fn follows_the_selection_and_fixes_the_intrinsic() {
        let source = "
            def int_a : Intrinsic<[], [llvm_anyfloat_ty, llvm_i32_ty]>;
            def A : Op<400> {
              let intrinsics = [IntrinSelect<int_a, [IntrinArgIndex<1>, IntrinArgIndex<0>]>];
              let arguments = [Int32Ty, HalfTy];
            }";
        check_fix(&RULE, Safety::Guess, source, &[("llvm_anyfloat_ty", "llvm_half_ty")]);
    }
}
