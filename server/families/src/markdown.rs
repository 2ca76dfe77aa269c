//! Builds Markdown from text that users wrote, escaped so that the text cannot turn into markup.

use crate::prose;

/// Puts prose on one line, and escapes whatever would become markup, a link or HTML.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let words = one_line(text);
    let mut rest = words.trim();
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let opens_list = matches!(character, '.' | ')') && escaped.bytes().all(|byte| byte.is_ascii_digit());
        let opens_link = (character == '.' && escaped.ends_with("www")) || (character == ':' && rest.starts_with('/'));
        let opens_block = escaped.is_empty() && matches!(character, '-' | '+' | '=');
        if opens_list || opens_link || opens_block || "\\`*_[]<>#|~&$@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// A code span on one line. In a table, use [`cell_code`].
pub fn code(text: &str) -> String {
    let text = one_line(text);
    let ticks = "`".repeat(longest_backtick_run(&text) + 1);
    let padding = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A code span for a table cell, which a bare `|` would end.
pub fn cell_code(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// A fenced block whose fence is longer than any in the text. The result does not end in a line break.
pub fn fenced(language: &str, text: &str) -> String {
    let fence = "`".repeat((longest_backtick_run(text) + 1).max(3));
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches(['\r', '\n']))
}

/// Splits Markdown into parts, each with whether it is a fenced block. A fenced block includes its fences.
pub fn split_at_fences(markdown: &str) -> Vec<(&str, bool)> {
    let (mut parts, mut start, mut end, mut fence) = (Vec::new(), 0, 0, None);
    for line in markdown.split_inclusive('\n') {
        let rest = line.trim_start_matches('`');
        let ticks = line.len() - rest.len();
        let boundary = match fence {
            None if ticks >= 3 && !rest.contains('`') => Some(end),
            Some(opening) if ticks >= opening && rest.trim_end().is_empty() => Some(end + line.len()),
            _ => None,
        };
        if let Some(boundary) = boundary {
            parts.push((&markdown[start..boundary], fence.is_some()));
            (start, fence) = (boundary, fence.xor(Some(ticks)));
        }
        end += line.len();
    }
    parts.push((&markdown[start..], false));
    parts
}

/// A table whose cells are already Markdown. Rows that would not fit in a hover are replaced by their count.
pub fn table(titles: Vec<String>, rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    const MAX_ROWS: usize = 32;
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let hidden = rows.len().saturating_sub(MAX_ROWS);
    let rule = format!("|{}", "---|".repeat(titles.len()));
    let lines: Vec<String> = [line(titles), rule].into_iter().chain(rows.take(MAX_ROWS).map(line)).collect();
    let rest = if hidden > 0 { format!("\n\nand {}", prose::count(hidden, "more row")) } else { String::new() };
    lines.join("\n") + &rest
}

fn one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(char::is_control, " ")
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_cannot_become_markup() {
        assert_eq!(escape("Returns a * b (rounded), or -1."), "Returns a \\* b (rounded), or -1.");
        assert_eq!(escape("![x](y) <b>"), "!\\[x\\](y) \\<b\\>");
        assert_eq!(escape("    1. one\n# two"), "1\\. one \\# two");
        assert_eq!(escape("- scheme://www.name"), "\\- scheme\\://www\\.name");
    }

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("a_b"), "`a_b`");
        assert_eq!(code("`a``\nb"), "``` `a`` b ```");
        assert_eq!(cell_code("a|b"), "`a\\|b`");
        assert_eq!(fenced("llvm", "x\n```\n"), "````llvm\nx\n```\n````");
    }
}
