//! Writes suppression comments.

use tdlens_families::comment_start;
use tdlens_syntax::visit::{self, Node};
use tdlens_syntax::{Diagnostic, File, Fix, Location, Safety, Span, Unit};

use super::comment::MARK;
use super::{INVALID_SUPPRESSION, UNUSED_SUPPRESSION};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Statement,
    File,
}

/// The fix that inserts a comment to silence a finding. `None` where no comment can go, and for findings about
/// suppression comments.
pub fn suppress(unit: &Unit, finding: &Diagnostic, scope: Scope) -> Option<Fix> {
    let (name, Location { file: id, span }) = (finding.rule.name, finding.location);
    let file = unit.file(id);
    if file.unreadable
        || Some(id) == unit.companion() && scope == Scope::Statement
        || [INVALID_SUPPRESSION.name, UNUSED_SUPPRESSION.name].contains(&name)
    {
        return None;
    }
    let opening = if unit.is_ir() { ";" } else { "//" };
    let (verb, place, line) = match scope {
        Scope::Statement if unit.is_ir() => ("ignore", "this call", call_line(file, span.start)),
        Scope::Statement => ("ignore", "this statement", statement_line(file, span.start)?),
        Scope::File => ("ignore-file", "this file", line_below_heading(file, opening)),
    };
    let text = file.source.slice(line).trim_start_matches('\u{feff}');
    let indent = &text[..text.len() - text.trim_start_matches([' ', '\t']).len()];
    let start = line.end - text.len() as u32;
    let at = Location { file: id, span: Span::new(start, start) };
    let comment = format!("{indent}{opening} {MARK} {verb}[{name}]\n");
    Some(Fix::replace(format!("Suppress `{name}` for {place}"), Safety::Guess, at, comment))
}

/// The first line of the innermost statement or item at the offset. `None` if that line starts inside a token, such as
/// a block comment.
fn statement_line(file: &File, offset: u32) -> Option<Span> {
    let mut nodes = visit::path_to(&file.statements, offset).into_iter();
    let statement = nodes.rfind(|node| matches!(node, Node::Statement(_) | Node::Item(_)));
    let lines = file.source.lines();
    let line = lines.line_span(lines.line(statement.map_or(offset, |node| node.span().start)));
    let mut earlier = file.active_tokens().take_while(|token| token.span.start < line.start);
    earlier.all(|token| token.span.end <= line.start).then_some(line)
}

/// The first line of an IR call, which may be wrapped over several lines.
fn call_line(file: &File, offset: u32) -> Span {
    let lines = file.source.lines();
    let is_continued = |line: &u32| {
        let text = file.source.slice(lines.line_span(*line));
        text[..comment_start(text).unwrap_or(text.len())].trim_end().ends_with([',', '('])
    };
    let own = lines.line(offset);
    lines.line_span((0..own).rev().take_while(is_continued).last().unwrap_or(own))
}

/// The line after the comment that opens the file. In LLVM that comment must stay first, so that editors see its mode
/// line.
fn line_below_heading(file: &File, opening: &str) -> Span {
    let lines = file.source.lines();
    let is_heading = |line: &u32| file.source.slice(lines.line_span(*line)).starts_with(opening);
    lines.line_span((0..lines.len() - 1).take_while(is_heading).count() as u32)
}
