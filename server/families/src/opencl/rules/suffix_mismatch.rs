use tdlens_syntax::{Safety, rule};

use super::{duplicate_overload, invalid_vector, storage_half_value};
use crate::opencl::context::Context;
use crate::opencl::table::{Overload, Table};

rule! {
    /// A builtin's type contradicts its name.
    ///
    /// The suffix of `read_image*` names the element type of the result, and that of `write_image*` the element type of the
    /// colour: `f` is `float`, `i` is `int`, `ui` is `uint` and `h` is `half`. `convert_*` names its whole result type and
    /// the width of its argument. `vload*` and `vstore*` name the width of the value. Its elements are what
    /// the pointer points to, or `float` for the `_half` forms, which also store `double`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def : Builtin<"read_imageui", [VectorType<Int, 4>, ImageType<Image2d, "RO">, VectorType<Int, 2>]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def : Builtin<"read_imageui", [VectorType<UInt, 4>, ImageType<Image2d, "RO">, VectorType<Int, 2>]>;
    /// ```
    pub static RULE = "opencl-suffix-mismatch", Error;
}

const NUMBERS: [&str; 11] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "half"];

/// What a builtin's name implies about one of its types.
#[derive(Clone, Copy)]
struct Expectation<'a> {
    role: Role,
    element: Element<'a>,
    width: Option<u32>,
}

#[derive(Clone, Copy)]
enum Element<'a> {
    Any,
    Named(&'a str),
    FloatOrDouble,
    /// What the last parameter points to.
    Pointee,
}

#[derive(Clone, Copy)]
enum Role {
    Result,
    /// The first parameter.
    Value,
    /// The last parameter.
    Colour,
}

/// The element type and width in a name such as `convert_int4_sat`.
pub fn conversion_target(name: &str) -> Option<(&str, u32)> {
    let target = name.strip_prefix("convert_")?.split('_').next()?;
    let element = target.trim_end_matches(|last: char| last.is_ascii_digit());
    NUMBERS.contains(&element).then(|| (element, target[element.len()..].parse().unwrap_or(1)))
}

fn pixel_element(suffix: &str) -> Option<&'static str> {
    match suffix {
        "f" => Some("float"),
        "i" => Some("int"),
        "ui" => Some("uint"),
        "h" => Some("half"),
        _ => None,
    }
}

/// Parses what follows `vload` or `vstore` in a name such as `vstorea_half4_rte`. Returns whether the function is a
/// `_half` form, and its width.
fn parse_load_store_suffix(rest: &str) -> Option<(bool, u32)> {
    let after_half = rest.strip_prefix("_half").or_else(|| rest.strip_prefix("a_half"));
    match after_half.and_then(|it| it.split('_').next()) {
        Some("") => Some((true, 1)),
        Some(digits) => Some((true, digits.parse().ok()?)),
        None => Some((false, rest.parse().ok()?)),
    }
}

fn expectations(name: &str) -> Option<[Option<Expectation<'_>>; 2]> {
    let expect = |role, element, width| Some(Expectation { role, element, width });
    if let Some((element, width)) = conversion_target(name) {
        return Some([
            expect(Role::Result, Element::Named(element), Some(width)),
            expect(Role::Value, Element::Any, Some(width)),
        ]);
    }
    let only = if let Some(suffix) = name.strip_prefix("read_image") {
        expect(Role::Result, Element::Named(pixel_element(suffix)?), None)
    } else if let Some(suffix) = name.strip_prefix("write_image") {
        expect(Role::Colour, Element::Named(pixel_element(suffix)?), None)
    } else if let Some(rest) = name.strip_prefix("vload") {
        let (is_half, width) = parse_load_store_suffix(rest)?;
        expect(Role::Result, if is_half { Element::Named("float") } else { Element::Pointee }, Some(width))
    } else {
        let (is_half, width) = parse_load_store_suffix(name.strip_prefix("vstore")?)?;
        expect(Role::Value, if is_half { Element::FloatOrDouble } else { Element::Pointee }, Some(width))
    };
    Some([only, None])
}

/// A type that contradicts an expectation.
struct Mismatch<'a> {
    expected: Expectation<'a>,
    position: usize,
    /// The expected element type.
    element: &'a str,
}

fn mismatch<'a>(table: &'a Table, overload: Overload<'_>, expected: Expectation<'a>) -> Option<Mismatch<'a>> {
    let last = overload.types().len() - 1;
    let position = match expected.role {
        Role::Result => 0,
        _ if last == 0 => return None,
        Role::Value => 1,
        Role::Colour => last,
    };
    let ty = overload.member(position).ty;
    let own = &table.words[ty.name];
    let element = match expected.element {
        Element::Named(name) => name,
        Element::FloatOrDouble if own != "double" => "float",
        Element::Pointee => {
            let pointer = Some(overload.member(last).ty).filter(|ty| ty.pointer.is_some());
            pointer.map_or(own, |pointer| table.words[pointer.name].trim_start_matches("__"))
        }
        _ => own,
    };
    let differs = element != own || expected.width.is_some_and(|width| width != ty.width);
    differs.then_some(Mismatch { expected, position, element })
}

