//! Extracts the literal text from the regular expression of an `instregex`.

/// A run of characters that every match of one branch contains.
#[derive(Debug, PartialEq)]
pub struct Literal<'a> {
    pub text: &'a str,
    /// Whether the whole expression needs the text in order to match.
    pub is_required: bool,
    /// Whether a matching name must start with the text.
    pub is_prefix: bool,
}

pub fn literals(regex: &str) -> Vec<Literal<'_>> {
    let (bytes, mut found, mut index) = (regex.as_bytes(), Vec::new(), 0);
    let (mut depth, mut has_top_level_choice) = (0usize, false);
    let skip_to = |closer: char, from: usize| regex.get(from..).and_then(|it| it.find(closer)).map(|it| from + it + 1);
    while index < bytes.len() {
        let length = bytes[index..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
        let end = index + length;
        if length > 0 {
            // A quantifier makes the last character optional.
            let text = &regex[index..end - usize::from(matches!(bytes.get(end), Some(b'?' | b'*' | b'{')))];
            let is_prefix = matches!(&regex[..index], "" | "^");
            found.extend((!text.is_empty()).then_some(Literal { text, is_required: depth == 0, is_prefix }));
            index = end;
            continue;
        }
        match bytes[index] {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            b'|' => has_top_level_choice |= depth == 0,
            _ => {}
        }
        index = match bytes[index] {
            b'[' if regex[index..].starts_with("[[:") => skip_to(']', index).map(|inner| inner + 1),
            b'[' => skip_to(']', index + 2),
            b'{' => skip_to('}', index),
            b'\\' => Some(index + 2),
            _ => Some(index + 1),
        }
        .unwrap_or(bytes.len());
    }
    found.iter_mut().for_each(|literal| literal.is_required &= !has_top_level_choice);
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn classes_counts_and_optional_characters_are_no_text() {
        let texts = |regex| Vec::from_iter(super::literals(regex).into_iter().map(|it| (it.text, it.is_required)));
        assert_eq!(texts(r"^ADDS?[WX]r{1,2}(v4|x*)\d_p$"), [("ADD", true), ("v4", false), ("_p", true)]);
        assert_eq!(texts("A|B[[:digit:]]é["), [("A", false), ("B", false)]);
    }
}
