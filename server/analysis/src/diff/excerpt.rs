//! Shortens two long lines to the parts in which they differ.

use std::ops::Range;

use similar::DiffTag;

use super::{NEW, OLD};
use crate::align::align;
use crate::features::describe::cut;

/// How many words and punctuation characters are kept on each side of a difference.
const CONTEXT: usize = 10;
/// A longer word is split, so that a difference in its middle can be shown.
const LONGEST_WORD: usize = 40;

/// Returns both texts unchanged if they fit the width. Otherwise replaces their long equal runs with `…`.
pub(super) fn differing_parts(texts: [&str; 2], width: usize) -> [String; 2] {
    if texts.iter().all(|text| text.chars().nth(width).is_none()) {
        return texts.map(String::from);
    }
    let words = texts.map(words);
    let hunks = align(&words[OLD], &words[NEW]);
    let mut excerpts = [String::new(), String::new()];
    for (index, hunk) in hunks.iter().enumerate() {
        let (tag, old, new) = hunk.as_tag_tuple();
        let leading = if index == 0 { 0 } else { CONTEXT };
        let trailing = if index + 1 == hunks.len() { 0 } else { CONTEXT };
        let is_elided = tag == DiffTag::Equal && hunks.len() > 1 && old.len() > leading + trailing + CONTEXT / 2;
        for (side, Range { start, end }) in [(OLD, old), (NEW, new)] {
            let run = &words[side][start..end];
            excerpts[side] += &match is_elided {
                true => format!("{}…{}", run[..leading].concat(), run[run.len() - trailing..].concat()),
                false => run.concat(),
            };
        }
    }
    excerpts.map(|text| cut(&text, 4 * width))
}

/// Splits a text into words. A word is a run of letters, digits, `_` and `$`, or any other single character.
fn words(text: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let word = rest.chars().take(LONGEST_WORD).take_while(|&character| is_in_word(character));
        let (word, after) = rest.split_at(word.map(char::len_utf8).sum::<usize>().max(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_difference_keeps_its_surroundings() {
        let old = Vec::from_iter((0..100).map(|number| format!("w{number}"))).join(" ");
        let new = old.replace("w30 ", "").replace("w70", "é");
        let expected = [
            "…w25 w26 w27 w28 w29 w30 w31 w32 w33 w34 w35 …w65 w66 w67 w68 w69 w70 w71 w72 w73 w74 w75…",
            "…w25 w26 w27 w28 w29 w31 w32 w33 w34 w35 …w65 w66 w67 w68 w69 é w71 w72 w73 w74 w75…",
        ];
        assert_eq!(differing_parts([&old, &new], 100), expected);
        assert_eq!(differing_parts(["a b", "a c"], 100), ["a b", "a c"]);
    }
}
