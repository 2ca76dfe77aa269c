//! Asks Git what has changed. No command here writes to the work tree or the index.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::normalize;

/// One revision of one repository.
#[derive(Clone, PartialEq)]
pub struct Revision {
    /// The top of the work tree.
    pub(super) top: PathBuf,
    /// The id of its tree, which stays what it is when the name moves on.
    pub(super) tree: String,
}

impl Revision {
    /// In the repository that holds the path, which need not exist.
    pub fn find(path: &Path, name: &str) -> Result<Revision, String> {
        let folder = path.ancestors().find(|each| each.is_dir()).unwrap_or(path);
        let top = normalize(git(folder, &["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').as_ref());
        let tree = git(&top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")]);
        let tree = tree.map_err(|_| format!("Git knows no revision `{}`", name.escape_debug()))?;
        Ok(Revision { top, tree: tree.trim().to_owned() })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The files that differ in another revision, or else in the work tree: edited, deleted, or new and not ignored.
    pub fn changed_files(&self, other: Option<&Revision>) -> Result<Vec<PathBuf>, String> {
        if let Some(other) = other {
            let names = git(&self.top, &["diff-tree", "-r", "--name-only", "-z", &self.tree, &other.tree])?;
            return Ok(names.split_terminator('\0').map(|name| self.top.join(name)).collect());
        }
        // `git diff` would refresh the index. Counting lines leaves out the files that were merely touched.
        let differing =
            |format, filter| git(&self.top, &["diff-index", format, filter, "--no-renames", "-z", &self.tree, "--"]);
        let counts = differing("--numstat", "--diff-filter=d")?;
        let edited = counts.split_terminator('\0').filter_map(|entry| entry.splitn(3, '\t').nth(2));
        // A partial clone may lack the old text of a deleted file, so its lines are not counted.
        let others = differing("--name-only", "--diff-filter=D")?
            + &git(&self.top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        Ok(edited.chain(others.split_terminator('\0')).map(|name| normalize(&self.top.join(name))).collect())
    }

    /// All its files, but for those of submodules.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let names = git(&self.top, &["ls-tree", "-r", "--name-only", "-z", &self.tree]).unwrap_or_default();
        names.split_terminator('\0').map(|name| self.top.join(name)).collect()
    }

    pub(super) fn ignores(&self, path: &Path) -> bool {
        git(&self.top, &["check-ignore", "--quiet", "--", &path.to_string_lossy()]).is_ok()
    }
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("git").current_dir(folder).args(arguments).output();
    let output = output.map_err(|why| format!("cannot run git: {why}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("git: {}", complaint.lines().next().unwrap_or_default().trim_start_matches("fatal: ")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
