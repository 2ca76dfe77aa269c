//! Tells a misspelt extension from a new one.

/// The extension and feature macros that Clang 22 defines or tests.
pub fn known() -> impl Iterator<Item = &'static str> {
    include_str!("extensions.txt").lines()
}

/// The known name that an unknown one differs from by a slip. New extensions differ by more.
pub fn meant<'a>(name: &str, others: &[&'a str]) -> Option<&'a str> {
    if known().any(|it| it == name) || others.contains(&name) {
        return None;
    }
    let slips = if name.len() > 24 { 2 } else { 1 };
    let near =
        known().map(|it| it as &str).chain(others.iter().copied()).filter(|it| it.len().abs_diff(name.len()) <= slips);
    // Swapped letters are likelier than a wrong one.
    let letters = |text: &str| text.bytes().map(usize::from).sum::<usize>();
    near.map(|it| (strsim::osa_distance(name, it), letters(it) != letters(name), it))
        .min()
        .filter(|&(distance, ..)| distance <= slips)
        .map(|it| it.2)
}

/// The message for a name that neither Clang nor the table has.
pub fn unknown_extension(name: &str, of_table: &[&str]) -> Option<String> {
    let hint = meant(name, of_table).map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
    (!known().any(|it| it == name) && !of_table.contains(&name)).then(|| format!("unknown extension `{name}`{hint}"))
}
