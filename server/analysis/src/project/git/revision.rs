//! Finds the commit that a name on the command line stands for.

use std::path::Path;
use std::sync::Arc;
use std::{fs, slice};

use super::Repository;

const HEAD: &str = "HEAD";

/// One revision of one repository.
#[derive(Clone, PartialEq)]
pub struct Revision {
    pub(in crate::project) repository: Arc<Repository>,
    /// The id of the revision's tree. Unlike a name such as `HEAD`, it is not affected by later commits.
    pub(in crate::project) tree: String,
    /// Tells the user which commit a name stood for. `None` for `HEAD`, which needs no explaining.
    pub description: Option<String>,
}

/// Where a change starts.
#[derive(Clone, Copy)]
pub enum Since<'a> {
    /// At the merge base of this revision and the end of the change.
    MergeBase(&'a str),
    /// At this tag or commit. A branch may have gained commits, so its name stands for the merge base, as `REV...`
    /// does.
    Revision(&'a str),
}

impl<'a> Since<'a> {
    /// The `B` of `A...B`.
    pub fn end(self) -> Option<&'a str> {
        let (Since::MergeBase(written) | Since::Revision(written)) = self;
        written.split_once("...").map(|(_, end)| end).filter(|end| !end.is_empty())
    }
}

impl Revision {
    /// The last commit of the repository that holds the path.
    pub fn last(path: &Path) -> Result<Revision, String> {
        let repository = Repository::holding(slice::from_ref(&path.to_owned()))?.remove(0);
        Revision::named(&Arc::new(repository), HEAD)
    }

    pub(in crate::project) fn named(repository: &Arc<Repository>, name: &str) -> Result<Revision, String> {
        let (tree, description) = if name == HEAD {
            // Before the first commit, every file is new.
            let is_unborn = || repository.resolve(HEAD).is_none();
            let tree =
                repository.resolve("HEAD^{tree}").or_else(|| repository.empty_tree().ok().filter(|_| is_unborn()));
            (tree, None)
        } else {
            let id = repository.resolve(name).ok_or_else(|| unknown(name))?;
            let commit = repository.resolve(&format!("{id}^{{commit}}")).unwrap_or(id);
            let description = if commit.starts_with(name) { name.to_owned() } else { format!("{commit:.12} ({name})") };
            (repository.resolve(&format!("{commit}^{{tree}}")), Some(description))
        };
        Ok(Revision { repository: repository.clone(), tree: tree.ok_or_else(|| unknown(name))?, description })
    }

    /// The start of a change that ends at `head`, or else in the work tree.
    pub(in crate::project) fn base(
        repository: &Arc<Repository>,
        since: Since<'_>,
        head: Option<&str>,
    ) -> Result<Revision, String> {
        let (Since::MergeBase(written) | Since::Revision(written)) = since;
        let (name, wants_merge_base) = match written.split_once("...") {
            Some((name, _)) => (if name.is_empty() { HEAD } else { name }, true),
            None => (written, matches!(since, Since::MergeBase(_)) || is_branch(repository, written)),
        };
        let end = since.end().or(head);
        let commit = |name: &str| repository.resolve(&format!("{}^{{commit}}", repository.resolve(name)?));
        // A tree has no history, so it can only stand for itself.
        let Some(start) = commit(name).filter(|_| wants_merge_base && (name != HEAD || end.is_some())) else {
            return Revision::named(repository, name);
        };
        let mut arguments = vec!["merge-base".to_owned(), start];
        match end {
            Some(end) => arguments.push(commit(end).ok_or_else(|| unknown(end))?),
            // Given several ends, Git finds the merge base for the merge commit that is about to be made.
            None => arguments.extend([HEAD.to_owned()].into_iter().chain(merge_heads(repository)?)),
        }
        let pair = format!("{name} and {}", end.unwrap_or(HEAD));
        let base = repository.line(arguments).map_err(|_| {
            let is_shallow = repository.line(["rev-parse", "--is-shallow-repository"]).is_ok_and(|it| it == "true");
            let advice = if is_shallow { " in this shallow clone; get more with `git fetch --unshallow`" } else { "" };
            format!("{pair} have no commit in common{advice}")
        })?;
        let description = Some(format!("{base:.12}, the merge base of {pair}"));
        Ok(Revision { description, ..Revision::named(repository, &base)? })
    }

    pub fn top(&self) -> &Path {
        &self.repository.top
    }

    /// The commits that a merge in progress brings in.
    pub(super) fn being_merged(repository: &Arc<Repository>) -> Result<Vec<Revision>, String> {
        merge_heads(repository)?.iter().map(|id| Revision::named(repository, id)).collect()
    }
}

fn merge_heads(repository: &Repository) -> Result<Vec<String>, String> {
    // `git rev-parse MERGE_HEAD` would give only the first of an octopus merge.
    let text = fs::read_to_string(repository.git_path("MERGE_HEAD")?).unwrap_or_default();
    Ok(text.lines().filter_map(|id| repository.resolve(id)).collect())
}

fn is_branch(repository: &Repository, name: &str) -> bool {
    let full_name = || repository.line(["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name]);
    ![HEAD, "@"].contains(&name)
        && full_name().is_ok_and(|full| full.starts_with("refs/heads/") || full.starts_with("refs/remotes/"))
}

fn unknown(name: &str) -> String {
    format!("Git knows no revision `{}`", name.escape_debug())
}
