//! Rename. It collects the uses in every root, and then proves on each that the edit changes nothing but the name.

mod collect;
#[cfg(test)]
mod tests;
mod verify;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tdlens_records::{Options, Records, Reference, Role, TargetKind, evaluate};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::path_to;
use tdlens_syntax::{FileId, Loader, Location, Span, Unit, is_identifier};

use self::collect::Uses;
use super::FileEdits;
use super::describe::{file_name, position};
use super::resolve::{makers, name_span, nodes_at, references_at, statements};
use crate::Analysis;

/// One renaming.
struct Change<'a> {
    kind: TargetKind,
    old: &'a str,
    new: &'a str,
}

/// The error is the reason, worded for the user.
pub fn prepare_rename(analysis: &Analysis, file: FileId, offset: u32) -> Result<Span, String> {
    subject(&analysis.records, file, offset).map(|reference| unquoted(analysis.unit(), reference.location).span)
}

/// `units_including` loads every root that includes a file. They are evaluated here.
pub fn rename(
    analysis: &Analysis,
    file: FileId,
    offset: u32,
    new_name: &str,
    units_including: &dyn Fn(&Path) -> Vec<Arc<Unit>>,
    cancel: &AtomicBool,
) -> Result<Vec<FileEdits>, String> {
    let own = analysis.unit();
    let subject = subject(&analysis.records, file, offset)?;
    let start = unquoted(own, subject.location);
    let change = Change { kind: subject.target.kind, old: own.text(start), new: new_name };
    if !is_identifier(new_name) || new_name == "NAME" {
        return Err(format!("`{new_name}` cannot be a name in TableGen"));
    }
    if change.old == change.new {
        return Ok(Vec::new());
    }
    // Only one root's records are held at a time, because all of them may not fit into memory.
    let records_of = |unit: &Arc<Unit>| {
        if Arc::ptr_eq(unit, own) { Ok(analysis.records.clone()) } else { run(unit.clone(), cancel) }
    };

    let mut uses = Uses::new(own, start);
    let (mut roots, mut done) = (vec![own.clone()], 0);
    while let Some(root) = roots.get(done) {
        let records = records_of(root)?;
        for path in uses.add_root(&records, &change)? {
            for unit in units_including(&path) {
                if roots.iter().all(|known| known.source(FileId::ROOT).path() != unit.source(FileId::ROOT).path()) {
                    roots.push(unit);
                }
            }
        }
        done += 1;
    }
    let edits = uses.into_edits(&change)?;

    let (loader, edited) = (Loader::new(), verify::edited_sources(&edits));
    for root in &roots {
        let (before, after) = (records_of(root)?, run(verify::reload(&loader, root, &edited), cancel)?);
        verify::compare(&before, &after, &change, &edits).map_err(|reason| match roots.len() {
            1 => reason,
            _ => format!("{reason} (in the root {})", file_name(root.source(FileId::ROOT))),
        })?;
    }
    Ok(edits)
}

fn run(unit: Arc<Unit>, cancel: &AtomicBool) -> Result<Records, String> {
    let records = evaluate(unit, Options { references: true }, cancel);
    if cancel.load(Ordering::Relaxed) { Err("the rename was cancelled".to_owned()) } else { Ok(records) }
}

fn subject(records: &Records, file: FileId, offset: u32) -> Result<Reference<'_>, String> {
    let unit = records.unit();
    // In `def name`, where the name is a variable, the variable is meant.
    let found = references_at(records, file, offset).into_iter().min_by_key(|it| it.target.kind == TargetKind::Def);
    let Some(reference) = found else {
        let nodes = path_to(&unit.file(file).statements, offset);
        let makes_names = statements(&nodes).next().is_some_and(|statement| {
            matches!(statement.kind, StatementKind::Def(_) | StatementKind::Defm(_))
                && name_span(statement).touches(offset)
        });
        return Err(if makes_names { PASTED } else { "there is no name here that can be renamed" }.to_owned());
    };
    check_written(records, &reference).map(|()| reference)
}

const PASTED: &str = "this is only a part of names that are built by pasting, so their uses cannot be renamed with it";

/// Refuses a def whose name does not stand in the source as it is.
fn check_written(records: &Records, reference: &Reference<'_>) -> Result<(), String> {
    let (unit, target) = (records.unit(), reference.target);
    if target.kind != TargetKind::Def {
        return Ok(());
    }
    let declared = unit.text(target.declaration);
    let is_in_multiclass =
        statements(&nodes_at(unit, target.declaration)).any(|it| matches!(it.kind, StatementKind::Multiclass(_)));
    let record = target.record.map(|id| records.record(id));
    let is_whole =
        is_identifier(declared) && !is_in_multiclass && record.is_none_or(|record| record.name() == declared);
    match record {
        _ if is_whole => Ok(()),
        Some(record) if reference.role != Role::Declaration => Err(format!(
            "the name `{}` is built by pasting or from a string, at {}",
            record.name(),
            position(unit, makers(unit, record)[0])
        )),
        _ => Err(PASTED.to_owned()),
    }
}

/// The name of an argument may be written as a string.
fn unquoted(unit: &Unit, at: Location) -> Location {
    let is_quoted = unit.text(at).strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).is_some();
    if is_quoted { Location { span: Span::new(at.span.start + 1, at.span.end - 1), ..at } } else { at }
}
