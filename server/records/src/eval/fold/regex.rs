//! Translates TableGen's regular expressions for `fancy_regex`. They are POSIX extended expressions on bytes, with
//! back-references and without escapes such as `\d`.

use std::fmt::Write;
use std::iter::Peekable;

use fancy_regex::Regex;

use crate::eval::Machine;

/// The largest count in `{m,n}`.
const MAX_REPEATS: u32 = 255;
/// What compiling a pattern costs, in evaluation steps.
const COMPILING_STEPS: usize = 2000;

type Bytes<'a> = Peekable<std::iter::Copied<std::slice::Iter<'a, u8>>>;

impl Machine<'_> {
    /// Whether the pattern is found in each text. `None` once a bad pattern has been reported.
    pub(super) fn matching(&mut self, pattern: &[u8], texts: &[&[u8]]) -> Option<Vec<bool>> {
        self.tick(COMPILING_STEPS + texts.iter().map(|text| text.len()).sum::<usize>());
        let results = compile(pattern).and_then(|regex| texts.iter().map(|text| is_match(&regex, text)).collect());
        let quoted = String::from_utf8_lossy(&pattern[..pattern.len().min(80)]);
        results.map_err(|why| self.failure(format!("cannot use the regular expression `{quoted}`: {why}"))).ok()
    }
}

fn compile(pattern: &[u8]) -> Result<Regex, &'static str> {
    Regex::new(&translate(pattern)?).map_err(|_| "it is not valid, or too large")
}

fn is_match(regex: &Regex, text: &[u8]) -> Result<bool, &'static str> {
    regex.is_match(&text.iter().copied().map(char::from).collect::<String>()).map_err(|_| "matching takes too long")
}

/// The pattern for one literal byte. Texts are matched with each byte mapped to the character of the same number.
fn literal(byte: u8) -> String {
    format!("\\x{{{byte:x}}}")
}

fn translate(pattern: &[u8]) -> Result<String, &'static str> {
    let (mut bytes, mut out) = (pattern.iter().copied().peekable(), String::from("(?s)"));
    let (mut is_branch_empty, mut can_repeat, mut previous) = (true, false, 0);
    while let Some(byte) = bytes.next() {
        let is_bound = byte == b'{' && bytes.peek().is_some_and(u8::is_ascii_digit);
        let is_repeat = is_bound || b"*+?".contains(&byte);
        if is_repeat && !can_repeat {
            return Err("there is nothing to repeat");
        }
        if is_branch_empty && (byte == b'|' || (byte == b')' && previous != b'(')) {
            return Err("an alternative is empty");
        }
        match byte {
            b'{' if is_bound => out += &bound(&mut bytes)?,
            b'[' => out += &bracket(&mut bytes)?,
            b'\\' => match bytes.next().ok_or("it ends in a backslash")? {
                group @ b'1'..=b'9' => _ = write!(out, "(?:\\{})", char::from(group)),
                escaped => out += &literal(escaped),
            },
            b'(' | b')' | b'|' | b'*' | b'+' | b'?' | b'.' | b'^' | b'$' => out.push(byte.into()),
            _ => out += &literal(byte),
        }
        is_branch_empty = b"(|".contains(&byte);
        (can_repeat, previous) = (!is_repeat && !is_branch_empty && byte != b'^', byte);
    }
    if is_branch_empty { Err("it is empty, or ends in an empty alternative") } else { Ok(out) }
}

/// Translates a repeat count, from just after its `{`.
fn bound(bytes: &mut Bytes<'_>) -> Result<String, &'static str> {
    let inside: String = std::iter::from_fn(|| bytes.next_if(|&byte| byte != b'}')).map(char::from).collect();
    bytes.next().ok_or("a `{` is not closed")?;
    let count = |text: &str| text.parse::<u32>().ok().filter(|&count| count <= MAX_REPEATS && !text.starts_with('+'));
    let is_valid = match inside.split_once(',') {
        None => count(&inside).is_some(),
        Some((least, "")) => count(least).is_some(),
        Some((least, most)) => count(least).zip(count(most)).is_some_and(|(least, most)| least <= most),
    };
    if is_valid { Ok(format!("{{{inside}}}")) } else { Err("a count of repeats is not valid") }
}

/// Translates a bracket expression, from just after its `[`. A backslash is an ordinary character here.
fn bracket(bytes: &mut Bytes<'_>) -> Result<String, &'static str> {
    const WORD: &str = "[0-9A-Za-z_]";
    const UNCLOSED: &str = "a `[` is not closed";
    let mut out = String::from(if bytes.next_if_eq(&b'^').is_some() { "[^" } else { "[" });
    let start = out.len();
    loop {
        match bytes.next().ok_or(UNCLOSED)? {
            b']' if out.len() > start => return Ok(out + "]"),
            b'[' if bytes.next_if_eq(&b':').is_some() => {
                let name: String = std::iter::from_fn(|| bytes.next_if(|&byte| byte != b':')).map(char::from).collect();
                bytes.next().and(bytes.next_if_eq(&b']')).ok_or(UNCLOSED)?;
                match &*name {
                    "<" if bytes.next_if_eq(&b']').is_some() => return Ok(format!("(?<!{WORD})(?={WORD})")),
                    ">" if bytes.next_if_eq(&b']').is_some() => return Ok(format!("(?<={WORD})(?!{WORD})")),
                    "alnum" | "alpha" | "blank" | "cntrl" | "digit" | "graph" | "lower" | "print" | "punct"
                    | "space" | "upper" | "xdigit" => _ = write!(out, "[:{name}:]"),
                    _ => return Err("a character class is unknown"),
                }
            }
            b'-' if out.len() > start && bytes.peek() != Some(&b']') => {
                let last = bytes.next().ok_or(UNCLOSED)?;
                _ = write!(out, "-{}", literal(last));
            }
            byte => out += &literal(byte),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(pattern: &str, text: &str) -> Result<bool, &'static str> {
        is_match(&compile(pattern.as_bytes())?, text.as_bytes())
    }

    #[test]
    fn patterns_mean_what_posix_says() {
        let matching =
            [("b+c", "abbc"), (r"\d", "d"), (r"(a|b)\1", "xbb"), (r"[\]", r"\"), ("[]a]", "]"), ("[a-]", "-")];
        let more = [
            ("^[[:upper:]]{2,3}$", "AB"),
            ("a{x", "a{x"),
            ("^..$", "é"),
            ("a.b", "a\nb"),
            ("()", ""),
            ("[[:<:]]b", "a b"),
        ];
        for (pattern, text) in matching.into_iter().chain(more) {
            assert_eq!(found(pattern, text), Ok(true), "{pattern}");
        }
        for (pattern, text) in [(r"\d", "1"), ("^b", "ab"), ("[^a-c]", "abc"), ("a$", "a\n"), ("a[[:>:]]", "ab")] {
            assert_eq!(found(pattern, text), Ok(false), "{pattern}");
        }
    }

    #[test]
    fn bad_patterns_are_refused() {
        for pattern in
            ["", "a|", "(|a)", "*a", "a**", "a+?", "(a", "[a", "a{2,1}", "a{256}", "[b-a]", "a\\", "[[:nope:]]"]
        {
            assert!(found(pattern, "a").is_err(), "{pattern}");
        }
    }
}
