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

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The end of a message that shows one of `total` overloads.
pub fn and_others(total: usize) -> String {
    if total > 1 { format!(" (likewise {})", count(total - 1, "more overload")) } else { String::new() }
}
