use tdlens_records::{Columns, Record, Value};
use tdlens_syntax::{Diagnostic, rule};

use super::Context;
use crate::intrinsic::model::ir_base_name;

rule! {
    /// The name of an intrinsic lacks its target's prefix, or `int_` or `llvm.`.
    ///
    /// The name in IR is `llvm.` and the def's name without `int_`, with dots for underscores, unless it is given as an
    /// argument. llvm-tblgen stops if it does not go on with the `TargetPrefix` and a dot.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let TargetPrefix = "dx" in
    /// def int_hlsl_cross : Intrinsic<[llvm_float_ty]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let TargetPrefix = "dx" in
    /// def int_dx_cross : Intrinsic<[llvm_float_ty]>;
    /// ```
    pub static RULE = "intrinsic-wrong-name", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let mut fields = Columns::new(["TargetPrefix", "LLVMName"]);
    for &id in cx.cancellable(&cx.model.all) {
        let record = cx.record(id);
        let Some(message) = fault(record, fields.of(record)) else { continue };
        let given = record.trace("LLVMName").filter(|it| it.value().as_str().is_some_and(|name| !name.is_empty()));
        let given = given.filter(|_| record.name().starts_with("int_")).map(|it| it.location());
        let is_name_composed = record.name() != cx.records.unit().text(record.location());
        let outermost = record.step_locations().last().copied().filter(|_| is_name_composed);
        cx.add_once(id, Diagnostic::new(&RULE, given.or(outermost).unwrap_or(record.location()), message));
    }
}

fn fault(record: Record<'_>, [prefix, given]: [Option<Value<'_>>; 2]) -> Option<String> {
    let (name, prefix, given) = (record.name(), prefix?.as_str()?, given?.as_str()?);
    let Some(rest) = name.strip_prefix("int_") else {
        return Some(format!("the name of the intrinsic `{name}` must start with `int_`"));
    };
    let is_right = match given.strip_prefix("llvm.") {
        Some(rest) => prefix.is_empty() || rest.strip_prefix(&*prefix).is_some_and(|it| it.starts_with('.')),
        None if !given.is_empty() => false,
        // Most names pass this test, which builds no string.
        None if prefix.is_empty() || rest.split('_').next() == Some(&prefix) && rest != prefix => true,
        None => ir_base_name(record).starts_with(&format!("llvm.{prefix}.")),
    };
    let start = || if prefix.is_empty() { "llvm.".to_owned() } else { format!("llvm.{prefix}.") };
    (!is_right).then(|| format!("`{name}` is `{}` in IR, but must start with `{}`", ir_base_name(record), start()))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::intrinsic::tests::check;

    #[test]
    fn reads_the_def_or_the_given_name() {
        check(
            &RULE,
            r#"
            let TargetPrefix = "dx" in {
              def int_dxil_a : Intrinsic<[]>;
            //    ^^^^^^^^^^ error: is `llvm.dxil.a` in IR, but must start with `llvm.dx.`
              def int_other : Intrinsic<[], [], [], "llvm.dx.other">;
              def int_dx_b : Intrinsic<[], [], [], "dx.b">;
            //                                     ^^^^^^ error: must start with `llvm.dx.`
            }
            def plain : Intrinsic<[]>;
            //  ^^^^^ error: must start with `int_`
            "#,
        );
    }
}
