//! Comments that silence rules: `// tdlens: ignore[a, b]` and `// tdlens: ignore-file[a]`. In IR they start with `;`.
//!
//! This module reads only a unit's text and syntax. Start with `Suppressions`. `comment` parses the comments, and
//! `insert` writes new ones.

mod comment;
mod insert;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::{Diagnostic, FileId, Fix, Location, Rule, Safety, Source, Span, Unit, rule};

use super::catalog::rules;
use comment::{Comment, NamedRule};
pub use insert::{Scope, suppress};

rule! {
    /// A suppression comment is malformed or names no rule.
    ///
    /// Such a comment silences nothing. Write `// tdlens: ignore[rule]` above a statement or at the end of its first
    /// line, or `// tdlens: ignore-file[rule]` anywhere in a file. Separate rules with commas. A reason may follow.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// #define FAST
    /// // tdlens: ignore td-duplicate-macro
    /// #define FAST
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// #define FAST
    /// // tdlens: ignore[td-duplicate-macro] The build may define it too.
    /// #define FAST
    /// ```
    pub static INVALID_SUPPRESSION = "td-invalid-suppression", Warning;
}

rule! {
    /// A suppression comment silences nothing.
    ///
    /// The mistake is gone, and the comment would hide the next one. Nothing is reported for a rule that is turned off
    /// or could not run, or while the root has TableGen errors.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// // tdlens: ignore[td-duplicate-macro]
    /// #define FAST
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// #define FAST
    /// ```
    pub static UNUSED_SUPPRESSION = "td-unused-suppression", Warning;
}

/// The suppression comments of one unit, and which of them have silenced a finding. Each file's comments are parsed on
/// first use.
pub(super) struct Suppressions<'a> {
    unit: &'a Unit,
    comments: FxHashMap<FileId, Vec<Comment>>,
    /// The rule names that have silenced a finding. They are keyed by path, since a file may be included twice.
    used: FxHashSet<(&'a Path, Span)>,
}

impl<'a> Suppressions<'a> {
    pub(super) fn new(unit: &'a Unit) -> Suppressions<'a> {
        Suppressions { unit, comments: FxHashMap::default(), used: FxHashSet::default() }
    }

    pub(super) fn remove_silenced(&mut self, findings: &mut Vec<Diagnostic>) {
        let kind = |index: usize| (findings[index].location.file, findings[index].rule.name);
        let start = |index: usize| findings[index].location.span.start;
        let mut order = Vec::from_iter(0..findings.len());
        order.sort_by_key(|&index| (kind(index), start(index)));
        let mut is_silenced = vec![false; findings.len()];
        for alike in order.chunk_by(|&a, &b| kind(a) == kind(b)) {
            let Diagnostic { rule, location: Location { file, .. }, .. } = findings[alike[0]];
            // For each position in `alike`, the end of the longest run of silenced findings that starts there.
            let mut run_ends = vec![0; alike.len()];
            for comment in self.comments.entry(file).or_insert_with(|| comment::all_in(self.unit, file)) {
                let first = alike.partition_point(|&index| start(index) < comment.covers.start);
                let end = alike.partition_point(|&index| start(index) <= comment.covers.end);
                for entry in comment.entries().iter().filter(|entry| first < end && entry.matches(rule)) {
                    self.used.insert((self.unit.source(file).path(), entry.span));
                    run_ends[first] = end.max(run_ends[first]);
                }
            }
            let mut end = 0;
            for (position, &index) in alike.iter().enumerate() {
                end = run_ends[position].max(end);
                is_silenced[index] = position < end;
            }
        }
        let mut is_silenced = is_silenced.into_iter();
        findings.retain(|_| is_silenced.next() == Some(false));
    }

    /// Reports malformed comments and unused rule names. A name is unused only if `ran` holds for all its rules in that
    /// file.
    pub(super) fn review(&mut self, ran: impl Fn(&Rule, FileId) -> bool) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let mut findings = Vec::new();
        for (file, content) in self.unit.files() {
            let (source, at) = (&*content.source, |span| Location { file, span });
            let comments = self.comments.entry(file).or_insert_with(|| comment::all_in(self.unit, file));
            for comment in comments.iter().filter(|each| seen.insert((source.path(), each.span))) {
                if let Err(message) = &comment.list {
                    findings.push(Diagnostic::new(&INVALID_SUPPRESSION, at(comment.span), message));
                }
                let is_unused = |entry: &NamedRule| {
                    let could_be_used = |rule: &&Rule| rule.name != UNUSED_SUPPRESSION.name && ran(rule, file);
                    entry.selector.is_ok()
                        && !self.used.contains(&(source.path(), entry.span))
                        && rules().iter().filter(|rule| entry.matches(rule)).all(could_be_used)
                };
                for (index, entry) in comment.entries().iter().enumerate() {
                    if let Err(message) = &entry.selector {
                        findings.push(Diagnostic::new(&INVALID_SUPPRESSION, at(entry.span), message));
                    } else if is_unused(entry) {
                        let message = format!("`{}` reports nothing here", source.slice(entry.span));
                        let (removed, left) = removal(source, comment, index);
                        let fix = Fix::replace("Remove the suppression", Safety::Safe, at(removed), left);
                        findings.push(Diagnostic::new(&UNUSED_SUPPRESSION, at(entry.span), message).with_fix(fix));
                    }
                }
            }
        }
        findings
    }
}

/// The span to replace to remove one rule name, and the replacement. The name is removed with its comma. If it is the
/// only name, the whole comment is removed, and so is its line if nothing else is on it. A comment between two tokens
/// leaves a space.
fn removal(source: &Source, comment: &Comment, index: usize) -> (Span, &'static str) {
    match (comment.entries(), index) {
        ([_], _) => {}
        (entries, 0) => return (Span::new(entries[0].span.start, entries[1].span.start), ""),
        (entries, _) => return (Span::new(entries[index - 1].span.end, entries[index].span.end), ""),
    }
    let (lines, span) = (source.lines(), comment.span);
    let (start, last_line) = (lines.line_span(lines.line(span.start)).start, lines.line(span.end));
    let before = source.slice(Span::new(start, span.start)).trim_end();
    let after = source.slice(Span::new(span.end, lines.line_span(last_line).end)).trim();
    match (before, after) {
        ("", "") => (Span::new(start, lines.line_span(last_line + 1).start), ""),
        (_, "") => (Span::new(start + before.len() as u32, span.end), ""),
        _ => (span, " "),
    }
}
