use tdlens_syntax::{Safety, Severity, rule};

use crate::opencl::context::Context;

rule! {
    /// The `Name` of a generic type is not the name of its def.
    ///
    /// `PointerType`, `ConstType` and `VolatileType` keep only the `Name` of what they wrap, and Clang's generators look up
    /// the def of that name. With another name they print the name itself as a type, or expand another generic type.
    /// It is a warning while nothing wraps the type and no other has the name, and then one without a def is fine.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Pairs : GenericType<"Pair", TLFloat, VecNoScalar>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Pairs : GenericType<"Pairs", TLFloat, VecNoScalar>;
    /// ```
    pub static RULE = "opencl-generic-name", Warning;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let mut is_wrapped = vec![false; table.generics.len()];
    for (def, index) in table.types.iter().filter_map(|def| Some((def, def.generic?))) {
        is_wrapped[index] |= table.generics[index].record != def.record;
    }
    for (generic, is_wrapped) in table.generics.iter().zip(is_wrapped) {
        let Some(&index) = table.type_of_record.get(&generic.record) else { continue };
        let (record, name) = (cx.record(generic.record), &table.words[table.types[index].ty.name]);
        let does_harm = is_wrapped || cx.records.def(name).is_some_and(|other| other.is_a("GenericType"));
        if record.name() == name || record.is_anonymous() && !does_harm {
            continue;
        }
        let own =
            if record.is_anonymous() { "has no def".to_owned() } else { format!("is the def `{}`", record.name()) };
        let message =
            format!("this generic type is called `{name}` but {own}, so Clang cannot find it behind a wrapper");
        let spot = cx.field(generic.record, "Name");
        if let Some(finding) = cx.report_def(&RULE, generic.record, spot, message) {
            finding.severity = if does_harm { Severity::Error } else { Severity::Warning };
            let fix = spot.replace(&format!("{:?}", record.name()), Safety::Unsafe);
            finding.fixes.extend(fix.filter(|_| !record.is_anonymous()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn is_an_error_behind_a_wrapper() {
        check(
            &RULE,
            r#"
                def Pairs : GenericType<"Pair", TLFloat, Vec1>;
                //                      ^^^^^^ error: is called `Pair` but is the def `Pairs`
                def : Builtin<"f", [Void, PointerType<Pairs, GlobalAS>]>;
            "#,
        );
    }

    #[test]
    fn is_a_warning_while_nothing_wraps_it() {
        check(
            &RULE,
            r#"
                def Pairs : GenericType<"Pair", TLFloat, Vec1>;
                //                      ^^^^^^ warning: cannot find it
            "#,
        );
    }

    #[test]
    fn reports_a_copied_name_once() {
        check(
            &RULE,
            r#"
                def Copy : GenericType<"FGenTypeN", TLFloat, Vec1>;
                //                     ^^^^^^^^^^^ error: is the def `Copy`
            "#,
        );
    }

    #[test]
    fn renames() {
        check_fix(
            &RULE,
            Safety::Unsafe,
            r#"def A : GenericType<"B", TLFloat, Vec1>;"#,
            r#"def A : GenericType<"A", TLFloat, Vec1>;"#,
        );
    }
}
