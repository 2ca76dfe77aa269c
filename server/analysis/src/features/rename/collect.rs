//! Finds every place that a rename must edit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tdlens_records::{Records, Reference, Target, TargetKind};
use tdlens_syntax::ast::{ItemKind, StatementKind};
use tdlens_syntax::visit::{Node, statements};
use tdlens_syntax::{Location, Severity, Source, Span, TokenKind, Unit, tokens};

use super::{Change, check_written, unquoted};
use crate::features::FileEdits;
use crate::features::describe::file_name;
use crate::features::resolve::is_same;

type PathSpan = (PathBuf, Span);

#[derive(Default)]
pub(super) struct Uses {
    files: BTreeMap<PathBuf, (Arc<Source>, BTreeSet<Span>)>,
    /// The files for which the including roots have already been requested.
    searched: FxHashSet<PathBuf>,
    /// Occurrences of the old name that some root could not resolve, each with its place and the reason.
    unresolved_uses: BTreeMap<PathSpan, String>,
    /// Occurrences of the old name that some root has read without trouble. These override `unresolved_uses`.
    resolved_uses: FxHashSet<PathSpan>,
}

impl Uses {
    pub(super) fn new(unit: &Unit, start: Location) -> Uses {
        let mut uses = Uses::default();
        uses.add(unit, start);
        uses
    }

    fn add(&mut self, unit: &Unit, at: Location) {
        let source = unit.source(at.file);
        let (_, spans) = self.files.entry(source.path().into()).or_insert_with(|| (source.clone(), BTreeSet::new()));
        spans.insert(at.span);
    }

    fn has(&self, unit: &Unit, at: Location) -> bool {
        self.files.get(unit.source(at.file).path()).is_some_and(|(_, spans)| spans.contains(&at.span))
    }

    /// Adds each reference in this root that shares a target with a place collected so far. Returns the newly affected
    /// files, whose roots must be added too.
    pub(super) fn add_root(&mut self, records: &Records, change: &Change<'_>) -> Result<Vec<PathBuf>, String> {
        let unit = records.unit();
        for (_, file) in unit.files() {
            if self.files.get(file.source.path()).is_some_and(|(known, _)| known.text() != file.source.text()) {
                return Err(format!("{} changed during the rename", file_name(&file.source)));
            }
        }
        let written = |each: &Reference<'_>| unquoted(unit, each.location);
        let namesakes: Vec<_> = records.references().filter(|each| unit.text(written(each)) == change.old).collect();

        let mut targets: Vec<Target> = Vec::new();
        loop {
            let is_new = |target| !targets.iter().any(|&known| is_same(unit, known, target));
            let is_tied = |each: &&Reference<'_>| self.has(unit, written(each));
            let mut candidates = namesakes.iter().filter(|each| each.target.kind == change.kind && is_new(each.target));
            let Some(next) = candidates.find(is_tied) else { break };
            check_written(records, next)?;
            targets.push(next.target);
            for each in namesakes.iter().filter(|each| is_same(unit, each.target, next.target)) {
                self.add(unit, written(each));
            }
        }
        self.note_unresolved_uses(records, change, &targets, &namesakes);
        Ok(self.files.keys().filter(|&path| self.searched.insert(path.clone())).cloned().collect())
    }

    /// Notes the occurrences of the old name that evaluation has not seen, in inactive text or in statements with
    /// errors.
    fn note_unresolved_uses(
        &mut self,
        records: &Records,
        change: &Change<'_>,
        targets: &[Target],
        namesakes: &[Reference<'_>],
    ) {
        let unit = records.unit();
        let resolved: FxHashSet<_> = namesakes.iter().map(|each| each.location).collect();
        let errors = records.diagnostics().into_iter().filter(|each| each.severity == Severity::Error);
        let errors: Vec<_> = errors.map(|error| error.location).collect();
        let scopes: Vec<_> = targets.iter().map(|target| local_scope(unit, *target)).collect();
        for (id, file) in unit.files().filter(|(_, file)| file.source.text().contains(change.old)) {
            let words = tokens(file.source.text()).filter(|token| token.kind == TokenKind::Identifier);
            for at in words.map(|word| Location { file: id, span: word.span }).filter(|&at| unit.text(at) == change.old)
            {
                let reason = if resolved.contains(&at) {
                    None
                } else if !scopes.iter().any(|scope| scope.is_none_or(|scope| scope.covers(at))) {
                    continue;
                } else if file.inactive.iter().any(|region| region.covers(at.span)) {
                    Some("the preprocessor switches that text off")
                } else {
                    is_in_broken_text(unit, at, &errors).then_some("there is an error in that statement")
                };
                let place = (file.source.path().to_owned(), at.span);
                if let Some(reason) = reason {
                    self.unresolved_uses.insert(place, format!("{}: {reason}", unit.file_and_line(at)));
                } else {
                    self.resolved_uses.insert(place);
                }
            }
        }
    }

    pub(super) fn into_edits(self, change: &Change<'_>) -> Result<Vec<FileEdits>, String> {
        let unresolved = self.unresolved_uses.iter().find(|(place, _)| !self.resolved_uses.contains(place));
        if let Some((_, explanation)) = unresolved {
            return Err(format!("cannot tell what `{}` means at {explanation}", change.old));
        }
        let files = self.files.into_values().map(|(source, spans)| {
            if !source.is_utf8() {
                return Err(format!("{} is not UTF-8, and editing could damage it", file_name(&source)));
            }
            let edits = spans.into_iter().map(|span| (span, change.new.to_owned()));
            Ok(FileEdits { source, edits: edits.collect() })
        });
        files.collect()
    }
}

/// The statement to which a local name is confined, or `None` if the name is not local. A named argument can still
/// refer to a parameter from outside, but evaluation finds those uses.
pub(in crate::features) fn local_scope(unit: &Unit, target: Target) -> Option<Location> {
    let nodes = unit.nodes_at(target.declaration);
    let is_local = matches!(target.kind, TargetKind::Parameter | TargetKind::LoopVariable | TargetKind::Variable);
    let opens_scope = |kind: &StatementKind| !matches!(kind, StatementKind::Defset(_) | StatementKind::Let(_));
    let is_own = |node: &Node<'_>| matches!(node, Node::Statement(it) if matches!(it.kind, StatementKind::Defvar(_)));
    let around = &nodes[..nodes.len() - usize::from(nodes.last().is_some_and(is_own))];
    let scope = statements(around).find(|statement| opens_scope(&statement.kind)).filter(|_| is_local)?;
    Some(Location { span: scope.span, ..target.declaration })
}

fn is_in_broken_text(unit: &Unit, at: Location, errors: &[Location]) -> bool {
    let nodes = unit.nodes_at(at);
    let Some(statement) = statements(&nodes).next() else { return true };
    let is_broken = |node: &Node<'_>| match node {
        Node::Statement(it) => matches!(it.kind, StatementKind::Broken(_)) && it.span == statement.span,
        Node::Item(item) => matches!(item.kind, ItemKind::Broken(_)),
        _ => false,
    };
    nodes.iter().any(is_broken) || errors.iter().any(|&error| Location { span: statement.span, ..at }.covers(error))
}
