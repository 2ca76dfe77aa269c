//! Replaces files so that each is either the old one or the new one, whatever goes wrong.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tdlens_analysis::project::read_file;
use tempfile::TempPath;

use super::fix::FixedFile;
use crate::cli::Names;

/// Nothing is replaced until all new texts are on disk.
pub fn all(files: &[FixedFile], names: &Names) -> Result<(), String> {
    let failure = |file: &FixedFile, why: io::Error| format!("cannot fix {}: {why}", names.of(file.path()));
    let prepare = |file: &FixedFile| match read_file(file.path())? == file.before.text().as_bytes() {
        true => stage(file.path(), file.after.text()),
        false => Err(io::Error::other("it changed while it was being checked")),
    };
    let staged: Result<Vec<_>, _> = files.iter().map(|file| prepare(file).map_err(|why| failure(file, why))).collect();
    for (staged, file) in staged?.into_iter().zip(files) {
        staged.persist(file.path()).map_err(|why| failure(file, why.error))?;
    }
    Ok(())
}

/// Writes the text beside `target`, with its permissions and owner.
pub fn stage(target: &Path, text: &str) -> io::Result<TempPath> {
    // A plain new file, unlike tempfile's own, gets the permissions that the umask allows.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut staged = tempfile::Builder::new().prefix(".tdlens").make_in(target.parent().unwrap_or(target), create)?;
    if let Ok(old) = fs::metadata(target) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and it is root in a container who would take the user's files over.
            _ = fchown(staged.as_file(), Some(old.uid()), Some(old.gid()));
        }
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}
