//! Runs a function for each of many roots on several threads, and shows a progress bar.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{mem, thread};

use indicatif::ProgressBar;
use tdlens_analysis::STACK_SIZE;
use tdlens_analysis::project::Workload;

use super::progress::progress_bar;
use super::queue::Queue;
use super::{Names, escape};

pub struct Pool<'a> {
    /// The title of the progress bar.
    pub activity: &'static str,
    pub names: &'a Names,
    pub jobs: Option<NonZeroUsize>,
    /// Whether the process ends after this work. The threads' caches are then leaked, because exiting frees memory
    /// faster than destructors do.
    pub is_last: bool,
}

impl Pool<'_> {
    /// Calls `work` for each root, and returns the results in no particular order. Each thread has one `Cache` in which
    /// `work` can keep the previous root, since the next root probably starts with the same files.
    pub fn run<Cache: Default, T: Send>(
        &self,
        roots: Vec<(PathBuf, Workload)>,
        work: impl Fn(&Path, &mut Cache) -> T + Sync,
    ) -> Vec<(PathBuf, T)> {
        let count = roots.len();
        let (queue, bar) =
            (Queue::new(roots), if count > 1 { progress_bar(self.activity, count) } else { ProgressBar::hidden() });
        let take_roots = || {
            let (mut results, mut cache) = (Vec::new(), Cache::default());
            while let Some(batch) = queue.take() {
                for root in &batch.roots {
                    bar.set_message(escape::line(&self.names.of(root)));
                    results.push((root.clone(), work(root, &mut cache)));
                    bar.inc(1);
                }
            }
            if self.is_last {
                mem::forget(cache);
            }
            results
        };
        let jobs = self.jobs.map_or_else(rayon::current_num_threads, NonZeroUsize::get).min(count);
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, take_roots);
            // This thread works too, so it is not a failure if the system refuses to start more threads.
            let others: Vec<_> = (1..jobs).flat_map(spawn).collect();
            let own = take_roots();
            let joined =
                others.into_iter().map(|each| each.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.flatten().chain(own).collect()
        })
    }
}
