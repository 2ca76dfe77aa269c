//! `tdlens show`: prints the records that match a query, as text or as JSON.

use std::collections::BTreeMap;
use std::mem::{self, ManuallyDrop};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::RawValue;
use tdlens_analysis::features::show::{Detail, Printer, Query};
use tdlens_analysis::project::Project;
use tdlens_records::Record;
use tdlens_syntax::Unit;

use super::args::{Show, ShowFormat};
use super::names::FileLine;
use super::{Names, Outcome, analyse, escape, existing, exit_code, included_file, output, records};

/// How many records are turned into text, on all cores, before any of them is printed.
const BATCH_SIZE: usize = 2048;
/// A `Printer` gets faster with each record that it prints, so each one is given at least this many.
const RECORDS_PER_PRINTER: usize = 128;

pub fn run(args: &Show) -> Outcome {
    let file = existing(&args.file)?;
    let names = Names::new([&args.file].into_iter().chain(&args.input.include_dirs));
    let project = ManuallyDrop::new(Project::new(args.input.overrides()));
    // A build names a root as one file with `-I`, so in that case the file is first evaluated by itself.
    let analysis = analyse(&project, &file, args.input.include_dirs.is_empty(), &names)?;
    let (records, unit) = (&analysis.records, analysis.unit());
    if records.has_errors() {
        records::print_diagnostics(records, &names);
        return Ok(exit_code(true));
    }

    let Show { classes, conditions, uses, fields, .. } = args;
    let query = Query { names: &args.names, classes, conditions, uses, fields };
    let mut found = query.select(records)?;
    if let Some(whole) = included_file(unit, &file).filter(|_| query.is_empty()) {
        found.retain(|record| {
            record.step_locations().into_iter().chain([record.statement()]).any(|at| whole.covers(at))
        });
    }
    let unknown = query.unknown_names(records);
    unknown.iter().for_each(|message| if found.is_empty() { output::error(message) } else { output::note(message) });
    if found.is_empty() && unknown.is_empty() {
        output::note("no record matches");
    }

    let new_printer = || Printer::new(records);
    match args.format {
        ShowFormat::Text => output::write(|out| {
            let (detail, mut separator) = (Detail { only: fields, shows_why: args.why, ..Detail::FULL }, "");
            for batch in found.chunks(BATCH_SIZE) {
                let texts = batch.par_iter().with_min_len(RECORDS_PER_PRINTER);
                let texts = texts.map_init(new_printer, |printer, &it| escape::lines(&printer.record(it, detail)));
                for text in texts.collect::<Vec<_>>() {
                    write!(out, "{}{text}", mem::replace(&mut separator, "\n"))?;
                }
            }
            Ok(())
        })?,
        ShowFormat::Json => {
            let objects = found.par_iter().with_min_len(RECORDS_PER_PRINTER);
            let objects = objects.map_init(new_printer, |printer, &it| object(printer, it, args, unit, &names));
            output::print(&escape::json(&objects.collect::<Vec<_>>()))?;
        }
    }
    Ok(exit_code(found.is_empty()))
}

#[derive(Serialize)]
struct JsonRecord {
    name: String,
    #[serde(flatten)]
    place: FileLine,
    classes: Vec<String>,
    fields: BTreeMap<&'static str, Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<BTreeMap<&'static str, Vec<JsonTrailStep>>>,
}

#[derive(Serialize)]
struct JsonTrailStep {
    #[serde(flatten)]
    place: FileLine,
    text: String,
}

fn object<'a>(printer: &mut Printer<'a>, record: Record<'a>, args: &Show, unit: &Unit, names: &Names) -> JsonRecord {
    let place = |at| names.file_line(unit, at);
    let wanted =
        record.values().filter(|(name, _)| args.fields.is_empty() || args.fields.iter().any(|it| it == name.as_str()));
    let raw = |json| RawValue::from_string(json).expect("the evaluator writes JSON");
    let fields = BTreeMap::from_iter(wanted.map(|(name, value)| (name.as_str(), raw(value.to_json()))));
    let own = place(printer.place(record));
    let mut steps = |field| {
        printer.why(record, field).into_iter().map(|it| JsonTrailStep { place: place(it.at), text: it.text }).collect()
    };
    let why = args.why.then(|| fields.keys().map(|&field| (field, steps(field))).collect());
    let classes = record.superclasses().iter().map(|class| class.name().to_owned()).collect();
    JsonRecord { name: record.name().into_owned(), place: own, classes, fields, why }
}
