use tdlens_syntax::{Diagnostic, rule};

use crate::opencl::context::Context;
use crate::opencl::header::HeaderError;

rule! {
    /// The `opencl-c.h` that the table should be compared with cannot be read.
    ///
    /// The comparison is skipped. The file may be another than was meant, or have an unfinished edit.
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

pub fn report(cx: &mut Context<'_>, file: &str, error: &HeaderError) {
    let line = error.line.map(|line| format!(":{line}")).unwrap_or_default();
    let message = format!("the table is not compared with the header: {file}{line}: {}", error.message);
    cx.findings.extend(cx.records.class("Builtin").map(|class| Diagnostic::new(&RULE, class.location(), message)));
}

#[cfg(test)]
mod tests {
    use crate::opencl::tests::with_header;

    #[test]
    fn names_the_line_and_the_cause() {
        let doubling: String = (0..40).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
        let cases = [
            ("int f();\n#if 1\n", "opencl-c.h:2: this `#if` has no `#endif`"),
            ("#else\n", "opencl-c.h:1: `#else` has no `#if`"),
            ("#if 1 +\n#endif\n", "opencl-c.h:1: this condition is no expression"),
            ("\n/* open", "opencl-c.h:2: this comment has no end"),
            ("#define F(x) x\nF(1", "opencl-c.h:2: the arguments of `F` have no end"),
            ("Just some prose.", "opencl-c.h: it declares no function"),
            ("i\0n\0t\0", "UTF-16"),
            (&format!("{doubling}M0"), "opencl-c.h:41: macros expand to more than"),
            (&format!("#define F(x) x\n{}{}", "F(".repeat(500), ")".repeat(500)), "macros nest more than 64 deep"),
            (&format!("#if {}1\n#endif", "(".repeat(100_000)), "no expression"),
        ];
        for (header, cause) in cases {
            let findings = with_header(header, "").findings();
            assert!(matches!(&findings[..], [only] if only.message.contains(cause)), "{cause}: {findings:?}");
        }
    }
}
