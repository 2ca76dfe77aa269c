use tdlens_records::Record;
use tdlens_syntax::rule;

use super::format::elements;
use super::{Context, FORMAT};
use crate::dollar::{declared_names, unknown_name};

rule! {
    /// An `assemblyFormat` names a variable that the operation, type or attribute lacks.
    ///
    /// The variables of an operation are its arguments, results, regions and successors, and those of a type or attribute its
    /// parameters. mlir-tblgen stops at any other name.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$input);
    ///   let assemblyFormat = "$operand attr-dict";
    /// }
    ///
    /// def Toy_Int : TypeDef<Toy_Dialect, "Int"> {
    ///   let mnemonic = "int";
    ///   let parameters = (ins "unsigned":$width);
    ///   let assemblyFormat = "`<` $bits `>`";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$input);
    ///   let assemblyFormat = "$input attr-dict";
    /// }
    ///
    /// def Toy_Int : TypeDef<Toy_Dialect, "Int"> {
    ///   let mnemonic = "int";
    ///   let parameters = (ins "unsigned":$width);
    ///   let assemblyFormat = "`<` $width `>`";
    /// }
    /// ```
    pub static RULE = "mlir-unknown-variable", Error;
}

pub fn check(cx: &mut Context<'_>, record: Record<'_>) {
    let Some(format) = record.get(FORMAT).and_then(|format| format.as_str()) else { return };
    let known = declared_names(record);
    // A derived attribute is a field of the operation.
    let is_derived = |name| record.get(name).and_then(|it| it.as_record()).is_some_and(|it| it.is_a("DerivedAttr"));
    let variables = elements(&format).into_iter().filter(|it| it.is_variable).map(|it| it.name);
    for name in variables.filter(|&name| !known.iter().any(|it| it == name) && !is_derived(name)) {
        let complaint = format!("`{}` has no variable `${name}`", record.name());
        cx.mark_reported(record.id(), [()]);
        cx.add_once(record.id(), unknown_name(&RULE, (cx.records.unit(), record, FORMAT), name, &known, complaint));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::mlir::check;

    #[test]
    fn knows_all_variables_and_skips_literals_and_code() {
        check(
            &RULE,
            r#"
            def A : Toy_Op<"a"> {
              let arguments = (ins I32:$lhs); let results = (outs I32:$result); let regions = (region AnyRegion:$body);
              DerivedAttr size = DerivedAttr<>;
              let assemblyFormat = [{
                $lhs `$no` custom<X>("\"$_ctxt") type($result) $body $size $lsh
            //                                                             ^^^^ error: did you mean `$lhs`?
              }];
            }
            "#,
        );
    }
}
