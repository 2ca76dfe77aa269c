//! Collects the best candidates for the typed word.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_records::Record;
use tdlens_syntax::{FileId, Location, Source, Span, TokenKind};

use super::{Completion, Completions};
use crate::features::context::Context;
use crate::features::matching::{Best, Quality, quality};
use crate::features::resolve::is_word_character;

const LIMIT: usize = 200;

/// Among equally good matches, the earlier group comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Group {
    /// A value that a family suggests for this very place.
    Known,
    Local,
    Field,
    ThisFile,
    Global,
    ArgumentName,
    /// A word that may precede the expected name, such as `append` in a `let`.
    Modifier,
    /// A value that lacks the expected type, but may have a field or an element of that type.
    Receiver,
}

pub(super) struct List<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) source: &'a Source,
    pub(super) file: FileId,
    typed: Span,
    /// For each file, the offset up to which TableGen has read it when it reaches the cursor.
    visible_ends: Vec<u32>,
    best: Best<(Quality, Reverse<Option<usize>>, Group), Completion>,
    /// Names that rank first among equally good matches. A higher number ranks earlier.
    pub(super) preferred: FxHashMap<&'a str, usize>,
    /// Whether more typing may add candidates, instead of only removing some.
    pub(super) may_gain_candidates: bool,
}

impl<'a> List<'a> {
    pub(super) fn new(context: &'a Context<'a>, file: FileId, source: &'a Source, typed: Span) -> List<'a> {
        let unit = context.records.unit();
        // The analysed text may differ before or after the cursor. Adding the number of deleted bytes gives the latest
        // offset that the cursor can have in that text.
        let deleted = unit.source(file).text().len().saturating_sub(source.text().len()) as u32;
        let mut visible_ends: Vec<_> = unit.files().map(|(id, _)| if id < file { u32::MAX } else { 0 }).collect();
        let cursor = Location { file, span: Span::new(typed.start + deleted, typed.start + deleted) };
        for at in std::iter::once(cursor).chain(unit.include_chain(file)) {
            visible_ends[at.file.index()] = at.span.start;
        }
        for (id, later) in unit.files().skip(file.index() + 1) {
            if later.included_from.is_some_and(|from| from.span.start < visible_ends[from.file.index()]) {
                visible_ends[id.index()] = u32::MAX;
            }
        }
        let (best, preferred) = (Best::new(LIMIT), FxHashMap::default());
        List { context, source, file, typed, visible_ends, best, preferred, may_gain_candidates: false }
    }

    pub(super) fn offer(&mut self, name: &str, group: Group, make: impl FnOnce() -> Option<Completion>) {
        if let Some(quality) = quality(self.typed(), name) {
            self.best.offer((quality, Reverse(self.preferred.get(name).copied()), group), make);
        }
    }

    pub(super) fn typed(&self) -> &'a str {
        self.source.slice(self.typed)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.best.is_empty()
    }

    pub(super) fn finish(self) -> Completions {
        // The list must close once the typed word is a keyword. The editor learns of that only if it asks again.
        let typed = self.typed();
        let may_be_keyword = TokenKind::KEYWORDS.iter().any(|keyword| keyword.starts_with(typed));
        let incomplete = self.may_gain_candidates || may_be_keyword || self.best.has_dropped();
        let may_open_unasked = match self.context.current {
            Some(token) => matches!(token.kind, TokenKind::Operator | TokenKind::StringLiteral),
            None => self.context.previous() == TokenKind::Dot,
        };
        let mut labels = FxHashSet::default();
        let items = self.best.into_items().filter(|it| labels.insert((it.label.clone(), it.kind))).collect();
        Completions { replace: self.typed, items, incomplete, may_open_unasked }
    }

    /// TableGen knows a name only after its declaration.
    pub(super) fn is_declared(&self, at: Location) -> bool {
        at.span.start < self.visible_ends[at.file.index()]
    }

    /// Keeps the named defs that are created before the cursor. `defs` must be in order of creation.
    pub(super) fn retain_declared(&self, defs: &mut Vec<Record<'_>>) {
        defs.retain(|def| !def.is_anonymous());
        let made_at = |def: &Record<'_>| def.step_locations().last().copied().unwrap_or(def.location());
        defs.truncate(defs.partition_point(|def| self.is_declared(made_at(def))));
    }

    pub(super) fn group(&self, declaration: Location) -> Group {
        if declaration.file == self.file { Group::ThisFile } else { Group::Global }
    }

    /// The rest of the line, after the end of the word at the cursor.
    fn rest_of_line(&self) -> &str {
        let lines = self.source.lines();
        let rest = self.source.slice(Span::new(self.typed.end, lines.line_span(lines.line(self.typed.end)).end));
        rest.trim_start_matches(is_word_character).trim_start()
    }

    pub(super) fn is_followed_by<const N: usize>(&self, characters: [char; N]) -> bool {
        self.rest_of_line().starts_with(characters)
    }

    pub(super) fn ends_line(&self) -> bool {
        self.rest_of_line().is_empty()
    }
}
