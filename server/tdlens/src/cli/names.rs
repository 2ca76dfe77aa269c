//! Chooses how the output spells the path of a file.

use std::path::{Path, PathBuf};

use tdlens_analysis::project::normalize;
use tdlens_syntax::{Location, Unit};

/// A location as the output names it. Lines count from 1.
#[derive(serde::Serialize)]
pub struct FileLine {
    pub file: String,
    pub line: u32,
}

pub struct Names {
    /// Pairs of a normalized path and the way that the user wrote it. The working folder is first.
    known: Vec<(PathBuf, PathBuf)>,
}

impl Names {
    pub fn new<'a>(written: impl IntoIterator<Item = &'a PathBuf>) -> Names {
        let working_dir = (normalize(Path::new(".")), PathBuf::new());
        let written = written.into_iter().map(|path| (normalize(path), path.clone()));
        Names { known: [working_dir].into_iter().chain(written).collect() }
    }

    /// The name to print for `file`. It is relative if the file is in the working folder. Otherwise it starts with the
    /// user's own spelling of the file or of a folder above it, if there is one.
    pub fn of(&self, file: &Path) -> String {
        let below = |(normal, written): &(PathBuf, PathBuf)| {
            Some(written.components().chain(file.strip_prefix(normal).ok()?.components()).collect::<PathBuf>())
        };
        self.known.iter().find_map(below).as_deref().unwrap_or(file).to_string_lossy().into_owned()
    }

    pub fn file_line(&self, unit: &Unit, at: Location) -> FileLine {
        let source = unit.source(at.file);
        FileLine { file: self.of(source.path()), line: source.lines().line(at.span.start) + 1 }
    }
}

/// Spells a relative path with forward slashes, which every operating system accepts.
pub fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
