//! Rename. Start with [`rename`]. `collect.rs` finds the uses of the name in every root that the rename can affect.
//! `verify.rs` then evaluates those roots with the edits applied, and refuses the rename if more than the name would
//! change.

mod collect;
#[cfg(test)]
mod tests;
mod verify;

use tdlens_records::{Records, Reference, Role, Target, TargetKind, Until};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::{path_to, statements};
use tdlens_syntax::{FileId, Loader, Location, Span, Unit, is_identifier};

use self::collect::Uses;
pub(super) use self::collect::local_scope;
use super::FileEdits;
use super::describe::file_name;
use super::resolve::{def_name_span, makers, references_at};
use super::search_extent::{RootEvaluator, SearchExtent, UnitsIncluding};
use crate::Analysis;
use crate::project::Search;

/// The kind of thing being renamed, with its old and its new name.
struct Change<'a> {
    kind: TargetKind,
    old: &'a str,
    new: &'a str,
}

/// The span of the name to rename. An error tells the user why the name cannot be renamed.
pub fn prepare_rename(analysis: &Analysis, file: FileId, offset: u32) -> Result<Span, String> {
    let reference = reference_to_rename(&analysis.records, file, offset)?;
    Ok(unquoted(analysis.unit(), reference.location).span)
}

pub fn rename(
    analysis: &Analysis,
    file: FileId,
    offset: u32,
    new_name: &str,
    units_including: UnitsIncluding<'_>,
    search: &Search<'_>,
) -> Result<Vec<FileEdits>, String> {
    let own = analysis.unit();
    let reference = reference_to_rename(&analysis.records, file, offset)?;
    let start = unquoted(own, reference.location);
    let change = Change { kind: reference.target.kind, old: own.text(start), new: new_name };
    if !is_identifier(new_name) || new_name == "NAME" {
        return Err(format!("`{new_name}` cannot be a name in TableGen"));
    }
    if change.old == change.new {
        return Ok(Vec::new());
    }
    let is_lexical = is_lexical(own, reference.target);
    let evaluator = || RootEvaluator::new(&analysis.records, search.cancel);
    let (mut before, mut after) = (evaluator(), evaluator());

    let mut uses = Uses::new(own, start);
    let (mut roots, mut done) = (vec![own.clone()], 0);
    let (mut read, mut to_verify) = (Vec::<SearchExtent>::new(), Vec::new());
    while let Some(root) = roots.get(done).cloned() {
        if done > 0 {
            (search.progress)(done, roots.len() + if is_lexical { to_verify.len() } else { roots.len() });
        }
        done += 1;
        // `!repr` turns names into strings, so a rename can change its result.
        let extent = SearchExtent::of(&root, &[change.old], &[change.new, "!repr"]);
        if is_lexical && read.iter().any(|other| extent.adds_nothing_to(other)) {
            continue;
        }
        let records = before.run(&root, extent.stops(is_lexical))?;
        for path in uses.add_root(&records, &change)? {
            let mut found = units_including(&path);
            found.retain(|unit| roots.iter().all(|known| known.root_path() != unit.root_path()));
            // Roots with neighbouring paths share the longest evaluated prefix.
            found.sort_by(|a, b| a.root_path().cmp(b.root_path()));
            roots.extend(found);
        }
        to_verify.extend((!is_lexical || extent.may_interfere).then_some(root));
        read.push(extent);
    }
    let edits = uses.into_edits(&change)?;

    let (loader, edited) = (Loader::new(), verify::edited_sources(&edits));
    for (index, root) in to_verify.iter().enumerate() {
        if index > 0 {
            (search.progress)(done + index, done + to_verify.len());
        }
        let renamed = verify::reload(&loader, root, &edited);
        let (before, after) = (before.run(root, [Until::End])?, after.run(&renamed, [Until::End])?);
        let comparison = verify::Comparison { before: &before, after: &after, change: &change, edits: &edits };
        comparison.check().map_err(|reason| match roots.len() {
            1 => reason,
            _ => format!("{reason} (in the root {})", file_name(root.source(FileId::ROOT))),
        })?;
    }
    Ok(edits)
}

/// Whether each use of the name is resolved as soon as it is read. Fields and loop variables are bound later, and defs
/// and globals share their namespace with pasted names. Renaming any of these can affect any statement.
pub(super) fn is_lexical(unit: &Unit, target: Target) -> bool {
    match target.kind {
        TargetKind::Class | TargetKind::Multiclass | TargetKind::TypeAlias | TargetKind::Parameter => true,
        TargetKind::Variable => local_scope(unit, target).is_some(),
        TargetKind::Def | TargetKind::Field | TargetKind::LoopVariable | TargetKind::Defset => false,
    }
}

fn reference_to_rename(records: &Records, file: FileId, offset: u32) -> Result<Reference<'_>, String> {
    let unit = records.unit();
    // In `def name`, where the name is a variable, the variable is meant.
    let found = references_at(records, file, offset).into_iter().min_by_key(|it| it.target.kind == TargetKind::Def);
    let Some(reference) = found else {
        let nodes = path_to(&unit.file(file).statements, offset);
        let def_name = statements(&nodes).next().and_then(def_name_span);
        let makes_names = def_name.is_some_and(|name| name.touches(offset));
        return Err(if makes_names { PASTED } else { "there is no name here that can be renamed" }.to_owned());
    };
    check_written(records, &reference).map(|()| reference)
}

const PASTED: &str = "this is only a part of names that are built by pasting, so their uses cannot be renamed with it";

/// Refuses a def whose full name is not written literally in the source.
fn check_written(records: &Records, reference: &Reference<'_>) -> Result<(), String> {
    let (unit, target) = (records.unit(), reference.target);
    if target.kind != TargetKind::Def {
        return Ok(());
    }
    let declared = unit.text(target.declaration);
    let is_in_multiclass =
        statements(&unit.nodes_at(target.declaration)).any(|it| matches!(it.kind, StatementKind::Multiclass(_)));
    let record = target.record.map(|id| records.record(id));
    let is_whole =
        is_identifier(declared) && !is_in_multiclass && record.is_none_or(|record| record.name() == declared);
    match record {
        _ if is_whole => Ok(()),
        Some(record) if reference.role != Role::Declaration => Err(format!(
            "the name `{}` is built by pasting or from a string, at {}",
            record.name(),
            unit.file_and_line(makers(unit, record)[0])
        )),
        _ => Err(PASTED.to_owned()),
    }
}

/// Strips the quotes, because the name of an argument may be written as a string.
fn unquoted(unit: &Unit, at: Location) -> Location {
    let is_quoted = unit.text(at).strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).is_some();
    if is_quoted { Location { span: Span::new(at.span.start + 1, at.span.end - 1), ..at } } else { at }
}
