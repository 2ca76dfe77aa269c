//! Reads Clang's hand-written `opencl-c.h`: each prototype, with the configurations in which it is declared.
//!
//! The `lexer` splits the text into lines of tokens, the `preprocessor` runs the directives for all `configs` at once,
//! and `prototype` parses each declaration. None of them reads the table. Start reading at [`Header::parse`].

mod condition;
pub mod configs;
pub mod lexer;
mod macros;
pub mod preprocessor;
mod prototype;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::Source;

use self::configs::{ConfigSet, Configs};
use self::lexer::Token;
pub use self::preprocessor::Branch;
use self::prototype::Prototype;
use super::c_type::{self, Attributes, CType, Space};
use super::definitions::Definitions;
use super::files::file_name;
use super::interner::{Id, Interner};
use super::language::{self, GENERIC_SPACE};

#[derive(Debug)]
pub struct HeaderError {
    pub line: Option<u32>,
    pub message: String,
}

impl HeaderError {
    pub fn of_file(message: &str) -> HeaderError {
        HeaderError { line: None, message: message.to_owned() }
    }

    pub fn new(line: u32, message: impl Into<String>) -> HeaderError {
        HeaderError { line: Some(line), message: message.into() }
    }
}

pub struct Header {
    pub file_name: String,
    pub configs: Configs,
    pub words: Interner<str>,
    pub parameter_lists: Interner<[CType]>,
    /// In the header's order.
    pub entries: Vec<HeaderOverload>,
    /// Maps a name and a parameter list to an index in `entries`.
    pub index: FxHashMap<(Id, Id), usize>,
    /// Functions with a declaration that could not be read. Nothing is concluded about them.
    pub unparsed_names: FxHashSet<Id>,
    /// The declarations that Clang would reject.
    pub errors: Vec<HeaderError>,
    /// The conditional directives, sorted by line.
    pub branches: Vec<Branch>,
    /// The first line that tests each extension.
    tests: FxHashMap<String, u32>,
}

/// One overload, with all its declarations.
pub struct HeaderOverload {
    pub name: Id,
    pub parameters: Id,
    pub configs: ConfigSet,
    /// Never empty.
    pub declarations: Vec<Declaration>,
    /// Whether the overload exists only because a pointer without an address space is private in the configurations
    /// that have no generic address space.
    pub is_fallback: bool,
}

pub struct Declaration {
    /// The line of the function's name, counted from 1.
    pub line: u32,
    pub last_line: u32,
    pub is_overloadable: bool,
    pub result: CType,
    pub attributes: Attributes,
    pub configs: ConfigSet,
}

/// The state that carries over a directive in the middle of a declaration or a function body.
#[derive(Clone, Copy, Default)]
struct ReadState {
    brace_depth: usize,
    is_mid_declaration: bool,
}

impl Header {
    pub fn parse(source: &Source, definitions: &Arc<Definitions>) -> Result<Header, HeaderError> {
        let lines = lexer::lines(source.text())?;
        let extensions = preprocessor::extensions(&lines);
        let newest = definitions.newest.max(language::newest_version_in(source.text()));
        let configs = Configs::for_header(definitions, newest, &Vec::from_iter(extensions.iter().map(|it| &*it.text)));
        let mut header = Header {
            file_name: file_name(source),
            configs: configs.clone(),
            words: Interner::default(),
            parameter_lists: Interner::default(),
            entries: Vec::new(),
            index: FxHashMap::default(),
            unparsed_names: FxHashSet::default(),
            errors: Vec::new(),
            branches: Vec::new(),
            tests: extensions.iter().map(|token| (token.text.to_string(), token.line)).collect(),
        };
        let mut state = ReadState::default();
        let mut macros = preprocessor::predefined(&lines, &configs.standards(), configs.tested().collect());
        let branches = preprocessor::run(&lines, &mut macros, configs.all(), |passage| {
            let before = state;
            for (configs, tokens) in passage {
                state = header.read(&tokens, configs, before);
            }
        })?;
        header.branches = branches;
        if header.entries.is_empty() { Err(HeaderError::of_file("the file declares no function")) } else { Ok(header) }
    }

