//! Finds the files that differ between a revision and another revision or the work tree.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::{Kind, Object, Revision, fields, path_of};
use crate::project::is_repository;
use crate::project::listing::is_tablegen;

#[derive(Default)]
pub(in crate::project) struct Status {
    /// The files that were edited, deleted or added, or that are new and not ignored.
    pub changed: FxHashSet<PathBuf>,
    /// The files that Git would have to read to know whether they differ: they were saved again, or Git was told not to
    /// check them. Most are irrelevant, so they are compared only when a root reads them.
    pub suspected: FxHashSet<PathBuf>,
    /// The submodules whose files may differ. Those files too are compared only when a root reads them.
    pub submodules: Vec<PathBuf>,
    /// Whether a link or a submodule may point to another target than before.
    pub has_redirection: bool,
    /// The `.td` files of the index, which may be hidden or ignored.
    pub tracked: Vec<PathBuf>,
    /// The files of the index that a sparse checkout leaves out.
    pub left_out: Vec<(PathBuf, Object)>,
}

impl Status {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.suspected.is_empty() && self.submodules.is_empty()
    }

    pub fn append(&mut self, other: Status) {
        self.changed.extend(other.changed);
        self.suspected.extend(other.suspected);
        self.submodules.extend(other.submodules);
        self.has_redirection |= other.has_redirection;
        self.tracked.extend(other.tracked);
        self.left_out.extend(other.left_out);
    }
}

/// One record of `git diff --raw`.
pub(super) struct RawChange {
    pub kinds: [Kind; 2],
    /// The letter, such as `A` or `M`.
    pub status: u8,
    /// Whether Git gave no id for the new side, as for a file of the work tree that may differ from the index.
    pub is_unread: bool,
    pub old_path: PathBuf,
    pub new_path: PathBuf,
}

impl Revision {
    pub(in crate::project) fn status(&self, head: Option<&Revision>) -> Result<Status, String> {
        let mut status = Status::default();
        for change in self.raw_changes(head, &["--no-renames"], &[])? {
            status.has_redirection |= change.kinds.iter().any(|kind| matches!(kind, Kind::Link | Kind::Submodule));
            status.submodules.extend(change.kinds.contains(&Kind::Submodule).then(|| change.new_path.clone()));
            match change.status == b'M' && change.is_unread {
                true => status.suspected.insert(change.new_path),
                false => status.changed.insert(change.new_path),
            };
        }
        if head.is_none() {
            self.read_index(&mut status)?;
            for path in self.untracked_files()? {
                status.has_redirection |= path.is_symlink();
                status.changed.insert(path);
            }
        }
        Ok(status)
    }

    /// Each line of `git ls-files --stage -v` has a tag, a mode, an id, a stage, a tab and the path.
    fn read_index(&self, status: &mut Status) -> Result<(), String> {
        let repository = &self.repository;
        for line in fields(&repository.output(["ls-files", "--stage", "-v", "-z"])?) {
            let mut words = line.splitn(5, |byte| b" \t".contains(byte));
            let [Some(tag), Some(mode), Some(id), _, Some(name)] = [(); 5].map(|()| words.next()) else { continue };
            let (path, kind) = (repository.top.join(path_of(name)), Kind::of_mode(mode));
            status.tracked.extend(is_tablegen(&path).then(|| path.clone()));
            // `S` is the tag of skip-worktree, and a lowercase letter is the tag of assume-unchanged.
            let is_skipped = tag.eq_ignore_ascii_case(b"S");
            if kind == Kind::Submodule {
                status.submodules.extend(is_repository(&path).then_some(path));
            } else if is_skipped && path.symlink_metadata().is_err() {
                status.left_out.push((path, Object { kind, id: String::from_utf8_lossy(id).into_owned() }));
            } else if is_skipped || tag.iter().any(u8::is_ascii_lowercase) {
                status.suspected.insert(path);
            }
        }
        Ok(())
    }

    /// Makes a partial clone fetch the files that match the patterns. It would fetch one object at a time for
    /// `git cat-file`, but fetches all at once for a diff.
    pub(in crate::project) fn prefetch(&self, patterns: &[&str]) -> Result<(), String> {
        let empty = self.repository.empty_tree()?;
        // If this fails, the first read of an absent object says so.
        _ = self.repository.output([&["diff-index", "--cached", "--shortstat", &empty, "--"], patterns].concat());
        Ok(())
    }

    pub(super) fn untracked_files(&self) -> Result<Vec<PathBuf>, String> {
        let names = self.repository.output(["ls-files", "--others", "--exclude-standard", "-z"])?;
        // A nested repository is listed as a folder, and is no part of the change.
        let files = fields(&names).filter(|name| !name.ends_with(b"/"));
        Ok(files.map(|name| self.top().join(path_of(name))).collect())
    }

    /// Runs a raw diff and parses its output. Each record has `:MODE MODE ID ID STATUS` and one path, or two for a
    /// rename.
    pub(super) fn raw_changes(
        &self,
        head: Option<&Revision>,
        options: &[&str],
        patterns: &[&str],
    ) -> Result<Vec<RawChange>, String> {
        // Unlike `git diff`, these commands never refresh the index. Nor do they run `git status` in a submodule.
        let mut arguments = vec![if head.is_some() { "diff-tree" } else { "diff-index" }];
        arguments.extend(["-r", "--raw", "-z", "--no-abbrev", "--ignore-submodules=dirty"].iter().chain(options));
        arguments.extend([self].into_iter().chain(head).map(|side| side.tree.as_str()));
        arguments.extend(["--"].iter().chain(patterns));
        let output = self.repository.output(arguments).map_err(|why| self.explain_failure(why))?;

        let (mut fields, mut changes) = (fields(&output), Vec::new());
        while let Some(header) = fields.next() {
            let words = Vec::from_iter(header[1..].split(|&byte| byte == b' '));
            let [old_mode, new_mode, _, new_id, &[status, ..]] = words[..] else { break };
            let mut next_path = || self.top().join(path_of(fields.next().unwrap_or_default()));
            let old_path = next_path();
            let new_path = if status == b'R' { next_path() } else { old_path.clone() };
            let (kinds, is_unread) = ([old_mode, new_mode].map(Kind::of_mode), new_id.iter().all(|&it| it == b'0'));
            changes.push(RawChange { kinds, status, is_unread, old_path, new_path });
        }
        Ok(changes)
    }

    /// In a partial clone, a diff most likely fails for an object that cannot be fetched.
    pub(super) fn explain_failure(&self, why: String) -> String {
        match self.repository.is_partial_clone {
            true => format!("{} ({why})", self.repository.explain_absent("an old file")),
            false => why,
        }
    }
}
