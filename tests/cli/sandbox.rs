//! A temporary folder to run tdlens in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Has the warning `td-duplicate-macro` on its second line.
pub const WARNING: &str = "#define TWICE\n#define TWICE\n";
/// Has the error `td-unknown-name` on its first line.
pub const ERROR: &str = "def Broken : Missing;\n";
/// The DXIL example. Its `MakeDouble` lacks an overload, which an unsafe fix adds.
pub const DXIL: &str = include_str!("../../examples/dxil.td");
pub const OPENCL: &str = include_str!("../../examples/opencl.td");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(tempfile::Builder::new().prefix("tdlens").tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn copy_of(folder: &Path) -> Sandbox {
        let sandbox = Sandbox::new(&[]);
        sandbox.copy(folder, "");
        sandbox
    }

    pub fn copy(&self, folder: &Path, name: &str) {
        let mut pending = vec![folder.to_owned()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else {
                self.write(Path::new(name).join(path.strip_prefix(folder).unwrap()), fs::read(&path).unwrap());
            }
        }
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Commits all files, to a new repository if there is none.
    pub fn commit(&self) {
        self.commit_in("");
    }

    pub fn commit_in(&self, folder: &str) {
        for arguments in ["init -q -b main", "add -A", "commit -q --allow-empty -m change"] {
            self.git(&format!("-C ./{folder} {arguments}"));
        }
    }

    /// Runs a Git command that must succeed, and returns its output without the last line ending.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        Run::of(&mut self.git_command(arguments)).exits(0).out.trim_end().to_owned()
    }

    pub fn git_command(&self, arguments: &str) -> Command {
        let mut git = Command::new("git");
        let settings = ["user.name=test", "user.email=test@example.com", "protocol.file.allow=always"];
        git.current_dir(self.0.path()).args(settings.iter().flat_map(|it| ["-c", it]));
        git.args(arguments.split_whitespace());
        git
    }

    /// Creates a symbolic link, or retargets an existing one.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        _ = fs::remove_file(self.path(name));
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn run_in(&self, folder: &str, arguments: &str) -> Run {
        Run::of(&mut tdlens(&self.path(folder), arguments))
    }

    pub fn command(&self, arguments: &str) -> Command {
        tdlens(self.0.path(), arguments)
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Lists the findings of `check` as `file:line rule`.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("check --format json {arguments}")).findings()
    }
}

/// Builds a command that runs tdlens in the folder. `arguments` are split at spaces.
pub fn tdlens(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdlens"));
    command.current_dir(folder).args(arguments.split_whitespace());
    for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "GITHUB_WORKSPACE", "GITHUB_STEP_SUMMARY"] {
        command.env_remove(name);
    }
    command
}

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Run { code: output.status.code().expect("ended by a signal"), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, code, "\n{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Run {
        assert!(self.out.contains(part), "no {part:?} in:\n{}\n{}", self.out, self.err);
        self
    }

    /// Asserts that standard error contains `part`.
    #[track_caller]
    pub fn says(self, part: &str) -> Run {
        assert!(self.err.contains(part), "no {part:?} in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|why| panic!("{why}:\n{}\n{}", self.out, self.err))
    }

    #[track_caller]
    pub fn entries(&self) -> Vec<Value> {
        self.json().as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let describe =
            |it: &Value| format!("{}:{} {}", text(it, "file").replace('\\', "/"), it["line"], text(it, "rule"));
        self.entries().iter().map(describe).collect()
    }
}

pub fn text<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

pub const NONE: [&str; 0] = [];
