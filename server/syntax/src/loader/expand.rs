//! Runs the preprocessor over a root and all that it includes.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::lexer::BYTE_ORDER_MARK;
use crate::parts::{Part, parts};
use crate::preprocess::{Preprocessor, is_macro_name};
use crate::token::string_value;
use crate::{Diagnostic, File, FileId, Fix, Flags, Location, Resolver, Safety, Severity, Source, Span, Unresolved};
use crate::{INPUT_TOO_LARGE, INVALID_DIRECTIVE, UNRESOLVED_INCLUDE, UNSUPPORTED_ENCODING, limits};

/// One inclusion of a file, not parsed yet.
pub(super) struct Inclusion {
    /// The loader fills in the statements.
    pub file: File,
    /// The directives and the inactive text, which the parser must skip.
    pub hidden: Vec<Span>,
    /// The offset up to which the file has been preprocessed. A lit test that LLVM's `split-file` cuts into parts is
    /// read one part at a time.
    read_to: u32,
    pub diagnostics: Vec<Diagnostic>,
}

impl Inclusion {
    /// Marks the text from `read_to` up to `offset` as inactive, because it belongs to other `split-file` parts.
    fn skip_to(&mut self, offset: u32) {
        if self.read_to < offset {
            self.hidden.push(Span::new(self.read_to, offset));
            self.file.inactive.push(Span::new(self.read_to, offset));
        }
    }
}

pub(super) fn expand(root: Arc<Source>, flags: &Flags, resolver: &dyn Resolver) -> Vec<Inclusion> {
    let (defines, (inclusions, open, size, includes, has_reached_limit)) = (&flags.defines, Default::default());
    let parts = if flags.parts.is_empty() { Vec::new() } else { parts(root.text()) };
    let macros = defines.iter().cloned().collect();
    let mut expander =
        Expander { resolver, parts: &parts, macros, inclusions, open, size, includes, has_reached_limit };
    let is_readable = expander.add(root.clone(), None).1;
    if is_readable && flags.parts.is_empty() {
        expander.read(&root, FileId::ROOT, root.span());
    } else if is_readable {
        for part in &parts {
            let Some(own) = flags.parts.iter().find(|each| each.name == part.name) else { continue };
            expander.macros = defines.iter().chain(&own.defines).cloned().collect();
            expander.inclusions[0].file.part_starts.push(part.span.start);
            expander.read(&root, FileId::ROOT, part.span);
        }
        expander.inclusions[0].skip_to(root.span().end);
    }
    for name in defines.iter().filter(|name| !is_macro_name(name)) {
        let message = format!("invalid macro `{name}` in `-D` or the settings: expected a name, with no value");
        expander.report(Diagnostic::new(&INVALID_DIRECTIVE, Location::default(), message));
    }
    expander.inclusions
}

struct Expander<'a> {
    resolver: &'a dyn Resolver,
    /// The `split-file` parts of the root.
    parts: &'a [Part<'a>],
    macros: FxHashSet<String>,
    inclusions: Vec<Inclusion>,
    /// The files and parts that are being read, each with the number of macros at its start.
    open: Vec<(Arc<Source>, Span, usize)>,
    /// The bytes of all inclusions so far.
    size: usize,
    /// The number of includes so far. Missing files count too, because each costs a search.
    includes: usize,
    /// A limit was reached, so no more files are included.
    has_reached_limit: bool,
}

