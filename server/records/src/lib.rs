//! The TableGen evaluator: syntax trees to records, with where each value was written. Does no I/O.
//!
//! `eval` runs statements into a `store`, [`Evaluator`] replays them from a checkpoint after an edit, and `view` is the
//! read-only face of a store's snapshot.

mod eval;
mod evaluator;
mod kept;
pub mod limits;
mod plan;
mod rules;
mod store;
mod view;

pub use evaluator::{Evaluator, Options, TakenOver, Until, evaluate};
pub use kept::KeptPrefix;
pub use rules::*;
pub use store::{ClassId, RecordId, natural_order};
pub use view::*;
