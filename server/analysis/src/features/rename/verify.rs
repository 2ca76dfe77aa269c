//! Verifies a rename: reloads a root with the edits applied, and compares its evaluation with the original's.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::{Record, Records, TargetKind, UNKNOWN_NAME, Value};
use tdlens_syntax::ast::StatementKind;
use tdlens_syntax::visit::walk_statements;
use tdlens_syntax::{FileId, Loader, Location, Resolver, Severity, Source, Unit, Unresolved};

use super::Change;
use crate::features::FileEdits;
use crate::features::describe::LINE_WIDTH;
use crate::features::values::show;

pub(super) fn edited_sources(edits: &[FileEdits]) -> Vec<Arc<Source>> {
    edits.iter().map(|file| Arc::new(Source::new(file.source.path().to_owned(), file.applied()))).collect()
}

/// Resolves each include to the same file as in the original unit.
struct SameIncludes<'a>(FxHashMap<(&'a str, &'a Path), Arc<Source>>);

impl Resolver for SameIncludes<'_> {
    fn resolve(&self, include: &str, from: &Path) -> Result<Arc<Source>, Unresolved> {
        self.0.get(&(include, from)).cloned().ok_or_else(|| format!("cannot find the include file `{include}`").into())
    }
}

pub(super) fn reload(loader: &Loader, unit: &Unit, edited: &[Arc<Source>]) -> Arc<Unit> {
    let source = |id| edited.iter().find(|it| it.path() == unit.source(id).path()).unwrap_or(unit.source(id)).clone();
    let mut includes = FxHashMap::default();
    for (_, file) in unit.files() {
        walk_statements(&file.statements, &mut |statement| {
            if let StatementKind::Include(include) = &statement.kind
                && let Some(&(_, Some(id))) = file.includes.iter().find(|(span, _)| *span == include.span)
            {
                includes.insert((&*include.path, file.source.path()), source(id));
            }
        });
    }
    loader.load(source(FileId::ROOT), unit.flags(), &SameIncludes(includes))
}

/// The records of one root before and after the edits.
pub(super) struct Comparison<'a> {
    pub(super) before: &'a Records,
    pub(super) after: &'a Records,
    pub(super) change: &'a Change<'a>,
    pub(super) edits: &'a [FileEdits],
}

