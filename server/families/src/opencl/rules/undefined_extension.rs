use tdlens_syntax::{Diagnostic, Related, rule};

use super::unknown_extension;
use crate::opencl::OpenclFiles;
use crate::opencl::context::Context;

rule! {
    /// The table names an extension that the checkout defines nowhere.
    ///
    /// Clang offers a builtin only if each macro of its extension is defined. A new extension therefore needs a third
    /// file besides the table and `opencl-c.h`: an entry in `OpenCLExtensions.def`, or a `#define` in `opencl-c-base.h`.
    /// `-cl-ext` cannot turn on a macro that both lack. The rule runs where the checkout has both files. With this
    /// `OpenCLExtensions.def`:
    ///
    /// ```cpp
    /// OPENCL_EXTENSION(cl_acme_dot, false, 100)
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_acme_products"> in
    /// def : Builtin<"acme_dot", [Int, Int]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_acme_dot"> in
    /// def : Builtin<"acme_dot", [Int, Int]>;
    /// ```
    pub static RULE = "opencl-undefined-extension", Warning;
}

pub fn check(cx: &mut Context<'_>, files: &OpenclFiles) {
    let (table, definitions) = (cx.model, files.definitions());
    if !definitions.is_complete() {
        return;
    }
    let header = files.parsed_header().and_then(Result::ok);
    for name in table.all_macros().into_iter().filter(|name| definitions.lacks(name)) {
        let is_misspelt =
            |it: &Diagnostic| it.rule.name == unknown_extension::RULE.name && it.record.as_deref() == Some(name);
        if cx.findings.iter().any(is_misspelt) {
            continue;
        }
        let needing = table.overloads_needing(name);
        let places = cx.macro_places(name);
        let (Some(first), Some(&(id, spot))) = (needing.first(), places.first()) else { continue };
        // If the header tests the macro too, its guards can still be compared with the table's.
        if !header.is_some_and(|header| header.configs.is_tested(name)) {
            needing.iter().for_each(|overload| cx.mark_reported(overload.builtin.record, [RULE.name]));
        }
        let others =
            places[1..].iter().map(|(_, it)| Related { location: it.location, message: "also here".to_owned() });
        cx.add(id, Diagnostic::new(&RULE, spot.location, "").about(name)).related.extend(others);
        let message = format!(
            "neither OpenCLExtensions.def nor opencl-c-base.h defines `{name}`, so only a program that defines it can call `{}`",
            first.declaration()
        );
        cx.set_counting_message(vec![(message, needing.len())]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::in_checkout;

    const LIST: &str = "OPENCL_EXTENSION(cl_khr_fp16, true, 100)\nOPENCL_EXTENSION(cl_khr_fp17, false, 100)";

    #[test]
    fn reports_each_name_that_both_files_lack_once() {
        let source = r#"
            let Extension = FunctionExtension<"cl_khr_fp17 cl_in_base __cplusplus cl_acme_new"> in
            //                                                                    ^^^^^^^^^^^ warning: can call `int f(int)` (likewise 1 more
            def : Builtin<"f", [Int, Int]>;
            let Extension = FunctionExtension<"cl_acme_new"> in def : Builtin<"g", [Int, Int]>;
            let Extension = FunctionExtension<"cl_in_bace"> in def : Builtin<"h", [Int, Int]>;
            //                                 ^^^^^^^^^^ warning[opencl-unknown-extension]: did you mean `cl_in_base`
        "#;
        in_checkout(Some(LIST), Some("#ifdef __SPIR__\n#define cl_in_base 1\n#endif"), source).assert_annotated(&RULE);
    }

    #[test]
    fn claims_nothing_without_both_files() {
        let source = r#"let Extension = FunctionExtension<"cl_acme_new"> in def : Builtin<"g", [Int, Int]>;"#;
        in_checkout(Some(LIST), None, source).assert_annotated(&RULE);
        in_checkout(None, Some("#define A"), source).assert_annotated(&RULE);
    }
}
