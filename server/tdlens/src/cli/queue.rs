//! Hands batches of roots to threads, and limits how much TableGen is evaluated at once in order to bound memory.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::{Condvar, Mutex};
use tdlens_analysis::project::Workload;

/// The most bytes of TableGen to evaluate at once. A root's memory grows with its text, and each of LLVM's targets
/// reads 2 to 10 MB.
const BUDGET: usize = 32 << 20;

pub struct Queue {
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    /// The roots of each batch with the size of its largest root, sorted by that size.
    waiting: Vec<(Vec<PathBuf>, usize)>,
    in_use: usize,
}

/// The roots that one thread works on. A batch holds its share of the budget until it is dropped.
pub struct Batch<'a> {
    /// These roots start with the same large file, which the thread evaluates once for all of them.
    pub roots: Vec<PathBuf>,
    size: usize,
    queue: &'a Queue,
}

impl Queue {
    pub fn new(roots: impl IntoIterator<Item = (PathBuf, Workload)>) -> Queue {
        let mut groups = BTreeMap::<_, (Vec<_>, usize)>::new();
        for (root, Workload { size, main_include }) in roots {
            let (members, largest) = groups.entry(main_include).or_default();
            members.push(root);
            *largest = size.max(*largest);
        }
        let mut waiting = Vec::from_iter(groups.into_values());
        waiting.sort_by_key(|(_, size)| *size);
        Queue { state: Mutex::new(State { waiting, in_use: 0 }), freed: Condvar::new() }
    }

    /// Takes the largest batch that fits the budget, so that no slow batch is left for the end. Blocks until one fits.
    /// Any batch fits when no other is in use. `None` when the queue is empty.
    pub fn take(&self) -> Option<Batch<'_>> {
        let mut state = self.state.lock();
        while !state.waiting.is_empty() {
            let fits = |(_, size): &(_, usize)| state.in_use == 0 || state.in_use + size <= BUDGET;
            if let Some(index) = state.waiting.iter().rposition(fits) {
                let (roots, size) = state.waiting.remove(index);
                state.in_use += size;
                return Some(Batch { roots, size, queue: self });
            }
            self.freed.wait(&mut state);
        }
        None
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.queue.state.lock().in_use -= self.size;
        self.queue.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue(roots: &[(&str, usize, &str)]) -> Queue {
        Queue::new(
            roots
                .iter()
                .map(|&(root, size, main_include)| (root.into(), Workload { size, main_include: main_include.into() })),
        )
    }

    fn names(batch: &Batch<'_>) -> String {
        Vec::from_iter(batch.roots.iter().map(|root| root.to_str().unwrap())).join(" ")
    }

    #[test]
    fn passes_over_a_root_until_it_fits() {
        let sizes = [("small", 1), ("huge", 2 * BUDGET), ("large", BUDGET - 1), ("half", BUDGET / 2)];
        let queue = queue(&sizes.map(|(name, size)| (name, size, name)));
        assert_eq!(names(&queue.take().unwrap()), "huge");
        let together = [queue.take().unwrap(), queue.take().unwrap()];
        assert_eq!(together.each_ref().map(names), ["large", "small"]);
        drop(together);
        assert_eq!(names(&queue.take().unwrap()), "half");
        assert!(queue.take().is_none());
    }

    #[test]
    fn roots_that_start_with_the_same_bulk_go_to_one_thread() {
        let queue = queue(&[("target", 100, "target"), ("other", 105, "other"), ("wrapper", 110, "target")]);
        assert_eq!([queue.take().unwrap(), queue.take().unwrap()].each_ref().map(names), ["target wrapper", "other"]);
    }
}
