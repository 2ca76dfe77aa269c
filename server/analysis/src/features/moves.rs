//! The `include` lines that must change when files are renamed or moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tdlens_syntax::Unit;

use super::{FileEdits, TextEdit, include_links};

/// Of a file or a folder.
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

/// Collects the edits root by root.
#[derive(Default)]
pub struct MovedIncludes {
    files: BTreeMap<PathBuf, FileEdits>,
}

impl MovedIncludes {
    /// A line stays as it is if none of the root's include folders has the file's new place.
    pub fn add_root(&mut self, unit: &Unit, include_dirs: &[PathBuf], moves: &[Move]) {
        let moved = |path: &Path| moves.iter().find_map(|it| Some(it.to.join(path.strip_prefix(&it.from).ok()?)));
        for (id, file) in unit.files() {
            for link in include_links(unit, id) {
                let (old, written) = (unit.source(link.target).path(), file.source.slice(link.span));
                let Some(new) = moved(old) else { continue };
                // The folder that it was found in keeps the style of the line. It may be moving too.
                let own = include_dirs.iter().filter(|folder| folder.join(written) == old);
                let mut folders = own.chain(include_dirs).map(|folder| moved(folder).unwrap_or(folder.clone()));
                let Some(path) = folders.find_map(|folder| new.strip_prefix(folder).ok()) else { continue };
                let text = Vec::from_iter(path.iter().map(|part| part.to_string_lossy())).join("/");
                let text = text.replace('\\', "\\\\").replace('"', "\\\"");
                if text != written {
                    let blank = || FileEdits { source: file.source.clone(), edits: Vec::new() };
                    let edits = &mut self.files.entry(file.source.path().to_owned()).or_insert_with(blank).edits;
                    if let Err(index) = edits.binary_search_by_key(&link.span, |edit| edit.span) {
                        edits.insert(index, TextEdit { span: link.span, text });
                    }
                }
            }
        }
    }

    pub fn into_edits(self) -> Vec<FileEdits> {
        self.files.into_values().collect()
    }
}