pub fn check(cx: &mut Context<'_>) {
    let known = [&duplicate_overload::RULE, &invalid_vector::RULE, &storage_half_value::RULE];
    for (overload, expectations) in cx.overloads_named(expectations) {
        if let Some(mismatch) = expectations.into_iter().flatten().find_map(|it| mismatch(cx.model, overload, it))
            && !cx.has_finding(&known, overload.builtin)
        {
            report(cx, overload, &mismatch);
        }
    }
}

fn report(cx: &mut Context<'_>, overload: Overload<'_>, &Mismatch { expected, position, element }: &Mismatch<'_>) {
    let (table, builtin) = (cx.model, overload.builtin);
    let is_width = element == &table.words[overload.member(position).ty.name];
    let inner =
        cx.wrapper_argument((builtin, position), ("VectorType", if is_width { 1 } else { 0 }), |it| it.is_anonymous());
    let spot = inner.unwrap_or_else(|| cx.slot(builtin, position));
    let is_element =
        !is_width && (inner.is_some() || table.type_at(table.signature(builtin), position).written_width == 1);
    let fix = is_element.then(|| cx.change_type(spot, element, Safety::Guess)).flatten();
    let message = || {
        let source = if matches!(expected.element, Element::Pointee) && !is_width { "pointer" } else { "name" };
        let width = expected.width.filter(|&width| width > 1).map(|width| width.to_string()).unwrap_or_default();
        let role = match expected.role {
            Role::Result => "result",
            Role::Value => "value",
            Role::Colour => "colour",
        };
        format!("the {source} promises a {role} of `{element}{width}`, but this declares `{}`", overload.declaration())
    };
    if let Some(finding) = cx.report(&RULE, builtin, spot, message) {
        finding.fixes.extend(fix);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn checks_reads_and_writes() {
        check(
            &RULE,
            r#"
                def : Builtin<"read_imagei", [VectorType<Float, 4>, ImageType<Image2d, "RO">, Int]>;
                //                                       ^^^^^ error: a result of `int`
                def : Builtin<"read_imagef", [Float, ImageType<Image2d, "RO">, Int]>;
                def : Builtin<"write_imageui", [Void, ImageType<Image2d, "WO">, UInt, Int]>;
                //                                                                    ^^^ error: a colour of `uint`
            "#,
        );
    }

    #[test]
    fn checks_conversions() {
        check(
            &RULE,
            r#"
                def : Builtin<"convert_int4_sat", [VectorType<Int, 2>, VectorType<Float, 4>]>;
                //                                                 ^ error: a result of `int4`
                def : Builtin<"convert_bfloat16_as_ushort", [UInt, Float]>;
            "#,
        );
    }

    #[test]
    fn changes_the_element() {
        check_fix(
            &RULE,
            Safety::Guess,
            r#"def : Builtin<"read_imageui", [VectorType<Int, 4>]>;"#,
            r#"def : Builtin<"read_imageui", [VectorType<UInt, 4>]>;"#,
        );
    }

    #[test]
    fn checks_loads_and_stores() {
        check(
            &RULE,
            r#"
                def : Builtin<"vload_half", [Half, Size, PointerType<StorageHalf>]>;
                //                           ^^^^ error: a result of `float`
                def : Builtin<"vloada_half3", [VectorType<Float, 4>, Size, PointerType<StorageHalf>]>;
                //                                               ^ error: a result of `float3`
                def : Builtin<"vstore8", [Void, Int, Size, PointerType<Int>]>;
                //                              ^^^ error: a value of `int8`
                def : Builtin<"vstore_half2_rte", [Void, VectorType<Double, 2>, Size, PointerType<StorageHalf>]>;
                def : Builtin<"vstore_half", [Void, Half, Size, PointerType<StorageHalf>]>;
                //                                  ^^^^ error: a value of `float`
                def : Builtin<"vload2", [VectorType<Int, 2>, Size, PointerType<UInt>]>;
                //                                  ^^^ error: the pointer promises a result of `uint2`
                def : Builtin<"vload_acme", [Int]>;
            "#,
        );
    }

    #[test]
    fn blames_the_body_of_a_loop_whose_rounds_all_go_wrong() {
        check(
            &RULE,
            r#"
                foreach type = [Char, Short, Long] in
                  def : Builtin<"convert_int", [type, type]>;
               // ^^^ error: a result of `int`
            "#,
        );
    }
}
