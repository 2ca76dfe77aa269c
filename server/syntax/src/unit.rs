//! A unit is a root file together with every file that it includes. It is what the evaluator reads.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::lexer::tokens_in;
use crate::{Diagnostic, FileId, Loader, Location, Resolver, Source, Span, Statements, TableGenVersion, Unresolved};
use crate::{Token, UNSUPPORTED_ENCODING};

/// How llvm-tblgen is run on a root, besides where it looks for includes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub defines: Vec<String>,
    /// With `None`, the syntax of every version is accepted.
    pub version: Option<TableGenVersion>,
    /// If this is not empty, the root is a test that `split-file` cuts up, and llvm-tblgen is run on each of these
    /// parts.
    pub parts: Vec<PartFlags>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartFlags {
    pub name: String,
    /// The macros that are defined for this part, in addition to [`Flags::defines`].
    pub defines: Vec<String>,
}

/// A root with all that it includes. Files are numbered in order of inclusion, and the root is the first.
#[derive(Debug)]
pub struct Unit {
    pub(crate) files: Vec<File>,
    /// A file that the root is compared with, such as `opencl-c.h`. Findings may point into it. Its id is one past that
    /// of the last file.
    pub(crate) companion: Option<File>,
    pub(crate) flags: Flags,
    pub(crate) version: TableGenVersion,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) is_ir: bool,
    pub(crate) short_names: OnceLock<Vec<String>>,
}

/// One inclusion of a file.
#[derive(Debug)]
pub struct File {
    pub source: Arc<Source>,
    /// The same `Arc` is reused as long as the text and its active parts are unchanged.
    pub statements: Arc<Statements>,
    pub included_from: Option<Location>,
    /// Each [`Include::span`](crate::ast::Include::span) in order, with the included file. The file is `None` if it is
    /// missing or past a limit, which has been reported.
    pub includes: Vec<(Span, Option<FileId>)>,
    /// The text that the preprocessor switches off.
    pub inactive: Vec<Span>,
    /// The offset at which each of [`Flags::parts`] starts. A part sees no declaration of an earlier part.
    pub part_starts: Vec<u32>,
    /// The file could not be read to its end, so it may declare anything. The cause has been reported.
    pub unreadable: bool,
}

impl File {
    pub(crate) fn without_statements(source: Arc<Source>) -> File {
        let (statements, included_from, includes, inactive, part_starts, unreadable) = Default::default();
        File { source, statements, included_from, includes, inactive, part_starts, unreadable }
    }

    /// The tokens and comments of the active text. Inactive text need not be TableGen, so each active region is lexed
    /// separately.
    pub fn active_tokens(&self) -> impl Iterator<Item = Token> {
        let starts = [0].into_iter().chain(self.inactive.iter().map(|span| span.end));
        let ends = self.inactive.iter().map(|span| span.start).chain([self.source.text().len() as u32]);
        starts.zip(ends).flat_map(|(start, end)| tokens_in(self.source.text(), Span::new(start, end)))
    }
}

impl Unit {
    /// Wraps a file of LLVM IR as a root without statements, so that its findings are handled like all others.
    pub fn of_ir(source: Arc<Source>, companion: Option<Arc<Source>>) -> Arc<Unit> {
        let (start, message) = (Location::default(), "the file is UTF-16, which LLVM rejects; save it as UTF-8");
        let refusal = source.is_utf16.then(|| Diagnostic::new(&UNSUPPORTED_ENCODING, start, message));
        Arc::new(Unit {
            files: vec![File { unreadable: refusal.is_some(), ..File::without_statements(source) }],
            companion: companion.map(File::without_statements),
            flags: Flags::default(),
            version: TableGenVersion::OLDEST,
            diagnostics: Vec::from_iter(refusal),
            is_ir: true,
            short_names: OnceLock::new(),
        })
    }

    /// Whether the root is LLVM IR and not TableGen.
    pub fn is_ir(&self) -> bool {
        self.is_ir
    }

    pub fn file(&self, id: FileId) -> &File {
        self.companion.as_ref().filter(|_| id.index() == self.files.len()).unwrap_or_else(|| &self.files[id.index()])
    }

