//! The comments that document a statement.

use crate::{Source, Span};

/// The comment on the lines right above a statement or item, without its comment marks.
pub fn doc_comment(source: &Source, statement_start: u32) -> Option<String> {
    let index = source.lines();
    let line = index.line(statement_start);
    if !source.slice(Span::new(index.line_span(line).start, statement_start)).trim().is_empty() {
        return None;
    }
    let mut above = (0..line).rev().map(|line| source.slice(index.line_span(line)).trim()).peekable();
    let mut lines = if above.peek().is_some_and(|line| line.ends_with("*/") && !line.starts_with("//")) {
        block_comment(above)?
    } else {
        above
            .take_while(|line| line.starts_with("//"))
            .map(|line| line.trim_start_matches('/'))
            .filter(|line| !line.trim_start().starts_with("tdlens:"))
            .take_while(|line| !is_ruler(line))
            .collect()
    };
    lines.reverse();
    let lines: Vec<_> = lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

/// The lines of a block comment, last first. Returns `None` if code precedes the comment on its first line.
fn block_comment<'a>(above: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
    let mut lines = Vec::new();
    for line in above {
        let line = line.strip_suffix("*/").unwrap_or(line);
        lines.push(line.strip_prefix("/*").unwrap_or(line).trim_start_matches('*'));
        if let Some(start) = line.find("/*") {
            return (start == 0).then_some(lines);
        }
    }
    None
}

/// Whether the line is a ruler such as `//===-----===//`, which heads a section and documents no statement.
fn is_ruler(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("===") || line.starts_with("----")
}
