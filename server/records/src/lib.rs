//! The TableGen evaluator.
