//! Formats the lists, counts and names that appear in messages.

use std::fmt::Display;

/// Joins the items as "a, b and c". A long list ends in "and 3 more".
pub fn list(items: &[impl Display]) -> String {
    const MOST: usize = 8;
    let mut words: Vec<String> = items.iter().take(MOST).map(ToString::to_string).collect();
    if items.len() > MOST {
        words.push(format!("{} more", items.len() - MOST));
    }
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

/// Like [`list`], with each item in backticks.
pub fn code_list(items: impl IntoIterator<Item = impl Display>) -> String {
    list(&items.into_iter().map(|item| format!("`{item}`")).collect::<Vec<_>>())
}

/// Joins all the items as "a, b, c".
pub fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The end of a message that shows one of `total` overloads.
pub fn more_overloads(total: usize) -> String {
    if total > 1 { format!(" (likewise {})", count(total - 1, "more overload")) } else { String::new() }
}

/// Joins the items as "a, b, c", wrapped into comment lines that start with `prefix`.
pub fn comment(prefix: &str, items: impl IntoIterator<Item = String>) -> String {
    wrap(prefix, items, ", ", 100)
}

/// Joins the items with `separator`, in lines of about `width` bytes that start with `prefix`. Where a line ends, the
/// line break replaces the separator's trailing space.
pub(crate) fn wrap(prefix: &str, items: impl IntoIterator<Item = String>, separator: &str, width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() < width) {
            Some(line) => line.extend([separator, item.as_str()]),
            None => lines.push(format!("{prefix}{item}")),
        }
    }
    lines.join(&format!("{}\n", separator.trim_end())) + "\n"
}

/// `wave_prefix_op` for `WavePrefixOp`, and `uav_fence` for `UAVFence`.
pub(crate) fn snake_case(name: &str) -> String {
    let (bytes, mut words) = (name.as_bytes(), String::new());
    for (index, character) in name.char_indices() {
        let (before, next) = (index.checked_sub(1).map_or(b'_', |it| bytes[it]), bytes.get(index + 1));
        // A single capital stays with the word that follows it, as in `UMax`.
        let ends_capitals =
            index > 1 && bytes[index - 2].is_ascii_uppercase() && next.is_some_and(u8::is_ascii_lowercase);
        if character.is_ascii_uppercase() && before != b'_' && (!before.is_ascii_uppercase() || ends_capitals) {
            words.push('_');
        }
        words.push(character.to_ascii_lowercase());
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_split_into_words() {
        let names =
            ["UMax", "WavePrefixOp", "CalculateLOD", "GSInstanceID", "RayQuery_Abort", "Pack4x8", "Dot2AddHalf"];
        let expected = "umax wave_prefix_op calculate_lod gs_instance_id ray_query_abort pack4x8 dot2_add_half";
        assert_eq!(names.map(super::snake_case).join(" "), expected);
    }
}
