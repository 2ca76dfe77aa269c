//! Reads the trees and blobs of one repository.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::Arc;

use dashmap::DashMap;
use parking_lot::Mutex;

use super::{Repository, fields, path_of};
use crate::project::files::{MAX_FILE_BYTES, too_large};
use crate::project::is_repository;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::project) enum Kind {
    Folder,
    File,
    Link,
    /// The id is that of a commit in the submodule's own repository.
    Submodule,
}

impl Kind {
    pub(super) fn of_mode(mode: &[u8]) -> Kind {
        match mode {
            b"40000" | b"040000" => Kind::Folder,
            b"120000" => Kind::Link,
            b"160000" => Kind::Submodule,
            _ => Kind::File,
        }
    }
}

#[derive(Clone)]
pub(in crate::project) struct Object {
    pub kind: Kind,
    pub id: String,
}

type Tree = Arc<BTreeMap<OsString, Object>>;

pub(in crate::project) struct Objects {
    pub repository: Arc<Repository>,
    /// One `git cat-file` serves all reads.
    reader: Mutex<Child>,
    trees: DashMap<String, Tree>,
}

impl Objects {
    pub fn new(repository: Arc<Repository>) -> Result<Objects, String> {
        let mut command = repository.command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let reader = Mutex::new(command.spawn().map_err(|why| format!("cannot run git: {why}"))?);
        Ok(Objects { repository, reader, trees: DashMap::new() })
    }

    /// `None` if Git lacks the object.
    pub fn read(&self, id: &str) -> Option<io::Result<Vec<u8>>> {
        let reader = &mut *self.reader.lock();
        // Git exits when a partial clone cannot fetch the object, so a broken pipe means that the object is absent.
        reader.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        // Git writes nothing after its answer, so the buffer can be dropped with it.
        let (mut answer, mut header) = (BufReader::new(reader.stdout.as_mut()?), String::new());
        answer.read_line(&mut header).ok()?;
        let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
        let (mut with_line_end, mut bytes) = (answer.take(size + 1), Vec::new());
        if size > MAX_FILE_BYTES {
            io::copy(&mut with_line_end, &mut io::sink()).ok()?;
            return Some(Err(too_large(MAX_FILE_BYTES)));
        }
        bytes.reserve_exact(size as usize + 1);
        with_line_end.read_to_end(&mut bytes).ok()?;
        bytes.pop();
        (bytes.len() as u64 == size).then_some(Ok(bytes))
    }

    /// Reads and caches a tree object. Each of its entries is a mode, a space, a name, a zero byte and the bytes of an
    /// id.
    pub fn tree(&self, id: &str) -> Option<Tree> {
        if let Some(known) = self.trees.get(id) {
            return Some(known.clone());
        }
        let (bytes, mut entries) = (self.read(id)?.ok()?, BTreeMap::new());
        let mut rest = &bytes[..];
        while let Some(end) = memchr::memchr(0, rest)
            && let Some((own, after)) = rest[end + 1..].split_at_checked(id.len() / 2)
            && let Some(space) = memchr::memchr(b' ', &rest[..end])
        {
            let digits = own.iter().flat_map(|byte| [byte >> 4, byte & 15]);
            let id = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
            entries.insert(path_of(&rest[space + 1..end]).into(), Object { kind: Kind::of_mode(&rest[..space]), id });
            rest = after;
        }
        Some(self.trees.entry(id.to_owned()).insert(Arc::new(entries)).clone())
    }

    /// The paths within a tree at any depth, except those in submodules.
    pub fn files(&self, tree: &str) -> Option<Vec<PathBuf>> {
        let names = self.repository.output(["ls-tree", "-r", "--name-only", "--full-tree", "-z", tree]).ok()?;
        Some(fields(&names).map(path_of).collect())
    }

    /// The repository of the submodule that lies at `path` in `tree`.
    pub fn submodule(&self, path: &Path, tree: &str) -> Option<Repository> {
        if is_repository(path) {
            return Repository::open(path.to_owned(), None).ok();
        }
        // Git keeps the objects of a submodule that was removed or renamed under the submodule's name.
        let (file, own_path) = (format!("{tree}:.gitmodules"), self.name_of(path));
        let settings = self.repository.output(["config", "--blob", &file, "--list", "-z"]).ok()?;
        let name = fields(&settings).find_map(|setting| {
            str::from_utf8(setting).ok()?.strip_prefix("submodule.")?.strip_suffix(&own_path)?.strip_suffix(".path\n")
        })?;
        let git_dir = self.repository.git_path(&format!("modules/{name}")).ok()?;
        let is_usable = git_dir.is_dir() && !name.split(['/', '\\']).any(|part| part == "..");
        is_usable.then(|| Repository::open(self.repository.top.clone(), Some(git_dir)).ok())?
    }

    /// The commit of the submodule at `path` in a tree, or else in the index.
    pub fn submodule_commit(&self, path: &Path, tree: Option<&str>) -> Option<String> {
        self.repository.resolve(&format!("{}:{}", tree.unwrap_or(":0"), self.name_of(path)))
    }

    fn name_of(&self, path: &Path) -> String {
        self.repository.name_of(path).to_string_lossy().into_owned()
    }
}

impl Drop for Objects {
    /// `wait` closes Git's input, which makes Git exit.
    fn drop(&mut self) {
        _ = self.reader.get_mut().wait();
    }
}
