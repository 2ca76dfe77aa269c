//! Builds the IR declarations that hover and the preview show for intrinsics.

use serde_json::json;
use tdlens_records::{Record, Records};

use super::declaration::ir_name;
use super::model::{Intrinsic, class, ir_base_name};
use super::types::{IrType, Kind, Relation, Shape};
use crate::family::details;
use crate::markdown::fenced;
use crate::prose::{count, list};
use crate::{Filter, HoverTarget, Language, Signature, Signatures, Style};

/// The most declarations that one hover lists.
const MAX_SHOWN: usize = 8;

/// Lists intrinsics only if the filter selects a range, because every target's root includes all of LLVM's intrinsics.
pub fn signatures(records: &Records, filter: &Filter) -> Option<Signatures> {
    filter.within.filter(|_| filter.style == Style::Declarations && !filter.missing)?;
    let is_wanted = |&record: &Record<'_>| {
        filter.reaches(record) && (filter.has_name(&[&record.name()]) || filter.has_ir_name(&ir_base_name(record)))
    };
    let wanted = class(records)?.instances().into_iter().filter(is_wanted);
    let (blocks, entries): (Vec<_>, Vec<_>) = wanted.filter_map(|record| describe(records, record)).unzip();
    let text = blocks.join("\n");
    (!entries.is_empty()).then_some(Signatures { language: Language::Llvm, text, entries, notes: Vec::new() })
}

pub fn hover(records: &Records, subject: HoverTarget<'_>) -> Option<String> {
    match subject {
        HoverTarget::Record(record) => describe(records, record).map(|(text, _)| fenced("llvm", &text)),
        HoverTarget::Statement(within) => {
            let entries = signatures(records, &Filter { within: Some(within), ..Filter::default() })?.entries;
            let mut lines: Vec<_> = entries.iter().take(MAX_SHOWN + 1).map(|it| it.declaration.as_str()).collect();
            lines.iter_mut().skip(MAX_SHOWN).for_each(|line| *line = "; ...");
            Some(format!("{}\n\n{}", count(entries.len(), "intrinsic"), fenced("llvm", &lines.join("\n"))))
        }
        _ => None,
    }
}

/// The intrinsic's signature, and its text in IR: comments on the overloaded positions and the attributes, followed by
/// one declaration.
fn describe(records: &Records, record: Record<'_>) -> Option<(String, Signature)> {
    let intrinsic = Intrinsic::read(record)?;
    let function = intrinsic.function(record, &|_| None)?;
    let mut lines = Vec::new();
    for (position, ty) in intrinsic.types.iter().enumerate() {
        let Some(meaning) = meaning(&intrinsic, ty) else { continue };
        let same = (0..intrinsic.types.len()).filter(|&other| intrinsic.origin(other) == position);
        let places = list(&same.map(|other| intrinsic.describe_position(other)).collect::<Vec<_>>());
        lines.push(format!(";   {places}: {meaning}"));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("; {} is overloaded, and this is one example.", ir_name(&ir_base_name(record))));
    }
    let attributes = intrinsic.function_attributes(records, record);
    let declaration = intrinsic.declaration(records, &function);
    lines.extend((!attributes.is_empty()).then(|| format!("; Function Attrs: {}", attributes.join(" "))));
    let text = lines.iter().chain([&declaration]).flat_map(|line| [line, "\n"]).collect();
    let details = details([("function", json!(function.name)), ("attributes", json!(attributes))]);
    let (name, location) = (record.name().into_owned(), Some(record.location()));
    Some((text, Signature { record: name, function: None, declaration, location, def: None, details }))
}

/// Describes an overloaded or derived type in words. `None` for a type that is fixed, or the same as another.
fn meaning(intrinsic: &Intrinsic, ty: &IrType) -> Option<String> {
    let (number, relation) = match ty {
        &IrType::Any(kind, shape) => return Some(describe_any(kind, shape)),
        IrType::Derived { number, relation } => (*number, relation),
        IrType::Fixed(_) | IrType::Varargs => return None,
    };
    let origin = intrinsic.describe_position(intrinsic.position_of(number)?);
    Some(match relation {
        Relation::Same | Relation::Unknown => return None,
        Relation::Element => format!("the element type of {origin}"),
        Relation::SameLength(inner) => {
            let element =
                if let IrType::Fixed(ty) = &**inner { Some(ty.to_string()) } else { meaning(intrinsic, inner) };
            format!("{}, or a vector of it as long as {origin}", element.as_deref().unwrap_or("its element type"))
        }
        Relation::Extended => format!("{origin} with elements twice as wide"),
        Relation::Truncated => format!("{origin} with elements half as wide"),
        Relation::Part(part) => format!("{origin} with 1/{part} of the elements"),
        Relation::Subdivided(times) => format!("{origin} with each element split into {times}"),
        Relation::Integers => format!("{origin} with integers as its elements"),
        Relation::Pointers { .. } => format!("any vector of pointers as long as {origin}"),
    })
}

pub fn describe_any(kind: Option<Kind>, shape: Shape) -> String {
    let noun = kind.map(|kind| ["integer", "floating-point type", "pointer"][kind as usize]);
    match (noun, shape) {
        (None, Shape::Either) => "any type".to_owned(),
        (None, Shape::Vector) => "any vector".to_owned(),
        (None, Shape::Scalar) => "any scalar".to_owned(),
        (Some(noun), Shape::Either) => format!("any {noun}, or a vector of one"),
        (Some(noun), Shape::Vector) => format!("a vector of any {noun}"),
        (Some(noun), Shape::Scalar) => format!("any {noun}"),
    }
}
