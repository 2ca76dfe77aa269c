//! The files of a Git revision, as if they lay in the work tree. Only the folders on the way to a file are read.
//!
//! What Git does not keep is taken from the disk: ignored files, submodules, and all outside the repository.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use dashmap::DashMap;
use parking_lot::Mutex;

use super::files::{MAX_FILE_BYTES, too_large};
use super::{Revision, normalize, remembered};

/// Links may go round in a circle.
const MOST_LINKS: usize = 8;

/// Each string is the id of an object.
#[derive(Clone)]
pub(super) enum Entry {
    Missing,
    OnDisk,
    Folder(String),
    File(String),
    Link(String),
}

type Folder = Arc<BTreeMap<String, Entry>>;

pub(super) struct Committed {
    pub(super) revision: Revision,
    /// One `git cat-file` serves all reads.
    reader: Mutex<Child>,
    folders: DashMap<String, Folder>,
    located: DashMap<PathBuf, (PathBuf, Entry)>,
}

impl Committed {
    pub(super) fn new(revision: Revision) -> Result<Committed, String> {
        let mut command = Command::new("git");
        command.current_dir(&revision.top).args(["cat-file", "--batch"]);
        let reader = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let reader = Mutex::new(reader.map_err(|why| format!("cannot run git: {why}"))?);
        Ok(Committed { revision, reader, folders: DashMap::new(), located: DashMap::new() })
    }

    /// The path with links and `..` resolved, and what is there. That is never a link.
    pub(super) fn locate(&self, path: &Path) -> (PathBuf, Entry) {
        remembered(&self.located, path, || self.follow(path, MOST_LINKS))
    }

    fn follow(&self, path: &Path, links: usize) -> (PathBuf, Entry) {
        let Revision { top, tree } = &self.revision;
        if path == top {
            return (top.clone(), Entry::Folder(tree.clone()));
        }
        let Some(parent) = path.parent().filter(|_| path.starts_with(top)) else {
            let normal = normalize(path);
            return if normal.starts_with(top) { self.follow(&normal, links) } else { (normal, Entry::OnDisk) };
        };
        let (folder, around) = if links == MOST_LINKS { self.locate(parent) } else { self.follow(parent, links) };
        let Some(Component::Normal(name)) = path.components().next_back() else {
            return self.follow(folder.parent().unwrap_or(&folder), links);
        };
        let here = folder.join(name);
        let entry = match around {
            Entry::OnDisk => return (normalize(&here), Entry::OnDisk),
            Entry::Folder(id) => self.folder(&id).get(&*name.to_string_lossy()).cloned(),
            _ => None,
        };
        match entry {
            Some(Entry::Link(id)) => match (self.read(&id), links.checked_sub(1)) {
                (Ok(target), Some(links)) => self.follow(&folder.join(&*String::from_utf8_lossy(&target)), links),
                _ => (here, Entry::Missing),
            },
            Some(entry) => (here, entry),
            None if here.exists() && (name == ".git" || self.revision.ignores(&here)) => {
                (normalize(&here), Entry::OnDisk)
            }
            None => (here, Entry::Missing),
        }
    }

    /// Each entry of a tree object is a mode, a space, a name, a zero and the bytes of an id.
    pub(super) fn folder(&self, id: &str) -> Folder {
        remembered(&self.folders, id, || {
            let (bytes, mut entries) = (self.read(id).unwrap_or_default(), BTreeMap::new());
            let mut rest = &bytes[..];
            while let Some(end) = memchr::memchr(0, rest)
                && let Some((own, after)) = rest[end + 1..].split_at_checked(id.len() / 2)
                && let Some((mode, name)) = String::from_utf8_lossy(&rest[..end]).split_once(' ')
            {
                let own = own.iter().map(|byte| format!("{byte:02x}")).collect();
                let entry = match mode {
                    "40000" => Entry::Folder(own),
                    "120000" => Entry::Link(own),
                    "160000" => Entry::OnDisk,
                    _ => Entry::File(own),
                };
                entries.insert(name.to_owned(), entry);
                rest = after;
            }
            Arc::new(entries)
        })
    }

    pub(super) fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let lacking = || io::Error::other(format!("Git cannot read its object {id}"));
        let reader = &mut *self.reader.lock();
        reader.stdin.as_mut().ok_or_else(lacking)?.write_all(format!("{id}\n").as_bytes())?;
        // Git writes nothing after its answer, so the buffer can be dropped with it.
        let (mut answer, mut header) = (BufReader::new(reader.stdout.as_mut().ok_or_else(lacking)?), String::new());
        answer.read_line(&mut header)?;
        let size: u64 = header.split_whitespace().nth(2).and_then(|size| size.parse().ok()).ok_or_else(lacking)?;
        let (mut with_line_end, mut bytes) = (answer.take(size + 1), Vec::new());
        if size > MAX_FILE_BYTES {
            io::copy(&mut with_line_end, &mut io::sink())?;
            return Err(too_large());
        }
        bytes.reserve_exact(size as usize + 1);
        with_line_end.read_to_end(&mut bytes)?;
        bytes.pop();
        Some(bytes).filter(|bytes| bytes.len() as u64 == size).ok_or_else(lacking)
    }
}

impl Drop for Committed {
    /// Waiting closes Git's input, which ends it.
    fn drop(&mut self) {
        _ = self.reader.get_mut().wait();
    }
}
