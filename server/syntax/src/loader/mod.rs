//! Loads a root into a [`Unit`]: follows its includes, and parses the files that are not cached yet. Files are read
//! only through the caller's [`Resolver`].
//!
//! Start reading at [`Loader::load`]. `expand` runs the preprocessor, and `versions` reports the syntax that the root's
//! version of TableGen lacks.

mod expand;
mod versions;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use self::expand::{Inclusion, expand};
use crate::parse::{Parsed, parse};
use crate::statements::build_ahead;
use crate::{Diagnostic, Feature, File, FileId, Flags, Location, Source, Span, TableGenVersion, Unit, limits};
use crate::{INPUT_TOO_LARGE, UNRESOLVED_INCLUDE};

/// Reads files for the loader, which does no I/O itself.
pub trait Resolver: Sync {
    /// Finds the file that `from` includes.
    fn resolve(&self, include: &str, from: &Path) -> Result<Arc<Source>, Unresolved>;

    /// A file in another language that the root is compared with.
    fn companion(&self) -> Option<Arc<Source>> {
        None
    }
}

/// Why an include cannot be read.
#[derive(Default)]
pub struct Unresolved {
    /// The whole message for the user.
    pub message: String,
    /// The path of a readable file with a similar spelling, to suggest as a fix.
    pub near_path: Option<String>,
    /// The build makes the file, so the include is no mistake.
    pub is_generated: bool,
}

impl From<String> for Unresolved {
    fn from(message: String) -> Unresolved {
        Unresolved { message, ..Unresolved::default() }
    }
}

/// Loads roots, and shares the syntax trees of their files between them.
#[derive(Default)]
pub struct Loader {
    cache: DashMap<PathBuf, CachedFile, FxBuildHasher>,
}

/// The latest text of a file, with one parse result for each set of spans that the preprocessor has hidden in it.
struct CachedFile {
    source: Arc<Source>,
    variants: Vec<(Vec<Span>, Arc<Parsed>)>,
}

/// The errors reported so far for each path. This deduplicates the errors of a file that is included twice.
type Reported = FxHashMap<PathBuf, FxHashSet<(Span, String)>>;

impl CachedFile {
    fn has_text_of(&self, source: &Arc<Source>) -> bool {
        Arc::ptr_eq(&self.source, source) || self.source.has_same_bytes(source)
    }

    fn variant(&self, hidden: &[Span]) -> Option<Arc<Parsed>> {
        self.variants.iter().find(|(cached, _)| cached == hidden).map(|(_, parsed)| parsed.clone())
    }
}

impl Loader {
    pub fn new() -> Loader {
        Loader::default()
    }

    pub fn load(&self, root: Arc<Source>, flags: &Flags, resolver: &dyn Resolver) -> Arc<Unit> {
        let inclusions = expand(root, flags, resolver);
        build_ahead(self.parse_ahead(&inclusions).iter().map(|parsed| &*parsed.statements));
        let (version, flags) = (flags.version.unwrap_or(TableGenVersion::OLDEST), flags.clone());
        let companion = resolver.companion().map(File::without_statements);
        let (files, diagnostics, short_names) = Default::default();
        let mut unit = Unit { files, companion, flags, version, diagnostics, is_ir: false, short_names };
        let (mut reported, mut uses) = (Reported::default(), Vec::new());
        for inclusion in inclusions {
            self.add(&mut unit, inclusion, &mut reported, &mut uses);
        }
        if unit.flags.version.is_some() {
            unit.diagnostics.extend(versions::errors(&unit, version, &uses));
            unit.diagnostics.sort_by_key(|each| each.location);
        } else {
            unit.version = TableGenVersion::inferred_from(uses.iter().map(|&(feature, _)| feature));
        }
        Arc::new(unit)
    }

    /// Frees the syntax trees that no unit holds.
    pub fn sweep(&self) {
        self.cache.retain(|_, cached| {
            cached.variants.retain(|(_, parsed)| Arc::strong_count(&parsed.statements) > 1);
            !cached.variants.is_empty()
        });
    }

