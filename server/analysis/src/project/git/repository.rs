//! Runs Git in one repository, regardless of which repository the environment names, and without running any command
//! that the repository has configured. Opening a folder in an editor must not run a program of the folder's author.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{fields, path_of};
use crate::project::normalize;

/// Git sets these variables for a hook. They hold only for the hook's own repository and working folder.
const HOOK_VARIABLES: [&str; 8] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// These variables would change what our commands mean.
const OPTION_VARIABLES: [&str; 6] = [
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// Settings that override the repository's. Hooks, maintenance and the `ext` transport would otherwise run when a
/// partial clone fetches an object.
const FIXED_SETTINGS: [&str; 6] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
];

/// The sections and keys that name a command for a fetch to run. Git cannot override all of them.
const FETCH_COMMANDS: [(&str, &str); 7] = [
    ("core", "alternaterefscommand"),
    ("core", "askpass"),
    ("core", "gitproxy"),
    ("core", "sshcommand"),
    ("credential", "helper"),
    ("remote", "uploadpack"),
    ("remote", "vcs"),
];

/// An environment variable that holds nothing, for `--config-env`.
const EMPTY_VARIABLE: &str = "TDLENS_EMPTY";

#[derive(PartialEq)]
pub(in crate::project) struct Repository {
    /// The top of the work tree.
    pub top: PathBuf,
    /// The Git directory. It is set only if Git would not find it from `top`.
    git_dir: Option<PathBuf>,
    /// The configuration keys of all content filters. Each command overrides them with an empty value.
    filter_keys: Vec<String>,
    /// A key of the repository's own configuration that names a command for fetching. If there is one, fetching is
    /// disabled.
    pub fetch_command: Option<String>,
    pub is_partial_clone: bool,
}

impl Repository {
    /// The repositories that hold the paths, each once. A path need not exist.
    pub fn holding(paths: &[PathBuf]) -> Result<Vec<Repository>, String> {
        let folders = paths.iter().map(|path| path.ancestors().find(|each| each.is_dir()).unwrap_or(path));
        let places = BTreeSet::from_iter(folders).into_iter().map(locate).collect::<Result<BTreeSet<_>, _>>()?;
        places.into_iter().map(|(top, git_dir)| Repository::open(top, git_dir)).collect()
    }

    pub fn open(top: PathBuf, git_dir: Option<PathBuf>) -> Result<Repository, String> {
        let mut repository =
            Repository { top, git_dir, filter_keys: Vec::new(), fetch_command: None, is_partial_clone: false };
        let listing = repository.output(["config", "--list", "--show-scope", "--name-only", "-z"])?;
        let words = fields(&listing).map(|field| String::from_utf8(field.to_owned())).collect::<Result<Vec<_>, _>>();
        for pair in words.map_err(|_| "Git's configuration has a key that is not UTF-8")?.chunks_exact(2) {
            let (is_own, key) = (pair[0] == "local" || pair[0] == "worktree", &pair[1]);
            let section_and_name = (key.split('.').next().unwrap_or(key), key.rsplit('.').next().unwrap_or(key));
            match section_and_name {
                ("filter", _) => repository.filter_keys.push(key.clone()),
                ("remote", "promisor") | ("extensions", "partialclone") => repository.is_partial_clone = true,
                _ if is_own && FETCH_COMMANDS.contains(&section_and_name) => {
                    repository.fetch_command = Some(key.clone());
                }
                _ => {}
            }
        }
        Ok(repository)
    }

    pub fn command(&self) -> Command {
        let mut command = isolated_git(&self.top);
        if let Some(git_dir) = &self.git_dir {
            command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", &self.top);
        }
        for key in &self.filter_keys {
            // `-c` would end the key at its first `=`.
            match key.contains('=') {
                true => command.arg(format!("--config-env={key}={EMPTY_VARIABLE}")).env(EMPTY_VARIABLE, ""),
                false => command.args(["-c", &format!("{key}=")]),
            };
        }
        if self.fetch_command.is_some() {
            command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        }
        command
    }

    pub fn output(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, String> {
        output_of(self.command().args(arguments))
    }

    /// The output of a command that prints one line.
    pub fn line(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&self.output(arguments)?).trim_end().to_owned())
    }

    /// The id of the object that Git knows by this name.
    pub fn resolve(&self, name: &str) -> Option<String> {
        self.line(["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok()
    }

    /// Where Git keeps one of its own files, such as `MERGE_HEAD`.
    pub fn git_path(&self, name: &str) -> Result<PathBuf, String> {
        Ok(self.top.join(printed_path(&self.output(["rev-parse", "--git-path", name])?)))
    }

    pub fn empty_tree(&self) -> Result<String, String> {
        self.line(["hash-object", "-t", "tree", "--stdin"])
    }

    pub fn ignores(&self, path: &Path) -> bool {
        self.output(["check-ignore".as_ref(), "--quiet".as_ref(), "--".as_ref(), path.as_os_str()]).is_ok()
    }

    /// The path as Git names it: relative to the top of the work tree, with `/` as the separator.
    pub fn name_of(&self, path: &Path) -> std::ffi::OsString {
        Vec::from_iter(path.strip_prefix(&self.top).unwrap_or(path)).join("/".as_ref())
    }

    /// The message for content that Git could not supply, with the likely reason.
    pub fn explain_absent(&self, what: &str) -> String {
        let reason = match &self.fetch_command {
            _ if !self.is_partial_clone => "the repository may be damaged".to_owned(),
            Some(key) => format!(
                "this is a partial clone, and tdlens does not fetch through the command in `{key}`; fetch it yourself"
            ),
            None => "this is a partial clone, and its remote did not supply it".to_owned(),
        };
        format!("Git lacks {what}: {reason}")
    }
}

/// The top of the work tree that holds the folder, and the Git directory if Git would not find it from there.
fn locate(folder: &Path) -> Result<(PathBuf, Option<PathBuf>), String> {
    let ask = |mut git: Command, question| Ok(normalize(&printed_path(&output_of(git.args(["rev-parse", question]))?)));
    let found: Result<_, String> = ask(isolated_git(folder), "--show-toplevel");
    // A user may keep the Git directory apart from the work tree, and name both in the environment.
    if env::var_os("GIT_DIR").is_some()
        && (found.is_err() || env::var_os("GIT_WORK_TREE").is_some())
        && let Ok(top) = ask(Command::new("git"), "--show-toplevel")
        && folder.starts_with(&top)
        && !found.as_ref().is_ok_and(|nearer| nearer.starts_with(&top))
    {
        return Ok((top, Some(ask(Command::new("git"), "--absolute-git-dir")?)));
    }
    Ok((found?, None))
}

fn isolated_git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
    HOOK_VARIABLES.iter().chain(&OPTION_VARIABLES).for_each(|name| _ = command.env_remove(name));
    command.args(FIXED_SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

fn output_of(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.stdin(Stdio::null()).output().map_err(|why| format!("cannot run git: {why}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaints = String::from_utf8_lossy(&output.stderr);
    let fatal = complaints.lines().rev().find_map(|line| line.strip_prefix("fatal: "));
    Err(format!("git: {}", fatal.or(complaints.lines().next()).unwrap_or_default()))
}

fn printed_path(line: &[u8]) -> PathBuf {
    path_of(line.strip_suffix(b"\n").unwrap_or(line))
}
