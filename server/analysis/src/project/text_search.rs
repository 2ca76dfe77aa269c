//! Searches the files of a folder that are not TableGen, such as C++ and IR, without caching their text.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use ignore::WalkState;
use parking_lot::Mutex;
use tdlens_syntax::limits;

use super::listing::{is_ir, walker};
use super::{ChangeSet, Project, Search, normalize};

/// Calls `find` on each wanted file below a folder, on all cores. Skips hidden and ignored files, and the files of
/// submodules. The results are sorted by path.
pub fn search_files<T: Send>(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool + Sync,
    find: impl Fn(&Path, io::Result<&[u8]>) -> Option<T> + Sync,
    search: &Search,
) -> Vec<T> {
    (search.progress)(0, 0);
    let found = Mutex::new(BTreeMap::new());
    walker(folder).build_parallel().run(|| {
        let (found, is_wanted, find, mut buffer) = (&found, &is_wanted, &find, Vec::new());
        Box::new(move |entry| {
            let Ok(entry) = entry else { return WalkState::Continue };
            let is_file =
                || entry.file_type().is_some_and(|it| it.is_file() || it.is_symlink() && entry.path().is_file());
            if is_wanted(entry.path()) && is_file() {
                let path = if entry.path_is_symlink() { normalize(entry.path()) } else { entry.into_path() };
                buffer.clear();
                let read =
                    File::open(&path).and_then(|it| it.take(limits::IR_FILE_SIZE as u64 + 1).read_to_end(&mut buffer));
                if let Some(result) = find(&path, read.map(|_| &buffer[..])) {
                    found.lock().insert(path, result);
                }
            }
            if search.cancel.load(Ordering::Relaxed) { WalkState::Quit } else { WalkState::Continue }
        })
    });
    found.into_inner().into_values().collect()
}

/// An IR file that a search has found, as opposed to one that the user named.
pub struct IrFile {
    pub path: PathBuf,
    /// Whether the file is a lit test whose calls may be wrong on purpose.
    pub expects_error: bool,
}

impl IrFile {
    /// `None` if the file has nothing to check. A file that cannot be read is returned, so that the check reports why.
    fn of(path: &Path, bytes: io::Result<&[u8]>) -> Option<IrFile> {
        let is_readable =
            |bytes: &&[u8]| bytes.len() <= limits::IR_FILE_SIZE && !bytes.iter().take(4).any(|&it| it == 0);
        let bytes = bytes.ok().filter(is_readable);
        bytes.is_none_or(tdlens_families::has_dxil_calls).then(|| IrFile {
            path: path.to_owned(),
            expects_error: bytes.is_some_and(|bytes| tdlens_families::expects_error(&String::from_utf8_lossy(bytes))),
        })
    }
}

impl Project {
    /// The IR files below a folder that have `dx.op` calls.
    pub fn ir_files_in(&self, folder: &Path, search: &Search) -> Vec<IrFile> {
        search_files(folder, is_ir, IrFile::of, search)
    }

    /// `None` if the file has no `dx.op` call.
    pub fn ir_file(&self, path: &Path) -> Option<IrFile> {
        let bytes = self.files.read(path);
        IrFile::of(path, bytes.as_deref().map_err(|error| error.kind().into()))
    }
}

impl ChangeSet {
    /// The changed IR files at or below the paths.
    pub fn changed_ir_files(&self, paths: &[PathBuf]) -> Vec<IrFile> {
        let wanted = self.candidates().filter(|file| is_ir(file) && paths.iter().any(|path| file.starts_with(path)));
        let changed = wanted.filter(|file| self.new.has_file(file) && self.is_changed(file));
        changed.filter_map(|file| self.new.ir_file(file)).collect()
    }
}
