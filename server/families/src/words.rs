//! Finds names in text, and normalises names so that they can be compared.

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The letters, digits and underscores that the text starts with.
pub fn leading_name(text: &str) -> &str {
    &text[..text.find(|it| !is_word_character(it)).unwrap_or(text.len())]
}

/// The name in lower case and without underscores, so that `Dot4AddI8Packed` and `dot4add_i8packed` are equal.
pub fn letters(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}
