//! The answers to requests. Each calls a feature of `tdlens_analysis` and converts its result.

pub(super) mod assist;
pub(super) mod commands;
pub(super) mod decorations;
pub(super) mod edits;
pub(super) mod formatting;
pub(super) mod navigation;
pub(super) mod previews;
pub(super) mod structure;
