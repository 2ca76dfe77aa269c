//! Finds what two sequences have in common, for `diff` and for the driver's mapping of positions.

use std::hash::Hash;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

/// After this long, [`align`] returns a coarser answer.
const TIME_LIMIT: Duration = Duration::from_secs(2);
/// Common ends are compared in blocks of this many elements first, because a whole file is compared at every keystroke.
const BLOCK: usize = 512;

/// Splits two sequences into runs that are equal and runs that differ.
pub(crate) fn align<T: Eq + Hash + Ord>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(Instant::now() + TIME_LIMIT))
}

/// The number of elements that both sequences start with.
pub(crate) fn common_prefix<T: PartialEq>(old: &[T], new: &[T]) -> usize {
    let in_blocks = BLOCK * count_equal(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK));
    in_blocks + count_equal(old.iter().skip(in_blocks), new.iter().skip(in_blocks))
}

/// The number of elements that both sequences end with.
pub(crate) fn common_suffix<T: PartialEq>(old: &[T], new: &[T]) -> usize {
    let in_blocks = BLOCK * count_equal(old.rchunks_exact(BLOCK), new.rchunks_exact(BLOCK));
    in_blocks + count_equal(old.iter().rev().skip(in_blocks), new.iter().rev().skip(in_blocks))
}

fn count_equal<T: PartialEq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}
