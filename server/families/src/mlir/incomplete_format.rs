use tdlens_records::Record;
use tdlens_syntax::{Diagnostic, rule};

use super::format::elements;
use super::{Context, FORMAT, declarations};
use crate::prose::code_list;

rule! {
    /// An operation's `assemblyFormat` lacks `attr-dict`, or one of its operands, regions or successors.
    ///
    /// The format must print all that the parser needs to build the operation again. mlir-tblgen stops otherwise.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Toy_AddOp : Toy_Op<"add"> {
    ///   let arguments = (ins I32:$lhs, I32:$rhs);
    ///   let assemblyFormat = "$lhs attr-dict `:` type($rhs)";
    /// }
    ///
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$input);
    ///   let assemblyFormat = "$input";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Toy_AddOp : Toy_Op<"add"> {
    ///   let arguments = (ins I32:$lhs, I32:$rhs);
    ///   let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($rhs)";
    /// }
    ///
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$input);
    ///   let assemblyFormat = "operands attr-dict";
    /// }
    /// ```
    pub static RULE = "mlir-incomplete-format", Error;
}

/// For each dag field: its name, the class of the entries that a format must print, and the keyword that prints them
/// all.
const REQUIRED: [(&str, &str, &str); 3] = [
    ("arguments", "TypeConstraint", "operands"),
    ("regions", "Region", "regions"),
    ("successors", "Successor", "successors"),
];

pub fn check(cx: &mut Context<'_>, record: Record<'_>) {
    let format = record.get(FORMAT).and_then(|format| format.as_str());
    let Some(format) = format.filter(|_| record.is_a("Op")) else { return };
    let printed = Vec::from_iter(elements(&format).into_iter().filter(|element| !element.is_mention));
    let has = |name: &str, is_variable| printed.iter().any(|it| (it.name, it.is_variable) == (name, is_variable));
    let mut lacking = Vec::new();
    for (field, class, keyword) in REQUIRED.into_iter().filter(|(.., keyword)| !has(keyword, false)) {
        for (entry, name) in declarations(record, field) {
            let constraint = entry.get("constraint").filter(|_| entry.is_a("OpVariable")).and_then(|it| it.as_record());
            match name {
                _ if !constraint.unwrap_or(entry).is_a(class) => {}
                Some(name) => lacking.extend((!has(&name, true)).then(|| format!("${name}"))),
                None => lacking.push(keyword.to_owned()),
            }
        }
    }
    lacking.extend((!has("attr-dict", false) && !has("attr-dict-with-keyword", false)).then(|| "attr-dict".to_owned()));
    lacking.dedup();
    if !lacking.is_empty() {
        // Other operations share a format that a class has set, so the finding then points at this operation's name.
        let own = record.field(FORMAT).map(|field| field.set_at).filter(|&at| record.statement().covers(at));
        let message = format!("the `{FORMAT}` of `{}` lacks {}", record.name(), code_list(lacking));
        let mut finding = Diagnostic::new(&RULE, own.unwrap_or(record.location()), message);
        if let Some(field) = record.field(FORMAT).filter(|_| own.is_none()) {
            finding = finding.with_related(field.set_at, "the format");
        }
        cx.add_once(record.id(), finding);
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::mlir::check;

    #[test]
    fn a_type_or_a_reference_is_not_the_operand() {
        check(
            &RULE,
            r#"
            class Two<string format> : Toy_Op<"a"> { let arguments = (ins I32:$a, Arg<I32>:$b, I32Attr:$c); let assemblyFormat = format; }
            def A : Two<"custom<X>($a, ref($b)) qualified(type($b)) `attr-dict`">;
            //  ^ error: lacks `$b` and `attr-dict`
            def B : Two<"attr-dict functional-type (operands, results)">;
            //  ^ error: lacks `$a` and `$b`
            def C : Two<"(`(` $a^ `)`)? custom<X>(type($a), $b, attr-dict)">;
            def D : Two<"operands attr-dict-with-keyword">;
            def E : Toy_Op<"e"> { let regions = (region AnyRegion:$body); let assemblyFormat = "attr-dict"; }
            //                                                                                 ^^^^^^^^^^^ error: lacks `$body`
            "#,
        );
    }
}
