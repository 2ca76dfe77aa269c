//! Evaluates an `#if` condition whose macros are already expanded.

use super::lexer::{self, Token, text_at};
use super::macros::MAX_DEPTH;

type Operation = fn(i64, i64) -> i64;

/// Whether the condition is true. `None` if the tokens are not an expression.
pub fn holds(tokens: &[Token<'_>]) -> Option<bool> {
    let mut parser = Parser { tokens };
    let value = parser.conditional(0)?;
    parser.tokens.is_empty().then_some(value != 0)
}

fn binary_operator(text: &str) -> Option<(u8, Operation)> {
    Some(match text {
        "||" => (1, |a, b| i64::from(a != 0 || b != 0)),
        "&&" => (2, |a, b| i64::from(a != 0 && b != 0)),
        "|" => (3, |a, b| a | b),
        "^" => (4, |a, b| a ^ b),
        "&" => (5, |a, b| a & b),
        "==" => (6, |a, b| i64::from(a == b)),
        "!=" => (6, |a, b| i64::from(a != b)),
        "<" => (7, |a, b| i64::from(a < b)),
        ">" => (7, |a, b| i64::from(a > b)),
        "<=" => (7, |a, b| i64::from(a <= b)),
        ">=" => (7, |a, b| i64::from(a >= b)),
        "<<" => (8, |a, b| a.wrapping_shl(b as u32)),
        ">>" => (8, |a, b| a.wrapping_shr(b as u32)),
        "+" => (9, i64::wrapping_add),
        "-" => (9, i64::wrapping_sub),
        "*" => (10, i64::wrapping_mul),
        "/" => (10, |a, b| a.checked_div(b).unwrap_or(0)),
        "%" => (10, |a, b| a.checked_rem(b).unwrap_or(0)),
        _ => return None,
    })
}

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
}

impl Parser<'_, '_> {
    fn eat(&mut self, text: &str) -> bool {
        let is_next = text_at(self.tokens, 0) == text;
        if is_next {
            self.tokens = &self.tokens[1..];
        }
        is_next
    }

    fn conditional(&mut self, depth: usize) -> Option<i64> {
        let condition = self.binary(0, depth)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        let otherwise = self.eat(":").then(|| self.conditional(depth + 1))??;
        Some(if condition != 0 { then } else { otherwise })
    }

    fn binary(&mut self, above: u8, depth: usize) -> Option<i64> {
        let mut left = self.operand(depth)?;
        while let Some((level, operation)) = binary_operator(text_at(self.tokens, 0)).filter(|it| it.0 > above) {
            self.tokens = &self.tokens[1..];
            left = operation(left, self.binary(level, depth)?);
        }
        Some(left)
    }

    fn operand(&mut self, depth: usize) -> Option<i64> {
        let (token, rest) = self.tokens.split_first().filter(|_| depth <= MAX_DEPTH)?;
        self.tokens = rest;
        match &*token.text {
            "!" => Some(i64::from(self.operand(depth + 1)? == 0)),
            "~" => Some(!self.operand(depth + 1)?),
            "-" => Some(self.operand(depth + 1)?.wrapping_neg()),
            "+" => self.operand(depth + 1),
            "(" => self.conditional(depth + 1).filter(|_| self.eat(")")),
            // An unknown name is 0, and so is a compiler query such as `__has_builtin(x)`.
            _ if token.is_identifier() => {
                self.tokens = lexer::arguments(rest).map_or(rest, |(_, after)| after);
                Some(0)
            }
            text => number(&text.to_ascii_lowercase()),
        }
    }
}

fn number(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'l']);
    let (digits, radix) = match digits.strip_prefix("0x") {
        Some(hexadecimal) => (hexadecimal, 16),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}
