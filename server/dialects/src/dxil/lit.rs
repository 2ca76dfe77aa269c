//! Writes tests in the style of llvm/test/CodeGen/DirectX: a function for each intrinsic and overload.

use std::fmt::Write;

use tdlens_records::Records;

use super::listing::{is_called, is_wanted};
use super::lowering::{Lowering, Select};
use super::model::{ALL_STAGES, Model, Operation, Position, REMOVED, Schema};
use super::types::Type;
use crate::groups::group_by;
use crate::intrinsic::{Concrete, Function, Intrinsic, IrType, Relation, ir_name};
use crate::prose::commas;
use crate::{Action, Filter, Language, NewFile, Signature, Signatures, Version};

/// The first version with libraries, which is what most of LLVM's tests are compiled as.
const FIRST_LIBRARY: Version = Version::new(1, 3);

/// One call of an intrinsic, and what it must become.
struct Case {
    /// The stage and the DXIL version to compile for.
    target: (&'static str, Version),
    declaration: String,
    definition: String,
    entry: Signature,
}

pub fn signatures(model: &Model, records: &Records, filter: &Filter) -> Signatures {
    let wanted = model.operations.iter().filter(|it| is_wanted(it, records, filter) && !filter.missing);
    let cases: Vec<_> = wanted.flat_map(|operation| cases(operation, records, filter)).collect();
    Signatures { language: Language::Llvm, text: test(&cases), entries: cases.into_iter().map(|it| it.entry).collect() }
}

pub fn action(operation: &Operation, records: &Records) -> Option<Action> {
    let cases = Some(cases(operation, records, &Filter::default())).filter(|cases| !cases.is_empty())?;
    let name = format!("{}.ll", Some(&operation.name).filter(|name| tdlens_syntax::is_identifier(name))?);
    let title = format!("Write the lit test {name}");
    let new_file = Some(NewFile { folder: "llvm/test/CodeGen/DirectX", name, text: test(&cases) });
    Some(Action { title, edits: Vec::new(), new_file })
}

/// A module has one target, so cases for several make a test that `split-file` takes apart.
fn test(cases: &[Case]) -> String {
    let parts = group_by(cases, |case| case.target);
    let is_split = parts.len() > 1;
    let (mut runs, mut modules) =
        (String::from(if is_split { "; RUN: split-file %s %t\n" } else { "" }), String::new());
    let mut declared = Vec::new();
    for part in &parts {
        let (stage, version) = part[0].target;
        let model = Version::new(version.major.saturating_add(5), version.minor);
        let name = format!("{stage}-{model}.ll");
        let file = if is_split { format!("%t/{name}") } else { "%s".to_owned() };
        _ = writeln!(
            runs,
            "; RUN: opt -S -dxil-op-lower -mtriple=dxil-pc-shadermodel{model}-{stage} {file} | FileCheck {file}"
        );
        if is_split {
            _ = write!(modules, "\n;--- {name}\n");
        }
        part.iter().for_each(|case| modules.extend(["\n", &case.definition]));
        modules.push('\n');
        for case in part {
            if !declared.contains(&&case.declaration) {
                declared.push(&case.declaration);
                modules.extend([&case.declaration, "\n"]);
            }
        }
    }
    runs + &modules
}

fn cases(operation: &Operation, records: &Records, filter: &Filter) -> Vec<Case> {
    let lowerings = operation.lowerings.iter().filter(|it| it.count() == operation.arguments.len());
    let pairs = lowerings.flat_map(|lowering| operation.overloads().into_iter().map(move |it| (lowering, it)));
    let has_type = |&(_, overload): &(&Lowering, Option<Type>)| {
        let types = || operation.types().map(|(_, ty)| operation.concrete(ty, overload));
        filter.ty.as_ref().is_none_or(|name| types().any(|ty| is_called(ty, name)))
    };
    pairs
        .filter(has_type)
        .filter_map(|(lowering, overload)| case(operation, lowering, overload, records, filter))
        .collect()
}

fn case(
    operation: &Operation,
    lowering: &Lowering,
    overload: Option<Type>,
    records: &Records,
    filter: &Filter,
) -> Option<Case> {
    let target = target(operation, overload, filter.dxil_version)?;
    let (callee, record) = (operation.declaration(overload)?, records.record(lowering.intrinsic.record));
    let intrinsic = Intrinsic::read(record)?;
    let function = instance(operation, lowering, overload, &intrinsic, records)?;

    let operands: Vec<_> =
        (0..function.parameters.len()).map(|it| operand(operation, lowering, &intrinsic, &function, it)).collect();
    let mut expected = vec![format!("i32 {}", operation.opcode)];
    for argument in 0..operation.arguments.len() {
        expected.push(match lowering.selects.get(argument) {
            // IR prints a constant with its sign.
            Some(&Select::Constant(ty, value)) => {
                format!("{} {}", ty.name(), value << (64 - ty.bits()) >> (64 - ty.bits()))
            }
            _ => operands[lowering.source(argument)?].clone(),
        });
    }
    let name = ir_name(&format!("test_{}", function.name.trim_start_matches("llvm.").replace('.', "_")));
    let parameters = commas(operands.iter().filter(|operand| operand.contains('%')));
    let (call, returned) = (
        format!("call {} @{}({})", function.result(), ir_name(&function.name), commas(&operands)),
        function.results.first(),
    );
    let body = match &function.results[..] {
        [] => format!("  {call}\n  ret void"),
        [only] => format!("  %call = {call}\n  ret {only} %call"),
        // The lowered call returns a named struct, which LLVM only lets `extractvalue` use.
        [first, ..] => {
            format!("  %call = {call}\n  %first = extractvalue {} %call, 0\n  ret {first} %first", function.result())
        }
    };
    let definition = format!(
        "; CHECK-LABEL: @{name}(\ndefine {} @{name}({parameters}) {{\nentry:\n  ; CHECK: call {} @{}({})\n{body}\n}}\n",
        returned.map_or("void".to_owned(), ToString::to_string),
        callee.result,
        ir_name(&callee.name()),
        commas(expected),
    );
    let (location, details) = (Some(records.record(operation.origin.record).location()), Default::default());
    let entry =
        Signature { record: operation.name.clone(), declaration: callee.to_string(), location, def: None, details };
    Some(Case { target, declaration: function.declaration(|_| Vec::new()), definition, entry })
}

/// A library if the overload may be in one, and else the first stage and version that it has.
fn target(operation: &Operation, overload: Option<Type>, asked: Option<Version>) -> Option<(&'static str, Version)> {
    if operation.origin.schema == Schema::Mapping {
        return Some(("library", asked.unwrap_or(FIRST_LIBRARY)));
    }
    let first = operation.periods(overload).last()?.first;
    let version = asked.or(Some(first.max(FIRST_LIBRARY)).filter(|&it| operation.stages_in(it, overload).is_some()));
    let version = version.unwrap_or(first);
    let stages: Vec<_> = operation.stages_in(version, overload)?.iter().map(|stage| stage.as_str()).collect();
    let is_allowed = |stage: &&str| {
        (stages.contains(stage) || stages.contains(&ALL_STAGES)) && (*stage != "library" || version >= FIRST_LIBRARY)
    };
    let mut candidates = ["library", "compute"].into_iter().chain(stages.iter().copied());
    Some((
        candidates.find(|stage| is_allowed(stage) && *stage != REMOVED && tdlens_syntax::is_identifier(stage))?,
        version,
    ))
}

/// The intrinsic with the types of one overload. `None` unless LLVM can hand its operands on as they are.
fn instance(
    operation: &Operation,
    lowering: &Lowering,
    overload: Option<Type>,
    intrinsic: &Intrinsic,
    records: &Records,
) -> Option<Function> {
    let mut wanted: Vec<(usize, Concrete)> = Vec::new();
    for (position, ty) in operation.types().map(|(position, ty)| (position, operation.concrete(ty, overload))) {
        let scalars = if let Type::Scalar(scalar) = ty {
            Some(vec![scalar])
        } else {
            ty.fields().filter(|_| position == Position::Result)
        };
        let scalars = scalars.or((ty == Type::Void).then(Vec::new))?.into_iter().map(|it| Concrete::named(it.name()));
        match position {
            Position::Result if scalars.len() != intrinsic.result_count => return None,
            Position::Result => wanted.extend(scalars.enumerate()),
            Position::Argument(index) => {
                wanted.extend(lowering.source(index).map(|it| it + intrinsic.result_count).into_iter().zip(scalars))
            }
        }
    }
    let needs_vector = |ty: &IrType| matches!(ty, IrType::Derived { relation: Relation::Element, .. });
    if !lowering.misfits(operation, overload).is_empty() || intrinsic.types.iter().any(needs_vector) {
        return None;
    }
    let chosen =
        |origin| wanted.iter().find(|(position, _)| intrinsic.origin(*position) == origin).map(|it| it.1.clone());
    let function = intrinsic.function(records.record(lowering.intrinsic.record), &chosen)?;
    let types: Vec<_> = function.results.iter().chain(&function.parameters).collect();
    wanted.iter().all(|(position, ty)| types.get(*position) == Some(&ty)).then_some(function)
}

/// A parameter of the test's function, named as in DXIL, or a constant where one is needed.
fn operand(
    operation: &Operation,
    lowering: &Lowering,
    intrinsic: &Intrinsic,
    function: &Function,
    index: usize,
) -> String {
    let ty = &function.parameters[index];
    let argument = (0..operation.arguments.len()).find(|&argument| lowering.source(argument) == Some(index));
    let constant = argument.and_then(|argument| operation.constant(argument));
    let is_immediate =
        intrinsic.properties.iter().any(|it| it.name == "ImmArg" && it.subject == Some(index as i64 + 1));
    if constant.is_some() || is_immediate {
        let value = constant.and_then(|it| it.allowed().next()).unwrap_or(0);
        return match ty.to_string().as_str() {
            "i1" => "i1 false".to_owned(),
            name if name.starts_with('i') => format!("{ty} {value}"),
            _ => format!("{ty} 0.000000e+00"),
        };
    }
    let row = operation.row.as_ref().filter(|row| row.arguments.len() == operation.arguments.len());
    let name = row.zip(argument).map(|(row, argument)| &row.arguments[argument].name).filter(|&name| {
        row.is_some_and(|row| row.arguments.iter().filter(|it| it.name == *name).count() == 1)
            && !matches!(&name[..], "call" | "first" | "entry")
    });
    format!("{ty} %{}", name.cloned().unwrap_or_else(|| format!("p{index}")))
}
