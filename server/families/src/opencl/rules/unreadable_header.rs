use tdlens_syntax::{Diagnostic, rule};

use crate::opencl::OpenclFiles;
use crate::opencl::context::Context;

rule! {
    /// tdlens cannot read the `opencl-c.h` that the table should be compared with, or a declaration in it.
    ///
    /// The unreadable part is not compared. The file may be the wrong one, or have an unfinished edit. The rule also
    /// reports an unreadable `OpenCLExtensions.def` or `opencl-c-base.h`. tdlens then uses its own list of macros.
    ///
    /// ## Bad
    ///
    /// ```c
    /// #ifdef cl_khr_fp16
    /// half __attribute__((overloadable)) sqrt(half);
    /// ```
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Half, Half]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```c
    /// #ifdef cl_khr_fp16
    /// half __attribute__((overloadable)) sqrt(half);
    /// #endif
    /// ```
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Half, Half]>;
    /// ```
    pub static RULE = "opencl-unreadable-header", Warning;
}

pub fn check(cx: &mut Context<'_>, files: &OpenclFiles) {
    if let Some(location) = cx.table_location() {
        cx.findings.extend(files.definitions().errors.iter().map(|error| Diagnostic::new(&RULE, location, error)));
    }
    let (errors, skipped) = match files.parsed_header() {
        Some(Ok(header)) => (&header.errors[..], "its function"),
        Some(Err(error)) => (std::slice::from_ref(error), "the table"),
        None => return,
    };
    for error in errors {
        let Some(location) = cx.header_line(error.line.unwrap_or(1)) else { return };
        let message = format!("{}, so {skipped} is not compared with the header", error.message);
        cx.report_in_header(Diagnostic::new(&RULE, location, message), None);
    }
}

#[cfg(test)]
mod tests {
    use tdlens_syntax::Severity;

    use crate::opencl::tests::with_header;

    #[test]
    fn names_the_line_and_the_cause() {
        let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
        let cases = [
            ("int f();\n#if 1\n", "opencl-c.h:2: this `#if` has no `#endif`"),
            (
                "#define O __attribute__((overloadable))\nint O f(int)\nint O f(long);\nint arm_g();\n#ifdef cl_arm_a\n#endif",
                "opencl-c.h:2: this declaration lacks its `;`",
            ),
            ("#else\n", "opencl-c.h:1: `#else` has no `#if`"),
            ("#if 1 +\n#endif\n", "opencl-c.h:1: this condition is no expression"),
            ("\n/* open", "opencl-c.h:2: this comment has no end"),
            ("#define F(x) x\nF(1", "opencl-c.h:2: the arguments of `F` have no end"),
            ("Just some prose.", "opencl-c.h:1: the file declares no function"),
            ("i\0n\0t\0", "UTF-16"),
            (&format!("{doubling}M0"), "opencl-c.h:41: macros expand to more than"),
            (&format!("#define F(x) x\n{}{}", "F(".repeat(500), ")".repeat(500)), "macros nest more than 64 deep"),
            (&format!("#if {}1\n#endif", "(".repeat(100_000)), "no expression"),
        ];
        for (header, cause) in cases {
            let fixture = with_header(header, "");
            let [only] = &fixture.findings_of(&|rule| rule.severity != Severity::Info)[..] else { panic!("{cause}") };
            let source = fixture.records.unit().source(only.location.file);
            let line = source.lines().line(only.location.span.start) + 1;
            assert!(
                format!("{}:{line}: {}", source.path().display(), only.message).contains(cause),
                "{cause}: {only:?}"
            );
        }
    }
}
