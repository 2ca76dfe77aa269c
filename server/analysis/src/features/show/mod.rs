//! Records for a reader: which ones are asked for, their text, and why their fields are what they are.

mod select;
#[cfg(test)]
mod tests;
mod text;
mod why;

pub use select::{Query, parse_condition};
pub use text::{Detail, Printer};
pub use why::TrailStep;
