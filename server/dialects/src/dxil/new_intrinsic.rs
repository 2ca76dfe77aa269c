//! Writes the intrinsics for an operation that has none, and connects them.

use tdlens_records::{Record, Records};

use super::completion::{WIDTH, is_free};
use super::constants::variable_for;
use super::locate::Text;
use super::model::{Operation, Schema};
use super::operands::convergence;
use super::types::{Scalar, Type};
use crate::Action;
use crate::edit::{self, Body};
use crate::prose::commas;

const PREFIX: &str = "int_dx_";

/// An intrinsic to write: its name, and the value of each enum operand by its argument.
#[derive(Clone)]
struct Variant {
    name: String,
    values: Vec<(usize, i64)>,
}

/// `None` where LLVM cannot lower an intrinsic from `DXIL.td` alone: a handle or a struct needs code of its own.
pub fn action(operation: &Operation, records: &Records) -> Option<Action> {
    let text = Text::new(records, operation.origin);
    let has_none = text.record.get("intrinsics")?.as_list()?.is_empty() && text.record.step_locations().is_empty();
    (has_none && operation.origin.schema == Schema::DxilTypes).then_some(())?;
    let variants =
        [snake_case(&operation.name), snake_case(&operation.name) + "_op"].map(|it| variants(operation, &it));
    let variants = variants.into_iter().find(|all| all.iter().all(|it| is_free(records, &it.name)))?;

    let is_directx = |it: &Record<'_>| it.name().starts_with(PREFIX) && it.step_locations().is_empty();
    let last = records.class("Intrinsic")?.instances().into_iter().rfind(is_directx)?.statement();
    let (class, lists) = (intrinsic_class(records), lists(operation, records, &variants[0])?);
    let indent = edit::indent_at(records, last);
    let definitions: Vec<_> = variants.iter().map(|it| definition(indent, &it.name, class, &lists)).collect();

    let selects = variants.iter().map(|it| select(operation, records, it)).collect::<Option<Vec<_>>>()?;
    let step = Body::of(records, text.record)?.step().unwrap_or("  ");
    let value = match &selects[..] {
        [(name, None)] => format!("[IntrinSelect<{name}>]"),
        _ => format!("[\n{}{step}]", selects.iter().map(|it| select_lines(it, &step.repeat(2))).collect::<String>()),
    };
    let edits =
        edit::all([edit::insert_after(records, last, &definitions.join("\n")), text.set("intrinsics", Some(value))])?;
    let title = match &variants[..] {
        [only] => format!("Add the intrinsic `{}`", only.name),
        several => format!("Add {} intrinsics for `{}`", several.len(), operation.name),
    };
    Some(Action { title, edits, new_file: None })
}

/// `wave_prefix_op` for `WavePrefixOp`, and `uav_fence` for `UAVFence`.
fn snake_case(name: &str) -> String {
    let (bytes, mut words) = (name.as_bytes(), String::new());
    for (index, character) in name.char_indices() {
        let (before, next) = (index.checked_sub(1).map_or(b'_', |it| bytes[it]), bytes.get(index + 1));
        // A single capital belongs to the word behind it, as in `UMax`.
        let ends_capitals =
            index > 1 && bytes[index - 2].is_ascii_uppercase() && next.is_some_and(u8::is_ascii_lowercase);
        if character.is_ascii_uppercase() && before != b'_' && (!before.is_ascii_uppercase() || ends_capitals) {
            words.push('_');
        }
        words.push(character.to_ascii_lowercase());
    }
    words
}

fn variants(operation: &Operation, stem: &str) -> Vec<Variant> {
    let mut variants = vec![Variant { name: format!("{PREFIX}{stem}"), values: Vec::new() }];
    for (argument, &ty) in operation.arguments.iter().enumerate() {
        let can_be_selected = matches!(ty, Type::Scalar(Scalar::I8 | Scalar::I32));
        let Some(constant) = operation.constant(argument).filter(|it| it.is_enum() && can_be_selected) else {
            continue;
        };
        let with_each = |variant: Variant| {
            constant.values.iter().map(move |&(name, value)| Variant {
                name: format!("{}_{}", variant.name, snake_case(name)),
                values: [&variant.values[..], &[(argument, value)]].concat(),
            })
        };
        variants = variants.into_iter().flat_map(with_each).collect();
    }
    variants
}

fn intrinsic_class(records: &Records) -> &'static str {
    if records.class("DefaultAttrsIntrinsic").is_some() { "DefaultAttrsIntrinsic" } else { "Intrinsic" }
}

