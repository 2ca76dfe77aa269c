//! Prints records for people to read. `tdlens show`, the preview and hover use it.
//!
//! `select.rs` finds the records that a query asks for, `text.rs` prints them, and `why.rs` explains how a field got
//! its value. Start with [`Printer::record`].

mod select;
#[cfg(test)]
mod tests;
mod text;
mod why;

pub use select::{Query, parse_condition};
pub use text::{Detail, Printer};
pub use why::TrailStep;
