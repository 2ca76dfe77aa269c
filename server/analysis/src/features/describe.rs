//! Turns declarations and their doc comments into short texts for labels and hovers.

use tdlens_families::markdown;
pub(crate) use tdlens_families::prose::count;
use tdlens_records::{Class, Parameter, Record};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{Location, Source, Span, TokenKind, Unit, doc_comment, tokens};

use super::values::name_of;

/// The most characters in a label or on one line of a hover.
pub(crate) const LINE_WIDTH: usize = 100;
const DOC_LINES: usize = 40;

/// Source text on one line, without comments, and cut to the width.
pub(crate) fn excerpt(source: &Source, span: Span, width: usize) -> String {
    let text = source.slice(span);
    let (mut line, mut end) = (String::new(), 0);
    for token in tokens(text).filter(|token| !token.kind.is_comment()) {
        if token.span.start > end && !line.is_empty() {
            line.push(' ');
        }
        line += &text[token.span.range()];
        end = token.span.end;
        if line.len() > 4 * width {
            break;
        }
    }
    cut(&line, width).replace(char::is_control, " ")
}

pub(crate) fn cut(text: &str, width: usize) -> String {
    match (text.len() > width).then(|| text.char_indices().nth(width)).flatten() {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(super) fn file_name(source: &Source) -> String {
    source.path().file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ")
}

/// A template parameter as it was written.
pub(super) fn parameter(unit: &Unit, parameter: &Parameter<'_>) -> String {
    let written = unit.nodes_at(parameter.location).into_iter().find(|node| matches!(node, Node::Parameter(_)));
    excerpt(unit.source(parameter.location.file), written.map_or(parameter.location.span, Node::span), LINE_WIDTH)
}

/// Formats `Name<int a, int b = 1>`. A long list gets one line for each parameter.
pub(super) fn template(unit: &Unit, name: &str, parameters: &[Parameter<'_>]) -> String {
    let written: Vec<_> = parameters.iter().map(|each| parameter(unit, each)).collect();
    match written.join(", ") {
        none if none.is_empty() => name.to_owned(),
        short if name.len() + short.len() < LINE_WIDTH => format!("{name}<{short}>"),
        _ => format!("{name}<\n    {}>", written.join(",\n    ")),
    }
}

pub(super) fn class_names(classes: &[Class<'_>]) -> String {
    classes.iter().map(|class| class.name()).collect::<Vec<_>>().join(", ")
}

/// Formats `head : Parent, Parent`.
pub(super) fn with_parents(head: String, parents: &str) -> String {
    if parents.is_empty() { head } else { format!("{head} : {parents}") }
}

pub(crate) fn def_header(record: Record<'_>) -> String {
    if record.is_anonymous() {
        let rest = class_names(record.parents().get(1..).unwrap_or_default());
        let first = name_of(record, LINE_WIDTH);
        return format!("def : {first}{}{rest}", if rest.is_empty() { "" } else { ", " });
    }
    with_parents(format!("def {}", cut(&record.name(), LINE_WIDTH)), &class_names(&record.parents()))
}

/// The documentation of a declaration, as Markdown. It is the comment above the declaration, or else the comment after
/// it on the same line.
pub(super) fn documentation(unit: &Unit, declaration: Location) -> Option<String> {
    let nodes = unit.nodes_at(declaration);
    let owner =
        nodes.iter().rposition(|node| matches!(node, Node::Statement(_) | Node::Item(_) | Node::Parameter(_)))?;
    let (source, span) = (unit.source(declaration.file), nodes[owner].span());
    // A comment above `let ... in` or `foreach ... in` without braces is about the one statement that follows.
    let heads = nodes[..owner].iter().rev().map_while(|node| match (node, nodes[owner]) {
        (Node::Statement(outer), Node::Statement(_)) if outer.span.end == span.end => Some(outer.span.start),
        _ => None,
    });
    let above = [span.start].into_iter().chain(heads).find_map(|start| doc_comment(source, start));
    Some(prose(&above.or_else(|| trailing_comment(source, span.end))?))
}

fn trailing_comment(source: &Source, end: u32) -> Option<String> {
    let line = source.lines().line_span(source.lines().line(end));
    let rest = source.slice(Span::new(end, line.end));
    let comment = tokens(rest).find(|token| token.kind != TokenKind::Comma)?;
    let text = rest[comment.span.range()].trim_start_matches(['/', '<']).trim();
    (comment.kind == TokenKind::LineComment && !text.is_empty() && !text.starts_with("tdlens:")).then(|| text.into())
}

/// Converts a comment to Markdown. The lines of an ordinary paragraph are joined. A paragraph with indents or bullets,
/// such as a list or an example, keeps its layout.
fn prose(comment: &str) -> String {
    let mut lines: Vec<_> = comment.lines().map(|line| cut(line, 10 * LINE_WIDTH)).take(DOC_LINES + 1).collect();
    if let Some(last) = lines.get_mut(DOC_LINES) {
        *last = "…".into();
    }
    let is_laid_out = |line: &String| line.starts_with([' ', '\t', '-', '*', '|']);
    let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty()).map(|lines| {
        let text = lines.join("\n");
        if lines[1..].iter().any(is_laid_out) { markdown::fenced("text", &text) } else { markdown::escape(&text) }
    });
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
