//! The TableGen evaluator. It turns syntax trees into records and keeps where each value was written. It uses only
//! `tdlens_syntax` and does no I/O.
//!
//! Start at [`Evaluator`], which runs the steps of a `plan` and, after an edit, replays them from a checkpoint. `eval`
//! carries out each statement and writes the result into a `store`. Other crates read a snapshot of the store through
//! [`Records`] and the other types of `view`.

mod eval;
mod evaluator;
mod kept;
pub mod limits;
mod plan;
mod rules;
mod store;
mod view;

pub use evaluator::{Evaluator, NEVER, Options, SharedPrefix, Until, evaluate};
pub use kept::KeptPrefix;
pub use rules::*;
pub use store::{ClassId, RecordId, natural_order};
pub use view::*;
