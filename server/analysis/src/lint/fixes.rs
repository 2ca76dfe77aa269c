//! Chooses the fixes that can be applied together, and applies their edits.

use std::collections::BTreeMap;

use tdlens_syntax::{Diagnostic, Edit, FileId, Fix, Location, Safety, Source, Span};

/// The fixes that can be applied together, each with the index of its finding. Two fixes may share an edit.
pub fn compatible_fixes(findings: &[Diagnostic], unsafe_too: bool) -> Vec<(usize, &Fix)> {
    let is_allowed = |fix: &&Fix| fix.safety == Safety::Safe || (unsafe_too && fix.safety == Safety::Unsafe);
    let mut taken = BTreeMap::new();
    let mut chosen = Vec::new();
    for (index, finding) in findings.iter().enumerate() {
        let Some(fix) = finding.fixes.iter().find(is_allowed) else { continue };
        if fix.edits.iter().all(|edit| fits(edit, &taken)) {
            taken.extend(fix.edits.iter().map(|edit| (edit.location, edit.text.as_str())));
            chosen.push((index, fix));
        }
    }
    chosen
}

/// Whether the edit conflicts with none of the `taken` edits. Adjacent edits conflict too: their order would be a
/// guess, and each of two removals could rely on the comma that the other removes.
fn fits(edit: &Edit, taken: &BTreeMap<Location, &str>) -> bool {
    let at = edit.location;
    if let Some(text) = taken.get(&at) {
        return *text == edit.text;
    }
    let neighbours = taken.range(..at).next_back().into_iter().chain(taken.range(at..).next());
    neighbours
        .map(|(other, _)| other)
        .all(|other| other.file != at.file || other.span.end < at.span.start || at.span.end < other.span.start)
}

/// Groups edits by their file, and keeps their order within each file.
pub fn edits_by_file<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> BTreeMap<FileId, Vec<&'a Edit>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    edits.into_iter().for_each(|edit| by_file.entry(edit.location.file).or_default().push(edit));
    by_file
}

/// Sorts and deduplicates the edits of one file, and converts their line endings to the file's own.
pub fn ordered_edits<'a>(source: &Source, edits: impl IntoIterator<Item = &'a Edit>) -> Vec<(Span, String)> {
    let mut ordered: Vec<_> =
        edits.into_iter().map(|edit| (edit.location.span, edit.text.replace('\n', source.line_ending()))).collect();
    ordered.sort_by_key(|(span, _)| *span);
    ordered.dedup();
    ordered
}

/// Applies the result of [`ordered_edits`]. `None` if the edits overlap or do not fit the text.
pub fn apply_edits(text: &str, edits: &[(Span, String)]) -> Option<String> {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, replacement) in edits {
        result.push_str(text.get(copied..span.start as usize)?);
        result.push_str(replacement);
        copied = span.end as usize;
    }
    result.push_str(text.get(copied..)?);
    Some(result)
}
