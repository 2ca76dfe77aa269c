//! Asks Git what has changed. No command here writes to the work tree or the index.

use std::path::{Path, PathBuf};
use std::process::Command;

use tdlens_analysis::project::normalize;

use super::escape;

/// The files of the folder's repository that differ from the revision: edited, deleted, or new and not ignored.
pub fn changed_files(folder: &Path, revision: &str) -> Result<Vec<PathBuf>, String> {
    let top = PathBuf::from(git(folder, &["rev-parse", "--show-toplevel"])?.trim_end_matches('\n'));
    let tree = git(&top, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{tree}}")]);
    let tree = tree.map_err(|_| format!("Git knows no revision `{}`", escape::line(revision)))?;
    // `git diff` would refresh the index. Counting lines leaves out the files that were merely touched.
    let differing =
        |format, filter| git(&top, &["diff-index", format, filter, "--no-renames", "-z", tree.trim(), "--"]);
    let counts = differing("--numstat", "--diff-filter=d")?;
    let edited = counts.split_terminator('\0').filter_map(|entry| entry.splitn(3, '\t').nth(2));
    // A partial clone may lack the old text of a deleted file, so its lines are not counted.
    let others = differing("--name-only", "--diff-filter=D")?
        + &git(&top, &["ls-files", "--others", "--exclude-standard", "-z"])?;
    Ok(edited.chain(others.split_terminator('\0')).map(|name| normalize(&top.join(name))).collect())
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new("git").current_dir(folder).args(arguments).output();
    let output = output.map_err(|why| format!("cannot run git: {why}"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!(
            "git: {}",
            escape::line(complaint.lines().next().unwrap_or_default().trim_start_matches("fatal: "))
        ));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
