//! Checks values and types.

use super::{Category, CheckResult, Checker, Problem};
use crate::TokenKind::{self, *};
use crate::{Feature, Operator as BangOperator, limits};

impl Checker<'_> {
    pub(super) fn value(&mut self) -> CheckResult {
        self.nested(|checker| checker.pasted(true))
    }

    /// The name of a def or defm, where `{` starts the body and not a slice.
    pub(super) fn record_name(&mut self) -> CheckResult {
        if matches!(self.kind(), Colon | Semicolon | LeftBrace) {
            return Ok(());
        }
        let start = self.at;
        match self.nested(|checker| checker.pasted(false)) {
            Err(fault) if fault.at == start => self.fail(Problem::Expected("a name or `:`")),
            result => result,
        }
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> CheckResult) -> CheckResult {
        if self.value_depth == limits::NESTING {
            return self.fail(Problem::TooDeep);
        }
        self.value_depth += 1;
        let outer = std::mem::replace(&mut self.deepest, self.value_depth);
        let result = inner(self);
        self.deepest = self.deepest.max(outer);
        self.value_depth -= 1;
        result
    }

    fn pasted(&mut self, takes_bit_slice: bool) -> CheckResult {
        match [self.kind(), self.kind_at(self.at + 1)] {
            [LeftBracket | LeftParen | Operator, _] | [Identifier, Less] => {
                self.phrase(Category::Value, Self::simple_value)
            }
            _ => self.simple_value(),
        }?;
        loop {
            let suffix = self.kind();
            if !(matches!(suffix, LeftBracket | Dot | Paste) || suffix == LeftBrace && takes_bit_slice) {
                return Ok(());
            }
            // A suffix becomes the parent of the value before it, so the tree gets one level deeper.
            self.deepest += 1;
            if self.deepest > limits::NESTING {
                return self.fail(Problem::TooDeep);
            }
            self.at += 1;
            match suffix {
                LeftBrace => self.ranges(RightBrace, "`,` or `}`")?,
                LeftBracket => {
                    self.range()?;
                    self.rest_of_list(RightBracket, "`,` or `]`", Self::range)?;
                }
                Dot => self.expect(Identifier, "the name of a field")?,
                _ => return self.right_of_paste(takes_bit_slice),
            }
        }
    }

    fn right_of_paste(&mut self, takes_bit_slice: bool) -> CheckResult {
        if !matches!(self.kind(), Colon | Semicolon | LeftBrace) {
            self.nested(|checker| checker.pasted(false))?;
        }
        if takes_bit_slice && self.kind() == LeftBrace && !self.starts_statement(self.at + 1) {
            return self.fail(Problem::Invalid("`{` cannot follow `#`: it would take bits of the whole pasted value"));
        }
        Ok(())
    }

    fn simple_value(&mut self) -> CheckResult {
        let (start, kind) = (self.at, self.kind());
        self.at += 1;
        match kind {
            Identifier => self.arguments(),
            Integer | BinaryInteger | True | False | CodeLiteral | Question => Ok(()),
            StringLiteral => {
                while self.eat(StringLiteral) {}
                Ok(())
            }
            LeftBrace if self.eat(RightBrace) => Ok(()),
            LeftBrace => {
                self.separated(Self::value)?;
                self.expect(RightBrace, "`,` or `}`")
            }
            LeftBracket => {
                self.list(RightBracket, "`,` or `]`", Self::value)?;
                self.type_argument()
            }
            LeftParen => self.dag(),
            Operator => self.operation(BangOperator::from_name(&self.text(start)[1..])),
            _ => {
                self.at = start;
                self.fail(Problem::Expected("a value"))
            }
        }
    }

    /// Any number of elements and the closing token. A trailing comma is allowed.
    fn list(&mut self, close: TokenKind, expected: &'static str, element: fn(&mut Self) -> CheckResult) -> CheckResult {
        if self.eat(close) {
            return Ok(());
        }
        element(self)?;
        self.rest_of_list(close, expected, element)
    }

    fn rest_of_list(
        &mut self,
        close: TokenKind,
        expected: &'static str,
        element: fn(&mut Self) -> CheckResult,
    ) -> CheckResult {
        while self.eat(Comma) && self.kind() != close {
            element(self)?;
        }
        self.expect(close, expected)
    }

    /// `<arguments>`, if there are any.
    pub(super) fn arguments(&mut self) -> CheckResult {
        if !self.eat(Less) || self.eat(Greater) {
            return Ok(());
        }
        let mut follows_named = false;
        self.separated(|checker| {
            let start = checker.at;
            let strings = (start..).take_while(|&index| checker.kind_at(index) == StringLiteral).count();
            let name_length = if checker.kind() == Identifier { 1 } else { strings };
            if name_length > 0 && checker.kind_at(start + name_length) == Equals {
                follows_named = true;
                checker.at += name_length + 1;
                return checker.value();
            }
            checker.value()?;
            let problem = match checker.kind() {
                Equals => "expected the name of a template argument before `=`",
                Comma | Greater if follows_named => "a positional argument cannot follow a named one",
                _ => return Ok(()),
            };
            checker.at = start;
            checker.fail(Problem::Invalid(problem))
        })?;
        self.expect(Greater, "`,` or `>`")
    }

    fn dag(&mut self) -> CheckResult {
        let is_operator = match self.kind() {
            Identifier | Question | LeftBracket => true,
            Operator => BangOperator::from_name(&self.text(self.at)[1..])
                .is_none_or(|it| matches!(it, BangOperator::Cast | BangOperator::GetDagOp)),
            _ => false,
        };
        if !is_operator {
            return self.fail(Problem::Expected("the operator of a dag (a name, `?`, a list, `!cast` or `!getdagop`)"));
        }
        self.named_value()?;
        if self.kind() != RightParen {
            self.separated(|checker| if checker.eat(DagName) { Ok(()) } else { checker.named_value() })?;
        }
        self.expect(RightParen, "`,` or `)`")
    }

    fn named_value(&mut self) -> CheckResult {
        self.value()?;
        if self.eat(Colon) { self.expect(DagName, "a `$name`") } else { Ok(()) }
    }

    fn operation(&mut self, operator: Option<BangOperator>) -> CheckResult {
        if let Some(operator) = operator {
            self.note(Feature::Operator(operator), self.at - 1);
        }
        self.type_argument()?;
        self.require(LeftParen)?;
        match operator {
            Some(BangOperator::Cond) => self.list(RightParen, "`,` or `)`", |checker| {
                checker.value()?;
                checker.require(Colon)?;
                checker.value()
            }),
            Some(BangOperator::Switch) => self.switch_operands(),
            // A newer operator may take cases, as `!cond` does.
            None => self.list(RightParen, "`,` or `)`", |checker| {
                checker.value()?;
                if checker.eat(Colon) { checker.value() } else { Ok(()) }
            }),
            Some(_) if self.eat(RightParen) => Ok(()),
            Some(_) => {
                self.separated(Self::value)?;
                self.expect(RightParen, "`,` or `)`")
            }
        }
    }

    fn switch_operands(&mut self) -> CheckResult {
        self.value()?;
        self.expect(Comma, "`,` and a case")?;
        self.value()?;
        self.expect(Colon, "`:` and a value, since `!switch` needs a case before its default")?;
        loop {
            self.value()?;
            self.expect(Comma, "`,` and another case, or the default that `!switch` must end with")?;
            self.value()?;
            if !self.eat(Colon) {
                return self.expect(RightParen, "`:` behind a case, or `)` behind the default");
            }
        }
    }

    pub(super) fn ranges(&mut self, close: TokenKind, expected: &'static str) -> CheckResult {
        self.separated(Self::range)?;
        self.expect(close, expected)
    }

    pub(super) fn range(&mut self) -> CheckResult {
        self.value()?;
        if self.eat(Ellipsis) || self.eat(Minus) {
            return self.value();
        }
        // The end of `3-0` is lexed as one integer with its hyphen.
        self.eat(Integer);
        Ok(())
    }

    fn type_argument(&mut self) -> CheckResult {
        if self.kind() == Less { self.angled_type() } else { Ok(()) }
    }

    fn angled_type(&mut self) -> CheckResult {
        self.require(Less)?;
        self.nested(Self::ty)?;
        self.require(Greater)
    }

    pub(super) fn ty(&mut self) -> CheckResult {
        if self.eat(Bits) {
            self.expect(Less, "`<` and the number of bits")?;
            self.expect(Integer, "the number of bits")?;
            self.require(Greater)
        } else if self.eat(List) {
            self.angled_type()
        } else if [Identifier, Bit, Code, Dag, Int, String].into_iter().any(|kind| self.eat(kind)) {
            Ok(())
        } else {
            self.fail(Problem::Expected("a type"))
        }
    }
}
