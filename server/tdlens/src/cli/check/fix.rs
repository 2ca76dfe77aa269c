//! Computes the text of each file after its fixes. The new texts override the files in memory and are checked there, so
//! nothing is written here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlens_analysis::lint::{apply_edits, compatible_fixes, edits_by_file, ordered_edits};
use tdlens_analysis::project::{Request, is_ir};
use tdlens_syntax::{Fix, Source};

use super::checker::Checker;
use super::root::Results;
use super::selection::is_header;
use crate::cli::escape;
use crate::cli::progress::searching;
use crate::cli::report::Report;
use crate::cli::write::Rewrite;

/// The most rounds of fixes. Several are needed, because a fix that touches another one waits for the next round, and
/// because a fix can reveal a new finding.
const ROUNDS: usize = 50;

#[derive(Default)]
pub struct Fixes {
    pub files: Vec<Rewrite>,
    /// The number of findings that were fixed.
    pub applied: usize,
    /// Why some files with fixes are left as they are.
    pub refusals: Vec<String>,
}

/// Applies the fixes in memory, and replaces `results` with the results for the fixed texts.
pub fn compute(checker: &Checker<'_>, results: &mut Results, unsafe_too: bool) -> Fixes {
    let mut refused = BTreeMap::new();
    loop {
        let (other_roots, files) = Default::default();
        let mut attempt = Attempt { checker, unsafe_too, results: results.clone(), other_roots, files, applied: 0 };
        match attempt.run(&refused) {
            Ok(()) => {
                *results = attempt.results;
                let files =
                    attempt.files.into_values().filter(|file| file.before.text() != file.after.text()).collect();
                let explain =
                    |(path, why): (PathBuf, String)| format!("did not fix {}: {why}", checker.names.of(&path));
                let refusals = refused.into_iter().map(|each| escape::line(&explain(each))).collect();
                return Fixes { files, applied: attempt.applied, refusals };
            }
            // Undo the attempt and start again without the refused files. Their number grows, so the loop ends.
            Err(Refusal { files, reason }) => {
                attempt.files.into_values().for_each(|file| _ = checker.project.set_text(file.before));
                refused.extend(files.into_iter().map(|file| (file, reason.clone())));
            }
        }
    }
}

/// The files that must not be fixed, and why.
struct Refusal {
    files: Vec<PathBuf>,
    reason: String,
}

/// One try at applying all fixes. It fails as a whole at the first refusal.
struct Attempt<'a> {
    checker: &'a Checker<'a>,
    unsafe_too: bool,
    results: Results,
    /// The other roots that include a fixed file. Their findings are not reported, but a fix must not break them.
    other_roots: Results,
    files: BTreeMap<PathBuf, Rewrite>,
    applied: usize,
}

impl Attempt<'_> {
    fn run(&mut self, refused: &BTreeMap<PathBuf, String>) -> Result<(), Refusal> {
        let mut changed = Vec::new();
        for _ in 0..ROUNDS {
            let (report, _) = self.checker.report(&self.results);
            let texts = self.fixed_texts(report, refused)?;
            changed = Vec::from_iter(texts.iter().map(|file| file.path().to_owned()));
            if changed.is_empty() {
                return Ok(());
            }
            self.add_other_roots(&changed);
            for Rewrite { before, after } in texts {
                self.checker.project.set_text(after.clone());
                let before = self.files.remove(after.path()).map_or(before, |earlier| earlier.before);
                self.files.insert(after.path().to_owned(), Rewrite { before, after });
            }
            self.check_again(&changed)?;
        }
        Err(Refusal { files: changed, reason: format!("the fixes did not settle in {ROUNDS} rounds") })
    }

    /// Applies one round of fixes, and returns the old and the new text of each file that changes.
    fn fixed_texts(
        &mut self,
        mut report: Report,
        refused: &BTreeMap<PathBuf, String>,
    ) -> Result<Vec<Rewrite>, Refusal> {
        let mut findings = std::mem::take(&mut report.findings);
        let may_change = |path: &Path| !refused.contains_key(path) && self.checker.owns(path);
        let is_allowed = |fix: &Fix| fix.edits.iter().all(|edit| may_change(report.path(edit.location)));
        findings.iter_mut().for_each(|finding| finding.fixes.retain(is_allowed));

        let fixes = compatible_fixes(&findings, self.unsafe_too);
        self.applied += fixes.len();
        let mut changed = Vec::new();
        for (file, edits) in edits_by_file(fixes.iter().flat_map(|(_, fix)| &fix.edits)) {
            let (source, path) = (report.source(file), report.source(file).path());
            let refuse = |reason: &str| Refusal { files: vec![path.to_owned()], reason: reason.to_owned() };
            if !source.is_utf8() {
                return Err(refuse("it is not UTF-8"));
            }
            let text = apply_edits(source.text(), &ordered_edits(source, edits));
            let after = Arc::new(Source::new(path.to_owned(), text.ok_or_else(|| refuse("its fixes overlap"))?));
            changed.push(Rewrite { before: source.clone(), after });
        }
        Ok(changed)
    }

    /// Checks the other roots of the files that are about to be fixed for the first time.
    fn add_other_roots(&mut self, changed: &[PathBuf]) {
        let files = Vec::from_iter(
            changed.iter().filter(|it| !self.files.contains_key(*it) && !is_header(it) && !is_ir(it)).cloned(),
        );
        let request = Request { files: &files, named: &[], all_roots: true };
        let roots = searching(|search| self.checker.project.plan(request, search)).roots.into_keys();
        let is_new = |root: &PathBuf| !self.results.0.contains_key(root) && !self.other_roots.0.contains_key(root);
        let checked = self.checker.check_roots(Vec::from_iter(roots.filter(is_new)));
        self.other_roots.0.extend(checked.0);
    }

    /// Checks the roots of the changed files again. Refuses the changed files of a root that has gained a TableGen
    /// error or cannot be read.
    fn check_again(&mut self, changed: &[PathBuf]) -> Result<(), Refusal> {
        for results in [&mut self.results, &mut self.other_roots] {
            let roots: BTreeSet<_> = changed.iter().flat_map(|file| results.roots_holding(file)).cloned().collect();
            let fresh = self.checker.check_roots(roots);
            for (root, before) in results.checked() {
                let explain =
                    |error| format!("the result would have a new error in {}: {error}", self.checker.names.of(root));
                let reason = match fresh.0.get(root) {
                    None => None,
                    Some(Ok(after)) => after.new_error(before).map(explain),
                    Some(Err(why)) => Some(why.clone()),
                };
                if let Some(reason) = reason {
                    let files = changed.iter().filter(|file| before.holds(file)).cloned().collect();
                    return Err(Refusal { files, reason });
                }
            }
            results.0.extend(fresh.0);
        }
        Ok(())
    }
}
