//! Everything between the evaluator and the user: files and roots, incremental analysis, linting, diffs and editor
//! features. This crate uses the `syntax`, `records` and `families` crates, and knows nothing of LSP or a terminal.
//!
//! Start with [`project`], which loads a root and is the only module that reads the disk. An [`Analysis`] holds the
//! evaluated root, and [`lint`], [`diff`] and [`features`] read it. [`driver`] keeps analyses up to date in an editor.

mod align;
mod analysis;
pub mod diff;
pub mod driver;
pub mod features;
pub mod lint;
pub mod project;

pub use analysis::Analysis;

/// The stack size of every thread that parses or evaluates. Both recurse as deep as the input nests.
pub const STACK_SIZE: usize = 64 << 20;
