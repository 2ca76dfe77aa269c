//! Updates `include` lines when files are renamed or moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tdlens_syntax::Unit;

use super::{FileEdits, include_links};
use crate::project::Settings;

/// The old and the new path of a file or a folder.
pub struct MovedPath {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// Collects the edits to `include` lines, one root at a time.
#[derive(Default)]
pub struct MovedIncludes {
    files: BTreeMap<PathBuf, FileEdits>,
}

impl MovedIncludes {
    /// Adds the edits for one root. An `include` is left alone if the file's new path is under none of the folders that
    /// the build searches.
    pub fn add_root(&mut self, unit: &Unit, settings: &Settings, moves: &[MovedPath]) {
        // A fallback folder counts as one that the build searches only if some include is found through it.
        let is_needed = |folder: &Path| {
            let mut links =
                unit.files().flat_map(|(id, file)| include_links(unit, id).into_iter().map(move |it| (file, it)));
            links.any(|(file, link)| folder.join(file.source.slice(link.span)) == unit.source(link.target).path())
        };
        let mut include_dirs = settings.include_dirs.clone();
        include_dirs.retain(|folder| !settings.fallback_dirs.contains(folder) || is_needed(folder));
        let moved = |path: &Path| moves.iter().find_map(|it| Some(it.to.join(path.strip_prefix(&it.from).ok()?)));
        for (id, file) in unit.files() {
            for link in include_links(unit, id) {
                let (old, written) = (unit.source(link.target).path(), file.source.slice(link.span));
                let Some(new) = moved(old) else { continue };
                // Prefer the include folder in which the file was found, so that the path keeps its style. That folder
                // may be moving too.
                let own = include_dirs.iter().filter(|folder| folder.join(written) == old);
                let mut folders = own.chain(&include_dirs).map(|folder| moved(folder).unwrap_or(folder.clone()));
                let Some(path) = folders.find_map(|folder| new.strip_prefix(folder).ok()) else { continue };
                let text = Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/");
                let text = text.replace('\\', "\\\\").replace('"', "\\\"");
                if text != written {
                    let blank = || FileEdits { source: file.source.clone(), edits: Vec::new() };
                    let edits = &mut self.files.entry(file.source.path().to_owned()).or_insert_with(blank).edits;
                    if let Err(index) = edits.binary_search_by_key(&link.span, |&(span, _)| span) {
                        edits.insert(index, (link.span, text));
                    }
                }
            }
        }
    }

    pub fn into_edits(self) -> Vec<FileEdits> {
        self.files.into_values().collect()
    }
}
