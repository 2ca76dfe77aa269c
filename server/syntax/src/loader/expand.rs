//! Runs the preprocessor over a root and all that it includes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::lexer::BYTE_ORDER_MARK;
use crate::preprocess::{Preprocessor, is_macro_name};
use crate::token::string_value;
use crate::{Diagnostic, FileId, Fix, Location, Resolver, Safety, Source, Span, limits};
use crate::{INPUT_TOO_LARGE, INVALID_DIRECTIVE, UNRESOLVED_INCLUDE, UNSUPPORTED_ENCODING};

/// One inclusion of a file, not parsed yet.
pub(super) struct Inclusion {
    pub source: Arc<Source>,
    pub included_from: Option<Location>,
    pub includes: Vec<(Span, Option<FileId>)>,
    pub hidden: Vec<Span>,
    pub inactive: Vec<Span>,
    pub unreadable: bool,
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) fn expand(root: Arc<Source>, defines: &[String], resolver: &dyn Resolver) -> Vec<Inclusion> {
    let macros = defines.iter().cloned().collect();
    let mut expander =
        Expander { resolver, macros, inclusions: Vec::new(), open: Vec::new(), size: 0, includes: 0, is_full: false };
    expander.enter(root, None);
    for name in defines.iter().filter(|name| !is_macro_name(name)) {
        let message = format!("invalid macro `{name}` in `-D` or the settings: expected a name, with no value");
        expander.report(Diagnostic::new(&INVALID_DIRECTIVE, Location::default(), message));
    }
    expander.inclusions
}

struct Expander<'a> {
    resolver: &'a dyn Resolver,
    macros: FxHashSet<String>,
    inclusions: Vec<Inclusion>,
    /// The files that are being read, each with the number of macros at its start.
    open: Vec<(Arc<Source>, usize)>,
    size: usize,
    /// Missing ones count too, because each costs a search.
    includes: usize,
    /// A limit was reached, so no more files are included.
    is_full: bool,
}

impl Expander<'_> {
    fn enter(&mut self, source: Arc<Source>, included_from: Option<Location>) -> FileId {
        let file = FileId(self.inclusions.len() as u32);
        let refusal = refusal(&source, file);
        let (includes, hidden, inactive) = Default::default();
        let (unreadable, diagnostics) = (refusal.is_some(), Vec::from_iter(refusal));
        let inclusion =
            Inclusion { source: source.clone(), included_from, includes, hidden, inactive, unreadable, diagnostics };
        self.inclusions.push(inclusion);
        if !unreadable {
            self.read(source, file);
        }
        file
    }

    fn read(&mut self, source: Arc<Source>, file: FileId) {
        if source.text().starts_with(BYTE_ORDER_MARK) {
            let location = Location { file, span: Span::of(0..BYTE_ORDER_MARK.len()) };
            let message = "the file starts with a byte order mark, which llvm-tblgen rejects";
            let fix = Fix::replace("Remove the byte order mark", Safety::Safe, location, "");
            self.report(Diagnostic::new(&UNSUPPORTED_ENCODING, location, message).with_fix(fix));
        }
        self.size += source.text().len();
        self.open.push((source.clone(), self.macros.len()));
        let mut preprocessor = Preprocessor::new(source.clone(), file);
        while let Some(span) = preprocessor.next_include(&mut self.macros) {
            let included = self.include(&source, Location { file, span });
            self.inclusions[file.index()].includes.push((span, included));
        }
        self.open.pop();
        let inclusion = &mut self.inclusions[file.index()];
        inclusion.diagnostics.append(&mut preprocessor.diagnostics);
        (inclusion.hidden, inclusion.inactive) = (preprocessor.hidden, preprocessor.inactive);
    }

    fn include(&mut self, from: &Source, at: Location) -> Option<FileId> {
        if self.is_full {
            return None;
        }
        self.includes += 1;
        if let Some(message) = self.limit_reached() {
            self.is_full = true;
            self.report(Diagnostic::new(&INPUT_TOO_LARGE, at, message));
            return None;
        }
        let path = string_value(from.slice(at.span));
        let message = match self.resolver.resolve(&path, from.path()) {
            Ok(source) if !self.would_repeat(&source) => return Some(self.enter(source, Some(at))),
            Ok(_) => format!("`{path}` includes itself without end; guard it with `#ifndef` and `#define`"),
            Err(message) => message,
        };
        self.report(Diagnostic::new(&UNRESOLVED_INCLUDE, at, message));
        None
    }

    /// Macros are never undefined, so a file that is entered again with as many macros as before does the same again.
    fn would_repeat(&self, source: &Source) -> bool {
        self.open.iter().any(|(open, macros)| *macros == self.macros.len() && open.path() == source.path())
    }

    fn limit_reached(&self) -> Option<String> {
        if self.open.len() > limits::INCLUDE_DEPTH {
            Some(format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH))
        } else if self.includes > limits::INCLUSIONS {
            Some(format!("more than {} files are included", limits::INCLUSIONS))
        } else if self.size > limits::UNIT_SIZE {
            Some(format!("the included files are larger than {} MiB together", limits::UNIT_SIZE >> 20))
        } else {
            None
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.inclusions[diagnostic.location.file.index()].diagnostics.push(diagnostic);
    }
}

/// Why a file is not read at all.
fn refusal(source: &Source, file: FileId) -> Option<Diagnostic> {
    let start = Location { file, span: Span::default() };
    if source.is_utf16() {
        let message = "the file is UTF-16, which llvm-tblgen rejects; save it as UTF-8";
        Some(Diagnostic::new(&UNSUPPORTED_ENCODING, start, message))
    } else if source.text().len() > limits::FILE_SIZE {
        Some(Diagnostic::new(
            &INPUT_TOO_LARGE,
            start,
            format!("the file is larger than {} MiB", limits::FILE_SIZE >> 20),
        ))
    } else {
        None
    }
}