impl Comparison<'_> {
    /// Checks that only the name has changed. An error says what else would change.
    pub(super) fn check(&self) -> Result<(), String> {
        self.name_is_free()?;
        self.lookups()?;
        self.errors()?;
        self.meanings()?;
        self.records()
    }

    /// The start of a location after the edits.
    fn relocated(&self, at: Location) -> (FileId, i64) {
        let source = self.before.unit().source(at.file);
        let file = self.edits.iter().find(|file| file.source.path().as_os_str() == source.path().as_os_str());
        let earlier = file.map_or(0, |file| file.edits.partition_point(|(span, _)| span.start < at.span.start));
        let growth = self.change.new.len() as i64 - self.change.old.len() as i64;
        (at.file, i64::from(at.span.start) + earlier as i64 * growth)
    }

    fn name_is_free(&self) -> Result<(), String> {
        let (records, name) = (self.before, self.change.new);
        let taken = match self.change.kind {
            TargetKind::Class => records.class(name).map(|it| it.location()),
            TargetKind::Multiclass => records.multiclass(name).map(|it| it.location()),
            TargetKind::Def => records.def(name).map(|it| it.location()),
            _ => None,
        };
        taken.map_or(Ok(()), |at| Err(format!("`{name}` is already defined at {}", records.unit().file_and_line(at))))
    }

    /// Checks that each lookup by string still finds the renamed def. `!cast<C>(NAME)` follows the new name, but a
    /// lookup that spells the old name does not.
    fn lookups(&self) -> Result<(), String> {
        let Change { old, kind: TargetKind::Def, .. } = *self.change else { return Ok(()) };
        let is_renamed = |def: Record<'_>| def.name() == self.change.new;
        let kept = self.after.lookups().filter(|&(id, _)| is_renamed(self.after.record(id)));
        let kept: FxHashSet<_> = kept.map(|(_, at)| start(at)).collect();
        let mut lookups = self.before.lookups().filter(|&(id, _)| self.before.record(id).name() == old);
        lookups.find(|&(_, at)| !kept.contains(&self.relocated(at))).map_or(Ok(()), |(_, at)| {
            let place = self.before.unit().file_and_line(at);
            Err(format!(
                "`{old}` is looked up by a string with `!cast` or `!exists` at {place}, which would miss the new name"
            ))
        })
    }

    fn errors(&self) -> Result<(), String> {
        let errors = |records: &Records| records.diagnostics().into_iter().filter(|it| it.severity == Severity::Error);
        let known: FxHashSet<_> = errors(self.before).map(|it| (it.rule.name, self.relocated(it.location))).collect();
        let Some(error) = errors(self.after).find(|it| !known.contains(&(it.rule.name, start(it.location)))) else {
            return Ok(());
        };
        let (old, place, message) = (self.change.old, self.after.unit().file_and_line(error.location), error.message);
        Err(if *error.rule == UNKNOWN_NAME && self.change.kind == TargetKind::Def {
            format!("other names are built from `{old}` by pasting, and a use at {place} would be missed: {message}")
        } else {
            format!("the new name would cause an error at {place}: {message}")
        })
    }

    /// Checks that every name still refers to the same declaration, even where no record would show the difference.
    fn meanings(&self) -> Result<(), String> {
        let (old, new) = (self.before.unit(), self.after.unit());
        let is_either = |text: &str| [self.change.old, self.change.new].contains(&text.trim_matches('"'));
        let before = self.before.references().filter(|it| is_either(old.text(it.location)));
        let before: FxHashSet<_> =
            before.map(|it| (self.relocated(it.location), self.relocated(it.target.declaration))).collect();
        let resolved: FxHashSet<_> = before.iter().map(|(place, _)| *place).collect();
        let mut after = self.after.references().filter(|it| is_either(new.text(it.location)));
        // A name that was unknown may become known, since that only fixes an error.
        let changed = after.find(|it| {
            resolved.contains(&start(it.location))
                && !before.contains(&(start(it.location), start(it.target.declaration)))
        });
        changed.map_or(Ok(()), |it| {
            let (name, here) = (new.text(it.location), new.file_and_line(it.location));
            let there = new.file_and_line(it.target.declaration);
            Err(format!("`{name}` at {here} would then mean the `{name}` of {there}"))
        })
    }

    fn records(&self) -> Result<(), String> {
        // Values are shared between records, so nearly every pair has been compared before.
        let mut known = FxHashSet::default();
        let mut others = self.after.defs();
        for def in self.before.defs() {
            let name = def.name();
            let Some(other) = others.next().filter(|other| self.is_same_text(&name, &other.name())) else {
                return Err(format!("the new name would remove or rename the record `{name}`"));
            };
            let (fields, other_fields) = (def.fields(), other.fields());
            if fields.len() != other_fields.len() {
                return Err(format!("the new name would change which fields `{name}` has"));
            }
            for (field, other) in fields.iter().zip(&other_fields) {
                if known.insert((field.value, other.value)) && !self.is_same_value(field.value, other.value) {
                    let (old, new) = (show(field.value, LINE_WIDTH), show(other.value, LINE_WIDTH));
                    return Err(format!("the new name would change `{name}.{}` from {old} to {new}", field.name));
                }
            }
        }
        others.next().map_or(Ok(()), |extra| Err(format!("the new name would add the record `{}`", extra.name())))
    }

    fn is_same_value(&self, before: Value<'_>, after: Value<'_>) -> bool {
        // An unresolved value is printed with the names in it.
        match (before.as_str(), after.as_str()) {
            _ if before.is_poison() => true,
            (Some(before), Some(after)) => self.is_same_text(&before, &after),
            _ => spelled_alike(&before.to_string(), &after.to_string(), self.change),
        }
    }

    /// Strings may change only when a def is renamed, since its name reaches them through `NAME` or `!cast<string>`.
    fn is_same_text(&self, before: &str, after: &str) -> bool {
        before == after || self.change.kind == TargetKind::Def && spelled_alike(before, after, self.change)
    }
}

fn start(at: Location) -> (FileId, i64) {
    (at.file, at.span.start.into())
}

/// Whether `after` is `before` with some occurrences of the old name replaced by the new name. The names are matched
/// without regard to case.
fn spelled_alike(before: &str, after: &str, change: &Change<'_>) -> bool {
    let (before, after) = (before.as_bytes(), after.as_bytes());
    let starts_with =
        |text: &[u8], name: &str| text.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()));
    if before == after {
        return true;
    }
    // One name may be the start of the other, so an occurrence is tried both as replaced and as kept.
    let (mut pending, mut tried) = (vec![(0, 0)], FxHashSet::default());
    while let Some((mut left, mut right)) = pending.pop() {
        loop {
            if starts_with(&before[left..], change.old) && starts_with(&after[right..], change.new) {
                if !tried.insert((left, right)) {
                    break;
                }
                pending.push((left + change.old.len(), right + change.new.len()));
            }
            match (before.get(left), after.get(right)) {
                (None, None) => return true,
                (a, b) if a == b => (left, right) = (left + 1, right + 1),
                _ => break,
            }
        }
    }
    false
}
