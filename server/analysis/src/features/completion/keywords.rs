//! Completes keywords, each with a snippet for the rest of its statement.

use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Feature, TokenKind};

use super::Completion;
use super::list::{Group, List};
use crate::features::{Kind, language_help};

/// A keyword, and what follows it in its snippet.
type Keyword = (&'static str, &'static str);

const ANYWHERE: &[Keyword] =
    &[("defvar", " ${1:name} = $0;"), ("assert", " ${1:condition}, \"${2:message}\";"), ("dump", " $0;")];
const STATEMENTS: &[Keyword] = &[
    ("def", ""),
    ("defm", ""),
    ("let", " $1 = $2 in {\n\t$0\n}"),
    ("foreach", " ${1:i} = $2 in {\n\t$0\n}"),
    ("if", " ${1:condition} then {\n\t$0\n}"),
];
const OUTSIDE_MULTICLASSES: &[Keyword] = &[
    ("class", " ${1:Name} {\n\t$0\n}"),
    ("multiclass", " ${1:Name} {\n\t$0\n}"),
    ("include", " \"$1\""),
    ("defset", " list<$1> ${2:name} = {\n\t$0\n}"),
    ("deftype", " ${1:Name} = $0;"),
];
pub(super) const TYPES: &[Keyword] =
    &[("bit", ""), ("bits", "<$1>"), ("int", ""), ("string", ""), ("list", "<$1>"), ("dag", ""), ("code", "")];

impl List<'_> {
    pub(super) fn statement_keywords(&mut self) {
        self.keywords(STATEMENTS);
        if !self.context.is_in_multiclass() {
            self.keywords(OUTSIDE_MULTICLASSES);
        }
        self.keywords(ANYWHERE);
        if matches!(self.context.previous(), TokenKind::RightBrace | TokenKind::Semicolon) {
            self.keywords(&[("else", "")]);
        }
    }

    pub(super) fn item_keywords(&mut self) {
        self.keywords(&[("let", ""), ("field", "")]);
        self.keywords(ANYWHERE);
    }

    pub(super) fn joinings(&mut self) {
        let context = self.context;
        for joining in Joining::ALL.into_iter().filter(|&joining| context.allows(Feature::JoiningLet(joining))) {
            self.offer(joining.word(), Group::Modifier, || {
                let documentation = Some(language_help::of_joining(joining));
                Some(Completion { documentation, ..Completion::new(joining.word(), Kind::Keyword) })
            });
        }
    }

    pub(super) fn keywords(&mut self, keywords: &[Keyword]) {
        let has_room = self.ends_line();
        for &(keyword, rest) in keywords {
            let snippet = (has_room && !rest.is_empty()).then(|| format!("{keyword}{rest}"));
            self.offer(keyword, Group::Field, || {
                Some(Completion { snippet, ..Completion::new(keyword, Kind::Keyword) })
            });
        }
    }
}
