//! The handlers of requests, grouped by topic. Each takes a snapshot from its `Request`, calls a feature of
//! `tdlens_analysis`, and converts the result to LSP's types. `backend` says which method goes to which handler, and
//! `navigation::highlights` is a short example to start with.

pub(super) mod assist;
pub(super) mod commands;
pub(super) mod decorations;
pub(super) mod edits;
pub(super) mod formatting;
pub(super) mod navigation;
pub(super) mod previews;
pub(super) mod structure;
