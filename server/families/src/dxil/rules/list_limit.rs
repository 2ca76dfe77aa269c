use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::dxil::model::LONGEST_LIST;

rule! {
    /// A list in an operation has more than 256 elements.
    ///
    /// No operation of DXIL comes near that, so it is a slip in a list operator. tdlens does not check or preview
    /// such an operation.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let arguments = !listsplat(Int32Ty, 400);
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def New : DXILOp<400, future> {
    ///   let arguments = !listsplat(Int32Ty, 4);
    ///   let result = Int32Ty;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-list-limit", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let model = cx.model;
    for unreadable in model.unreadable.iter().filter(|it| it.is_oversized) {
        let record = cx.records.record(unreadable.origin.record);
        let message =
            format!("`{}` has a list of more than {LONGEST_LIST} elements, so it is not checked", record.name());
        cx.add_once(unreadable.origin.record, Diagnostic::new(&RULE, record.location(), message));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::tests::check;

    #[test]
    fn allows_the_limit_and_no_more() {
        check(
            &RULE,
            r#"
            def A : Op<400> { let arguments = !listsplat(Int8Ty, 256); }
            def B : Op<401> { let arguments = !listsplat(Int8Ty, 257); }
            //  ^ error: more than 256
            "#,
        );
    }
}
