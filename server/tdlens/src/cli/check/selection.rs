//! Expands the paths on the command line, or a Git change, into the files to check.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tdlens_analysis::project::{ChangeSet, IrFile, Project, is_ir, is_tablegen};
use tdlens_families::OpenclFiles;

use crate::cli::args::Check;
use crate::cli::progress::searching;

pub struct Selection {
    /// The TableGen files, sorted.
    pub files: Vec<PathBuf>,
    /// The subset of `files` that the user named, as opposed to files from a folder, from Git or from a hook.
    pub named: Vec<PathBuf>,
    pub ir_files: Vec<IrFile>,
}

impl Selection {
    pub fn of_change(change: &ChangeSet, args: &Check, paths: &[PathBuf]) -> Selection {
        let ir_paths = Vec::from_iter(paths.iter().filter(|path| args.ir || is_ir(path)).cloned());
        let files = searching(|search| change.affected(&change.new, paths, search));
        Selection { files, named: Vec::new(), ir_files: change.changed_ir_files(&ir_paths) }
    }

    pub fn of_paths(project: &Project, args: &Check, paths: &[PathBuf]) -> Result<Selection, String> {
        let list = |folder: &Path| searching(|search| project.files_in(folder, search));
        let (mut named, mut ir_files) = (Vec::new(), Vec::new());
        let mut files = BTreeSet::new();
        for path in paths {
            if path.is_dir() {
                files.extend(list(path));
                if args.ir {
                    ir_files.extend(searching(|search| project.ir_files_in(path, search)));
                }
            } else if is_ir(path) && args.all_roots {
                // A hook names every changed file, including the tests that are meant to fail.
                ir_files.extend(project.ir_file(path));
            } else if is_ir(path) {
                ir_files.push(IrFile { path: path.clone(), expects_error: false });
            } else if is_setting(path) && args.all_roots || is_header(path) || is_macro_file(path) {
                let mut candidates = list(project.top(path).as_deref().or(path.parent()).unwrap_or(path));
                candidates.extend(paths.iter().filter(|other| is_tablegen(other)).cloned());
                let mut affected = searching(|search| project.depending_on(path, &candidates, search));
                if affected.is_empty() && !args.all_roots {
                    return Err(format!("found no OpenCL table for {}; name the table too", path.display()));
                }
                affected.retain(|file| !project.settings(file).policy.excludes(file));
                files.extend(affected);
            } else {
                named.push(path.clone());
            }
        }
        files.extend(named.iter().cloned());
        Ok(Selection { files: Vec::from_iter(files), named, ir_files })
    }
}

/// Whether the file can be an `opencl-c.h`.
pub fn is_header(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "h") && !is_macro_file(file)
}

fn is_macro_file(file: &Path) -> bool {
    OpenclFiles::MACRO_FILES.iter().any(|known| Path::new(known).file_name() == file.file_name())
}

/// Whether the file may hold settings. Any other named file is read as TableGen, whatever its extension.
fn is_setting(file: &Path) -> bool {
    file.extension().is_some_and(|extension| ["toml", "tsv", "txt", "cmake"].iter().any(|each| extension == *each))
}
