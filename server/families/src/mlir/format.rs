//! Extracts the variables and keywords from an `assemblyFormat`, without parsing its structure.

use crate::words::leading_name;

/// A `$variable`, or a keyword such as `attr-dict`.
pub struct Element<'a> {
    /// The name, without the `$` of a variable.
    pub name: &'a str,
    pub is_variable: bool,
    /// Whether the element is inside `type(...)`, `functional-type(...)` or `ref(...)`. The format does not print or
    /// parse the element itself there.
    pub is_mention: bool,
}

/// The variables and keywords of a format. Literals in backticks and strings of C++ are skipped.
pub fn elements(mut rest: &str) -> Vec<Element<'_>> {
    let (mut found, mut open_directives, mut keyword) = (Vec::new(), Vec::new(), "");
    while let Some(first) = rest.chars().next() {
        let is_mention = open_directives.iter().any(|it| ["type", "functional-type", "ref"].contains(it));
        let after = &rest[first.len_utf8()..];
        let length = match first {
            '`' => after.find('`').map_or(rest.len(), |end| end + 2),
            '"' => {
                let end = after.match_indices('"').find(|&(index, _)| !after[..index].ends_with('\\'));
                end.map_or(rest.len(), |(end, _)| end + 2)
            }
            '$' => {
                let name = leading_name(after);
                found.extend((!name.is_empty()).then_some(Element { name, is_variable: true, is_mention }));
                name.len() + 1
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                keyword =
                    rest.split(|it: char| !it.is_ascii_alphanumeric() && !"_-".contains(it)).next().unwrap_or(rest);
                found.push(Element { name: keyword, is_variable: false, is_mention });
                rest = rest[keyword.len()..].trim_start();
                continue;
            }
            _ => first.len_utf8(),
        };
        match first {
            '(' => open_directives.push(keyword),
            ')' => _ = open_directives.pop(),
            _ => {}
        }
        (keyword, rest) = ("", &rest[length..]);
    }
    found
}
