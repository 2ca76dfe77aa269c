//! `#ifdef` and `include`: which parts of which files make up a root.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexer::{Lexer, State, is_word_byte, starts_word};
use crate::lines::line_end;
use crate::token::string_value;
use crate::{DUPLICATE_MACRO, Diagnostic, FileId, INVALID_DIRECTIVE, Location, Source, Span, Token, TokenKind};

/// The file names of all `include`s, whatever the preprocessor would switch off.
pub fn scan_includes(text: &str) -> Vec<String> {
    let Some(last) = memchr::memmem::rfind(text.as_bytes(), b"include") else { return Vec::new() };
    let (mut lexer, mut paths) = (Lexer::new(text), Vec::new());
    while lexer.state.offset <= last {
        if let Event::Include(span) = next_active(&mut lexer, text) {
            paths.push(string_value(&text[span.range()]));
        }
    }
    paths
}

pub(crate) fn is_macro_name(text: &str) -> bool {
    text.bytes().next().is_some_and(starts_word) && text.as_bytes().iter().all(is_word_byte)
}

/// For each place in one text from which it was scanned, active or not, the next event and the place behind it.
/// Loading a root again then reads only the files that changed.
#[derive(Default)]
pub(crate) struct Memo(Mutex<FxHashMap<(State, bool), (Event, State)>>);

#[derive(Clone, Copy)]
enum Event {
    /// The string with its quotes.
    Include(Span),
    Directive(Directive),
    End,
}

#[derive(Clone, Copy)]
struct Directive {
    /// With its `#`.
    keyword: Span,
    name: Option<Span>,
    /// The first token on the line that does not belong there.
    excess: Option<Span>,
    /// Behind the comments that follow it.
    end: u32,
}

fn next_active(lexer: &mut Lexer, text: &str) -> Event {
    let mut follows_include = false;
    loop {
        let token = lexer.next_recovering();
        match token.kind {
            TokenKind::End => return Event::End,
            TokenKind::Directive => return Event::Directive(read_directive(lexer, text, token)),
            TokenKind::StringLiteral if follows_include && token.flaw.is_none() => return Event::Include(token.span),
            TokenKind::LineComment | TokenKind::BlockComment => {}
            kind => follows_include = kind == TokenKind::Include,
        }
    }
}

/// Text that is switched off is not lexed, except for the comments that start a line.
fn next_inactive(lexer: &mut Lexer, text: &str) -> Event {
    loop {
        let rest = text[lexer.state.offset..].trim_start_matches([' ', '\t', '\n', '\r']);
        if rest.is_empty() {
            return Event::End;
        }
        if rest.starts_with('#') || rest.starts_with("/*") {
            let token = lexer.next_token();
            match token.kind {
                TokenKind::BlockComment => continue,
                TokenKind::Directive if &text[token.span.range()] != "#define" => {
                    return Event::Directive(read_directive(lexer, text, token));
                }
                _ => {}
            }
        }
        lexer.state.offset = line_end(text.as_bytes(), text.len() - rest.len());
    }
}

fn read_directive(lexer: &mut Lexer, text: &str, keyword: Token) -> Directive {
    let rest_of_line = |lexer: &Lexer| text[lexer.state.offset..].trim_start_matches([' ', '\t']);
    let mut name = None;
    let rest = rest_of_line(lexer);
    if takes_name(&text[keyword.span.range()]) && rest.bytes().next().is_some_and(starts_word) {
        name = Some(lexer.next_token().span);
    }
    let mut excess = None;
    while !matches!(rest_of_line(lexer).bytes().next(), None | Some(b'\n' | b'\r')) {
        let token = lexer.next_recovering();
        if !token.kind.is_comment() || token.flaw.is_some() {
            excess = Some(token.span);
            lexer.state.offset = line_end(text.as_bytes(), token.span.start as usize);
        }
    }
    Directive { keyword: keyword.span, name, excess, end: lexer.state.offset as u32 }
}

fn takes_name(keyword: &str) -> bool {
    !matches!(keyword, "#else" | "#endif")
}

/// An `#ifdef` or `#ifndef` that is still open.
struct Condition {
    keyword: Span,
    otherwise: Option<Span>,
    is_in_active_text: bool,
    holds: bool,
}

