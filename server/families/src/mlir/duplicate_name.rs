use tdlens_records::Record;
use tdlens_syntax::rule;

use super::Context;
use crate::dollar::{declared_names, duplicate_name};
use crate::groups::group_by;

rule! {
    /// An operation, type or attribute declares one name twice.
    ///
    /// Each argument, result, region, successor and parameter gets an accessor of its name. mlir-tblgen fails if an
    /// operation has a name twice. If a type or an attribute has, mlir-tblgen 22 crashes.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$value);
    ///   let results = (outs I32:$value);
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Toy_NegOp : Toy_Op<"neg"> {
    ///   let arguments = (ins I32:$value);
    ///   let results = (outs I32:$result);
    /// }
    /// ```
    pub static RULE = "mlir-duplicate-name", Error;
}

pub fn check(cx: &mut Context<'_>, record: Record<'_>) {
    for copies in group_by(declared_names(record), String::clone).into_iter().filter(|copies| copies.len() > 1) {
        let message = format!("`{}` declares `${}` twice", record.name(), copies[0]);
        cx.mark_reported(record.id(), [()]);
        cx.add_once(record.id(), duplicate_name(&RULE, cx.records.unit(), record, &copies[0], message));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::mlir::check;

    #[test]
    fn points_at_the_second_name_and_hides_what_follows_from_it() {
        check(
            &RULE,
            r#"
            def A : Toy_Op<"a"> { let arguments = (ins I32:$lhs, I32:$lhs); let assemblyFormat = "$lhs $rhs attr-dict"; }
            //                                                       ^^^^ error: `A` declares `$lhs` twice
            def B : TypeDef<Toy_Dialect, "B"> { let parameters = (ins "int":$n, "int":$n); }
            //                                                                        ^^ error: `$n` twice
            def C : Toy_Op<"c"> { let arguments = (ins I32, I32); }
            "#,
        );
    }
}
