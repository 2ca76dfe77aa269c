//! Finds where a broken statement or item ends. Its brackets cannot be trusted, so keywords and layout decide.

use std::ops::Range;

use super::braces::Contents;
use super::statement::{Scope, is_item_keyword, is_statement_keyword, starts_declaration};
use super::{Category, Checker, Checkpoint, Fault, Hole, Problem};
use crate::TokenKind::*;
use crate::ast::Name;
use crate::{Span, Symbol};

impl Checker<'_> {
    /// Whether the token starts a statement that cannot also be an item of a record body.
    pub(super) fn starts_statement(&self, index: usize) -> bool {
        match self.kind_at(index) {
            Let => {
                let mut rest = self.tokens[index + 1..].iter().map(|token| token.kind);
                rest.find(|&kind| matches!(kind, In | Semicolon) || is_statement_keyword(kind)) == Some(In)
            }
            kind => is_statement_keyword(kind) && !is_item_keyword(kind),
        }
    }

    pub(super) fn starts_item(&self, index: usize) -> bool {
        match [0, 1, 2].map(|ahead| self.kind_at(index + ahead)) {
            [Identifier, Identifier, Equals | Semicolon] => true,
            [kind, ..] => is_item_keyword(kind) || starts_declaration(kind),
        }
    }

    pub(super) fn recover_item(&mut self, start: usize, mut fault: Fault) {
        let end = self.end_of_item(start, fault.at);
        if end < fault.at {
            // The start of the next item was read as part of this one. Find what this one lacks on its own.
            let kind = std::mem::replace(&mut self.tokens[end].kind, End);
            self.at = start;
            fault = self.well_formed_item().err().unwrap_or(fault);
            self.tokens[end].kind = kind;
        }
        if self.recovered_at != Some(start) || self.starts_item(start) {
            self.report(fault, fault.at == end);
        }
        self.found.dropped.push(start..end);
        self.add_hole(Category::Item, start..end, None, None);
        (self.at, self.recovered_at) = (end, Some(end));
    }

    fn end_of_item(&self, start: usize, fault: usize) -> usize {
        let indent = self.tokens[start].indent;
        let fault_line = (start + 1..=fault).rev().find(|&index| self.tokens[index].starts_line).unwrap_or(fault);
        // A statement that does not belong in a record may have a block, with semicolons in it.
        let may_have_block = self.starts_statement(start);
        let mut depth = 0;
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            let in_block = may_have_block && depth > 0;
            if index > start && index >= fault_line && token.starts_line {
                let is_inside = token.indent > indent;
                if self.starts_item(index) && !(may_have_block && is_inside)
                    || self.starts_statement(index) && !is_inside
                {
                    return index;
                }
            }
            let next = self.kind_at(index + 1);
            match token.kind {
                End => return index,
                Semicolon if !in_block => return index + 1,
                LeftBrace => depth += 1,
                RightBrace if token.starts_line && token.indent < indent && index + 1 >= fault => return index,
                RightBrace if in_block && depth == 1 && !matches!(next, Else | In | Then | Comma) => return index + 1,
                RightBrace if depth > 0 => depth -= 1,
                RightBrace if self.may_end_body(index) => return index,
                _ => {}
            }
        }
        unreachable!("the tokens end with `End`")
    }

    /// Whether the text after a `}` could follow a record. If it could not, the brace is part of the mistake.
    fn may_end_body(&self, brace: usize) -> bool {
        let next = self.tokens[brace + 1];
        if next.starts_line && self.open_braces < 0 && next.indent >= self.tokens[brace].indent.max(1) {
            return !self.starts_item(brace + 1);
        }
        next.starts_line || matches!(next.kind, Else | End | RightBrace) || is_statement_keyword(next.kind)
    }

    /// Reports the fault, and reads to the end of the statement. The statements in its body are checked as usual.
    pub(super) fn recover_statement(&mut self, start: usize, fault: Fault, inner: Scope) {
        let keyword = self.tokens[start].kind;
        // Text that directly follows a broken statement, and starts no statement itself, is most likely the rest of the
        // broken one.
        let is_remainder = self.recovered_at == Some(start)
            && !self.starts_statement(start)
            && !matches!(keyword, Assert | Defvar | Dump);
        if matches!(keyword, Semicolon | RightBrace) {
            self.at = start + 1;
            if !is_remainder {
                self.report_stray(start);
            }
            return;
        }
        self.at = self.end_of_header(start, fault.at);
        if !is_remainder {
            self.report(fault, fault.at == self.at && fault.at > start);
        }
        let (head, next) = (self.tokens[start], self.tokens[self.at]);
        // The header is empty if the statement starts with the `{` of a block.
        let last = self.tokens[start..self.at].last().map(|token| token.kind);
        let ends_header = matches!(last, Some(In | Then)) && !is_statement_keyword(keyword);
        let has_body = ends_header || matches!(keyword, Foreach | If | Let) && last != Some(Semicolon);
        if next.kind != LeftBrace || last == Some(Semicolon) {
            let is_body = next.indent > head.indent || !next.starts_line || matches!(last, Some(In | Then));
            if self.skip_body_without_opener(start, inner) || !(has_body && is_body) {
                return;
            }
        }
        self.body_of_broken(start, inner);
        if (keyword == If || !is_statement_keyword(keyword)) && self.eat(Else) {
            self.body_of_broken(start, inner);
        }
    }

    fn body_of_broken(&mut self, start: usize, inner: Scope) {
        if self.kind() == LeftBrace {
            self.braces(start, Contents::Statements(inner), true);
        } else if is_statement_keyword(self.kind()) {
            self.statement(inner);
        }
    }

    /// The end of a broken statement, or the start of its body if that holds statements.
    fn end_of_header(&self, start: usize, fault: usize) -> usize {
        let head = self.tokens[start];
        let is_record = matches!(head.kind, Class | Def);
        let (mut depth, mut has_items) = (0, false);
        for (index, token) in self.tokens.iter().enumerate().skip(start) {
            let is_inside = token.starts_line && token.indent > head.indent;
            let is_outside = token.starts_line && token.indent < head.indent;
            if index > start && index >= fault {
                let previous = self.kind_at(index - 1);
                let follows_header = matches!(previous, In | Then | Else) && matches!(head.kind, Foreach | If | Let);
                let is_boundary = token.starts_line || matches!(previous, Semicolon | RightBrace);
                if is_statement_keyword(token.kind) && (follows_header || token.starts_line && !is_inside)
                    || is_boundary && self.starts_statement(index) && !(is_inside && has_items)
                {
                    return index;
                }
            }
            match token.kind {
                End => return index,
                Else if is_outside && index >= fault => return index,
                LeftBrace if index + 1 >= fault && !is_record && self.opens_block(start, index) => return index,
                LeftBrace => depth += 1,
                RightBrace if depth > 0 && !(is_outside && self.open_braces > 0 && index + 1 >= fault) => {
                    depth -= 1;
                    if has_items && (depth == 0 || token.starts_line && !is_inside) {
                        return index + 1;
                    }
                }
                RightBrace if token.starts_line || self.tokens[index + 1].starts_line => return index,
                Semicolon if depth == 0 => return index + 1,
                Semicolon => has_items = true,
                _ => {}
            }
        }
        unreachable!("the tokens end with `End`")
    }

    fn opens_block(&self, start: usize, brace: usize) -> bool {
        let has_block = matches!(self.tokens[start].kind, Defset | Foreach | If | Let | Multiclass);
        let is_misspelt = !is_statement_keyword(self.tokens[start].kind);
        has_block && is_statement_keyword(self.kind_at(brace + 1)) || is_misspelt && self.starts_statement(brace + 1)
    }

    /// Handles a missing `{`. If the file has a surplus `}` that lines up with the statement at `start`, reads past
    /// that brace and returns true.
    pub(super) fn skip_body_without_opener(&mut self, start: usize, inner: Scope) -> bool {
        if self.open_braces >= 0 || !self.take_lookahead() {
            return false;
        }
        let mut depth = 0;
        let closer = (self.at..self.tokens.len()).find(|&index| {
            depth += i32::from(self.kind_at(index) == LeftBrace) - i32::from(self.kind_at(index) == RightBrace);
            depth < 0
        });
        let head = self.tokens[start];
        let Some(closer) = closer.filter(|&index| self.tokens[index].indent == head.indent) else { return false };
        if matches!(head.kind, Defset | Foreach | If | Let | Multiclass) {
            while self.at < closer {
                self.statement(inner);
            }
        } else if (self.at..closer).any(|index| self.starts_statement(index)) {
            return false;
        }
        self.at = self.at.max(closer + 1);
        true
    }

    /// Whether the `{` of a body is missing here. That is so if the file has a surplus `}`, and the indented lines that
    /// follow end at a `}` that lines up with the statement at `owner`.
    pub(super) fn lacks_opener(&self, owner: usize) -> bool {
        let indent = self.tokens[owner].indent;
        if self.open_braces >= 0 || !self.tokens[self.at].starts_line || self.tokens[self.at].indent <= indent {
            return false;
        }
        let mut depth = 0;
        for token in &self.tokens[self.at..] {
            if token.starts_line && token.indent <= indent {
                return token.kind == RightBrace && token.indent == indent && depth == 0;
            }
            depth += i32::from(token.kind == LeftBrace) - i32::from(token.kind == RightBrace);
        }
        false
    }

    /// Finds a stray `"` or `[{` that has made the keyword or name of a broken statement part of a string or code
    /// block.
    pub(super) fn stray_opener(&self) -> Option<Span> {
        let opener = |index: usize| {
            let (token, text) = (self.tokens[index], self.text(index));
            let rest = text.strip_prefix('"').or(text.strip_prefix("[{"))?;
            let word = crate::tokens(rest).next()?.kind;
            let is_stray = match index.checked_sub(1).map(|previous| self.kind_at(previous)) {
                Some(Class | Def | Defm | Defvar | Foreach | Multiclass) => word == Identifier,
                _ => token.starts_line && is_statement_keyword(word),
            };
            is_stray.then(|| Span::new(token.span.start, token.span.end - rest.len() as u32))
        };
        self.found.holes.iter().flat_map(|hole| hole.tokens.clone().take(2)).find_map(opener)
    }

    /// The offset of the first code block in broken text that seems to lack its `}]`, because one of its later lines
    /// opens another code block.
    pub(super) fn runaway_code_block(&self) -> Option<u32> {
        let suspects = self.found.holes.iter().flat_map(|hole| &self.tokens[hole.tokens.clone()]);
        let runs_on = |text: &str| text.split_once('\n').is_some_and(|(_, later_lines)| later_lines.contains("[{"));
        let blocks = suspects.filter(|token| token.kind == CodeLiteral).map(|token| token.span);
        blocks.filter(|&span| runs_on(self.source.slice(span))).map(|span| span.start).min()
    }

    /// Gives up on a file whose statements nest too deeply.
    pub(super) fn abandon(&mut self) {
        self.report(Fault { at: self.at, problem: Problem::TooDeep }, false);
        self.last_trusted = self.last_trusted.min(self.at);
        (self.at, self.lookaheads_left, self.is_cut_short) = (self.tokens.len() - 1, 0, true);
    }

    /// Cuts out the statement that was read since the checkpoint, except for the statements nested in it.
    pub(super) fn cut_statement(&mut self, checkpoint: Checkpoint) {
        let (start, mut from) = (checkpoint.at, checkpoint.at);
        for inner in &self.found.finished[checkpoint.finished..] {
            self.found.dropped.push(from..inner.start);
            from = inner.end;
        }
        self.found.dropped.push(from..self.at);
        self.recovered_at = Some(self.at);
        let keyword = self.tokens[start].kind;
        if matches!(keyword, Class | Def) {
            // The hole for the whole record replaces the holes for its broken items.
            self.found.holes.truncate(checkpoint.holes);
        }
        if !matches!(keyword, Semicolon | RightBrace) {
            let keyword = is_statement_keyword(keyword).then_some(start);
            self.add_hole(Category::Statement, start..self.at, keyword, self.declared_name(start));
        }
    }

    fn declared_name(&self, start: usize) -> Option<usize> {
        let mut header =
            (start + 1..self.at).take_while(|&index| !matches!(self.kind_at(index), Colon | Equals | LeftBrace));
        let is_name = |&index: &usize| self.kind_at(index) == Identifier;
        match self.tokens[start].kind {
            Def | Defm => header.find(is_name),
            Defset => header.last().filter(is_name),
            // An identifier may be a misspelt keyword.
            Class | Deftype | Defvar | Foreach | Multiclass | Identifier => header.next().filter(is_name),
            _ => None,
        }
    }

    fn add_hole(&mut self, category: Category, tokens: Range<usize>, keyword: Option<usize>, name: Option<usize>) {
        let name_at = |index: usize| Name { symbol: Symbol::new(self.text(index)), span: self.tokens[index].span };
        let span = self.tokens[tokens.start].span.to(self.tokens[tokens.end - 1].span);
        let hole =
            Hole { category, tokens, span, keyword: keyword.map(name_at), name: name.map(name_at), repair: None };
        self.found.holes.push(hole);
    }
}
