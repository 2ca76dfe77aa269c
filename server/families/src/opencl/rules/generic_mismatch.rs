use tdlens_syntax::{Severity, rule};

use crate::opencl::context::Context;
use crate::opencl::table::ZipFault;
use crate::prose;

rule! {
    /// The generic types of a signature do not line up.
    ///
    /// Clang zips the types of a signature, and a shorter list repeats. Generic types must therefore agree in their number of
    /// element types and in their number of widths, or have just one. LLVM does not look behind `PointerType`, `ConstType`
    /// or `VolatileType`.
    ///
    /// It is a warning when a generic type with one element type and several widths meets one with several element types.
    /// The counts are legal then, but the widths of the two run at different speeds.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"fract", [FGenTypeN, FGenTypeN, PointerType<SGenTypeN, GlobalAS>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"fract", [FGenTypeN, FGenTypeN, PointerType<FGenTypeN, GlobalAS>]>;
    /// ```
    pub static RULE = "opencl-generic-mismatch", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    for signature in &table.signatures {
        let (odd, usual, severity) = match signature.fault {
            Some(ZipFault::ElementCounts { odd, usual }) => (odd, usual, Severity::Error),
            Some(ZipFault::WidthCounts { odd, usual }) => (odd, usual, Severity::Error),
            Some(ZipFault::WidthsOutOfStep { odd, usual }) => (odd, usual, Severity::Warning),
            _ => continue,
        };
        let extent = |position: usize| table.extent(table.type_at(signature, position));
        let (what, odd_count, usual_count) = match signature.fault {
            Some(ZipFault::WidthCounts { .. }) => ("width", extent(odd).1, extent(usual).1),
            _ => ("element type", extent(odd).0, extent(usual).0),
        };
        let (odd_name, usual_name) = (cx.type_name(signature, odd), cx.type_name(signature, usual));
        for builtin in cx.users(signature) {
            let message = || {
                let unlike = table.overloads(builtin).find(|it| it.member(odd).ty.width != it.member(usual).ty.width);
                format!(
                    "`{odd_name}` has {} but `{usual_name}` has {usual_count}, so Clang pairs them wrongly: `{}`",
                    prose::count(odd_count, what),
                    unlike.unwrap_or(table.overload(builtin, signature.shapes.len() - 1)).declaration()
                )
            };
            if let Some(finding) = cx.report(&RULE, builtin, cx.slot(builtin, odd), message) {
                finding.severity = severity;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn blames_the_odd_one_once_for_all_loop_rounds() {
        check(
            &RULE,
            r#"
                foreach name = ["pow", "hypot"] in
                  def : Builtin<name, [SGenTypeN, FGenTypeN, FGenTypeN]>;
                //                     ^^^^^^^^^ error: `SGenTypeN` has 4 element types but `FGenTypeN` has 3
            "#,
        );
    }

    #[test]
    fn looks_behind_wrappers() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [FGenTypeN, ConstType<SGenTypeN>]>;
                //                             ^^^^^^^^^^^^^^^^^^^^ error: `float2 f(const long)`
            "#,
        );
    }

    #[test]
    fn compares_widths() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [GenTypeIntVecAndScalar, GenTypeFloatVecNoScalar]>;
                //                                          ^^^^^^^^^^^^^^^^^^^^^^^ error: has 5 widths
            "#,
        );
    }

    #[test]
    fn warns_of_widths_out_of_step() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [FGenTypeN, GenTypeIntVecAndScalar]>;
                //                             ^^^^^^^^^^^^^^^^^^^^^^ warning: `double f(int2)`
            "#,
        );
    }

    #[test]
    fn accepts_scalars_of_the_same_list() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [FGenTypeN, FGenTypeN, FGenType1, Int]>;
            "#,
        );
    }
}
