//! Finds the folder that paths are relative to in SARIF and in GitHub annotations.
//!
//! GitHub resolves a path from the top of the repository, wherever the repository is checked out and the step runs.

use std::env;
use std::path::{Path, PathBuf};

use tdlens_analysis::project::{is_repository, normalize};

pub struct Repositories {
    pub working_dir: PathBuf,
    /// The job's folder, `GITHUB_WORKSPACE`. Repositories are checked out in it or below it.
    workspace: Option<PathBuf>,
}

impl Repositories {
    pub fn new() -> Repositories {
        let workspace = env::var_os("GITHUB_WORKSPACE").map(|folder| normalize(folder.as_ref()));
        Repositories { working_dir: normalize(Path::new(".")), workspace }
    }

    /// The first of these that exists: the repository that the step runs in, if it holds the file; the outermost
    /// repository in the workspace that holds the file; the repository that the step runs in; the workspace.
    pub fn top_for<'a>(&'a self, file: &'a Path) -> &'a Path {
        let workspace = self.workspace.as_ref().unwrap_or(&self.working_dir);
        let is_in_job = |top: &&Path| self.workspace.as_ref().is_none_or(|workspace| top.starts_with(workspace));
        let own = self.working_dir.ancestors().take_while(is_in_job).find(|folder| is_repository(folder));
        let below_workspace = file.ancestors().take_while(|folder| folder.starts_with(workspace));
        let holding = || below_workspace.filter(|folder| is_repository(folder)).last();
        own.filter(|top| file.starts_with(top)).or_else(holding).or(own).unwrap_or(workspace)
    }
}
