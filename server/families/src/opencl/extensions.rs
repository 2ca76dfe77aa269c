//! Tells a misspelt extension from a new one.

use super::definitions::Definitions;

/// The known name that `name` is probably a typo for. A new extension differs from the known names by more.
pub fn correction<'a>(name: &str, definitions: &'a Definitions, others: &[&'a str]) -> Option<&'a str> {
    if is_known(name, definitions, others) {
        return None;
    }
    let max_distance = if name.len() > 24 { 2 } else { 1 };
    let known = definitions.known_names().chain(others.iter().copied());
    let near = known.filter(|it| it.len().abs_diff(name.len()) <= max_distance);
    // Swapped letters are likelier than a wrong one.
    let letters = |text: &str| text.bytes().map(usize::from).sum::<usize>();
    let ranked = near.map(|it| (strsim::osa_distance(name, it), letters(it) != letters(name), it));
    let (distance, _, best) = ranked.min()?;
    (distance <= max_distance).then_some(best)
}

fn is_known(name: &str, definitions: &Definitions, others: &[&str]) -> bool {
    definitions.has(name) || others.contains(&name) || definitions.known_names().any(|it| it == name)
}

/// The message for a name that neither Clang nor the table has.
pub fn unknown_extension(name: &str, definitions: &Definitions, of_table: &[&str]) -> Option<String> {
    let hint = correction(name, definitions, of_table).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
    (!is_known(name, definitions, of_table)).then(|| format!("unknown extension `{name}`{hint}"))
}
