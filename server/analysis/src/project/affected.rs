//! The TableGen files that a change to some other file bears on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::vocabulary::word;
use super::{Project, Search, cmake, config, listing, version};

impl Project {
    /// Those of `candidates` that must be checked again after a change to `changed`, which may have been its deletion.
    pub fn affected_by(&self, changed: &[PathBuf], candidates: &[PathBuf], search: &Search) -> Vec<PathBuf> {
        let mut graph = Graph::new(self, search);
        graph.scan(candidates);
        // Two revisions may differ in thousands of files that nothing here reads.
        let mut named = FxHashSet::from_iter(graph.view.overrides.config.clone());
        for file in candidates {
            named.extend(graph.view.settings(file).dialects.second_sources().map(Path::to_owned));
        }
        let may_matter = |file: &&PathBuf| {
            let is_setting =
                [config::FILE_NAME, cmake::FILE_NAME, version::CHECKOUT_FILE].iter().any(|it| file.ends_with(it));
            is_setting || listing::is_tablegen(file) || named.contains(*file) || !graph.named_by(file).is_empty()
        };
        let changed = Vec::from_iter(changed.iter().filter(may_matter));
        let is_affected = |file: &&PathBuf| changed.iter().any(|changed| graph.depends_on(file, changed));
        candidates.iter().filter(is_affected).cloned().collect()
    }
}

impl Graph<'_> {
    fn depends_on(&self, file: &Path, changed: &Path) -> bool {
        let (files, name) = (&self.project.files, changed.file_name().and_then(OsStr::to_str).unwrap_or_default());
        let names_it = || files.includes(file).names.iter().any(|include| Path::new(include).ends_with(name));
        if listing::is_tablegen(changed) {
            return file == changed || !files.exists(changed) && names_it();
        }
        // An included file may have any extension.
        if names_it() {
            return true;
        }
        let settings = self.view.settings(file);
        let lies_below = |levels: usize| changed.ancestors().nth(levels).is_some_and(|folder| file.starts_with(folder));
        // A dialect is known by its classes, so no file that lacks them can be a table.
        let defines = |class: &str| files.vocabulary(file).templates.contains(&word(class));
        if let Some(family) = settings.dialects.family_reading(changed) {
            (family.may_be_table)(&defines)
        } else if let Some(given) =
            self.view.overrides.config.as_ref().filter(|given| *given == changed || name == config::FILE_NAME)
        {
            given == changed
        } else if changed.ends_with(version::CHECKOUT_FILE) {
            lies_below(Path::new(version::CHECKOUT_FILE).iter().count())
        } else if name == cmake::FILE_NAME {
            changed.parent().is_some_and(|folder| self.view.hints(folder).roots.iter().any(|root| root == file))
        } else {
            name == config::FILE_NAME && lies_below(1)
        }
    }
}
