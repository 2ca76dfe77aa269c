//! Words each syntax error, and chooses the span to report it at.

use super::{Checker, Fault, Problem};
use crate::TokenKind::*;
use crate::{Diagnostic, FileId, Fix, Flaw, INPUT_TOO_LARGE, Location, SYNTAX_ERROR, Safety, Span, limits};

/// llvm-tblgen reports missing text at the next token. An error spans at most this many lines to reach that token.
const LONGEST_GAP: u32 = 5;

impl Checker<'_> {
    /// `is_at_end` means that the token at the fault is itself fine, and belongs to whatever follows the broken text.
    pub(super) fn report(&mut self, fault: Fault, is_at_end: bool) {
        if !self.should_report(fault.at) {
            return;
        }
        let token = self.tokens[fault.at].span;
        let diagnostic = match (fault.problem, self.flaw_message(fault.at)) {
            (Problem::TooDeep, _) => {
                let message = format!("this is nested more than {} levels deep", limits::NESTING);
                Diagnostic::new(&INPUT_TOO_LARGE, locate(token), message)
            }
            (_, Some(message)) => error(token, message),
            (Problem::Invalid(message), _) => error(token, message),
            (Problem::Expected(what), _) => self.expected(what, fault.at, is_at_end),
            (Problem::Missing(kind), _) => {
                let spelling = kind.spelling().unwrap_or_default();
                let diagnostic = self.expected(&format!("`{spelling}`"), fault.at, is_at_end);
                if kind == Semicolon && is_at_end {
                    let end = self.tokens[fault.at - 1].span.end;
                    diagnostic.with_fix(Fix::replace("Insert `;`", Safety::Guess, locate(Span::new(end, end)), ";"))
                } else {
                    diagnostic
                }
            }
        };
        self.found.diagnostics.push(diagnostic);
    }

    pub(super) fn report_unclosed(&mut self, owner: usize, opener: usize, noticed_at: usize) {
        if self.should_report(opener) && self.last_trusted >= noticed_at {
            let opener = self.tokens[opener].span;
            let line = self.source.lines().line(opener.start) + 1;
            let what = format!("`}}` to close the `{}` on line {line}", self.text(owner));
            let diagnostic = self.expected(&what, noticed_at, true);
            let (lines, last) = (self.source.lines(), self.tokens[self.at - 1].span);
            let is_near = lines.line(diagnostic.location.span.start) <= lines.line(last.end) + LONGEST_GAP;
            self.found.diagnostics.push(match is_near {
                true => diagnostic.with_related(locate(opener), "this `{` is not closed"),
                false if last == opener => error(opener, format!("expected {what}")),
                false => error(last, format!("expected {what}, whose indented lines end here"))
                    .with_related(locate(opener), "this `{` is not closed"),
            });
        }
    }

    /// Reports a `;` or `}` where a statement should start.
    pub(super) fn report_stray(&mut self, index: usize) {
        if !self.should_report(index) {
            return;
        }
        let span = self.tokens[index].span;
        let diagnostic = if self.kind_at(index) == RightBrace {
            error(span, "expected a statement, found a `}` that closes nothing")
        } else {
            let reason = match [2, 1].map(|back| index.checked_sub(back).map(|index| self.kind_at(index))) {
                [_, Some(RightBrace)] => ", which must not follow a closing `}`",
                [Some(Include), _] => ", which must not follow an `include`",
                _ => "",
            };
            let fix = Fix::replace("Remove `;`", Safety::Safe, locate(span), "");
            error(span, format!("expected a statement, found `;`{reason}")).with_fix(fix)
        };
        self.found.diagnostics.push(diagnostic);
    }

    pub(super) fn report_stray_opener(&mut self, span: Span) {
        let opener = self.source.slice(span);
        let fix = Fix::replace(format!("Remove `{opener}`"), Safety::Guess, locate(span), "");
        let message = format!("expected a keyword or a name, found a `{opener}` that is not closed");
        let place = self.found.diagnostics.partition_point(|it| it.location.span.start < span.start);
        self.found.diagnostics.insert(place, error(span, message).with_fix(fix));
    }

    /// One error past the limit is kept, so that the loader can say that there are more.
    fn should_report(&self, index: usize) -> bool {
        index <= self.last_trusted && self.found.diagnostics.len() <= limits::ERRORS_PER_FILE
    }

    fn expected(&self, what: &str, index: usize, is_at_end: bool) -> Diagnostic {
        let message = format!("expected {what}, found {}", self.describe(index));
        let found = self.tokens[index];
        if !is_at_end || index == 0 || !(found.starts_line || found.kind == End) {
            return error(found.span, message);
        }
        // Report the error on the unfinished line, and not on the good line after it.
        let (lines, last) = (self.source.lines(), self.tokens[index - 1].span);
        let (first_line, found_line) = (lines.line(last.start), lines.line(found.span.start));
        if found_line - first_line > LONGEST_GAP {
            error(found.span, message).with_related(locate(last), "the text before it ends here")
        } else if found_line > lines.line(last.end) + 1 {
            error(last.to(lines.line_span(found_line - 1)), message)
        } else {
            error(last, message)
        }
    }

    fn describe(&self, index: usize) -> std::string::String {
        let text = self.text(index);
        match self.kind_at(index) {
            End if text.is_empty() => "the end of the file".into(),
            StringLiteral => "a string".into(),
            CodeLiteral => "a code block".into(),
            kind if kind.is_keyword() => format!("the keyword `{text}`"),
            Unknown if !text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'`') => {
                format!("the character U+{:04X}", text.chars().next().map_or(0, u32::from))
            }
            _ if text.len() > 60 => format!("`{}...`", &text[..57]),
            _ => format!("`{text}`"),
        }
    }

    /// The message for a token that is wrong in itself, whatever was expected in its place.
    fn flaw_message(&self, index: usize) -> Option<&'static str> {
        let token = self.tokens[index];
        Some(match (token.flaw, self.text(index).as_bytes()) {
            (Some(Flaw::Unterminated), [b'"', ..]) => "expected `\"` to end the string before the end of the line",
            (Some(Flaw::Unterminated), [b'/', ..]) => "expected `*/` to end this comment; comments nest",
            (Some(Flaw::Unterminated), _) => "expected `}]` to end this code block; `}}]` does not end it",
            (Some(Flaw::InvalidEscape), _) => {
                r#"invalid escape in this string: expected `\\`, `\'`, `\"`, `\t` or `\n`"#
            }
            (Some(Flaw::OutOfRange), _) => "this number is out of range: expected one that fits 64 bits",
            (Some(Flaw::Nameless), [b'$', ..]) => "expected a name after `$`, starting with a letter or `_`",
            (Some(Flaw::Nameless), _) => "expected the name of an operator after `!`",
            (None, b"..") => "expected `...` in a range, found `..`",
            (None, b"'") => "expected `\"` around a string, found `'`",
            (None, b"#") if token.starts_line => {
                "expected a directive: `#ifdef`, `#ifndef`, `#else`, `#endif` or `#define`"
            }
            (None, b"include") if self.kind_at(index + 1) == StringLiteral && !self.is_statement_start(index) => {
                "tdlens supports `include` only where a statement can stand"
            }
            _ => return None,
        })
    }

    /// An `include` in column 0 is taken to start a new statement after an unfinished one. An indented `include` is
    /// taken to be part of the current statement.
    fn is_statement_start(&self, index: usize) -> bool {
        self.tokens[index].starts_line && self.tokens[index].indent == 0
    }
}

fn locate(span: Span) -> Location {
    Location { file: FileId::ROOT, span }
}

fn error(span: Span, message: impl Into<std::string::String>) -> Diagnostic {
    Diagnostic::new(&SYNTAX_ERROR, locate(span), message)
}
