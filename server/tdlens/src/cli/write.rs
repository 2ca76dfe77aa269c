//! Replaces files so that each is either the old one or the new one, whatever goes wrong.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::TERM_SIGNALS;
use tdlens_analysis::project::read_file;
use tdlens_syntax::Source;
use tempfile::TempPath;

use super::Names;

pub struct Rewrite {
    pub before: Arc<Source>,
    pub after: Arc<Source>,
}

impl Rewrite {
    pub fn path(&self) -> &Path {
        self.before.path()
    }

    /// A rename would replace a read-only file too, and whatever an editor has saved since it was read.
    fn require_replaceable(&self) -> io::Result<()> {
        if fs::metadata(self.path())?.permissions().readonly() {
            Err(io::Error::other("it is read-only"))
        } else if read_file(self.path())? != self.before.text().as_bytes() {
            Err(io::Error::other("it has changed since it was read"))
        } else {
            Ok(())
        }
    }
}

/// Nothing is replaced until all new texts are on disk. `verb` says what the change is, for the messages.
pub fn all(files: &[Rewrite], verb: &str, names: &Names) -> Result<(), String> {
    let failure = |file: &Rewrite, why: io::Error| format!("cannot {verb} {}: {why}", names.of(file.path()));
    // Ctrl-C would end the process with the staged files still there.
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for &signal in TERM_SIGNALS.iter().filter(|_| !files.is_empty()) {
        signal_hook::flag::register(signal, is_interrupted.clone())
            .map_err(|why| format!("cannot catch a signal: {why}"))?;
    }
    let mut staged = Vec::new();
    for file in files {
        let ready = file.require_replaceable().and_then(|()| stage(file.path(), file.after.text()));
        staged.push(ready.map_err(|why| failure(file, why))?);
        if is_interrupted.load(Ordering::Relaxed) {
            return Err("interrupted; no file was changed".to_owned());
        }
    }
    let failures = Vec::from_iter(files.iter().zip(staged).filter_map(|(file, staged)| {
        let replaced = file.require_replaceable().and_then(|()| Ok(staged.persist(file.path())?));
        replaced.err().map(|why| failure(file, why))
    }));
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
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
