//! Code actions: quick fixes for findings, an action that applies all safe fixes, suppression comments, and the actions
//! with which a family generates code.

use std::collections::{BTreeMap, BTreeSet};

use tdlens_families::NewFile;
use tdlens_syntax::{Diagnostic, Edit, FileId, Fix, Location, Safety, Span, Unit};

use super::FileEdits;
use super::describe::count;
use crate::Analysis;
use crate::lint::{self, Scope};

/// The most findings that get actions of their own. Without a limit, selecting a whole file could open a menu of
/// thousands of entries.
const FINDING_LIMIT: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    QuickFix,
    FixAll,
    /// Generates new code instead of fixing a finding.
    Generate,
}

/// `findings` lists the findings that the action resolves, as indices into the slice passed to [`code_actions`].
pub struct CodeAction {
    pub title: String,
    pub kind: ActionKind,
    pub is_preferred: bool,
    pub findings: Vec<usize>,
    pub edits: Vec<FileEdits>,
    pub new_file: Option<NewFile>,
    /// Why the action cannot be taken here.
    pub obstacle: Option<String>,
}

impl CodeAction {
    fn new(title: String, kind: ActionKind, edits: Vec<FileEdits>) -> CodeAction {
        CodeAction { title, kind, edits, is_preferred: false, findings: Vec::new(), new_file: None, obstacle: None }
    }
}

pub fn code_actions(analysis: &Analysis, file: FileId, selection: Span, findings: &[Diagnostic]) -> Vec<CodeAction> {
    let unit = analysis.unit();
    let path = unit.source(file).path();
    let in_file: Vec<_> =
        (0..findings.len()).filter(|&i| unit.source(findings[i].location.file).path() == path).collect();
    let is_selected = |index: &usize| {
        let span = findings[*index].location.span;
        span.start <= selection.end && selection.start <= span.end
    };
    let selected: Vec<_> = in_file.iter().copied().filter(is_selected).take(FINDING_LIMIT).collect();
    let mut actions = Actions { unit, findings, found: Vec::new() };

    for &index in &selected {
        for (rank, fix) in findings[index].fixes.iter().enumerate() {
            let is_preferred = rank == 0 && fix.safety != Safety::Guess;
            actions.add(&fix.title, ActionKind::QuickFix, is_preferred, &[(index, fix.clone())]);
        }
    }
    let rules = BTreeSet::from_iter(selected.iter().map(|&index| findings[index].rule.name));
    for rule in rules {
        let of_rule: Vec<_> = in_file.iter().copied().filter(|&index| findings[index].rule.name == rule).collect();
        let fixes = actions.compatible(&of_rule, true);
        if fixes.len() > 1 {
            let title = format!("Fix {} of {rule} in this file", count(fixes.len(), "finding"));
            actions.add(&title, ActionKind::QuickFix, false, &fixes);
        }
    }
    for &index in &selected {
        for scope in [Scope::Statement, Scope::File] {
            let Some(fix) = lint::suppress(unit, &findings[index], scope) else { continue };
            actions.add(&fix.title, ActionKind::QuickFix, false, &[(index, fix.clone())]);
        }
    }
    let cursor = Location { file, span: Span::new(selection.start, selection.start) };
    for action in analysis.families.actions(&analysis.records, cursor) {
        let plain = CodeAction::new(action.title, ActionKind::Generate, by_file(unit, action.edits.iter()));
        actions.found.push(CodeAction { new_file: action.new_file, obstacle: action.obstacle, ..plain });
    }
    // Editors run this action on saving, so it has only the safe fixes.
    let fixes = actions.compatible(&in_file, false);
    actions.add("Apply all safe fixes in this file", ActionKind::FixAll, false, &fixes);
    actions.found
}

struct Actions<'a> {
    unit: &'a Unit,
    findings: &'a [Diagnostic],
    found: Vec<CodeAction>,
}

