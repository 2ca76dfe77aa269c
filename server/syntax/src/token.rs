//! The words and punctuation of TableGen.

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Why llvm-tblgen would reject the token.
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// A string that runs to the end of its line, or a comment or code block that runs to the end of the text.
    Unterminated,
    InvalidEscape,
    OutOfRange,
    /// `$` or `!` with no name after it.
    Nameless,
}

macro_rules! token_kinds {
    (keywords { $($keyword:ident = $word:literal,)* } punctuation { $($mark:ident = $spelling:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TokenKind {
            Identifier,
            /// Decimal, with its sign, or hexadecimal.
            Integer,
            BinaryInteger,
            StringLiteral,
            /// `[{ ... }]`.
            CodeLiteral,
            /// `$name`.
            DagName,
            /// `!name`.
            Operator,
            /// `#ifdef` and the like, without the name of the macro.
            Directive,
            LineComment,
            BlockComment,
            /// Text that is no token.
            Unknown,
            /// The end of the text. [`tokens`](crate::tokens) does not yield it.
            End,
            $($keyword,)*
            $($mark,)*
        }

        impl TokenKind {
            pub const KEYWORDS: &[&str] = &[$($word,)*];

            pub(crate) fn of_word(word: &str) -> TokenKind {
                match word {
                    $($word => TokenKind::$keyword,)*
                    _ => TokenKind::Identifier,
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(TokenKind::$keyword)|*)
            }

            /// The text of a keyword or a punctuation mark.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(TokenKind::$keyword => Some($word),)*
                    $(TokenKind::$mark => Some($spelling),)*
                    _ => None,
                }
            }
        }
    };
}

token_kinds! {
    keywords {
        Assert = "assert",
        Bit = "bit",
        Bits = "bits",
        Class = "class",
        Code = "code",
        Dag = "dag",
        Def = "def",
        Defm = "defm",
        Defset = "defset",
        Deftype = "deftype",
        Defvar = "defvar",
        Dump = "dump",
        Else = "else",
        False = "false",
        Field = "field",
        Foreach = "foreach",
        If = "if",
        In = "in",
        Include = "include",
        Int = "int",
        Let = "let",
        List = "list",
        Multiclass = "multiclass",
        String = "string",
        Then = "then",
        True = "true",
    }
    punctuation {
        Colon = ":",
        Comma = ",",
        Dot = ".",
        Ellipsis = "...",
        Equals = "=",
        Greater = ">",
        LeftBrace = "{",
        LeftBracket = "[",
        LeftParen = "(",
        Less = "<",
        Minus = "-",
        Paste = "#",
        Question = "?",
        RightBrace = "}",
        RightBracket = "]",
        RightParen = ")",
        Semicolon = ";",
    }
}

impl TokenKind {
    pub fn is_comment(self) -> bool {
        matches!(self, TokenKind::LineComment | TokenKind::BlockComment)
    }

    pub fn is_opener(self) -> bool {
        matches!(self, TokenKind::LeftBrace | TokenKind::LeftBracket | TokenKind::LeftParen | TokenKind::Less)
    }

    pub fn is_closer(self) -> bool {
        matches!(self, TokenKind::RightBrace | TokenKind::RightBracket | TokenKind::RightParen | TokenKind::Greater)
    }
}

/// The value of an integer token, or `None` if it is out of range. Values from 2^63 on wrap.
pub(crate) fn integer_value(text: &str) -> Option<i64> {
    let unsigned = match text.as_bytes() {
        [b'-', ..] => return text.parse().ok(),
        [b'0', b'x', ..] => u64::from_str_radix(&text[2..], 16),
        [b'0', b'b', ..] => u64::from_str_radix(&text[2..], 2),
        _ => text.parse(),
    };
    unsigned.ok().map(u64::cast_signed)
}

/// What a backslash and this character stand for in a string.
pub(crate) fn escaped(character: u8) -> Option<char> {
    match character {
        b'\\' | b'\'' | b'"' => Some(character.into()),
        b't' => Some('\t'),
        b'n' => Some('\n'),
        _ => None,
    }
}

/// The value of a string token that has no flaw.
pub(crate) fn string_value(quoted: &str) -> String {
    String::from_utf8_lossy(&string_bytes(quoted.as_bytes())).into_owned()
}

pub(crate) fn string_bytes(quoted: &[u8]) -> Vec<u8> {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut value = Vec::with_capacity(rest.len());
    while let Some(backslash) = rest.iter().position(|&byte| byte == b'\\') {
        value.extend(&rest[..backslash]);
        value.extend(escaped(rest[backslash + 1]).map(|character| character as u8));
        rest = &rest[backslash + 2..];
    }
    value.extend(rest);
    value
}
