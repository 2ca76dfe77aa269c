//! Progress bars. They are drawn only if standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tdlens_analysis::project::Search;

use crate::cli::NEVER;

/// Runs a search for roots or files, and shows its progress.
pub fn searching<T>(find: impl FnOnce(&Search<'_>) -> T) -> T {
    let bar = progress_bar("Finding roots", 0);
    let progress = |done: usize, total: usize| {
        if total > 0 {
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        }
    };
    find(&Search { progress: &progress, cancel: &NEVER })
}

pub fn progress_bar(activity: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:30}] {pos}/{len} {wide_msg}").expect("a valid template");
    let bar = ProgressBar::new(length as u64).with_style(style.progress_chars("=> "));
    bar.with_prefix(activity).with_finish(ProgressFinish::AndClear)
}
