use tdlens_syntax::{Safety, rule};

use super::{invalid_vector, storage_half_value};
use crate::opencl::context::Context;
use crate::opencl::table::Overload;

rule! {
    /// A builtin's type contradicts its name.
    ///
    /// The suffix of `read_image*` names the element type of the result, and that of `write_image*` the element type of the
    /// colour: `f` is `float`, `i` is `int`, `ui` is `uint` and `h` is `half`. `convert_*` names its whole result type and
    /// the width of its argument. `vload*` and `vstore*` name the width of the value, and `vload_half*` returns floats.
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

/// What a name says of one of its types.
#[derive(Clone, Copy)]
struct Promise<'a> {
    role: Role,
    element: Option<&'a str>,
    width: Option<u32>,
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

/// Whether the rest of a name such as `vstorea_half4_rte` speaks of halves, and its width.
fn transfer(rest: &str) -> Option<(bool, u32)> {
    match rest.strip_prefix("_half").or_else(|| rest.strip_prefix("a_half")) {
        Some(rest) => match rest.split('_').next()? {
            "" => Some((true, 1)),
            digits => Some((true, digits.parse().ok()?)),
        },
        None => Some((false, rest.parse().ok()?)),
    }
}

fn promises(name: &str) -> Option<[Option<Promise<'_>>; 2]> {
    let promise = |role, element, width| Some(Promise { role, element, width });
    if let Some((element, width)) = conversion_target(name) {
        return Some([promise(Role::Result, Some(element), Some(width)), promise(Role::Value, None, Some(width))]);
    }
    let only = if let Some(suffix) = name.strip_prefix("read_image") {
        promise(Role::Result, Some(pixel_element(suffix)?), None)
    } else if let Some(suffix) = name.strip_prefix("write_image") {
        promise(Role::Colour, Some(pixel_element(suffix)?), None)
    } else if let Some(rest) = name.strip_prefix("vload") {
        let (is_half, width) = transfer(rest)?;
        promise(Role::Result, is_half.then_some("float"), Some(width))
    } else {
        promise(Role::Value, None, Some(transfer(name.strip_prefix("vstore")?)?.1))
    };
    Some([only, None])
}

pub fn check(cx: &mut Context<'_>) {
    let table = cx.table;
    for (overload, promises) in cx.overloads_named(promises) {
        let broken = promises.into_iter().flatten().find_map(|promise| {
            let last = overload.types().len() - 1;
            let position = match promise.role {
                Role::Result => 0,
                _ if last == 0 => return None,
                Role::Value => 1,
                Role::Colour => last,
            };
            let ty = overload.member(position).ty;
            let has_element = promise.element.is_none_or(|element| element == &table.words[ty.name]);
            (!has_element || promise.width.is_some_and(|width| width != ty.width)).then_some((
                promise,
                position,
                has_element,
            ))
        });
        let is_known = |rule| cx.is_blamed(rule, overload.builtin);
        if let Some((promise, position, has_element)) = broken
            && !is_known(&invalid_vector::RULE)
            && !is_known(&storage_half_value::RULE)
        {
            report(cx, overload, position, promise, has_element);
        }
    }
}

fn report(cx: &mut Context<'_>, overload: Overload<'_>, position: usize, promise: Promise<'_>, has_element: bool) {
    let (table, builtin) = (cx.table, overload.builtin);
    let argument = ("VectorType", usize::from(has_element));
    let inner = cx.wrapper_argument((builtin, position), argument, |it| it.is_anonymous());
    let spot = inner.unwrap_or_else(|| cx.slot(builtin, position));
    let is_element =
        !has_element && (inner.is_some() || table.type_at(table.signature(builtin), position).written_width == 1);
    let fix = promise.element.filter(|_| is_element).and_then(|element| cx.change_type(spot, element, Safety::Guess));
    let message = || {
        let element = promise.element.unwrap_or(&table.words[overload.member(position).ty.name]);
        let width = promise.width.filter(|&width| width > 1).map(|width| width.to_string()).unwrap_or_default();
        let role = match promise.role {
            Role::Result => "result",
            Role::Value => "value",
            Role::Colour => "colour",
        };
        format!("the name promises a {role} of `{element}{width}`, but this declares `{}`", overload.declaration())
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
                def : Builtin<"vload_acme", [Int]>;
            "#,
        );
    }
}
