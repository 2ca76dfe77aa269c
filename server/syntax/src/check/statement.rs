//! Checks statements, and the items of a record body.

use super::braces::Contents;
use super::{Category, CheckResult, Checker, Fault, Problem};
use crate::TokenKind::{self, *};
use crate::ast::Joining;
use crate::{Feature, limits};

/// The kinds of statement that enclose the current one.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    /// In a `foreach` or an `if`.
    in_loop: bool,
    in_multiclass: bool,
    parent_is_multiclass: bool,
}

impl Scope {
    /// The scope of the body of a statement that starts with this keyword.
    pub fn inside(self, keyword: TokenKind) -> Scope {
        Scope {
            in_loop: self.in_loop || matches!(keyword, Foreach | If),
            in_multiclass: self.in_multiclass || keyword == Multiclass,
            parent_is_multiclass: keyword == Multiclass,
        }
    }

    /// The error message for a statement with this keyword, if it is not allowed in this scope.
    fn placement_error(self, keyword: TokenKind) -> Option<&'static str> {
        Some(match keyword {
            Class if self.in_multiclass => "`class` is not allowed in a multiclass",
            Class if self.in_loop => "`class` is not allowed in `foreach` or `if`",
            Multiclass if self.in_multiclass => "`multiclass` is not allowed in a multiclass",
            Multiclass if self.in_loop => "`multiclass` is not allowed in `foreach` or `if`",
            Defset if self.in_multiclass => "`defset` is not allowed in a multiclass",
            Deftype if self.parent_is_multiclass => "`deftype` is not allowed in a multiclass",
            _ => return None,
        })
    }
}

/// Whether a statement can be kept. If not, the reason is reported and the statement has been read to its end.
pub(super) type IsIntact = bool;

