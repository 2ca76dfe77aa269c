//! How much input is accepted. Each limit is at least ten times what LLVM 21 needs.

/// Bytes in one file.
pub const FILE_SIZE: usize = 12 << 20;

/// Bytes in one file of LLVM IR.
pub const IR_FILE_SIZE: usize = 512 << 20;

/// Bytes in a root and all that it includes. A file counts each time that it is included.
pub const UNIT_SIZE: usize = 128 << 20;

/// Statements inside statements, and values or types inside values. Each `#` and each `else if` is one level.
pub const NESTING: u32 = 500;

/// Includes inside includes.
pub const INCLUDE_DEPTH: usize = 100;

/// Includes that one root carries out.
pub const INCLUSIONS: usize = 10_000;

/// Syntax errors that are shown for one file.
pub const ERRORS_PER_FILE: usize = 200;
