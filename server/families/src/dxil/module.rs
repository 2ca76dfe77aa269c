//! Writes functions as a module that llvm-as accepts. What a module cannot declare is a comment.

use rustc_hash::FxHashSet;

use super::declaration::Declaration;
use super::faults;
use super::listing::Function;
use super::overload::Overload;
use super::types::{Type, Vector};
use crate::groups::{distinct, group_by};
use crate::intrinsic::ir_name;
use crate::prose::comment;

const NAMES_PER_LINE: usize = 8;

/// The operations that have one declaration.
type Users<'a> = Vec<&'a Function<'a>>;

/// Writes the struct types, then each declaration once below the names of the operations that use it, then the vector
/// forms.
pub fn write(functions: &[Function<'_>]) -> String {
    let declarable = functions.iter().filter(|function| function.caveat.is_none());
    let mut blocks = vec![type_definitions(declarable.map(|function| &function.declaration))];
    let mut declared = FxHashSet::default();
    let declarations = group_by(functions, |function| &function.declaration);
    for block in declarations.chunk_by(|a, b| labels(a) == labels(b)) {
        let mut lines = heading(&labels(&block[0]));
        let errors = block.iter().flatten().flat_map(|function| &function.errors).map(|it| faults::comment(it));
        lines.extend(distinct(errors));
        let is_combined = block[0][0].declaration.overload.dimensions().count() > 1;
        for users in &block[..if is_combined { 1 } else { block.len() }] {
            let declaration = &users[0].declaration;
            let caveat = users[0].caveat.filter(|_| users.iter().all(|it| it.caveat.is_some()));
            let taken = || (!declared.insert(declaration.name())).then_some("this name has another signature above");
            lines.push(match caveat.or_else(taken) {
                Some(caveat) => format!("; {declaration} ; {caveat}"),
                None => declaration.to_string(),
            });
        }
        lines.extend((is_combined && block.len() > 1).then(|| other_combinations(block)));
        blocks.push(lines);
    }
    blocks.push(vector_forms(functions));
    let blocks = blocks.iter().filter(|lines| !lines.is_empty());
    blocks.map(|lines| lines.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// The lines that define the struct types of some declarations, each once.
pub fn type_definitions<'a>(declarations: impl Iterator<Item = &'a Declaration<'a>>) -> Vec<String> {
    distinct(declarations.flat_map(Declaration::types)).into_iter().filter_map(Type::definition).collect()
}

fn label(function: &Function<'_>) -> String {
    format!("{} ({})", ir_name(function.operation), function.opcode)
}

fn labels(users: &Users<'_>) -> Vec<String> {
    users.iter().map(|function| label(function)).collect()
}

fn heading(labels: &[String]) -> Vec<String> {
    labels.chunks(NAMES_PER_LINE).map(|chunk| format!("; {}", chunk.join(", "))).collect()
}

/// A comment that summarises all overloads but the first. An operation with several dimensions has up to hundreds of
/// overloads, which differ only in their types.
fn other_combinations(block: &[Users<'_>]) -> String {
    let overloads: Vec<Overload> = block.iter().map(|users| users[0].declaration.overload).collect();
    let choices = (0..overloads[0].dimensions().count()).map(|index| {
        let suffixes = distinct(overloads.iter().filter_map(|it| it.dimension(index)?.suffix()));
        format!("{{{}}}", suffixes.join(","))
    });
    format!("; and {} more, with the suffixes .{}", block.len() - 1, choices.collect::<Vec<_>>().join("."))
}

fn vector_forms(functions: &[Function<'_>]) -> Vec<String> {
    let operations = group_by(functions.iter().filter(|it| !it.vectors.is_empty()), |it| label(it));
    let forms = |users: &Users<'_>| {
        let vectors = distinct(users.iter().flat_map(|it| &it.vectors).map(|it| (it.since, it.item)));
        let function = ir_name(&format!("dx.op.{}", users[0].declaration.class));
        let describe = |same: Vec<&(_, Overload)>| {
            let names = same.iter().filter_map(|(_, vector)| Some(format!("{function}.{}", vector.suffix()?)));
            let mut names: Vec<_> = names.collect();
            names.iter_mut().take(1).for_each(|first| first.insert_str(0, &format!("from DXIL {}: ", same[0].0)));
            comment(";   ", names).trim_end().to_owned()
        };
        group_by(&vectors, |(since, _)| *since).into_iter().map(describe).collect::<Vec<_>>()
    };
    let mut lines = Vec::new();
    for alike in group_by(&operations, |users| forms(users)) {
        lines.extend(heading(&Vec::from_iter(alike.iter().map(|users| label(users[0])))));
        lines.extend(forms(alike[0]));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("; DXIL also has these vector forms ({}), which no record gives:", Vector::LENGTHS));
    }
    lines
}
