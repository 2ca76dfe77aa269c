use rustc_hash::FxHashMap;
use tdlens_records::Record;
use tdlens_syntax::{Related, rule};

use crate::opencl::context::Context;
use crate::opencl::read;

rule! {
    /// Two width lists, or a generic type and another type, have the same `Name`.
    ///
    /// Clang's generator makes a C++ constant of each name, so the generated file does not compile.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Vec24 : IntList<"VecNoScalar", [2, 4]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Vec24 : IntList<"Vec24", [2, 4]>;
    /// ```
    pub static RULE = "opencl-duplicate-name", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    check_unique(cx, "width list", read::instances(cx.records, "IntList"), FxHashMap::default());

    let concrete = table.types.iter().rev().filter(|def| def.generic.is_none() && !def.is_abstract);
    let taken = concrete.map(|def| (table.words[def.ty.name].to_owned(), cx.record(def.record))).collect();
    // `opencl-generic-name` reports a generic type that has the name of another generic type's def.
    let is_misnamed = |record: &Record<'_>| {
        let owner = record.get("Name").and_then(|name| cx.records.def(&name.as_str()?));
        owner.is_some_and(|owner| owner != *record && owner.is_a("GenericType"))
    };
    let generics = read::instances(cx.records, "GenericType").into_iter().filter(|it| !is_misnamed(it)).collect();
    check_unique(cx, "type", generics, taken);
}

fn check_unique<'a>(
    cx: &mut Context<'a>,
    kind: &str,
    records: Vec<Record<'a>>,
    mut taken: FxHashMap<String, Record<'a>>,
) {
    for record in records {
        let Some(name) = record.get("Name").and_then(|name| name.as_str()) else { continue };
        let first = *taken.entry(name.to_string()).or_insert(record);
        if first == record {
            continue;
        }
        let message = format!("another {kind} is called `{name}`, so the generated code does not compile");
        if let Some(finding) = cx.report_def(&RULE, record.id(), cx.field(record.id(), "Name"), message) {
            finding.related.push(Related { location: first.location(), message: "the other one".to_owned() });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_width_lists() {
        check(
            &RULE,
            r#"
                def Two : IntList<"Vec1", [2]>;
                //                ^^^^^^ error: another width list is called `Vec1`
            "#,
        );
    }

    #[test]
    fn reports_a_generic_type_named_like_a_concrete_one() {
        check(
            &RULE,
            r#"
                def char : GenericType<"char", TLFloat, Vec1>;
                //                     ^^^^^^ error: another type is called `char`
            "#,
        );
    }
}
