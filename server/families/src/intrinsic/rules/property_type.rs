use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::intrinsic::show::describe_any;
use crate::intrinsic::{Element, Intrinsic, IrType, Kind};

rule! {
    /// A property is on an argument whose type cannot have it.
    ///
    /// `NoCapture`, `ReadOnly` and their kin are for pointers, `Range` is for integers, `ImmArg` is for numbers, and a
    /// `Returned` argument has the type of the result. Mostly the index is off by one.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_store : Intrinsic<[], [llvm_i32_ty, llvm_ptr_ty], [NoCapture<ArgIndex<0>>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_store : Intrinsic<[], [llvm_i32_ty, llvm_ptr_ty], [NoCapture<ArgIndex<1>>]>;
    /// ```
    pub static RULE = "intrinsic-property-type", Warning;
}

const FOR_POINTERS: [&str; 8] =
    ["Align", "Dereferenceable", "NoAlias", "NoCapture", "NonNull", "ReadNone", "ReadOnly", "WriteOnly"];

pub fn check(cx: &mut Context<'_>, intrinsic: &Intrinsic, ids: &[RecordId]) {
    for (index, property) in intrinsic.properties.iter().enumerate() {
        let position = match property.subject.and_then(|subject| usize::try_from(subject).ok()) {
            Some(0) if intrinsic.result_count == 1 => 0,
            Some(subject @ 1..) if subject <= intrinsic.parameters().len() => intrinsic.result_count + subject - 1,
            _ => continue,
        };
        let Some((kind, found)) = known_type(intrinsic, position) else { continue };
        let wanted = match property.name {
            name if FOR_POINTERS.contains(&name) && kind != Some(Kind::Pointer) => "a pointer",
            "Range" if kind != Some(Kind::Integer) => "an integer",
            "ImmArg" if !matches!(kind, Some(Kind::Integer | Kind::Float)) => "a number",
            "Returned" if differs_from_result(intrinsic, kind) => "the type of the result",
            _ => continue,
        };
        let place = intrinsic.describe_position(position);
        cx.report_property(ids, index, |at, name| {
            let message = format!("`{}` needs {wanted}, but {place} of `{name}` is {found}", property.name);
            Diagnostic::new(&RULE, at, message)
        });
    }
}

/// The element kind and a description of the type at a position. `None` if the type may be of several kinds.
fn known_type(intrinsic: &Intrinsic, position: usize) -> Option<(Option<Kind>, String)> {
    match &intrinsic.types[intrinsic.origin(position)] {
        IrType::Fixed(ty) if !matches!(ty.element, Element::Unknown(_)) => Some((ty.element.kind(), format!("`{ty}`"))),
        &IrType::Any(kind @ Some(_), shape) => Some((kind, describe_any(kind, shape))),
        _ => None,
    }
}

fn differs_from_result(intrinsic: &Intrinsic, kind: Option<Kind>) -> bool {
    intrinsic.result_count != 1 || known_type(intrinsic, 0).is_some_and(|(result, _)| result != kind)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn follows_overloads_and_trusts_any_type() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>], [NoCapture<ArgIndex<0>>]>;
            //                                                           ^^^^^^^^^^^^^^^^^^^^^^ warning: is any integer
            def int_b : Intrinsic<[], [llvm_any_ty, llvm_anyptr_ty], [NoCapture<ArgIndex<0>>, NoCapture<ArgIndex<1>>]>;
            def int_c : Intrinsic<[], [llvm_ptr_ty], [ImmArg<ArgIndex<0>>]>;
            //                                        ^^^^^^^^^^^^^^^^^^^ warning: needs a number, but argument 1 of `int_c` is `ptr`
            def int_d : Intrinsic<[llvm_i32_ty], [llvm_ptr_ty], [Returned<ArgIndex<0>>]>;
            //                                                   ^^^^^^^^^^^^^^^^^^^^^ warning: the type of the result
            "#,
        );
    }
}
