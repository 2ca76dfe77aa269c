use tdlens_syntax::rule;

use super::{CLASSES, FORMAT};
use crate::dollar::{declared_names, leading_name, unknown_name};
use crate::engine::Context;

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

pub fn check(cx: &mut Context<'_, ()>) {
    let records = cx.records;
    let all = CLASSES.into_iter().filter_map(|(class, _)| records.class(class)).flat_map(|class| class.instances());
    for record in cx.each(all).filter(|record| !record.is_poisoned()) {
        let Some(format) = record.get(FORMAT).and_then(|format| format.as_str()) else { continue };
        let known = declared_names(record);
        // A derived attribute is a field of the operation.
        let is_derived = |name| record.get(name).and_then(|it| it.as_record()).is_some_and(|it| it.is_a("DerivedAttr"));
        for name in
            variables(&format).into_iter().filter(|&name| !known.iter().any(|it| it == name) && !is_derived(name))
        {
            let complaint = format!("`{}` has no variable `${name}`", record.name());
            cx.add_once(record.id(), unknown_name(&RULE, (records.unit(), record, FORMAT), name, &known, complaint));
        }
    }
}

/// A `$` in a literal or in a string of C++ is none.
fn variables(format: &str) -> Vec<&str> {
    let (mut names, mut closer, mut is_escaped) = (Vec::new(), None, false);
    for (index, character) in format.char_indices() {
        match closer {
            Some(end) if character == end && !is_escaped => closer = None,
            None if matches!(character, '`' | '"') => closer = Some(character),
            None if character == '$' => names.push(leading_name(&format[index + 1..])),
            _ => {}
        }
        is_escaped = character == '\\' && closer == Some('"');
    }
    names.retain(|name| !name.is_empty());
    names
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
