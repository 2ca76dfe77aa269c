//! The operands that an `AsmString` prints.

use crate::dollar::leading_name;

/// Of `{first|second}`, a printer sees only the text of its own variant.
pub fn operands<'a>(text: &'a str, variants: &[i64]) -> Vec<&'a str> {
    let (mut names, mut rest, mut variant) = (Vec::new(), text, None);
    while let Some(index) = rest.find(['$', '\\', '{', '|', '}']) {
        let (mark, after) = (rest.as_bytes()[index], &rest[index + 1..]);
        rest = match mark {
            b'\\' => after.get(1..).unwrap_or(after),
            b'$' if after.starts_with('$') => &after[1..],
            b'$' => {
                let braced = after.strip_prefix('{');
                let name = leading_name(braced.unwrap_or(after));
                names.extend((!name.is_empty() && variant.is_none_or(|it| variants.contains(&it))).then_some(name));
                braced.and_then(|inside| inside.split_once('}')).map_or(after, |(_, behind)| behind)
            }
            _ => {
                variant = if mark == b'{' { Some(0) } else { variant.filter(|_| mark == b'|').map(|it| it + 1) };
                after
            }
        };
    }
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_modifiers_and_other_variants_name_no_operand() {
        let text = r"op$a ${b:hex}, $$c \$d ${:comment} {${e}x|$f}|$g \{$h|$i\}";
        assert_eq!(super::operands(text, &[0]), ["a", "b", "e", "g", "h", "i"]);
        assert_eq!(super::operands(text, &[1])[2], "f");
    }
}