impl Actions<'_> {
    fn compatible(&self, indices: &[usize], unsafe_too: bool) -> Vec<(usize, Fix)> {
        let findings: Vec<_> = indices.iter().map(|&index| self.findings[index].clone()).collect();
        let chosen = lint::compatible_fixes(&findings, unsafe_too);
        chosen.into_iter().map(|(position, fix)| (indices[position], fix.clone())).collect()
    }

    fn add(&mut self, title: &str, kind: ActionKind, is_preferred: bool, fixes: &[(usize, Fix)]) {
        let edits = by_file(self.unit, fixes.iter().flat_map(|(_, fix)| &fix.edits));
        let findings = fixes.iter().map(|(index, _)| *index).collect();
        let is_duplicate = |other: &&mut CodeAction| {
            other.title == title && other.edits.iter().map(|it| &it.edits).eq(edits.iter().map(|it| &it.edits))
        };
        match self.found.iter_mut().find(is_duplicate) {
            Some(existing) => existing.findings.extend::<Vec<_>>(findings),
            None if edits.is_empty() => {}
            None => {
                self.found.push(CodeAction { is_preferred, findings, ..CodeAction::new(title.into(), kind, edits) })
            }
        }
    }
}

fn by_file<'a>(unit: &Unit, edits: impl Iterator<Item = &'a Edit>) -> Vec<FileEdits> {
    let mut files = BTreeMap::<_, (_, Vec<_>)>::new();
    for edit in edits {
        let source = unit.source(edit.location.file);
        files.entry(source.path()).or_insert((source, Vec::new())).1.push(edit);
    }
    let ordered = files.into_values().map(|(source, edits)| (source.clone(), lint::ordered_edits(source, edits)));
    ordered.map(|(source, edits)| FileEdits { source, edits }).collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    /// Reports a finding at each `old` in the source. Their fixes have the given safeties, in order.
    fn actions(source: &str, safeties: &[Safety]) -> Vec<(String, bool, String)> {
        let fixture = Fixture::new(source);
        let rule = tdlens_families::rules().next().unwrap();
        let starts = fixture.source().text().match_indices("old").map(|(start, _)| start as u32);
        let findings = starts.zip(safeties).map(|(start, &safety)| {
            let at = Location { file: fixture.file, span: Span::new(start, start + 3) };
            Diagnostic::new(rule, at, "old").with_fix(Fix::replace("Renew", safety, at, "new\n"))
        });
        let cursor = Span::new(fixture.offset, fixture.offset);
        let found = code_actions(&fixture.analysis, fixture.file, cursor, &findings.collect::<Vec<_>>());
        let plain = |text: &str| text.replace(rule.name, "RULE");
        found.iter().map(|it| (plain(&it.title), it.is_preferred, plain(&it.edits[0].applied()))).collect()
    }

    #[test]
    fn offers_the_fix_then_all_of_its_rule_then_suppressions_then_all_safe_ones() {
        let found = actions("def $0old1;\r\ndef old2; def old3;", &[Safety::Unsafe, Safety::Safe, Safety::Guess]);
        let texts: Vec<_> = found.iter().map(|(_, _, text)| text.as_str()).collect();
        assert_eq!(found[0], ("Renew".into(), true, "def new\r\n1;\r\ndef old2; def old3;".into()));
        assert_eq!(found[1].0, "Fix 2 findings of RULE in this file");
        assert_eq!(texts[1], "def new\r\n1;\r\ndef new\r\n2; def old3;");
        assert!(texts[2].starts_with("// tdlens: ignore[RULE]\r\ndef old1;"), "{}", texts[2]);
        assert!(texts[3].starts_with("// tdlens: ignore-file[RULE]\r\n"), "{}", texts[3]);
        assert_eq!(texts[4..], ["def old1;\r\ndef new\r\n2; def old3;"]);
    }

    #[test]
    fn a_guess_is_neither_preferred_nor_applied_in_bulk() {
        let found = actions("def $0old1; def old2;", &[Safety::Guess, Safety::Guess]);
        assert_eq!(found.iter().map(|(_, is_preferred, _)| *is_preferred).collect::<Vec<_>>(), [false; 3]);
    }

    #[test]
    fn away_from_findings_only_fixing_all_is_offered() {
        let found = actions("$0def old;", &[Safety::Safe]);
        assert_eq!(found, [("Apply all safe fixes in this file".into(), false, "def new\n;".into())]);
    }
}
