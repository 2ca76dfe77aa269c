//! `tdlens signatures`: prints the functions that a DXIL, OpenCL or HLSL table declares.

use std::mem::ManuallyDrop;
use std::path::Path;

use serde::Serialize;
use tdlens_analysis::Analysis;
use tdlens_analysis::project::{Overrides, Project, normalize};
use tdlens_families::{Filter, Language, Signature, Style};
use tdlens_records::Records;
use tdlens_syntax::Unit;

use super::args::{self, SignatureFormat};
use super::{Names, Outcome, analyse, escape, existing, exit_code, included_file, output, records};

pub fn run(args: &args::Signatures) -> Outcome {
    let file = existing(&args.file)?;
    let names = Names::new([&args.file].into_iter().chain(&args.input.include_dirs));
    let overrides = Overrides { dxil_table: args.dxil_table.as_deref().map(normalize), ..args.input.overrides() };
    // Never dropped: the process ends soon, which frees memory faster than destructors do.
    let project = ManuallyDrop::new(Project::new(overrides));
    let analysis = analyse(&project, &file, false, &names)?;
    let (Analysis { records, families }, unit) = (&*analysis, analysis.unit());
    if records.has_errors() {
        records::print_diagnostics(records, &names);
        return Ok(exit_code(true));
    }

    let filter = filter(args, unit, &file)?;
    let signatures = families.signatures(records, &filter).ok_or_else(|| {
        format!("{} is no table of DXIL operations, OpenCL builtins or HLSL builtins", names.of(&file))
    })?;
    refuse_foreign_flags(args, signatures.language)?;
    let unknown = |name: &String| families.unknown_extension(name);
    args.needing.as_ref().and_then(unknown).map_or(Ok(()), Err)?;
    let switched = args.extensions.iter().map(|(name, _)| name).filter(|&name| name != "all");
    switched.filter_map(unknown).for_each(|message| output::note(&message));
    signatures.notes.iter().for_each(|note| output::note(note));
    if signatures.entries.is_empty() && signatures.notes.is_empty() {
        output::note("no signature matches");
    }
    families.filter_notes(records, &filter).iter().for_each(|note| output::note(note));
    output::print(&match args.format {
        SignatureFormat::Text | SignatureFormat::Lit | SignatureFormat::Header => escape::lines(&signatures.text),
        SignatureFormat::Json => {
            escape::json(&Vec::from_iter(signatures.entries.iter().map(|each| entry(each, records, &names))))
        }
    })?;
    Ok(exit_code(false))
}

fn filter(args: &args::Signatures, unit: &Unit, file: &Path) -> Result<Filter, String> {
    Ok(Filter {
        names: tdlens_families::Names::new(&args.names)?,
        needing: args.needing.clone(),
        ty: args.ty.clone(),
        dxil_version: args.dxil_version,
        missing: args.missing,
        cl_std: args.cl_std,
        extensions: args.extensions.clone(),
        shader_model: args.shader_model,
        within: included_file(unit, file).filter(|_| !args.missing),
        style: match args.format {
            SignatureFormat::Text | SignatureFormat::Json => Style::Declarations,
            SignatureFormat::Lit => Style::LitTest,
            SignatureFormat::Header => Style::Header,
        },
    })
}

/// Fails if a flag is meant for another language than the table's. Ignoring such a filter would make the full list look
/// like a filtered one.
fn refuse_foreign_flags(args: &args::Signatures, language: Language) -> Result<(), String> {
    let for_dxil = args.dxil_version.is_some() || args.missing || matches!(args.format, SignatureFormat::Lit);
    let for_opencl = args.cl_std.is_some()
        || !args.extensions.is_empty()
        || args.needing.is_some()
        || matches!(args.format, SignatureFormat::Header);
    let flags = [
        (Language::Llvm, for_dxil, "--dxil-version, --missing and --format lit are"),
        (Language::Opencl, for_opencl, "--cl-std, --cl-ext, --extension and --format header are"),
        (Language::Hlsl, args.shader_model.is_some(), "--shader-model is"),
    ];
    let title = |language| match language {
        Language::Llvm => "DXIL",
        Language::Opencl => "OpenCL",
        Language::Hlsl => "HLSL",
    };
    let foreign = flags.into_iter().find(|&(owner, is_given, _)| is_given && owner != language);
    let Some((owner, _, flags)) = foreign else { return Ok(()) };
    Err(format!("{flags} for {} tables, and this one is {}", title(owner), title(language)))
}

#[derive(Serialize)]
struct JsonSignature<'a> {
    record: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
    declaration: &'a str,
    file: Option<String>,
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    def: Option<String>,
    #[serde(flatten)]
    details: &'a serde_json::Map<String, serde_json::Value>,
}

fn entry<'a>(signature: &'a Signature, records: &Records, names: &Names) -> JsonSignature<'a> {
    let Signature { record, function, declaration, location, def, details } = signature;
    let (file, line) = location.map(|at| names.file_line(records.unit(), at)).map(|at| (at.file, at.line)).unzip();
    let (function, def) = (function.as_deref(), def.map(|id| records.record(id).name().into_owned()));
    JsonSignature { record, function, declaration, file, line, def, details }
}
