//! Renders findings for a terminal, with source excerpts in the style of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};
use tdlens_analysis::lint::edits_by_file;
use tdlens_families::prose::count;
use tdlens_syntax::{ColumnUnit, Diagnostic, Fix, Location, Safety, Severity, Source, Span};

use super::best_fix;
use crate::cli::report::Report;
use crate::cli::{Names, escape};

/// The most related locations to show for a finding. The rest are only counted. The other formats list them all.
const RELATED_LIMIT: usize = 8;

/// If a fix spans more lines than this, its title is shown without a patch.
const PATCH_LINES: u32 = 12;

/// An excerpt longer than this is not drawn. Such lines are generated text, and drawing them for each finding would
/// take seconds.
const EXCERPT_BYTES: u32 = 10_000;

pub fn render(report: &Report, names: &Names, renderer: &Renderer) -> String {
    let page = Page { report, names };
    report.findings.iter().map(|finding| renderer.render(&page.groups(finding)) + "\n\n").collect()
}

struct Page<'a> {
    report: &'a Report,
    names: &'a Names,
}

impl Page<'_> {
    fn groups(&self, finding: &Diagnostic) -> Vec<Group<'static>> {
        let level = match finding.severity {
            Severity::Info => Level::INFO,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut lines = finding.message.lines().map(escape::line);
        let title = level.primary_title(lines.next().unwrap_or_default()).id(finding.rule.name);
        let mut main = self.with_excerpt(Group::with_title(title), finding.location);
        main = main.elements(lines.map(|line| Level::NOTE.no_name().message(line)));

        let mut groups = vec![main];
        let line = |at: Location| (at.file, self.report.range(at).line);
        let mut shown = vec![line(finding.location)];
        for related in finding.related.iter().take(RELATED_LIMIT) {
            let (message, at) = (escape::line(&related.message), related.location);
            if !shown.contains(&line(at)) {
                shown.push(line(at));
                groups.push(self.with_excerpt(Group::with_title(Level::NOTE.secondary_title(message)), at));
            } else {
                let is_last = shown.last() == Some(&line(at));
                let place = if is_last { String::new() } else { format!(" (line {})", line(at).1) };
                let above = groups.pop().map(|group| group.element(Level::NOTE.message(message + &place)));
                groups.extend(above);
            }
        }
        if let Some(rest @ 1..) = finding.related.len().checked_sub(RELATED_LIMIT) {
            let title = format!("and {}", count(rest, "more place"));
            groups.push(Group::with_title(Level::NOTE.secondary_title(title)));
        }
        groups.extend(best_fix(finding).map(|fix| self.help(fix)));
        groups
    }

    fn with_excerpt(&self, group: Group<'static>, at: Location) -> Group<'static> {
        let source = self.report.source(at.file);
        let path = escape::line(&self.names.of(source.path()));
        let first_line = source.lines().line_span(source.lines().line(at.span.start));
        let start = Span::new(at.span.start, at.span.end.min(first_line.end).max(at.span.start));
        match [at.span, start].into_iter().find_map(|span| Some((Excerpt::of(source, span)?, span))) {
            Some((excerpt, span)) => {
                let annotation = AnnotationKind::Primary.span(excerpt.range(span));
                group.element(excerpt.into_snippet().path(path).annotation(annotation))
            }
            None => {
                let range = self.report.range(at);
                let origin = annotate_snippets::Origin::path(path);
                group.element(origin.line(range.line as usize).char_column(range.column as usize))
            }
        }
    }

    fn help(&self, fix: &Fix) -> Group<'static> {
        let flags = match fix.safety {
            Safety::Safe => " (--fix)",
            Safety::Unsafe => " (--fix --unsafe-fixes)",
            Safety::Guess => "",
        };
        let mut group = Group::with_title(Level::HELP.secondary_title(escape::line(&fix.title) + flags));
        for (file, edits) in edits_by_file(&fix.edits) {
            let source = self.report.source(file);
            let span = edits.iter().map(|edit| edit.location.span).reduce(Span::to).unwrap_or_default();
            let is_short = source.lines().line(span.end) - source.lines().line(span.start) < PATCH_LINES;
            let Some(excerpt) = Excerpt::of(source, span).filter(|_| is_short) else { continue };
            let text = |text: &str| text.split('\n').map(escape::line).collect::<Vec<_>>().join("\n");
            let patches =
                Vec::from_iter(edits.iter().map(|it| Patch::new(excerpt.range(it.location.span), text(&it.text))));
            group = group
                .element(excerpt.into_snippet().path(escape::line(&self.names.of(source.path()))).patches(patches));
        }
        group
    }
}

/// The whole lines around a span, escaped and with `\n` for every kind of line ending.
struct Excerpt<'a> {
    source: &'a Source,
    first_line: u32,
    lines: Vec<String>,
}

impl<'a> Excerpt<'a> {
    fn of(source: &'a Source, span: Span) -> Option<Excerpt<'a>> {
        let index = source.lines();
        let (first_line, last_line) = (index.line(span.start), index.line(span.end));
        let size = index.line_span(last_line).end - index.line_span(first_line).start;
        let lines = (first_line..=last_line).map(|line| escape::line(source.slice(index.line_span(line))));
        (size <= EXCERPT_BYTES).then(|| Excerpt { source, first_line, lines: lines.collect() })
    }

    fn range(&self, span: Span) -> Range<usize> {
        let offset = |offset| {
            let position = self.source.position(offset, ColumnUnit::Char);
            let (above, rest) = self.lines.split_at((position.line - self.first_line) as usize);
            let before = rest[0].chars().take(position.column as usize).map(char::len_utf8);
            above.iter().map(|line| line.len() + 1).chain(before).sum()
        };
        offset(span.start)..offset(span.end)
    }

    fn into_snippet<T: Clone>(self) -> Snippet<'static, T> {
        Snippet::source(self.lines.join("\n") + "\n").line_start(self.first_line as usize + 1)
    }
}
