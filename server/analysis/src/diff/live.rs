//! Compares a root that is being edited with its last commit, for the editor's preview.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use tdlens_records::{Evaluator, Options};
use tdlens_syntax::{Diagnostic, FileId};

use super::{Report, Side, compare, newly_unused};
use crate::features::Preview;
use crate::project::{Overrides, Project, Revision};
use crate::{Analysis, lint};

const BASE: &str = "HEAD";

/// Caches the old side of one root, so that a keystroke costs one comparison and no second evaluation.
#[derive(Default)]
pub struct LiveDiff(Mutex<Option<Arc<Base>>>);

/// The cached old side is valid while the root, the commit and the settings stay the same.
type Key = (PathBuf, Revision, Overrides);

struct Base {
    key: Key,
    project: Project,
    /// `None` if the revision lacks the root.
    side: Option<(Analysis, Vec<Diagnostic>)>,
    /// The last report. It stays visible while a half-typed line has errors.
    last_text: Mutex<String>,
}

impl LiveDiff {
    /// Returns the report as a preview. If the root cannot be compared, the title says why.
    pub fn show(&self, project: &Project, new: Side<'_>, cancel: &AtomicBool) -> Preview {
        let unit = new.analysis.unit();
        let (root, name) = (unit.root_path(), unit.short_name(FileId::ROOT));
        let (title, text) = match self.base(project, root, new.analysis, cancel) {
            Err(why) => (format!("Cannot compare {name} with {BASE}: {why}"), String::new()),
            Ok(base) if new.analysis.records.has_errors() => {
                (format!("{name} has errors. This is its last comparison with {BASE}."), base.last_text.lock().clone())
            }
            Ok(base) => {
                let old = base.side.as_ref().map(|(analysis, findings)| Side { analysis, findings });
                let mut changes =
                    compare(root, [old, Some(new)], &mut Default::default(), |path| base.project.source(path).ok());
                let unused = old.map(|old| newly_unused([&base.project, project], [old.analysis, new.analysis]));
                changes.findings.extend(unused.into_iter().flatten());
                let name_of = |path: &Path| match unit.find(path) {
                    Some(file) => unit.short_name(file).to_owned(),
                    None => path.file_name().unwrap_or_default().to_string_lossy().into(),
                };
                let shown = Report::new(&[changes], &name_of).text();
                base.last_text.lock().clone_from(&shown);
                (format!("Changes of {name} since {BASE}"), shown)
            }
        };
        Preview { title, language: "diff", text }
    }

    pub fn forget(&self) {
        self.0.lock().take();
    }

    fn base(&self, project: &Project, root: &Path, new: &Analysis, cancel: &AtomicBool) -> Result<Arc<Base>, String> {
        if !root.is_absolute() {
            return Err("it has never been saved".to_owned());
        }
        let key = (root.to_owned(), Revision::last(root)?, project.overrides());
        let known = self.0.lock().take().filter(|base| base.key == key);
        let base = known.map_or_else(|| Base::load(project, key, new, cancel).map(Arc::new), Ok)?;
        *self.0.lock() = Some(base.clone());
        match &base.side {
            Some((old, _)) if old.records.has_errors() => Err("it has TableGen errors there".to_owned()),
            _ => Ok(base),
        }
    }
}

impl Base {
    fn load(now: &Project, key: Key, new: &Analysis, cancel: &AtomicBool) -> Result<Base, String> {
        let (root, project) = (&key.0, now.at(&key.1)?);
        let unit = project.has_file(root).then(|| project.load(root));
        project.require_objects()?;
        let side = unit.transpose()?.map(|unit| {
            // With the same options as the editor, the evaluator can reuse the statements above the first change.
            let records = Evaluator::sharing(unit, Options { references: true }, [&new.records]).finish(cancel);
            let analysis = Analysis::new(records, &project.settings(root).families);
            let findings = lint::findings(&project, &analysis, cancel, None);
            (analysis, findings)
        });
        if cancel.load(Ordering::Relaxed) {
            return Err("the request was cancelled".to_owned());
        }
        Ok(Base { key, project, side, last_text: Mutex::default() })
    }
}