impl Expander<'_> {
    /// Adds an inclusion. Returns its id, and whether the file can be read.
    fn add(&mut self, source: Arc<Source>, included_from: Option<Location>) -> (FileId, bool) {
        let file = FileId(self.inclusions.len() as u32);
        let refusal = refusal(&source, file);
        let (unreadable, diagnostics) = (refusal.is_some(), Vec::from_iter(refusal));
        let unparsed = File { included_from, unreadable, ..File::without_statements(source) };
        self.inclusions.push(Inclusion { file: unparsed, hidden: Vec::new(), read_to: 0, diagnostics });
        (file, !unreadable)
    }

    /// Adds an inclusion of `span` of the file, and preprocesses it.
    fn enter(&mut self, source: Arc<Source>, span: Span, included_from: Location) -> FileId {
        let (file, is_readable) = self.add(source.clone(), Some(included_from));
        if is_readable {
            self.read(&source, file, span);
            self.inclusions[file.index()].skip_to(source.span().end);
        }
        file
    }

    /// Reads the whole file, or one of its parts.
    fn read(&mut self, source: &Arc<Source>, file: FileId, span: Span) {
        if source.slice(span).starts_with(BYTE_ORDER_MARK) {
            let location = Location { file, span: Span::of(0..BYTE_ORDER_MARK.len()) };
            let message = "the file starts with a byte order mark, which llvm-tblgen rejects";
            let fix = Fix::replace("Remove the byte order mark", Safety::Safe, location, "");
            self.report(Diagnostic::new(&UNSUPPORTED_ENCODING, location, message).with_fix(fix));
        }
        self.size += span.range().len();
        self.open.push((source.clone(), span, self.macros.len()));
        let mut preprocessor = Preprocessor::new(source.clone(), file, span);
        while let Some(span) = preprocessor.next_include(&mut self.macros) {
            let included = self.include(source, Location { file, span });
            self.inclusions[file.index()].file.includes.push((span, included));
        }
        self.open.pop();
        let inclusion = &mut self.inclusions[file.index()];
        inclusion.skip_to(span.start);
        inclusion.read_to = span.end;
        inclusion.diagnostics.append(&mut preprocessor.diagnostics);
        inclusion.hidden.append(&mut preprocessor.hidden);
        inclusion.file.inactive.append(&mut preprocessor.inactive);
    }

    /// Resolves the `include` at a location, and enters its file. Reports why if that fails.
    fn include(&mut self, from: &Source, at: Location) -> Option<FileId> {
        if self.has_reached_limit {
            return None;
        }
        self.includes += 1;
        if let Some(message) = self.limit_reached() {
            self.has_reached_limit = true;
            self.report(Diagnostic::new(&INPUT_TOO_LARGE, at, message));
            return None;
        }
        let path = string_value(from.slice(at.span));
        let unresolved = match self.resolve(&path, from) {
            Ok((source, span)) if !self.would_repeat(&source, span) => return Some(self.enter(source, span, at)),
            Ok(_) => format!("`{path}` includes itself without end; guard it with `#ifndef` and `#define`").into(),
            Err(unresolved) => unresolved,
        };
        let mut finding = Diagnostic::new(&UNRESOLVED_INCLUDE, at, unresolved.message);
        if let Some(near) = unresolved.near_path.map(|near| format!("\"{near}\"")) {
            finding = finding.with_fix(Fix::replace(format!("Change to {near}"), Safety::Guess, at, near));
        }
        self.report(if unresolved.is_generated { finding.with_severity(Severity::Info) } else { finding });
        None
    }

    fn resolve(&self, path: &str, from: &Source) -> Result<(Arc<Source>, Span), Unresolved> {
        match self.parts.iter().find(|part| Path::new(part.name).ends_with(path)) {
            Some(part) => Ok((self.inclusions[0].file.source.clone(), part.span)),
            None => self.resolver.resolve(path, from.path()).map(|source| (source.clone(), source.span())),
        }
    }

    /// Whether including the file would recurse forever. Macros are never undefined, so a file that is re-entered with
    /// the same number of macros takes the same branches again.
    fn would_repeat(&self, source: &Source, span: Span) -> bool {
        let again = (source.path(), span, self.macros.len());
        self.open.iter().any(|(open, span, macros)| (open.path(), *span, *macros) == again)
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

/// The error for a file that is not read at all, because it is UTF-16 or too large.
fn refusal(source: &Source, file: FileId) -> Option<Diagnostic> {
    let start = Location { file, span: Span::default() };
    if source.is_utf16 {
        let message = "the file is UTF-16, which llvm-tblgen rejects; save it as UTF-8";
        Some(Diagnostic::new(&UNSUPPORTED_ENCODING, start, message))
    } else {
        limits::size_error(source.text(), file)
    }
}
