use tdlens_syntax::rule;

use crate::opencl::context::Context;
use crate::overloads::distinct_refusals;

rule! {
    /// A builtin is too large to expand, so it is neither listed nor checked.
    ///
    /// A signature may have 32 types and stand for 4,096 overloads, and a table for 1,000,000. In LLVM 21 the largest
    /// signature stands for 66, and the table for 14,023.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"sum", !listsplat(Int, 100)>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"sum", !listsplat(Int, 3)>;
    /// ```
    pub static RULE = "opencl-expansion-limit", Error;
}

pub fn check(cx: &mut Context<'_>) {
    for (id, excess) in distinct_refusals(cx.records, &cx.model.refused) {
        let record = cx.record(id);
        if let Some(finding) = cx.report_def(&RULE, id, cx.field(id, "Signature"), excess.to_string()) {
            finding.record = record.get("Name").and_then(|name| name.as_str()).map(String::from);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn refuses_a_huge_product() {
        check(
            &RULE,
            r#"
                def Huge : GenericType<"Huge", TypeList<!listsplat(Int, 20000)>, IntList<"L", !listsplat(2, 20000)>>;
                foreach name = ["f", "g"] in
                  def : Builtin<name, [Huge, Huge]>;
                //                    ^^^^^^^^^^^^ error: stands for 400000000 overloads; the limit is 4096
            "#,
        );
    }

    #[test]
    fn refuses_the_rest_of_a_huge_table() {
        check(
            &RULE,
            r#"
                def Big : GenericType<"Big", TypeList<!listsplat(Int, 4000)>, Vec1>;
                foreach n = 0...299 in
                  def : Builtin<"f" # n, [Big]>;
                //                       ^^^^^ error: past the limit of 1000000
                //                       ^^^^^ error[opencl-duplicate-overload]: twice
            "#,
        );
    }
}
