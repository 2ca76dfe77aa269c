//! The preprocessor. It runs the directives of one file, and finds the file's active text and its includes.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lexer::{Lexer, State, is_word_byte, starts_word};
use crate::lines::line_end;
use crate::token::string_value;
use crate::{
    DUPLICATE_MACRO, Diagnostic, FileId, INVALID_DIRECTIVE, Location, Severity, Source, Span, Token, TokenKind, limits,
};

/// The file names of all `include`s, including those in text that the preprocessor would switch off.
pub fn scan_includes(text: &str) -> Vec<String> {
    let (mut lexer, mut paths, events_end) = (Lexer::new(text), Vec::new(), end_of_last(text, &["include"]));
    loop {
        match next_active(&mut lexer, text, events_end) {
            Event::Include(span) => paths.push(string_value(&text[span.range()])),
            Event::Directive(_) => {}
            Event::End => return paths,
        }
    }
}

/// The offset after the last occurrence of any of the words. Most of a file comes after its last include or directive,
/// and this finds that point without lexing.
fn end_of_last(text: &str, words: &[&str]) -> usize {
    let end = |word: &&str| memchr::memmem::find_iter(text.as_bytes(), word).last().map(|start| start + word.len());
    words.iter().filter_map(end).max().unwrap_or(0)
}

pub(crate) fn is_macro_name(text: &str) -> bool {
    text.bytes().next().is_some_and(starts_word) && text.as_bytes().iter().all(is_word_byte)
}

/// Caches the scans of one text. It maps each starting point to the next event and the lexer's state after that event.
/// Loading a root again then lexes only the files that have changed.
#[derive(Default)]
pub(crate) struct ScanCache {
    events: Mutex<FxHashMap<Scan, (Event, State)>>,
    events_end: OnceLock<usize>,
}

/// The lexer's state at the start of a scan, the end of the scanned text, and whether that text is active.
type Scan = (State, u32, bool);

#[derive(Clone, Copy)]
enum Event {
    /// The string with its quotes.
    Include(Span),
    Directive(Directive),
    End,
}

#[derive(Clone, Copy)]
struct Directive {
    /// The directive's keyword, including the `#`.
    keyword: Span,
    name: Option<Span>,
    /// The first token on the line that does not belong there.
    excess: Option<Span>,
    /// The end of the directive, including the comments that follow it.
    end: u32,
}

/// Finds the next include or directive in active text. The caller guarantees that none starts at or after `events_end`.
fn next_active(lexer: &mut Lexer, text: &str, events_end: usize) -> Event {
    let mut follows_include = false;
    while follows_include || lexer.state.offset < events_end {
        let token = lexer.next_recovering();
        match token.kind {
            TokenKind::End => break,
            TokenKind::Directive => return Event::Directive(read_directive(lexer, text, token)),
            TokenKind::StringLiteral if follows_include && token.flaw.is_none() => return Event::Include(token.span),
            TokenKind::LineComment | TokenKind::BlockComment => {}
            kind => follows_include = kind == TokenKind::Include,
        }
    }
    Event::End
}

/// Finds the next directive in inactive text. Such text is not lexed, except for block comments that start a line.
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
    /// The end of the file, or of the part that is read.
    end: u32,
    conditions: Vec<Condition>,
    /// Directives and the text that they switch off.
    pub hidden: Vec<Span>,
    pub inactive: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Preprocessor {
    pub fn new(source: Arc<Source>, file: FileId, span: Span) -> Preprocessor {
        let (mut state, end) = (Lexer::new(source.text()).state, span.end);
        state.offset = state.offset.max(span.start as usize);
        let (conditions, hidden, inactive, diagnostics) = Default::default();
        Preprocessor { source, file, state, end, conditions, hidden, inactive, diagnostics, errors: 0, warnings: 0 }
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
        let (text, scan_cache) = (self.source.text(), &self.source.scan_cache);
        let events_end =
            *scan_cache.events_end.get_or_init(|| end_of_last(text, &["include", "#if", "#else", "#endif", "#define"]));
        let (event, state) = *scan_cache.events.lock().entry((self.state, self.end, is_active)).or_insert_with(|| {
            let text = &text[..self.end as usize];
            let mut lexer = Lexer::new(text);
            lexer.state = self.state;
            let event =
                if is_active { next_active(&mut lexer, text, events_end) } else { next_inactive(&mut lexer, text) };
            (event, lexer.state)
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
                    let rest = &self.source.text()[directive.end as usize..self.end as usize];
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
                    self.add(Diagnostic::new(&DUPLICATE_MACRO, self.location(span), message));
                }
            }
            ("#ifdef" | "#ifndef", _) => {
                let holds = name.is_none_or(|name| macros.contains(name) == (keyword == "#ifdef"));
                let (keyword, is_in_active_text) = (directive.keyword, self.is_active());
                self.conditions.push(Condition { keyword, otherwise: None, is_in_active_text, holds });
            }
            (_, None) => {
                self.report(directive.keyword, format!("`{keyword}` without `#ifdef` or `#ifndef`"));
                if keyword == "#else" {
                    // Open a condition, so that the `#endif` after this `#else` causes no second error.
                    let (keyword, otherwise) = (directive.keyword, Some(directive.keyword));
                    self.conditions.push(Condition { keyword, otherwise, is_in_active_text: true, holds: true });
                }
            }
            ("#else", Some(&mut Condition { otherwise: Some(first), .. })) => {
                let error = self.error(directive.keyword, "expected `#endif`, found a second `#else`");
                self.add(error.with_related(self.location(first), "the first `#else`"));
            }
            ("#else", Some(condition)) => {
                condition.otherwise = Some(directive.keyword);
                condition.holds = !condition.holds;
            }
            _ => drop(self.conditions.pop()),
        }
    }

    fn finish(&mut self) {
        let end = self.end;
        if !self.is_active() {
            self.hide(false, Span::new(end, end));
        }
        if let Some(open) = self.conditions.pop().filter(|open| open.otherwise != Some(open.keyword)) {
            let lines = self.source.lines();
            let (keyword, line) = (self.source.slice(open.keyword), lines.line(open.keyword.start) + 1);
            let message = format!("expected `#endif` for the `{keyword}` on line {line}, found the end of the file");
            let error = self.error(lines.line_span(lines.line(end - 1)), message);
            self.add(error.with_related(self.location(open.keyword), "this is not closed"));
        }
    }

    fn report(&mut self, span: Span, message: String) {
        self.add(self.error(span, message));
    }

    /// One error past the limit is kept, so that the loader can say that there are more.
    fn add(&mut self, diagnostic: Diagnostic) {
        let count = if diagnostic.severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= limits::ERRORS_PER_FILE + 1 {
            self.diagnostics.push(diagnostic);
        }
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&INVALID_DIRECTIVE, self.location(span), message)
    }

    fn location(&self, span: Span) -> Location {
        Location { file: self.file, span }
    }
}
