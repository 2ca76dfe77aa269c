//! Writes tests in the style of llvm/test/CodeGen/DirectX: a function for each intrinsic and overload.

use std::fmt::Write;

use tdlens_records::Records;

use super::faults::{self, OperationErrors};
use super::listing::{is_called, is_offered, too_early, wanted};
use super::lowering::{Lowering, Select};
use super::model::{ALL_STAGES, Model, Operation, Position, REMOVED, Schema, shader_model};
use super::new_intrinsic;
use super::overload::Overload;
use super::rules;
use super::types::Type;
use crate::groups::{distinct, group_by};
use crate::intrinsic::{Concrete, Function, Intrinsic, IrType, Relation, ir_name};
use crate::prose::{code_list, commas, count};
use crate::{Action, Filter, Language, NewFile, Signature, Signatures, Version};

/// The first version with libraries, which is what most of LLVM's tests are compiled as.
const FIRST_LIBRARY: Version = Version::new(1, 3);

/// One test case: a call of an intrinsic, and the `dx.op` call that it must be lowered to.
struct Case {
    /// The stage and the DXIL version to compile for.
    target: (&'static str, Version),
    declaration: String,
    definition: String,
    entry: Signature,
    /// What `check` finds wrong with the call, as comments.
    errors: Vec<String>,
}

/// The test cases for one operation.
#[derive(Default)]
struct Outcome {
    cases: Vec<Case>,
    /// Why the operation, one of its intrinsics or one of its overloads has no case.
    obstacles: Vec<String>,
}

pub fn signatures(model: &Model, records: &Records, filter: &Filter) -> Signatures {
    let operations = wanted(model, records, filter);
    let faults = OperationErrors::find(model, records, &operations);
    let (mut all, mut notes, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
    for operation in operations {
        let Outcome { cases, obstacles } = outcome(operation, records, filter, &faults);
        let extent = if cases.is_empty() { "no test" } else { "an incomplete test" };
        notes.extend(obstacles.iter().map(|why| format!("{extent} for `{}`: {why}", operation.name)));
        faulty.extend(cases.iter().any(|case| !case.errors.is_empty()).then_some(&operation.name));
        all.extend(cases);
    }
    if filter.missing {
        notes.push("no test for an operation that the file does not define: write its record first".to_owned());
    }
    if !faulty.is_empty() {
        notes.push(format!("`tdlens check` finds errors in {}, which the test repeats", code_list(faulty)));
    }
    let text = test(&all);
    Signatures { language: Language::Llvm, text, entries: all.into_iter().map(|it| it.entry).collect(), notes }
}

pub fn action(model: &Model, operation: &Operation, records: &Records) -> Option<Action> {
    let name = format!("{}.ll", Some(&operation.name).filter(|name| tdlens_syntax::is_identifier(name))?);
    let title = format!("Write the lit test {name}");
    let faults = OperationErrors::find(model, records, &[operation]);
    let Outcome { cases, obstacles } = outcome(operation, records, &Filter::default(), &faults);
    if cases.is_empty() {
        return Some(Action::impossible(title, obstacles.join("; ")));
    }
    let new_file = Some(NewFile { folder: "llvm/test/CodeGen/DirectX", name, text: test(&cases) });
    Some(Action { title, edits: Vec::new(), new_file, obstacle: None })
}

/// Writes the test file. A module has only one target, so cases for several targets go into parts for `split-file`.
fn test(cases: &[Case]) -> String {
    let parts = group_by(cases, |case| case.target);
    let is_split = parts.len() > 1;
    let (mut runs, mut modules) =
        (String::from(if is_split { "; RUN: split-file %s %t\n" } else { "" }), String::new());
    let mut declared = Vec::new();
    for part in &parts {
        let (stage, version) = part[0].target;
        let model = shader_model(version);
        let name = format!("{stage}-{model}.ll");
        let file = if is_split { format!("%t/{name}") } else { "%s".to_owned() };
        _ = writeln!(
            runs,
            "; RUN: opt -S -dxil-op-lower -mtriple=dxil-pc-shadermodel{model}-{stage} {file} | FileCheck {file}"
        );
        if is_split {
            _ = write!(modules, "\n;--- {name}\n");
        }
        for case in part {
            modules.push('\n');
            case.errors.iter().for_each(|error| modules.extend([error, "\n"]));
            modules += &case.definition;
        }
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

fn outcome(operation: &Operation, records: &Records, filter: &Filter, faults: &OperationErrors) -> Outcome {
    let has_type = |&overload: &Overload| {
        let mut types = operation.types().map(|(_, ty)| operation.concrete(ty, overload));
        filter.ty.as_ref().is_none_or(|name| types.any(|ty| is_called(ty, name)))
    };
    let all = operation.overloads();
    let overloads: Vec<_> = all.iter().copied().filter(has_type).collect();
    let mut outcome = Outcome::default();
    if all.is_empty() {
        outcome.obstacles.push("it lists no overload".to_owned());
    } else if operation.lowerings.is_empty() && !overloads.is_empty() {
        outcome.obstacles.push(match new_intrinsic::obstacle(operation) {
            Some(why) => format!("the record names no intrinsic, and {why}"),
            None => "the record names no intrinsic for the test to call".to_owned(),
        });
    }
    // An operation's intrinsics may divide its overloads among them. So a failure is noted only for an intrinsic or an
    // overload that has no case at all.
    let (mut tested, mut failures) = (Vec::new(), Vec::new());
    for lowering in &operation.lowerings {
        for &overload in &overloads {
            match case(operation, lowering, overload, records, filter, faults) {
                Ok(case) => {
                    outcome.cases.push(case);
                    tested.push((lowering.index, overload));
                }
                Err(why) => failures.push((lowering.index, overload, why)),
            }
        }
    }
    let (partial, total): (Vec<_>, Vec<_>) =
        failures.into_iter().partition(|(intrinsic, ..)| tested.iter().any(|(other, _)| other == intrinsic));
    let lacks_case = |(_, overload, _): &(usize, Overload, String)| {
        is_offered(operation, *overload, filter) && tested.iter().all(|(_, other)| other != overload)
    };
    let by_intrinsic = group_by(total, |&(intrinsic, ..)| intrinsic).into_iter().map(|all| all[0].2.clone());
    let by_overload = group_by(partial.into_iter().filter(lacks_case), |&(_, overload, _)| overload).into_iter();
    let by_overload = by_overload.map(|all| format!("for `{}`, {}", operation.function_name(all[0].1), all[0].2));
    outcome.obstacles.extend(distinct(by_intrinsic.chain(by_overload)));
    outcome
}

fn case(
    operation: &Operation,
    lowering: &Lowering,
    overload: Overload,
    records: &Records,
    filter: &Filter,
    faults: &OperationErrors,
) -> Result<Case, String> {
    let callee = operation.declaration(overload).ok_or("it has no result type")?;
    operation.caveat(&callee).map_or(Ok(()), Err)?;
    let target = target(operation, overload, filter.dxil_version)?;
    let about_intrinsic = |why: String| format!("the intrinsic `{}` {why}", lowering.intrinsic.name);
    let intrinsic = Intrinsic::read(records.record(lowering.intrinsic.record));
    let intrinsic = intrinsic.ok_or_else(|| about_intrinsic("has an error".to_owned()))?;
    let function = instance(operation, lowering, overload, &intrinsic, records).map_err(about_intrinsic)?;

    let operands: Vec<_> =
        (0..function.parameters.len()).map(|it| operand(operation, lowering, &intrinsic, &function, it)).collect();
    let mut expected = vec![format!("i32 {}", operation.opcode.in_ir())];
    for argument in 0..operation.arguments.len() {
        expected.push(match lowering.selects.get(argument) {
            // IR prints a constant with its sign.
            Some(&Select::Constant(ty, value)) => {
                format!("{} {}", ty.name(), value << (64 - ty.bits()) >> (64 - ty.bits()))
            }
            _ => {
                let source = lowering.source(argument).and_then(|index| operands.get(index).cloned());
                source.ok_or_else(|| about_intrinsic(format!("has nothing to pass as argument {}", argument + 1)))?
            }
        });
    }
    let name = ir_name(&format!("test_{}", function.name.trim_start_matches("llvm.").replace('.', "_")));
    let parameters = commas(operands.iter().filter(|operand| operand.contains('%')));
    let call = format!("call {} @{}({})", function.result(), ir_name(&function.name), commas(&operands));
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
        function.results.first().map_or("void".to_owned(), ToString::to_string),
        callee.result,
        ir_name(&callee.name()),
        commas(expected),
    );
    let (location, details) = (Some(records.record(operation.origin.record).location()), Default::default());
    let entry = Signature {
        record: operation.name.clone(),
        function: None,
        declaration: callee.to_string(),
        location,
        def: None,
        details,
    };
    let is_on_time = operation.row.as_ref().is_some_and(|row| {
        row.has_stage_in(target.0, target.1) && row.since_of(overload).is_some_and(|since| since <= target.1)
    });
    let errors = faults.of(operation, overload).filter(|it| !(is_on_time && rules::is_about_availability(it)));
    let errors = errors.map(faults::comment).collect();
    Ok(Case { target, declaration: function.declaration(|_| Vec::new()), definition, entry, errors })
}

/// Chooses the stage and version to compile for: a library if the overload is allowed in one, and otherwise the
/// overload's first stage and version. Where the record allows more than DXIL does, the test keeps to what both allow.
fn target(
    operation: &Operation,
    overload: Overload,
    asked: Option<Version>,
) -> Result<(&'static str, Version), String> {
    if operation.origin.schema == Schema::Mapping {
        return Ok(("library", asked.unwrap_or(FIRST_LIBRARY)));
    }
    asked.and_then(|version| too_early(operation, overload, version)).map_or(Ok(()), Err)?;
    let first = operation.periods(overload).last().ok_or("LLVM emits it in no version and stage")?.first;
    let row = operation.row.as_deref();
    let valid = first.max(row.and_then(|row| row.since_of(overload)).unwrap_or(first));
    let versions = asked.map_or(vec![valid.max(FIRST_LIBRARY), valid, first], |version| vec![version]);
    let offered = versions.iter().find_map(|&version| Some((version, operation.stages_in(version, overload)?)));
    let (version, stages) = offered.ok_or_else(|| format!("the record does not offer it in DXIL {}", versions[0]))?;
    let stages: Vec<_> = stages.iter().map(|stage| stage.as_str()).collect();
    let is_allowed = |stage: &&str| {
        (stages.contains(stage) || stages.contains(&ALL_STAGES))
            && (*stage != "library" || version >= FIRST_LIBRARY)
            && ![REMOVED, ALL_STAGES].contains(stage)
            && tdlens_syntax::is_identifier(stage)
    };
    let is_valid = |stage: &&str| row.is_none_or(|row| row.has_stage_in(stage, version));
    let candidates = ["library", "compute", "pixel"].into_iter().chain(stages.iter().copied());
    let candidates: Vec<_> =
        candidates.chain(row.iter().flat_map(|row| row.stage_names())).filter(is_allowed).collect();
    let stage = candidates.iter().copied().find(is_valid).or(candidates.first().copied());
    Ok((stage.ok_or_else(|| format!("it has no stage to compile for in DXIL {version}"))?, version))
}

/// Instantiates the intrinsic with the types of one overload. The error says why LLVM cannot pass the operands on
/// unchanged, and is worded to follow the intrinsic's name.
fn instance(
    operation: &Operation,
    lowering: &Lowering,
    overload: Overload,
    intrinsic: &Intrinsic,
    records: &Records,
) -> Result<Function, String> {
    if intrinsic.types.iter().any(|ty| matches!(ty, IrType::Derived { relation: Relation::Element, .. })) {
        return Err("takes vectors, which only C++ code splits".to_owned());
    }
    if lowering.count() != operation.arguments.len() {
        let (passed, taken) = (count(lowering.count(), "argument"), operation.arguments.len());
        return Err(format!("passes {passed}, and the operation takes {taken}"));
    }
    if let Some(misfit) = lowering.misfits(operation, overload).first() {
        return Err(format!("{}, where the operation has `{}`", misfit.clause(), misfit.expected));
    }
    let mut wanted: Vec<(usize, Concrete)> = Vec::new();
    for (position, ty) in operation.types().map(|(position, ty)| (position, operation.concrete(ty, overload))) {
        let scalars = match ty {
            Type::Void => Some(Vec::new()),
            Type::Scalar(scalar) => Some(vec![scalar]),
            _ => ty.fields().filter(|it| position == Position::Result && it.len() == intrinsic.result_count),
        };
        let scalars = scalars.ok_or_else(|| format!("needs C++ code for {position}, which is `{ty}`"))?;
        let scalars = scalars.into_iter().map(|it| Concrete::named(it.name()));
        match position {
            Position::Result => wanted.extend(scalars.enumerate()),
            Position::Argument(index) => {
                wanted.extend(lowering.source(index).map(|it| it + intrinsic.result_count).into_iter().zip(scalars))
            }
        }
    }
    let chosen =
        |origin| wanted.iter().find(|(position, _)| intrinsic.origin(*position) == origin).map(|it| it.1.clone());
    let has_wanted_types = |function: &Function| {
        let types: Vec<_> = function.results.iter().chain(&function.parameters).collect();
        wanted.iter().all(|(position, ty)| types.get(*position) == Some(&ty))
    };
    let function = intrinsic.function(records.record(lowering.intrinsic.record), &chosen).filter(has_wanted_types);
    function.ok_or_else(|| format!("cannot have the types of `{}`", operation.function_name(overload)))
}

/// One operand of the intrinsic's call: a constant where one is required, and otherwise a parameter of the test's
/// function, named as in DXIL.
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
    let row = operation.row_of_same_arity();
    let name = row.zip(argument).map(|(row, argument)| &row.arguments[argument].name).filter(|&name| {
        row.is_some_and(|row| row.arguments.iter().filter(|it| it.name == *name).count() == 1)
            && !matches!(&name[..], "call" | "first" | "entry")
    });
    format!("{ty} %{}", name.cloned().unwrap_or_else(|| format!("p{index}")))
}
