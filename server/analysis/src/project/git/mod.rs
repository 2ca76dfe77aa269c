//! Asks Git about revisions, changed files and changed lines. No command here writes to the work tree or the index.
//!
//! Start with `repository`, through which every command runs.

mod lines;
mod objects;
mod repository;
mod revision;
mod status;

use std::path::PathBuf;

pub use lines::{ChangedLines, LineFinder};
pub(super) use objects::{Kind, Object, Objects};
pub(super) use repository::Repository;
pub use revision::{Revision, Since};
pub(super) use status::Status;

/// Git prints a path as the bytes that the system gave it.
fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// Splits the output of a command that was run with `-z`.
fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}