/// Runs the directives of one inclusion of a file, and stops at each `include`, which may define more macros.
pub(crate) struct Preprocessor {
    source: Arc<Source>,
    file: FileId,
    state: State,
    conditions: Vec<Condition>,
    /// Directives and the text that they switch off. Each span starts at a directive in active text.
    pub hidden: Vec<Span>,
    pub inactive: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Preprocessor {
    pub fn new(source: Arc<Source>, file: FileId) -> Preprocessor {
        let state = Lexer::new(source.text()).state;
        let (conditions, hidden, inactive, diagnostics) = Default::default();
        Preprocessor { source, file, state, conditions, hidden, inactive, diagnostics }
    }

    /// The span of the next include's string, or `None` when the file is done.
    pub fn next_include(&mut self, macros: &mut FxHashSet<String>) -> Option<Span> {
        loop {
            let was_active = self.is_active();
            match self.next_event(was_active) {
                Event::Include(span) => return Some(span),
                Event::Directive(directive) => {
                    self.run(directive, macros);
                    self.hide(was_active, Span::new(directive.keyword.start, directive.end));
                }
                Event::End => {
                    self.finish();
                    return None;
                }
            }
        }
    }

    fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|condition| condition.is_in_active_text && condition.holds)
    }

    fn next_event(&mut self, is_active: bool) -> Event {
        let (text, mut memo) = (self.source.text(), self.source.memo.0.lock());
        let (event, state) = *memo.entry((self.state, is_active)).or_insert_with(|| {
            let mut lexer = Lexer::new(text);
            lexer.state = self.state;
            (if is_active { next_active(&mut lexer, text) } else { next_inactive(&mut lexer, text) }, lexer.state)
        });
        self.state = state;
        event
    }

    fn hide(&mut self, was_active: bool, directive: Span) {
        match (self.hidden.last_mut(), self.inactive.last_mut()) {
            (Some(hidden), Some(inactive)) if !was_active => {
                hidden.end = directive.end;
                inactive.end = directive.start.max(inactive.start);
            }
            _ => {
                self.hidden.push(directive);
                if !self.is_active() {
                    let rest = &self.source.text()[directive.end as usize..];
                    let blanks = rest.len() - rest.trim_start_matches([' ', '\t', '\n', '\r']).len();
                    let start = directive.end + blanks as u32;
                    self.inactive.push(Span::new(start, start));
                }
            }
        }
    }

    fn run(&mut self, directive: Directive, macros: &mut FxHashSet<String>) {
        let source = self.source.clone();
        let (keyword, name) = (source.slice(directive.keyword), directive.name.map(|name| source.slice(name)));
        if takes_name(keyword) && name.is_none() {
            self.report(directive.keyword, format!("expected the name of a macro after `{keyword}`"));
        } else if let Some(excess) = directive.excess {
            let name = name.map(|name| format!(" {name}")).unwrap_or_default();
            self.report(excess, format!("expected only complete comments after `{keyword}{name}`"));
        }
        match (keyword, self.conditions.last_mut()) {
            ("#define", _) => {
                if let Some((name, span)) = name.zip(directive.name)
                    && !macros.insert(name.to_owned())
                {
                    let message = format!("the macro `{name}` is already defined");
                    self.diagnostics.push(Diagnostic::new(&DUPLICATE_MACRO, self.location(span), message));
                }
            }
            ("#ifdef" | "#ifndef", _) => {
                let holds = name.is_none_or(|name| macros.contains(name) == (keyword == "#ifdef"));
                let is_in_active_text = self.is_active();
                self.conditions.push(Condition {
                    keyword: directive.keyword,
                    otherwise: None,
                    is_in_active_text,
                    holds,
                });
            }
            (_, None) => self.report(directive.keyword, format!("`{keyword}` without `#ifdef` or `#ifndef`")),
            ("#else", Some(&mut Condition { otherwise: Some(first), .. })) => {
                let error = self.error(directive.keyword, "expected `#endif`, found a second `#else`");
                self.diagnostics.push(error.with_related(self.location(first), "the first `#else`"));
            }
            ("#else", Some(condition)) => {
                condition.otherwise = Some(directive.keyword);
                condition.holds = !condition.holds;
            }
            _ => drop(self.conditions.pop()),
        }
    }

    fn finish(&mut self) {
        let end = self.source.text().len() as u32;
        if !self.is_active() {
            self.hide(false, Span::new(end, end));
        }
        if let Some(open) = self.conditions.pop() {
            let lines = self.source.lines();
            let (keyword, line) = (self.source.slice(open.keyword), lines.line(open.keyword.start) + 1);
            let message = format!("expected `#endif` for the `{keyword}` on line {line}, found the end of the file");
            let error = self.error(lines.line_span(lines.line(end - 1)), message);
            self.diagnostics.push(error.with_related(self.location(open.keyword), "this is not closed"));
        }
    }

    fn report(&mut self, span: Span, message: String) {
        self.diagnostics.push(self.error(span, message));
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&INVALID_DIRECTIVE, self.location(span), message)
    }

    fn location(&self, span: Span) -> Location {
        Location { file: self.file, span }
    }
}
