//! Hands roots to threads, within a budget of memory.

use std::path::PathBuf;

use parking_lot::{Condvar, Mutex};

/// Bytes of TableGen that are evaluated at once. A root's memory grows with its text, and each of LLVM's targets
/// reads 2 to 10 MB.
const BUDGET: usize = 32 << 20;

pub struct Queue {
    state: Mutex<State>,
    freed: Condvar,
}

struct State {
    /// Each with its size, the largest last.
    waiting: Vec<(PathBuf, usize)>,
    in_use: usize,
}

/// A root's share of the budget, until it is dropped.
pub struct Ticket<'a> {
    pub root: PathBuf,
    size: usize,
    queue: &'a Queue,
}

impl Queue {
    pub fn new(mut waiting: Vec<(PathBuf, usize)>) -> Queue {
        waiting.sort_by_key(|(_, size)| *size);
        Queue { state: Mutex::new(State { waiting, in_use: 0 }), freed: Condvar::new() }
    }

    /// The largest root that fits, so that no long one is left for the end. A root alone always fits.
    pub fn take(&self) -> Option<Ticket<'_>> {
        let mut state = self.state.lock();
        while !state.waiting.is_empty() {
            let fits = |(_, size): &(_, usize)| state.in_use == 0 || state.in_use + size <= BUDGET;
            if let Some(index) = state.waiting.iter().rposition(fits) {
                let (root, size) = state.waiting.remove(index);
                state.in_use += size;
                return Some(Ticket { root, size, queue: self });
            }
            self.freed.wait(&mut state);
        }
        None
    }

    pub fn is_empty(&self) -> bool {
        self.state.lock().waiting.is_empty()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.queue.state.lock().in_use -= self.size;
        self.queue.freed.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_over_a_root_until_it_fits() {
        let sizes = [("small", 1), ("huge", 2 * BUDGET), ("large", BUDGET - 1), ("half", BUDGET / 2)];
        let queue = Queue::new(sizes.map(|(name, size)| (name.into(), size)).into());
        assert_eq!(queue.take().unwrap().root, PathBuf::from("huge"));
        let together = [queue.take().unwrap(), queue.take().unwrap()];
        assert_eq!(together.each_ref().map(|ticket| ticket.root.to_str().unwrap()), ["large", "small"]);
        drop(together);
        assert_eq!(queue.take().unwrap().root, PathBuf::from("half"));
        assert!(queue.take().is_none());
    }
}
