//! Decides which roots a search for a name must evaluate, and how far. References and rename use it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tdlens_records::{Evaluator, Options, Records, Until};
use tdlens_syntax::{FileId, Span, Unit};

/// Loads every root that includes a file.
pub type UnitsIncluding<'a> = &'a dyn Fn(&Path) -> Vec<Arc<Unit>>;

/// Where a root contains the names being searched for, or words that could interfere with renaming them.
pub(super) struct SearchExtent {
    /// The files that contain such a word. Each inclusion of a file has its list of inactive `#ifdef` regions.
    files: BTreeMap<PathBuf, Vec<Vec<Span>>>,
    /// The offset of the last such word in each of those files.
    ends: Vec<(FileId, u32)>,
    pub(super) may_interfere: bool,
}

impl SearchExtent {
    pub(super) fn of(unit: &Unit, names: &[&str], interfering: &[&str]) -> SearchExtent {
        let words = [names, interfering].concat();
        let mut extent = SearchExtent { files: BTreeMap::new(), ends: Vec::new(), may_interfere: false };
        for (id, file) in unit.files().filter(|(_, file)| words.iter().any(|word| file.source.text().contains(word))) {
            // The name of an argument may be written as a string.
            let word_at = |span| file.source.slice(span).trim_matches('"');
            let spans = file.active_tokens().map(|token| token.span);
            let found: Vec<_> = spans.filter(|&span| words.contains(&word_at(span))).collect();
            let hides_a_name = |&span: &Span| names.iter().any(|name| file.source.slice(span).contains(name));
            if found.is_empty() && !file.inactive.iter().any(hides_a_name) {
                continue;
            }
            extent.files.entry(file.source.path().to_owned()).or_default().push(file.inactive.clone());
            extent.ends.extend(found.last().map(|last| (id, last.start)));
            extent.may_interfere |= found.iter().any(|&span| !names.contains(&word_at(span)));
        }
        extent
    }

    /// Whether this root can be skipped: `other` reads every line of it that has one of the names, and it contains no
    /// interfering word.
    pub(super) fn adds_nothing_to(&self, other: &SearchExtent) -> bool {
        !self.may_interfere && self.files.iter().all(|(path, inactive)| other.files.get(path) == Some(inactive))
    }

    /// How far the root must be evaluated. A lexical name is resolved as soon as it is read, so evaluation can stop
    /// after its last occurrence.
    pub(super) fn stops(&self, is_lexical: bool) -> impl Iterator<Item = Until> {
        self.ends.iter().map(|&(file, offset)| Until::Past(file, offset)).chain((!is_lexical).then_some(Until::End))
    }
}

/// Evaluates one root after another, reusing the prefix that it shares with the previous root or the document's own.
/// Only the last result is kept, because all of them may not fit into memory.
pub(super) struct RootEvaluator<'a> {
    own: &'a Records,
    last: Option<Records>,
    cancel: &'a AtomicBool,
}

impl<'a> RootEvaluator<'a> {
    pub(super) fn new(own: &'a Records, cancel: &'a AtomicBool) -> RootEvaluator<'a> {
        RootEvaluator { own, last: None, cancel }
    }

    pub(super) fn run(&mut self, unit: &Arc<Unit>, stops: impl IntoIterator<Item = Until>) -> Result<Records, String> {
        let others = self.last.iter().chain([self.own]);
        let mut evaluator = Evaluator::sharing(unit.clone(), Options { references: true }, others);
        self.last = None;
        if !stops.into_iter().all(|until| evaluator.run(until, self.cancel)) || self.cancel.load(Ordering::Relaxed) {
            return Err("the search was cancelled".to_owned());
        }
        Ok(self.last.insert(evaluator.snapshot()).clone())
    }
}
