//! Collects the names that a file defines and uses, from its tokens alone. They help to choose a file's root.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tdlens_syntax::{TokenKind, tokens};

/// The hash of a name. A search reads far more names than it could keep as strings.
pub(super) type Word = u64;

pub(super) fn word(name: &str) -> Word {
    FxBuildHasher.hash_one(name)
}

#[derive(Default)]
pub(super) struct Vocabulary {
    /// The classes and multiclasses that the file defines.
    pub(super) templates: FxHashSet<Word>,
    /// The `templates`, and the defs and variables that are not inside a record or a multiclass.
    pub(super) defined: FxHashSet<Word>,
    /// How often each class or multiclass is named as a parent.
    pub(super) parents: FxHashMap<Box<str>, usize>,
    /// The names that the file uses, sorted.
    pub(super) used: Box<[Word]>,
}

impl Vocabulary {
    pub(super) fn of(text: &str) -> Vocabulary {
        use TokenKind::*;
        let (mut vocabulary, mut used) = (Vocabulary::default(), FxHashSet::default());
        // The header is the part of a statement before its body. `local_from` is the depth of the outermost body.
        let (mut previous, mut header, mut local_from, mut depth) = (End, None, None, 0usize);
        for token in tokens(text).filter(|token| !token.kind.is_comment()) {
            let is_in_header = header == Some(depth);
            match token.kind {
                Class | Multiclass | Def | Defm => header = Some(depth),
                LeftBrace if is_in_header => (header, local_from, depth) = (None, local_from.or(header), depth + 1),
                Semicolon => header = None,
                Less | LeftParen | LeftBracket | LeftBrace => depth += 1,
                Greater | RightParen | RightBracket | RightBrace => {
                    depth = depth.saturating_sub(1);
                    local_from = local_from.filter(|&from| from < depth);
                }
                Identifier => {
                    let name = &text[token.span.range()];
                    match previous {
                        Class | Multiclass => _ = vocabulary.templates.insert(word(name)),
                        // `def Name<1>.value` takes its name from a class.
                        Def | Defm if text[token.span.end as usize..].trim_start().starts_with('<') => {
                            used.insert(word(name));
                        }
                        Def | Defvar if local_from.is_none() => _ = vocabulary.defined.insert(word(name)),
                        Def | Defvar | Defm => {}
                        _ => _ = used.insert(word(name)),
                    }
                    if is_in_header && matches!(previous, Colon | Comma) {
                        *vocabulary.parents.entry(name.into()).or_default() += 1;
                    }
                }
                // A generator may be told a class by its name, as in `FilterClass = "Register"`.
                StringLiteral => _ = used.insert(word(text[token.span.range()].trim_matches('"'))),
                _ => {}
            }
            previous = token.kind;
        }
        vocabulary.defined.extend(&vocabulary.templates);
        vocabulary.used = used.into_iter().collect();
        vocabulary.used.sort_unstable();
        vocabulary
    }

    pub(super) fn uses(&self, word: Word) -> bool {
        self.used.binary_search(&word).is_ok()
    }

    pub(super) fn uses_any(&self, words: &FxHashSet<Word>) -> bool {
        words.iter().any(|&word| self.uses(word))
    }
}