/// Its results, parameters and properties.
fn lists(operation: &Operation, records: &Records, variant: &Variant) -> Option<[Vec<String>; 3]> {
    let overloads =
        operation.overloads().into_iter().flatten().map(|ty| if let Type::Scalar(it) = ty { Some(it) } else { None });
    let overloads: Vec<Scalar> = overloads.collect::<Option<_>>()?;
    let mut any = Some(match overloads.iter().filter(|it| it.is_float()).count() {
        _ if overloads.is_empty() => "llvm_any_ty",
        0 => "llvm_anyint_ty",
        floats if floats == overloads.len() => "llvm_anyfloat_ty",
        _ => "llvm_any_ty",
    });
    let mut spell = |ty: Type| match ty {
        Type::Overload => Some(any.take().unwrap_or("LLVMMatchType<0>").to_owned()),
        Type::Scalar(scalar) => Some(format!("llvm_{}_ty", scalar.name())),
        _ => None,
    };
    let results = match operation.result? {
        Type::Void => Vec::new(),
        ty => ty.fields().map_or(vec![ty], |fields| fields.into_iter().map(Type::Scalar).collect()),
    };
    let results = results.into_iter().map(&mut spell).collect::<Option<Vec<_>>>()?;
    let passed = (0..operation.arguments.len()).filter(|argument| variant.values.iter().all(|it| it.0 != *argument));
    let parameters = passed.clone().map(|argument| spell(operation.arguments[argument])).collect::<Option<_>>()?;

    let has = |attribute| operation.attribute(attribute).is_some();
    let properties = [
        ("IntrConvergent", convergence(&operation.class, operation.row.as_deref()).is_some()),
        ("IntrNoMem", has("ReadNone")),
        ("IntrReadMem", has("ReadOnly") && !has("ReadNone")),
        // Or else a call would be dropped for being unused.
        ("IntrHasSideEffects", results.is_empty() && (has("ReadNone") || has("ReadOnly"))),
        ("IntrNoDuplicate", has("NoDuplicate")),
        ("IntrNoReturn", has("NoReturn")),
    ];
    let named = properties.into_iter().filter(|&(name, is_needed)| is_needed && records.def(name).is_some());
    let constants = passed.enumerate().filter(|&(_, argument)| operation.constant(argument).is_some());
    let properties = named.map(|it| it.0.to_owned()).chain(constants.map(|it| format!("ImmArg<ArgIndex<{}>>", it.0)));
    Some([results, parameters, properties.collect()])
}

fn definition(indent: &str, name: &str, class: &str, lists: &[Vec<String>; 3]) -> String {
    let lists = lists.each_ref().map(|list| format!("[{}]", commas(list)));
    let line = format!("{indent}def {name} : {class}<{}>;", commas(&lists));
    if line.len() <= WIDTH {
        return line;
    }
    let inner = format!("\n{indent}          ");
    let mut text = format!("{indent}def {name}\n{indent}    : {class}<");
    for (index, list) in lists.iter().enumerate() {
        text += &inner;
        for word in list.split_inclusive(", ") {
            if text.len() - text.rfind('\n').unwrap_or(0) + word.len() + ">;".len() > WIDTH {
                text = format!("{}{inner} ", text.trim_end());
            }
            text += word;
        }
        text += if index + 1 < lists.len() { "," } else { ">;" };
    }
    text
}

/// The intrinsic, and its `arg_selects` if it has constants.
fn select<'a>(
    operation: &Operation,
    records: &Records,
    variant: &'a Variant,
) -> Option<(&'a str, Option<Vec<String>>)> {
    if variant.values.is_empty() {
        return Some((&variant.name, None));
    }
    let mut indices = 0..;
    let each = |(argument, ty): (usize, &Type)| match variant.values.iter().find(|it| it.0 == argument) {
        Some(&(_, value)) => {
            let variable = variable_for(records, operation.constant(argument)?, value);
            Some(format!("IntrinArg{}<{}>", ty.suffix()?.to_uppercase(), variable.unwrap_or(value.to_string())))
        }
        None => Some(format!("IntrinArgIndex<{}>", indices.next()?)),
    };
    Some((&variant.name, Some(operation.arguments.iter().enumerate().map(each).collect::<Option<_>>()?)))
}

fn select_lines((name, selects): &(&str, Option<Vec<String>>), indent: &str) -> String {
    let (selects, inner) = (selects.as_deref().unwrap_or_default(), format!("{indent}{:13}", ""));
    let separator = if inner.len() + commas(selects).len() + "[]>,".len() <= WIDTH {
        ", ".to_owned()
    } else {
        format!(",\n{inner} ")
    };
    format!("{indent}IntrinSelect<{name},\n{inner}[{}]>,\n", selects.join(&separator))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_split_into_words() {
        let names =
            ["UMax", "WavePrefixOp", "CalculateLOD", "GSInstanceID", "RayQuery_Abort", "Pack4x8", "Dot2AddHalf"];
        let expected = "umax wave_prefix_op calculate_lod gs_instance_id ray_query_abort pack4x8 dot2_add_half";
        assert_eq!(names.map(super::snake_case).join(" "), expected);
    }
}
