//! Reads suppression comments, and works out what each covers.

use tdlens_families::{comment_start, has_dxil_calls};
use tdlens_syntax::visit::{self, Node};
use tdlens_syntax::{File, FileId, Rule, Source, Span, Token, Unit};

use crate::lint::Selector;

pub(super) const MARK: &str = "tdlens:";

pub(super) struct Comment {
    pub(super) span: Span,
    /// The comment silences findings that start in this span.
    pub(super) covers: Span,
    pub(super) list: Result<Vec<NamedRule>, String>,
}

/// One name between the brackets.
pub(super) struct NamedRule {
    pub(super) span: Span,
    pub(super) selector: Result<Selector, String>,
}

impl Comment {
    pub(super) fn entries(&self) -> &[NamedRule] {
        self.list.as_deref().unwrap_or_default()
    }
}

impl NamedRule {
    pub(super) fn matches(&self, rule: &Rule) -> bool {
        self.selector.as_ref().is_ok_and(|selector| selector.matches(rule))
    }
}

pub(super) fn all_in(unit: &Unit, id: FileId) -> Vec<Comment> {
    let (file, source) = (unit.file(id), &**unit.source(id));
    if memchr::memmem::find(source.text().as_bytes(), MARK.as_bytes()).is_none() {
        return Vec::new();
    }
    if unit.is_ir() && id == FileId::ROOT {
        return all_in_ir(source);
    }
    let (comments, code): (Vec<_>, Vec<_>) = file.active_tokens().partition(|token| token.kind.is_comment());
    let statements = Statements::of(file);
    let target = |comment: Span| statements.around(source, target_line(source, &code, comment));
    comments.into_iter().filter_map(|token| read(source, token.span, || target(token.span))).collect()
}

/// In IR a comment covers the call on its own line, or else the next instruction or `CHECK` line with a call.
fn all_in_ir(source: &Source) -> Vec<Comment> {
    let (lines, mut comments) = (source.lines(), Vec::new());
    // The lines are read from the last to the first, so that the statement below a comment is known.
    let (mut below, mut next_line) = (Span::default(), Span::default());
    for line in (0..lines.len()).rev().map(|line| lines.line_span(line)) {
        let text = source.slice(line);
        let start = comment_start(text).unwrap_or(text.len());
        let code = text[..start].trim_start_matches('\u{feff}').trim();
        next_line = if code.ends_with([',', '(']) { line.to(next_line) } else { line };
        let comment = Span::new(line.start + start as u32, line.end);
        let found = read(source, comment, || if code.is_empty() { below } else { next_line });
        if !code.is_empty() || found.is_none() && has_dxil_calls(text.as_bytes()) {
            below = next_line;
        }
        comments.extend(found);
    }
    comments
}

/// Parses a comment, or returns `None` if it is no directive. `target` gives the statement that the comment applies to.
fn read(source: &Source, span: Span, target: impl FnOnce() -> Span) -> Option<Comment> {
    let directive = directive(source.slice(span))?;
    let covers = if directive.starts_with("ignore-file") { source.span() } else { target() };
    Some(Comment { span, covers, list: list(directive, span.end - directive.len() as u32) })
}

/// The text after `tdlens:`, if the comment is a directive and does not merely mention tdlens.
fn directive(comment: &str) -> Option<&str> {
    let rest = comment.trim_start_matches(['/', '*', ';']).trim_start().strip_prefix(MARK)?.trim_start();
    let first_word = rest.split_whitespace().next()?;
    (first_word.starts_with("ignore") || first_word.contains('[')).then_some(rest)
}

/// Parses the rule names between the brackets. `start` is the offset of the directive in its file.
fn list(directive: &str, start: u32) -> Result<Vec<NamedRule>, String> {
    let malformed = || "expected `tdlens: ignore[rule]` or `tdlens: ignore-file[rule]`".to_owned();
    let (verb, rest) = directive.split_once('[').ok_or_else(malformed)?;
    let (names, _reason) = rest.split_once(']').ok_or_else(malformed)?;
    let mut offset = start as usize + verb.len() + 1;
    let mut entries = Vec::new();
    for part in names.split(',') {
        let (name, name_start) = (part.trim(), offset + part.len() - part.trim_start().len());
        if !name.is_empty() {
            let span = Span::new(name_start as u32, (name_start + name.len()) as u32);
            entries.push(NamedRule { span, selector: name.parse() });
        }
        offset += part.len() + 1;
    }
    if entries.is_empty() || !matches!(verb.trim_end(), "ignore" | "ignore-file") {
        return Err(malformed());
    }
    Ok(entries)
}

/// The line that a comment applies to: its own line if code precedes it there, or else the next line with code.
fn target_line(source: &Source, code: &[Token], comment: Span) -> u32 {
    let lines = source.lines();
    let (before, after) = code.split_at(code.partition_point(|token| token.span.start < comment.start));
    let is_trailing = before.last().is_some_and(|token| lines.line(token.span.end) == lines.line(comment.start));
    lines.line(after.first().filter(|_| !is_trailing).map_or(comment.start, |token| token.span.start))
}

/// The spans of all statements and of the items in record bodies.
struct Statements {
    by_start: Vec<Span>,
    by_end: Vec<Span>,
}

impl Statements {
    fn of(file: &File) -> Statements {
        let mut by_start = Vec::new();
        visit::walk(&file.statements, &mut |node| {
            by_start.extend(matches!(node, Node::Statement(_) | Node::Item(_)).then(|| node.span()));
            matches!(node, Node::Statement(_))
        });
        let mut by_end = by_start.clone();
        by_end.sort_by_key(|span| span.end);
        Statements { by_start, by_end }
    }

    /// The span of a line, extended by the statements that start on it. If none does, the span is extended by the
    /// innermost statement that ends on the line.
    fn around(&self, source: &Source, line: u32) -> Span {
        let line = source.lines().line_span(line);
        let later = &self.by_start[self.by_start.partition_point(|span| span.start < line.start)..];
        let starting = later.iter().copied().take_while(|span| span.start < line.end).reduce(Span::to);
        let ending = self.by_end.get(self.by_end.partition_point(|span| span.end <= line.start));
        starting.or(ending.copied().filter(|span| span.end <= line.end)).map_or(line, |span| span.to(line))
    }
}
