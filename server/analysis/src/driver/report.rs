//! Merges the findings of an unfinished evaluation with the older findings that it has not reached yet.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_families::FamilyModels;
use tdlens_records::{Evaluator, UNKNOWN_NAME};
use tdlens_syntax::{Diagnostic, FileId, Location, NEWER_SYNTAX, Related, Unit};

use super::Mapping;
use crate::lint::{self, Policy};

/// Diagnostics, with the unit that their locations refer to.
#[derive(Clone)]
pub(super) struct Report {
    pub(super) unit: Arc<Unit>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// Relocates the older findings to the text of `unit`. Drops their fixes, and the findings whose text was deleted.
    pub(super) fn relocated(older: Option<&Report>, unit: &Arc<Unit>) -> Report {
        let Some(older) = older else { return Report { unit: unit.clone(), diagnostics: Vec::new() } };
        let mut files: FxHashMap<FileId, Option<(FileId, Mapping)>> = FxHashMap::default();
        let mut relocate = |at: Location| {
            let source = older.unit.source(at.file);
            let counterpart = files.entry(at.file).or_insert_with(|| {
                let file =
                    if Some(at.file) == older.unit.companion() { unit.companion() } else { unit.find(source.path()) }?;
                Some((file, Mapping::new(source.clone(), unit.source(file).clone())))
            });
            let (file, mapping) = counterpart.as_ref()?;
            Some(Location { file: *file, span: mapping.surviving(at.span)? })
        };
        let diagnostics = older.diagnostics.iter().filter_map(|old| {
            let location = relocate(old.location)?;
            let relocate_note = |note: &Related| Some(Related { location: relocate(note.location)?, ..note.clone() });
            let related = old.related.iter().filter_map(relocate_note).collect();
            Some(Diagnostic { location, related, fixes: Vec::new(), ..old.clone() })
        });
        Report { unit: unit.clone(), diagnostics: diagnostics.collect() }
    }

    /// Replaces the findings in the text that the evaluator has passed with its new diagnostics. The findings of rules
    /// that need the whole root stay until those rules run again.
    pub(super) fn updated(&self, evaluator: &Evaluator, policy: &Policy) -> Report {
        let is_passed = |at: Location| at.span.start < evaluator.reached(at.file);
        // An error in a multiclass or class comes from the statement that uses it, which is a related location.
        let is_judged = |old: &Diagnostic| {
            // Unknown operators are the one kind of newer syntax that only evaluation reports.
            tdlens_syntax::rules().any(|rule| rule.name == old.rule.name && *rule != NEWER_SYNTAX)
                || is_passed(old.location) && old.related.iter().all(|related| is_passed(related.location))
        };
        let (older, whole_root): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().cloned().partition(|old| lint::is_tablegen_rule(old.rule));

        let mut diagnostics = evaluator.diagnostics();
        // An unfinished evaluation cannot know that a name is defined later, so the older finding, whose message can
        // say so, is kept.
        let is_ahead = |old: &&Diagnostic| *old.rule == UNKNOWN_NAME && !is_judged(old);
        let awaited: FxHashSet<_> = older.iter().filter(is_ahead).map(|old| old.location).collect();
        diagnostics.retain(|new| *new.rule != UNKNOWN_NAME || !awaited.contains(&new.location));
        let found: FxHashSet<_> = diagnostics.iter().map(|new| (new.rule.name, new.location)).collect();
        let is_kept = |old: &Diagnostic| !is_judged(old) && !found.contains(&(old.rule.name, old.location));
        diagnostics.extend(older.into_iter().filter(is_kept));
        FamilyModels::supersede(&mut diagnostics, &whole_root);
        diagnostics.extend(whole_root);
        Report { unit: self.unit.clone(), diagnostics: lint::filter(&self.unit, diagnostics, policy) }
    }

    /// What the user sees of the findings. It is comparable only between reports of one unit.
    pub(super) fn appearance(&self) -> FxHashSet<(&str, Location, &str)> {
        self.diagnostics.iter().map(|each| (each.rule.name, each.location, each.message.as_str())).collect()
    }
}
