//! Wording that messages share.

use std::fmt::Display;

/// "a, b and c", cut short after a few.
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

/// "a, b, c", in full.
pub fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a, b, c" on as many lines of a comment as it takes.
pub fn comment(prefix: &str, items: impl IntoIterator<Item = String>) -> String {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() < WIDTH) {
            Some(line) => line.extend([", ", &item]),
            None => lines.push(format!("{prefix}{item}")),
        }
    }
    lines.join(",\n") + "\n"
}
