//! Reads through the files of a folder that are not TableGen, and keeps none of them.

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

/// Asks `find` about each wanted file below a folder, on all cores. Hidden and ignored files are passed over, and so are
/// those of submodules. The results are in the order of their paths.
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

/// A file of IR that the user did not name.
pub struct IrFile {
    pub path: PathBuf,
    /// It is a lit test whose calls may be wrong on purpose.
    pub expects_error: bool,
}

impl IrFile {
    /// `None` if there is nothing to check in it. A file that cannot be read counts, so that the check says why.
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
    /// The files of IR below a folder that have `dx.op` calls.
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
    /// The changed files of IR at or below the paths.
    pub fn changed_ir_files(&self, paths: &[PathBuf]) -> Vec<IrFile> {
        let wanted = self.candidates().filter(|file| is_ir(file) && paths.iter().any(|path| file.starts_with(path)));
        let changed = wanted.filter(|file| self.new.has_file(file) && self.is_changed(file));
        changed.filter_map(|file| self.new.ir_file(file)).collect()
    }
}
