//! The code action that defines intrinsics for an operation that has none, and adds them to its `intrinsics` field.

use tdlens_records::{Record, Records};

use super::completion::WIDTH;
use super::constants::variable_for;
use super::locate::Text;
use super::lowering::SCALARIZABLE;
use super::model::{Model, Operation, Position, Schema};
use super::operands::{convergence, is_across_lanes};
use super::prerequisites::is_free;
use super::row::Row;
use super::types::{Scalar, Type};
use crate::Action;
use crate::edit::{self, Body};
use crate::markdown::code;
use crate::prose::{commas, snake_case};

const PREFIX: &str = "int_dx_";
const SAME_WIDTH: &str = "LLVMScalarOrSameVectorWidth";

/// An intrinsic to define: its name, and the index and value of each enum argument that it fixes.
#[derive(Clone)]
struct Variant {
    name: String,
    values: Vec<(usize, i64)>,
}

/// `None` for an operation that has intrinsics, and in a schema that does not list them.
pub fn action(model: &Model, operation: &Operation, records: &Records) -> Option<Action> {
    let has_none = records.record(operation.origin.record).get("intrinsics")?.as_list()?.is_empty();
    (has_none && operation.origin.schema == Schema::DxilTypes).then_some(())?;
    let title = || format!("Add an intrinsic for `{}`", operation.name);
    Some(write(model, operation, records).unwrap_or_else(|why| Action::impossible(title(), why)))
}

/// Explains why `DXIL.td` alone cannot lower any intrinsic to the operation. `None` if it can.
pub fn obstacle(operation: &Operation) -> Option<String> {
    let overloads = operation.overloads();
    let (position, ty) = operation.types().find_map(|(position, written)| {
        let is_plain = |ty: &Type| match ty {
            Type::Scalar(_) => true,
            _ if position != Position::Result => false,
            _ => *ty == Type::Void || (written != Type::Overload && ty.fields().is_some()),
        };
        Some((position, overloads.iter().map(|&it| operation.concrete(written, it)).find(|ty| !is_plain(ty))?))
    })?;
    Some(format!("{position} is {}, which needs code in `DXILOpLowering.cpp`", code(&ty.to_string())))
}

fn write(model: &Model, operation: &Operation, records: &Records) -> Result<Action, String> {
    obstacle(operation).map_or(Ok(()), Err)?;
    let text = Text::new(records, operation.origin);
    if !text.record.step_locations().is_empty() {
        return Err("a loop or a multiclass makes the record, so it has no body of its own".to_owned());
    }
    let stem = snake_case(&operation.name);
    let variants = [stem.clone(), format!("{stem}_op")].map(|it| variants(operation, &it));
    let variants = variants.into_iter().find(|all| all.iter().all(|it| is_free(records, &it.name)));
    let variants = variants.ok_or_else(|| format!("`{PREFIX}{stem}` is taken, or is no name"))?;

    let is_directx = |it: &Record<'_>| it.name().starts_with(PREFIX) && it.step_locations().is_empty();
    let last = records.class("Intrinsic").and_then(|class| class.instances().into_iter().rfind(is_directx));
    let last = last.ok_or_else(|| format!("there is no `{PREFIX}` intrinsic to put it behind"))?.statement();
    let lists = lists(model, operation, records, &variants[0]).ok_or("the record lacks its result or its overloads")?;
    let (class, indent) = (intrinsic_class(records), edit::indent_at(records, last));
    let definitions: Vec<_> = variants.iter().map(|it| definition(indent, &it.name, class, &lists)).collect();

    let edits = intrinsics_value(operation, records, &variants).and_then(|value| {
        edit::all([edit::insert_after(records, last, &definitions.join("\n")), text.set("intrinsics", Some(value))])
    });
    let edits = edits.ok_or("the field `intrinsics` cannot be set without losing a comment")?;
    let title = match &variants[..] {
        [only] => format!("Add the intrinsic `{}`", only.name),
        several => format!("Add {} intrinsics for `{}`", several.len(), operation.name),
    };
    Ok(Action { title, edits, new_file: None, obstacle: None })
}

