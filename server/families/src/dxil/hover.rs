//! What the editor shows for an operation, a class of operations, a type or an intrinsic.

use tdlens_records::{Record, Records};

use super::declaration::{Period, function_name};
use super::listing;
use super::lowering::{Lowering, Select};
use super::model::{ALL_STAGES, List, Model, Operation, REMOVED, items, shader_model};
use super::module::type_definitions;
use super::new_intrinsic;
use super::overload::{Overload, describe_arrivals};
use super::types::{Type, Vector};
use crate::groups::group_by;
use crate::markdown::{code, escape, fenced};
use crate::prose::{commas, count};
use crate::{Filter, HoverTarget, Version};

/// The most lines or operations that one hover lists.
const MAX_SHOWN: usize = 64;

const UNRESTRICTED: &str = "Without `overloads` LLVM accepts any type. Only those that DXIL has are shown.";

const OVERLOAD_TYPE: &str = "Stands for each type in the operation's `overloads`. The first argument of this type, \
                             or else the result, gives the `dx.op` name its suffix.";

pub fn hover(model: &Model, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
    let with = |keep: &dyn Fn(Record<'_>) -> bool| -> Vec<&Operation> {
        model.operations.iter().filter(|operation| keep(records.record(operation.origin.record))).collect()
    };
    match subject {
        HoverTarget::Record(record) => match with(&|it| it.id() == record.id())[..] {
            [operation] => Some(of_operation(operation, record)),
            _ if record.is_a("DXILOpClass") => Some(of_class(model, &record.name())),
            _ if record.is_a("DXILOpParamType") => of_type(Type::of_record(&record.name())),
            _ => of_intrinsic(model, record),
        },
        HoverTarget::Text(_) => None,
        HoverTarget::Class(class) => {
            let operations = with(&|it| it.derives_from(class));
            let heading = format!("{}: ", count(operations.len(), "DXIL operation"));
            (!operations.is_empty()).then(|| heading + &numbered(&operations))
        }
        HoverTarget::Statement(location) => {
            let filter = Filter { within: Some(location), ..Filter::default() };
            match with(&|it| filter.reaches(it))[..] {
                [] => None,
                [operation] => Some(of_operation(operation, records.record(operation.origin.record))),
                ref operations => {
                    let text = listing::signatures(model, records, &filter).text;
                    let mut lines: Vec<_> = text.lines().take(MAX_SHOWN + 1).collect();
                    lines.iter_mut().skip(MAX_SHOWN).for_each(|line| *line = "; ...");
                    let heading = count(operations.len(), "DXIL operation");
                    Some(format!("{heading}\n\n{}", fenced("llvm", &lines.join("\n"))))
                }
            }
        }
    }
}

