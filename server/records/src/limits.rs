//! Limits on the size and the cost of evaluating one root. docs/limits.md compares them with what LLVM needs.

pub use tdlens_syntax::limits::LIST_LENGTH;

/// Records in one root.
pub const RECORDS: usize = 2_200_000;
/// Bits in one `bits` value.
pub const BITS_WIDTH: usize = 1 << 16;
/// Bytes in one string.
pub const STRING_LENGTH: usize = 16 << 20;
/// Elements and bytes in one list or dag, with all that is nested in it.
pub const VALUE_SIZE: usize = 32 << 20;
/// Nesting depth of `Class<arguments>` values whose records are being built.
pub const RECURSION: usize = 10_000;
/// Nesting depth of operators that are being evaluated, summed over all nested `Class<arguments>` values.
pub const EVALUATION_DEPTH: usize = 200_000;
/// Superclasses of one class or record, counted once for each path to them.
pub const SUPERCLASSES: usize = 4096;
/// Evaluation steps of one top-level statement.
pub const STATEMENT_STEPS: u64 = 150_000_000;
/// Bytes of records and values in one root.
pub const MEMORY: usize = 3 << 30;
/// Errors in one root.
pub const ERRORS: usize = 10_000;

/// Runs a recursive call, on a new stack segment if the current one is nearly full. So no input can overflow the stack,
/// however small the stack of the caller's thread is.
#[inline]
pub fn deeper<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, recurse)
}
