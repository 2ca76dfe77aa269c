//! Replaces files atomically. Each new text is staged in a temporary file and then renamed over its target, so a file
//! is either the old one or the new one, whatever goes wrong.

use std::ffi::c_int;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};
use tdlens_analysis::project::read_file;
use tdlens_syntax::Source;
use tempfile::TempPath;

use super::Names;

/// The old and the new text of one file.
pub struct Rewrite {
    pub before: Arc<Source>,
    pub after: Arc<Source>,
}

impl Rewrite {
    pub fn path(&self) -> &Path {
        self.before.path()
    }

    /// Fails if the file is read-only or has changed since it was read. A rename would overwrite it in both cases.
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

/// Defers the signals that would end the process, so that no staged file is left beside the user's files.
struct SignalGuard {
    /// The last signal that came, or 0.
    pending: Arc<AtomicUsize>,
    is_over: Arc<AtomicBool>,
}

impl SignalGuard {
    fn hold() -> Result<SignalGuard, String> {
        let held = SignalGuard { pending: Arc::default(), is_over: Arc::default() };
        for signal in ending_signals() {
            flag::register_conditional_default(signal, held.is_over.clone())
                .and_then(|_| flag::register_usize(signal, held.pending.clone(), signal as usize))
                .map_err(|why| format!("cannot catch a signal: {why}"))?;
        }
        Ok(held)
    }

    fn require_none(&self) -> Result<(), String> {
        match self.pending.swap(0, Ordering::SeqCst) {
            0 => Ok(()),
            _ => Err("interrupted; no file was changed".to_owned()),
        }
    }
}

impl Drop for SignalGuard {
    /// Delivers a signal that came too late to abort the writing.
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        if let signal @ 1.. = self.pending.load(Ordering::SeqCst) {
            _ = low_level::emulate_default_handler(signal as c_int);
        }
    }
}

/// The signals that would end the process. A signal that is ignored, as under `nohup`, is left out and stays ignored.
#[cfg(unix)]
fn ending_signals() -> impl Iterator<Item = c_int> {
    TERM_SIGNALS.iter().copied().chain([libc::SIGHUP]).filter(|&signal| {
        // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only fills in the present one.
        unsafe {
            let mut present: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction != libc::SIG_IGN
        }
    })
}

#[cfg(not(unix))]
fn ending_signals() -> impl Iterator<Item = c_int> {
    TERM_SIGNALS.iter().copied()
}

/// Writes a file that need not exist yet.
pub fn one(target: &Path, text: &str) -> Result<(), String> {
    let _signals = SignalGuard::hold()?;
    stage(target, text).and_then(|staged| Ok(staged.persist(target)?)).map_err(|why| why.to_string())
}

/// Replaces the files, but only after all new texts are staged. `verb` is for messages such as "cannot fix FILE".
pub fn all(files: &[Rewrite], verb: &str, names: &Names) -> Result<(), String> {
    let failure = |file: &Rewrite, why: io::Error| format!("cannot {verb} {}: {why}", names.of(file.path()));
    let signals = SignalGuard::hold()?;
    let mut staged = Vec::new();
    for file in files {
        let ready = file.require_replaceable().and_then(|()| stage(file.path(), file.after.text()));
        staged.push(ready.map_err(|why| failure(file, why))?);
        signals.require_none()?;
    }
    let failures = Vec::from_iter(files.iter().zip(staged).filter_map(|(file, staged)| {
        let replaced = file.require_replaceable().and_then(|()| Ok(staged.persist(file.path())?));
        replaced.err().map(|why| failure(file, why))
    }));
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}

/// Writes the text to a temporary file beside `target`, with the permissions and the owner of `target`.
fn stage(target: &Path, text: &str) -> io::Result<TempPath> {
    // A plain new file, unlike tempfile's own, gets the permissions that the umask allows.
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
    let mut staged = tempfile::Builder::new().prefix(".tdlens").make_in(target.parent().unwrap_or(target), create)?;
    if let Ok(old) = fs::metadata(target) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may change the owner, so a failure is ignored. Without this, root in a container would become
            // the owner of the user's files.
            _ = fchown(staged.as_file(), Some(old.uid()), Some(old.gid()));
        }
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(text.as_bytes())?;
    staged.as_file().sync_all()?;
    Ok(staged.into_temp_path())
}