fn intrinsics_value(operation: &Operation, records: &Records, variants: &[Variant]) -> Option<String> {
    let step = Body::of(records, records.record(operation.origin.record))?.step().unwrap_or("  ");
    let lines = |it: &Variant| Some(select_lines(&it.name, &selects(operation, records, it)?, &step.repeat(2)));
    Some(match variants {
        [only] if only.values.is_empty() => format!("[IntrinSelect<{}>]", only.name),
        _ => format!("[\n{}{step}]", variants.iter().map(lines).collect::<Option<String>>()?),
    })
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

/// The results, parameters and properties of the new intrinsic.
fn lists(model: &Model, operation: &Operation, records: &Records, variant: &Variant) -> Option<[Vec<String>; 3]> {
    let overloads = operation.overloads().into_iter().filter_map(|it| it.dimension(0)?.element());
    let overloads: Vec<Scalar> = overloads.collect();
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
    let result = operation.result?;
    let results = match result {
        Type::Void => Vec::new(),
        ty => ty.fields().map_or(vec![ty], |fields| fields.into_iter().map(Type::Scalar).collect()),
    };
    let mut results = results.into_iter().map(&mut spell).collect::<Option<Vec<_>>>()?;
    let passed = (0..operation.arguments.len()).filter(|argument| variant.values.iter().all(|it| it.0 != *argument));
    let parameters = passed.clone().map(|argument| spell(operation.arguments[argument])).collect::<Option<_>>()?;

    let is_overloaded = operation.arguments.contains(&Type::Overload);
    let follows_width = is_overloaded
        && matches!(result, Type::Scalar(_))
        && operation.row.as_deref().is_some_and(Row::result_follows_length)
        && records.class(SAME_WIDTH).is_some();
    if follows_width {
        results[0] = format!("{SAME_WIDTH}<0, {}>", results[0]);
    }
    let takes_vectors = follows_width || (is_overloaded && result == Type::Overload);
    let named = properties(model, operation, takes_vectors).into_iter().filter(|name| records.def(name).is_some());
    let constants = passed.enumerate().filter(|&(_, argument)| operation.constant(argument).is_some());
    let properties = named.map(str::to_owned).chain(constants.map(|it| format!("ImmArg<ArgIndex<{}>>", it.0)));
    Some([results, parameters, properties.collect()])
}

/// The properties that follow from the operation, and those that all DirectX intrinsics of its class have.
/// `takes_vectors` says whether the intrinsic's types allow a vector of results for vectors of arguments.
fn properties(model: &Model, operation: &Operation, takes_vectors: bool) -> Vec<&'static str> {
    let siblings = model.operations.iter().filter(|it| it.class == operation.class).flat_map(|it| &it.lowerings);
    let siblings: Vec<_> = siblings.map(|it| &it.intrinsic).filter(|it| it.name.starts_with(PREFIX)).collect();
    let mut shared: Vec<_> = siblings.iter().take(1).flat_map(|it| &it.properties).map(|it| it.as_str()).collect();
    shared.retain(|property| siblings.iter().all(|it| it.has(property)));

    let has = |attribute| operation.attribute(attribute).is_some();
    let has_result = operation.result != Some(Type::Void);
    let is_across_lanes = is_across_lanes(&operation.class);
    // Lanes exchange their operands without touching memory. `IntrConvergent` is what keeps such a call from being
    // moved.
    let exchanges = is_across_lanes && has_result && (!operation.arguments.is_empty() || has("ReadOnly"));
    let is_pure = has("ReadNone") || exchanges || (has_result && !has("ReadOnly") && shared.contains(&"IntrNoMem"));
    let is_elementwise =
        is_across_lanes || operation.row.as_deref().is_some_and(Row::is_elementwise) || shared.contains(&SCALARIZABLE);
    let decided = [
        ("IntrConvergent", convergence(&operation.class, operation.row.as_deref()).is_some()),
        ("IntrNoMem", is_pure),
        ("IntrReadMem", has("ReadOnly") && !is_pure),
        // Without this property, a call that has no result would be removed as dead code.
        ("IntrHasSideEffects", !has_result && (is_pure || has("ReadOnly"))),
        ("IntrNoDuplicate", has("NoDuplicate")),
        ("IntrNoReturn", has("NoReturn")),
        (SCALARIZABLE, takes_vectors && is_elementwise),
    ];
    // Do not copy a sibling's memory properties or `Commutative`, which say nothing about another operation.
    shared.retain(|it| !it.contains("Mem") && *it != "Commutative" && decided.iter().all(|(name, _)| name != it));
    decided.into_iter().filter(|&(_, is_needed)| is_needed).map(|(name, _)| name).chain(shared).collect()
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

/// The `arg_selects` of a variant: one for each argument of the operation.
fn selects(operation: &Operation, records: &Records, variant: &Variant) -> Option<Vec<String>> {
    let mut indices = 0..;
    let each = |(argument, ty): (usize, &Type)| match variant.values.iter().find(|it| it.0 == argument) {
        Some(&(_, value)) => {
            let variable = variable_for(records, operation.constant(argument)?, value);
            Some(format!("IntrinArg{}<{}>", ty.suffix()?.to_uppercase(), variable.unwrap_or(value.to_string())))
        }
        None => Some(format!("IntrinArgIndex<{}>", indices.next()?)),
    };
    operation.arguments.iter().enumerate().map(each).collect()
}

fn select_lines(name: &str, selects: &[String], indent: &str) -> String {
    let inner = format!("{indent}{:13}", "");
    let fits_one_line = inner.len() + commas(selects).len() + "[]>,".len() <= WIDTH;
    let separator = if fits_one_line { ", ".to_owned() } else { format!(",\n{inner} ") };
    format!("{indent}IntrinSelect<{name},\n{inner}[{}]>,\n", selects.join(&separator))
}