    /// The id of the file from [`Resolver::companion`]. That file is not among [`Unit::files`].
    pub fn companion(&self) -> Option<FileId> {
        self.companion.as_ref().map(|_| FileId(self.files.len() as u32))
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &File)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// The file with this path. If it is included several times, prefers the first inclusion that has statements,
    /// since an include guard leaves the others empty.
    pub fn find(&self, path: &Path) -> Option<FileId> {
        let inclusions = self.files().filter(|(_, file)| file.source.path() == path);
        inclusions.min_by_key(|(_, file)| file.statements.is_empty()).map(|(id, _)| id)
    }

    /// The `include` of the file, that of its includer, and so on up to the root.
    pub fn include_chain(&self, id: FileId) -> impl Iterator<Item = Location> {
        std::iter::successors(self.file(id).included_from, |from| self.file(from.file).included_from)
    }

    /// Whether an included file is missing or past a limit.
    pub fn has_unread_include(&self) -> bool {
        self.files.iter().flat_map(|file| &file.includes).any(|(_, included)| included.is_none())
    }

    pub fn source(&self, id: FileId) -> &Arc<Source> {
        &self.file(id).source
    }

    pub fn root_path(&self) -> &Path {
        self.source(FileId::ROOT).path()
    }

    /// The file's name, with as many of its folders as it takes to tell it from the unit's other files.
    pub fn short_name(&self, id: FileId) -> &str {
        let all = self.short_names.get_or_init(|| {
            short_names(&Vec::from_iter(self.files.iter().chain(&self.companion).map(|file| file.source.path())))
        });
        &all[id.index()]
    }

    /// `File.td:12`. Editors turn this form into a link.
    pub fn file_and_line(&self, at: Location) -> String {
        format!("{}:{}", self.short_name(at.file), self.source(at.file).lines().line(at.span.start) + 1)
    }

    pub fn text(&self, at: Location) -> &str {
        self.source(at.file).slice(at.span)
    }

    pub fn flags(&self) -> &Flags {
        &self.flags
    }

    /// The version to evaluate the unit as. It comes from the flags, or else is inferred from the syntax in use.
    pub fn version(&self) -> TableGenVersion {
        self.version
    }

    /// Syntax, preprocessor, include, encoding and version errors, by file and position.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Loads a unit from pairs of a path and a text. The first pair is the root, and the files include each other by
    /// these paths.
    pub fn from_texts(files: &[(&str, &str)]) -> Arc<Unit> {
        Unit::from_texts_with(files, &Flags::default())
    }

    pub fn from_texts_with(files: &[(&str, &str)], flags: &Flags) -> Arc<Unit> {
        let sources: Vec<_> =
            files.iter().map(|&(path, text)| Arc::new(Source::new(path.into(), text.into()))).collect();
        Loader::new().load(sources[0].clone(), flags, &sources)
    }
}

fn short_names(paths: &[&Path]) -> Vec<String> {
    let mut by_name = FxHashMap::<_, Vec<&Path>>::default();
    paths.iter().for_each(|&path| by_name.entry(path.file_name()).or_default().push(path));
    let shorten = |path: &&Path| {
        let shared = |other: &&Path| other.iter().rev().zip(path.iter().rev()).take_while(|(a, b)| a == b).count();
        let namesakes = by_name[&path.file_name()].iter().filter(|other| *other != path);
        let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
        let first = parts.len().saturating_sub(namesakes.map(shared).max().unwrap_or(0) + 1);
        parts[first..].join("/").replace(char::is_control, " ")
    };
    paths.iter().map(shorten).collect()
}

impl Resolver for Vec<Arc<Source>> {
    fn resolve(&self, include: &str, _from: &Path) -> Result<Arc<Source>, Unresolved> {
        let found = self.iter().find(|source| source.path() == Path::new(include));
        found.cloned().ok_or_else(|| format!("cannot find the include file `{include}`").into())
    }

    fn companion(&self) -> Option<Arc<Source>> {
        self.iter().find(|source| source.path().extension().is_some_and(|it| it == "h")).cloned()
    }
}
