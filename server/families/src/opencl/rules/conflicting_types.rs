use rustc_hash::FxHashSet;
use tdlens_syntax::{Related, rule};

use crate::edit::Spot;
use crate::groups::{group_by, largest};
use crate::opencl::context::Context;
use crate::opencl::interner::Id;
use crate::opencl::language::{Guard, Versions};
use crate::opencl::table::{Table, TypeDef};

rule! {
    /// Two types of one `Name` differ in their C++ type or their extension.
    ///
    /// Clang knows a type by its name alone (an image by its name and access qualifier). It takes one of the definitions for
    /// all of them.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def PlainDouble : Type<"double", Double.QTExpr>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def StorageDouble : Type<"__double", Double.QTExpr>;
    /// ```
    pub static RULE = "opencl-conflicting-types", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for variants in conflicts(table) {
        let usual = variants[largest(&variants)][0];
        for odd in variants.iter().map(|defs| defs[0]).filter(|def| def.record != usual.record) {
            let describe = |def: &TypeDef| match def.expression.filter(|_| odd.expression != usual.expression) {
                Some(expression) => format!("is `{}`", &table.words[expression]),
                None => {
                    format!("needs {}", Guard { macros: table.macros(def.macros).collect(), versions: Versions::ALL })
                }
            };
            let (name, here, elsewhere) = (&table.words[odd.ty.name], describe(odd), describe(usual));
            let message = format!("this `{name}` {here} but another {elsewhere}, and Clang takes one for both");
            let (spot, other) = (Spot::near(cx.record(odd.record).location()), cx.record(usual.record).location());
            if let Some(finding) = cx.report_def(&RULE, odd.record, spot, message) {
                finding.related.push(Related { location: other, message: "the other one".to_owned() });
            }
        }
    }
}

/// The type names that have conflicting definitions.
pub fn names(table: &Table) -> FxHashSet<Id> {
    conflicts(table).iter().map(|variants| variants[0][0].ty.name).collect()
}

/// For each type name with conflicting definitions, its records, grouped by definition.
fn conflicts(table: &Table) -> Vec<Vec<Vec<&TypeDef>>> {
    let concrete = table.types.iter().filter(|def| !def.is_abstract && def.generic.is_none() && !def.has_bad_access);
    let meaning = |def: &&TypeDef| (def.expression, table.sorted_macros(def.macros));
    let names = group_by(concrete, |def| (def.ty.name, def.ty.access));
    names.into_iter().map(|defs| group_by(defs, meaning)).filter(|variants| variants.len() > 1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_the_definition_and_not_its_wrappers() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int, VectorType<Int, 2>]>;
                def Wide : Type<"int", Long.QTExpr>;
                //  ^^^^ error: this `int` is `Context.long` but another is `Context.int`
                def : Builtin<"g", [VectorType<Wide, 2>]>;
            "#,
        );
    }

    #[test]
    fn compares_extensions() {
        check(
            &RULE,
            r#"
                def Bare : Type<"half", Half.QTExpr>;
                //  ^^^^ error: needs nothing but another needs `cl_khr_fp16`
                def : Builtin<"f", [Bare]>;
            "#,
        );
    }

    #[test]
    fn tells_images_apart_by_access() {
        check(
            &RULE,
            r#"
                foreach access = ["RO", "WO"] in
                  def : Builtin<"f", [Int, ImageType<Image2d, access>]>;
            "#,
        );
    }
}
