//! Decides from the tokens before the cursor which kind of word may be written there.

use tdlens_syntax::TokenKind as T;

use crate::features::context::{Bracket, Context};

pub(super) enum Site {
    Statement,
    Item,
    Type,
    Keyword(&'static str),
    DefName,
    /// After a `#` in the name of a def. TableGen looks up no globals there.
    NamePart,
    Parent,
    FieldToSet,
    /// After `let append` or `let prepend`.
    FieldToJoin,
    Member,
    Value,
    /// Nothing can be offered, because a new name or punctuation comes next.
    Nothing,
}

impl Site {
    pub(super) fn of(context: &Context<'_>) -> Site {
        match context.brackets.last() {
            _ if context.previous() == T::Dot => Site::Member,
            Some(bracket) => in_bracket(context, bracket),
            None if context.head < context.end() => in_statement(context),
            None if context.is_in_record() => Site::Item,
            None => Site::Statement,
        }
    }
}

fn in_bracket(context: &Context<'_>, bracket: &Bracket) -> Site {
    let (previous, start) = (context.previous(), bracket.element_start());
    let is_at_start = start == context.end();
    match (context.kind(bracket.opener), context.before(bracket.opener)) {
        (T::Less, T::Bits) => Site::Nothing,
        (T::Less, T::List | T::Operator | T::RightBracket) if is_at_start => Site::Type,
        (T::Less, _) if context.holds_parameters(bracket) && is_at_start => Site::Type,
        // In a dag, a colon is followed by a `$name`.
        (T::LeftParen, _) if context.operator(bracket.opener).is_none() => match previous {
            T::Colon => Site::Nothing,
            _ if bracket.position() == 0 || awaits_value(previous) => Site::Value,
            _ => Site::Nothing,
        },
        _ if awaits_value(previous) => Site::Value,
        _ => Site::Nothing,
    }
}

fn in_statement(context: &Context<'_>) -> Site {
    let has = |kind| context.find(context.head..context.end(), kind).is_some();
    match (context.kind(context.head), context.previous()) {
        (T::Def, T::Def) => Site::DefName,
        (T::Def | T::Defm, T::Paste) => Site::NamePart,
        (T::Class | T::Def | T::Defm | T::Multiclass, T::Colon | T::Comma) => Site::Parent,
        (T::Let, T::Let | T::Comma) => Site::FieldToSet,
        (T::Let, T::Identifier) if context.is_joining(context.end() - 1) => Site::FieldToJoin,
        (_, T::Defset | T::Field) | (T::Deftype, T::Equals) => Site::Type,
        (T::Defset, _) => Site::Nothing,
        (_, previous) if awaits_value(previous) => Site::Value,
        (T::Foreach | T::Let, _) if has(T::Equals) && !context.is_in_record() => Site::Keyword("in"),
        (T::If, _) => Site::Keyword("then"),
        _ => Site::Nothing,
    }
}

fn awaits_value(previous: T) -> bool {
    use T::*;
    previous.is_opener() || matches!(previous, Assert | Colon | Comma | Dump | Ellipsis | Equals | If | Minus | Paste)
}
