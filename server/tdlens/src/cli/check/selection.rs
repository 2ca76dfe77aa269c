//! From the paths on the command line to the TableGen files that they stand for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tdlens_analysis::project::{Project, Revision};

use crate::cli::args::Check;
use crate::cli::progress::searching;

pub struct Selection {
    /// Sorted.
    pub files: Vec<PathBuf>,
    /// Those of the files that were named, as opposed to found.
    pub named: Vec<PathBuf>,
    /// The other files whose change is to be checked, such as `opencl-c.h`.
    pub causes: Vec<PathBuf>,
}

impl Selection {
    pub fn new(project: &Project, args: &Check, paths: &[PathBuf]) -> Result<Selection, String> {
        let list = |path: &PathBuf| match path.is_dir() {
            true => searching(|search| project.files_in(path, search)),
            false => vec![path.clone()],
        };
        let mut causes = Vec::new();
        let mut named = Vec::new();
        let mut files = BTreeSet::new();
        if let Some(revision) = &args.changed {
            let repositories = BTreeSet::from_iter(paths.iter().map(|path| folder_of(path)));
            for folder in repositories {
                causes.extend(Revision::find(folder, revision)?.changed_files(None)?);
            }
            // A TableGen file counts only below the paths. Settings count wherever they lie.
            causes.retain(|file| !is_tablegen(file) || paths.iter().any(|path| file.starts_with(path)));
            let candidates = Vec::from_iter(paths.iter().flat_map(list));
            files.extend(searching(|search| project.affected_by(&causes, &candidates, search)));
        } else {
            for path in paths {
                if path.is_dir() {
                    files.extend(list(path));
                } else if is_setting(path) && (args.all_roots || is_header(path)) {
                    let mut candidates = list(&project.top(path).unwrap_or_else(|| folder_of(path).to_owned()));
                    candidates.extend(paths.iter().filter(|other| is_tablegen(other)).cloned());
                    let affected =
                        searching(|search| project.affected_by(std::slice::from_ref(path), &candidates, search));
                    if affected.is_empty() && !args.all_roots {
                        return Err(format!("found no OpenCL table for {}; name the table too", path.display()));
                    }
                    files.extend(affected);
                    causes.push(path.clone());
                } else {
                    named.push(path.clone());
                }
            }
            files.extend(named.iter().cloned());
        }
        Ok(Selection { files: Vec::from_iter(files), named, causes })
    }
}

fn is_tablegen(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "td")
}

pub fn is_header(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "h")
}

/// A named file is otherwise read as TableGen, whatever its extension.
fn is_setting(file: &Path) -> bool {
    file.extension().is_some_and(|extension| ["h", "toml", "tsv", "txt", "cmake"].iter().any(|each| extension == *each))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|_| !path.is_dir()).unwrap_or(path)
}
