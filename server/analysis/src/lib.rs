//! Projects, incremental analysis and editor features.

mod align;
mod analysis;
pub mod diff;
pub mod driver;
pub mod features;
pub mod lint;
pub mod project;

pub use analysis::Analysis;

/// For every thread that parses or evaluates, since both recurse as deep as the input nests.
pub const STACK_SIZE: usize = 64 << 20;