    fn read(&mut self, tokens: &[Token<'_>], configs: ConfigSet, mut state: ReadState) -> ReadState {
        for piece in tokens.split_inclusive(|token| matches!(&*token.text, ";" | "{" | "}")) {
            let end = lexer::text_at(piece, piece.len() - 1);
            if state.brace_depth == 0 {
                let is_complete = !state.is_mid_declaration && matches!(end, ";" | "{");
                match is_complete.then(|| prototype::parse(piece, &mut self.words)).flatten() {
                    Some(prototype) => self.add(prototype, configs),
                    None => {
                        self.errors.extend(prototype::syntax_error(piece).filter(|_| is_complete));
                        let called = piece.windows(2).filter(|pair| pair[1].text == "(");
                        self.unparsed_names.extend(called.map(|pair| self.words.intern(&pair[0].text)));
                    }
                }
            }
            state.is_mid_declaration = !matches!(end, ";" | "{" | "}");
            state.brace_depth = match end {
                "{" => state.brace_depth + 1,
                "}" => state.brace_depth.saturating_sub(1),
                _ => state.brace_depth,
            };
        }
        state
    }

    fn add(&mut self, mut prototype: Prototype, configs: ConfigSet) {
        if prototype.default_pointers.is_empty() {
            return self.insert(&prototype, configs, false);
        }
        let generic = self.configs.defining(GENERIC_SPACE);
        self.insert(&prototype, configs & generic, false);
        for &position in &prototype.default_pointers {
            prototype.types[position].pointer = Some(Space::Private);
        }
        self.insert(&prototype, configs - generic, true);
    }

    fn insert(&mut self, prototype: &Prototype, configs: ConfigSet, is_fallback: bool) {
        if configs.is_empty() {
            return;
        }
        let Prototype { name, line, last_line, attributes, is_overloadable, .. } = *prototype;
        let (result, parameters) = (prototype.types[0], self.parameter_lists.intern(&prototype.types[1..]));
        let index = *self.index.entry((name, parameters)).or_insert_with(|| {
            let declarations = Vec::with_capacity(1);
            self.entries.push(HeaderOverload { name, parameters, configs, declarations, is_fallback });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[index];
        entry.configs |= configs;
        entry.is_fallback &= is_fallback;
        entry.declarations.push(Declaration { line, last_line, is_overloadable, result, attributes, configs });
    }

    pub fn place(&self, line: u32) -> String {
        format!("{}:{line}", self.file_name)
    }

    pub fn first_test_of(&self, extension: &str) -> u32 {
        self.tests.get(extension).copied().unwrap_or(0)
    }

    /// The configurations in which the text after a line is active.
    pub fn active_after(&self, line: u32) -> ConfigSet {
        let passed = &self.branches[..self.branches.partition_point(|branch| branch.line <= line)];
        passed.last().map_or_else(|| self.configs.all(), |branch| branch.active)
    }

    pub fn declaration(&self, entry: &HeaderOverload) -> String {
        let types =
            [entry.declarations[0].result].into_iter().chain(self.parameter_lists[entry.parameters].iter().copied());
        c_type::declaration(&self.words[entry.name], types, &self.words)
    }

    /// The other entry that takes the same calls through generic pointers.
    pub fn generic_twin(&self, entry: &HeaderOverload) -> Option<usize> {
        let parameters: Vec<CType> = self.parameter_lists[entry.parameters].iter().map(|ty| ty.as_generic()).collect();
        let parameters = self.parameter_lists.find(&parameters).filter(|&twin| twin != entry.parameters)?;
        self.index.get(&(entry.name, parameters)).copied()
    }
}