    /// Checks the uncached files on all cores, and returns them in the order in which they will be evaluated.
    fn parse_ahead(&self, inclusions: &[Inclusion]) -> Vec<Arc<Parsed>> {
        let mut seen = FxHashSet::default();
        let new: Vec<_> = inclusions
            .iter()
            .filter(|each| !each.file.unreadable && self.lookup(each).is_none())
            .filter(|each| seen.insert((Arc::as_ptr(&each.file.source), &each.hidden)))
            .collect();
        new.into_par_iter().with_max_len(1).map(|each| self.parsed(each)).collect()
    }

    fn add(
        &self,
        unit: &mut Unit,
        mut inclusion: Inclusion,
        reported: &mut Reported,
        uses: &mut Vec<(Feature, Location)>,
    ) {
        let id = FileId(unit.files.len() as u32);
        // An `include` that is not a well-formed statement already has a syntax error. The included file is ignored,
        // since it would only add more errors.
        let is_reached = inclusion.file.included_from.is_none_or(|from| {
            unit.file(from.file).includes.binary_search_by_key(&from.span, |&(span, _)| span).is_ok()
        });
        let parsed = if is_reached && !inclusion.file.unreadable { self.parsed(&inclusion) } else { Arc::default() };
        uses.extend(parsed.features.iter().map(|&(feature, span)| (feature, Location { file: id, span })));
        let is_statement = |span: &Span| parsed.includes.binary_search(span).is_ok();
        if is_reached {
            inclusion.diagnostics.retain(|each| *each.rule != UNRESOLVED_INCLUDE || is_statement(&each.location.span));
            inclusion.diagnostics.extend(parsed.diagnostics.iter().map(|each| in_file(each.clone(), id)));
            if !inclusion.diagnostics.is_empty() {
                let seen = reported.entry(inclusion.file.source.path().to_owned()).or_default();
                let is_new = |each: &Diagnostic| seen.insert((each.location.span, each.message.clone()));
                unit.diagnostics.extend(first_errors(inclusion.diagnostics).into_iter().filter(is_new));
            }
        }
        let mut file = inclusion.file;
        file.includes.retain(|(span, _)| is_statement(span));
        file.unreadable |= parsed.is_cut_short || !is_reached;
        unit.files.push(File { statements: parsed.statements.clone(), ..file });
    }

    fn lookup(&self, inclusion: &Inclusion) -> Option<Arc<Parsed>> {
        let cached = self.cache.get(inclusion.file.source.path())?;
        cached.has_text_of(&inclusion.file.source).then(|| cached.variant(&inclusion.hidden))?
    }

    fn parsed(&self, inclusion: &Inclusion) -> Arc<Parsed> {
        self.lookup(inclusion).unwrap_or_else(|| self.parse_and_cache(inclusion))
    }

    /// Parses the file and caches the result. If another thread has cached the same file meanwhile, returns that result
    /// instead, so that all units share it.
    fn parse_and_cache(&self, inclusion: &Inclusion) -> Arc<Parsed> {
        let (source, hidden) = (&inclusion.file.source, &inclusion.hidden);
        let parsed = Arc::new(parse(source, hidden));
        let fresh = || CachedFile { source: source.clone(), variants: Vec::new() };
        let mut cached = self.cache.entry(source.path().to_owned()).or_insert_with(fresh);
        if !cached.has_text_of(source) {
            *cached = fresh();
        }
        cached.variant(hidden).unwrap_or_else(|| {
            cached.variants.push((hidden.clone(), parsed.clone()));
            parsed
        })
    }
}

/// Parse results are shared between units, so their diagnostics do not know the file's id.
fn in_file(mut diagnostic: Diagnostic, file: FileId) -> Diagnostic {
    diagnostic.locations_mut().for_each(|location| location.file = file);
    diagnostic
}

/// Sorts the diagnostics by position, and replaces those past the limit on errors with one that says so.
fn first_errors(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|each| each.location);
    let errors = diagnostics.iter().enumerate().filter(|(_, each)| each.severity == crate::Severity::Error);
    if let Some((index, location)) = errors.map(|(index, each)| (index, each.location)).nth(limits::ERRORS_PER_FILE) {
        let message =
            format!("more than {} syntax errors in this file; the rest are not shown", limits::ERRORS_PER_FILE);
        diagnostics.truncate(index);
        diagnostics.push(Diagnostic::new(&INPUT_TOO_LARGE, location, message));
    }
    diagnostics
}
