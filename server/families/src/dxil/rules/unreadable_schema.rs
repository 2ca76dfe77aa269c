use tdlens_records::Record;
use tdlens_syntax::{Diagnostic, rule};

use super::wrong_attributes::KNOWN;
use super::{Context, List, Operation, Part};
use crate::dxil::lowering::Select;
use crate::dxil::model::{ALL_STAGES, REMOVED, STAGES, items};
use crate::prose::{code_list, count};

rule! {
    /// A table is written in a way that tdlens does not understand, so some checks cannot run.
    ///
    /// LLVM changes the classes of `DXIL.td` from time to time. Each cause is reported once, so that silence is not
    /// taken for approval. A newer tdlens may know the schema.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Old : DXILOp<400, future> {
    ///   let result = VoidTy;
    ///   let stages = [Stages<Version<?, ?>, [all_stages]>];
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Old : DXILOp<400, future> {
    ///   let result = VoidTy;
    ///   let stages = [Stages<DXIL1_0, [all_stages]>];
    /// }
    /// ```
    pub static RULE = "dxil-unreadable-schema", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let unreadable = cx.model.unreadable.iter().filter(|it| !it.is_oversized).map(|it| cx.record(it.origin.record));
    // An error elsewhere may have left an operation without a value, which says nothing about the schema.
    let unreadable: Vec<_> = unreadable.filter(|it| !it.is_poisoned() && !cx.records.has_errors()).collect();
    if let Some(&first) = unreadable.first() {
        let operations = count(unreadable.len(), "operation");
        let message = format!("tdlens cannot read the fields of `{}`, so it does not check {operations}", first.name());
        report(cx, first, message);
    }

    let operations = &cx.model.operations;
    let mut attributes = operations.iter().flat_map(|op| items(op.attribute_entries()).map(move |it| (op, it.2)));
    if let Some((op, name)) = attributes.next()
        && KNOWN.iter().all(|known| cx.text(op).words.attribute(known).is_none())
    {
        let message = format!(
            "no attribute is one of {}, so tdlens does not check attributes such as `{name}`",
            code_list(KNOWN)
        );
        report(cx, cx.text(op).record, message);
    }

    let stages = || operations.iter().flat_map(|op| items(op.stage_entries()).map(move |it| (op, it.2)));
    let is_known = |name: &str| STAGES.contains(&name) || name == ALL_STAGES || name == REMOVED;
    if let Some((op, name)) = stages().next().filter(|_| stages().all(|(_, name)| !is_known(name.as_str()))) {
        let message = format!("tdlens knows none of the stages, such as `{name}`, so it does not check them");
        report(cx, cx.text(op).record, message);
        operations.iter().for_each(|op| cx.mark_reported(op, [Part::List(List::Stages)]));
    }

    let selects = |op: &&Operation| op.lowerings.iter().any(|it| it.selects.contains(&Select::Other));
    if let Some(op) = operations.iter().find(selects) {
        let message =
            format!("`{}` has a kind of `arg_selects` that tdlens does not know, and does not check", op.name);
        report(cx, cx.text(op).record, message);
    }
}

fn report(cx: &mut Context<'_>, record: Record<'_>, message: String) {
    cx.add(record.id(), Diagnostic::new(&RULE, record.location(), message));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::dxil::PRELUDE;
    use crate::testing::check;

    const OPERATIONS: &str = "
        foreach i = [0, 1] in
          def Op # i : DXILOp<!add(400, i), future> {
        //    ^^ warning: MESSAGE
            let result = VoidTy;
            let stages = [Stages<DXIL1_0, [STAGE]>];
            let attributes = [Attributes<DXIL1_0, [ATTRIBUTE]>];
          }";

    #[track_caller]
    fn check_schema(prelude: &str, [stage, attribute]: [&str; 2], message: &str) {
        let source = OPERATIONS.replace("STAGE", stage).replace("ATTRIBUTE", attribute).replace("MESSAGE", message);
        check(prelude, &RULE, &source);
    }

    #[test]
    fn says_each_cause_once() {
        check_schema(&PRELUDE.replace("shader_stages", "kinds"), ["pixel", ""], "does not check 2 operations");
        check_schema(
            &PRELUDE.replace("name : DXILAttribute", "Fn # name : DXILAttribute"),
            ["pixel", "FnReadNone"],
            "attributes",
        );
        check_schema(
            &PRELUDE.replace("name : DXILShaderStage", "In # name : DXILShaderStage"),
            ["Inpixel", ""],
            "stages",
        );
    }
}