impl Checker<'_> {
    /// Checks one statement, and recovers if it is broken. Always consumes at least one token.
    pub(super) fn statement(&mut self, scope: Scope) -> IsIntact {
        let (checkpoint, keyword) = (self.checkpoint(), self.kind());
        if self.statement_depth == limits::NESTING {
            self.abandon();
            return false;
        }
        self.statement_depth += 1;
        let placement_error = scope.placement_error(keyword);
        if let Some(placement_error) = placement_error {
            self.found.misplaced.push(self.at);
            self.report(Fault { at: self.at, problem: Problem::Invalid(placement_error) }, false);
        }
        let is_intact = match self.phrase(Category::Statement, |it| it.well_formed_statement(scope.inside(keyword))) {
            Ok(is_intact) => is_intact && placement_error.is_none(),
            Err(fault) => {
                self.recover_statement(checkpoint.at, fault, scope.inside(keyword));
                false
            }
        };
        self.statement_depth -= 1;
        if !is_intact {
            self.cut_statement(checkpoint);
        }
        self.found.finished.truncate(checkpoint.finished);
        self.found.finished.push(checkpoint.at..self.at);
        is_intact
    }

    pub(super) fn well_formed_statement(&mut self, inner: Scope) -> CheckResult<IsIntact> {
        let (start, keyword) = (self.at, self.kind());
        if !is_statement_keyword(keyword) {
            return self.fail(Problem::Expected(STATEMENT));
        }
        self.at += 1;
        match keyword {
            Class => {
                self.expect(Identifier, "the name of the class")?;
                self.parameters()?;
                return self.record(start);
            }
            Def => {
                self.record_name()?;
                return self.record(start);
            }
            Multiclass => return self.multiclass(start, inner),
            Defset => {
                self.ty()?;
                self.expect(Identifier, "the name of the set")?;
                self.require(Equals)?;
                return if self.kind() == LeftBrace {
                    self.body(start, inner)
                } else {
                    self.fail(Problem::Missing(LeftBrace))
                };
            }
            Foreach => {
                self.expect(Identifier, "the name of the loop variable")?;
                self.require(Equals)?;
                if self.eat(LeftBrace) { self.ranges(RightBrace, "`,` or `}`") } else { self.range() }?;
                self.require(In)?;
                return self.body(start, inner);
            }
            If => {
                self.value()?;
                self.require(Then)?;
                let is_intact = self.body(start, inner)?;
                return Ok((!self.eat(Else) || self.else_body(start, inner)) && is_intact);
            }
            Let => {
                self.separated(|checker| checker.binding(Self::outer_bits))?;
                self.expect(In, "`,` or `in`")?;
                return self.body(start, inner);
            }
            Include => {
                self.expect(StringLiteral, "a file name in double quotes")?;
                self.found.includes.push(self.tokens[self.at - 1].span);
            }
            Defm => {
                self.record_name()?;
                self.expect(Colon, "`:` and a multiclass")?;
                self.parents("the name of a multiclass")?;
                self.end_of_statement("`,` or `;`")?;
            }
            Deftype => {
                self.expect(Identifier, "the name of the type")?;
                self.require(Equals)?;
                self.ty()?;
                self.require(Semicolon)?;
            }
            _ => self.statement_or_item(keyword)?,
        }
        Ok(true)
    }

    /// The rest of a `defvar`, `assert` or `dump`.
    fn statement_or_item(&mut self, keyword: TokenKind) -> CheckResult {
        if keyword == Defvar {
            self.expect(Identifier, "the name of the variable")?;
            self.require(Equals)?;
        } else if keyword == Assert {
            self.value()?;
            self.expect(Comma, "`,` and a message")?;
        }
        self.value()?;
        self.require(Semicolon)
    }

    /// Expects a `;`. If the statement evidently ends here, the error names only `;`, which is the token that is
    /// usually forgotten. Otherwise it lists all that is `expected`.
    fn end_of_statement(&mut self, expected: &'static str) -> CheckResult {
        if self.starts_statement(self.at) || matches!(self.kind(), End | RightBrace) {
            return self.require(Semicolon);
        }
        self.expect(Semicolon, expected)
    }

    fn multiclass(&mut self, start: usize, inner: Scope) -> CheckResult<IsIntact> {
        self.expect(Identifier, "the name of the multiclass")?;
        self.parameters()?;
        let inherits = self.eat(Colon);
        if inherits {
            self.parents("the name of a multiclass")?;
        }
        if self.kind() != LeftBrace {
            let result =
                if inherits { self.expect(Semicolon, "`,`, `{` or `;`") } else { self.expect(LeftBrace, "`:` or `{`") };
            return result.map(|()| true);
        }
        if self.kind_at(self.at + 1) == RightBrace {
            let problem = Problem::Expected("a statement, because the body of a multiclass cannot be empty");
            self.report(Fault { at: self.at + 1, problem }, false);
            self.at += 2;
            return Ok(false);
        }
        self.body(start, inner)
    }

    /// Reads an `else` branch and handles its fault here. The usual recovery restarts at the statement's header, and
    /// would read the statements of the first branch again.
    fn else_body(&mut self, owner: usize, scope: Scope) -> IsIntact {
        self.body(owner, scope).unwrap_or_else(|fault| {
            self.report(fault, self.tokens[fault.at].starts_line || self.kind() == End);
            self.skip_body_without_opener(owner, scope);
            false
        })
    }

    /// A block, or one statement.
    fn body(&mut self, owner: usize, scope: Scope) -> CheckResult<IsIntact> {
        match self.kind() {
            LeftBrace => Ok(self.braces(owner, Contents::Statements(scope), false)),
            _ if self.lacks_opener(owner) => self.fail(Problem::Missing(LeftBrace)),
            keyword if is_statement_keyword(keyword) => {
                let token = self.tokens[self.at];
                match scope.placement_error(keyword) {
                    // More likely the body is not written yet, and this is the next statement.
                    Some(placement_error) if token.starts_line && token.indent <= self.tokens[owner].indent => {
                        self.report(Fault { at: self.at, problem: Problem::Invalid(placement_error) }, false);
                        Ok(false)
                    }
                    _ => Ok(self.statement(scope)),
                }
            }
            _ => self.fail(Problem::Expected("`{` or a statement")),
        }
    }

    /// The parents and the body of a class or def.
    fn record(&mut self, owner: usize) -> CheckResult<IsIntact> {
        let inherits = self.eat(Colon);
        if inherits {
            self.parents("the name of a class")?;
        }
        if self.kind() == LeftBrace {
            return Ok(self.braces(owner, Contents::Items, false));
        }
        self.end_of_statement(if inherits { "`,`, `{` or `;`" } else { "`:`, `{` or `;`" }).map(|()| true)
    }

    fn parents(&mut self, expected: &'static str) -> CheckResult {
        self.separated(|checker| {
            checker.expect(Identifier, expected)?;
            checker.arguments()
        })
    }

    fn parameters(&mut self) -> CheckResult {
        if !self.eat(Less) {
            return Ok(());
        }
        self.separated(|checker| checker.declaration("the name of the template argument"))?;
        self.expect(Greater, "`,` or `>`")
    }

    fn declaration(&mut self, expected_name: &'static str) -> CheckResult {
        self.eat(Field);
        self.ty()?;
        self.expect(Identifier, expected_name)?;
        if self.eat(Equals) { self.value() } else { Ok(()) }
    }

    fn binding(&mut self, bits: fn(&mut Self) -> CheckResult) -> CheckResult {
        if self.kind_at(self.at + 1) == Identifier
            && let Some(joining) = Joining::from_word(self.text(self.at))
        {
            self.at += 1;
            self.note(Feature::JoiningLet(joining), self.at - 1);
        }
        self.expect(Identifier, "the name of a field")?;
        bits(self)?;
        self.require(Equals)?;
        self.value()
    }

    fn braced_bits(&mut self) -> CheckResult {
        if self.eat(LeftBrace) { self.ranges(RightBrace, "`,` or `}`") } else { Ok(()) }
    }

    /// The bits that a `let` statement sets, in the brackets of any version.
    fn outer_bits(&mut self) -> CheckResult {
        let start = self.at;
        if self.eat(Less) {
            self.ranges(Greater, "`,` or `>`")?;
            self.note(Feature::AngledOuterBits, start);
        } else if self.kind() == LeftBrace && !is_statement_keyword(self.kind_at(start + 1)) {
            self.braced_bits()?;
            self.note(Feature::BracedOuterBits, start);
        }
        Ok(())
    }

    pub(super) fn well_formed_item(&mut self) -> CheckResult {
        match self.kind() {
            keyword @ (Defvar | Assert | Dump) => {
                self.at += 1;
                return self.statement_or_item(keyword);
            }
            Let => {
                self.at += 1;
                self.binding(Self::braced_bits)?;
            }
            kind if kind == Identifier || starts_declaration(kind) => self.declaration("the name of the field")?,
            _ => return self.fail(Problem::Expected("a field, `let`, `defvar`, `assert`, `dump` or `}`")),
        }
        self.require(Semicolon)
    }
}

const STATEMENT: &str = "a statement such as `def`, `class` or `let`";

pub(super) fn is_statement_keyword(kind: TokenKind) -> bool {
    is_item_keyword(kind) || matches!(kind, Class | Def | Defm | Defset | Deftype | Foreach | If | Include | Multiclass)
}

/// The keywords that start both statements and items.
pub(super) fn is_item_keyword(kind: TokenKind) -> bool {
    matches!(kind, Assert | Defvar | Dump | Let)
}

pub(super) fn starts_declaration(kind: TokenKind) -> bool {
    matches!(kind, Bit | Bits | Code | Dag | Field | Int | List | String)
}
