use tdlens_syntax::rule;

use crate::opencl::c_type::{self, Access};
use crate::opencl::context::Context;
use crate::opencl::table::{Overload, TypeDef};

rule! {
    /// An image has no valid access qualifier, or one that its function cannot use.
    ///
    /// An image type needs `ImageType` with `"RO"`, `"WO"` or `"RW"`; without it, Clang reaches unreachable code. No other
    /// type takes a qualifier. `read_image*` cannot take a write-only image, nor `write_image*` a read-only one.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"get_image_width", [Int, Image2d]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"get_image_width", [Int, ImageType<Image2d, "RO">]>;
    /// ```
    pub static RULE = "opencl-image-access", Error;
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.model;
    let problem = |def: &TypeDef| {
        let name = &table.words[def.ty.name];
        let is_other = || !c_type::is_image(name) && !name.contains("image");
        match def.ty.access {
            _ if def.has_bad_access => Some("the access qualifier must be \"RO\", \"WO\" or \"RW\""),
            None if c_type::is_image(name) => Some("an image needs an access qualifier, through `ImageType`"),
            Some(_) if is_other() => Some("only an image takes an access qualifier"),
            _ => None,
        }
    };
    let slots = cx.slots(&|def| table.elements(def).enumerate().find_map(|(index, it)| Some((index, problem(it)?))));
    for (builtin, slot, (index, problem)) in slots {
        report(cx, table.overload(builtin, index), slot.position, slot.def.has_bad_access, problem);
    }
    let unusable = |name: &str| match name {
        _ if name.starts_with("read_image") => Some((Access::WriteOnly, "a write-only image cannot be read")),
        _ if name.starts_with("write_image") => Some((Access::ReadOnly, "a read-only image cannot be written")),
        _ => None,
    };
    for (overload, (access, problem)) in cx.overloads_named(unusable) {
        if overload.types().nth(1).is_some_and(|image| image.access == Some(access)) {
            report(cx, overload, 1, true, problem);
        }
    }
}

fn report(cx: &mut Context<'_>, overload: Overload<'_>, position: usize, is_qualifier: bool, problem: &str) {
    let builtin = overload.builtin;
    let qualifier =
        is_qualifier.then(|| cx.wrapper_argument((builtin, position), ("ImageType", 1), |it| it.is_anonymous()));
    let spot = qualifier.flatten().unwrap_or_else(|| cx.slot(builtin, position));
    cx.report(&RULE, builtin, spot, || format!("{problem}: `{}`", overload.declaration()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::check;

    #[test]
    fn reports_missing_wrong_and_stray_qualifiers() {
        check(
            &RULE,
            r#"
                def : Builtin<"f", [Int, Image2d]>;
                //                       ^^^^^^^ error: needs an access qualifier
                def : Builtin<"g", [Int, ImageType<Image2d, "ro">]>;
                //                                          ^^^^ error: must be "RO", "WO" or "RW"
                def : Builtin<"h", [Int, ImageType<Int, "RO">]>;
                //                       ^^^^^^^^^^^^^^^^^^^^ error: only an image
            "#,
        );
    }

    #[test]
    fn blames_the_argument_of_a_multiclass() {
        check(
            &RULE,
            r#"
                multiclass Write<string access> {
                  def : Builtin<"write_imagef", [Void, ImageType<Image2d, access>, Int, Float]>;
                  def : Builtin<"write_imagei", [Void, ImageType<Image2d, access>, Int, Int]>;
                }
                defm : Write<"WO">;
                defm : Write<"RO">;
                //           ^^^^ error: a read-only image cannot be written
            "#,
        );
    }
}
