//! Prints changes to files as a unified diff.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal};

use similar::TextDiff;

use super::write::Rewrite;
use super::{Names, escape, output};

/// Escapes the patch only for a terminal. In a pipe or a file it is exact, so that `patch -p0` can apply it.
///
/// Where GitHub's runner might act on the text, the patch is wrapped in `::stop-commands::` lines, which `patch` skips.
pub fn print(files: &[Rewrite], names: &Names, is_for_github: bool) -> Result<(), String> {
    let patch: String = files.iter().map(|file| diff(file, &escape::line(&names.of(file.path())))).collect();
    if io::stdout().is_terminal() {
        output::print(&escape::lines(&patch))
    } else if is_for_github && !patch.is_empty() || patch.split(['\n', '\r']).any(escape::is_runner_command) {
        let token = RandomState::new().hash_one(&patch);
        output::print(&format!("::stop-commands::{token:x}\n{patch}::{token:x}::\n"))
    } else {
        output::print(&patch)
    }
}

fn diff(file: &Rewrite, name: &str) -> String {
    // To `patch`, only `\n` ends a line, and only a tab ends a name that has spaces.
    let [before, after] = [&file.before, &file.after].map(|source| Vec::from_iter(source.text().split_inclusive('\n')));
    let name = if name.contains(' ') { format!("{name}\t") } else { name.to_owned() };
    let diff = TextDiff::configure().newline_terminated(true).diff_slices(&before, &after);
    diff.unified_diff().header(&name, &name).to_string()
}
