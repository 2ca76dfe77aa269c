use tdlens_syntax::rule;

use crate::edit;
use crate::groups::group_by;
use crate::opencl::comparison::Comparison;
use crate::opencl::context::Context;
use crate::opencl::gaps::{self, Omission};

rule! {
    /// `opencl-c.h` has a vendor's extension that the table leaves out altogether.
    ///
    /// A kernel that uses it builds only when it includes the header. That may be intended, so each extension gets one
    /// note. The fix adds the builtins. If the table cannot express them all, only an editor offers it.
    /// With this `opencl-c.h`:
    ///
    /// ```c
    /// float __attribute__((overloadable)) sqrt(float);
    /// #ifdef cl_amd_media_ops
    /// uint __attribute__((overloadable)) amd_lerp(uint, uint, uint);
    /// #endif
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"sqrt", [Float, Float]>;
    /// let Extension = FunctionExtension<"cl_amd_media_ops"> in
    /// def : Builtin<"amd_lerp", [UInt, UInt, UInt, UInt]>;
    /// ```
    pub static RULE = "opencl-extension-not-in-table", Info;
}

pub fn check<'a>(cx: &mut Context<'a>, comparison: &Comparison<'a>) {
    let start = cx.findings.len();
    for group in cx.cancellable(group_by(gaps::find(cx, comparison, true), |gap| gap.omission)) {
        let part = match group[0].omission {
            Some(Omission::Vendor(name)) => format!("`{name}`"),
            Some(Omission::Prefix(prefix)) => format!("functions named `{prefix}_*`"),
            Some(Omission::Standard(_)) | None => continue,
        };
        gaps::report(cx, comparison, &RULE, &format!("only {} has {part}: ", comparison.header.file_name), &group);
    }
    edit::join_crowded_insertions(&mut cx.findings[start..]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check_with_header;

    #[test]
    fn gives_each_extension_one_note() {
        check_with_header(
            &RULE,
            "
                int f(int);
                #ifdef cl_acme_dot
                int acme_dot(int); int acme_dot(long); int f(long);
                #endif
                int g(int);
                #if defined(cl_other_a) || defined(cl_other_b)
                int other_thing(int);
                #endif
            ",
            r#"
                def : Builtin<"f", [Int, Int]>;
             // ^^^ info: only opencl-c.h has `cl_acme_dot`: the table lacks `int acme_dot(int)` (opencl-c.h:4) (likewise 2 more
                def : Builtin<"g", [Int, Int]>;
             // ^^^ info: only opencl-c.h has functions named `other_*`
            "#,
        );
    }
}
