//! The operands that an `AsmString` prints.

use crate::dollar::leading_name;

/// Of `{first|second}`, a printer sees only the text of its own variant.
pub fn operands<'a>(mut rest: &'a str, variants: &[i64]) -> impl Iterator<Item = &'a str> {
    let mut variant = None;
    std::iter::from_fn(move || {
        loop {
            let index = rest.bytes().position(|byte| matches!(byte, b'$' | b'\\' | b'{' | b'|' | b'}'))?;
            let (mark, after) = (rest.as_bytes()[index], &rest[index + 1..]);
            rest = after;
            match mark {
                b'\\' => rest = after.get(1..).unwrap_or(after),
                b'$' if after.starts_with('$') => rest = &after[1..],
                b'$' => {
                    let braced = after.strip_prefix('{');
                    let name = leading_name(braced.unwrap_or(after));
                    rest = braced.and_then(|inside| inside.split_once('}')).map_or(after, |(_, behind)| behind);
                    if !name.is_empty() && variant.is_none_or(|it| variants.contains(&it)) {
                        return Some(name);
                    }
                }
                b'{' => variant = Some(0),
                _ => variant = variant.filter(|_| mark == b'|').map(|it| it + 1),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_modifiers_and_other_variants_name_no_operand() {
        let text = r"op$a ${b:hex}, $$c \$d ${:comment} {${e}x|$f}|$g \{$h|$i\}";
        assert_eq!(Vec::from_iter(super::operands(text, &[0])), ["a", "b", "e", "g", "h", "i"]);
        assert_eq!(super::operands(text, &[1]).nth(2), Some("f"));
    }
}
