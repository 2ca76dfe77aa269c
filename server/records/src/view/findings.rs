//! Turns the stored findings into diagnostics. Their final locations depend on line breaks, which an edit can change
//! without any evaluation, so they are computed on each read.

use tdlens_syntax::{Diagnostic, Location, Related, Span, Unit};

use super::hindsight;
use crate::UNKNOWN_NAME;
use crate::store::{Store, StoredDiagnostic};

/// A diagnostic that spans more lines than this is narrowed to its first line.
const MAX_LINES: u32 = 5;

pub(crate) fn diagnostics(unit: &Unit, store: &Store) -> Vec<Diagnostic> {
    let mut all = unit.diagnostics().to_vec();
    all.extend(store.findings.iter().map(|&((_, location, distinction), ref finding)| {
        let missing =
            store.missing_names.get(&(location, distinction)).filter(|_| *finding.diagnostic.rule == UNKNOWN_NAME);
        let mut diagnostic = place(unit, finding);
        if let Some((namespace, name)) = missing {
            hindsight::explain_if_defined_later(unit, store, *namespace, name, &mut diagnostic);
        }
        diagnostic
    }));
    all.extend(store.repeated_files.iter().filter_map(|&(again, first)| hindsight::included_twice(unit, first, again)));
    all.sort_by_key(|diagnostic| diagnostic.location);
    // Several culprits can lead to one message at one record.
    all.dedup_by(|a, b| (a.location, &a.message, &a.record) == (b.location, &b.message, &b.record));
    all
}

fn place(unit: &Unit, finding: &StoredDiagnostic) -> Diagnostic {
    let mut diagnostic = finding.diagnostic.clone();
    let first_line = |at: Location| (at.file, unit.source(at.file).lines().line(at.span.start));
    match finding.culprit {
        Some(culprit) if first_line(culprit) == first_line(diagnostic.location) => diagnostic.location = culprit,
        Some(location) => diagnostic.related.insert(0, Related { location, message: "while evaluating this".into() }),
        None => {}
    }
    let (Location { file, span }, lines) = (diagnostic.location, unit.source(diagnostic.location.file).lines());
    if lines.line(span.end) >= lines.line(span.start) + MAX_LINES {
        let first_line = unit.source(file).slice(span).lines().next().unwrap_or_default();
        diagnostic.location.span = Span::new(span.start, span.start + first_line.trim_end().len() as u32);
    }
    diagnostic
}