fn of_operation(operation: &Operation, record: Record<'_>) -> String {
    let mut heading = format!("DXIL operation {}, opcode {}", code(&operation.name), operation.opcode);
    if let Some(row) = operation.row.as_ref().filter(|it| it.opcode == operation.opcode && it.name != operation.name) {
        heading += &format!(" ({} in DXC)", code(&row.name));
    }
    let doc = record.get("Doc").and_then(|it| it.as_str().map(|text| escape(&text)));
    let attributes: Vec<_> = items(operation.attribute_entries())
        .map(|(entry, _, name)| match operation.versions(List::Attributes)[entry] {
            since if Some(since) > operation.first_version() => format!("{} from DXIL {since}", code(name.as_str())),
            _ => code(name.as_str()),
        })
        .collect();
    let labelled =
        |label: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{label}: {}", items.join(", ")));
    let sections = [
        Some(format!("{heading}, class {}", code(&operation.class))),
        doc.filter(|doc| !doc.is_empty()),
        declarations(operation),
        (operation.position().is_some() && operation.is_unrestricted()).then(|| UNRESTRICTED.to_owned()),
        availability(operation),
        later_arrivals(operation),
        vector_forms(operation),
        operation.opcode.is_experimental().then(|| {
            let opcode = operation.opcode.in_ir();
            format!("Experimental: it needs shader model 6.10, and IR has the opcode as `i32 {opcode}`.")
        }),
        labelled("Attributes", attributes),
        labelled("Lowered from", operation.lowerings.iter().map(|it| code(&call(operation, it))).collect()),
        new_intrinsic::obstacle(operation)
            .filter(|_| operation.lowerings.is_empty() && record.get("intrinsics").is_some())
            .map(|why| format!("`DXIL.td` alone cannot lower an intrinsic to it: {why}.")),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn declarations(operation: &Operation) -> Option<String> {
    let declarations = operation.declarations();
    declarations.first()?;
    let mut lines = type_definitions(declarations.iter().map(|(_, declaration)| declaration));
    lines.extend((!lines.is_empty()).then(String::new));
    if let Some(row) = operation.row_of_same_arity() {
        let names = row.arguments.iter().map(|argument| argument.name.as_str());
        lines.push(format!("; ({})", commas(std::iter::once("opcode").chain(names))));
    }
    lines.extend(declarations.iter().map(|(_, declaration)| match operation.caveat(declaration) {
        Some(caveat) => format!("; {declaration} ; {caveat}"),
        None => declaration.to_string(),
    }));
    Some(fenced("llvm", &lines.join("\n")))
}

/// A Markdown list of the versions and stages, with one item for all overloads that share a period. It is no table,
/// because VS Code runs the cells of a table together.
fn availability(operation: &Operation) -> Option<String> {
    let mut periods: Vec<(String, Overload)> = Vec::new();
    for overload in operation.overloads() {
        periods.extend(operation.periods(overload).iter().map(|period| (describe_period(period), overload)));
    }
    let item = |group: Vec<&(String, Overload)>| {
        let (period, suffixes) = (&group[0].0, commas(group.iter().filter_map(|it| overload_name(it.1))));
        if suffixes.is_empty() { format!("- {period}") } else { format!("- {suffixes}: {period}") }
    };
    let items: Vec<_> = group_by(&periods, |it| it.0.clone()).into_iter().map(item).collect();
    (!items.is_empty()).then(|| items.join("\n"))
}

/// The suffix, or the name of the record where tdlens knows no suffix.
fn overload_name(overload: Overload) -> Option<String> {
    overload.suffix().or_else(|| overload.dimension(0)?.record()).map(|name| code(&name))
}

/// The overloads and stages that DXIL adds to the operation after its first version.
fn later_arrivals(operation: &Operation) -> Option<String> {
    let row = operation.row.as_ref()?;
    let overloads = row.scalars().filter(|it| it.since > row.since);
    let overloads = overloads.map(|it| it.map(|ty| ty.suffix().unwrap_or_default()));
    let later: Vec<_> = overloads.chain(row.later_stages.iter().map(|it| it.map(|it| it.as_str().into()))).collect();
    (!later.is_empty()).then(|| format!("Valid only in later versions: {}.", describe_arrivals(&later, row.since)))
}

fn vector_forms(operation: &Operation) -> Option<String> {
    let row = operation.row.as_ref()?;
    let vectors = row.vectors();
    let since = vectors.iter().map(|it| it.since).min()?;
    let names: Vec<_> = vectors.iter().map(|it| it.map(|it| function_name(&row.class, it))).collect();
    let also = if row.scalars().next().is_some() { "also" } else { "only" };
    let forms = describe_arrivals(&names, since);
    let text = format!("From DXIL {since} there are {also} vector forms: {forms} ({}).", Vector::LENGTHS);
    Some(match operation.lacking_vectors().is_empty() {
        true => text,
        false => text + " This record does not give them, as `overloads` cannot list a vector.",
    })
}

fn describe_period(period: &Period<'_>) -> String {
    let span = |shown: fn(Version) -> Version| {
        let first = shown(period.first);
        match period.end.map(shown) {
            None => format!("{first} and later"),
            Some(end) if end.minor == 0 => format!("{first}, before {end}"),
            Some(end) if Version::new(end.major, end.minor - 1) == first => first.to_string(),
            Some(end) => format!("{first} to {}.{}", end.major, end.minor - 1),
        }
    };
    let stage = |name: &str| if name == ALL_STAGES { "all stages".to_owned() } else { escape(name) };
    let stages = commas(period.stages.iter().filter(|it| it.as_str() != REMOVED).map(|it| stage(it.as_str())));
    format!("DXIL {} (shader model {}), in {stages}", span(|dxil| dxil), span(shader_model))
}

/// Describes a lowering, as in `int_dx_wave_reduce_sum as (argument 0, op: Sum, i8 7)`. The description is just the
/// intrinsic's name if its arguments are passed in order.
fn call(operation: &Operation, lowering: &Lowering) -> String {
    let selects = lowering.selects.iter().enumerate().map(|(argument, select)| match *select {
        Select::Index(index) => format!("argument {index}"),
        Select::Constant(ty, value) => {
            operation.constant_label(argument, value).unwrap_or_else(|| format!("{} {value}", ty.name()))
        }
        Select::Other => "?".to_owned(),
    });
    let name = &lowering.intrinsic.name;
    if lowering.selects.is_empty() { name.clone() } else { format!("{name} as ({})", commas(selects)) }
}

fn of_class(model: &Model, class: &str) -> String {
    let operations: Vec<_> = model.operations.iter().filter(|operation| operation.class == class).collect();
    let mut text = format!("DXIL operation class {}, with {}", code(class), count(operations.len(), "operation"));
    if !operations.is_empty() {
        text += &format!(": {}", numbered(&operations));
    }
    let missing = model.missing().filter(|row| row.class == class);
    let missing = commas(missing.map(|row| format!("{} ({})", code(&row.name), row.opcode)));
    if missing.is_empty() { text } else { format!("{text}\n\nIn DXIL and not defined here: {missing}") }
}

fn numbered(operations: &[&Operation]) -> String {
    let shown = operations.iter().take(MAX_SHOWN).map(|it| format!("{} ({})", code(&it.name), it.opcode));
    commas(shown.chain(operations.get(MAX_SHOWN).map(|_| format!("and {} more", operations.len() - MAX_SHOWN))))
}

fn of_type(ty: Type) -> Option<String> {
    match ty {
        Type::Unknown(_) => None,
        Type::Overload => Some(OVERLOAD_TYPE.to_owned()),
        _ => {
            let definition = fenced("llvm", &ty.definition().unwrap_or_else(|| ty.to_string()));
            let suffix = ty.suffix().map(|suffix| format!("\n\nAs an overload it gives the suffix `.{suffix}`."));
            Some(definition + &suffix.unwrap_or_default())
        }
    }
}

fn of_intrinsic(model: &Model, record: Record<'_>) -> Option<String> {
    let lowers = |operation: &&Operation| operation.lowerings.iter().any(|it| it.intrinsic.record == record.id());
    let operation = model.operations.iter().find(lowers)?;
    let heading = format!("Lowered to the DXIL operation {}", numbered(&[operation]));
    Some(std::iter::once(heading).chain(declarations(operation)).collect::<Vec<_>>().join("\n\n"))
}
