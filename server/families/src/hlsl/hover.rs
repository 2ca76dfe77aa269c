//! Builds the hover of a builtin, a function or a list of types: a grid of element types and shapes.

use std::collections::BTreeSet;
use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{RecordId, Records};
use tdlens_syntax::Location;

use super::table::{Builtin, Element, Overload, Shape, Table, Type};
use super::{operation, read};
use crate::groups::distinct;
use crate::markdown::{self, cell_code};
use crate::overloads::{NOT_EXPANDED, heading};
use crate::{Explanation, HoverTarget, Version, dxil, prose};

/// How many builtins of one function, loop or `defm` get a grid.
const MAX_GRIDS: usize = 3;
/// A cell with more types shows only the first and the last.
const MAX_TYPES_IN_CELL: usize = 4;

pub fn hover(table: &Table, records: &Records, subject: HoverTarget<'_>) -> Option<String> {
    let ids: FxHashSet<RecordId> = match subject {
        HoverTarget::Class(_) => return None,
        HoverTarget::Text(name) => table.builtins.iter().filter(|it| it.name == name).map(|it| it.record).collect(),
        HoverTarget::Record(record) => [record.id()].into_iter().collect(),
        HoverTarget::Statement(range) => records.defs_from(range).iter().map(|record| record.id()).collect(),
    };
    if table.refused.iter().any(|(id, _)| ids.contains(id)) {
        return Some(NOT_EXPANDED.to_owned());
    }
    describe(&Vec::from_iter(table.builtins.iter().filter(|builtin| ids.contains(&builtin.record))))
}

/// The hover for a `defvar` that lists types, or for a `let` that sets `VaryingTypes`.
pub fn type_list(table: &Table, records: &Records, at: Location) -> Option<Explanation> {
    let explanation = |at: Location, markdown| Explanation { span: at.span, markdown, definitions: Vec::new() };
    let with_types = table.builtins.iter().filter(|builtin| !builtin.types.is_empty());
    if let Some(global) = records.globals().find(|global| global.location.covers(at)) {
        let mut names = FxHashMap::default();
        let types =
            read::sorted(global.value.elements()?.map(|it| read::element(it, &mut names)).collect::<Option<_>>()?);
        let users = with_types.filter(|it| records.record(it.record).get("VaryingTypes") == Some(global.value));
        return (!types.is_empty()).then(|| explanation(global.location, describe_list(&types, users.collect())));
    }
    let binding = |builtin: &Builtin| records.record(builtin.record).trace("VaryingTypes")?.binding();
    let builtins: Vec<&Builtin> = with_types.filter(|it| binding(it).is_some_and(|it| it.covers(at))).collect();
    Some(explanation(binding(builtins.first()?)?, describe(&builtins)?))
}

/// A list of types has no shapes of its own, so its grid shows the shapes of the builtins that use the list.
fn describe_list(types: &[Element], users: Vec<&Builtin>) -> String {
    let mut heading = format!("**{}**", prose::count(types.len(), "element type"));
    let mut shapes: BTreeSet<Shape> = users.iter().flat_map(|builtin| builtin.shapes.iter().copied()).collect();
    if shapes.is_empty() {
        shapes.insert(Shape::Scalar);
    } else {
        let names = distinct(users.iter().map(|builtin| builtin.name.as_str()));
        heading +=
            &format!(", in the shapes of {}", prose::list(&Vec::from_iter(names.into_iter().map(markdown::code))));
    }
    format!("{heading}\n\n{}", grid(types, &Vec::from_iter(shapes), Element::shader_model))
}

fn describe(builtins: &[&Builtin]) -> Option<String> {
    let total = builtins.iter().map(|builtin| builtin.count()).sum();
    let functions = distinct(builtins.iter().map(|builtin| &builtin.name)).len();
    let mut heading = heading(total, functions);
    if builtins.iter().all(|builtin| builtin.is_convergent) {
        heading += ", convergent";
    }
    let mut blocks = vec![heading];
    blocks.extend(builtins.iter().take(MAX_GRIDS).filter_map(|builtin| overloads(builtin)));
    if builtins.len() > MAX_GRIDS {
        blocks.push(format!("and those of {}", prose::count(builtins.len() - MAX_GRIDS, "more record")));
    }
    if let Some(row) = builtins.first()?.operation.as_ref().filter(|_| functions == 1) {
        let (suffixes, model) = (operation::suffixes(row), dxil::shader_model(row.since));
        let types = if suffixes.is_empty() { String::new() } else { format!(", for {}", prose::code_list(suffixes)) };
        blocks.push(format!("Has the name of {row}: opcode {}, from shader model {model}{types}.", row.opcode));
    }
    Some(blocks.join("\n\n"))
}

/// Shows one prototype as an example, followed by the grid of all types that the builtin varies over.
fn overloads(builtin: &Builtin) -> Option<String> {
    let example = builtin.overloads().find(|it| it.shape != Shape::Scalar).or(builtin.overloads().next())?;
    let remark = match example.shader_model() {
        _ if builtin.count() > 1 => "  // for example".to_owned(),
        Some(model) => format!("  // shader model {model}"),
        None => String::new(),
    };
    let code = markdown::fenced("hlsl", &format!("{};{remark}", example.declaration()));
    if builtin.count() == 1 || builtin.types.is_empty() {
        return Some(code);
    }
    let grid = grid(&builtin.types, &builtin.shapes, |it| Overload { element: Some(it), ..example }.shader_model());
    Some(format!("{code}\n\n{grid}"))
}

/// One row for each element type, and one column for each kind of shape.
fn grid<'a>(types: &'a [Element], shapes: &[Shape], shader_model: impl Fn(&'a Element) -> Option<Version>) -> String {
    let columns: Vec<&[Shape]> = shapes.chunk_by(|a, b| discriminant(a) == discriminant(b)).collect();
    let title = |shapes: &&[Shape]| match shapes[0] {
        Shape::Scalar => "Scalar".to_owned(),
        Shape::Vector(_) => "Vectors".to_owned(),
        Shape::LongVector => "Vectors, N > 4".to_owned(),
        Shape::Matrix(..) if shapes.len() > MAX_TYPES_IN_CELL => format!("{} matrices", shapes.len()),
        Shape::Matrix(..) => "Matrices".to_owned(),
    };
    let row = |element: &'a Element| {
        let spell = |&shape: &Shape| cell_code(&Type { element: &element.name, shape }.to_string());
        let cell = |shapes: &&[Shape]| match shapes {
            [first, .., last] if shapes.len() > MAX_TYPES_IN_CELL => format!("{} … {}", spell(first), spell(last)),
            _ => Vec::from_iter(shapes.iter().map(spell)).join(" "),
        };
        let model = shader_model(element).map_or("any".to_owned(), |model| model.to_string());
        columns.iter().map(cell).chain([model]).collect()
    };
    markdown::table(columns.iter().map(title).chain(["Shader model".to_owned()]).collect(), types.iter().map(row))
}
