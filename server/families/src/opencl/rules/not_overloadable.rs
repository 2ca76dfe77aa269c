use tdlens_syntax::{Diagnostic, Location, Safety, Span, rule};

use crate::edit;
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;
use crate::opencl::header_text::AttributeMacros;

rule! {
    /// A prototype in `opencl-c.h` lacks `__ovld`.
    ///
    /// Clang does not mangle its name then, so a call goes to another symbol than with the table, which no library
    /// defines. It rejects a second such prototype of one name.
    ///
    /// ## Bad
    ///
    /// ```c
    /// #define __ovld __attribute__((overloadable))
    /// float __ovld clamp(float);
    /// int clamp(int);
    /// ```
    ///
    /// ```tablegen
    /// foreach t = [Float, Int] in def : Builtin<"clamp", [t, t]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```c
    /// #define __ovld __attribute__((overloadable))
    /// float __ovld clamp(float);
    /// int __ovld clamp(int);
    /// ```
    ///
    /// ```tablegen
    /// foreach t = [Float, Int] in def : Builtin<"clamp", [t, t]>;
    /// ```
    pub static RULE = "opencl-not-overloadable", Error;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    let entries = &comparison.header.entries;
    // A header with no overloadable function is not OpenCL C, or uses a pragma for the attribute.
    if !entries.iter().flat_map(|entry| &entry.declarations).any(|it| it.is_overloadable) {
        return;
    }
    for &(overload, entry) in cx.cancellable(&comparison.pairs) {
        for declaration in entries[entry].declarations.iter().filter(|it| !it.is_overloadable) {
            let Some(line) = cx.header_line(declaration.line) else { return };
            let (name, unit) = (overload.name(), cx.records.unit());
            let message =
                format!("`{}` is not overloadable, so Clang does not mangle its name", overload.declaration());
            let mut finding = Diagnostic::new(&RULE, line, message);
            let mark = AttributeMacros::of(unit.source(line.file)).overloadable;
            // The macro goes before the last attribute, or else before the name.
            let edits = unit.text(line).split_once(&format!("{name}(")).and_then(|(before, _)| {
                let at = line.span.start + before.rfind(" __").map_or(before.len(), |space| space + 1) as u32;
                edit::replace_at(Location { span: Span::new(at, at), ..line }, &format!("{mark} "))
            });
            finding.fixes.extend(edit::fix(format!("Add `{mark}`"), Safety::Unsafe, edits));
            cx.report_in_header(finding, Some(overload.builtin));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::opencl::tests::with_header;

    #[test]
    fn stands_in_the_header_and_mends_it() {
        let header = "#define __ovld __attribute__((overloadable))\n#define __cnfn __attribute__((const))\n\
                      int __ovld __cnfn f(int);\n  long __cnfn f(long);\n";
        let fixture = with_header(header, r#"foreach t = [Int, Long] in def : Builtin<"f", [t, t], Attr.Const>;"#);
        let [finding] = &fixture.findings()[..] else { panic!() };
        let unit = fixture.records.unit();
        assert_eq!(
            (unit.text(finding.location), unit.text(finding.related[0].location)),
            ("long __cnfn f(long);", "def")
        );
        assert!(
            fixture.fixed_in(finding.location.file, &finding.fixes[0]).ends_with("  long __ovld __cnfn f(long);\n")
        );
    }
}
