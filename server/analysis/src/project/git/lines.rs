//! Finds the lines of a file that `git diff` shows as added.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use tdlens_syntax::Source;

use super::{Repository, Revision, Since};

/// With these options, `git diff` prints one plain hunk for each run of changed lines, and runs no configured command.
const PLAIN_HUNKS: [&str; 7] =
    ["diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--unified=0", "--inter-hunk-context=0"];

pub enum ChangedLines {
    All,
    /// The numbers of the lines in the file's [`Source`], from 0.
    Only(FxHashSet<u32>),
}

impl ChangedLines {
    pub fn contains(&self, line: u32) -> bool {
        match self {
            ChangedLines::All => true,
            ChangedLines::Only(lines) => lines.contains(&line),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, ChangedLines::Only(lines) if lines.is_empty())
    }

    fn intersection(self, other: ChangedLines) -> ChangedLines {
        let ChangedLines::Only(mut lines) = self else { return other };
        lines.retain(|&line| other.contains(line));
        ChangedLines::Only(lines)
    }
}

/// Finds the lines of the work tree that the user has written since a revision.
pub struct LineFinder {
    /// For each repository, the base and then the commits of a merge in progress, whose lines the user did not write. A
    /// nested repository comes after the repositories that contain it.
    repositories: Vec<Vec<Parent>>,
}

struct Parent {
    revision: Revision,
    /// For each file that may differ, its path in the revision, if it has one.
    old_paths: FxHashMap<PathBuf, Option<PathBuf>>,
}

impl LineFinder {
    /// The `paths` are the files and folders that will be asked about.
    pub fn new(paths: &[PathBuf], since: Since<'_>) -> Result<LineFinder, String> {
        // To find renames, Git reads the added and deleted files, so it is limited to `.td` files where possible.
        let extensions = paths.iter().filter(|path| !path.is_dir()).map(|file| file.extension());
        let pattern = if extensions.into_iter().all(|it| it.is_some_and(|it| it == "td")) { "*.td" } else { "*" };
        let mut repositories = Vec::new();
        for repository in Repository::holding(paths)? {
            let base = Revision::base(&repository.into(), since, None)?;
            let (merged, untracked) = (Revision::being_merged(&base.repository)?, base.untracked_files()?);
            let parents = [base].into_iter().chain(merged).map(|revision| Parent::new(revision, pattern, &untracked));
            repositories.push(parents.collect::<Result<_, _>>()?);
        }
        Ok(LineFinder { repositories })
    }

    pub fn bases(&self) -> impl Iterator<Item = &Revision> {
        self.repositories.iter().map(|parents| &parents[0].revision)
    }

    /// False if the file certainly has no changed line, so that it need not be read.
    pub fn may_differ(&self, file: &Path) -> bool {
        self.parents(file).is_some_and(|parents| parents.iter().all(|parent| parent.old_paths.contains_key(file)))
    }

    pub fn lines(&self, source: &Source) -> Result<ChangedLines, String> {
        let mut parents = self.parents(source.path()).into_iter().flatten();
        parents.try_fold(ChangedLines::All, |lines, parent| Ok(lines.intersection(parent.lines(source)?)))
    }

    fn parents(&self, file: &Path) -> Option<&Vec<Parent>> {
        self.repositories.iter().rfind(|parents| file.starts_with(parents[0].revision.top()))
    }
}

impl Parent {
    fn new(revision: Revision, pattern: &str, untracked: &[PathBuf]) -> Result<Parent, String> {
        let mut old_paths = FxHashMap::from_iter(untracked.iter().map(|path| (path.clone(), None)));
        for change in revision.raw_changes(None, &["--find-renames"], &[pattern])? {
            old_paths.insert(change.new_path, (change.status != b'A').then_some(change.old_path));
        }
        Ok(Parent { revision, old_paths })
    }

    fn lines(&self, source: &Source) -> Result<ChangedLines, String> {
        let old_path = match self.old_paths.get(source.path()) {
            None => return Ok(ChangedLines::Only(FxHashSet::default())),
            Some(None) => return Ok(ChangedLines::All),
            Some(Some(path)) => path,
        };
        let repository = &self.revision.repository;
        let mut blob = OsString::from(format!("{}:", self.revision.tree));
        blob.push(repository.name_of(old_path));
        let patch = |options: &[&str]| {
            let words = ["--literal-pathspecs"].iter().chain(&PLAIN_HUNKS).chain(options).map(OsString::from);
            let arguments = words.chain([blob.clone(), "--".into(), repository.name_of(source.path())]);
            repository.output(arguments).map_err(|why| self.revision.explain_failure(why))
        };
        let plain = patch(&[])?;
        let lines = added_lines(&plain, source);
        // A line whose only change is its line ending does not count, since an editor may have converted the whole
        // file.
        Ok(match plain.contains(&b'\r') {
            true => lines.intersection(added_lines(&patch(&["--ignore-cr-at-eol"])?, source)),
            false => lines,
        })
    }
}

/// Reads the `+START,COUNT` of each hunk header.
fn added_lines(patch: &[u8], source: &Source) -> ChangedLines {
    let range = |line: &[u8]| {
        let new = str::from_utf8(line.strip_prefix(b"@@ ")?.split(|&byte| byte == b' ').nth(1)?).ok()?;
        let (start, count) = new.split_once(',').unwrap_or((new, "1"));
        let start: usize = start.parse().ok()?;
        Some(start..start + count.parse::<usize>().ok()?)
    };
    let added = FxHashSet::from_iter(patch.split(|&byte| byte == b'\n').filter_map(range).flatten());
    // To Git only `\n` ends a line, whereas in a source a lone `\r` does too.
    let line_feeds = Vec::from_iter(memchr::memchr_iter(b'\n', source.text().as_bytes()));
    let git_line = |line| 1 + line_feeds.partition_point(|&at| at < source.lines().line_span(line).start as usize);
    ChangedLines::Only((0..source.lines().len()).filter(|&line| added.contains(&git_line(line))).collect())
}
