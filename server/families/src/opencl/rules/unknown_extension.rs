use tdlens_syntax::{Diagnostic, Fix, Location, Safety, rule};

use crate::opencl::OpenclFiles;
use crate::opencl::context::Context;
use crate::opencl::extensions::correction;

rule! {
    /// An extension is a letter away from one that Clang knows.
    ///
    /// No device defines the macro, so the builtins behind it are never offered. A name that is like no known one is taken
    /// for a new extension, and so is one that both the table and `opencl-c.h` have.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_khr_subgroup_shufle"> in
    /// def : Builtin<"sub_group_shuffle", [Int, Int, UInt]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_khr_subgroup_shuffle"> in
    /// def : Builtin<"sub_group_shuffle", [Int, Int, UInt]>;
    /// ```
    pub static RULE = "opencl-unknown-extension", Warning;
}

pub fn check(cx: &mut Context<'_>, files: &OpenclFiles) {
    if !cx.model.is_opencl_c {
        return;
    }
    let (definitions, header) = (files.definitions(), files.parsed_header().and_then(Result::ok));
    let own = cx.model.all_macros();
    let tested: Vec<&str> = header.iter().flat_map(|it| it.configs.tested()).map(|(name, _)| name).collect();
    // If Clang knows neither spelling of a macro, the header's spelling is taken to be right.
    let mut of_header = tested.clone();
    of_header.retain(|name| correction(name, definitions, &[]).is_none() || own.contains(name));
    for (name, right) in own.iter().filter_map(|&name| Some((name, correction(name, definitions, &of_header)?))) {
        in_table(cx, name, right);
    }
    let unit = cx.records.unit();
    let (Some(header), Some(file)) = (header, unit.companion()) else { return };
    let source = unit.source(file);
    let whole = Location { file, span: source.span() };
    for &name in tested.iter().filter(|it| !of_header.contains(it)) {
        let Some(right) = correction(name, definitions, &[]) else { continue };
        for at in cx.occurrences(whole, name) {
            if source.lines().line(at.span.start) + 1 == header.first_test_of(name) {
                cx.report_in_header(finding(at, name, right, true), None);
            }
        }
    }
}

fn in_table(cx: &mut Context<'_>, name: &str, right: &str) {
    for overload in cx.model.overloads_needing(name) {
        cx.mark_reported(overload.builtin.record, [RULE.name]);
    }
    for (id, spot) in cx.macro_places(name) {
        cx.add_once(id, finding(spot.location, name, right, spot.is_exact).about(name));
    }
}

fn finding(at: Location, name: &str, right: &str, is_exact: bool) -> Diagnostic {
    let mut finding = Diagnostic::new(&RULE, at, format!("unknown extension `{name}`; did you mean `{right}`?"));
    finding.fixes.extend(is_exact.then(|| Fix::replace(format!("Change to `{right}`"), Safety::Guess, at, right)));
    finding
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::opencl::tests::check;

    #[test]
    fn is_the_only_finding_and_leaves_a_new_extension() {
        check(
            &RULE,
            r#"
            let Extension = FunctionExtension<"cl_khr_fp16 __opencl_c_read_write_image"> in
            //                                             ^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning: did you mean `__opencl_c_read_write_images`
            def : Builtin<"f", [Int, ImageType<Image2d, "RW">]>;
            let Extension = FunctionExtension<"cl_khr_brand_new"> in def : Builtin<"g", [Int, Int]>;
            "#,
        );
    }

    #[test]
    fn is_found_in_the_header_too() {
        let table = r#"let Extension = FunctionExtension<"cl_khr_subgroups"> in def : Builtin<"f", [Int, Int]>;"#;
        let fixture = crate::opencl::tests::with_header(
            "\n#ifdef cl_khr_subgruops\nint f(int);\n#endif // cl_khr_subgruops",
            table,
        );
        let [finding] = &fixture.findings()[..] else { panic!("{:#?}", fixture.findings()) };
        assert_eq!((finding.rule.name, finding.location.span.start), (RULE.name, 8));
    }
}
