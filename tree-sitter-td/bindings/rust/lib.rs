//! LLVM TableGen grammar for tree-sitter.
