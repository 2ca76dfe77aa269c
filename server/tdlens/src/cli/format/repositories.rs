//! The folder that paths are relative to in reports for GitHub.
//!
//! GitHub looks a path up from the top of the repository, wherever that is checked out and wherever the step runs.

use std::env;
use std::path::{Path, PathBuf};

use tdlens_analysis::project::{is_repository, normalize};

pub struct Repositories {
    pub working_dir: PathBuf,
    /// The job's folder. Repositories are checked out there or below.
    workspace: Option<PathBuf>,
}

impl Repositories {
    pub fn new() -> Repositories {
        let workspace = env::var_os("GITHUB_WORKSPACE").map(|folder| normalize(folder.as_ref()));
        Repositories { working_dir: normalize(Path::new(".")), workspace }
    }

    /// The repository that the step runs in, if that holds the file. Otherwise the outermost repository below the
    /// workspace that holds the file, or else the workspace.
    pub fn top_for<'a>(&'a self, file: &'a Path) -> &'a Path {
        let workspace = self.workspace.as_ref().unwrap_or(&self.working_dir);
        let is_in_job = |top: &&Path| self.workspace.as_ref().is_none_or(|workspace| top.starts_with(workspace));
        let own = self.working_dir.ancestors().take_while(is_in_job).find(|folder| is_repository(folder));
        let below_workspace = file.ancestors().take_while(|folder| folder.starts_with(workspace));
        let holding = || below_workspace.filter(|folder| is_repository(folder)).last();
        own.filter(|top| file.starts_with(top)).or_else(holding).or(own).unwrap_or(workspace)
    }
}
