//! Finds the operands that an `AsmString` prints.

use crate::words::leading_name;

/// Fills `selected` with the text of one assembly variant. From each `{first|second}`, it keeps the alternative whose
/// index is `variant`.
///
/// As in LLVM, braces nest, but every `|` inside the outer pair separates two alternatives.
pub fn select_variant(text: &str, variant: i64, selected: &mut String) {
    selected.clear();
    let (mut depth, mut alternative, mut previous) = (0, 0, ' ');
    for character in text.chars() {
        let is_syntax = match character {
            '{' if depth > 0 || !matches!(previous, '$' | '\\') => {
                depth += 1;
                alternative = if depth == 1 { 0 } else { alternative };
                depth == 1
            }
            '}' if depth > 0 && previous != '\\' => {
                depth -= 1;
                depth == 0
            }
            '|' if depth > 0 => {
                alternative += 1;
                true
            }
            _ => false,
        };
        if !is_syntax && (depth == 0 || alternative == variant) {
            selected.push(character);
        }
        previous = character;
    }
}

/// The names that follow a `$` in the text of one variant.
pub fn operands(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let index = rest.find(['$', '\\'])?;
            let (is_escape, after) = (rest[index..].starts_with('\\'), &rest[index + 1..]);
            if is_escape || after.starts_with('$') {
                rest = after.get(1..).unwrap_or(after);
                continue;
            }
            rest = after;
            let name = leading_name(after.strip_prefix('{').unwrap_or(after));
            if !name.is_empty() {
                return Some(name);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    fn operands(text: &str, variant: i64) -> String {
        let mut selected = String::new();
        super::select_variant(text, variant, &mut selected);
        Vec::from_iter(super::operands(&selected)).join(" ")
    }

    #[test]
    fn escapes_modifiers_and_other_variants_name_no_operand() {
        let text = r"op$a ${b:hex}, $$c \$d ${:comment} {${e}x|$f}|$g \{$h|$i\}";
        assert_eq!(operands(text, 0), "a b e g h i");
        assert_eq!(operands(text, 1), "a b f g h i");
    }

    #[test]
    fn a_nested_brace_does_not_end_a_variant() {
        assert_eq!([0, 1].map(|variant| operands("op {$a {x} $b|{y} $c} $d", variant)), ["a b d", "c d"]);
    }
}
