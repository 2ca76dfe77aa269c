use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::intrinsic::{Intrinsic, IrType};
use crate::prose::count;

rule! {
    /// A property names an argument that the intrinsic does not have.
    ///
    /// `ArgIndex` counts the arguments from 0, without the results. The argument that was meant lacks the property.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def int_shift : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i8_ty], [ImmArg<ArgIndex<2>>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def int_shift : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i8_ty], [ImmArg<ArgIndex<1>>]>;
    /// ```
    pub static RULE = "intrinsic-missing-argument", Error;
}

pub fn check(cx: &mut Context<'_>, intrinsic: &Intrinsic, ids: &[RecordId]) {
    let arguments = intrinsic.parameters().iter().filter(|&ty| *ty != IrType::Varargs).count();
    for (index, property) in intrinsic.properties.iter().enumerate() {
        let (subject, fact) = match property.subject {
            Some(0) if intrinsic.result_count == 0 => ("the result".to_owned(), "returns nothing".to_owned()),
            Some(subject) if !(0..=arguments as i64).contains(&subject) => {
                let takes = if arguments == 0 { "no argument".to_owned() } else { count(arguments, "argument") };
                (format!("`ArgIndex<{}>`", subject.wrapping_sub(1)), format!("takes {takes}, and indices count from 0"))
            }
            _ => continue,
        };
        cx.report_property(ids, index, |at, name| {
            Diagnostic::new(&RULE, at, format!("`{}` is for {subject}, but `{name}` {fact}", property.name))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn reports_an_argument_and_a_result() {
        check(
            &RULE,
            r#"
            def int_a : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [ImmArg<ArgIndex<0>>, ImmArg<ArgIndex<1>>]>;
            //                                                                        ^^^^^^^^^^^^^^^^^^^ error: takes 1 argument
            def int_b : Intrinsic<[], [], [NoUndef<RetIndex>]>;
            //                             ^^^^^^^^^^^^^^^^^ error: returns nothing
            "#,
        );
    }
}
